//! The forces in a chain's joints. It is solved from both ends to its middle, with the two halves side by side.
//!
//! A force F at the arm b accelerates a link's point at the arm a by F/m + (I⁻¹(b × F)) × a. All that lies outside a
//! joint gives way to a force F there by C F + d. With that, a link's outer force follows from its inner one, which
//! leaves the C and d of the next joint. In the middle the two halves must accelerate alike.

use crate::both::{Both, Symmetric, Vector, swapped};

/// An orientation, as a quaternion of any length, and an angular momentum. Or the rates of those.
pub(super) type Turning = [Both; 7];

/// What stays the same about a link of each half. One that is all zeros stands for the ground.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Links {
    pub inverse_mass: Both,
    pub inverse_inertia: Symmetric,
    pub gravity: Vector,
    /// From its centre to its outer joint and its inner one, in its own frame.
    pub arms: [Vector; 2],
    /// One if it has an outer joint, and else zero.
    pub is_held: Both,
}

/// Those links at one instant, in the world's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placed {
    pub inverse_inertia: Symmetric,
    pub angular_velocity: Vector,
    /// The angular acceleration that Euler's equations give them with no torque.
    tumble: Vector,
    pub arms: [Vector; 2],
    /// What their joints give them. Until it is known, the outer one is that without any inner one.
    pub forces: [Vector; 2],
    /// For a unit inner force along each axis, what that takes from the outer one.
    relief: [Vector; 3],
}

/// The C and d of a joint.
type Give = (Symmetric, Vector);

impl Placed {
    /// The rate of a quaternion q is ω q / 2.
    #[inline(always)]
    pub(super) fn rate(&self, &[i, j, k, w, ..]: &Turning) -> Turning {
        let Vector([x, y, z]) = self.angular_velocity * Both::HALF;
        let Vector([a, b, c]) = self.arms[0].cross(self.forces[0]) + self.arms[1].cross(self.forces[1]);
        [w * x + y * k - z * j, w * y + z * i - x * k, w * z + x * j - y * i, -(x * i + y * j + z * k), a, b, c]
    }

    /// Of their centres.
    #[inline(always)]
    pub(super) fn acceleration(&self, links: &Links) -> Vector {
        links.gravity + (self.forces[0] + self.forces[1]) * links.inverse_mass
    }

    #[inline(always)]
    pub(super) fn angular_acceleration(&self, torque: Vector) -> Vector {
        self.tumble + self.inverse_inertia.times(torque)
    }

    #[inline(always)]
    fn turn(&mut self, links: &Links, &[i, j, k, w, x, y, z]: &Turning) {
        let Vector([a, b, c]) = Vector([i, j, k]) * (2.0 / ((i * i + j * j) + (k * k + w * w)));
        let ([ii, jj, kk], [ij, ik, jk], [wi, wj, wk]) =
            ([i * a, j * b, k * c], [i * b, i * c, j * c], [w * a, w * b, w * c]);
        let rows = [
            Vector([1.0 - jj - kk, ij - wk, ik + wj]),
            Vector([ij + wk, 1.0 - ii - kk, jk - wi]),
            Vector([ik - wj, jk + wi, 1.0 - ii - jj]),
        ];
        self.arms = [links.arms[0].along(&rows), links.arms[1].along(&rows)];
        self.inverse_inertia = links.inverse_inertia.turned(&rows);
        self.angular_velocity = self.inverse_inertia.times(Vector([x, y, z]));
    }

    /// What their turning gives the point at one arm, under a unit force along each axis at another.
    #[inline(always)]
    fn response(&self, at: Vector, Vector([a, b, c]): Vector) -> [Vector; 3] {
        let [x, y, z] = self.inverse_inertia.columns();
        [(y * c - z * b).cross(at), (z * a - x * c).cross(at), (x * b - y * a).cross(at)]
    }

    /// The acceleration of the point at an arm, with no force from a joint.
    #[inline(always)]
    fn free_acceleration(&self, links: &Links, arm: Vector) -> Vector {
        links.gravity + self.tumble.cross(arm) + self.angular_velocity.cross(self.angular_velocity.cross(arm))
    }

    /// How the inner joints give way, from how the outer ones do.
    #[inline(always)]
    fn eliminate(&mut self, links: &Links, &[.., x, y, z]: &Turning, (compliance, drift): Give) -> Option<Give> {
        let ([outer, inner], mobility) = (self.arms, links.inverse_mass);
        self.tumble = self.inverse_inertia.times(Vector([x, y, z]).cross(self.angular_velocity));
        // Without a joint, the ground's matrix would be zero.
        let total = Symmetric::of(self.response(outer, outer)).shifted(mobility + (1.0 - links.is_held)) + compliance;
        let (stiffness, mut across) = (total.inverse(links.is_held)?, self.response(outer, inner));
        (0..3).for_each(|axis| across[axis].0[axis] += mobility);
        self.forces[0] = stiffness.times(drift - self.free_acceleration(links, outer));
        self.relief = [stiffness.times(across[0]), stiffness.times(across[1]), stiffness.times(across[2])];
        let ([a, b, c], [x, y, z]) = (self.response(inner, inner), self.relief);
        let left = Symmetric::of([a - x.along(&across), b - y.along(&across), c - z.along(&across)]);
        Some((left.shifted(mobility), self.free_acceleration(links, inner) + self.forces[0].along(&across)))
    }
}

/// Places the links, which are listed from the ends inwards, and finds their forces. `None` if some joint gives way so
/// much more easily one way than another that rounding would show.
#[inline]
pub(super) fn solve(links: &[Links], turnings: &[Turning], placed: &mut [Placed]) -> Option<()> {
    placed.iter_mut().zip(links).zip(turnings).for_each(|((it, links), turning)| it.turn(links, turning));
    let mut outside = Give::default();
    for ((it, links), turning) in placed.iter_mut().zip(links).zip(turnings) {
        outside = it.eliminate(links, turning, outside)?;
    }
    let (compliance, drift) = outside;
    let stiffness = (compliance + Symmetric(compliance.0.map(swapped))).inverse(Both::ONE)?;
    let mut force = stiffness.times(Vector(drift.0.map(swapped)) - drift);
    for it in placed.iter_mut().rev() {
        let outer = it.forces[0] - it.relief[0] * force.0[0] - (it.relief[1] * force.0[1] + it.relief[2] * force.0[2]);
        (it.forces, force) = ([outer, force], -outer);
    }
    Some(())
}

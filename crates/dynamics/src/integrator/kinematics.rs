//! Where an island's bodies and contacts are at one instant, and how they would accelerate without contact forces.

use carom_geom::toi::MotionSample;
use carom_geom::{Frame, Rates, Vec3};

use super::{Island, Manifold, Motion};
use crate::constraint::{ContactPoint, SolverBody};
use crate::joint::Linkage;
use crate::{Shifted, State, Wrench};

#[derive(Debug, Default)]
pub(super) struct Kinematics {
    /// The members, the supports, and then the images. A solver body's "velocities" here are accelerations.
    pub motions: Vec<MotionSample>,
    pub bodies: Vec<SolverBody>,
    /// One for each of the island's points.
    pub points: Vec<ContactPoint>,
    pub rates: Vec<Rates>,
    /// The island's joints, with the forces of the latest solve.
    pub joints: Linkage,
    /// The members' motions with their true axes, if there are joints and a sphere's frame has none.
    ends: Vec<MotionSample>,
    states: Vec<State>,
}

impl Kinematics {
    pub(super) fn place(&mut self, island: &Island, time: f64, state_of: impl Fn(usize) -> State) {
        self.motions.clear();
        self.bodies.clear();
        // Short loops let the processor work on several bodies at once.
        self.states.clear();
        self.states.extend((0..island.members.len()).map(state_of));
        for (index, (member, state)) in island.members.iter().zip(&self.states).enumerate() {
            let State { centre, velocity, angular_momentum, orientation } = *state;
            let is_plain = member.is_round && member.inertia.is_isotropic();
            let axes = if is_plain { Frame::IDENTITY.axes } else { orientation.to_rotation_matrix().into_inner() };
            let mut body = SolverBody::dynamic(index as u32, member.inertia, centre, &axes);
            let angular_velocity = body.turning(angular_momentum);
            let mut torque = member.torque;
            body.velocity = member.acceleration;
            if !member.drag.is_none() {
                let drag = member.drag.on(velocity, angular_velocity);
                (body.velocity, torque) =
                    (body.velocity + drag.linear * member.inertia.inverse_mass(), torque + drag.angular);
            }
            // Euler's equation.
            body.angular_velocity = body.turning(torque - angular_velocity.cross(&angular_momentum));
            let frame = if member.is_round {
                Frame { origin: centre, ..Frame::IDENTITY }
            } else {
                Frame { origin: centre - axes * member.centre, axes }
            };
            self.motions.push(MotionSample { frame, centre, velocity, angular_velocity });
            self.bodies.push(body);
        }
        for (_, trajectory) in &island.supports {
            let State { centre, velocity, angular_momentum, orientation } = trajectory.at(time);
            self.motions.push(MotionSample {
                frame: Frame::new(centre, orientation),
                centre,
                velocity,
                angular_velocity: angular_momentum,
            });
            self.bodies.push(SolverBody::fixed(centre, trajectory.acceleration_and_torque(time)));
        }
        for &(side, shift) in &island.images {
            self.motions.push(*self.motions[island.place(side)].image(shift));
            self.bodies.push(*self.bodies[island.place(side)].image(shift));
        }
        if !island.joints.is_empty() {
            self.place_joints(island);
        }
        self.points.clear();
        self.rates.clear();
        for manifold in &island.manifolds {
            let motions = island.places(manifold).map(|place| &self.motions[place]);
            for (point, anchor) in
                island.points[manifold.points.clone()].iter().zip(&island.anchors[manifold.points.clone()])
            {
                let contact = anchor.at(&motions[0].frame, &motions[1].frame);
                let position = (contact.point_a + contact.point_b) / 2.0;
                self.points.push(ContactPoint { position, normal: contact.normal, gap: contact.gap, ..*point });
                self.rates.push(anchor.rates(&contact, motions, manifold.size));
            }
        }
    }

    fn place_joints(&mut self, island: &Island) {
        self.ends.clear();
        if island.members.iter().any(|member| member.is_round) {
            self.ends.extend(island.members.iter().zip(&self.motions).enumerate().map(|(index, (member, &motion))| {
                if member.is_round {
                    MotionSample { frame: Frame::new(motion.centre, self.states[index].orientation), ..motion }
                } else {
                    motion
                }
            }));
        }
        self.joints.place(|place| self.ends.get(place).unwrap_or(&self.motions[place]));
    }

    /// One manifold at this instant.
    #[inline]
    pub(super) fn contact(&self, island: &Island, manifold: &Manifold) -> Contact<'_> {
        let places = island.places(manifold);
        let (points, rates) = (&self.points[manifold.points.clone()], &self.rates[manifold.points.clone()]);
        let (mut origin, mut mean) = (points[0].position, rates[0]);
        for (count, (point, rates)) in (2..).zip(points.iter().zip(rates).skip(1)) {
            origin += (point.position - origin) / f64::from(count);
            mean.point += (rates.point - mean.point) / f64::from(count);
        }
        let (motions, bodies) = (places.map(|it| &self.motions[it]), places.map(|it| &self.bodies[it]));
        let belt = manifold.belt.map(|belt| {
            let side = usize::from(island.place(manifold.sides[1]) >= island.members.len());
            let belt = motions[side].frame.vector(belt) * [-1.0, 1.0][side];
            [belt, motions[side].angular_velocity.cross(&belt)]
        });
        Contact { motions, bodies, points, rates, origin, mean, belt }
    }
}

pub(super) struct Contact<'a> {
    pub motions: [&'a MotionSample; 2],
    pub bodies: [&'a SolverBody; 2],
    pub points: &'a [ContactPoint],
    rates: &'a [Rates],
    /// The mean of the points, which its block's moments and its slip refer to.
    pub origin: Vec3,
    mean: Rates,
    /// What a belt adds to the relative velocity, before the part along the normal is dropped, and the rate of that.
    belt: Option<[Vec3; 2]>,
}

impl Contact<'_> {
    #[inline]
    pub(super) fn normal(&self) -> Vec3 {
        self.points[0].normal
    }

    /// The second body's motion at a point, less the first's.
    #[inline]
    pub(super) fn motion_at(&self, point: Vec3) -> Motion {
        let [a, b] = self.motions;
        [b.velocity_at(point) - a.velocity_at(point), b.angular_velocity - a.angular_velocity]
    }

    /// What a belt adds to the slip.
    #[inline]
    pub(super) fn belt(&self) -> Vec3 {
        self.belt.map_or(Vec3::zeros(), |[belt, _]| belt - self.normal() * belt.dot(&self.normal()))
    }

    /// The relative motion of the two surfaces at the origin.
    #[inline]
    pub(super) fn slip(&self) -> Motion {
        let [linear, angular] = self.motion_at(self.origin);
        [if self.belt.is_some() { linear + self.belt() } else { linear }, angular]
    }

    /// How the relative velocity changes, with no acceleration of either body, at a place that moves with this
    /// velocity. The arm from each centre changes at that velocity less the centre's own.
    #[inline]
    pub(super) fn drift(&self, velocity: Vec3) -> Vec3 {
        let [a, b] = self.motions.map(|it| it.angular_velocity.cross(&(velocity - it.velocity)));
        b - a
    }

    /// The same for the slip.
    #[inline]
    pub(super) fn origin_drift(&self) -> Vec3 {
        let (drift, normal, turning) = (self.drift(self.mean.point), self.normal(), self.mean.normal);
        self.belt.map_or(drift, |[belt, rate]| {
            drift + rate - normal * (rate.dot(&normal) + belt.dot(&turning)) - turning * belt.dot(&normal)
        })
    }

    /// The second derivative of a point's gap with no acceleration of either body.
    #[inline]
    pub(super) fn gap_bias(&self, point: usize) -> f64 {
        let (ContactPoint { position, normal, .. }, rates) = (&self.points[point], &self.rates[point]);
        normal.dot(&self.drift(rates.point)) + rates.normal.dot(&self.motion_at(*position)[0])
    }

    /// A face that has just slid onto another touches it in a sliver, which counts as a point or a line through these
    /// `corners`. This is when it will have grown well past the `resolution`.
    pub(super) fn time_to_widen(&self, corners: &[usize], resolution: f64) -> f64 {
        let ends = [corners[0], corners[corners.len() - 1]];
        let ([start, end], [first, last]) =
            (ends.map(|it| self.points[it].position), ends.map(|it| self.rates[it].point));
        let (line, normal) = (end - start, self.normal());
        let share = |vector: Vec3| vector.dot(&line) / (line.norm_squared() + f64::MIN_POSITIVE);
        let across = |vector: Vec3| (vector - line * share(vector)).cross(&normal).norm();
        let near = self.points.iter().zip(self.rates).filter(|it| across(it.0.position - start) <= resolution);
        let speeds = near.map(|(point, it)| across(it.point - first.lerp(&last, share(point.position - start))));
        3.0 * resolution / speeds.fold(0.0, f64::max)
    }

    /// The rate of the relative motion as it is seen from axes that turn with the normal.
    #[inline]
    pub(super) fn along_surface(&self, rate: Motion) -> Motion {
        let (turning, motion) = (self.normal().cross(&self.mean.normal), self.slip());
        [rate[0] - turning.cross(&motion[0]), rate[1] - turning.cross(&motion[1])]
    }

    /// The same for the velocity of a friction row, whose wrench is about the origin and turns with the normal.
    #[inline]
    pub(super) fn friction_bias(&self, wrench: &Wrench) -> f64 {
        let turning = self.normal().cross(&self.mean.normal);
        let turned = Wrench { linear: turning.cross(&wrench.linear), angular: turning.cross(&wrench.angular) };
        wrench.linear.dot(&self.origin_drift()) + turned.power(self.slip())
    }
}

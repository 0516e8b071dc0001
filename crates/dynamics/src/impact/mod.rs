//! The impact law, for any number of bodies that touch at one instant.
//!
//! An impact travels in waves (Smith et al. 2012). A wave solves the approaching points together as if they were
//! plastic, along with the supports that bear their bodies, and scales the impulses by 1 + e. A friction solve
//! follows, bounded by those impulses, and can only take energy away. Waves repeat until nothing approaches.
//!
//! A joint takes part in every wave that moves one of its bodies. It stands here as a manifold of one point, which is
//! the limit that it lies on, if any.

mod booking;
mod front;
mod lone;
mod rim;
mod shock;
mod spread;
mod wave;

use std::ops::Range;

use carom_geom::{Mat3, Vec3};
use front::Front;
use wave::Wave;

use crate::audit::{Breach, Stock};
use crate::constraint::{ContactPoint, SolverBody};
use crate::joint::Linkage;
use crate::solver::Goal;
use crate::tuning::{DIED_DOWN, NOISE, PRECISION, UNSOLVED};
use crate::{Inertia, RestitutionCurve, State, Surface, Wrench, virial};

/// The square of a lower speed underflows.
const SLOWEST: f64 = 1e-140;

/// A dynamic body in an impact.
#[derive(Clone, Copy, Debug)]
pub struct Participant<'a> {
    /// Updated by the impact.
    pub state: State,
    /// Its mass and moments.
    pub inertia: &'a Inertia,
    /// It is a sphere about its centre of mass, so that a normal impulse does not turn it even by rounding.
    pub is_round: bool,
}

/// What the points of one manifold have in common.
#[derive(Clone, Copy, Debug)]
pub struct Manifold {
    /// Indices of participants, or [`FIXED`](crate::constraint::FIXED).
    pub bodies: [u32; 2],
    /// The values in effect here.
    pub surface: Surface,
    /// The velocity of the fixed body's material at the first point, and its angular velocity.
    pub drive: [Vec3; 2],
    /// From the second body to the periodic image of it that the points are on.
    pub shift: Vec3,
    /// The size of the smaller body, in metres.
    pub size: f64,
    /// Points closer together than this are one.
    pub resolution: f64,
}

impl Manifold {
    /// A point as each body has it beside itself.
    #[inline]
    pub fn places(&self, point: Vec3) -> [Vec3; 2] {
        [point, point - self.shift]
    }
}

/// How one point takes part.
#[derive(Clone, Copy, Debug, Default)]
pub struct PointRole {
    /// A rebound slower than this would be a negligible hop, and is left out.
    pub rest_speed: f64,
    /// It bears a lasting load, so a blow meets it as rigid.
    pub supports: bool,
}

/// Whether a point that closes at `speed` rebounds, which it does unless it would part at less than its rest speed.
#[inline]
pub fn rebounds(restitution: f64, speed: f64, rest_speed: f64) -> bool {
    restitution * speed > rest_speed
}

/// What happened at one manifold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blow {
    /// On the second body, with its moment about the first point.
    pub impulse: Wrench,
    /// The normal part of the impulse.
    pub normal_impulse: f64,
    /// The sum of each point's normal impulse times its offset from the first point.
    pub spread: Vec3,
    /// The greatest speed at which a point closed, and that point's rest speed.
    pub approach_speed: f64,
    /// See `approach_speed`.
    pub rest_speed: f64,
    /// The kinetic energy that its impulses took, or those of a joint's limit.
    pub loss: f64,
}

/// The ledger's entries for one impact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resolution {
    /// The energy that normal impulses took by the law.
    pub impact_loss: f64,
    /// The energy that friction took.
    pub friction_loss: f64,
    /// The work of kinematic bodies.
    pub work_in: f64,
    /// In row updates.
    pub work: usize,
    /// The waves had not died down within the work allowed, and the rest of the impact was plastic. It holds the
    /// energy that this took beyond the law.
    pub cut_short: Option<f64>,
    /// Some point still approaches.
    pub unsolved: bool,
}

/// The bodies and contacts of an impact, and what it has done so far.
#[derive(Debug, Default)]
pub struct Collision<'a> {
    /// The dynamic bodies.
    pub bodies: Vec<Participant<'a>>,
    /// One for each manifold.
    pub blows: Vec<Blow>,
    /// The joints, which have the last manifolds. The caller places them.
    pub joints: Linkage,
    /// The bodies' velocities disagree with the joints, which first takes one plastic impulse.
    pub is_strained: bool,
    manifolds: Vec<(Manifold, Range<usize>)>,
    points: Vec<ContactPoint>,
    roles: Vec<PointRole>,
    /// The manifolds whose restitution follows the speed, in order.
    curves: Vec<(usize, RestitutionCurve<'a>)>,
    /// The manifolds on a flat disc. The last point of each goes wherever the rim dips fastest.
    discs: Vec<u32>,
    outcome: Resolution,
    /// With checks, the bodies as they were at their liveliest, which sets the scale of rounding.
    stock: Option<Stock>,
    checks: bool,
    /// A moving support leaves the bodies no way to go.
    is_jammed: bool,
}

impl<'a> Collision<'a> {
    /// Removes all bodies and manifolds.
    #[inline]
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.blows.clear();
        self.manifolds.clear();
        self.points.clear();
        self.roles.clear();
        self.curves.clear();
        self.discs.clear();
        self.joints.links.clear();
        self.is_strained = false;
    }

    /// Adds a manifold, unless it has no points.
    #[inline]
    pub fn add(&mut self, manifold: Manifold, points: impl IntoIterator<Item = (ContactPoint, PointRole)>) {
        let first = self.points.len();
        for (point, role) in points {
            self.points.push(point);
            self.roles.push(role);
        }
        if rim::has_arcs(&self.points[first..]) {
            self.discs.push(self.manifolds.len() as u32);
            self.points.push(self.points[first]);
            self.roles.push(self.roles[first]);
        }
        if self.points.len() > first {
            self.manifolds.push((manifold, first..self.points.len()));
            self.blows.push(Blow::default());
        }
    }

    /// Makes the restitution of the manifolds from `first` on follow the speed, if there is a curve.
    #[inline]
    pub fn set_curve(&mut self, first: usize, curve: Option<RestitutionCurve<'a>>) {
        if let Some(curve) = curve {
            self.curves.extend((first..self.manifolds.len()).map(|index| (index, curve)));
        }
    }

    /// Of a manifold's point that closes at `speed`.
    #[inline]
    fn restitution(&self, manifold: u32, speed: f64) -> f64 {
        match self.curves.binary_search_by_key(&(manifold as usize), |it| it.0) {
            Ok(place) => self.curves[place].1.at(speed),
            Err(_) => self.manifolds[manifold as usize].0.surface.restitution,
        }
    }

    /// Adds the manifold of one of the joints, after those of all contacts and of the joints before it.
    pub fn add_joint(&mut self, index: usize, manifold: Manifold, role: PointRole) {
        // From here on its manifold has the shift.
        let manifold = Manifold { shift: std::mem::take(&mut self.joints.links[index].shift), ..manifold };
        let (placed, stop) = (&self.joints.placed[index], self.joints.links[index].state.stop);
        let Wrench { linear, angular } = placed.coordinate.wrench * stop;
        let normal = (linear + angular).try_normalize(0.0).unwrap_or_default();
        self.add(
            manifold,
            [(ContactPoint { position: placed.origin, normal, is_idle: stop == 0.0, ..ContactPoint::default() }, role)],
        );
    }

    /// The place among the joints of a manifold that stands for one.
    #[inline]
    fn joint_of(&self, manifold: u32) -> Option<usize> {
        (manifold as usize + self.joints.links.len()).checked_sub(self.manifolds.len())
    }

    /// The unit push of a manifold's point, about its first point.
    #[inline]
    fn push(&self, manifold: u32, point: &ContactPoint) -> Wrench {
        match self.joint_of(manifold) {
            Some(joint) => self.joints.placed[joint].coordinate.wrench * self.joints.links[joint].state.stop,
            None => point.push(self.manifold(manifold as usize).1.position),
        }
    }

    /// A manifold, and its first point.
    #[inline]
    pub fn manifold(&self, index: usize) -> (&Manifold, &ContactPoint) {
        let (manifold, points) = &self.manifolds[index];
        (manifold, &self.points[points.start])
    }

    /// What the blow at a manifold adds to the stress times the volume and the time.
    #[inline]
    pub fn virial(&self, index: usize) -> Mat3 {
        let (manifold, first) = self.manifold(index);
        let [a, b] = [0, 1].map(|side| self.bodies.get(manifold.bodies[side] as usize).map(|it| it.state.centre));
        virial(
            b.map_or(first.position, |it| it + manifold.shift),
            a.unwrap_or(first.position),
            self.blows[index].impulse.linear,
        )
    }

    /// Puts the last point of each disc where its rim dips fastest as the bodies move, or else on its first point.
    fn follow_rims(&mut self, bodies: &[SolverBody]) {
        for &index in &self.discs {
            let ((manifold, range), [a, b]) = (&self.manifolds[index as usize], wave::sides(self, bodies, index));
            let (feet, turning) = (&self.points[range.start..range.end - 1], b.angular_velocity - a.angular_velocity);
            self.points[range.end - 1] = rim::dipping_point(feet, turning, manifold.resolution).unwrap_or(feet[0]);
        }
    }

    /// Measures these bodies before a stage, if there are checks.
    fn stock_before(&mut self, bodies: &[u32], origin: Vec3) -> Option<Stock> {
        let now = self.checks.then(|| self.stock_of(bodies, origin))?;
        self.stock = Some(now.since(&self.stock.unwrap_or(now)));
        self.stock
    }

    fn stock_of(&self, bodies: &[u32], origin: Vec3) -> Stock {
        let bodies = bodies.iter().filter_map(|&body| self.bodies.get(body as usize));
        Stock::of(bodies.map(|body| (&body.state, body.inertia)), origin)
    }
}

/// How far to go with an impact.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// Row updates to spend on waves, and as many on ending them.
    pub work: usize,
    /// A speed at which a point may be left closing.
    pub unheeded: f64,
    /// Whether every wave is held to the conservation laws.
    pub checks: bool,
}

/// Applies the impact law. Its buffers serve one impact after another.
#[derive(Debug, Default)]
pub struct ImpactLaw {
    front: Front,
    wave: Wave,
}

impl ImpactLaw {
    /// Changes the bodies' states, and fills in the blows.
    ///
    /// # Errors
    /// With checks, if a wave breaks a conservation law.
    #[inline]
    pub fn resolve(&mut self, collision: &mut Collision, limits: Allowance) -> Result<Resolution, Breach> {
        (collision.outcome, collision.stock, collision.checks) = (Resolution::default(), None, limits.checks);
        collision.is_jammed = false;
        if !(collision.joints.is_empty() && lone::resolve(collision)?) {
            self.resolve_in_waves(collision, limits)?;
            collision.outcome.unsolved |= collision.is_jammed;
        }
        Ok(collision.outcome)
    }

    fn resolve_in_waves(&mut self, collision: &mut Collision, limits: Allowance) -> Result<(), Breach> {
        let Self { front, wave } = self;
        let top_speed = wave.load_bodies(collision);
        let noise = NOISE * top_speed;
        // Where a moving support jams the bodies, the impulses of a solve grow without bound, and so does their work.
        let is_driven = collision.manifolds.iter().any(|it| it.0.drive != [Vec3::zeros(); 2]);
        wave.hopeless = if is_driven { UNSOLVED * top_speed + limits.unheeded } else { f64::INFINITY };
        if collision.is_strained {
            collision.outcome.unsolved =
                wave.mend_joints(collision, Goal::new(noise, limits.work))? > UNSOLVED * top_speed;
        }
        let is_rough = !collision.joints.is_empty()
            || collision.manifolds.iter().any(|(manifold, _)| manifold.surface.friction > 0.0);
        let (mut first_speed, still) = (0.0, noise.max(limits.unheeded).max(SLOWEST));
        let mut is_staged = false;
        front.reset(collision);
        while !collision.is_jammed
            && let Some((speed, any_rebounds)) = front.advance(collision, &wave.bodies, still)
        {
            first_speed = if first_speed == 0.0 { speed } else { first_speed };
            let has_died_down = speed <= DIED_DOWN * first_speed;
            let is_alive = any_rebounds && !has_died_down;
            if has_died_down || !(is_alive || is_staged) || collision.outcome.work > limits.work {
                let goal = Goal::new((still / 8.0).max(10.0 * PRECISION * speed), limits.work);
                let residual = wave.solve_plastically(collision, goal);
                let is_solved = residual <= UNSOLVED * first_speed + still;
                // Where friction jams, it and the normal impulses may not be found together, or be greater than they must.
                // In waves each is convex, and they grow from nothing.
                let may_stage = !(is_staged || is_driven) && collision.outcome.work <= limits.work;
                let is_wedged = may_stage && wave.is_wedged(collision, goal);
                if !is_wedged {
                    wave.end_plastically(collision, residual, is_alive)?;
                }
                if is_wedged || (may_stage && !is_solved) {
                    is_staged = true;
                    front.reset(collision);
                    continue;
                }
                collision.outcome.unsolved |= !is_solved;
                break;
            }
            // Without friction or joints the solve goes down to rounding, which keeps a flat landing flat.
            let precision = if is_rough { PRECISION * speed } else { 0.0 };
            let goal = Goal::new((noise / 8.0).max(precision), limits.work);
            while front.next_wave(collision, wave, still) {
                wave.rebound(collision, goal)?;
                if collision.is_jammed {
                    break;
                }
                wave.rub(collision, Goal { tolerance: goal.tolerance.max(still / 8.0), ..goal })?;
            }
        }
        Ok(())
    }
}

//! The impact law, for any number of bodies that touch at one instant.
//!
//! Impacts travel in waves (Smith et al. 2012). A wave solves the approaching contacts together as if they were
//! plastic, and scales the impulses by 1 + e. A friction solve follows, bounded by those impulses, and can only take
//! energy away. Waves repeat until nothing approaches.

mod lone;

use carom_geom::Vec3;

use crate::audit::{Breach, Law, Stock};
use crate::solver::{self, FIXED, Freedom, Goal, Mover, Row};
use crate::{Inertia, Partition, State, Surface, Wrench};

/// Speeds below this share of the speeds in play are rounding.
const NOISE: f64 = 1e-13;
/// Once waves have died down to this share of the first, they carry no energy that an `f64` can hold.
const DIED_DOWN: f64 = 1e-8;
/// The share of the approach speed that solves with friction go down to, for a pair and for more bodies. Without
/// friction they go down to rounding. The energy is right either way.
const ROUGH_PRECISION: [f64; 2] = [1e-10, 1e-7];
/// A sphere's normal that passes within this share of the radius from its centre misses it only by rounding.
const CENTRAL: f64 = 1e-11;
/// A solve that is left with more than this share of the approach speed has failed.
const UNSOLVED: f64 = 1e-4;

/// A dynamic body in an impact.
#[derive(Clone, Copy, Debug)]
pub struct Party<'a> {
    /// Updated by the impact.
    pub state: State,
    /// Its mass and moments.
    pub inertia: &'a Inertia,
    /// Every normal passes through its centre of mass, so that normal impulses do not turn it even by rounding.
    pub round: bool,
}

impl Party<'_> {
    /// Whether a normal at the end of `arm` passes through its centre.
    #[inline]
    fn is_central(&self, arm: Vec3, normal: Vec3) -> bool {
        self.round && arm.cross(&normal).amax() <= CENTRAL * arm.amax()
    }
}

/// A point where two bodies touch.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// Indices of parties, or [`FIXED`].
    pub bodies: [u32; 2],
    /// In the world.
    pub position: Vec3,
    /// From the first body to the second.
    pub normal: Vec3,
    /// The values in effect here.
    pub surface: Surface,
    /// A rebound slower than this would be a negligible hop, and is left out.
    pub rest_speed: f64,
    /// A kinematic body's share of the relative velocity, and of the relative angular velocity.
    pub drive: [Vec3; 2],
}

/// What happened at one point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blow {
    /// On the second body, with the angular part about the point.
    pub impulse: Wrench,
    /// The greatest speed at which the point closed.
    pub approach_speed: f64,
    /// The kinetic energy that this point's impulses took.
    pub loss: f64,
}

/// The ledger's entries for one impact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// The energy that normal impulses took.
    pub impact_loss: f64,
    /// The energy that friction took.
    pub friction_loss: f64,
    /// The work of kinematic bodies.
    pub work_in: f64,
    /// In row updates.
    pub work: usize,
    /// The waves had not died down within the work allowed, and the rest of the impact was plastic.
    pub cut_short: bool,
    /// Some contact still approaches.
    pub unsolved: bool,
}

/// An impact: fill in the parties and points, call [`Collision::resolve`], and read the states and blows.
#[derive(Debug, Default)]
pub struct Collision<'a> {
    /// The dynamic bodies.
    pub parties: Vec<Party<'a>>,
    /// Where they touch each other or immovable bodies.
    pub points: Vec<Point>,
    /// One for each point.
    pub blows: Vec<Blow>,
    /// A speed that the caller would not notice, and that a plastic solve need not get below.
    pub unheeded: f64,
    movers: Vec<Mover>,
    rows: Vec<Row>,
    /// The points that approach, each after the name of its coupled set.
    front: Vec<(u32, usize)>,
    /// The wave in hand: its points, their rows, and their velocities before the stage in hand.
    members: Vec<usize>,
    wave: Vec<Row>,
    before: Vec<[Vec3; 2]>,
    sets: Partition,
    outcome: Outcome,
    goal: Option<Goal>,
    checks: bool,
    /// With checks, the bodies before the last stage.
    stock: Option<Stock>,
}

impl Collision<'_> {
    /// Applies the impact law, spending about `work` row updates at most on waves and as much on ending them.
    /// With `checks`, every wave is held to the conservation laws.
    pub fn resolve(&mut self, work: usize, checks: bool) -> Result<Outcome, Breach> {
        self.resolve_lone(checks)?.map_or_else(|| self.resolve_in_waves(work, checks), Ok)
    }

    fn resolve_in_waves(&mut self, work: usize, checks: bool) -> Result<Outcome, Breach> {
        let noise = self.prepare(checks);
        let precision = match self.points.iter().any(|point| point.surface.friction > 0.0) {
            false => 0.0,
            true => ROUGH_PRECISION[usize::from(self.parties.len() > 2)],
        };
        let mut first_speed = None;
        loop {
            let (speed, rebounds) = self.find_front(noise);
            if self.front.is_empty() {
                return Ok(self.outcome);
            }
            let first_speed = *first_speed.get_or_insert(speed);
            let alive = rebounds && speed > DIED_DOWN * first_speed;
            self.outcome.cut_short = alive && self.outcome.work > work;
            if !alive || self.outcome.cut_short {
                self.goal = Some(Goal {
                    tolerance: noise.max(self.unheeded).max((100.0 * precision).max(1e-9) * speed),
                    disagreement: 1e-6 * speed,
                    work,
                });
                self.settle(UNSOLVED * first_speed + noise + self.unheeded)?;
                return Ok(self.outcome);
            }
            self.goal =
                Some(Goal { tolerance: (noise / 8.0).max(precision * speed), disagreement: 1e-7 * speed, work });
            self.send_waves()?;
        }
    }

    /// Builds the rows, and returns the speed that counts as zero.
    fn prepare(&mut self, checks: bool) -> f64 {
        (self.outcome, self.checks, self.stock) = (Outcome::default(), checks, None);
        self.movers.clear();
        self.movers.extend(self.parties.iter().map(|party| Mover::new(&party.state, party.inertia)));
        self.blows.clear();
        self.blows.resize(self.points.len(), Blow::default());
        self.rows.clear();
        let mut scale = 0f64;
        for point in &self.points {
            let arm = |body: u32| {
                self.parties.get(body as usize).map_or(Vec3::zeros(), |it| point.position - it.state.centre)
            };
            let mut row = Row::new(&self.movers, point.bodies, point.bodies.map(arm), point.normal, &point.surface);
            row.add_velocity(point.drive[0]);
            row.add_angular_velocity(point.drive[1]);
            for (body, arm) in point.bodies.iter().zip(&row.arms) {
                scale = scale.max(self.movers.get(*body as usize).map_or(point.drive[0].amax(), |mover| {
                    mover.velocity.amax() + mover.angular_velocity.amax() * arm.amax()
                }));
            }
            self.rows.push(row);
        }
        NOISE * scale
    }

    /// Lists the approaching points. Returns the greatest approach speed, and whether any point would rebound.
    fn find_front(&mut self, noise: f64) -> (f64, bool) {
        self.front.clear();
        self.outcome.work += self.rows.len();
        let (mut fastest, mut rebounds) = (0f64, false);
        for (index, (row, point)) in self.rows.iter().zip(&self.points).enumerate() {
            let speed = -row.velocity(&self.movers).x;
            if speed > noise {
                self.front.push((0, index));
                self.blows[index].approach_speed = self.blows[index].approach_speed.max(speed);
                fastest = fastest.max(speed);
                rebounds |= point.surface.restitution * speed > point.rest_speed;
            }
        }
        (fastest, rebounds)
    }

    /// One wave for each coupled set of the front.
    fn send_waves(&mut self) -> Result<(), Breach> {
        if self.front.len() > 1 {
            self.sets.reset(self.parties.len());
            for [a, b] in self.front.iter().map(|entry| self.rows[entry.1].bodies).filter(|it| !it.contains(&FIXED)) {
                self.sets.join(a, b);
            }
            for (set, index) in &mut self.front {
                let [a, b] = self.rows[*index].bodies;
                *set = self.sets.root(a.min(b));
            }
            self.front.sort_unstable();
        }
        let mut next = 0;
        while let Some(&(set, _)) = self.front.get(next) {
            self.members.clear();
            self.members.extend(self.front[next..].iter().take_while(|entry| entry.0 == set).map(|entry| entry.1));
            next += self.members.len();
            self.load_wave();
            self.rebound()?;
            self.rub()?;
        }
        Ok(())
    }

    fn load_wave(&mut self) {
        self.wave.clear();
        self.wave.extend(self.members.iter().map(|&index| self.rows[index]));
        self.note_velocities();
    }

    fn note_velocities(&mut self) {
        self.before.clear();
        self.before.extend(self.wave.iter().map(|row| velocities(row, &self.movers)));
    }

    fn solve(&mut self, freedom: Freedom) -> f64 {
        let Some(goal) = self.goal else { return 0.0 };
        let effort = solver::solve(&mut self.movers, &mut self.wave, freedom, goal);
        self.outcome.work += effort.work;
        effort.residual
    }

    /// The normal impulses of one wave.
    fn rebound(&mut self) -> Result<(), Breach> {
        self.solve(Freedom::Normal);
        // With P the impulses: `closing` is −P·u, and `response` is P·K P.
        let (mut closing, mut response, mut weighted, mut total) = (0.0, 0.0, 0.0, 0.0);
        for ((row, before), &index) in self.wave.iter().zip(&self.before).zip(&self.members) {
            let (speed, point) = (-before[0].dot(&row.normal()), &self.points[index]);
            closing += row.pressure() * speed;
            response += row.pressure() * (row.velocity(&self.movers).x + speed);
            total += row.pressure();
            if point.surface.restitution * speed > point.rest_speed {
                weighted += row.pressure() * point.surface.restitution;
            }
        }
        // The scale is 1 + e for an exact solve, and makes up for an inexact one, so that the loss is always right.
        let restitution = (weighted / total).min(1.0);
        let scale = (1.0 + restitution) * closing / response;
        let (scale, plastic_loss) =
            if response > 0.0 { (scale, closing * closing / response / 2.0) } else { (0.0, 0.0) };
        self.scale_wave(scale);
        let expected = match &self.wave[..] {
            [row] => self.before[0][0].dot(&row.normal()).powi(2) * row.normal_mass() / 2.0,
            _ => plastic_loss,
        };
        self.commit(Freedom::Normal, Some((1.0 - restitution * restitution) * expected))
    }

    /// The friction that follows a wave's normal impulses.
    fn rub(&mut self) -> Result<(), Breach> {
        let rough = |it: &Surface| it.friction + it.rolling_friction + it.spinning_friction > 0.0;
        if !self.members.iter().any(|&index| rough(&self.points[index].surface)) {
            return Ok(());
        }
        self.note_velocities();
        self.solve(Freedom::Friction);
        self.commit(Freedom::Friction, None)
    }

    /// Ends the impact with one plastic solve of all points, friction included.
    fn settle(&mut self, unsolved: f64) -> Result<(), Breach> {
        self.members.clear();
        self.members.extend(0..self.rows.len());
        self.load_wave();
        self.outcome.unsolved = self.solve(Freedom::Both) > unsolved;
        // An exact solution cannot gain energy. An inexact one is cut back to the multiple that loses the most.
        let (mut closing, mut response) = (0.0, 0.0);
        for (row, before) in self.wave.iter().zip(&self.before) {
            let (impulse, after) = (row.impulse(), velocities(row, &self.movers));
            closing -= power(impulse, *before);
            response += power(impulse, after) - power(impulse, *before);
        }
        if response > 2.0 * closing {
            self.scale_wave((closing / response).max(0.0));
        }
        self.commit(Freedom::Both, None)
    }

    fn take_stock(&self, origin: Vec3) -> Stock {
        Stock::of(self.parties.iter().map(|it| (&it.state, it.inertia)), origin)
    }

    fn scale_wave(&mut self, scale: f64) {
        for row in &mut self.wave {
            row.set_impulse(&mut self.movers, row.impulse() * scale);
        }
    }

    /// Applies a part of the wave's impulses to the states and books its work. `lawful_loss` is what the law says
    /// that it must lose, where there is a formula.
    fn commit(&mut self, part: Freedom, lawful_loss: Option<f64>) -> Result<(), Breach> {
        let origin = self.points[self.members[0]].position;
        let stock_before =
            self.checks.then(|| self.take_stock(origin)).map(|now| now.since(&self.stock.unwrap_or(now)));
        self.stock = stock_before;
        let (mut loss, mut normal_loss, mut work_in, mut exchanged, mut supplied) =
            (0.0, 0.0, 0.0, 0.0, Wrench::default());
        for ((row, before), &index) in self.wave.iter().zip(&self.before).zip(&self.members) {
            let (point, after, push) =
                (&self.points[index], velocities(row, &self.movers), row.normal() * row.pressure());
            let mean = [0, 1].map(|kind| (before[kind] + after[kind]) / 2.0);
            let mut impulse = row.impulse();
            if part == Freedom::Friction {
                impulse.linear -= push;
            } else {
                normal_loss -= push.dot(&mean[0]);
            }
            let blow = &mut self.blows[index];
            blow.impulse += impulse;
            blow.loss -= power(impulse, mean);
            loss -= power(impulse, mean);
            work_in -= power(impulse, point.drive);
            exchanged += row.pressure();
            for (side, sign, impulse) in [(0, -1.0, -impulse), (1, 1.0, impulse)] {
                match self.parties.get_mut(point.bodies[side] as usize) {
                    Some(party) => {
                        let central = party.is_central(row.arms[side], row.normal());
                        let turning = if central { (row.impulse().linear - push) * sign } else { impulse.linear };
                        let angular = impulse.angular + row.arms[side].cross(&turning);
                        party.state.strike(party.inertia, Wrench { angular, ..impulse });
                    }
                    None => supplied += -impulse.shifted(point.position - origin),
                }
            }
        }
        // Solved together, one of the two kinds can hand energy to the other; only their sum is sure to be a loss.
        let friction_loss = if part == Freedom::Normal { 0.0 } else { (loss - normal_loss).min(loss).max(0.0) };
        self.outcome.impact_loss += (loss - friction_loss).max(0.0);
        self.outcome.friction_loss += friction_loss;
        self.outcome.work_in += work_in;

        let Some(stock_before) = stock_before else { return Ok(()) };
        let (stock_after, law) =
            (self.take_stock(origin), if lawful_loss.is_some() { Law::ImpactLoss } else { Law::Dissipation });
        stock_before.under(exchanged).check_energy(&stock_after, law, lawful_loss.unwrap_or(loss), work_in)?;
        stock_before.check_momentum(&stock_after, supplied, exchanged)
    }
}

/// The relative velocity and angular velocity at a row.
#[inline]
fn velocities(row: &Row, movers: &[Mover]) -> [Vec3; 2] {
    [row.world_velocity(movers), row.world_angular_velocity(movers)]
}

#[inline]
fn power(impulse: Wrench, [velocity, angular_velocity]: [Vec3; 2]) -> f64 {
    impulse.linear.dot(&velocity) + impulse.angular.dot(&angular_velocity)
}

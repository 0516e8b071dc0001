//! A primal-dual interior-point method, for problems on which sweeps are slow.
//!
//! With r = (Pₙ, Pₜ/μ) and z = (uₙ + μ|uₜ|, μuₜ), Coulomb's law says that both lie in the round cone and are
//! orthogonal (De Saxcé's form). Mehrotra's predictor and corrector follow the central path towards that, with the
//! term μ|uₜ| iterated within each step. Each step factors M + JᵀDJ once, and their number hardly depends on mass ratios or on
//! the height of a stack. Rolling and spinning friction stay as the sweeps left them.

use carom_geom::{Mat3, Vec3};
use nalgebra::{Matrix3x6, Matrix6, Vector6};

use super::cone::{self, Scaling};
use super::skyline::{Skyline, elimination_order};
use super::{FIXED, Freedom, Mover, Row};

/// An attempt is worth making if this many steps are affordable, and is given up after `MOST_STEPS`.
const USUAL_STEPS: usize = 16;
const MOST_STEPS: usize = 60;
/// Or after this many that have not halved the error.
const PATIENCE: usize = 5;
/// A contact surely slides if it slips this many times faster than the error. Rounds with its friction held.
const SLIDING: f64 = 30.0;
const SLIDING_ROUNDS: usize = 16;
/// A step aims to keep at least this share of the gap, and is found again at most this often for its lifts.
const LEAST_AIM: f64 = 0.02;
const LIFT_ROUNDS: usize = 12;
/// Steps stop this far short of the cone's surface.
const TO_BOUNDARY: f64 = 0.98;
/// D is at most this many times the lightest row's mass: beyond it the factorisation loses that to rounding.
const CONDITION: f64 = 1e12;
/// Multiplications in a factorisation that take as long as one row update.
const MULTIPLICATIONS_PER_UPDATE: usize = 100;
/// Row updates that take as long as one row's share of a step.
const UPDATES_PER_ROW: usize = 40;

/// One row's unknowns, and its part in the step at hand.
struct Term {
    /// The bodies' places in the elimination order, each with the map from its velocities to z.
    sides: [Option<(usize, Matrix3x6<f64>)>; 2],
    friction: f64,
    r: Vec3,
    z: Vec3,
    /// The change in μ|uₜ| that the step allows for.
    lift: f64,
    /// What the step's two scaled parts must add up to.
    wanted: Vec3,
    /// The velocity that r gives, less z.
    residual: Vec3,
    scaling: Scaling,
    stiffness: Mat3,
    /// The changes in r and z, in the scaled frame.
    step: [Vec3; 2],
}

struct Problem {
    masses: Vec<Matrix6<f64>>,
    /// Each mover's place in the elimination order.
    places: Vec<usize>,
    freedom: Freedom,
    terms: Vec<Term>,
    matrix: Skyline,
    /// The least 1/D.
    compliance: f64,
    /// Contacts give way by this much for each unit of impulse, which stays within the tolerance. Without it, wedged
    /// bodies could press on each other without bound.
    give: f64,
}

/// Improves the impulses if that can be done within `work`, and returns the work spent.
pub(super) fn improve(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, tolerance: f64, work: usize) -> usize {
    let (order, places, firsts) = elimination_order(movers.len(), rows);
    let step_cost = Skyline::cost(&firsts) / MULTIPLICATIONS_PER_UPDATE + UPDATES_PER_ROW * rows.len();
    if freedom == Freedom::Friction || step_cost * USUAL_STEPS > work {
        return 0;
    }
    let Some(masses) = order.iter().map(|&body| mass_matrix(&movers[body])).collect::<Option<Vec<_>>>() else {
        return 0;
    };
    let compliance = 1.0 / (CONDITION * rows.iter().map(Row::normal_mass).fold(f64::INFINITY, f64::min));
    let mut problem =
        Problem { masses, places, freedom, terms: Vec::new(), matrix: Skyline::new(firsts), compliance, give: 0.0 };
    let affordable = work / step_cost;
    let mut steps = problem.descend(movers, rows, tolerance, affordable);
    let mut best = Best::new(movers, rows, freedom);
    for _ in 0..SLIDING_ROUNDS {
        let sure = SLIDING * best.error;
        let slides = |row: &Row| row.friction > 0.0 && row.velocity(movers).yz().norm() > sure;
        let sliding: Vec<usize> =
            (0..rows.len()).filter(|&index| freedom == Freedom::Both && slides(&rows[index])).collect();
        if best.error <= tolerance || sliding.is_empty() || steps >= affordable {
            break;
        }
        steps += problem.descend_sliding(movers, rows, &sliding, tolerance, affordable - steps);
        best.offer(movers, rows, freedom);
    }
    best.restore(movers, rows);
    steps * step_cost
}

/// The impulses with the least error so far.
struct Best {
    error: f64,
    movers: Vec<Mover>,
    rows: Vec<Row>,
}

impl Best {
    fn new(movers: &[Mover], rows: &[Row], freedom: Freedom) -> Self {
        Self { error: error(movers, rows, freedom), movers: movers.to_vec(), rows: rows.to_vec() }
    }

    /// Returns the error of what was offered.
    fn offer(&mut self, movers: &[Mover], rows: &[Row], freedom: Freedom) -> f64 {
        let error = error(movers, rows, freedom);
        if error < self.error {
            self.error = error;
            self.movers.copy_from_slice(movers);
            self.rows.copy_from_slice(rows);
        }
        error
    }

    fn restore(&self, movers: &mut [Mover], rows: &mut [Row]) {
        movers.copy_from_slice(&self.movers);
        rows.copy_from_slice(&self.rows);
    }
}

/// The greatest correction that any one row asks for, rolling and spinning aside.
fn error(movers: &[Mover], rows: &[Row], freedom: Freedom) -> f64 {
    let asked = |row: &Row| {
        let mut alone = row.without_twist();
        let mut pair = row.bodies.map(|body| movers[(body as usize).min(movers.len() - 1)]);
        alone.bodies = [0, 1].map(|side| if row.bodies[side] == FIXED { FIXED } else { side as u32 });
        alone.relax(&mut pair, 0, freedom)
    };
    rows.iter().map(asked).fold(0.0, |worst, error| if error <= worst { worst } else { error.min(f64::MAX) })
}

fn mass_matrix(mover: &Mover) -> Option<Matrix6<f64>> {
    let mut mass = Matrix6::identity() / mover.inverse_mass;
    mass.fixed_view_mut::<3, 3>(3, 3).copy_from(&mover.inverse_inertia.cholesky()?.inverse());
    Some(mass)
}

impl Term {
    fn new(row: &Row, movers: &[Mover], places: &[usize], freedom: Freedom, [impulse, speed]: [f64; 2]) -> Self {
        let friction = if freedom == Freedom::Normal { 0.0 } else { row.friction };
        let sides = [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
            let place = *places.get(row.bodies[side] as usize)?;
            let (mut map, local) = (
                Matrix3x6::zeros(),
                Mat3::from_diagonal(&Vec3::new(sign, sign * friction, sign * friction)) * row.basis.transpose(),
            );
            map.fixed_columns_mut::<3>(0).copy_from(&local);
            map.fixed_columns_mut::<3>(3).copy_from(&(local * -row.arms[side].cross_matrix()));
            Some((place, map))
        });
        let (velocity, zero) = (row.velocity(movers), Vec3::zeros());
        let slip = velocity.yz() * friction;
        let (r, z) = (Vec3::x() * impulse, Vec3::new(speed + velocity.x.max(0.0) + slip.norm(), slip.x, slip.y));
        Self {
            sides,
            friction,
            r,
            z,
            lift: 0.0,
            wanted: zero,
            residual: zero,
            scaling: Scaling::default(),
            stiffness: Mat3::zeros(),
            step: [zero; 2],
        }
    }
}

impl Problem {
    /// Follows the central path from its start, leaves the best impulses on it or before it, and returns its steps.
    fn descend(&mut self, movers: &mut [Mover], rows: &mut [Row], tolerance: f64, most: usize) -> usize {
        let mut best = Best::new(movers, rows, self.freedom);
        rows.iter_mut().for_each(|row| row.replace(movers, 0, Vec3::zeros()));
        let untouched = movers.to_vec();
        let speed = rows.iter().fold(best.error, |speed, row| speed.max(-row.velocity(movers).x));
        let start = [self.masses.iter().map(|mass| mass.m11).sum::<f64>() * speed, speed];
        self.terms = rows.iter().map(|row| Term::new(row, movers, &self.places, self.freedom, start)).collect();
        self.give = tolerance / (8.0 * start[0]);
        let (mut steps, mut progress) = (0, (0, f64::INFINITY));
        loop {
            movers.copy_from_slice(&untouched);
            for (term, row) in self.terms.iter().zip(&mut *rows) {
                row.impulse = Vec3::zeros();
                row.replace(movers, 0, Vec3::new(term.r.x, term.r.y * term.friction, term.r.z * term.friction));
            }
            let error = best.offer(movers, rows, self.freedom);
            if error < progress.1 / 2.0 {
                progress = (steps, error);
            }
            let spent = steps > progress.0 + PATIENCE || steps >= most.min(MOST_STEPS);
            if best.error <= tolerance / 4.0 || spent || !self.advance(movers, rows) {
                best.restore(movers, rows);
                return steps;
            }
            steps += 1;
        }
    }

    /// Redundant points that slide can leave the path with no end. Their friction is then held at what their present
    /// pressures give, which leaves a convex problem; repeating that converges.
    fn descend_sliding(
        &mut self,
        movers: &mut [Mover],
        rows: &mut [Row],
        sliding: &[usize],
        tolerance: f64,
        most: usize,
    ) -> usize {
        let grips: Vec<_> = sliding
            .iter()
            .map(|&index| &rows[index])
            .map(|row| (row.friction, row.velocity(movers).yz().normalize() * -(row.friction * row.pressure())))
            .collect();
        for (&index, (_, grip)) in sliding.iter().zip(&grips) {
            let row = &mut rows[index];
            row.replace(movers, 0, Vec3::new(row.pressure(), grip.x, grip.y));
            (row.friction, row.impulse) = (0.0, Vec3::x() * row.pressure());
        }
        let steps = self.descend(movers, rows, tolerance, most);
        for (&index, (friction, grip)) in sliding.iter().zip(grips) {
            (rows[index].friction, rows[index].impulse) = (friction, Vec3::new(rows[index].pressure(), grip.x, grip.y));
        }
        steps + 1
    }

    /// One step. False if rounding has put an end to progress.
    fn advance(&mut self, movers: &[Mover], rows: &[Row]) -> bool {
        let mut gap = 0.0;
        for (term, row) in self.terms.iter_mut().zip(rows) {
            let (velocity, lift) = (row.velocity(movers), term.z.yz().norm());
            term.residual = Vec3::new(velocity.x + lift, velocity.y * term.friction, velocity.z * term.friction)
                + term.r * self.give
                - term.z;
            gap += term.r.dot(&term.z);
            let Some(scaling) = Scaling::between(term.r, term.z) else { return false };
            (term.lift, term.wanted) = (0.0, -scaling.point);
            (term.stiffness, term.scaling) = (scaling.inverse_square(self.compliance + self.give), scaling);
        }
        if !self.factor() {
            return false;
        }
        let reach = self.find_step().min(1.0);
        let aim = gap * (1.0 - reach).powi(3).max(LEAST_AIM) / rows.len() as f64;
        for term in &mut self.terms {
            term.wanted +=
                cone::quotient(Vec3::x() * aim - cone::product(term.step[0], term.step[1]) * reach, term.scaling.point);
        }
        self.update_lifts();
        let mut reach = self.find_step();
        // Left behind, the lifts would push the point off the central path, and the steps would jam against the cone.
        for _ in 0..LIFT_ROUNDS {
            if self.update_lifts() <= 0.1 * aim * rows.len() as f64 {
                break;
            }
            reach = self.find_step();
        }
        let length = (TO_BOUNDARY * reach).min(1.0);
        for term in &mut self.terms {
            term.r += term.scaling.apply_inverse(term.step[0]) * length;
            term.z += term.scaling.apply(term.step[1]) * length;
        }
        length > 1e-6
    }

    /// Sets each lift to what the step at hand gives, and returns by how much that may change the gap.
    fn update_lifts(&mut self) -> f64 {
        let update = |term: &mut Term| {
            let lift = (term.z + term.scaling.apply(term.step[1])).yz().norm() - term.z.yz().norm();
            term.r.x * (lift - std::mem::replace(&mut term.lift, lift)).abs()
        };
        self.terms.iter_mut().map(update).sum()
    }

    fn factor(&mut self) -> bool {
        self.matrix.clear();
        self.masses.iter().enumerate().for_each(|(place, mass)| self.matrix.add(place, place, mass));
        for term in &self.terms {
            for (row, left) in term.sides.iter().flatten() {
                let weighted = left.transpose() * term.stiffness;
                for (column, right) in term.sides.iter().flatten().filter(|(column, _)| column <= row) {
                    self.matrix.add(*row, *column, &(weighted * right));
                }
            }
        }
        self.matrix.factor()
    }

    /// Finds the step that removes the residuals and meets `wanted`. Returns the
    /// multiple of it that reaches the surface of a cone.
    fn find_step(&mut self) -> f64 {
        let mut pushes = vec![Vector6::zeros(); self.masses.len()];
        for term in &mut self.terms {
            term.step[0] = term.scaling.apply(term.wanted) - term.residual - Vec3::x() * term.lift;
            let push = term.stiffness * term.step[0];
            term.sides.iter().flatten().for_each(|(place, map)| pushes[*place] += map.tr_mul(&push));
        }
        let (changes, mut reach) = (self.matrix.solve(&pushes), f64::INFINITY);
        for term in &mut self.terms {
            let gained: Vec3 = term.sides.iter().flatten().map(|(place, map)| map * changes[*place]).sum();
            let scaled = term.scaling.apply(term.stiffness * (term.step[0] - gained));
            term.step = [scaled, term.wanted - scaled];
            reach = term.step.iter().fold(reach, |reach, &step| reach.min(cone::room(term.scaling.point, step)));
        }
        reach
    }
}

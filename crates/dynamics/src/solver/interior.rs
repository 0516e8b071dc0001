//! A primal-dual interior-point method, for problems on which sweeps are slow.
//!
//! With r = (Pₙ, Pₜ/μ) and z = (uₙ + μ|uₜ|, μuₜ), Coulomb's law says that both lie in the round cone and are
//! orthogonal (De Saxcé's form). Mehrotra's predictor and corrector follow the central path towards that, with the
//! term μ|uₜ| one step behind. Each step factors M + JᵀDJ once, and their number hardly depends on mass ratios or on
//! the height of a stack. Rolling and spinning friction stay as the sweeps left them.

use carom_geom::{Mat3, Vec3};
use nalgebra::{Matrix3x6, Matrix6, Vector6};

use super::cone::{self, Scaling};
use super::skyline::Skyline;
use super::{FIXED, Freedom, Mover, Row};

/// An attempt is worth making if this many steps are affordable, and is given up after `MOST_STEPS`.
const USUAL_STEPS: usize = 16;
const MOST_STEPS: usize = 60;
/// Or after this many that have not halved the error.
const PATIENCE: usize = 8;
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
    /// The last value of μ|uₜ|.
    lift: f64,
    /// The velocity that r gives, less z.
    residual: Vec3,
    scaling: Scaling,
    stiffness: Mat3,
    /// The changes in r and z, in the scaled frame.
    step: [Vec3; 2],
}

struct Problem {
    masses: Vec<Matrix6<f64>>,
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
    let mut best = (error(movers, rows, freedom), movers.to_vec(), rows.to_vec());
    rows.iter_mut().for_each(|row| row.replace(movers, 0, Vec3::zeros()));
    let untouched = movers.to_vec();
    let speed = rows.iter().fold(best.0, |speed, row| speed.max(-row.velocity(movers).x));
    let start = [masses.iter().map(|mass| mass.m11).sum::<f64>() * speed, speed];
    let terms = rows.iter().map(|row| Term::new(row, movers, &places, freedom, start)).collect();
    let compliance = 1.0 / (CONDITION * rows.iter().map(Row::normal_mass).fold(f64::INFINITY, f64::min));
    let mut problem =
        Problem { masses, terms, matrix: Skyline::new(firsts), compliance, give: tolerance / (64.0 * start[0]) };

    let (mut steps, mut progress) = (0, (0, f64::INFINITY));
    loop {
        movers.copy_from_slice(&untouched);
        for (term, row) in problem.terms.iter().zip(&mut *rows) {
            row.impulse = Vec3::zeros();
            row.replace(movers, 0, Vec3::new(term.r.x, term.r.y * term.friction, term.r.z * term.friction));
        }
        let now = error(movers, rows, freedom);
        if now < best.0 {
            best.0 = now;
            best.1.copy_from_slice(movers);
            best.2.copy_from_slice(rows);
        }
        if now < progress.1 / 2.0 {
            progress = (steps, now);
        }
        if best.0 <= tolerance / 4.0
            || steps > progress.0 + PATIENCE
            || steps == MOST_STEPS
            || steps * step_cost > work
            || !problem.advance(movers, rows)
        {
            break;
        }
        steps += 1;
    }
    movers.copy_from_slice(&best.1);
    rows.copy_from_slice(&best.2);
    steps * step_cost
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

/// The bodies that rows touch, in reverse breadth-first order, which keeps the matrix narrow; each body's place in
/// that order; and for each place the first that it is coupled to.
fn elimination_order(count: usize, rows: &[Row]) -> (Vec<usize>, Vec<usize>, Vec<usize>) {
    let mut links: Vec<[u32; 2]> = rows.iter().flat_map(|row| [row.bodies, [row.bodies[1], row.bodies[0]]]).collect();
    links.sort_unstable();
    links.dedup();
    let (mut order, mut seen, mut next) = (Vec::new(), vec![false; count], 0);
    for &[start, _] in links.iter().filter(|link| link[0] != FIXED) {
        if !std::mem::replace(&mut seen[start as usize], true) {
            order.push(start as usize);
        }
        while let Some(&body) = order.get(next) {
            let from = links.partition_point(|link| (link[0] as usize) < body);
            for &[_, other] in links[from..].iter().take_while(|link| link[0] as usize == body && link[1] != FIXED) {
                if !std::mem::replace(&mut seen[other as usize], true) {
                    order.push(other as usize);
                }
            }
            next += 1;
        }
    }
    order.reverse();
    let mut places = vec![0; count];
    order.iter().enumerate().for_each(|(place, &body)| places[body] = place);
    let mut firsts: Vec<usize> = (0..order.len()).collect();
    for link in links.iter().filter(|link| !link.contains(&FIXED)) {
        let [a, b] = link.map(|body| places[body as usize]);
        firsts[a] = firsts[a].min(b);
    }
    (order, places, firsts)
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
            lift: slip.norm(),
            residual: zero,
            scaling: Scaling::default(),
            stiffness: Mat3::zeros(),
            step: [zero; 2],
        }
    }
}

impl Problem {
    /// One step. False if rounding has put an end to progress.
    fn advance(&mut self, movers: &[Mover], rows: &[Row]) -> bool {
        let (mut gap, mut lag) = (0.0, 0.0);
        for (term, row) in self.terms.iter_mut().zip(rows) {
            let (velocity, lift) = (row.velocity(movers), term.z.yz().norm());
            term.residual = Vec3::new(velocity.x + lift, velocity.y * term.friction, velocity.z * term.friction)
                + term.r * self.give
                - term.z;
            lag += term.r.x * (lift - std::mem::replace(&mut term.lift, lift)).abs();
            gap += term.r.dot(&term.z);
            let Some(scaling) = Scaling::between(term.r, term.z) else { return false };
            (term.stiffness, term.scaling) = (scaling.inverse_square(self.compliance + self.give), scaling);
        }
        if !self.factor() {
            return false;
        }
        let reach = self.find_step(|term| -term.scaling.point).min(1.0);
        // The gap must not close faster than the lagging term settles, or the steps jam against the cone.
        let aim = (gap * (1.0 - reach).powi(3)).max((0.1 * lag).min(0.5 * gap)) / rows.len() as f64;
        let reach = self.find_step(|term| {
            let point = term.scaling.point;
            cone::quotient(Vec3::x() * aim - cone::product(term.step[0], term.step[1]) * reach, point) - point
        });
        let length = (TO_BOUNDARY * reach).min(1.0);
        for term in &mut self.terms {
            term.r += term.scaling.apply_inverse(term.step[0]) * length;
            term.z += term.scaling.apply(term.step[1]) * length;
        }
        length > 1e-6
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

    /// Finds the step that removes the residuals, and whose two scaled parts add up to `wanted`. Returns the
    /// multiple of it that reaches the surface of a cone.
    fn find_step(&mut self, wanted: impl Fn(&Term) -> Vec3) -> f64 {
        let mut pushes = vec![Vector6::zeros(); self.masses.len()];
        for term in &mut self.terms {
            term.step[1] = wanted(term);
            term.step[0] = term.scaling.apply(term.step[1]) - term.residual;
            let push = term.stiffness * term.step[0];
            term.sides.iter().flatten().for_each(|(place, map)| pushes[*place] += map.tr_mul(&push));
        }
        let (changes, mut reach) = (self.matrix.solve(&pushes), f64::INFINITY);
        for term in &mut self.terms {
            let gained: Vec3 = term.sides.iter().flatten().map(|(place, map)| map * changes[*place]).sum();
            let scaled = term.scaling.apply(term.stiffness * (term.step[0] - gained));
            term.step = [scaled, term.step[1] - scaled];
            reach = term.step.iter().fold(reach, |reach, &step| reach.min(cone::room(term.scaling.point, step)));
        }
        reach
    }
}

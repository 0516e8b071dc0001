//! An augmented Lagrangian method, for problems on which sweeps are slow.
//!
//! A round holds the friction bounds fixed and minimises a convex function of the change δ in the bodies'
//! velocities, by Newton's method. The function's gradient is M δ − Jᵀ(λ(δ) − λ₀), where λ(δ) is λ₀ − ρ(u₀ + J δ)
//! projected onto the impulses that the contacts can give. The round ends by taking λ(δ) as the new λ₀. With a
//! stiffness ρ far above the masses, a few rounds converge whatever the mass ratios.

use carom_geom::Vec3;
use nalgebra::{Matrix2, Matrix6, Vector2, Vector6};

use super::row::into_disc;
use super::skyline::Skyline;
use super::{FIXED, Freedom, Mover, Row};

type Six = Vector6<f64>;

const ROUNDS: usize = 24;
const STEPS_PER_ROUND: usize = 16;
/// ρ over the total mass, in the first round and at most. Starting soft finds the touching contacts in few steps.
const STIFFNESS: [f64; 2] = [1e2, 1e6];
/// ρ over the least mass, at most: beyond it the factorisation loses the light body to rounding.
const CONDITION: f64 = 1e11;
/// Multiplications in a factorisation that take as long as one row update.
const MULTIPLICATIONS_PER_UPDATE: usize = 100;
/// Row updates that take as long as one row's share of a Newton step.
const UPDATES_PER_ROW: usize = 10;

/// A row during one round. Six-vectors hold the linear part and then the angular, in the row's basis.
struct Term {
    /// The bodies' places in the elimination order, each with the map from its velocities to the row's.
    sides: [Option<(usize, Matrix6<f64>)>; 2],
    held: Six,
    /// λ₀ − ρ(u₀ + J δ).
    trial: Six,
    /// For sliding, spinning and rolling.
    bounds: [f64; 3],
    /// ρ for the linear and the angular part.
    stiffness: [f64; 2],
}

struct Problem {
    freedom: Freedom,
    masses: Vec<Matrix6<f64>>,
    terms: Vec<Term>,
    matrix: Skyline,
}

/// Improves the impulses if that can be done within `work`, and returns the work spent.
pub(super) fn improve(movers: &mut [Mover], rows: &mut [Row], freedom: Freedom, tolerance: f64, work: usize) -> usize {
    let (order, places, firsts) = elimination_order(movers.len(), rows);
    let step_cost = Skyline::cost(&firsts) / MULTIPLICATIONS_PER_UPDATE + UPDATES_PER_ROW * rows.len();
    if step_cost * STEPS_PER_ROUND > work {
        return 0;
    }
    let Some(masses) = order.iter().map(|&body| mass_matrix(&movers[body])).collect::<Option<Vec<_>>>() else {
        return 0;
    };
    let total: f64 = masses.iter().map(|mass| mass.m11).sum();
    let least = rows.iter().map(Row::normal_mass).fold(f64::INFINITY, f64::min);
    let stiffest = (STIFFNESS[1] * total).min(CONDITION * least);
    let terms = rows.iter().map(|row| Term::new(row, &places)).collect();
    let mut problem = Problem { freedom, masses, terms, matrix: Skyline::new(firsts) };

    let (mut spent, mut stiffness) = (0, (STIFFNESS[0] * total).min(stiffest));
    let mut best = (error(movers, rows, freedom), movers.to_vec(), rows.to_vec());
    for _ in 0..ROUNDS {
        problem.terms.iter_mut().zip(&*rows).for_each(|(term, row)| term.begin(row, movers, stiffness, freedom));
        let (steps, converged) = problem.minimise();
        spent += steps * step_cost;
        if converged {
            problem.terms.iter().zip(&mut *rows).for_each(|(term, row)| term.finish(row, movers, freedom));
            let now = error(movers, rows, freedom);
            if now < best.0 {
                best.0 = now;
                best.1.copy_from_slice(movers);
                best.2.copy_from_slice(rows);
            }
        }
        if best.0 <= tolerance / 4.0 || spent > work {
            break;
        }
        stiffness = if converged { (stiffness * 30.0).min(stiffest) } else { stiffness / 100.0 };
    }
    movers.copy_from_slice(&best.1);
    rows.copy_from_slice(&best.2);
    spent
}

/// The greatest correction that any one row asks for.
fn error(movers: &[Mover], rows: &[Row], freedom: Freedom) -> f64 {
    let asked = |row: &Row| {
        let mut alone = *row;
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

fn six(linear: Vec3, angular: Vec3) -> Six {
    Six::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

/// The derivative of [`into_disc`].
fn disc_slope(point: Vector2<f64>, radius: f64) -> Matrix2<f64> {
    let length = point.norm();
    if radius == 0.0 {
        Matrix2::zeros()
    } else if length <= radius {
        Matrix2::identity()
    } else {
        let across = Vector2::new(-point.y, point.x) / length;
        across * across.transpose() * (radius / length)
    }
}

impl Term {
    fn new(row: &Row, places: &[usize]) -> Self {
        let sides = [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
            let place = *places.get(row.bodies[side] as usize)?;
            let (mut map, local) = (Matrix6::zeros(), row.basis.transpose() * sign);
            map.fixed_view_mut::<3, 3>(0, 0).copy_from(&local);
            map.fixed_view_mut::<3, 3>(0, 3).copy_from(&(local * -row.arms[side].cross_matrix()));
            map.fixed_view_mut::<3, 3>(3, 3).copy_from(&local);
            Some((place, map))
        });
        Self { sides, held: Six::zeros(), trial: Six::zeros(), bounds: [0.0; 3], stiffness: [0.0; 2] }
    }

    fn begin(&mut self, row: &Row, movers: &[Mover], stiffness: f64, freedom: Freedom) {
        let pressure = if freedom == Freedom::Normal { 0.0 } else { row.pressure() };
        self.bounds = [row.friction, row.twist.spinning, row.twist.rolling].map(|factor| factor * pressure);
        self.stiffness = [stiffness, stiffness * row.gyration()];
        self.held = six(row.impulse, row.twist.impulse);
        self.trial = self.held - self.stiffened(six(row.velocity(movers), row.angular_velocity_from(movers, 0)));
    }

    fn finish(&self, row: &mut Row, movers: &mut [Mover], freedom: Freedom) {
        let impulse = self.project(self.trial, freedom);
        row.replace(movers, 0, impulse.xyz());
        if row.twist.is_on() {
            row.replace_twist(movers, 0, impulse.fixed_rows::<3>(3).into());
        }
    }

    fn stiffened(&self, velocity: Six) -> Six {
        Six::from_fn(|i, _| velocity[i] * self.stiffness[i / 3])
    }

    fn project(&self, trial: Six, freedom: Freedom) -> Six {
        let pressure = if freedom == Freedom::Friction { self.held[0] } else { trial[0].max(0.0) };
        let grip = into_disc(Vector2::new(trial[1], trial[2]), self.bounds[0]);
        let roll = into_disc(Vector2::new(trial[4], trial[5]), self.bounds[2]);
        Six::new(pressure, grip.x, grip.y, trial[3].max(-self.bounds[1]).min(self.bounds[1]), roll.x, roll.y)
    }

    /// How the impulse falls as the row's velocity rises.
    fn slope(&self, freedom: Freedom) -> Matrix6<f64> {
        let (mut slope, trial, [linear, angular]) = (Matrix6::zeros(), self.trial, self.stiffness);
        slope[(0, 0)] = if freedom != Freedom::Friction && trial[0] > 0.0 { linear } else { 0.0 };
        slope[(3, 3)] = if trial[3].abs() < self.bounds[1] { angular } else { 0.0 };
        for (at, bound, stiffness) in [(1, self.bounds[0], linear), (4, self.bounds[2], angular)] {
            let disc = disc_slope(Vector2::new(trial[at], trial[at + 1]), bound);
            slope.fixed_view_mut::<2, 2>(at, at).copy_from(&(disc * stiffness));
        }
        slope
    }
}

impl Problem {
    /// Returns the number of steps taken, and whether they reached the minimum.
    fn minimise(&mut self) -> (usize, bool) {
        let mut change = vec![Six::zeros(); self.masses.len()];
        let mut first_descent = None;
        for steps in 1..=STEPS_PER_ROUND {
            let downhill = self.downhill(&change);
            let imbalance: f64 = downhill.iter().zip(&self.masses).map(|(force, mass)| energy_of(force, mass)).sum();
            let moved: f64 = change.iter().zip(&self.masses).map(|(change, mass)| change.dot(&(mass * change))).sum();
            // What is left over would disturb the velocities far less than the round has changed them.
            if imbalance <= 1e-8 * moved {
                return (steps, true);
            }
            if !self.factor() {
                return (steps, false);
            }
            let direction = self.matrix.solve(&downhill);
            let descent: f64 = direction.iter().zip(&downhill).map(|(step, force)| step.dot(force)).sum();
            self.advance(&mut change, &direction, descent);
            if descent <= 1e-24 * *first_descent.get_or_insert(descent) {
                return (steps, true);
            }
        }
        (STEPS_PER_ROUND, false)
    }

    /// Minus the gradient.
    fn downhill(&self, change: &[Six]) -> Vec<Six> {
        let mut downhill: Vec<Six> = self.masses.iter().zip(change).map(|(mass, change)| -(mass * change)).collect();
        for term in &self.terms {
            let added = term.project(term.trial, self.freedom) - term.held;
            term.sides.iter().flatten().for_each(|(place, map)| downhill[*place] += map.tr_mul(&added));
        }
        downhill
    }

    fn factor(&mut self) -> bool {
        self.matrix.clear();
        self.masses.iter().enumerate().for_each(|(place, mass)| self.matrix.add(place, place, mass));
        for term in &self.terms {
            let slope = term.slope(self.freedom);
            if slope == Matrix6::zeros() {
                continue;
            }
            for (row, left) in term.sides.iter().flatten() {
                let weighted = left.transpose() * slope;
                for (column, right) in term.sides.iter().flatten().filter(|(column, _)| column <= row) {
                    self.matrix.add(*row, *column, &(weighted * right));
                }
            }
        }
        self.matrix.factor()
    }

    /// Moves along `direction` to the minimum, or by a whole step if that is nearer.
    fn advance(&mut self, change: &mut [Six], direction: &[Six], descent: f64) {
        let along = |term: &Term| term.sides.iter().flatten().map(|(place, map)| map * direction[*place]).sum::<Six>();
        let rates: Vec<Six> = self.terms.iter().map(along).collect();
        let before: Vec<Six> = self.terms.iter().map(|term| term.project(term.trial, self.freedom)).collect();
        let curvature: f64 = direction.iter().zip(&self.masses).map(|(step, mass)| step.dot(&(mass * step))).sum();
        let slope = |length: f64| {
            let rises = self.terms.iter().zip(&rates).zip(&before).map(|((term, rate), before)| {
                rate.dot(&(before - term.project(term.trial - term.stiffened(*rate) * length, self.freedom)))
            });
            curvature * length + rises.sum::<f64>() - descent
        };
        let length = rising_root(slope, -descent);
        change.iter_mut().zip(direction).for_each(|(change, step)| *change += step * length);
        self.terms.iter_mut().zip(rates).for_each(|(term, rate)| term.trial -= term.stiffened(rate) * length);
    }
}

/// Twice the kinetic energy that an impulse would give a body at rest, judged by the mass matrix's diagonal.
fn energy_of(impulse: &Six, mass: &Matrix6<f64>) -> f64 {
    (0..6).map(|i| impulse[i] * impulse[i] / mass[(i, i)]).sum()
}

/// Roughly where a rising function that is negative at 0 reaches zero, or 1. Secant steps alternate with halvings,
/// because the function has sharp bends.
fn rising_root(function: impl Fn(f64) -> f64, at_zero: f64) -> f64 {
    let (mut low, mut high) = ((0.0, at_zero), (1.0, function(1.0)));
    for attempt in 0..40 {
        if high.1 <= -0.01 * at_zero {
            break;
        }
        // Aiming just past the root puts the next Newton step on the far side of the bend.
        let share = if attempt % 2 == 0 { (-0.005 * at_zero - low.1) / (high.1 - low.1) } else { 0.5 };
        let middle = low.0 + share * (high.0 - low.0);
        let value = function(middle);
        *(if value < 0.0 { &mut low } else { &mut high }) = (middle, value);
    }
    high.0
}

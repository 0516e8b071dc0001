//! The integrator's schemes: two of Dormand and Prince's, and Simpson's rule for forces that are steady.

mod eighth;
mod trial;

use eighth::EIGHTH_ORDER;
pub(super) use trial::{ATTEMPTS, Trial, end_of, even_length};

/// The most stages that a scheme has, and the highest power of time in its motion.
pub(super) const MOST_STAGES: usize = 16;
pub(super) const DEGREE: usize = 7;

#[derive(Debug)]
pub(super) struct Scheme {
    /// The time of each stage, as a share of the substep.
    pub nodes: &'static [f64],
    /// For each stage, the weights of the stages before it.
    pub stages: &'static [&'static [f64]],
    /// Each stage's weight in the integral up to a share θ of the substep, by the coefficients of θ, θ² and so on.
    pub weights: &'static [&'static [f64]],
    /// The weights of the result less one of lower order, and perhaps of it less one of lower order still.
    pub errors: &'static [&'static [f64]],
    /// The stage at the result. Any later ones only serve the motion in between.
    pub last: usize,
    /// The power of the substep that the error estimate goes as.
    pub order: f64,
}

impl Scheme {
    /// The highest power of time in its motion.
    #[inline]
    pub(super) fn degree(&self) -> usize {
        self.weights[0].len()
    }

    /// A substep's error, from the `estimate` that each list of its errors' weights gives.
    #[inline]
    pub(super) fn error(&self, estimate: impl Fn(&[f64]) -> f64) -> f64 {
        let error = estimate(self.errors[0]);
        // Two estimates of low order together go as the scheme's own (Hairer, Nørsett and Wanner).
        self.errors
            .get(1)
            .map_or(error, |it| error / libm::hypot(1.0, 0.1 * estimate(it) / (error + f64::MIN_POSITIVE)))
    }

    /// The curve over θ through something that is known at each stage.
    #[inline]
    pub(super) fn curve(&self, value: impl Fn(usize) -> f64) -> impl Fn(f64) -> f64 {
        let (terms, degree) = (
            integral(self.weights, 1.0, |term: &mut f64, stage, weight| *term += weight * value(stage)),
            self.degree(),
        );
        move |share| (0..degree).rfold(0.0, |sum, power| sum * share + (power + 1) as f64 * terms[power])
    }
}

/// The coefficients of θ, θ² and so on in the integral of something over a substep of this length. `weights` are
/// as [`Scheme::weights`], and `add` adds the value at a stage, times a weight.
#[inline]
pub(super) fn integral<T: Copy + Default>(
    weights: &[&[f64]],
    length: f64,
    add: impl Fn(&mut T, usize, f64),
) -> [T; DEGREE] {
    let mut terms = [T::default(); DEGREE];
    for (stage, weights) in weights.iter().enumerate() {
        let weighted = terms.iter_mut().zip(*weights).filter(|it| *it.1 != 0.0);
        weighted.for_each(|(term, weight)| add(term, stage, weight * length));
    }
    terms
}

pub(super) static SIMPSON: Scheme = Scheme {
    nodes: &[0.0, 0.5, 1.0],
    stages: &[],
    weights: &[&[1.0, -1.5, 2.0 / 3.0], &[0.0, 2.0, -4.0 / 3.0], &[0.0, -0.5, 2.0 / 3.0]],
    // Less the trapezoidal rule.
    errors: &[&[-1.0 / 3.0, 2.0 / 3.0, -1.0 / 3.0]],
    last: 2,
    order: 3.0,
};

/// Dormand and Prince (1980), with Shampine's continuous extension (1986).
static FIFTH_ORDER: Scheme = Scheme {
    nodes: &[0.0, 0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0],
    stages: &[
        &[],
        &[0.2],
        &[3.0 / 40.0, 9.0 / 40.0],
        &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
        &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
        &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
        &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
    ],
    weights: &[
        &[1.0, -8048581381.0 / 2820520608.0, 8663915743.0 / 2820520608.0, -12715105075.0 / 11282082432.0],
        &[],
        &[0.0, 131558114200.0 / 32700410799.0, -68118460800.0 / 10900136933.0, 87487479700.0 / 32700410799.0],
        &[0.0, -1754552775.0 / 470086768.0, 14199869525.0 / 1410260304.0, -10690763975.0 / 1880347072.0],
        &[0.0, 127303824393.0 / 49829197408.0, -318862633887.0 / 49829197408.0, 701980252875.0 / 199316789632.0],
        &[0.0, -282668133.0 / 205662961.0, 2019193451.0 / 616988883.0, -1453857185.0 / 822651844.0],
        &[0.0, 40617522.0 / 29380423.0, -110615467.0 / 29380423.0, 69997945.0 / 29380423.0],
    ],
    errors: &[&[71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0]],
    last: 6,
    order: 5.0,
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schemes_integrate_powers_of_time_exactly() {
        for scheme in [&SIMPSON, &FIFTH_ORDER, &EIGHTH_ORDER] {
            for power in 0..scheme.degree() {
                let curve = scheme.curve(|stage| libm::pow(scheme.nodes[stage], power as f64));
                assert!((curve(0.7) - libm::pow(0.7, power as f64)).abs() < 1e-10);
            }
            for (node, weights) in scheme.nodes.iter().zip(scheme.stages) {
                assert!((node - weights.iter().sum::<f64>()).abs() < 1e-13);
            }
        }
    }
}

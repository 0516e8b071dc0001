//! The motion that the integrator finds, as a polynomial in time.

use carom_geom::Vec3;
use carom_geom::toi::Limits;

use super::rotation::turned;
use crate::State;

/// A change in a body's state, or the rate of one. The turn is a rotation vector in the world frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    pub travel: Vec3,
    pub velocity: Vec3,
    pub turn: Vec3,
    pub angular_momentum: Vec3,
}

impl Change {
    #[inline]
    pub(crate) fn add(&mut self, rate: &Self, time: f64) {
        self.travel += rate.travel * time;
        self.velocity += rate.velocity * time;
        self.turn += rate.turn * time;
        self.angular_momentum += rate.angular_momentum * time;
    }

    #[inline(always)]
    pub(crate) fn applied_to(&self, state: &State) -> State {
        State {
            centre: state.centre + self.travel,
            velocity: state.velocity + self.velocity,
            angular_momentum: state.angular_momentum + self.angular_momentum,
            orientation: turned(state.orientation, self.turn),
        }
    }

    /// The rate of the rotation vector θ at this angular velocity: ω − θ × ω / 2 + c θ × (θ × ω), where
    /// c = 1/θ² − cot(θ/2) / 2θ, here as its series.
    #[inline]
    pub(crate) fn turn_rate(&self, angular_velocity: Vec3) -> Vec3 {
        let (across, squared) = (self.turn.cross(&angular_velocity), self.turn.norm_squared());
        let series = [1.0 / 47_900_160.0, 1.0 / 1_209_600.0, 1.0 / 30_240.0, 1.0 / 720.0, 1.0 / 12.0];
        let factor = series.into_iter().fold(0.0, |sum, term| sum * squared + term);
        angular_velocity - across / 2.0 + self.turn.cross(&across) * factor
    }
}

/// The change since the start, in the first to fourth powers of the time over `duration`, and in any higher ones.
#[derive(Clone, Debug)]
pub(crate) struct Polynomial {
    pub terms: [Change; 4],
    pub higher: Vec<Change>,
    pub duration: f64,
}

impl Polynomial {
    #[inline]
    fn value(&self, part: impl Fn(&Change) -> Vec3, share: f64) -> Vec3 {
        let add = |sum: Vec3, term: &Change| (sum + part(term)) * share;
        self.terms.iter().rfold(self.higher.iter().rfold(Vec3::zeros(), add), add)
    }

    /// The changes in the centre's position and velocity.
    #[inline]
    pub(super) fn travel(&self, elapsed: f64) -> (Vec3, Vec3) {
        let share = elapsed / self.duration;
        (self.value(|it| it.travel, share), self.value(|it| it.velocity, share))
    }

    /// The turn, and the change in the angular momentum.
    #[inline]
    pub(super) fn turn(&self, elapsed: f64) -> (Vec3, Vec3) {
        let share = elapsed / self.duration;
        (self.value(|it| it.turn, share), self.value(|it| it.angular_momentum, share))
    }

    /// The acceleration and the torque.
    pub(super) fn rates(&self, elapsed: f64) -> [Vec3; 2] {
        let (mut rate, mut power) = (Change::default(), self.duration.recip());
        for (degree, term) in (1..).zip(self.terms.iter().chain(&self.higher)) {
            rate.add(term, f64::from(degree) * power);
            power *= elapsed / self.duration;
        }
        [rate.velocity, rate.angular_momentum]
    }

    /// Bounds on what the higher powers add to the first and the second derivative.
    #[inline]
    fn rest(&self, part: impl Fn(&Change) -> Vec3) -> [f64; 2] {
        (5..).map(f64::from).zip(&self.higher).fold([0.0; 2], |[first, second], (power, term)| {
            let size = power * part(term).norm();
            [first + size, second + (power - 1.0) * size]
        })
    }

    pub(super) fn greatest_torque(&self) -> f64 {
        (longest(&first_derivative(self.terms.map(|it| it.angular_momentum))) + self.rest(|it| it.angular_momentum)[0])
            / self.duration
    }

    pub(super) fn limits(&self) -> Limits {
        let (bend, turns) = (second_derivative(self.terms.map(|it| it.travel)), self.terms.map(|it| it.turn));
        let mean = (bend[0] + bend[2]) / 2.0;
        let rest = self.rest(|it| it.turn);
        let turn = longest(&first_derivative(turns)) + rest[0];
        let per_squared = (self.duration * self.duration).recip();
        Limits {
            acceleration: mean * per_squared,
            shake: (longest(&bend.map(|it| it - mean)) + self.rest(|it| it.travel)[1]) * per_squared,
            angular_speed: turn / self.duration,
            // The factor covers the difference between a rotation vector's rate and the angular velocity.
            angular_acceleration: (longest(&second_derivative(turns)) + rest[1]) * (1.0 + turn * turn) * per_squared,
        }
    }
}

/// The Bernstein coefficients of a derivative. A polynomial lies within their hull.
fn first_derivative([a, b, c, d]: [Vec3; 4]) -> [Vec3; 4] {
    [a, a + b * (2.0 / 3.0), a + b * (4.0 / 3.0) + c, a + b * 2.0 + c * 3.0 + d * 4.0]
}

fn second_derivative([_, b, c, d]: [Vec3; 4]) -> [Vec3; 3] {
    [b * 2.0, b * 2.0 + c * 3.0, b * 2.0 + c * 6.0 + d * 12.0]
}

fn longest(vectors: &[Vec3]) -> f64 {
    vectors.iter().map(Vec3::norm_squared).fold(0.0, f64::max).sqrt()
}

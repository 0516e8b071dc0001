//! The rows of one joint at one instant. Each comes from an equation C = 0 in the positions: its wrench is the
//! Jacobian of C, and its bias is C″ while neither body accelerates.

use std::f64::consts::TAU;

use carom_geom::toi::MotionSample;
use carom_geom::{Frame, Mat3, Vec3};

use super::{Joint, JointKind, Loads};
use crate::{Inertia, State, Wrench};

const ZERO: Vec3 = Vec3::new(0.0, 0.0, 0.0);

/// The end of a joint that holds on to no body.
pub const WORLD: MotionSample =
    MotionSample { frame: Frame::IDENTITY, centre: ZERO, velocity: ZERO, angular_velocity: ZERO };

/// A body as the end of a joint. Its frame is at its centre.
#[inline]
pub fn end_of(state: &State, inertia: &Inertia) -> MotionSample {
    let State { centre, velocity, orientation, .. } = *state;
    MotionSample {
        frame: Frame::new(centre, orientation),
        centre,
        velocity,
        angular_velocity: state.angular_velocity(inertia),
    }
}

/// One row of a joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    /// On the second body, about the joint's origin.
    pub wrench: Wrench,
    /// C, in metres.
    pub gap: f64,
    /// C′.
    pub speed: f64,
    /// C″ while neither body accelerates.
    pub bias: f64,
}

/// A joint's rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placed {
    /// The second body's anchor. The joint acts on both bodies there, so it keeps their angular momentum.
    pub origin: Vec3,
    /// All zero if the joint has none.
    pub coordinate: Axis,
    count: usize,
    locked: [Axis; 6],
}

impl Placed {
    /// The rows whose gaps must stay at zero.
    #[inline]
    pub fn locked(&self) -> &[Axis] {
        &self.locked[..self.count]
    }

    /// What these loads give the second body, about the origin.
    #[inline]
    pub fn wrench(&self, loads: &Loads) -> Wrench {
        let along = self.coordinate.wrench * (loads.effort + loads.geared);
        self.locked().iter().zip(loads.locked).fold(along, |total, (axis, load)| total + axis.wrench * load)
    }

    /// The same without what gears add, which is the joint's own load.
    #[inline]
    pub fn own_wrench(&self, loads: &Loads) -> Wrench {
        self.wrench(&Loads { geared: 0.0, ..*loads })
    }

    /// A wrench on the second body, with this `effort` in place of all that it has along the coordinate.
    pub fn with_effort(&self, wrench: Wrench, effort: f64) -> Wrench {
        let (along, axis) = (self.coordinate.wrench, [self.coordinate.wrench.linear, self.coordinate.wrench.angular]);
        if along == Wrench::default() {
            wrench
        } else {
            wrench + along * (effort - wrench.power(axis) / along.power(axis))
        }
    }

    #[inline(always)]
    fn lock(&mut self, axis: Axis) {
        self.locked[self.count] = axis;
        self.count += 1;
    }

    /// Makes this the row of a gear: a sum of two coordinates, each times its factor.
    pub(super) fn set_gear(&mut self, [a, b]: [Axis; 2], [first, second]: [f64; 2], offset: f64) {
        let sum = |part: fn(&Axis) -> f64| first * part(&a) + second * part(&b);
        (self.origin, self.coordinate, self.count) = Default::default();
        self.lock(Axis {
            wrench: Wrench::default(),
            gap: sum(|it| it.gap) - offset,
            speed: sum(|it| it.speed),
            bias: sum(|it| it.bias),
        });
    }
}

impl Joint {
    /// What its spring holds. `near` is as for [`Self::place`].
    pub fn energy(&self, ends: [&MotionSample; 2], near: f64) -> f64 {
        let mut placed = Placed::default();
        self.place(ends, near, &mut placed);
        let stretch = placed.coordinate.gap / self.unit() - self.drive.target;
        self.drive.stiffness * stretch * stretch / 2.0
    }

    /// Writes the rows of any joint but a gear. A hinge's angle is taken within half a turn of `near`.
    #[inline]
    pub fn place(&self, ends @ [a, b]: [&MotionSample; 2], near: f64, placed: &mut Placed) {
        let arms = [a.frame.axes * self.anchors[0], b.frame.axes * self.anchors[1]];
        let span = Span::new(ends, arms);
        (placed.origin, placed.coordinate, placed.count) = (b.centre + arms[1], Axis::default(), 0);
        let turns = match self.kind {
            JointKind::Rod => {
                return placed.lock(Axis { gap: span.offset.norm() - self.drive.target, ..span.distance() });
            }
            JointKind::Rope | JointKind::Spring => return placed.coordinate = span.distance(),
            JointKind::Ball if self.drive.limits[1].is_none() => return span.pin(placed),
            _ => Turns { bases: [0, 1].map(|side| ends[side].frame.axes * self.bases[side]), ends, lever: self.lever },
        };
        if self.kind == JointKind::Slider {
            let [x, y, z] = [0, 1, 2].map(|axis| span.along(ends, turns.bases[0].column(axis).into()));
            [x, y].into_iter().for_each(|axis| placed.lock(axis));
            placed.coordinate = z;
        } else {
            span.pin(placed);
        }
        let right_angles = match self.kind {
            JointKind::Ball => return placed.coordinate = turns.swing(self.drive.limits[1].unwrap_or(0.0)),
            JointKind::Universal => 1,
            JointKind::Hinge => {
                placed.coordinate = turns.twist(near);
                2
            }
            _ => 3,
        };
        [[2, 0], [2, 1], [0, 1]][..right_angles].iter().for_each(|&axes| placed.lock(turns.cosine(axes)));
    }
}

/// From the first anchor to the second.
struct Span {
    offset: Vec3,
    rate: Vec3,
    /// The difference of their centripetal accelerations.
    inward: Vec3,
}

fn force(linear: Vec3) -> Wrench {
    Wrench { linear, angular: ZERO }
}

impl Span {
    #[inline(always)]
    fn new([a, b]: [&MotionSample; 2], arms: [Vec3; 2]) -> Self {
        let around = [a.angular_velocity.cross(&arms[0]), b.angular_velocity.cross(&arms[1])];
        Self {
            offset: (b.centre - a.centre) + (arms[1] - arms[0]),
            rate: (b.velocity + around[1]) - (a.velocity + around[0]),
            inward: b.angular_velocity.cross(&around[1]) - a.angular_velocity.cross(&around[0]),
        }
    }

    /// C = d, along each of the world's axes.
    #[inline(always)]
    fn pin(&self, placed: &mut Placed) {
        for axis in 0..3 {
            placed.lock(Axis {
                wrench: force(Vec3::ith(axis, 1.0)),
                gap: self.offset[axis],
                speed: self.rate[axis],
                bias: self.inward[axis],
            });
        }
    }

    /// C = |d|.
    fn distance(&self) -> Axis {
        let gap = self.offset.norm();
        let way = self.offset.try_normalize(1e-150).or_else(|| self.rate.try_normalize(1e-150)).unwrap_or(Vec3::z());
        let across = if gap > 1e-150 { way.cross(&self.rate).norm_squared() / gap } else { 0.0 };
        Axis { wrench: force(way), gap, speed: way.dot(&self.rate), bias: way.dot(&self.inward) + across }
    }

    /// C = n·d, for an axis n of the first body.
    fn along(&self, [a, _]: [&MotionSample; 2], way: Vec3) -> Axis {
        let swing = a.angular_velocity.cross(&way);
        let bias =
            way.dot(&self.inward) + 2.0 * swing.dot(&self.rate) + a.angular_velocity.cross(&swing).dot(&self.offset);
        Axis {
            wrench: force(way),
            gap: way.dot(&self.offset),
            speed: way.dot(&self.rate) + swing.dot(&self.offset),
            bias,
        }
    }
}

/// The joint's axes as each body carries them.
struct Turns<'a> {
    bases: [Mat3; 2],
    ends: [&'a MotionSample; 2],
    lever: f64,
}

impl Turns<'_> {
    fn relative(&self) -> Vec3 {
        self.ends[1].angular_velocity - self.ends[0].angular_velocity
    }

    fn row(&self, about: Vec3, angle: f64, bias: f64) -> Axis {
        let (wrench, speed) = (Wrench::couple(about * self.lever), about.dot(&self.relative()) * self.lever);
        Axis { wrench, gap: angle * self.lever, speed, bias: bias * self.lever }
    }

    /// C = p·q, for an axis of each body. Its rate is (ω₂ − ω₁)·(q × p).
    #[inline]
    fn cosine(&self, [first, second]: [usize; 2]) -> Axis {
        let (p, q): (Vec3, Vec3) = (self.bases[0].column(first).into(), self.bases[1].column(second).into());
        let change =
            self.ends[1].angular_velocity.cross(&q).cross(&p) + q.cross(&self.ends[0].angular_velocity.cross(&p));
        self.row(q.cross(&p), p.dot(&q), self.relative().dot(&change))
    }

    /// C = the angle about the main axis.
    fn twist(&self, near: f64) -> Axis {
        let [a, b] = &self.bases;
        let (angle, about) =
            (libm::atan2(b.column(0).dot(&a.column(1)), b.column(0).dot(&a.column(0))), a.column(2).into());
        let bias = self.relative().dot(&self.ends[0].angular_velocity.cross(&about));
        self.row(about, angle + TAU * ((near - angle) / TAU).round(), bias)
    }

    /// C = the angle φ between the main axes. From cos φ, φ″ = −((cos φ)″ + φ′² cos φ) / sin φ.
    ///
    /// That has no bound as the axes pass each other. Only the `limit` needs it, so sin φ is held within half of that.
    fn swing(&self, limit: f64) -> Axis {
        let row = self.cosine([2, 2]);
        let (across, cosine) = (row.wrench.angular / -self.lever, row.gap / self.lever);
        let sine = across.norm().max(f64::EPSILON);
        let rate = across.dot(&self.relative()) / sine;
        let about = if sine > f64::EPSILON { across / sine } else { self.bases[0].column(0).into() };
        let angle = libm::atan2(sine, cosine);
        let held = if angle < limit / 2.0 { libm::sin(limit / 2.0) } else { sine };
        self.row(about, angle, -(row.bias / self.lever + rate * rate * cosine) / held)
    }
}

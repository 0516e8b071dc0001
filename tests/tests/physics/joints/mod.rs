//! Joints, springs, motors and drag, against closed forms and equations of motion that are integrated here.

mod blows;
mod breaking;
mod chains;
mod drives;
mod editing;
mod machines;
mod supports;
mod swings;
mod trees;

use crate::kit::*;

/// The share of the energy that a mechanism with no lasting contact may leave unexplained.
const SMOOTH: f64 = 1e-7;
const ORIGIN: Vec3 = Vec3::new(0.0, 0.0, 0.0);
const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const Y: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const Z: Vec3 = Vec3::new(0.0, 0.0, 1.0);

/// A ball of 1 kg with a moment of inertia of 0.001 kg·m².
fn bob(position: Vec3) -> Body {
    ball(0.05, position)
}

/// The unit vector that is this far from straight down, toward x.
fn hanging(angle: f64) -> Vec3 {
    v(angle.sin(), 0.0, -angle.cos())
}

/// The angle and its rate after a time, for θ″ = −`stiffness` sin θ.
fn swung(stiffness: f64, start: [f64; 2], time: f64) -> [f64; 2] {
    integrate(|[angle, rate]| [rate, -stiffness * angle.sin()], start, time, 20_000)
}

/// A body whose centre is at `centre`, turning about the origin.
fn turning(body: Body, centre: Vec3, spin: Vec3) -> Body {
    body.position(centre).velocity(spin.cross(&centre)).angular_velocity(spin)
}

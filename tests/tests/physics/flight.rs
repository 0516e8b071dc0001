//! Free flight, applied loads and scripts.

use std::f64::consts::TAU;

use carom_sim::{Keyframe, Script, Sinusoid};

use crate::kit::*;

#[test]
fn a_thrown_ball_follows_its_parabola() {
    let run =
        on_earth(1.0, 0.0).with([ball(0.1, v(0.0, 0.0, 5.0)).velocity([3.0, -4.0, 12.0])]).after(3.0).balanced(1e-13);
    near(run.body(0).position(), v(9.0, -12.0, 41.0 - 4.5 * G), 1e-11);
    near(run.world.momentum().angular, run.world.expected_momentum().angular, 1e-9);
}

/// Euler's equations by small Runge-Kutta steps: the angular velocity in the body's frame, and the orientation.
fn euler(moments: Vec3, mut rate: Vec3, torque: Vec3, duration: f64) -> (Vec3, Quat) {
    type Quaternion = carom::nalgebra::Quaternion<f64>;
    let slope = |w: Vec3, q: Quaternion| {
        let applied = Quat::new_normalize(q).inverse_transform_vector(&torque);
        ((moments.component_mul(&w).cross(&w) + applied).component_div(&moments), q * Quaternion::from_imag(w) / 2.0)
    };
    let (mut q, h) = (Quaternion::identity(), duration / 20_000.0);
    for _ in 0..20_000 {
        let a = slope(rate, q);
        let b = slope(rate + a.0 * (h / 2.0), q + a.1 * (h / 2.0));
        let c = slope(rate + b.0 * (h / 2.0), q + b.1 * (h / 2.0));
        let d = slope(rate + c.0 * h, q + c.1 * h);
        rate += (a.0 + b.0 * 2.0 + c.0 * 2.0 + d.0) * (h / 6.0);
        q += (a.1 + b.1 * 2.0 + c.1 * 2.0 + d.1) * (h / 6.0);
    }
    (rate, Quat::new_normalize(q))
}

fn box_moments([x, y, z]: [f64; 3]) -> Vec3 {
    v(y * y + z * z, x * x + z * z, x * x + y * y) / 12.0
}

#[test]
fn tumbling_follows_eulers_equations_at_any_step() {
    for (size, rate) in
        [([0.2, 0.6, 1.0], v(0.1, 5.0, 0.05)), ([0.3, 0.3, 1.0], v(1.0, 2.0, 6.0)), ([1.0; 3], v(1.0, 2.0, 3.0))]
    {
        let (local, orientation) = euler(box_moments(size), rate, Vec3::zeros(), 6.0);
        for dt in [2.0, 1.0 / 60.0] {
            let run = in_space(1.0, 0.0)
                .dt(dt)
                .with([block(size, Vec3::zeros()).angular_velocity(rate)])
                .after(6.0)
                .balanced(1e-12);
            near(run.body(0).angular_velocity(), orientation * local, 1e-8);
            close(run.body(0).orientation().angle_to(&orientation), 0.0, 1e-7);
        }
    }
}

#[test]
fn applied_loads_are_booked_as_work() {
    let (size, rate, torque) = ([0.2, 0.6, 1.0], v(1.0, 2.0, 0.5), v(0.1, 0.0, 0.2));
    let mut run = in_space(1.0, 0.0).with([block(size, Vec3::zeros()).angular_velocity(rate)]);
    let id = run.body(0).id();
    for _ in 0..60 {
        run.world.apply_force(id, [2.0, 0.0, 0.0]).unwrap();
        run.world.apply_torque(id, torque).unwrap();
        run.world.step().unwrap();
    }
    let (local, orientation) = euler(box_moments(size), rate, torque, 1.0);
    near(run.body(0).angular_velocity(), orientation * local, 1e-9);
    run.world.apply_impulse(id, [1.0, 0.0, 0.0]).unwrap();
    let run = run.after(1.0).balanced(1e-8);
    near(run.body(0).position(), v(4.0, 0.0, 0.0), 1e-12);
    near(run.world.momentum().angular, run.world.expected_momentum().angular, 1e-12);
}

#[test]
fn a_shaken_wall_strikes_at_its_true_speed() {
    // The wall's face is at 0.5 sin(2πt), and meets the ball's at 0.25, a twelfth of a second in.
    let wall =
        Body::new(Shape::plane(Vec3::x())).script(Script::sinusoid(Sinusoid::new(1.0).amplitude([0.5, 0.0, 0.0])));
    let run = in_space(0.8, 0.0).dt(0.5).with([wall, ball(0.1, v(0.35, 0.0, 0.0))]).after(1.0).balanced(1e-12);
    close(run.impacts[0].time, 1.0 / 12.0, 1e-10);
    near(run.body(1).velocity(), v(1.8 * 0.5 * TAU * 0.75f64.sqrt(), 0.0, 0.0), 1e-9);
}

#[test]
fn keyframes_inside_a_step_are_met_exactly() {
    let key = |time, x| Keyframe::new(time, [x, 0.0, 0.0], Quat::identity());
    let bat = Body::new(Shape::cuboid([1.0; 3])).script(Script::keyframes(vec![key(0.2, 0.0), key(0.7, 1.0)], false));
    let run = in_space(0.5, 0.0).dt(1.0).with([bat, ball(0.1, v(1.2, 0.0, 0.0))]).after(1.0).balanced(1e-12);
    near(run.body(0).position(), Vec3::x(), 1e-15);
    near(run.body(1).position(), v(1.2 + 3.0 * 0.5, 0.0, 0.0), 1e-9);
}

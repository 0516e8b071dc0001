//! Mechanisms without loops or drives, which have a solver and a scheduler of their own.

use super::*;

/// A hub that hangs from a static post, with a limb on each kind of joint. The joints point either way.
fn figure(stiffness: f64) -> Run {
    let limb = |at: Vec3| block([0.1, 0.15, 0.2], at).orientation(turn(v(1.0, 2.0, 3.0), at.x + at.y));
    let limbs = [v(0.3, 0.0, -1.0), X - Z, v(2.0, 0.2, -1.0), Y - Z, -X - Z, -Y - Z, v(-0.2, -1.0, -2.0)].map(limb);
    on_earth(1.0, 0.0)
        .with([fixed(Shape::sphere(0.05), ORIGIN)].into_iter().chain(limbs))
        .joined([1, 0], Joint::ball(ORIGIN))
        .joined([1, 2], Joint::hinge(v(0.6, 0.0, -0.8), Y).stiffness(stiffness))
        .joined([3, 2], Joint::universal(v(1.5, 0.1, -0.9), [Y, Z]))
        .joined([4, 1], Joint::slider(Y))
        .joined([1, 5], Joint::fixed())
        .joined([6, 1], Joint::ball(v(0.1, -0.5, -1.0)))
        .joined([6, 7], Joint::rod([v(0.0, -1.0, -1.1), v(-0.2, -1.0, -1.9)]))
}

#[test]
fn a_branching_figure_moves_as_the_general_solver_has_it() {
    // A spring too weak to matter is still a drive.
    let [tree, general] = [0.0, 1e-30].map(|stiffness| figure(stiffness).after(0.6).balanced(SMOOTH));
    assert!(tree.gap < 1e-8 && tree.world.energy().kinetic > 1.0, "{}", tree.gap);
    for index in 0..7 {
        near(tree.body(index + 1).position(), general.body(index + 1).position(), 1e-7);
        near(tree.joint(index).force(), general.joint(index).force(), 1e-5);
        near(tree.joint(index).torque(), general.joint(index).torque(), 1e-5);
    }
    let (actual, expected) = (tree.world.momentum(), tree.world.expected_momentum());
    near(actual.linear, expected.linear, 1e-7);
    near(actual.angular, expected.angular, 1e-7);
}

#[test]
fn a_pendulum_that_swings_far_off_its_course_in_one_step_hits_what_is_there() {
    // At 100 rad/s the bob turns a right angle within a step, and touches the post 2 asin(0.05) before that.
    let whirled = turning(bob(ORIGIN), X, Z * 100.0);
    let run = in_space(1.0, 0.0).with([whirled, fixed(Shape::sphere(0.05), Y)]).hung(0, Joint::hinge(ORIGIN, Z));
    let run = run.after(1.0 / 60.0);
    close(run.impacts[0].time, (std::f64::consts::FRAC_PI_2 - 2.0 * 0.05f64.asin()) / 100.0, 1e-9);
}

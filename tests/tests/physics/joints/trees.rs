//! Mechanisms without loops or drives, which have a solver of their own, and as chains a scheduler too.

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
    for joint in [Joint::hinge(ORIGIN, Z), Joint::ball(ORIGIN)] {
        let run = in_space(1.0, 0.0).with([whirled.clone(), fixed(Shape::sphere(0.05), Y)]).hung(0, joint);
        let run = run.after(1.0 / 60.0);
        close(run.impacts[0].time, (std::f64::consts::FRAC_PI_2 - 2.0 * 0.05f64.asin()) / 100.0, 1e-9);
    }
}

/// The tip goes round on a unit circle, and a wall cuts `depth` off that. The whole graze may lie within one substep.
#[test]
fn a_link_that_only_grazes_a_wall_hits_it() {
    let bar = Body::new(Shape::capsule(0.05, 2.0)).orientation(turn(Y, std::f64::consts::FRAC_PI_2));
    for (body, centre) in [(bob(ORIGIN), X), (bar, ORIGIN)] {
        for (rate, depth) in [3.0, 11.0, 47.0].into_iter().flat_map(|it| [1e-2, 1e-4, -1e-4].map(|depth| (it, depth))) {
            let wall = fixed(Shape::cuboid([4.0, 1.0, 4.0]), Y * (1.55 - depth));
            let run = in_space(1.0, 0.0).with([turning(body.clone(), centre, Z * rate), wall]);
            let run = run.hung(0, Joint::ball(ORIGIN)).after(2.0 / rate);
            assert_eq!(run.impacts.len(), usize::from(depth > 0.0), "{rate} {depth}");
            run.impacts.iter().for_each(|it| close(it.time, (1.0 - depth).asin() / rate, 1e-6));
        }
    }
}

/// A crooked chain of unlike links that turns as a whole about a post, and may hang from that. The links are listed
/// from `first` on and round again, and the joints point either way.
fn crooked_chain(count: usize, first: usize, hangs: bool, joint: impl Fn(Vec3) -> Joint) -> Run {
    let mut random = Random::new(count as u64);
    let pins: Vec<_> = (0..=count).map(|it| (X + random.direction() * 0.2 - Z * 0.3) * it as f64).collect();
    let links = (0..count).map(|place| (place + first) % count).map(|it| {
        let link = block([0.1, 0.15, 0.2], ORIGIN).mass([1.0, 30.0, 0.5][it % 3]).orientation(random.orientation());
        turning(link, pins[it].lerp(&pins[it + 1], 0.4) + Y * 0.1, v(0.3, -0.5, 1.0))
    });
    let run = on_earth(1.0, 0.0).with(links.chain([fixed(Shape::sphere(0.05), Z * 0.2).orientation(turn(X, 1.0))]));
    let place = |link: usize| (link + count - first) % count;
    (usize::from(!hangs)..count).fold(run, |run, link| {
        let ends = [link.checked_sub(1).map_or(count, place), place(link)];
        run.joined([ends[(link + first) % 2], ends[(link + first + 1) % 2]], joint(pins[link]))
    })
}

#[test]
fn a_chain_moves_as_the_general_solver_has_it() {
    for (count, first, hangs) in [(1, 0, true), (2, 1, true), (2, 0, false), (5, 2, true), (5, 3, false), (6, 1, true)]
    {
        // A joint that can break is left to the general solver.
        let chain = crooked_chain(count, first, hangs, Joint::ball).after(0.6).balanced(SMOOTH);
        let general = crooked_chain(count, first, hangs, |at| Joint::ball(at).break_force(1e20)).after(0.6);
        assert!(chain.gap < 1e-13, "{}", chain.gap);
        for index in 0..count {
            near(chain.body(index).position(), general.body(index).position(), 1e-7);
            near(chain.body(index).angular_velocity(), general.body(index).angular_velocity(), 1e-5);
        }
        (0..count - usize::from(!hangs)).for_each(|it| near(chain.joint(it).force(), general.joint(it).force(), 1e-4));
        let [ours, theirs] = [&chain, &general].map(|run| run.world.reactions().iter().map(|it| it.impulse).sum());
        near(ours, theirs, 1e-5);
        let (actual, expected) = (chain.world.momentum(), chain.world.expected_momentum());
        near(actual.linear, expected.linear, 1e-8 * expected.linear.norm());
        near(actual.angular, expected.angular, 1e-8 * expected.angular.norm());
    }
}

#[test]
fn a_chain_that_is_let_go_falls_as_one_body_and_a_plumb_one_hangs_still() {
    let setup = on_earth(1.0, 0.0);
    for (pitch, hangs) in [(hanging(0.7) * 0.3, false), (Z * -0.3, true)] {
        let mut run = setup.with([]);
        Chain { top: ORIGIN, pitch, links: 5, hangs }.add_to(&mut run.world, &setup.material);
        let (run, fall) = (run.after(0.5).balanced(1e-13), Z * if hangs { 0.0 } else { -G / 8.0 });
        (0..5).for_each(|link| near(run.body(link).position(), pitch * (link as f64 + 0.5) + fall, 1e-13));
        close(run.joint(0).force().norm(), if hangs { 0.5 * G } else { 0.0 }, 1e-9);
        near(run.world.momentum().linear, run.world.expected_momentum().linear, 1e-12);
    }
}

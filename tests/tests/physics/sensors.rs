//! Sensors and drains.

use carom_tests::difference::first_difference;
use carom_tests::meshes::{ELL, skin, solid};

use crate::kit::*;

/// Asserts that one body enters and leaves by turns, at these times.
#[track_caller]
fn crossed(run: &Run, times: &[f64], tolerance: f64) {
    assert_eq!(run.events.len(), times.len(), "{:?}", run.events);
    for (index, (event, &time)) in run.events.iter().zip(times).enumerate() {
        assert_eq!(matches!(event, Event::Enter { .. }), index % 2 == 0, "{:?}", run.events);
        close(event.time(), time, tolerance);
    }
}

fn gate(size: [f64; 3], position: Vec3) -> Body {
    Body::new(Shape::cuboid(size)).position(position).sensor()
}

#[test]
fn a_light_gate_times_a_ball_that_falls_through_a_shelf_which_it_ignores() {
    let shelf = fixed(Shape::plane(Vec3::z()), v(0.0, 0.0, 0.5)).groups(["props"]);
    let bodies = [gate([1.0, 1.0, 0.002], Vec3::zeros()), shelf, ball(0.01, v(0.0, 0.0, 1.5)).ignores(["props"])];
    let run = on_earth(0.5, 0.5).dt(0.25).with(bodies).after(1.0).balanced(1e-12);
    crossed(&run, &[1.489, 1.511].map(|fall| (2.0 * fall / G).sqrt()), 1e-9);
    assert!(matches!(run.events[0], Event::Enter { sensor, body, .. } if [sensor, body] == [run.id(0), run.id(2)]));
    assert!(run.impacts.is_empty() && run.world.is_exact());
}

#[test]
fn a_gate_times_a_rolling_ball_and_a_sliding_box() {
    let gate = || gate([0.2, 1.0, 1.0], v(1.0, 0.0, 0.0));
    let roller = ball(0.1, v(0.0, 0.0, 0.1)).velocity([2.0, 0.0, 0.0]).angular_velocity([0.0, 20.0, 0.0]);
    crossed(&on_earth(0.5, 0.2).dt(1.0).with([floor(), gate(), roller]).after(1.0), &[0.4, 0.6], 1e-8);
    let slider = block([0.2; 3], v(0.0, 0.0, 0.1)).velocity([3.0, 0.0, 0.0]);
    let times = [0.8, 1.2].map(|distance| (3.0 - (9.0 - 0.4 * G * distance).sqrt()) / (0.2 * G));
    crossed(&on_earth(0.5, 0.2).dt(1.0).with([floor(), gate(), slider]).after(1.0), &times, 1e-7);
}

#[test]
fn a_moving_sensor_notices_a_sleeping_body_and_leaves_it_be() {
    let scanner = gate([0.2, 1.0, 1.0], v(-1.0, 0.0, 0.0)).motion(Motion::Kinematic).velocity([1.0, 0.0, 0.0]);
    let run = on_earth(0.5, 0.5).with([floor(), scanner, block([0.2; 3], v(0.0, 0.0, 0.1))]).after(2.0);
    crossed(&run, &[0.8, 1.2], 1e-8);
    near(run.body(2).position(), v(0.0, 0.0, 0.1), 1e-12);
}

#[test]
fn a_drain_takes_a_body_as_it_enters_and_books_what_it_carried() {
    // Without the drain, the ball would reach the floor within the same step.
    let drain = gate([1.0, 1.0, 0.2], v(0.0, 0.0, 0.3)).drain();
    let run = on_earth(0.5, 0.5).dt(1.0).with([floor(), drain, ball(0.1, v(0.0, 0.0, 1.5)).name("grain")]);
    let grain = run.id(2);
    let run = run.after(1.0).balanced(1e-12);
    crossed(&run, &[(2.0 / G).sqrt()], 1e-9);
    assert!(run.world.body(grain).is_none() && run.impacts.is_empty());
    assert_eq!(run.world.name_of(grain), Some("grain"));
    close(run.world.energy().work_in, -1.5 * G, 1e-9);
    near(run.world.expected_momentum().linear, Vec3::zeros(), 1e-9);
}

#[test]
fn a_drained_body_takes_its_joints_with_it() {
    let bodies =
        [gate([1.0, 1.0, 0.2], v(0.0, 0.0, -1.0)).drain(), ball(0.1, Vec3::zeros()), ball(0.1, v(2.0, 0.0, 0.0))];
    let run = on_earth(0.5, 0.5).with(bodies).joined([1, 2], Joint::fixed()).after(1.0);
    close(run.world.energy().numerical, 0.0, 1e-7 * G);
    assert_eq!((run.world.bodies().count(), run.world.joints().count()), (2, 0));
    near(run.body(2).velocity(), -Vec3::z() * G, 1e-7);
}

#[test]
fn a_pile_runs_into_a_drain_and_each_body_is_logged_once() {
    let sink = gate([5.0, 5.0, 0.1], v(1.0, 1.0, -0.04)).drain();
    let run = on_earth(0.3, 0.5).with(pile(&mut Random::new(8), 3, 45).into_iter().chain([sink])).after(2.0);
    let drained =
        run.events.iter().filter_map(|it| if let Event::Enter { body, .. } = it { Some(body.index()) } else { None });
    let mut drained: Vec<_> = drained.collect();
    drained.sort_unstable();
    assert_eq!(drained, Vec::from_iter(0..45));
    close(run.balanced(1e-9).world.energy().current, 0.0, 0.0);
}

#[test]
fn a_whole_stack_is_drained_at_one_instant_without_a_fallback() {
    let stack = (0..9).map(|level| block([1.0, 1.0, 0.25], v(0.0, 0.0, 0.25 * f64::from(level))));
    let run = in_space(0.5, 0.5).with(stack.chain([gate([9.0; 3], Vec3::zeros()).drain()])).after(0.1);
    assert_eq!((run.world.bodies().count(), run.world.fallbacks()), (1, 0));
}

#[test]
fn a_body_that_is_saved_inside_a_sensor_does_not_enter_again() {
    let bodies = [gate([1.0; 3], Vec3::zeros()), ball(0.1, v(-1.0, 0.0, 0.0)).velocity([1.0, 0.0, 0.0])];
    let first = in_space(0.5, 0.5).dt(0.25).with(bodies).after(1.0);
    let text = serde_json::to_string(&first.world.snapshot()).unwrap();
    let (whole, world) = (first.world.clone(), World::restore(serde_json::from_str(&text).unwrap()).unwrap());
    let resumed = Run { world, ..first }.after(1.0);
    crossed(&resumed, &[0.4, 1.6], 1e-9);
    let whole = Run::of(whole).after(1.0);
    assert_eq!(first_difference(&whole.world, &resumed.world), None);
}

#[test]
fn a_drained_body_on_a_slider_strikes_nothing_later_in_its_step() {
    let drain = gate([0.1, 1.0, 1.0], v(0.5, 0.0, 0.0)).drain();
    let bodies = [drain, ball(0.1, Vec3::zeros()).velocity([3.0, 0.0, 0.0]), ball(0.1, Vec3::x())];
    let run = in_space(0.5, 0.0).dt(0.5).with(bodies).hung(1, Joint::slider(Vec3::x())).after(1.0);
    near(run.body(2).position(), Vec3::x(), 0.0);
}

#[test]
fn a_solid_mesh_trips_a_gate_with_its_own_surface() {
    let part = Body::new(solid(skin(&ELL, 0.1))).position([-1.0, 0.0, 0.0]).velocity([1.0, 0.0, 0.0]);
    let run = in_space(0.5, 0.5).with([gate([0.02, 1.0, 1.0], Vec3::zeros()), part]).after(1.5);
    crossed(&run, &[0.74, 1.06], 1e-9);
}

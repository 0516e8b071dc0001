//! Regions whose events are too many: every run ends, and with much the same answer.

use carom_sim::StepError;

use crate::kit::*;

#[test]
fn a_row_that_closes_up_ends_its_impacts_and_a_bystander_loses_no_time() {
    let row =
        (0..20).map(|i| ball(0.5, v(1.01 * f64::from(i), 0.0, 0.0)).velocity([1.5 * f64::from(10 - i), 0.0, 0.0]));
    let run = in_space(0.05, 0.0)
        .with(row.chain([ball(0.5, v(10.0, 1.01, 0.0)).velocity([0.0, 1e-3, 0.0])]))
        .after(2.0)
        .balanced(1e-6);
    close(run.world.momentum().linear.x, 15.0, 1e-9);
    // All gaps close at once, so the row keeps e² of the energy of its motion about its centre.
    let together = 15.0 * 15.0 / 40.0;
    close(run.world.energy().kinetic, together + 0.05 * 0.05 * (run.world.energy().initial - together), 1e-5);
    near(run.body(20).position(), v(10.0, 1.012, 0.0), 1e-12);
    assert!(run.deepest_overlap() < 1e-4);
}

#[test]
fn a_wedged_elastic_ball_is_counted_and_stays_put() {
    let wall = |side: f64| Body::new(Shape::plane([side, 0.0, 0.0])).position([-0.5 * side, 0.0, 0.0]);
    let run =
        in_space(1.0, 0.0).with([wall(1.0), wall(-1.0), ball(0.5, Vec3::zeros()).velocity([3.0, 1.0, 0.0])]).after(1.0);
    // The law would have kept this energy, so losing it is an error.
    close(run.world.energy().numerical, -4.5, 1e-9);
    close(run.world.energy().excess_loss, 4.5, 1e-9);
    near(run.body(2).position(), Vec3::y(), 1e-9);
    assert!(run.world.fallbacks() > 0);
}

#[test]
fn time_stepping_lets_nothing_through_a_thin_wall() {
    // A dense, lossy cloud at 200 m/s piles up against a wall of no thickness.
    let mut random = Random::new(8);
    let cloud = lattice(5, 0.105).enumerate().map(|(i, at)| {
        let body = if i % 2 == 0 { ball(0.05, at) } else { block([0.08; 3], at) };
        body.velocity(v(-200.0, 0.0, 0.0) + random.direction()).mass(if at.x > 0.4 { 300.0 } else { 1.0 })
    });
    let sheet =
        fixed(Shape::rectangle(1e3, 1e3), v(-0.1, 0.0, 0.0)).orientation(turn(Vec3::y(), std::f64::consts::FRAC_PI_2));
    let run = in_space(0.1, 0.8).with(cloud.chain([sheet])).after(0.2);
    let energy = run.world.energy();
    assert!(run.world.fallbacks() > 0 && run.rise <= 1e-9 * energy.initial);
    // Rebounds hold e² of what a plastic blow takes, so no more than that can be left out with them.
    assert!(energy.excess_loss <= 0.01 * energy.impact_loss, "{energy:?}");
    close((energy.numerical + energy.excess_loss) / energy.initial, 0.0, 5e-4);
    assert!((0..125).all(|body| run.body(body).position().x > -0.1));
}

/// Forces exist that hold it, though Coulomb's law would also let it slump.
#[test]
fn a_settled_bed_stays_when_it_is_built_again_from_its_positions() {
    let mut random = Random::new(3);
    let radii: Vec<f64> = (0..400).map(|_| random.between(0.18, 0.22)).collect();
    let bed = |places: &[Vec3]| {
        let beads = radii.iter().zip(places).map(|(&radius, &at)| ball(radius, at));
        on_earth(0.3, 0.5).with(beads.chain(walls(2.51).into_iter().take(5)))
    };
    let loose: Vec<_> = (0..400).map(|index| cell(index, 5) * 0.5 + random.direction() * 0.025).collect();
    let settled = bed(&loose).after(12.0).world.positions()[..400].to_vec();
    let again = bed(&settled).after(1.0);
    let mut moves: Vec<_> = settled.iter().zip(again.world.positions()).map(|(a, b)| (a - b).norm()).collect();
    moves.sort_by(f64::total_cmp);
    // The slop is 2e-5 m.
    close(moves[200], 0.0, 2e-5);
}

#[test]
fn a_pile_settles() {
    let run = on_earth(0.5, 0.5).with(pile(&mut Random::new(9), 3, 90)).after(6.0).balanced(1e-3);
    let mut speeds: Vec<f64> = (0..90).map(|body| run.body(body).velocity().norm()).collect();
    speeds.sort_by(f64::total_cmp);
    assert!(speeds[45] < 1e-2 && run.deepest_overlap() < 5e-4 && run.rise < 1e-4 * run.world.energy().initial);
}

#[test]
fn a_blow_wakes_a_large_sleeping_heap() {
    // Square layers of balls, each in the hollows of the one below, in a pit that the lowest just fills.
    let layer = |level: usize| {
        let (side, inset) = (16 - level % 2, 0.5 + 0.5 * (level % 2) as f64);
        let place =
            move |i: usize| v(inset + (i % side) as f64, inset + (i / side) as f64, 0.5 + level as f64 / 2f64.sqrt());
        (0..side * side).map(move |i| ball(0.5, place(i)))
    };
    let bodies = (0..2).flat_map(layer).chain([ball(0.5, v(8.0, 8.0, 3.5))]).chain(walls(16.0).into_iter().take(5));
    let mut setup = on_earth(0.2, 0.5);
    setup.material = setup.material.with_rolling_friction(0.01);
    let run = setup.with(bodies).after(0.4);
    assert_eq!(run.world.bodies().filter(|body| body.motion() == Motion::Dynamic && !body.is_at_rest()).count(), 1);
    let run = run.after(0.4).balanced(1e-4);
    assert!(run.world.fallbacks() > 0 && run.deepest_overlap() < 2e-3);
    // Sleep may take 2e-4 m/s from each of the 482 balls, in directions that mostly cancel.
    near(run.world.momentum().linear, run.world.expected_momentum().linear, 2e-4 * 482f64.sqrt());
}

#[test]
fn a_press_crushes_a_ball_by_name() {
    for restitution in [0.0, 0.5, 1.0] {
        let press =
            Body::new(Shape::cuboid([4.0, 4.0, 1.0])).name("press").position([0.0, 0.0, 2.0]).motion(Motion::Kinematic);
        let bodies = [floor(), press.velocity([0.0, 0.0, -1.0]), ball(0.5, v(0.0, 0.0, 0.5)).name("nut")];
        let mut world = on_earth(restitution, 0.5).with(bodies).world;
        let Some(StepError::Crushed { time, kinematic, body, .. }) = (0..120).find_map(|_| world.step().err()) else {
            panic!("nothing was crushed at e = {restitution}");
        };
        assert!((0.48..0.53).contains(&time) && kinematic == "press" && body == "nut", "{time} {kinematic} {body}");
    }
}

#[test]
fn a_time_stepped_block_slides_as_far_as_its_friction_says() {
    // Its swept bound holds the rattle's, so that they are one region.
    let slab = block([0.4, 4.0, 0.2], v(0.0, 0.0, 0.1)).velocity([2.0, 0.0, 0.0]);
    let world = beside_a_rattle(on_earth(0.5, 0.4).with([floor(), slab]).world, v(0.25, 0.0, 1.0));
    let run = Run::of(world).after(1.0);
    assert!(run.world.local_errors().any(|it| it.body.index() == 1 && it.has_fallbacks));
    close(run.body(1).position().x, 2.0 / (0.4 * G), 1e-3);
}

/// An even pressure on a square of side a has the mean radius (√2 + asinh 1) a / 6. A draft's rough one is a sixth less.
#[test]
fn a_time_stepped_block_in_a_draft_slides_rightly_and_spins_roughly() {
    let (setup, slab) = (on_earth(0.5, 0.4).accuracy(0.01), block([1.0, 1.0, 0.2], v(0.0, 0.0, 0.1)));
    let run = setup.with([floor(), slab.clone().velocity([2.0, 0.0, 0.0])]).time_stepped().after(1.0);
    assert!(run.world.fallbacks() > 0);
    close(run.body(1).position().x, 2.0 / (0.4 * G), 1e-3);
    let run = setup.with([floor(), slab.angular_velocity([0.0, 0.0, 10.0])]).time_stepped().after(0.5).balanced(1e-3);
    let braking = 0.4 * G * (2f64.sqrt() + 1f64.asinh());
    close((10.0 - run.body(1).angular_velocity().z) / 0.5, braking, 0.2 * braking);
}

#[test]
fn time_stepping_takes_no_more_from_a_bouncing_body_than_events_do() {
    let world = on_earth(0.9, 0.3).dt(0.005).with([floor(), block([0.4, 4.0, 0.2], v(0.0, 0.0, 0.4))]).world;
    let [by_events, by_steps] =
        [world.clone(), beside_a_rattle(world, v(1.0, 0.0, 1.0))].map(|world| Run::of(world).after(1.7).world);
    assert!(by_events.fallbacks() == 0 && by_steps.local_errors().any(|it| it.body.index() == 1 && it.has_fallbacks));
    close(by_steps.energy().impact_loss / by_events.energy().impact_loss, 1.0, 0.02);
}

#[test]
fn a_lone_time_stepped_blow_comes_before_the_body_has_sunk() {
    let world = on_earth(0.9, 0.3).dt(0.005).with([floor(), block([0.4, 4.0, 0.2], v(0.0, 0.0, 0.4))]).world;
    let mut run = Run::of(beside_a_rattle(world, v(0.0, 0.0, 1.2)));
    for _ in 0..400 {
        run.world.step().unwrap();
        assert!(run.body(1).position().z > 0.099, "{:?}", run.body(1));
    }
    assert!(run.world.local_errors().any(|it| it.body.index() == 1 && it.has_fallbacks));
}

/// Two planks of 10 kg, one on the other. A ball of 1 kg rolls along them at 0.02 m/s, from 0.38 m past their middle.
fn planks_under_a_ball() -> [Body; 3] {
    let plank = |z: f64| block([4.0, 1.0, 0.2], v(0.0, 0.0, z)).mass(10.0);
    let ball = ball(0.1, v(0.38, 0.0, 0.5)).mass(1.0);
    [plank(0.1), plank(0.3), ball.velocity([0.02, 0.0, 0.0]).angular_velocity([0.0, 0.2, 0.0])]
}

fn is_frozen(body: BodyRef) -> bool {
    !body.is_at_rest() && body.velocity() == Vec3::zeros() && body.angular_velocity() == Vec3::zeros()
}

#[test]
fn a_frozen_seesaw_tips_when_the_centre_of_mass_passes_the_edge() {
    // The ball is a 21st of the mass, so that is when it is 21 times 0.02 m out, at 2 s.
    let edge = fixed(Shape::cuboid([0.52, 1.0, 1.0]), v(-0.24, 0.0, -0.5));
    let world = on_earth(0.0, 0.5).with([edge].into_iter().chain(planks_under_a_ball())).world;
    let (mut run, mut frozen) = (Run::of(beside_a_rattle(world.clone(), v(-0.5, 0.0, 1.5))), 0);
    for _ in 0..120 {
        run.world.step().unwrap();
        frozen += usize::from(is_frozen(run.body(1)));
    }
    assert!(frozen > 60 && run.body(1).angular_velocity().norm() < 1e-4, "{frozen}");
    let support = run.world.reactions().into_iter().find(|it| it.body.index() == 0).unwrap();
    near(support.impulse, v(0.0, 0.0, -21.0 * G * 2.0), 0.05);
    let resumed = Run::of(World::restore(run.world.snapshot()).unwrap()).after(2.0);
    let (run, by_events) = (run.after(2.0).balanced(1e-4), Run::of(world).after(4.0));
    assert_eq!(resumed.body(3).position(), run.body(3).position());
    near(run.world.momentum().linear, run.world.expected_momentum().linear, 1e-3);
    close(run.body(1).angular_velocity().y / by_events.body(1).angular_velocity().y, 1.0, 0.25);
}

#[test]
fn a_frozen_body_takes_a_blow_or_a_force_at_once() {
    let striker = ball(0.1, v(0.0, -3.0, 0.1)).mass(1.0).velocity([0.0, 2.0, 0.0]);
    let bodies = [floor()].into_iter().chain(planks_under_a_ball()).chain([striker]);
    let run = Run::of(beside_a_rattle(on_earth(0.0, 0.0).with(bodies).world, v(-0.5, 0.0, 1.5))).after(0.5);
    assert!(is_frozen(run.body(1)));
    let mut pushed = run.world.clone();
    pushed.apply_force(run.id(1), [0.01, 0.0, 0.0]).unwrap();
    pushed.step().unwrap();
    close(pushed.body(run.id(1)).unwrap().velocity().x, 0.001 / 60.0, 1e-6);
    // The plank and the striker go on together from 1.2 s.
    let run = run.after(1.0).balanced(1e-3);
    near(run.body(1).velocity(), v(0.0, 2.0 / 11.0, 0.0), 1e-3);
    close(run.body(1).position().y, 0.3 * 2.0 / 11.0, 2e-3);
}

#[test]
fn a_time_stepped_disc_that_rocks_on_its_rim_keeps_its_energy() {
    // Rolling without slip takes nothing and gives nothing.
    let (tilt, radius, length) = (0.15, 0.4, 0.06);
    let height = radius * f64::sin(tilt) + length / 2.0 * f64::cos(tilt);
    let (axis, precession) = (v(tilt.sin(), 0.0, tilt.cos()), (4.0 * G / height).sqrt());
    let spin = (Vec3::z() - axis * tilt.cos()) * precession;
    let contact = v(tilt.cos(), 0.0, -tilt.sin()) * radius - axis * (length / 2.0);
    let disc =
        Body::new(Shape::cylinder(radius, length)).position([0.0, 0.0, height]).orientation(turn(Vec3::y(), tilt));
    let disc = disc.angular_velocity(spin).velocity(contact.cross(&spin));
    let world = beside_a_rattle(on_earth(0.0, 1.0).with([floor(), disc]).world, v(0.0, 0.0, 0.9));
    let run = Run::of(world).after(2.0);
    assert!(run.world.local_errors().any(|it| it.body.index() == 1 && it.has_fallbacks));
    let energy = run.world.energy();
    close(energy.current / energy.initial, 1.0, 0.02);
}

/// The block is a million times as heavy, so this is a bar's blow on a floor. The normal impulse comes from the
/// restitution alone, and the friction is then at its limit. Found together, the normal impulse would be a ninth less.
#[test]
fn a_time_stepped_blow_on_a_supported_body_obeys_the_impact_law() {
    let (setup, tilt, speed) = (on_earth(0.5, 0.2).dt(1e-5), 0.7f64, 2.0);
    let (arm, velocity) = (v(-0.5 * tilt.sin(), 0.0, -0.5 * tilt.cos() - 0.02), v(30.0, 0.0, -speed));
    let block = Body::new(Shape::cuboid([4.0, 4.0, 1.0])).position(Vec3::z() * 0.5).mass(1e6);
    let mut run = setup.with([floor(), block]).after(1e-5);
    let bar =
        Body::new(Shape::capsule(0.02, 1.0)).orientation(turn(Vec3::y(), tilt)).position(Vec3::z() * (1.0 - arm.z));
    let bar = bar.mass(1.0).inertia(carom_geom::Mat3::from_diagonal(&v(0.1, 0.1, 0.01))).velocity(velocity);
    run.world.add(bar.material(setup.material)).unwrap();
    let run = run.time_stepped().after(1e-5);
    assert!(run.world.fallbacks() > 0);
    near(run.body(2).velocity(), velocity + v(-0.2, 0.0, 1.0) * (1.5 * speed / (1.0 + arm.x * arm.x / 0.1)), 1e-3);
}

//! Many joints at once: under a great load, in heaps, on several threads and through a save.

use carom_geom::Mat3;
use carom_tests::difference::first_difference;

use super::*;

/// Four chains that fall with a pile of loose bodies into one pit, at the accuracy of a draft.
fn chains_in_a_pile() -> Run {
    let setup = on_earth(0.3, 0.6).accuracy(0.01);
    let mut run = setup.with(pile(&mut Random::new(5), 3, 27));
    for [x, y] in [[0.3, 0.3], [0.3, 1.2], [1.0, 0.3], [1.0, 1.2]] {
        let chain = Chain { top: v(x, y, 4.2), pitch: v(0.06, 0.03, -0.25), links: 8, hangs: false };
        chain.add_to(&mut run.world, &setup.material);
    }
    run
}

/// A chain that lands on the floor, beside a motor that winds a spring until it breaks.
fn chain_and_winch() -> Run {
    let setup = on_earth(0.3, 0.6);
    let winch = Joint::hinge(X * 5.0 + Z, Y).motor(20.0, 5.0).stiffness(0.1);
    let run = setup.with([floor(), bob(X * 5.0 + Z), bob(v(5.0, 1.0, 1.0))]).hung(1, winch);
    let mut run = run.hung(2, Joint::hinge(X * 5.0 + Z, Y).stiffness(0.1).break_torque(1.2));
    run.world.add_joint(Joint::gear([0, 1].map(|index| run.joint(index).id()), 1.0)).unwrap();
    Chain { top: Z * 1.2, pitch: v(0.02, 0.015, -0.1), links: 10, hangs: false }
        .add_to(&mut run.world, &setup.material);
    run
}

#[test]
fn a_light_chain_swings_a_ball_a_thousand_times_as_heavy_as_a_link() {
    let (setup, way) = (on_earth(1.0, 0.0), hanging(0.9));
    let mut run = setup.with([ball(0.15, way * 1.2).mass(100.0)]);
    Chain { top: ORIGIN, pitch: way * 0.1, links: 10, hangs: true }.add_to(&mut run.world, &setup.material);
    let run = run.joined([10, 0], Joint::ball(way)).after(1.0).balanced(1e-6);
    assert!(run.gap < 1e-7, "{}", run.gap);
    // The chain is a hundredth of the mass, so it is nearly a plain pendulum.
    near(run.body(0).position(), hanging(swung(G / 1.2, [0.9, 0.0], 1.0)[0]) * 1.2, 0.01);
}

#[test]
fn a_chain_falls_in_a_heap_and_stays_whole() {
    let setup = on_earth(0.3, 0.6);
    let mut run = setup.with([floor()]);
    Chain { top: Z * 1.4, pitch: v(0.02, 0.015, -0.1), links: 12, hangs: false }
        .add_to(&mut run.world, &setup.material);
    let run = run.after(4.0).balanced(2e-3);
    let energy = run.world.energy();
    assert!(run.rise < 1e-3 * energy.initial && energy.kinetic < 1e-5 * energy.initial, "{} {energy:?}", run.rise);
    assert!(run.gap < 1e-3 && widest_gap(&run.world) < 2e-5, "{} and {}", run.gap, widest_gap(&run.world));
}

#[test]
fn chains_that_fall_in_a_draft_stay_whole_and_come_to_lie_on_the_floor() {
    let setup = on_earth(0.3, 0.6).accuracy(0.01);
    let mut run = setup.with([floor()]);
    for number in 0..8 {
        let pitch = turn(Z, f64::from(number)) * hanging(0.3 + 0.04 * f64::from(number)) * 0.5;
        Chain { top: v(12.0 * f64::from(number), 0.0, 6.0), pitch, links: 10, hangs: false }
            .add_to(&mut run.world, &setup.material);
    }
    let run = run.after(4.0).balanced(0.01);
    let energy = run.world.energy();
    assert!(run.rise < 1e-3 * energy.initial && energy.kinetic < 1e-4 * energy.initial, "{} {energy:?}", run.rise);
    assert!(run.world.fallbacks() > 0 && widest_gap(&run.world) < 1e-3, "{}", widest_gap(&run.world));
    assert!(run.deepest_overlap() < 5e-3, "{}", run.deepest_overlap());
}

#[test]
fn chains_hold_together_in_a_time_stepped_pile() {
    let run = chains_in_a_pile().after(5.0).balanced(0.05);
    let energy = run.world.energy();
    assert!(run.world.fallbacks() > 0);
    assert!(run.rise < 1e-3 * energy.initial && energy.kinetic < 1e-3 * energy.initial, "{} {energy:?}", run.rise);
    // A link is 50 mm thick.
    assert!(run.gap < 5e-3 && widest_gap(&run.world) < 1e-3, "{} and {}", run.gap, widest_gap(&run.world));
    assert!(run.deepest_overlap() < 5e-3, "{}", run.deepest_overlap());
}

#[test]
fn joined_worlds_keep_their_bits_on_two_threads_and_through_a_save() {
    let pools = [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (run, breaks) in [(chain_and_winch(), 2), (chains_in_a_pile(), 0)] {
        let mut twins = [run.world.clone(), run.world];
        for step in 0..60 {
            if step % 14 == 13 {
                let text = serde_json::to_string(&twins[1].snapshot()).unwrap();
                twins[1] = World::restore(serde_json::from_str(&text).unwrap()).unwrap();
            }
            twins.iter_mut().zip(&pools).for_each(|(world, pool)| pool.install(|| world.step().unwrap()));
            assert_eq!(first_difference(&twins[0], &twins[1]), None);
        }
        assert!(twins[1].impact_count() > 0);
        assert_eq!(twins[1].joints().filter(JointRef::is_broken).count(), breaks);
    }
}

/// No finite force would hold it straight. It can give up no more energy than its sag releases.
#[test]
fn a_straight_bridge_sags_a_little_and_gains_no_energy() {
    let plank = |i: u8| Body::new(Shape::cuboid([0.28, 0.5, 0.03])).position(X * 0.3 * (f64::from(i) + 0.5)).mass(1.0);
    let hinge = |i: usize| Joint::hinge(X * 0.3 * i as f64, Y);
    let run = on_earth(0.5, 0.5).with((0..4).map(plank)).hung(0, hinge(0)).hung(3, hinge(4));
    let run = (1..4).fold(run, |run, i| run.joined([i - 1, i], hinge(i))).after(0.5);
    let (sag, energy) = (-run.body(1).position().z, run.world.energy());
    assert!((0.0..2e-3).contains(&sag), "{sag}");
    assert!(energy.impact_loss + energy.numerical.abs() < 4.0 * G * sag, "{energy:?}");
}

/// The bead only hangs on, so the blow is that on one bar. Its normal impulse comes from the restitution alone,
/// and its friction is then at its limit. Found together, the normal impulse would be a ninth less.
#[test]
fn a_time_stepped_link_rebounds_by_the_impact_law() {
    let (setup, tilt, speed) = (in_space(0.5, 0.2).dt(1e-4), 0.7f64, 2.0);
    let (axis, arm) = (v(tilt.sin(), 0.0, tilt.cos()), v(-0.5 * tilt.sin(), 0.0, -0.5 * tilt.cos() - 0.02));
    let (centre, velocity) = (Z * -arm.z, v(30.0, 0.0, -speed));
    let bar = Body::new(Shape::capsule(0.02, 1.0))
        .orientation(turn(Y, tilt))
        .mass(1.0)
        .inertia(Mat3::from_diagonal(&v(0.1, 0.1, 0.01)));
    let bead = ball(0.01, centre + axis * 0.6).mass(1e-9).velocity(velocity);
    let run = setup.with([floor(), bar.position(centre).velocity(velocity), bead]);
    let run = run.joined([1, 2], Joint::ball(centre + axis * 0.6)).time_stepped().after(1e-4).balanced(1e-6);
    let normal = 1.5 * speed / (1.0 + arm.x * arm.x / 0.1);
    assert!(run.world.fallbacks() > 0);
    near(run.body(1).velocity(), velocity + v(-0.2, 0.0, 1.0) * normal, 1e-3);
    close(run.world.energy().impact_loss, normal * speed / 4.0, 1e-3);
}

/// Each rod passes on only the part of a blow that lies along it, and the ends of the zigzag are free.
#[test]
fn a_blow_runs_along_a_zigzag_of_rods_by_its_closed_form() {
    let (count, slant) = (16, 0.4f64);
    let place = |i: usize| v(i as f64 * slant.cos(), (i % 2) as f64 * slant.sin(), 0.0);
    let way = place(1);
    let striker = ball(0.1, way * -0.201).mass(1.0).velocity(way);
    let run = in_space(1.0, 0.0).dt(1.001e-3).with((0..count).map(|i| ball(0.1, place(i)).mass(1.0)).chain([striker]));
    let run =
        (1..count).fold(run, |run, i| run.joined([i - 1, i], Joint::rod([place(i - 1), place(i)]))).after(1.001e-3);
    // With c the cosine between neighbours, the pushes in the rods obey 2 pᵢ = c (pᵢ₋₁ + pᵢ₊₁), and so fall by
    // a factor r from each to the next. The first is then P / (2 − c r) for a blow P.
    let cosine = (2.0 * slant).cos();
    let factor = (1.0 - (1.0 - cosine * cosine).sqrt()) / cosine;
    let mobility = 1.0 - 1.0 / (2.0 - cosine * factor);
    near(run.body(count).velocity(), way * (1.0 - 2.0 / (1.0 + mobility)), 1e-9);
    assert_eq!(run.world.fallbacks(), 0);
}

/// A rod at the angle θ adds cos² θ of its ball's mass to the hub's, and the mean of that around the ring is a half.
#[test]
fn a_hub_on_many_rods_takes_a_blow_with_half_of_their_mass() {
    let place = |i: usize| turn(Z, 0.2 + std::f64::consts::TAU * i as f64 / 14.0) * X;
    let ring = (1..=14).map(|i| ball(0.1, place(i)).mass(1.0));
    let (hub, striker) = (ball(0.1, ORIGIN).mass(1.0), ball(0.1, X * -0.201).mass(1.0).velocity(X));
    let run = in_space(1.0, 0.0).dt(1.001e-3).with([hub].into_iter().chain(ring).chain([striker]));
    let run = (1..=14).fold(run, |run, i| run.joined([0, i], Joint::rod([ORIGIN, place(i)]))).after(1.001e-3);
    near(run.body(15).velocity(), X * (1.0 - 8.0) / (1.0 + 8.0), 1e-12);
}

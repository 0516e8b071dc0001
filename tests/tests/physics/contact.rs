//! Lasting contact and sleep.

use crate::kit::*;

#[test]
fn a_stack_stands_sleeps_and_weighs_on_the_floor() {
    let mut random = Random::new(6);
    let tower: Vec<Vec3> = (0..20)
        .map(|i| v(random.between(-0.01, 0.01), random.between(-0.01, 0.01), 0.25 + 0.5 * f64::from(i)))
        .collect();
    let run =
        on_earth(0.5, 0.6).with(tower.iter().map(|&at| block([0.5; 3], at)).chain([floor()])).after(5.0).balanced(1e-9);
    near(run.body(19).position(), tower[19], 1e-7);
    assert!(run.world.is_at_rest() && run.impacts.is_empty() && run.world.fallbacks() == 0);
    let on_floor = run.world.contact_forces().into_iter().filter(|force| force.b.index() == 20);
    near(on_floor.map(|force| force.force).sum(), v(0.0, 0.0, -20.0 * G), 1e-5);
}

#[test]
fn a_light_box_bears_a_heavy_one() {
    for ratio in [1e3, 1e6] {
        let bodies = [floor(), block([1.0; 3], v(0.0, 0.0, 0.5)), block([1.0; 3], v(0.15, 0.0, 1.5)).mass(ratio)];
        let run = on_earth(0.3, 0.6).with(bodies).after(5.0).balanced(1e-7);
        near(run.body(2).position(), v(0.15, 0.0, 1.5), 1e-6);
        assert!(run.world.is_at_rest());
    }
}

#[test]
fn an_overhang_stands_up_to_the_harmonic_series() {
    for share in [0.97, 1.03] {
        let edge = |level: i32| (0..=level).map(|k| share / f64::from(2 * (5 - k))).sum::<f64>();
        let at = |level: i32| v(edge(level) - 0.5, 0.0, 0.05 + 0.1 * f64::from(level));
        let planks = (0..5).map(|level| block([1.0, 0.5, 0.1], at(level)));
        let run = on_earth(0.2, 0.7)
            .with(planks.chain([fixed(Shape::cuboid([4.0, 4.0, 2.0]), v(-2.0, 0.0, -1.0))]))
            .after(4.0)
            .balanced(1e-3);
        let moved = (run.body(4).position() - at(4)).norm();
        assert!(if share < 1.0 { moved < 1e-6 } else { moved > 1.0 }, "{share}: {moved}");
    }
}

/// A block of half-width 0.1 and half-height 0.5, leaning on one edge.
fn leaning(angle: f64) -> Body {
    let lean = turn(Vec3::y(), angle);
    block([0.2, 1.0, 1.0], lean * v(-0.1, 0.0, 0.5)).orientation(lean)
}

#[test]
fn a_rocking_block_keeps_housners_share_of_its_speed() {
    let run = on_earth(0.0, 2.0).with([floor(), leaning(0.1)]).after(0.45).balanced(1e-5);
    let (radius, slenderness) = (0.26f64.sqrt(), 0.2f64.atan());
    let fall = G * radius * ((slenderness - 0.1).cos() - slenderness.cos());
    assert_eq!(run.impacts.len(), 1);
    // Angular momentum about the new edge is kept (Housner 1963).
    close(run.impacts[0].energy_loss / fall, 1.0 - (1.0 - 1.5 * slenderness.sin().powf(2.0)).powf(2.0), 1e-3);
}

#[test]
fn a_block_past_its_edge_falls_over_and_never_sleeps_on_the_way() {
    let run = on_earth(0.0, 2.0).with([floor(), leaning(0.2f64.atan() + 1e-4)]).after(6.0).balanced(1e-4);
    close(run.body(1).position().z, 0.1, 1e-5);
}

#[test]
fn a_bead_leaves_a_dome_at_its_true_speed_at_any_step() {
    let error = |dt: f64| {
        let bodies = [fixed(Shape::sphere(2.0), Vec3::zeros()), ball(0.1, v(0.2f64.sin(), 0.0, 0.2f64.cos()) * 2.1)];
        let run = on_earth(0.5, 0.0).dt(dt).with(bodies).after(2.0).balanced(1e-4);
        let leaves = 2.0 / 3.0 * 0.2f64.cos();
        (run.body(1).velocity().x / (leaves * (G * 2.1 * leaves).sqrt()) - 1.0).abs()
    };
    let errors = [0.5, 1.0 / 60.0, 1.0 / 240.0].map(error);
    assert!(errors.iter().all(|&error| error < 1e-6), "{errors:?}");
}

#[test]
fn a_ball_leaves_a_table_at_its_edge() {
    let bodies =
        [fixed(Shape::cuboid([2.0; 3]), v(0.0, 0.0, -1.0)), ball(0.03, v(0.0, 0.0, 0.03)).velocity([2.3, 0.0, 0.0])];
    let run = on_earth(0.5, 0.0).with(bodies).after(1.0).balanced(1e-7);
    near(run.body(1).position(), v(2.3, 0.0, 0.03 - G * (1.0 - 1.0 / 2.3f64).powf(2.0) / 2.0), 2e-4);
}

#[test]
fn an_impact_on_a_resting_body_is_exact_however_slow() {
    for speed in [1.0, 1e-3] {
        let bodies = [
            floor(),
            block([1.0; 3], v(0.0, 0.0, 0.5)).mass(3.0),
            ball(0.5, v(-1.0 - 1.01 * speed, 0.0, 0.5)).velocity([speed, 0.0, 0.0]),
        ];
        let run = on_earth(0.8, 0.0).with(bodies).after(1.0);
        assert!(run.body(1).is_at_rest());
        near(run.after(1.0).balanced(1e-9).body(1).position(), v(0.45 * 0.99 * speed, 0.0, 0.5), 1e-7);
    }
}

#[test]
fn seams_between_tiles_cause_no_bumps() {
    let mut random = Random::new(13);
    for puck in [block([0.4; 3], v(0.0, 0.0, 0.2)), ball(0.2, v(0.0, 0.0, 0.2))] {
        for velocity in [v(3.5, 0.7, 0.0)]
            .into_iter()
            .chain([0; 30].map(|_| v(random.between(0.5, 4.0), random.between(0.0, 0.8), 0.0)))
        {
            let tiles = (0..36).map(|i| fixed(Shape::cuboid([1.0; 3]), v(f64::from(i % 12), f64::from(i / 12), -0.5)));
            let run = on_earth(0.5, 0.0).with([puck.clone().velocity(velocity)].into_iter().chain(tiles)).after(2.5);
            near(run.body(0).position(), velocity * 2.5 + v(0.0, 0.0, 0.2), 3e-7);
        }
    }
}

#[test]
fn sleepers_wake_when_their_support_moves_or_goes() {
    let table = Body::new(Shape::cuboid([4.0, 4.0, 1.0])).position([0.0, 0.0, -0.5]).motion(Motion::Kinematic);
    let mut run = on_earth(0.0, 0.5)
        .with([table, block([1.0; 3], v(0.0, 0.0, 0.5)), block([0.5; 3], v(0.0, 0.0, 1.25))])
        .after(0.5);
    assert!(run.world.is_at_rest());
    let table = run.body(0).id();
    run.world.steer(table, [0.0, 0.0, 0.5], [0.0; 3]).unwrap();
    let mut run = run.after(1.0).balanced(1e-8);
    near(run.body(2).position(), v(0.0, 0.0, 1.75), 1e-7);
    run.world.steer(table, [0.0; 3], [0.0; 3]).unwrap();
    let mut run = run.after(1.0);
    assert!(run.world.is_at_rest());
    run.world.remove(table).unwrap();
    near(run.after(1.0).balanced(1e-8).body(2).position(), v(0.0, 0.0, 1.75 - G / 2.0), 1e-6);
}

#[test]
fn an_overlap_at_the_start_is_reported_and_parted_calmly() {
    let run = in_space(1.0, 0.0).with([block([1.0; 3], Vec3::zeros()), ball(0.5, v(0.4, 0.1, 0.0))]);
    close(run.world.overlaps()[0].depth, 0.6, 1e-12);
    let run = run.after(0.1);
    assert!(run.world.overlaps().is_empty() && run.world.energy().kinetic == 0.0);
}

#[test]
fn dice_settle_on_a_face() {
    let mut random = Random::new(7);
    let dice = lattice(2, 1.0).map(|at| {
        block([0.016; 3], at)
            .orientation(random.orientation())
            .velocity(random.direction())
            .angular_velocity(random.direction() * 30.0)
    });
    let run = on_earth(0.5, 0.4).with(dice.chain([floor()])).after(5.0).balanced(1e-5);
    (0..8).for_each(|die| close(run.body(die).position().z, 0.008, 1e-6));
    assert!(run.world.is_at_rest());
}

#[test]
fn a_heavy_box_slides_on_a_light_one_that_stays_put() {
    for ratio in [1e2, 1e4, 1e6] {
        let heavy = block([0.3, 0.3, 0.1], v(0.0, 0.0, 0.15)).mass(ratio).velocity([2.0, 0.0, 0.0]);
        let mut run = on_earth(0.5, 0.5).with([block([4.0, 1.0, 0.1], v(0.0, 0.0, 0.05)), heavy]);
        run.world.add(floor().material(Material::default().with_friction(0.8))).unwrap();
        let run = run.after(1.0).balanced(1e-5);
        near(run.body(0).position(), v(0.0, 0.0, 0.05), 1e-5);
        close(run.body(1).position().x, 4.0 / G, 1e-5);
    }
}

#[test]
fn a_dropped_stack_of_tables_comes_to_rest() {
    let part = |x: f64, y: f64, z: f64, shape| (carom_geom::Pose::translation(x, y, z), shape);
    let legs = [(-0.1, -0.1), (-0.1, 0.1), (0.1, -0.1), (0.1, 0.1)]
        .map(|(x, y)| part(x, y, -0.01, Shape::cylinder(0.02, 0.08)));
    let table =
        Shape::compound(legs.into_iter().chain([part(0.0, 0.0, 0.04, Shape::cuboid([0.3, 0.3, 0.02]))]).collect())
            .unwrap();
    let tables = (0..5).map(|level| {
        Body::new(table.clone()).position([0.002 * f64::from(level), 0.0, 0.053 + 0.103 * f64::from(level)])
    });
    let run = on_earth(0.5, 0.5).with(tables.chain([floor()])).after(3.0);
    // Time-stepping leaves out the last small bounces, and says so.
    let energy = run.world.energy();
    close(energy.numerical, -energy.excess_loss, 1e-4 * energy.initial);
    assert!(energy.excess_loss < 1e-3 * energy.initial);
    close(run.body(4).position().z, 0.45, 1e-4);
    assert!(run.world.is_at_rest());
}

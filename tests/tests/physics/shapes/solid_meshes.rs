//! Concave meshes in motion. The reference is the compound that fills the same cubes.

use std::f64::consts::FRAC_PI_2;

use carom_geom::Pose;
use carom_tests::meshes::{ELL, cells, cup, ring, skin, solid, twins};

use crate::kit::*;

#[test]
fn a_mesh_tumbles_on_any_ground_like_the_same_compound() {
    let random = &mut Random::new(1);
    let grounds = [
        floor(),
        fixed(Shape::cuboid([0.3, 0.3, 0.2]), v(0.0, 0.0, -0.1)),
        fixed(Shape::cylinder(0.2, 0.2), v(0.1, 0.0, -0.1)),
    ];
    for ground in grounds {
        let (orientation, spin) = (random.orientation(), random.direction() * 3.0);
        let [mesh, parts] = twins(&ELL, 0.1).map(|shape| {
            let body = Body::new(shape).position([0.0, 0.0, 0.6]).orientation(orientation).angular_velocity(spin);
            on_earth(0.8, 0.0).with([ground.clone(), body]).after(0.6).balanced(1e-9)
        });
        assert!(!mesh.impacts.is_empty());
        close(mesh.body(1).mass(), 5.0, 1e-9);
        near(mesh.body(1).position(), parts.body(1).position(), 1e-6);
        near(mesh.body(1).angular_velocity(), parts.body(1).angular_velocity(), 1e-6);
    }
}

#[test]
fn two_meshes_collide_like_the_same_compounds() {
    for seed in 0..8 {
        let random = &mut Random::new(seed);
        let turns = [random.orientation(), random.orientation()];
        let [meshes, parts] = twins(&ELL, 0.1).map(|shape| {
            let body = |side: usize, x: f64| {
                Body::new(shape.clone()).position([x, 0.0, 0.0]).orientation(turns[side]).velocity([-4.0 * x, 0.0, 0.0])
            };
            in_space(0.9, 0.3).with([body(0, -0.4), body(1, 0.4)]).after(0.4).balanced(1e-9)
        });
        assert!(!meshes.impacts.is_empty());
        near(meshes.body(1).velocity(), parts.body(1).velocity(), 1e-6);
    }
}

#[test]
fn a_ball_flies_into_a_cup_that_is_a_mesh_or_a_part() {
    let mesh = solid(skin(&cup(), 0.1));
    for shape in [Shape::compound(vec![(Pose::identity(), mesh.clone())]).unwrap(), mesh] {
        let bodies = [Body::new(shape).mass(3.0), ball(0.03, v(0.0, 0.0, 0.3)).velocity([0.0, 0.0, -2.0])];
        let run = in_space(0.6, 0.0).with(bodies).after(0.3).balanced(1e-9);
        near(run.body(1).position(), v(0.0, 0.0, 0.08 + 2.0 * (0.75 * 1.6 - 1.0) * 0.19), 1e-7);
    }
}

#[test]
fn linked_rings_stay_linked() {
    let (link, random) =
        (solid(skin(&cells(2, |[x, y, z]| z == 0 && x.abs().max(y.abs()) == 2), 0.02)), &mut Random::new(0));
    let rings = [0.0, 1.0].map(|k| {
        let body = Body::new(link.clone())
            .mass(1.0)
            .position([0.04 * k, 0.0, 0.0])
            .orientation(turn(Vec3::x(), k * FRAC_PI_2));
        body.velocity([k - 0.5, 0.0, 0.0]).angular_velocity(random.direction() * 5.0)
    });
    let mut run = in_space(1.0, 0.0).with(rings);
    for _ in 0..20 {
        run = run.after(0.05);
        assert!((run.body(0).position() - run.body(1).position()).norm() < 0.09);
    }
    assert!(run.impacts.len() > 10 && run.balanced(1e-8).world.energy().impact_loss < 1e-8);
}

#[test]
fn a_mesh_slides_over_the_facets_of_another_without_a_bump() {
    let track = fixed(solid(skin(&cells(4, |[_, y, z]| z == 0 && y.abs() < 2), 0.1)), v(0.0, 0.0, -0.05));
    let sledge = Body::new(solid(skin(&ELL, 0.05))).position([-0.3, 0.025, 0.025]).velocity([1.5, 0.0, 0.0]);
    let run = on_earth(0.3, 0.3).with([track, sledge]).after(0.7).balanced(1e-6);
    near(run.body(1).position(), v(-0.3 + 1.5 * 1.5 / (0.6 * G), 0.025, 0.025), 1e-5);
}

#[test]
fn a_peg_fits_its_hole_and_cups_stack() {
    let cup = |z: f64| Body::new(solid(skin(&cup(), 0.1))).position([0.0, 0.0, z]);
    let peg = Body::new(solid(skin(&[[0; 3]], 0.099))).position([0.0, 0.0, 0.47]);
    let run = on_earth(0.3, 0.5).with([floor(), cup(0.05), cup(0.251), peg]).after(0.6);
    for (body, z) in [(1, 0.05), (2, 0.25), (3, 0.3495)] {
        near(run.body(body).position(), v(0.0, 0.0, z), 1e-4);
        assert!(run.body(body).is_at_rest());
    }
}

#[test]
fn a_fine_ring_falls_over_a_post_and_lies_flat() {
    let post = fixed(Shape::capsule(0.01, 0.2), v(0.0, 0.0, 0.1));
    let ring = Body::new(solid(ring(48, 24, 0.0))).position([0.005, 0.0, 0.25]).orientation(turn(Vec3::x(), 0.2));
    let run = on_earth(0.2, 0.5).with([floor(), post, ring]).after(2.0).balanced(1e-3);
    close(run.body(2).position().z, 0.02, 1e-5);
    assert!(run.body(2).position().xy().norm() < 0.02 && run.body(2).is_at_rest());
}

#[test]
fn a_ball_buried_in_a_solid_counts_as_an_overlap() {
    let depths = |x: f64| -> Vec<f64> {
        let run = in_space(0.5, 0.5).with([Body::new(solid(skin(&ELL, 0.1))), ball(0.01, v(x, 0.0, 0.0))]);
        run.world.overlaps().iter().map(|it| it.depth).collect()
    };
    assert!(matches!(depths(0.2)[..], [depth] if (depth - 0.06).abs() < 1e-12));
    assert!(depths(0.3).is_empty());
}

#[test]
fn a_notched_plate_tips_off_a_table_like_the_same_compound() {
    let plate = cells(2, |[x, y, z]| z == 0 && y.abs() < 2 && [x, y] != [0, 1]);
    for yaw in [0.0, 0.01, 0.3, 1.55, 1.8, 4.67] {
        let [mesh, compound] = twins(&plate, 0.06).map(|shape| {
            let body = Body::new(shape).position([-0.1, 0.0, 0.03]).orientation(turn(Vec3::z(), yaw));
            let table = fixed(Shape::cuboid([1.0; 3]), v(-0.5, 0.0, -0.5));
            on_earth(0.3, 0.0).dt(0.1).with([body.velocity([0.8, 0.0, 0.0]), table]).after(0.5)
        });
        // A corner just behind the edge, within the slop of the table, delays the tipping by some 0.1 ms.
        near(mesh.body(0).position(), compound.body(0).position(), 5e-4);
        assert_eq!([mesh.world.fallbacks(), compound.world.fallbacks()], [0; 2], "at a yaw of {yaw}");
    }
}

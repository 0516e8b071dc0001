//! Three results of granular physics, from small versions of the scenes in `scenes/grains`.

use std::f64::consts::PI;

use carom::{Event, Template};

use crate::kit::*;

const DIAMETER: f64 = 0.01;

fn scene(name: &str, values: &[(&str, &str)]) -> World {
    let template = Template::load(format!("{}/../scenes/grains/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
    template.with(values.iter().copied().chain([("expect", "[]")])).unwrap().into_world()
}

fn run_until(world: &mut World, time: f64, mut watch: impl FnMut(&World)) {
    while world.time() < time {
        world.step().unwrap();
        watch(world);
    }
}

/// Carnahan and Starling's contact value gives both the pressure and, by Enskog's theory, the rate of impacts.
#[test]
fn hard_spheres_have_the_pressure_of_carnahan_and_starling() {
    for packing in [0.1, 0.3, 0.4] {
        let diameter = (6.0 * packing / PI).powf(1.0 / 3.0);
        let mut world = scene("hard_spheres", &[("generators.ball.body.shape.radius", &(diameter / 2.0).to_string())]);
        let totals =
            |world: &World| [world.stress().unwrap().trace() * world.time(), world.impact_count() as f64, world.time()];
        // The lattice melts first.
        run_until(&mut world, 3.0, |_| {});
        let before = totals(&world);
        run_until(&mut world, 3.0 + 1.5 / packing, |_| {});
        let [pressure, impacts, time] = [0, 1, 2].map(|index| totals(&world)[index] - before[index]);
        let contact = (1.0 - packing / 2.0) / (1.0 - packing).powf(3.0);
        close(pressure / time / (1.0 + 4.0 * packing * contact), 1.0, 0.015);
        close(impacts / time / (2.0 * 1728.0 * diameter * diameter * contact * (PI / 3.0).sqrt()), 1.0, 0.02);
    }
}

/// The law's constants are fitted to each material. Nedderman's (1992) for spheres are good to about a fifth.
#[test]
fn a_hopper_runs_steadily_at_the_rate_of_beverloo() {
    let mut world = scene("hopper", &[("generators.bead.fill.count", "1600")]);
    run_until(&mut world, 0.3, |_| {});
    let rates = [0.7, 1.1].map(|end| {
        let (start, mut count) = (world.time(), 0);
        run_until(&mut world, end, |world| {
            count += world.events().iter().filter(|it| matches!(it, Event::Enter { .. })).count()
        });
        count as f64 / (world.time() - start)
    });
    let beverloo = 0.58 * 0.6 / (PI / 6.0 * DIAMETER.powf(3.0)) * G.sqrt() * (0.06 - 1.5 * DIAMETER).powf(2.5);
    rates.into_iter().for_each(|rate| close(rate / beverloo, 1.0, 0.2));
    assert!(world.streams()[0].entered() > 200);
}

/// Agnolin and Roux (2007) find 0.639 without friction, and 0.593 with a friction of 0.3.
#[test]
fn friction_loosens_a_poured_bed() {
    for (friction, expected) in [("0", 0.639), ("0.3", 0.593)] {
        let smaller = [("generators.bead.fill.count", "600"), ("generators.bead.fill.max.z", "0.24")];
        let mut world = scene("poured_bed", &[("material.friction", friction), smaller[0], smaller[1]]);
        run_until(&mut world, 0.5, |_| {});
        let (low, high) = (1.5 * DIAMETER, 6.0 * DIAMETER);
        let inside = world.bodies().skip(1).map(|bead| {
            let (radius, height) = (bead.shape().thickness(), bead.position().z);
            let below = |level: f64| (level - height).clamp(-radius, radius);
            let volume = |up: f64| PI * up * (radius * radius - up * up / 3.0);
            volume(below(high)) - volume(below(low))
        });
        close(inside.sum::<f64>() / (0.08 * 0.08 * (high - low)), expected, 0.015);
    }
}

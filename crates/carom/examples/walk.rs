//! Walks a capsule character over uneven terrain: up a gentle hill, and into a cliff that stops it.
//!
//! Run it with `cargo run --release --example walk`.

use std::error::Error;

use carom::{Body, Diagonal, Pose, Query, Shape, ShapeHit, Vec3, World};

const STEEPEST_DEGREES: f64 = 40.0;
/// The length of a step, in metres.
const STRIDE: f64 = 0.05;
/// The character hovers this high, so that it never grazes the ground that it walks on.
const SKIN: f64 = 0.005;
/// Where the hill starts, where it levels out, and where the cliff starts, along x.
const LANDMARKS: [f64; 3] = [4.0, 12.0, 16.0];

/// A bumpy meadow, a hill of 20°, a terrace and a cliff of 60°.
fn height(x: f64, y: f64) -> f64 {
    let [hill, terrace, cliff] = LANDMARKS;
    let bumps = 0.08 * (1.7 * x).sin() * (1.3 * y).cos();
    bumps + (x.clamp(hill, terrace) - hill) * 20f64.to_radians().tan() + (x - cliff).max(0.0) * 60f64.to_radians().tan()
}

fn landscape() -> Result<World, Box<dyn Error>> {
    let (columns, rows, cell) = (81, 41, 0.25);
    let heights = (0..columns * rows).map(|k| height((k % columns) as f64 * cell, (k / columns) as f64 * cell));
    let terrain = Shape::heightfield(heights.collect(), columns, [cell; 2], Diagonal::Alternating)?;
    let mut world = World::builder().build()?;
    world.add(Body::new(terrain).name("terrain"))?;
    Ok(world)
}

fn slope_degrees(normal: Vec3) -> f64 {
    normal.z.clamp(-1.0, 1.0).acos().to_degrees()
}

struct Character {
    shape: Shape,
    position: Vec3,
    /// The normal of the ground under it.
    footing: Vec3,
}

impl Character {
    /// Takes a level step, or slides along what is in the way. Gives the normal of the obstacle, if there was one.
    fn walk(&mut self, ground: &Query, step: Vec3) -> Option<Vec3> {
        let obstacle = self.try_step(ground, step).err()?;
        let wall = Vec3::new(obstacle.x, obstacle.y, 0.0).try_normalize(0.0).unwrap_or(step.normalize());
        // If the way along the wall is barred too, the character stays where it is.
        self.try_step(ground, step - wall * step.dot(&wall)).ok();
        Some(obstacle)
    }

    /// Lifts the character as much as the steepest slope would, moves it forward, and sets it down.
    fn try_step(&mut self, ground: &Query, step: Vec3) -> Result<(), Vec3> {
        let lift = step.norm() * STEEPEST_DEGREES.to_radians().tan();
        let headroom = self.cast(ground, self.position, Vec3::z(), lift).map_or(lift, |hit| hit.distance - SKIN);
        let raised = self.position + Vec3::z() * headroom.max(0.0);
        if let Some(hit) = self.cast(ground, raised, step, step.norm()) {
            return Err(hit.normal);
        }
        // With no ground below, the edge of the world is a wall.
        let landing = self.cast(ground, raised + step, -Vec3::z(), f64::INFINITY).ok_or(-step.normalize())?;
        if slope_degrees(landing.normal) > STEEPEST_DEGREES {
            return Err(landing.normal);
        }
        (self.position, self.footing) = (landing.position + Vec3::z() * SKIN, landing.normal);
        Ok(())
    }

    fn cast(&self, ground: &Query, from: Vec3, direction: Vec3, distance: f64) -> Option<ShapeHit> {
        ground.cast_shape(&self.shape.at(Pose::from(from)), direction, distance).map(|(_, hit)| hit)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let world = landscape()?;
    let ground = world.query();
    let shape = Shape::capsule(0.3, 1.2);
    let (_, start) = ground.drop_shape(&shape.at(Pose::translation(1.0, 5.0, 0.0))).ok_or("no ground at the start")?;
    let mut character = Character { shape, position: start.position + Vec3::z() * SKIN, footing: start.normal };

    println!("Walking along x, on slopes of up to {STEEPEST_DEGREES}°.\n\n step  x (m)  y (m)  z (m)  slope");
    for step in 0..400 {
        let obstacle = character.walk(&ground, Vec3::x() * STRIDE);
        if step % 25 == 0 {
            let (at, slope) = (character.position, slope_degrees(character.footing));
            let note = obstacle.map(|normal| format!("  blocked by a slope of {:.0}°", slope_degrees(normal)));
            println!("{step:5} {:6.2} {:6.2} {:6.2} {slope:5.0}°{}", at.x, at.y, at.z, note.unwrap_or_default());
        }
    }

    let (end, [_, terrace, cliff]) = (character.position, LANDMARKS);
    assert!((terrace..cliff).contains(&end.x), "it should climb the hill and not the cliff");
    assert!(ground.overlapping(&character.shape.at(Pose::from(end))).is_empty(), "it should stay out of the ground");
    println!(
        "\nIt climbed {:.2} m, and the cliff at x = {cliff} stopped it at x = {:.2}.",
        end.z - start.position.z,
        end.x
    );
    Ok(())
}

#[test]
fn the_hill_is_climbed_and_the_cliff_is_not() -> Result<(), Box<dyn Error>> {
    main()
}

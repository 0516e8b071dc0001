//! Runs the generators.

use carom_geom::Vec3;
use carom_sim::Motion;

use super::body::{Blueprint, State};
use super::fill::Fill;
use super::random::Random;
use super::{Context, Populated};
use crate::error::{Fault, Under, forbid};
use crate::format::{GeneratorDef, GridDef, NonNegative, PerAxis, RandomDef};
use crate::limits;

/// Refuses too many bodies before any is made.
pub(super) fn check_total(listed: usize, generators: &[GeneratorDef]) -> Result<(), Fault> {
    let mut total = listed as u128;
    for (index, def) in generators.iter().enumerate() {
        total += count(def);
        if total > limits::BODIES as u128 {
            let message = format!("this makes {total} bodies, and the limit is {}", limits::BODIES);
            return Err(Fault::at("count", message)
                .under(if def.grid.is_some() { "grid" } else { "fill" })
                .under(index));
        }
    }
    Ok(())
}

fn count(def: &GeneratorDef) -> u128 {
    match (&def.grid, &def.fill) {
        (Some(grid), _) => grid.count.0.iter().map(|count| u128::from(count.0)).product(),
        (None, Some(fill)) => fill.count.0.into(),
        (None, None) => 1,
    }
}

pub(super) fn generate(
    scene: &mut Populated,
    def: &GeneratorDef,
    mut random: Random,
    context: &Context,
) -> Result<(), Fault> {
    let blueprint = Blueprint::new(&def.body, context).under("body")?;
    let draws = def.random.unwrap_or_default();
    check_keys(def, &draws, blueprint.motion)?;
    let fill = def.fill.as_ref().map(|fill| Fill::new(fill, &blueprint.shape, &scene.world));
    let mut fill = fill.transpose().under("fill")?;
    for copy in 0..count(def) as usize {
        let mut state = blueprint.state;
        let turn = |random: &mut Random| if draws.orientation { random.orientation() } else { state.orientation };
        (state.position, state.orientation) = match &mut fill {
            Some(fill) => fill.next_place(&mut random, turn).under("fill")?,
            None => {
                (state.position + def.grid.as_ref().map_or(Vec3::zeros(), |grid| node(grid, copy)), turn(&mut random))
            }
        };
        perturb(&mut state, &draws, &mut random);
        let numbered = def.grid.is_some() || def.fill.is_some();
        let name = def.body.name.as_ref().map(|name| if numbered { format!("{name}{copy}") } else { name.clone() });
        scene.add(blueprint.place(&state), name.as_deref(), &blueprint.paint).under("body")?;
    }
    Ok(())
}

fn check_keys(def: &GeneratorDef, draws: &RandomDef, motion: Motion) -> Result<(), Fault> {
    if def.fill.is_some() {
        forbid(&[("grid", def.grid.is_some())], "cannot go with `fill`; give one or the other")?;
        let reason = "cannot go with `fill`, which chooses the positions";
        forbid(&[("position", def.body.position.is_some())], reason).under("body")?;
        forbid(&[("position", draws.position.is_some())], reason).under("random")?;
    }
    if draws.orientation {
        forbid(&[("orientation", def.body.orientation.is_some())], "cannot go with a random one").under("body")?;
    }
    if let Some(script) = &def.body.script {
        let reason = "are poses in the world, so every copy would be in the same place";
        forbid(&[("keyframes", script.keyframes.is_some())], reason).under("script").under("body")?;
    }
    if motion == Motion::Static || def.body.script.is_some() {
        let speeds = [
            ("velocity", draws.velocity.is_some()),
            ("speed", draws.speed.is_some()),
            ("angular_velocity", draws.angular_velocity.is_some()),
        ];
        forbid(&speeds, "does not apply to a static or scripted body").under("random")?;
    }
    Ok(())
}

/// The offset of a grid's node from its first.
fn node(grid: &GridDef, index: usize) -> Vec3 {
    let [nx, ny, _] = grid.count.0.map(|count| count.0 as usize);
    let steps = [index % nx, index / nx % ny, index / (nx * ny)].map(|steps| steps as f64);
    grid.spacing.each(|spacing| spacing.0).component_mul(&Vec3::from(steps))
}

fn perturb(state: &mut State, draws: &RandomDef, random: &mut Random) {
    let widths = |key: Option<PerAxis<NonNegative>>| key.map(|widths| widths.each(|width| width.0));
    if let Some(reach) = widths(draws.position) {
        state.position += random.in_box(-reach, reach);
    }
    if let Some(deviations) = widths(draws.velocity) {
        state.velocity += random.normal(deviations);
    }
    if let Some(speed) = draws.speed {
        state.velocity += speed.0 * random.direction();
    }
    if let Some(deviations) = widths(draws.angular_velocity) {
        state.angular_velocity += random.normal(deviations);
    }
}

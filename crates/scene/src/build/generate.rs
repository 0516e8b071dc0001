//! Runs the generators, or hands them to the world as streams.

use carom_sim::{Flow, Generator, InputError, Motion};

use super::body::Blueprint;
use super::{Context, Populated, body_fault};
use crate::error::{Fault, Under, forbid};
use crate::format::{FillDef, GeneratorDef, NonNegative, PerAxis, Positive, RandomDef, ScaleDef};
use crate::limits;

/// Refuses too many bodies or streams before any is made.
pub(super) fn check_total(listed: usize, generators: &[GeneratorDef]) -> Result<(), Fault> {
    if let Some((index, _)) = generators.iter().enumerate().filter(|it| it.1.rate.is_some()).nth(limits::STREAMS) {
        let message = format!("makes more than the limit of {} streams", limits::STREAMS);
        return Err(Fault::at("rate", message).under(index));
    }
    let mut total = listed as u128;
    for (index, def) in generators.iter().enumerate() {
        total += count_at_start(def);
        if total > limits::BODIES as u128 {
            let message = format!("this makes {total} bodies, and the limit is {}", limits::BODIES);
            return Err(Fault::at("count", message)
                .under(if def.grid.is_some() { "grid" } else { "fill" })
                .under(index));
        }
    }
    Ok(())
}

/// The bodies that a generator adds before the first step.
pub(super) fn count_at_start(def: &GeneratorDef) -> u128 {
    match (&def.grid, &def.fill) {
        _ if def.rate.is_some() => 0,
        (Some(grid), _) => grid.count.0.iter().map(|count| u128::from(count.0)).product(),
        (None, Some(fill)) => fill.count.unwrap_or_default().0.into(),
        (None, None) => 1,
    }
}

pub(super) fn generate(
    scene: &mut Populated,
    def: &GeneratorDef,
    seed: [u64; 2],
    context: &Context,
) -> Result<(), Fault> {
    let blueprint = Blueprint::new(&def.body, context).under("body")?;
    let none = RandomDef::default();
    let draws = def.random.as_ref().unwrap_or(&none);
    check_keys(def, draws, blueprint.motion)?;
    let body = def.body.name.iter().fold(blueprint.place(&blueprint.state), |body, name| body.name(name));
    let mut generator = with_draws(Generator::new(body).seed(seed[0], seed[1]), draws).under("random")?;
    if let Some(grid) = &def.grid {
        generator = generator.grid(grid.count.0.map(|count| count.0), grid.spacing.each(|spacing| spacing.0));
    }
    if let Some(fill) = &def.fill {
        generator = with_fill(generator, fill, def.rate.is_some(), scene.world.periodic()).under("fill")?;
    }
    match def.rate {
        Some(rate) => {
            scene.world.add_stream(generator, flow(rate, def.start, def.stop)).map_err(fault)?;
            scene.colors.add_stream(&blueprint.paint);
        }
        None => {
            let added = scene.world.generate(&generator).map_err(fault)?.len();
            scene.paint(added, &blueprint.paint);
        }
    }
    Ok(())
}

pub(super) fn flow(rate: Positive, start: Option<NonNegative>, stop: Option<NonNegative>) -> Flow {
    stop.iter().fold(Flow::new(rate.0).starting_at(start.unwrap_or_default().0), |flow, stop| flow.stopping_at(stop.0))
}

/// Puts a world's refusal under the generator's key that it concerns.
fn fault(error: InputError) -> Fault {
    match error.key() {
        Some("fill" | "rate" | "start" | "stop") => error.into(),
        Some("count" | "min" | "max" | "inside") => Fault::from(error).under("fill"),
        Some("scale") => Fault::from(error).under("random"),
        _ => body_fault(error).under("body"),
    }
}

fn check_keys(def: &GeneratorDef, draws: &RandomDef, motion: Motion) -> Result<(), Fault> {
    if def.rate.is_none() {
        forbid(
            &[("start", def.start.is_some()), ("stop", def.stop.is_some())],
            "applies only to a stream; give a `rate`",
        )?;
    }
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

fn with_fill(
    generator: Generator,
    def: &FillDef,
    is_stream: bool,
    periodic: [Option<[f64; 2]>; 3],
) -> Result<Generator, Fault> {
    let count = def.count.map(|count| count.0);
    if count.is_none() && !is_stream {
        return Err(Fault::new("missing key `count`"));
    }
    match (&def.inside, def.min, def.max) {
        (Some(name), min, max) => {
            forbid(
                &[("min", min.is_some()), ("max", max.is_some())],
                "cannot go with `inside`; give one or the other",
            )?;
            Ok(generator.fill_inside(count, name))
        }
        (None, Some(min), Some(max)) => Ok(generator.fill(count, min, max)),
        (None, None, None) => match periodic {
            [Some(x), Some(y), Some(z)] => Ok(generator.fill(count, [x[0], y[0], z[0]], [x[1], y[1], z[1]])),
            _ => Err(Fault::new("expected `min` and `max`, or `inside`")),
        },
        (None, min, _) => Err(Fault::new(format!("missing key `{}`", if min.is_none() { "min" } else { "max" }))),
    }
}

fn with_draws(mut generator: Generator, draws: &RandomDef) -> Result<Generator, Fault> {
    let widths = |key: Option<PerAxis<NonNegative>>| key.into_iter().map(|widths| widths.each(|width| width.0));
    generator = widths(draws.position).fold(generator, Generator::random_position);
    generator = widths(draws.velocity).fold(generator, Generator::random_velocity);
    generator = widths(draws.angular_velocity).fold(generator, Generator::random_angular_velocity);
    generator = draws.speed.iter().map(|speed| speed.0).fold(generator, Generator::random_speed);
    if draws.orientation {
        generator = generator.random_orientation();
    }
    Ok(match &draws.scale {
        None => generator,
        Some(ScaleDef::Range(ends)) => generator.scale_range(ends.0[0].0, ends.0[1].0),
        Some(ScaleDef::Table(table)) => {
            let values = &table.values.0;
            let weights = table
                .weights
                .as_ref()
                .map_or_else(|| vec![1.0; values.len()], |it| it.0.iter().map(|it| it.0).collect());
            if values.is_empty() {
                return Err(Fault::at("values", "expected at least one factor").under("scale"));
            }
            if weights.len() != values.len() {
                let message = format!("expected one for each of the {} values, found {}", values.len(), weights.len());
                return Err(Fault::at("weights", message).under("scale"));
            }
            generator.scale_table(values.iter().map(|value| value.0).zip(weights))
        }
    })
}

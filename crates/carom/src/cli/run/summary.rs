//! The summary of a run, for people.

use std::io::{self, Write};

use carom::{JointKind, Scene, World};

use super::{Stretch, moving};
use crate::cli::support::{counted, number, printable, table, vector};

/// With more moving bodies or joints than this, the summary only counts them.
const MOST_ROWS: usize = 12;

pub(super) fn write(out: &mut dyn Write, scene: &Scene, stretch: &Stretch) -> io::Result<()> {
    let world = scene.world_ref();
    if let Some(name) = scene.name() {
        writeln!(out, "{}", printable(name))?;
    }
    let (steps, impacts) =
        (counted(world.steps(), "step", "steps"), counted(world.impact_count(), "impact", "impacts"));
    writeln!(out, "{} s in {steps}, with {impacts}", number(world.time()))?;
    if world.fallbacks() > 0 {
        writeln!(
            out,
            "{}, where bodies were time-stepped, since their impacts were too many to follow",
            counted(world.fallbacks(), "fallback", "fallbacks")
        )?;
    }
    if world.max_penetration() > 0.0 {
        writeln!(out, "The deepest overlap was {} m", number(world.max_penetration()))?;
    }
    for (place, stream) in world.streams().iter().enumerate() {
        let (name, waiting) =
            (printable(stream.name().unwrap_or("a stream")), world.waiting_copies(place).unwrap_or(0));
        writeln!(out, "Copies of {name}: {} entered, and {waiting} wait for room", stream.entered())?;
    }
    ledger(out, world)?;
    if let Some(stress) = world.stress() {
        writeln!(out, "\nThe mean pressure was {} Pa", number(stress.trace() / 3.0))?;
    }
    bodies(out, world)?;
    joints(out, world)?;
    let wall = stretch.stepping.as_secs_f64();
    if stretch.steps > 0 && wall > 0.0 {
        let rough = |value: f64| number(format!("{value:.2e}").parse().unwrap_or(value));
        writeln!(out, "\nStepping took {} s, at {} times real time", rough(wall), rough(stretch.seconds / wall))?;
    }
    Ok(())
}

fn ledger(out: &mut dyn Write, world: &World) -> io::Result<()> {
    let energy = world.energy();
    let rows = [
        ("at the start", energy.initial),
        ("lost in impacts", energy.impact_loss),
        ("lost to friction", energy.friction_loss),
        ("put in", energy.work_in),
        ("numerical error", energy.numerical),
        ("at the end", energy.current),
    ];
    writeln!(out, "\nEnergy (J)")?;
    table(out, &rows.map(|(label, joules)| [label.to_owned(), number(joules)]))?;
    let momentum = world.momentum();
    let rows = [("linear (kg·m/s)", momentum.linear), ("angular (kg·m²/s)", momentum.angular)];
    writeln!(out, "\nMomentum")?;
    table(out, &rows.map(|(label, value)| [label.to_owned(), vector(value)]))
}

fn bodies(out: &mut dyn Write, world: &World) -> io::Result<()> {
    let (count, resting) = (moving(world).count(), moving(world).filter(|body| body.is_at_rest()).count());
    writeln!(out, "\n{}, {resting} at rest", counted(count as u64, "movable body", "movable bodies"))?;
    if count > MOST_ROWS {
        return Ok(());
    }
    let rows = moving(world).map(|body| {
        let motion =
            if body.is_at_rest() { "at rest".to_owned() } else { format!("at {} m/s", vector(body.velocity())) };
        [body.name().to_owned(), format!("{} m", vector(body.position())), motion]
    });
    table(out, &rows.collect::<Vec<_>>())
}

fn joints(out: &mut dyn Write, world: &World) -> io::Result<()> {
    let (count, broken) = (world.joints().count(), world.joints().filter(|joint| joint.is_broken()).count());
    if count > 0 {
        writeln!(out, "\n{}, {broken} broken", counted(count as u64, "joint", "joints"))?;
    }
    if count > MOST_ROWS {
        return Ok(());
    }
    let rows = world.joints().map(|joint| {
        let unit = match joint.kind() {
            JointKind::Hinge => Some("rad"),
            JointKind::Slider | JointKind::Rod | JointKind::Rope | JointKind::Spring => Some("m"),
            _ => None,
        };
        let place =
            unit.map(|unit| format!("at {} {unit}, {} {unit}/s", number(joint.position()), number(joint.speed())));
        let load = format!("bears {} N, {} N·m", number(joint.force().norm()), number(joint.torque().norm()));
        let load = if joint.is_broken() { "broken".to_owned() } else { load };
        [joint.name().to_owned(), joint.kind().name().to_owned(), load, place.unwrap_or_default()]
    });
    table(out, &rows.collect::<Vec<_>>())
}

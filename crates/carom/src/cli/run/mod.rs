//! `carom run`: simulate a scene and say what happened.

mod record;
mod report;
mod summary;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use carom::{Scene, World};

use self::record::{Files, Recorder};
pub(super) use self::record::{STATE_COLUMNS, state};
pub(super) use self::report::moving;
use super::support::{
    Failure, Interrupt, Outcome, Output, Outputs, SceneArgs, Status, note, number, print, print_json, progress,
};

const EXAMPLES: &str = "\
Examples:
  carom run ball.json
  carom run ball.json --json --trajectory path.csv --events impacts.jsonl
  carom run pile.json --until-rest --save settled.json
  carom run settled.json --duration 5";

/// Simulate a scene and say what happened
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
    /// Add `step_seconds`, the wall time spent stepping, to the JSON
    #[arg(long)]
    timing: bool,
    /// Assert the conservation laws at every impact
    #[arg(long)]
    check: bool,
    /// Stop as soon as every body is at rest
    #[arg(long)]
    until_rest: bool,
    #[command(flatten)]
    files: Files,
    /// Write the final state, from which `carom run` goes on bit for bit
    #[arg(long, value_name = "FILE.json")]
    save: Option<PathBuf>,
}

/// What this command added to the world's history.
struct Stretch {
    steps: u64,
    seconds: f64,
    stepping: Duration,
}

/// Why stepping ended.
enum End {
    Done,
    Interrupted,
    /// A record could not be written. The world is sound.
    Unrecorded(Failure),
    /// The world stopped within a step.
    Failed(Failure),
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut scene = args.scene.load_to_step()?;
    let interrupt = Interrupt::watch();
    let mut outputs = Outputs::new(scene.files());
    let mut recorder = Recorder::create(&args.files, &mut outputs)?;
    if scene.is_saved_state() {
        // A checkpoint is there to be replaced by the next.
        outputs.release(&args.scene.scene);
    }
    let save = args.save.as_deref().map(|path| outputs.create(path)).transpose()?;

    let steps = scene.steps();
    scene.world_mut().set_checks(args.check);
    let (stretch, end) = advance(scene.world_mut(), steps, args.until_rest, &mut recorder, &interrupt);
    let recorded = recorder.finish();
    if let End::Failed(failure) = end {
        recorded.unwrap_or_else(|also| note("error", also.message));
        if let Some(save) = save {
            note("warning", format!("{} was not written, since the last step did not end", save.path().display()));
        }
        return Err(failure);
    }
    let left = if matches!(end, End::Done) { 0 } else { steps - stretch.steps };
    let saved = save.map_or(Ok(()), |output| save_state(&mut scene, left, output));
    // A file that failed is no reason to keep the result from the user.
    let printed = if args.json {
        print_json(&report::Report::new(scene.world_ref(), args.timing.then_some(stretch.stepping)))
    } else {
        print(|out| summary::write(out, &scene, &stretch))
    };
    if let End::Unrecorded(failure) = end {
        saved.unwrap_or_else(|also| note("error", also.message));
        return Err(failure);
    }
    saved.and(recorded).and(printed)?;
    conclude(args, scene.world_ref(), &end)
}

fn advance(
    world: &mut World,
    steps: u64,
    until_rest: bool,
    recorder: &mut Recorder,
    interrupt: &Interrupt,
) -> (Stretch, End) {
    let (first_step, start) = (world.steps(), world.time());
    let mut stepping = Duration::ZERO;
    let bar = progress(steps, "steps");
    let mut all_steps = || {
        recorder.start(world).map_err(End::Unrecorded)?;
        for _ in 0..steps {
            if interrupt.is_raised() {
                return Err(End::Interrupted);
            }
            let clock = Instant::now();
            let stepped = world.step();
            stepping += clock.elapsed();
            let recorded = recorder.impacts(world);
            stepped.map_err(|error| End::Failed(error.into()))?;
            recorded.and_then(|()| recorder.states(world)).map_err(End::Unrecorded)?;
            bar.inc(1);
            if until_rest && world.is_at_rest() {
                break;
            }
        }
        Ok(())
    };
    let end = all_steps().err().unwrap_or(End::Done);
    (Stretch { steps: world.steps() - first_step, seconds: world.time() - start, stepping }, end)
}

/// A run that was cut short saves the time that is `left` as its duration, so that resuming it finishes it.
fn save_state(scene: &mut Scene, left: u64, output: Output) -> Outcome {
    if left > 0 {
        scene.set_timing(None, Some(left as f64 * scene.world_ref().dt()))?;
    }
    output.write_with(|out| scene.save(out))
}

fn conclude(args: &Args, world: &World, end: &End) -> Outcome {
    let time = number(world.time());
    if matches!(end, End::Interrupted) {
        let advice = match &args.save {
            Some(path) => format!("`carom run {}` finishes the run", path.display()),
            None => "with --save, a run can be resumed".to_owned(),
        };
        return Err(Failure::new(Status::Interrupted, format!("stopped at {time} s; {advice}")));
    }
    if args.until_rest && !world.is_at_rest() {
        note("warning", format!("bodies still move at {time} s, where the duration ends; --duration gives more time"));
    }
    Ok(())
}

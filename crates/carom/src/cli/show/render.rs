//! `carom render`: a picture, a strip of them, or a film.

use std::path::PathBuf;

use carom::Scene;
use carom::view::{Film, Recording, RenderOptions, ViewError};

use super::{
    Failure, Interrupt, Outcome, Output, Outputs, Subject, Take, check_extension, extension, failure_of, note, number,
    progress,
};

const EXAMPLES: &str = "\
Examples:
  carom render ball.json -o ball.png --time 1.5 --trails
  carom render ball.json -o strip.png --time 0,0.5,1 --size 400x300
  carom render ball.json -o ball.gif --time 0,2 --speed 0.5";

/// The recording's limit, in megabytes and more for each body, so that no body is ever left out of a picture.
const MEGABYTES: (f64, f64) = (300.0, 0.003);
const DEFAULT_FRAMES_PER_SECOND: f64 = 25.0;

/// Ray-trace a picture, a strip of pictures or a film, without a GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The picture (.png) or film (.gif) to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// For a picture, its time; several make a strip [default: the start]. For a film, FROM,TO [default: the whole run]
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', allow_negative_numbers = true)]
    time: Vec<f64>,
    /// Pixels in a picture, a frame or each panel of a strip
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "800x450", value_parser = size)]
    size: (u32, u32),
    /// Samples along each side of a pixel: 1 for a draft, 4 for print
    #[arg(long, value_name = "N", default_value_t = 2)]
    quality: u32,
    /// Draw the path that each body has taken
    #[arg(long)]
    trails: bool,
    /// Panels in each row of a strip [default: up to 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,
    /// A film's frames a second [default: 25]
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    /// Simulated seconds in each second of film: 0.1 is slow motion [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    speed: Option<f64>,
    #[command(flatten)]
    subject: Subject,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×', ',']);
    sides.and_then(|(x, y)| x.trim().parse().ok().zip(y.trim().parse().ok())).ok_or("expected a size such as 800x450")
}

enum Shot {
    Still(f64),
    Strip { columns: usize },
    Film(Film),
}

pub(crate) fn run(args: &Args) -> Outcome {
    check_extension(&args.output, &["png", "gif"])?;
    let options = RenderOptions::default().trails(args.trails).size(args.size.0, args.size.1);
    let options = options.and_then(|options| options.quality(args.quality)).map_err(Failure::input)?;
    let scene = args.subject.scene.load()?;
    let (shot, steps) = plan(args, &scene)?;
    let interrupt = Interrupt::watch();
    let mut output = Outputs::new(scene.files()).create(&args.output)?;

    let megabytes = (MEGABYTES.0 + MEGABYTES.1 * scene.world_ref().bodies().count() as f64).min(1e4).round();
    let Take { recording, ending } = args.subject.record(scene, steps, megabytes, &interrupt)?;
    ending?;
    recording.thinning().into_iter().for_each(|thinning| note("warning", thinning));
    let bar = progress(100, "percent drawn");
    let progress = |share: f64| {
        bar.set_position((100.0 * share) as u64);
        !interrupt.is_raised()
    };
    draw(args, &shot, &recording, options, &mut output, progress).map_err(|error| failure_of(error, &args.output))?;
    output.finish()
}

/// What to draw, and how many steps that needs.
fn plan(args: &Args, scene: &Scene) -> Outcome<(Shot, u64)> {
    let (start, dt) = (scene.world_ref().time(), scene.world_ref().dt());
    // A time that is a whole number of steps, but for rounding, needs no further step.
    let steps_to = |time: f64| ((time - start) / dt - 1e-7).ceil();
    let end = start + scene.steps() as f64 * dt;
    if let Some(time) = args.time.iter().find(|&&time| !(time >= start && time <= end.max(start + scene.duration()))) {
        let run = format!("the run is from {} to {} s, and --duration changes its end", number(start), number(end));
        return Err(Failure::input(format!("there is no time {time} s: {run}")));
    }
    let is_film = extension(&args.output) == "gif";
    if !is_film && (args.fps.is_some() || args.speed.is_some()) {
        return Err(Failure::input("--fps and --speed are for a film, whose name ends in .gif"));
    }
    if args.columns.is_some() && (is_film || args.time.len() < 2) {
        return Err(Failure::input("--columns is for a strip: a .png with several times, as in --time 0,1,2"));
    }
    let film = |from, to| {
        let film = Film::new(from, to, args.speed.unwrap_or(1.0), args.fps.unwrap_or(DEFAULT_FRAMES_PER_SECOND));
        film.map(Shot::Film).map_err(Failure::input)
    };
    let shot = match (is_film, args.time.as_slice()) {
        (true, []) => film(start, end)?,
        (true, &[from, to]) => film(from, to)?,
        (true, _) => return Err(Failure::input("a film takes two times, its first and last, as in --time 0,2")),
        (false, []) => Shot::Still(start),
        (false, &[time]) => Shot::Still(time),
        (false, times) => {
            Shot::Strip { columns: args.columns.map_or(if times.len() == 4 { 2 } else { 3 }, usize::from) }
        }
    };
    let last = args.time.iter().copied().reduce(f64::max).unwrap_or(if is_film { end } else { start });
    Ok((shot, steps_to(last) as u64))
}

fn draw(
    args: &Args,
    shot: &Shot,
    recording: &Recording,
    options: RenderOptions,
    out: &mut Output,
    progress: impl Fn(f64) -> bool + Sync,
) -> Result<(), ViewError> {
    match shot {
        Shot::Still(time) => recording.still(*time, options, progress)?.write_png(out),
        Shot::Strip { columns } => recording.strip(&args.time, *columns, options, progress)?.write_png(out),
        Shot::Film(film) => recording.write_gif(film, options, out, progress),
    }
}

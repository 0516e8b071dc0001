//! Loading a scene, and starting the threads that it needs.

use std::path::PathBuf;

use carom::Scene;

use super::{Failure, Outcome, note};

/// With fewer bodies than this, a step is over before another thread would wake.
const BODIES_WORTH_THREADS: usize = 32;
/// More would bury the first ones.
const MOST_WARNINGS: usize = 10;

/// The arguments of a command that simulates one scene.
#[derive(clap::Args)]
pub(crate) struct SceneArgs {
    /// A scene file, or a state that `run --save` wrote
    pub(crate) scene: PathBuf,
    /// The step, in place of the scene's
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    dt: Option<f64>,
    /// How long to run, in place of the scene's
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    duration: Option<f64>,
    #[command(flatten)]
    threads: Threads,
}

impl SceneArgs {
    /// Loads the scene, applies the flags and prints its warnings. Parallel work after this uses every core.
    pub(crate) fn load(&self) -> Outcome<Scene> {
        self.threads.start()?;
        self.prepare(Scene::load(&self.scene)?)
    }

    /// The same for a command that only steps, where a small scene needs no threads.
    pub(crate) fn load_to_step(&self) -> Outcome<Scene> {
        if self.threads.threads.is_some() {
            return self.load();
        }
        let scene = Scene::load(&self.scene)?;
        let is_small = scene.world_ref().bodies().nth(BODIES_WORTH_THREADS).is_none();
        // If loading has started a pool, or the system refuses one, the run is the same without this.
        let _ = start_pool(is_small.then_some(1));
        self.prepare(scene)
    }

    fn prepare(&self, mut scene: Scene) -> Outcome<Scene> {
        scene.set_timing(self.dt, self.duration).map_err(|error| Failure::input(format!("--{error}")))?;
        warn_about_start(&scene);
        Ok(scene)
    }
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// How many threads to use, which never changes a result [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Call this once, before any parallel work.
    pub(crate) fn start(&self) -> Outcome {
        start_pool(self.threads).map_err(|error| Failure::input(format!("cannot start the threads: {error}")))
    }
}

/// This thread joins the pool, so that handing out work costs no wake-up and one thread means no new one.
fn start_pool(threads: Option<u16>) -> Result<(), rayon::ThreadPoolBuildError> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).use_current_thread().build_global()
}

pub(crate) fn warn_about_start(scene: &Scene) {
    let file = scene.files().first().map(|file| format!("{}: ", file.display())).unwrap_or_default();
    let warnings = scene.warnings();
    for warning in warnings.iter().take(MOST_WARNINGS) {
        note("warning", format!("{file}{warning}"));
    }
    if warnings.len() > MOST_WARNINGS {
        note("warning", format!("{file}and {} more; `carom info --json` lists all", warnings.len() - MOST_WARNINGS));
    }
}

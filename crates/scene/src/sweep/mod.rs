//! One scene over many values and seeds, with a row of results for each run.
//!
//! ```
//! use carom_scene::Template;
//! use carom_scene::sweep::{Cell, Plan, Sweep};
//!
//! let template = Template::from_json(r#"{
//!     "duration": 1, "dt": 0.5,
//!     "bodies": [ { "name": "ball", "shape": { "type": "sphere", "radius": 0.1 } } ]
//! }"#)?;
//! let sweep = Sweep::new(template, Plan::default().set("gravity", ["[0, 0, -2]", "[0, 0, -4]"]))?;
//! let height = sweep.columns().iter().position(|name| name == "ball.z").unwrap();
//! // Another process or machine needs only these bytes and the number of a run.
//! let elsewhere = Sweep::from_bytes(&sweep.to_bytes())?;
//! assert_eq!(elsewhere.run(1, || false).unwrap().cells[height], Cell::Number(-2.0));
//! # Ok::<(), carom_scene::sweep::SweepError>(())
//! ```

mod measure;
mod plan;
mod row;
mod subjects;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::measure::{IMAGE_COLUMNS, JOINT_COLUMNS, STATE_COLUMNS, joint_state, state};
pub use self::plan::Plan;
pub use self::row::{Cell, Row, Status};
use crate::template::PackedTemplate;
use crate::{Scene, SceneError, Template, Warning};

/// How many combinations are looked at for what to report on, or before a sweep that none of them suits is refused.
const TRIAL_LOADS: u64 = 64;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Why a sweep cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// The scene loads with none of the values that were tried, as when a key is misspelt.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The plan has this key twice.
    #[error("`{0}` is set twice; give all its values in one list")]
    SetTwice(String),
    /// The plan has no value for this key.
    #[error("`{0}` has no values")]
    NoValues(String),
    /// The plan has more than [`Plan::MOST_RUNS`].
    #[error("the sweep has more runs than the limit of {}", Plan::MOST_RUNS)]
    TooManyRuns,
    /// The plan asks for a body of this name.
    #[error("the scene has no body `{0}`; `carom info` lists them")]
    UnknownBody(String),
    /// The plan asks for a joint of this name.
    #[error("the scene has no joint `{0}`; `carom info` lists them")]
    UnknownJoint(String),
    /// The bytes are not from this release's [`Sweep::to_bytes`].
    #[error("this is not a sweep that Carom {RELEASE} packed; use the same release on every machine")]
    Foreign,
}

/// The runs of a [`Plan`] on a [`Template`]. They are numbered from 0, and any thread may do any of them.
#[derive(Debug)]
pub struct Sweep {
    template: Template,
    /// With what to report on filled in.
    plan: Plan,
    fingerprint: String,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
struct PackedSweep {
    release: String,
    template: PackedTemplate,
    plan: Plan,
    fingerprint: String,
}

impl Sweep {
    /// Checks the plan against the scene. A bad value fails only its own runs, but a misspelt key is refused here.
    pub fn new(template: Template, mut plan: Plan) -> Result<Self, SweepError> {
        plan.check()?;
        let asked = plan.clone();
        let mut others = trials(&asked).filter_map(|run| load(&template, &asked, run).ok());
        let sample = load(&template, &plan, 0).or_else(|error| others.next().ok_or(error))?;
        subjects::choose(&sample, others, &mut plan)?;
        let mut warnings = sample.warnings();
        if plan.varies_seed() && !sample.is_random() {
            warnings.insert(0, Warning::IdleSeed);
        }
        plan.settings().for_each(|(key, value)| template.include_files(key, value));
        let fingerprint = fingerprint(&template, &plan);
        Ok(Self { template, plan, fingerprint, warnings })
    }

    /// How many runs there are.
    pub fn runs(&self) -> u64 {
        self.plan.runs()
    }

    /// The names of a row's cells: `run`, the keys, `status`, the results, `error` and `fingerprint`.
    pub fn columns(&self) -> Vec<String> {
        let start = ["run"].into_iter().chain(self.plan.keys()).chain(["status"]).map(String::from);
        start.chain(measure::columns(&self.plan)).chain(["error", "fingerprint"].map(String::from)).collect()
    }

    /// The cells that a run's row starts with, up to its status: its number, and its value for each key.
    pub fn label(&self, run: u64) -> Vec<Cell> {
        std::iter::once(Cell::Count(run)).chain(self.plan.values(run).into_iter().map(Cell::Setting)).collect()
    }

    /// A hash of all that decides a run's result beside its own values: the scene, its files and the release.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The scene's own file, and the meshes and height maps of all runs.
    pub fn files(&self) -> Vec<PathBuf> {
        self.template.files()
    }

    /// What is odd about the plan, or about the start of one of its runs.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Does one run. A run that fails still gets a row, which says why.
    ///
    /// `stop` is asked before each step. `None` if it said yes, or if there is no such run.
    pub fn run(&self, run: u64, stop: impl Fn() -> bool) -> Option<Row> {
        if run >= self.runs() {
            return None;
        }
        let attempt = || {
            // Without the file's name, so that the row is the same wherever the scene lies.
            let cause = |error: SceneError| format!("{}: {}", error.key().unwrap_or("scene"), error.message());
            let scene = load(&self.template, &self.plan, run).map_err(|error| (Status::Invalid, cause(error)))?;
            measure::run(scene, &self.plan, &stop).map_err(|error| (Status::Failed, error.to_string()))
        };
        let (status, results, error) = match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(results)) => (Status::Ok, results?, Cell::Empty),
            Ok(Err((status, error))) => (status, Vec::new(), Cell::Text(error)),
            Err(_) => (Status::Failed, Vec::new(), Cell::Text("the engine panicked, which is a fault in Carom".into())),
        };
        Some(self.row(run, status, results, error))
    }

    /// The row of a run that was lost, as when the process that had it died.
    pub fn lost(&self, run: u64, cause: impl Into<String>) -> Row {
        self.row(run, Status::Failed, Vec::new(), Cell::Text(cause.into()))
    }

    fn row(&self, run: u64, status: Status, results: Vec<Cell>, error: Cell) -> Row {
        let mut cells = self.label(run);
        cells.push(Cell::Text(status.word().to_owned()));
        cells.extend(results);
        cells.resize(self.columns().len() - 2, Cell::Empty);
        cells.extend([error, Cell::Text(self.fingerprint.clone())]);
        Row { status, cells }
    }

    /// The sweep with its scene and all its files, to send to a process that shares no disk with this one.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (plan, fingerprint) = (self.plan.clone(), self.fingerprint.clone());
        let packed = PackedSweep { release: RELEASE.to_owned(), template: self.template.pack(), plan, fingerprint };
        serde_json::to_vec(&packed).expect("it holds only text and numbers")
    }

    /// The sweep that [`to_bytes`](Self::to_bytes) packed, without its warnings. It gives the same rows and reads no file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SweepError> {
        let packed = serde_json::from_slice(bytes).ok().filter(|packed: &PackedSweep| packed.release == RELEASE);
        let PackedSweep { template, plan, fingerprint, .. } = packed.ok_or(SweepError::Foreign)?;
        plan.check()?;
        Ok(Self { template: Template::unpack(template)?, plan, fingerprint, warnings: Vec::new() })
    }
}

fn load(template: &Template, plan: &Plan, run: u64) -> Result<Scene, SceneError> {
    // The expectations are for the scene as it is written, and their times may not suit another `dt` or `duration`.
    template.with(plan.keys().zip(plan.values(run).iter().map(String::as_str)).chain([("expect", "[]")]))
}

/// Some runs after the first, spread evenly over the combinations.
fn trials(plan: &Plan) -> impl Iterator<Item = u64> {
    let (trials, last) = (TRIAL_LOADS.min(plan.combinations()), plan.combinations() - 1);
    (1..trials).map(move |trial| trial * last / (trials - 1))
}

/// FNV-1a.
fn fingerprint(template: &Template, plan: &Plan) -> String {
    let settings = format!("{RELEASE} {}", plan.until_rest).into_bytes();
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    // The letter keeps a spreadsheet from reading it as a number.
    format!("h{:016x}", settings.into_iter().chain(template.bytes()).fold(0xcbf2_9ce4_8422_2325, mix))
}

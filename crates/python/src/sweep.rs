//! The runs of a sweep. `carom.sweep` shares them out.

use std::sync::atomic::{AtomicU64, Ordering};

use carom::sweep::{self, Cell, Plan, Row};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};

use crate::convert::call;
use crate::error::Result;
use crate::load::{Source, warn_of};
use crate::threads;

#[pyclass(module = "carom._carom", frozen)]
pub(crate) struct Sweep(sweep::Sweep);

impl Sweep {
    fn dicts<'py>(&self, py: Python<'py>, rows: impl IntoIterator<Item = Row>) -> Result<Vec<Bound<'py, PyDict>>> {
        let columns: Vec<_> = self.0.columns().iter().map(|name| PyString::new(py, name)).collect();
        let dict = |row: Row| {
            let dict = PyDict::new(py);
            for (column, cell) in columns.iter().zip(row.cells) {
                let value = match cell {
                    Cell::Empty => py.None().into_bound(py),
                    Cell::Flag(flag) => flag.into_bound_py_any(py)?,
                    Cell::Count(count) => count.into_bound_py_any(py)?,
                    Cell::Number(number) => number.into_bound_py_any(py)?,
                    Cell::Setting(json) => call(py, "from_json", (json,))?,
                    Cell::Text(text) => text.into_bound_py_any(py)?,
                };
                dict.set_item(column, value)?;
            }
            Ok(dict)
        };
        rows.into_iter().map(dict).collect()
    }
}

#[pymethods]
impl Sweep {
    /// `axes` are keys with their values as JSON, and `seeds` are the first and the last.
    #[new]
    fn new(
        py: Python,
        source: Source,
        axes: Vec<(String, Vec<String>)>,
        seeds: Option<(u64, u64)>,
        bodies: Vec<String>,
        joints: Vec<String>,
        until_rest: bool,
    ) -> Result<Self> {
        let mut plan = Plan::default().bodies(bodies).joints(joints).until_rest(until_rest);
        plan = seeds.into_iter().fold(plan, |plan, (first, last)| plan.seeds(first..=last));
        plan = axes.into_iter().fold(plan, |plan, (key, values)| plan.set(key, values));
        let sweep = threads::alone(py, || Result::Ok(sweep::Sweep::new(source.template()?, plan)?))?;
        warn_of(py, sweep.warnings())?;
        Ok(Self(sweep))
    }

    #[staticmethod]
    fn from_bytes(py: Python, packed: &[u8]) -> Result<Self> {
        Ok(Self(threads::alone(py, || sweep::Sweep::from_bytes(packed))?))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &py.detach(|| self.0.to_bytes()))
    }

    #[getter]
    fn runs(&self) -> u64 {
        self.0.runs()
    }

    /// The rows of the runs from `start` up to `stop`, made on all threads or on one.
    fn rows<'py>(&self, py: Python<'py>, start: u64, stop: u64, all_threads: bool) -> Result<Vec<Bound<'py, PyDict>>> {
        let pool = if all_threads { threads::shared_pool(py) } else { threads::new_pool(1) }?;
        let next = AtomicU64::new(start);
        let parts = threads::interruptible(py, &pool, |give_up| {
            rayon::broadcast(|_| {
                let due = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let due = due.take_while(|&run| run < stop && !give_up());
                due.map_while(|run| Some((run, self.0.run(run, give_up)?))).collect::<Vec<_>>()
            })
        })?;
        let mut rows: Vec<_> = parts.into_iter().flatten().collect();
        rows.sort_unstable_by_key(|(run, _)| *run);
        self.dicts(py, rows.into_iter().map(|(_, row)| row))
    }

    /// The row of a run whose task was lost, in a list.
    fn lost<'py>(&self, py: Python<'py>, run: u64, cause: String) -> Result<Vec<Bound<'py, PyDict>>> {
        self.dicts(py, [self.0.lost(run, cause)])
    }
}

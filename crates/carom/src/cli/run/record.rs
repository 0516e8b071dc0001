//! The files that a run streams as it goes.

use std::path::PathBuf;

use carom::{BodyRef, Vec3, World};
use serde::Serialize;

use super::moving;
use crate::cli::support::{Outcome, Output, Outputs, cell, name_of, unwritable, write_json};

pub(crate) const STATE_COLUMNS: [&str; 13] =
    ["x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz"];
const LEDGER_COLUMNS: &str = "time,kinetic,potential,total,impact_loss,friction_loss,work_in,numerical,\
    px,py,pz,lx,ly,lz,impacts,fallbacks";
const FORCE_COLUMNS: &str = "time,a,b,x,y,z,nx,ny,nz,fx,fy,fz,tx,ty,tz";

/// In the order of [`STATE_COLUMNS`].
pub(crate) fn state(body: &BodyRef) -> [f64; 13] {
    let (p, q, v, w) = (body.position(), body.orientation(), body.velocity(), body.angular_velocity());
    [p.x, p.y, p.z, q.w, q.i, q.j, q.k, v.x, v.y, v.z, w.x, w.y, w.z]
}

#[derive(clap::Args)]
pub(super) struct Files {
    /// Write the state of each moving body at each step
    #[arg(long, value_name = "FILE.csv")]
    trajectory: Option<PathBuf>,
    /// Write a line for each impact
    #[arg(long, value_name = "FILE.jsonl")]
    events: Option<PathBuf>,
    /// Write the energy and momentum at each step
    #[arg(long, value_name = "FILE.csv")]
    ledger: Option<PathBuf>,
    /// Write the force in each lasting contact at each step
    #[arg(long, value_name = "FILE.csv")]
    forces: Option<PathBuf>,
    /// Write the CSV files at every Nth step only
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
}

type Table = csv::Writer<Output>;
/// Writes the rows of one moment.
type Rows = fn(&mut Table, &World) -> csv::Result<()>;

pub(super) struct Recorder {
    tables: Vec<(Table, Rows)>,
    events: Option<Output>,
    every: u64,
}

impl Recorder {
    pub(super) fn create(files: &Files, outputs: &mut Outputs) -> Outcome<Self> {
        let kinds: [(_, _, Rows); 3] = [
            (&files.trajectory, format!("time,body,{}", STATE_COLUMNS.join(",")), trajectory),
            (&files.ledger, LEDGER_COLUMNS.to_owned(), ledger),
            (&files.forces, FORCE_COLUMNS.to_owned(), forces),
        ];
        let mut tables = Vec::new();
        for (path, header, rows) in kinds {
            if let Some(path) = path {
                let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(outputs.create(path)?);
                table.write_record(header.split(',')).map_err(|error| unwritable(path, error))?;
                tables.push((table, rows));
            }
        }
        let events = files.events.as_deref().map(|path| outputs.create(path)).transpose()?;
        Ok(Self { tables, events, every: files.every })
    }

    pub(super) fn start(&mut self, world: &World) -> Outcome {
        for index in 0..self.tables.len() {
            let (table, rows) = &mut self.tables[index];
            if let Err(error) = rows(table, world) {
                // A file with a gap must not replace a good one.
                return Err(unwritable(self.tables.remove(index).0.get_ref().path(), error));
            }
        }
        Ok(())
    }

    /// Steps count from time 0, so a resumed run keeps the rhythm.
    pub(super) fn states(&mut self, world: &World) -> Outcome {
        if world.steps().is_multiple_of(self.every) { self.start(world) } else { Ok(()) }
    }

    pub(super) fn impacts(&mut self, world: &World) -> Outcome {
        let Some(mut output) = self.events.take() else { return Ok(()) };
        for impact in world.impacts() {
            let event = Event {
                time: impact.time,
                a: name_of(world, impact.a),
                b: name_of(world, impact.b),
                point: impact.point,
                normal: impact.normal,
                approach_speed: impact.approach_speed,
                impulse: impact.impulse,
                energy_loss: impact.energy_loss,
            };
            write_json(&mut output, &event).map_err(|error| unwritable(output.path(), error))?;
        }
        self.events = Some(output);
        Ok(())
    }

    /// Finishes every file that it can, and gives the first failure.
    pub(super) fn finish(self) -> Outcome {
        let mut outcome = self.events.map_or(Ok(()), Output::finish);
        for (table, _) in self.tables {
            let path = table.get_ref().path().to_owned();
            let output = table.into_inner().map_err(|error| unwritable(&path, error.error()));
            outcome = outcome.and(output.and_then(Output::finish));
        }
        outcome
    }
}

#[derive(Serialize)]
struct Event<'a> {
    time: f64,
    a: &'a str,
    b: &'a str,
    point: Vec3,
    normal: Vec3,
    approach_speed: f64,
    impulse: Vec3,
    energy_loss: f64,
}

fn trajectory(table: &mut Table, world: &World) -> csv::Result<()> {
    moving(world).try_for_each(|body| table.serialize((world.time(), cell(body.name()), state(&body))))
}

fn ledger(table: &mut Table, world: &World) -> csv::Result<()> {
    let (e, momentum) = (world.energy(), world.momentum());
    let energy = [e.kinetic, e.potential, e.current, e.impact_loss, e.friction_loss, e.work_in, e.numerical];
    table.serialize((world.time(), energy, momentum.linear, momentum.angular, world.impact_count(), world.fallbacks()))
}

fn forces(table: &mut Table, world: &World) -> csv::Result<()> {
    world.contact_forces().iter().try_for_each(|contact| {
        let names = [contact.a, contact.b].map(|id| cell(name_of(world, id)));
        table.serialize((world.time(), names, contact.point, contact.normal, contact.force, contact.torque))
    })
}

//! The files that a run streams as it goes.

use std::io::Write;
use std::path::PathBuf;

use carom::sweep::{IMAGE_COLUMNS, JOINT_COLUMNS, STATE_COLUMNS, joint_state, state};
use carom::{Gauge, Measures, Vec3, World};

use super::paraview::ParaView;
use super::selection::Selection;
use super::xyz::Xyz;
use super::{events, is_periodic};
use crate::cli::support::{
    Failure, Outcome, Output, Outputs, cell, extension, name_of, note, parse_vector, unwritable,
};

const LEDGER_COLUMNS: &str = "time,kinetic,potential,total,impact_loss,friction_loss,work_in,numerical,\
    px,py,pz,lx,ly,lz,impacts,fallbacks";
const FORCE_COLUMNS: &str = "time,a,b,x,y,z,nx,ny,nz,fx,fy,fz,tx,ty,tz";
const REACTION_COLUMNS: &str = "time,body,jx,jy,jz,lx,ly,lz";

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("of_bodies").args(["trajectory", "events", "forces", "reactions", "joints"]).multiple(true))]
pub(super) struct Files {
    /// Write the state of each moving body at each step: as CSV, as extended XYZ (.xyz) or for ParaView (.pvd)
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// Write a line for each impact, each joint that breaks, and each body that enters or leaves a sensor
    #[arg(long, value_name = "FILE.jsonl")]
    events: Option<PathBuf>,
    /// Write the energy and momentum at each step
    #[arg(long, value_name = "FILE.csv")]
    ledger: Option<PathBuf>,
    /// Write the force in each lasting contact at the instant when each step ends. For a mean load, see --reactions
    #[arg(long, value_name = "FILE.csv")]
    forces: Option<PathBuf>,
    /// Write the impulse on each static and kinematic body since time 0, at each step
    #[arg(long, value_name = "FILE.csv")]
    reactions: Option<PathBuf>,
    /// Write the position, speed, force and torque of each joint at each step
    #[arg(long, value_name = "FILE.csv")]
    joints: Option<PathBuf>,
    /// Write the granular temperature, packing fraction, contacts for each body, rate of impacts and stress at each step
    #[arg(long, value_name = "FILE.csv")]
    measures: Option<PathBuf>,
    /// Take the measures of the bodies between these two corners
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = parse_region, allow_hyphen_values = true)]
    #[arg(requires = "measures")]
    region: Option<[Vec3; 2]>,
    /// Write all but the events at every Nth step only
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Limit the trajectory, events, forces, reactions and joints to those of this body. May be repeated
    #[arg(long, value_name = "NAME", requires = "of_bodies")]
    body: Vec<String>,
}

/// A record that grows by one moment at a time.
pub(super) trait Series {
    fn append(&mut self, world: &World, selection: &Selection) -> Outcome;
    fn flush(&mut self) -> Outcome;
    fn finish(self: Box<Self>) -> Outcome;
}

type Table = csv::Writer<Output>;
/// Writes the rows of one moment.
trait Rows: FnMut(&mut Table, &World, &Selection) -> csv::Result<()> + 'static {}
impl<F: FnMut(&mut Table, &World, &Selection) -> csv::Result<()> + 'static> Rows for F {}

struct Csv<R>(Table, R);

impl<R: Rows> Csv<R> {
    fn start(output: Output, header: &str, rows: R) -> Outcome<Box<dyn Series>> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(output);
        table.write_record(header.split(',')).map_err(|error| unwritable(table.get_ref().path(), error))?;
        Ok(Box::new(Self(table, rows)))
    }
}

impl<R: Rows> Series for Csv<R> {
    fn append(&mut self, world: &World, selection: &Selection) -> Outcome {
        self.1(&mut self.0, world, selection).map_err(|error| unwritable(self.0.get_ref().path(), error))
    }

    fn flush(&mut self) -> Outcome {
        self.0.flush().map_err(|error| unwritable(self.0.get_ref().path(), error))
    }

    fn finish(self: Box<Self>) -> Outcome {
        let path = self.0.get_ref().path().to_owned();
        self.0.into_inner().map_err(|error| unwritable(&path, error.error()))?.finish()
    }
}

pub(super) struct Recorder {
    series: Vec<Box<dyn Series>>,
    events: Option<Output>,
    selection: Selection,
    every: u64,
}

impl Recorder {
    pub(super) fn create(files: &Files, world: &World, outputs: &mut Outputs) -> Outcome<Self> {
        let selection = Selection::new(world, &files.body)?;
        let mut series: Vec<Box<dyn Series>> = Vec::new();
        if let Some(path) = &files.trajectory {
            series.push(match extension(path).as_str() {
                "xyz" | "extxyz" => Box::new(Xyz(outputs.create(path)?)),
                "pvd" => Box::new(ParaView::create(path, outputs)?),
                _ => {
                    let images = if is_periodic(world) { &IMAGE_COLUMNS[..] } else { &[] };
                    let header = [&["time", "body"], &STATE_COLUMNS[..], images].concat().join(",");
                    Csv::start(outputs.create(path)?, &header, trajectory)?
                }
            });
        }
        let gauge = files.region.map_or(Ok(Gauge::default()), |[min, max]| Gauge::within(world, min, max));
        let gauge = gauge.map_err(|error| Failure::input(format!("--{error}")))?;
        let tables: [(_, String, Box<dyn Rows>); 5] = [
            (&files.ledger, LEDGER_COLUMNS.into(), Box::new(ledger)),
            (&files.forces, FORCE_COLUMNS.into(), Box::new(forces)),
            (&files.reactions, REACTION_COLUMNS.into(), Box::new(reactions)),
            (&files.joints, format!("time,joint,{},broken", JOINT_COLUMNS.join(",")), Box::new(joints)),
            (&files.measures, format!("time,bodies,{}", Measures::COLUMNS.join(",")), Box::new(measures(gauge))),
        ];
        for (path, header, rows) in tables {
            if let Some(path) = path {
                series.push(Csv::start(outputs.create(path)?, &header, rows)?);
            }
        }
        let events = files.events.as_deref().map(|path| outputs.create(path)).transpose()?;
        Ok(Self { series, events, selection, every: files.every })
    }

    fn each(&mut self, act: impl Fn(&mut dyn Series, &Selection) -> Outcome) -> Outcome {
        for index in 0..self.series.len() {
            // A file with a gap must not replace a good one.
            act(&mut *self.series[index], &self.selection).inspect_err(|_| drop(self.series.remove(index)))?;
        }
        Ok(())
    }

    pub(super) fn start(&mut self, world: &World) -> Outcome {
        self.each(|series, selection| series.append(world, selection))
    }

    /// Steps count from time 0, so a resumed run keeps the rhythm.
    pub(super) fn states(&mut self, world: &World) -> Outcome {
        if world.steps().is_multiple_of(self.every) { self.start(world) } else { Ok(()) }
    }

    /// Writes out what is held in memory, so that the drafts reach at least as far as a checkpoint.
    pub(super) fn flush(&mut self) -> Outcome {
        if let Some(mut output) = self.events.take() {
            output.flush().map_err(|error| unwritable(output.path(), error))?;
            self.events = Some(output);
        }
        self.each(|series, _| series.flush())
    }

    pub(super) fn events(&mut self, world: &World) -> Outcome {
        self.selection.awaited.retain(|name| !world.has_had(name));
        let Some(mut output) = self.events.take() else { return Ok(()) };
        events::write(&mut output, world, &self.selection).map_err(|error| unwritable(output.path(), error))?;
        self.events = Some(output);
        Ok(())
    }

    /// Finishes every file that it can, and gives the first failure.
    pub(super) fn finish(self) -> Outcome {
        for name in &self.selection.awaited {
            note("warning", format!("--body: `{name}` never entered, so no record has it"));
        }
        let events = self.events.map_or(Ok(()), Output::finish);
        self.series.into_iter().map(Series::finish).fold(events, Outcome::and)
    }
}

fn trajectory(table: &mut Table, world: &World, selection: &Selection) -> csv::Result<()> {
    let image_columns = if is_periodic(world) { IMAGE_COLUMNS.len() } else { 0 };
    selection.bodies(world).try_for_each(|body| {
        table.serialize((world.time(), cell(body.name()), state(&body), &body.image()[..image_columns]))
    })
}

fn joints(table: &mut Table, world: &World, selection: &Selection) -> csv::Result<()> {
    let mut chosen = world.joints().filter(|joint| selection.has_joint(joint.id()));
    chosen.try_for_each(|it| table.serialize((world.time(), cell(it.name()), joint_state(&it), it.is_broken())))
}

fn measures(mut gauge: Gauge) -> impl Rows {
    move |table: &mut Table, world: &World, _: &Selection| {
        let measures = gauge.read(world);
        table.serialize((world.time(), measures.bodies, measures.numbers()))
    }
}

fn parse_region(text: &str) -> Result<[Vec3; 2], &'static str> {
    let (min, max) = text.split_once(':').ok_or("expected two corners, such as 0,0,0:1,1,0.5")?;
    Ok([parse_vector(min)?, parse_vector(max)?])
}

fn ledger(table: &mut Table, world: &World, _: &Selection) -> csv::Result<()> {
    let (e, momentum) = (world.energy(), world.momentum());
    let energy = [e.kinetic, e.potential, e.current, e.impact_loss, e.friction_loss, e.work_in, e.numerical];
    table.serialize((world.time(), energy, momentum.linear, momentum.angular, world.impact_count(), world.fallbacks()))
}

fn forces(table: &mut Table, world: &World, selection: &Selection) -> csv::Result<()> {
    world.contact_forces().iter().filter(|contact| selection.has_either(world, contact.a, contact.b)).try_for_each(
        |contact| {
            let names = [contact.a, contact.b].map(|id| cell(name_of(world, id)));
            table.serialize((world.time(), names, contact.point, contact.normal, contact.force, contact.torque))
        },
    )
}

fn reactions(table: &mut Table, world: &World, selection: &Selection) -> csv::Result<()> {
    world.reactions().iter().filter(|it| selection.has_either(world, it.body, it.body)).try_for_each(|it| {
        table.serialize((world.time(), cell(name_of(world, it.body)), it.impulse, it.angular_impulse))
    })
}

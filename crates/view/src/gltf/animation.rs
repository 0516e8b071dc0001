//! Samples paths for linear interpolation, which every importer plays alike. Each key, and so each impact, is a sample.

use std::ops::Range;

use carom_geom::{Pose, Vec3};
use nalgebra::Vector4;
use serde_json::{Value, json};

use super::file::File;
use crate::Recording;
use crate::mesh::single;
use crate::record::Track;
use crate::stage::{Stage, Strand};

/// How far a chord may be from the true path, as a share of the body's size.
const CHORD_ERROR: f64 = 0.005;
/// Radians between samples. Players take the shorter way round, so it must be well under π.
const GREATEST_TURN: f64 = 1.5;
/// A time, a position and a quaternion.
const SAMPLE_BYTES: f64 = 32.0;

pub(super) struct Animation<'a> {
    recording: &'a Recording,
    pub origin: Vec3,
    /// The share of the wanted samples between keys that there is room for.
    density: f64,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl<'a> Animation<'a> {
    pub(super) fn new(stage: &Stage<'a>, origin: Vec3) -> Self {
        let recording = stage.recording;
        let held = stage.strands.iter().flat_map(|strand| tracks_of(recording, strand));
        let tracks = recording.actors.iter().map(|actor| &actor.track).chain(held);
        let wanted: f64 = tracks.flat_map(samples_within_legs).sum();
        // The keys themselves take under a quarter of the limit.
        let room = 0.5e6 * recording.budget.megabytes / SAMPLE_BYTES;
        Self { recording, origin, density: room / wanted.max(room), samplers: Vec::new(), channels: Vec::new() }
    }

    pub(super) fn thinning(&self) -> Option<String> {
        let percent = (100.0 * self.density).floor();
        (self.density < 1.0).then(|| format!("arcs and spin have {percent}% of the samples that they need"))
    }

    /// Moves a node along a track, unless the track stands still.
    pub(super) fn add(&mut self, file: &mut File, node: usize, track: &Track) {
        self.add_poses(file, node, self.samples(track));
    }

    /// The times at which either end of a strand is sampled, in order. There is at least one.
    pub(super) fn times_of(&self, strand: &Strand) -> Vec<f64> {
        let samples = tracks_of(self.recording, strand).flat_map(|track| self.samples(track));
        let mut times: Vec<f64> = samples.map(|(time, _)| time).chain([self.recording.start]).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Returns the node, or if it is not always there, a parent that has no size while it is not.
    pub(super) fn show_during(&mut self, file: &mut File, node: usize, life: &Range<f64>) -> usize {
        let Recording { start, end, .. } = *self.recording;
        if life.contains(&start) && life.contains(&end) {
            return node;
        }
        let size = |time: f64| Vec3::repeat(f64::from(life.contains(&time)));
        let parent = file.add("nodes", &json!({ "children": [node], "scale": single(size(start)) }));
        let times = [start, life.start, life.end].into_iter().filter(|time| (start..=end).contains(time));
        self.add_scales(file, parent, "STEP", times.map(|time| (time, size(time))).collect());
        parent
    }

    pub(super) fn add_scales(&mut self, file: &mut File, node: usize, interpolation: &str, scales: Vec<(f64, Vec3)>) {
        let rounded = |(time, scale): (f64, Vec3)| ([(time - self.recording.start) as f32], single(scale));
        let mut scales: Vec<_> = scales.into_iter().map(rounded).collect();
        // Of those that round to one time, the last counts.
        scales.reverse();
        scales.dedup_by_key(|it| it.0);
        let (times, scales): (Vec<_>, Vec<_>) = scales.into_iter().rev().unzip();
        if scales.iter().any(|scale| *scale != scales[0]) {
            let (input, output) = (file.add_samples(&times), file.add_samples(&scales));
            self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": "scale" } }));
            self.samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
    }

    pub(super) fn add_poses(&mut self, file: &mut File, node: usize, poses: Vec<(f64, Pose)>) {
        let (mut times, mut positions, mut turns) = (Vec::new(), Vec::new(), Vec::<[f32; 4]>::new());
        for (time, pose) in poses {
            // Times must rise even after rounding.
            let time = [(time - self.recording.start) as f32];
            if times.last() == Some(&time) {
                continue;
            }
            let turn = pose.rotation.coords.normalize().cast::<f32>();
            let is_flipped = turns.last().is_some_and(|&last| turn.dot(&Vector4::from(last)) < 0.0);
            times.push(time);
            positions.push(single(pose.translation.vector - self.origin));
            turns.push(if is_flipped { -turn } else { turn }.into());
        }
        let moves = positions.iter().any(|position| *position != positions[0]);
        let spins = turns.iter().any(|turn| *turn != turns[0]);
        if !moves && !spins {
            return;
        }
        let input = file.add_samples(&times);
        let translation = moves.then(|| ("translation", file.add_samples(&positions)));
        let rotation = spins.then(|| ("rotation", file.add_samples(&turns)));
        for (path, output) in translation.into_iter().chain(rotation) {
            self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
            self.samplers.push(json!({ "input": input, "output": output }));
        }
    }

    fn samples(&self, track: &Track) -> Vec<(f64, Pose)> {
        let mut samples = vec![(track.keys()[0].time, track.keys()[0].pose())];
        for (pair, wanted) in track.keys().windows(2).zip(samples_within_legs(track)) {
            let (leg, pieces) = (pair[0].toward(&pair[1]), (wanted * self.density) as u32 + 1);
            let times = (1..pieces).map(|piece| pair[0].time + leg.span * f64::from(piece) / f64::from(pieces));
            samples.extend(times.map(|time| (time, leg.pose_at(time))));
            samples.push((pair[1].time, pair[1].pose()));
        }
        if track.cell.axes().next().is_some() { self.wrapped(track, &samples) } else { samples }
    }

    /// Brings samples into a periodic box. At each face, two more are as close in time as the file can hold them.
    fn wrapped(&self, track: &Track, samples: &[(f64, Pose)]) -> Vec<(f64, Pose)> {
        let (start, mut wrapped) = (self.recording.start, vec![(samples[0].0, track.pose_at(samples[0].0))]);
        let mut before = track.cell.laps(samples[0].1.translation.vector);
        for pair in samples.windows(2) {
            let [from, to] = [0, 1].map(|end| pair[end].1.translation.vector);
            for (shares, laps) in track.cell.cut(from, to) {
                let [(time, first), last] = shares.map(|share| {
                    let time = pair[0].0 + (pair[1].0 - pair[0].0) * share;
                    (time, Pose::from_parts((from.lerp(&to, share) - laps).into(), track.pose_at(time).rotation))
                });
                let just_after = |time: f64| start + f64::from(((time - start) as f32).next_up());
                let latest = wrapped.last().map_or(time, |it| it.0.max(time));
                wrapped.extend((laps != before).then_some((just_after(latest), first)));
                wrapped.extend(Some(last).filter(|it| wrapped.last().is_none_or(|known| it.0 > known.0)));
                before = laps;
            }
        }
        wrapped
    }

    pub(super) fn finish(self, file: &mut File) {
        if !self.channels.is_empty() {
            let mut animation = json!({ "name": self.recording.title() });
            (animation["samplers"], animation["channels"]) = (self.samplers.into(), self.channels.into());
            file.add("animations", &animation);
        }
    }
}

/// The tracks of the bodies at a strand's ends, each once.
fn tracks_of<'a>(recording: &'a Recording, strand: &Strand) -> impl Iterator<Item = &'a Track> + use<'a> {
    let [first, second] = strand.ends.map(|(actor, _)| actor);
    first.filter(|_| first != second).into_iter().chain(second).map(|actor| &recording.actors[actor].track)
}

/// For each leg, how many samples it wants between its ends.
fn samples_within_legs(track: &Track) -> impl Iterator<Item = f64> {
    track.keys().windows(2).map(|pair| {
        let leg = pair[0].toward(&pair[1]);
        // In n pieces, the chords of s² stray from it by 1/4n².
        let bend = leg.shift.norm() + leg.turn.norm() * track.reach;
        let for_bend = (bend / (4.0 * CHORD_ERROR * track.size)).sqrt();
        let for_spin = (pair[0].spin.norm() * leg.span + 2.0 * leg.turn.norm()) / GREATEST_TURN;
        for_bend.max(for_spin).floor()
    })
}

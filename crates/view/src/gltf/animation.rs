//! Samples paths for linear interpolation, which every importer plays alike. Each key, and so each impact, is a sample.

use carom_geom::{Pose, Vec3};
use nalgebra::Vector4;
use serde_json::{Value, json};

use super::file::File;
use crate::Recording;
use crate::mesh::single;
use crate::record::Track;

/// How far a chord may be from the true path, as a share of the body's size.
const CHORD_ERROR: f64 = 0.005;
/// Radians between samples. Players take the shorter way round, so it must be well under π.
const GREATEST_TURN: f64 = 1.5;
/// A time, a position and a quaternion.
const SAMPLE_BYTES: f64 = 32.0;

pub(super) struct Animation<'a> {
    recording: &'a Recording,
    origin: Vec3,
    /// The share of the wanted samples between keys that there is room for.
    density: f64,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl<'a> Animation<'a> {
    pub(super) fn new(recording: &'a Recording, origin: Vec3) -> Self {
        let wanted: f64 = recording.actors.iter().flat_map(|actor| samples_within_legs(&actor.track)).sum();
        // The keys themselves take under a quarter of the limit.
        let room = 0.5e6 * recording.budget.megabytes / SAMPLE_BYTES;
        Self { recording, origin, density: (room / wanted).min(1.0), samplers: Vec::new(), channels: Vec::new() }
    }

    pub(super) fn thinning(&self) -> Option<String> {
        let percent = (100.0 * self.density).floor();
        (self.density < 1.0).then(|| format!("arcs and spin have {percent}% of the samples that they need"))
    }

    /// Moves a node along a track, unless the track stands still.
    pub(super) fn add(&mut self, file: &mut File, node: usize, track: &Track) {
        let (mut times, mut positions, mut turns) = (Vec::new(), Vec::new(), Vec::<[f32; 4]>::new());
        for (time, pose) in self.samples(track) {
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
        samples
    }

    pub(super) fn finish(self, file: &mut File) {
        if !self.channels.is_empty() {
            let mut animation = json!({ "name": self.recording.title() });
            (animation["samplers"], animation["channels"]) = (self.samplers.into(), self.channels.into());
            file.add("animations", &animation);
        }
    }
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

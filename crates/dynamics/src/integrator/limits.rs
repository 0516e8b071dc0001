//! When a joint reaches a limit, along the trajectories of a substep.

use super::Island;
use crate::joint::{Placed, WORLD, end_of};
use crate::{Shifted, Trajectory};

/// The most instants that one search examines. It then ends the substep where it has got to.
const MOST_SAMPLES: usize = 200;

/// The first time in `span` at which some joint meets a limit, or else its end.
pub(super) fn first_limit(island: &Island, trajectories: &[Trajectory], [start, mut end]: [f64; 2]) -> f64 {
    let immovable = crate::Inertia::immovable();
    let end_at = |place: usize, time: f64| match island.members.get(place) {
        Some(member) => end_of(&trajectories[place].at(time), member.inertia),
        None if Some(place - island.members.len()) == island.world => WORLD,
        None => end_of(&island.supports[place - island.members.len()].1.at(time), &immovable),
    };
    for link in island.joints.iter().filter(|link| link.joint.drive.limits != [None; 2]) {
        let Some(drive) = link.joint.row_drive() else { continue };
        let coordinate = |time: f64| {
            let mut placed = Placed::default();
            link.joint.place(
                [&end_at(link.ends[0], time), &end_at(link.ends[1], time).image(link.shift)],
                link.state.position,
                &mut placed,
            );
            placed.coordinate
        };
        let first = coordinate(start);
        for (way, gap) in drive.stops(first.gap) {
            // A limit that the joint lies on or grazes is met again a little deeper. One that it hops off is met where
            // it was left, or forces would do work over that depth in every hop.
            let deeper = match way == link.state.stop {
                _ if way * first.speed * (end - start) > link.drift => 0.0,
                true => link.drift,
                false if gap <= link.touch => 2.0 * link.touch,
                false => 0.0,
            };
            let level = gap.min(0.0) - deeper;
            let above = |time: f64| {
                let axis = coordinate(time);
                [gap - level + way * (axis.gap - first.gap), way * axis.speed]
            };
            end = first_root(above, [gap - level, way * first.speed], [start, end], link.touch);
        }
    }
    end
}

/// When a smooth function first comes within `touch` of zero, or else the end of the span. `sample` gives its value
/// and its rate, which are `here` at the start.
///
/// A piece is clear if the cubic through its ends stays above zero by more than its error at the middle suggests.
fn first_root(sample: impl Fn(f64) -> [f64; 2], mut here: [f64; 2], [mut time, end]: [f64; 2], touch: f64) -> f64 {
    let mut stride = end - time;
    for _ in 0..MOST_SAMPLES / 2 {
        let next = (time + stride).max(time.next_up()).min(end);
        let (there, length) = (sample(next), next - time);
        let error =
            (sample(time.midpoint(next))[0] - (here[0] + there[0]) / 2.0 - (here[1] - there[1]) * length / 8.0).abs();
        let inner = (here[0] + here[1] * length / 3.0).min(there[0] - there[1] * length / 3.0);
        let is_clear = there[0] >= -touch && inner >= 4.0 * error - touch;
        if !is_clear && next > time.next_up() {
            // Of the secant to a point beyond the root and the tangent, one falls short of it, whichever way it bends.
            let fall = (here[0] - there[0]).max(-here[1] * length);
            stride = length * if there[0] < 0.0 { (here[0] / fall).clamp(0.02, 1.0 - 1e-12) } else { 0.5 };
            continue;
        }
        if next == end || (there[0] <= touch && there[1] < 0.0) {
            return next;
        }
        (time, here) = (next, there);
        stride = if here[1] < 0.0 { (here[0] / -here[1]).min(4.0 * length) } else { 4.0 * length };
    }
    time.max(time.next_up().min(end))
}

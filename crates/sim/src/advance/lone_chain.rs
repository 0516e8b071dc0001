//! A chain that touches nothing in a slice. With no impact to search for, it needs no trajectories.

use carom_dynamics::State;
use carom_dynamics::integrator::{self, Chain, Path, Pin, Request, Turn};
use carom_dynamics::joint::JointKind;
use carom_geom::{Piece, Pieces, gap_along, separation};

use super::region::{Link, Member, NONE, Region};
use super::{Features, Scheduler, Stop};
use crate::bodies::surface_frame;
use crate::broad_phase::SweptBound;
use crate::rules::journal::Journal;
use crate::rules::{overlap, sleep};
use crate::tuning::BETWEEN_STAGES;

#[derive(Default)]
pub(super) struct LoneChain<'a> {
    /// The region's moving members and its joints, at their own places.
    members: Vec<integrator::Member<'a>>,
    pins: Vec<Pin>,
    chain: Chain,
    /// Each member's path and turn in the last substep, if it is near anything.
    flights: Vec<(Path, Turn)>,
}

impl<'a> Scheduler<'a> for LoneChain<'a> {
    const SUPPORTS: Features = Features::TUMBLING.and(Features::CONTACT).and(Features::JOINT);

    /// Takes the whole slice or none of it.
    fn advance(&mut self, region: &mut Region<'a>) -> Result<(), Stop> {
        if !is_fit(region) {
            return Err(Stop::Declined);
        }
        self.describe(region);
        let (slice, accuracy, mut journal) = (region.slice, &region.slice.store.accuracy, Journal::default());
        let mut request = Request {
            span: [0.0, slice.length],
            tolerance: region.substep_error(false),
            suggestion: region.suggestion(0..self.members.len() as u32),
            work: region.budget.allowance(),
        };
        self.chain.begin(&self.members, &self.pins, slice.store.gravity, request.tolerance).or(Err(Stop::Declined))?;
        while request.span[0] < slice.length {
            let swing = self.chain.advance(&request).or(Err(Stop::Declined))?;
            let duration = swing.end - request.span[0];
            for Path { member, chord, acceleration } in self.chain.paths() {
                let properties = region.members[member].properties;
                region.cover(
                    member as u32,
                    &SweptBound::along(accuracy, properties, chord, BETWEEN_STAGES * acceleration, duration),
                );
            }
            if !self.has_kept_clear(region, duration) {
                return Err(Stop::Declined);
            }
            let [gravity, held] = swing.impulses;
            journal.tally.supplied += gravity;
            if let Some([pin, side]) = self.chain.hanger() {
                journal.supply(region.joints.all[pin].entry.ends[side], held);
            }
            (request.span[0], request.suggestion) = (swing.end, swing.suggestion);
        }
        for (member, state) in self.chain.states() {
            region.members[member].state = state;
            region.members[member].suggest(request.suggestion);
        }
        for (pin, force) in self.chain.loads() {
            region.joints.all[pin].link.state.loads.locked[..3].copy_from_slice(force.as_slice());
        }
        (region.now, journal.tally.approximate) = (slice.length, true);
        region.journal.append(&mut journal);
        Ok(())
    }
}

/// A member of a pair, and its flight unless it stands still.
type Side<'m, 'a> = (&'m Member<'a>, Option<&'m (Path, Turn)>);

/// Its shape at the start of the substep, or at its end.
fn piece<'a>((it, flight): Side<'_, 'a>, end: usize) -> Piece<'a> {
    let state = flight.map_or(it.state, |(Path { chord: [start, chord], .. }, turn)| State {
        centre: start + chord * end as f64,
        orientation: turn.orientations[end],
        ..it.state
    });
    it.properties.shape.piece(0, &surface_frame(it.properties, &state))
}

/// Whether a region is one mechanism of ball joints that only hold it together, and on to nothing that moves.
fn is_fit(region: &Region) -> bool {
    let (store, members) = (region.slice.store, region.joints.members_of(0));
    let is_still = |&member: &u32| {
        let it = &region.members[member as usize];
        sleep::is_at_rest(it.properties, &it.state, it.load, store.gravity.norm(), store.accuracy.rest(), || 0.0)
    };
    region.sensed.is_empty()
        && region.links.iter().all(|it| it.points.is_empty())
        && !store.space.is_periodic()
        && region.members.iter().all(|it| !it.is_driven && it.mechanism == if it.is_moving() { 0 } else { NONE })
        && region
            .joints
            .all
            .iter()
            .map(|it| &it.link)
            .all(|link| link.joint.kind == JointKind::Ball && link.is_plain() && !link.joint.strength.is_finite())
        && !members.iter().all(is_still)
}

impl<'a> LoneChain<'a> {
    /// Whether no pair can have touched in the last substep.
    fn has_kept_clear(&mut self, region: &Region<'a>, duration: f64) -> bool {
        if !region.links.is_empty() {
            self.flights.clear();
            self.flights.extend(self.chain.paths().zip(self.chain.turns()));
            self.flights.sort_unstable_by_key(|it| it.0.member);
        }
        region.sensed.is_empty() && region.links.iter().all(|link| self.is_clear(region, link, duration))
    }

    /// No point strays from its chord by more than a t² / 8. So two convex bodies have not touched if one direction
    /// parts them by more than that at both ends of the substep.
    fn is_clear(&self, region: &Region<'a>, link: &Link, duration: f64) -> bool {
        let [a, b] = link.members.map(|member| (&region.members[member as usize], self.flights.get(member as usize)));
        if !link.points.is_empty() || [a, b].iter().any(|it| it.0.is_driven || !it.0.properties.shape.is_convex()) {
            return false;
        }
        let acceleration = |(it, flight): Side| {
            flight.map_or(0.0, |(path, turn)| path.acceleration + turn.whirl * it.properties.radius)
        };
        let stray = BETWEEN_STAGES * (acceleration(a) + acceleration(b)) * duration * duration / 8.0;
        let (end, needed) = (separation(&piece(a, 1), &piece(b, 1)), stray + 2.0 * link.tolerance.slop);
        end.gap > needed && gap_along(&piece(a, 0), &piece(b, 0), end.normal) > needed
    }

    fn describe(&mut self, region: &Region<'a>) {
        let (moving, error) = (region.joints.members_of(0).len(), region.substep_error(false));
        self.members.clear();
        self.members.extend(region.members[..moving].iter().map(|it| it.for_integrator()));
        self.pins.clear();
        self.pins.extend(region.joints.all.iter().map(|it| {
            let (ends, joint) = (it.link.ends, &it.link.joint);
            let anchor = |side: usize| match region.members.get(ends[side]).filter(|_| ends[side] >= moving) {
                Some(support) => support.state.centre + support.state.orientation * joint.anchors[side],
                None => joint.anchors[side],
            };
            Pin { ends, anchors: [anchor(0), anchor(1)], gap: overlap::joint_gap(error, joint.lever, &it.tolerance) }
        }));
    }
}

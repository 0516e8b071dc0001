//! A group's bodies and pairs, and moving their clocks.

use arrayvec::ArrayVec;
use carom_dynamics::{State, Surface, Wrench};
use carom_geom::Vec3;
use smallvec::SmallVec;

use super::Group;
use super::book::Stance;
use crate::broad::Ball;
use crate::flight::Flight;
use crate::ledger::Tally;
use crate::store::Hold;
use crate::tolerance::Tolerance;
use crate::touch::Meeting;

pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Awake,
    Asleep,
    /// Static or kinematic.
    Fixed,
}

pub(crate) struct Member<'a> {
    pub body: u32,
    pub role: Role,
    /// It has been awake in this slice, so the group hands back its state.
    pub(super) owned: bool,
    pub(super) stray: bool,
    /// Counts its paths, to tell stale events.
    pub(super) version: u32,
    /// Its index in the cluster or solver at hand, or [`NONE`].
    pub slot: u32,
    pub(super) first_pair: u32,
    pub flight: Flight<'a>,
    pub(super) reach: Ball,
    pub load: Wrench,
    /// An impulse that it takes at the end of its path, if held forces were cut short.
    pub(super) owed: Wrench,
    /// The normals, pointing at it, along which it is supported.
    pub(super) seams: ArrayVec<Vec3, 4>,
    /// When it was last reviewed, and how often at that instant.
    pub(super) reviewed: (f64, u32),
}

impl Member<'_> {
    /// At the start of its path.
    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.flight.path.state
    }

    /// Its acceleration in free flight.
    #[inline]
    pub(crate) fn falling(&self, gravity: Vec3) -> Vec3 {
        gravity + self.load.linear * self.flight.form.inertia.inverse_mass()
    }

    /// Moves it along its path to `time`, and books what gravity and its load did meanwhile.
    #[inline]
    pub(crate) fn advance(&mut self, time: f64, gravity: Vec3, tally: &mut Tally) {
        let (path, inertia) = (&self.flight.path, &self.flight.form.inertia);
        if time == path.start {
            return;
        }
        tally.follow(&self.flight, time, gravity, self.load);
        let mut state = path.at(time);
        state.strike(inertia, std::mem::take(&mut self.owed));
        self.flight.pause(time, state);
    }

    /// Puts it to sleep where it is.
    pub(crate) fn lull(&mut self, span: [f64; 2]) {
        let zero = Vec3::zeros();
        let state = State { velocity: zero, spin: zero, ..*self.state() };
        (self.role, self.flight) = (Role::Asleep, Flight::launch(self.flight.form, span, state, zero, zero));
    }
}

/// Most pairs that touch do so at one point.
pub(crate) type Holds = SmallVec<[Hold; 1]>;

/// Two bodies that are near each other.
pub(crate) struct Pair {
    /// In the order that they were added to the world.
    pub members: [u32; 2],
    /// The next pair of each.
    pub(super) next: [u32; 2],
    pub tolerance: Tolerance,
    pub holds: Holds,
    /// One for each hold. Empty once their work has been booked.
    pub(super) stances: SmallVec<[Stance; 1]>,
    /// Counts its predictions, to tell stale events.
    pub(super) version: u32,
    /// The last pass that saw it.
    pub(super) seen: u32,
    /// How many impacts it has had, and when the first was.
    pub(super) hits: (u32, f64),
}

impl<'a> Group<'a> {
    /// Calls `visit` with each of a member's present pairs, and the other member in it.
    #[inline]
    pub(crate) fn for_pairs_of(&mut self, member: u32, mut visit: impl FnMut(&mut Self, u32, u32)) {
        let mut index = self.members[member as usize].first_pair;
        while let Some(pair) = self.pairs.get(index as usize) {
            let side = usize::from(pair.members[1] == member);
            let (other, next) = (pair.members[1 - side], pair.next[side]);
            visit(self, index, other);
            index = next;
        }
    }

    #[inline]
    pub(crate) fn members_of(&self, pair: u32) -> [&Member<'a>; 2] {
        self.pairs[pair as usize].members.map(|member| &self.members[member as usize])
    }

    /// Of a pair whose flights have been looked at now.
    #[inline]
    pub(crate) fn meeting(&self, pair: u32) -> Meeting<'a, '_> {
        let [a, b] = self.members_of(pair);
        Meeting { forms: [a.flight.form, b.flight.form], moments: [a.flight.seen(self.now), b.flight.seen(self.now)] }
    }

    #[inline]
    pub(crate) fn surface(&self, pair: u32, pieces: [u32; 2]) -> Surface {
        let [a, b] = self.members_of(pair);
        self.setting.store.rules.surface(a.flight.form.material_of(pieces[0]), b.flight.form.material_of(pieces[1]))
    }

    /// Moves an awake member's clock to `time` and leaves it with no path ahead. Books what acted on it meanwhile.
    pub(crate) fn advance(&mut self, member: u32, time: f64) {
        self.for_pairs_of(member, |group, pair, _| group.book_holds(pair, time));
        self.members[member as usize].advance(time, self.setting.store.gravity, &mut self.journal.tally);
    }

    pub(super) fn advance_all(&mut self, time: f64) {
        for member in 0..self.members.len() {
            self.members[member].slot = NONE;
            if self.members[member].role == Role::Awake {
                self.advance(member as u32, time.min(self.members[member].flight.path.end));
            }
        }
    }
}

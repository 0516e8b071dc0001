//! A body in the fallback.

use carom_dynamics::solver::Mover;
use carom_dynamics::{Material, State, Wrench};
use carom_geom::toi::{Moment, Moving};
use carom_geom::{Piece, Vec3};

use crate::broad::Ball;
use crate::flight::{Flight, moment_of};
use crate::form::Form;
use crate::group::{End, Outcome, Role, Setting};
use crate::store::{Hold, Mode};

/// What most passes need. A large pile waits mostly for memory, so this is kept small, and repeats what it needs of
/// the form.
pub(super) struct Member<'a> {
    pub body: u32,
    pub role: Role,
    /// It has been awake in the fallback, which therefore hands back its state.
    pub owned: bool,
    /// It has woken or left its reach.
    pub stray: bool,
    /// It is kinematic, and moves.
    pub driven: bool,
    pub round: bool,
    /// It is all of the crowd's usual material, and is not driven.
    pub usual: bool,
    pub radius: f64,
    /// Infinite unless it is dynamic.
    pub thickness: f64,
    pub centre: Vec3,
    pub form: &'a Form,
    load: Option<&'a Wrench>,
    pub reach: Ball,
    /// The lasting contacts that it kept when the fallback began.
    pub kept: &'a [(u32, Hold)],
}

/// Where a member's surface is.
pub(super) struct Place<'a> {
    /// Only a driven member's velocities here are kept up to date.
    pub moment: Moment,
    /// Its shape there, if that is convex.
    pub piece: Option<Piece<'a>>,
}

impl<'a> Member<'a> {
    /// A body as its group left it, or else as the slice found it.
    pub(super) fn new(setting: &'a Setting, body: u32, left: Option<(&End, &'a Outcome)>, usual: &Material) -> Self {
        let (store, index) = (setting.store, body as usize);
        let form = &*store.forms[index];
        let (centre, mode, kept) = match left {
            Some((end, outcome)) => (end.state.centre, end.mode, &outcome.holds[end.holds.clone()]),
            None => (store.states[index].centre, store.modes[index], &store.holds[index][..]),
        };
        let role = match mode {
            Mode::Free | Mode::Busy => Role::Awake,
            Mode::Asleep => Role::Asleep,
            _ => Role::Fixed,
        };
        let driven = mode == Mode::Kinematic && !Flight::new(form, store.driven_path(body, setting.length)).is_still();
        Self {
            body,
            role,
            owned: role == Role::Awake,
            stray: false,
            driven,
            round: form.round,
            usual: !driven && form.part_materials.is_empty() && form.material == *usual,
            radius: form.radius,
            thickness: if role == Role::Fixed { f64::INFINITY } else { form.thickness },
            centre,
            form,
            load: store.loads.get(&body),
            reach: setting.broad.reach[index],
            kept,
        }
    }

    #[inline]
    pub(super) fn load(&self) -> Wrench {
        self.load.copied().unwrap_or_default()
    }

    /// Its acceleration in free flight.
    #[inline]
    pub(super) fn falling(&self, gravity: Vec3) -> Vec3 {
        self.load.map_or(gravity, |load| gravity + load.linear * self.form.inertia.inverse_mass())
    }

    /// Where it is at `now`, and how it answers impulses there. A driven member is wherever its script says.
    #[inline]
    pub(super) fn place(&self, setting: &Setting, state: &State, now: f64) -> (Place<'a>, Mover) {
        let moment =
            if self.driven { self.flight(setting, state, [now; 2]).at(now) } else { moment_of(self.form, state) };
        let piece = self.form.shape.is_convex().then(|| self.form.shape.piece(0, &moment.frame));
        (Place { moment, piece }, Mover::new(state, &self.form.inertia))
    }

    /// Its flight from `state` over `span`, which may end early. Only an awake member needs the span.
    #[inline]
    pub(super) fn flight(&self, setting: &Setting, state: &State, span: [f64; 2]) -> Flight<'a> {
        let (store, zero) = (setting.store, Vec3::zeros());
        match self.role {
            Role::Awake => Flight::launch(self.form, span, *state, self.falling(store.gravity), self.load().angular),
            Role::Asleep => Flight::launch(self.form, [0.0, setting.length], *state, zero, zero),
            Role::Fixed => Flight::new(self.form, store.driven_path(self.body, setting.length)),
        }
    }
}

/// A crowd's members and their places, as the passes over its pairs read them.
#[derive(Clone, Copy)]
pub(super) struct Cast<'s, 'a> {
    pub members: &'s [Member<'a>],
    pub places: &'s [Place<'a>],
}

impl Cast<'_, '_> {
    /// A kinematic body's share of a pair's relative velocity at a point, and of its relative angular velocity.
    #[inline]
    pub(super) fn drive(self, pair: [u32; 2], point: Vec3) -> [Vec3; 2] {
        match pair.iter().position(|&member| self.members[member as usize].driven) {
            Some(side) => {
                let (moment, sign) = (&self.places[pair[side] as usize].moment, if side == 0 { -1.0 } else { 1.0 });
                [moment.velocity_at(point) * sign, moment.angular_velocity * sign]
            }
            None => [Vec3::zeros(); 2],
        }
    }
}

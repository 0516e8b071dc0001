//! A body in the fallback.

use carom_dynamics::{State, Wrench};
use carom_geom::toi::{Moment, Moving};
use carom_geom::{Piece, Vec3};

use crate::broad::Ball;
use crate::flight::{Flight, moment_of};
use crate::form::Form;
use crate::group::{End, Role, Setting};
use crate::store::{Hold, Mode};

pub(super) struct Member<'a> {
    pub body: u32,
    pub role: Role,
    /// It has been awake in the fallback, which therefore hands back its state.
    pub owned: bool,
    /// It has woken or left its reach.
    pub stray: bool,
    /// It is kinematic, and moves.
    pub driven: bool,
    /// The next two are the form's, which lies elsewhere in memory.
    pub round: bool,
    pub radius: f64,
    pub form: &'a Form,
    /// Where it is. An awake member's velocities here are those before the kick at hand.
    pub moment: Moment,
    /// Its shape there, if that is convex.
    pub piece: Option<Piece<'a>>,
    /// Its acceleration in free flight.
    pub falling: Vec3,
    pub load: Wrench,
    pub reach: Ball,
    /// The lasting contacts that it kept when the fallback began.
    pub kept: &'a [(u32, Hold)],
}

impl<'a> Member<'a> {
    /// A body at `now`: as its group left it, or else as the slice found it.
    pub(super) fn new(setting: &'a Setting, body: u32, left: Option<&'a End>, now: f64) -> (Self, State) {
        let (store, index) = (setting.store, body as usize);
        let (form, load) = (&*store.forms[index], store.loads.get(&body).copied().unwrap_or_default());
        let (state, mode, kept) = match left {
            Some(end) => (end.state, end.mode, &end.holds[..]),
            None => (store.states[index], store.modes[index], &store.holds[index][..]),
        };
        let role = match mode {
            Mode::Free | Mode::Busy => Role::Awake,
            Mode::Asleep => Role::Asleep,
            _ => Role::Fixed,
        };
        let driven = (mode == Mode::Kinematic).then(|| Flight::new(form, store.driven_path(body, setting.length)));
        let moment = driven.as_ref().map_or_else(|| moment_of(form, &state), |flight| flight.at(now));
        let member = Self {
            body,
            role,
            owned: role == Role::Awake,
            stray: false,
            driven: driven.as_ref().is_some_and(|flight| !flight.is_still()),
            round: form.round,
            radius: form.radius,
            form,
            moment,
            piece: form.shape.is_convex().then(|| form.shape.piece(0, &moment.frame)),
            falling: store.gravity + load.linear * form.inertia.inverse_mass(),
            load,
            reach: setting.broad.reach[index],
            kept,
        };
        (member, state)
    }

    #[inline]
    pub(super) fn place(&mut self, moment: Moment) {
        self.moment = moment;
        if let Some(piece) = &mut self.piece {
            *piece = self.form.shape.piece(0, &moment.frame);
        }
    }

    /// Its flight from `state` over `span`, which may end early. Only an awake member needs either.
    #[inline]
    pub(super) fn flight(&self, setting: &Setting, state: &State, span: [f64; 2]) -> Flight<'a> {
        match self.role {
            Role::Awake => Flight::launch(self.form, span, *state, self.falling, self.load.angular),
            Role::Asleep => Flight::launch(self.form, [0.0, setting.length], *state, Vec3::zeros(), Vec3::zeros()),
            Role::Fixed => Flight::new(self.form, setting.store.driven_path(self.body, setting.length)),
        }
    }
}

/// A kinematic body's share of a pair's relative velocity at a point, and of its relative angular velocity.
#[inline]
pub(super) fn drive(pair: [&Member; 2], point: Vec3) -> [Vec3; 2] {
    match pair.iter().position(|it| it.driven) {
        Some(side) => {
            let (moment, sign) = (&pair[side].moment, if side == 0 { -1.0 } else { 1.0 });
            [moment.velocity_at(point) * sign, moment.angular_velocity * sign]
        }
        None => [Vec3::zeros(); 2],
    }
}

//! A region's copy of one body, and of one pair.

use std::borrow::Cow;

use carom_dynamics::constraint::ContactPoint;
use carom_dynamics::{State, Wrench, integrator};
use carom_geom::Vec3;

use super::NONE;
use crate::advance::Slice;
use crate::bodies::{Mode, Properties};
use crate::broad_phase::SweptBound;
use crate::periodic::Image;
use crate::tolerance::Tolerance;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::advance) enum Status {
    Awake,
    /// Since this time of the slice.
    Asleep {
        since: f64,
    },
    /// Static or kinematic.
    Fixed,
    /// It has entered a sensor that removes it.
    Removed,
}

pub(in crate::advance) struct Member<'a> {
    pub body: u32,
    pub status: Status,
    pub properties: &'a Properties,
    /// Of a dynamic body, as it was when a scheduler last handed it back.
    pub state: State,
    /// What the user applies, and its acceleration in free flight under that and gravity.
    pub load: Wrench,
    pub acceleration: Vec3,
    /// It is kinematic, and moves.
    pub is_driven: bool,
    /// See [`Pace::substep`](crate::advance::Pace::substep).
    pub substep: f32,
    /// See [`Pace::ignored`](crate::advance::Pace::ignored).
    pub ignored: Option<f32>,
    pub bound: SweptBound,
    pub first_link: u32,
    /// Its number among the region's mechanisms, once it has been awake, or [`NONE`].
    pub mechanism: u32,
    /// It has been awake in this slice, so the region hands back its state.
    pub(super) is_owned: bool,
    pub(super) has_escaped: bool,
}

impl<'a> Member<'a> {
    #[inline]
    pub(super) fn new(slice: &'a Slice, body: u32) -> Self {
        let (store, index) = (slice.store, body as usize);
        let (mode, properties) = (store.modes[index], &*store.properties[index]);
        let load = store.loads.get(&body).copied().unwrap_or_default();
        let status = match mode {
            Mode::Free | Mode::Busy => Status::Awake,
            Mode::Asleep => Status::Asleep { since: 0.0 },
            _ => Status::Fixed,
        };
        Self {
            body,
            status,
            properties,
            state: store.states[index],
            load,
            acceleration: store.gravity + load.linear * properties.inertia.inverse_mass(),
            is_driven: mode == Mode::Kinematic && !store.driven_trajectory(body, slice.length).is_still(),
            substep: slice.paces[index].substep,
            ignored: slice.paces[index].ignored,
            bound: slice.broad_phase.bounds[index],
            first_link: NONE,
            mechanism: NONE,
            is_owned: status == Status::Awake,
            has_escaped: false,
        }
    }

    /// Whether it is awake, and not frozen.
    #[inline]
    pub(in crate::advance) fn is_moving(&self) -> bool {
        self.status == Status::Awake && self.ignored.is_none()
    }

    /// Whether what lies on it can never rest.
    #[inline]
    pub(in crate::advance) fn is_restless(&self) -> bool {
        self.is_driven || self.properties.belt().is_some()
    }

    /// Whether it needs the integrator even when it touches nothing.
    #[inline]
    pub(in crate::advance) fn is_never_free(&self) -> bool {
        self.mechanism != NONE || !self.properties.drag.is_none()
    }

    /// It as a member of an island.
    #[inline]
    pub(in crate::advance) fn for_integrator(&self) -> integrator::Member<'a> {
        let Properties { inertia, centre, is_round, radius, thickness, drag, .. } = self.properties;
        integrator::Member {
            state: self.state,
            inertia,
            centre: *centre,
            is_round: *is_round,
            radius: *radius,
            size: radius.min(8.0 * thickness),
            acceleration: self.acceleration,
            torque: self.load.angular,
            drag: *drag,
        }
    }

    /// Keeps the length that a substep has suggested for the next.
    #[inline]
    pub(in crate::advance) fn suggest(&mut self, length: f64) {
        self.substep = if length < f32::MAX.into() { length as f32 } else { 0.0 };
    }

    /// Its acceleration and the torque on it in free flight.
    #[inline]
    pub(in crate::advance) fn pull(&self) -> [Vec3; 2] {
        [self.acceleration, self.load.angular]
    }
}

/// Two members that are near each other.
pub(in crate::advance) struct Link<'a> {
    /// In the order of their [`Pair`](crate::space::Pair).
    pub members: [u32; 2],
    /// The next link of each.
    pub(super) next: [u32; 2],
    /// The periodic image of the second that it is about, which the points are on.
    pub image: Image,
    pub tolerance: Tolerance,
    /// Their lasting contacts, which are the graph's until they change.
    pub points: Cow<'a, [ContactPoint]>,
}

impl Link<'_> {
    /// Empties the points, and returns them to be filled.
    #[inline]
    pub(in crate::advance) fn renew(&mut self) -> &mut Vec<ContactPoint> {
        if let Cow::Borrowed(_) = self.points {
            self.points = Cow::Owned(Vec::new());
        }
        self.points.to_mut().clear();
        self.points.to_mut()
    }
}

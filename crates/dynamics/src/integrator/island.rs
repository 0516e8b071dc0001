//! What the integrator is given: bodies, and the lasting contacts and joints that connect them.

use std::ops::Range;

use carom_geom::{Anchor, Vec3};
use smallvec::SmallVec;

use crate::constraint::{ContactPoint, are_opposed};
use crate::joint::Link;
use crate::{Drag, Inertia, State, Surface, Trajectory};

/// A dynamic body of an island.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// At the start of the substep.
    pub state: State,
    /// Its mass and moments.
    pub inertia: &'a Inertia,
    /// Its centre of mass, in the frame of its shape.
    pub centre: Vec3,
    /// It is a sphere about its centre of mass, so its frame is taken not to turn.
    pub is_round: bool,
    /// Of a ball about its centre of mass that holds it.
    pub radius: f64,
    /// The length that its error in position is a share of.
    pub size: f64,
    /// What gravity and the user's force give it.
    pub acceleration: Vec3,
    /// The user's torque.
    pub torque: Vec3,
    /// Of the air.
    pub drag: Drag,
}

/// One body of a manifold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The index of a member.
    Member(usize),
    /// The index of a static or kinematic body.
    Support(usize),
}

/// What the points of one manifold have in common.
#[derive(Clone, Debug)]
pub struct Manifold {
    /// The normal points from the first to the second.
    pub sides: [Side; 2],
    /// Its part of the island's points.
    pub points: Range<usize>,
    /// The values in effect here.
    pub surface: Surface,
    /// The size of the smaller body, in metres.
    pub size: f64,
    /// Points closer together than this are one.
    pub resolution: f64,
    /// The velocity of its support's surface, in the support's frame, if that is a belt.
    pub belt: Option<Vec3>,
    /// If the points are on a periodic image of the second body, its place among the island's images.
    pub image: Option<usize>,
}

impl Manifold {
    /// The index of its support, if that is a belt.
    #[inline]
    pub(super) fn belt_support(&self) -> Option<usize> {
        self.belt?;
        self.sides.into_iter().find_map(|side| if let Side::Support(index) = side { Some(index) } else { None })
    }
}

/// Bodies that lasting contacts and joints connect.
#[derive(Debug, Default)]
pub struct Island<'a> {
    /// The dynamic bodies.
    pub members: Vec<Member<'a>>,
    /// The static and kinematic bodies that they touch, each after the caller's name for it.
    pub supports: Vec<(u32, Trajectory)>,
    /// Where they touch.
    pub manifolds: Vec<Manifold>,
    /// Their forces are the warm start, and then the result.
    pub points: Vec<ContactPoint>,
    /// One for each point.
    pub anchors: Vec<Anchor>,
    /// Their ends are places in a list of the members followed by the supports. Their loads are the warm start, and
    /// then the result.
    pub joints: Vec<Link>,
    /// The support that stands for the world, if there are joints or drag. Drag and motors are booked as its doing.
    pub world: Option<usize>,
    /// Periodic images: a body, and the shift from it.
    pub images: Vec<(Side, Vec3)>,
    /// Whether a line of contact on a round side ends where it crosses an edge.
    pub has_side_on_edge: bool,
    /// Whether the accounts have the virial.
    pub has_virial: bool,
}

impl Island<'_> {
    /// Removes everything.
    pub fn clear(&mut self) {
        self.members.clear();
        self.supports.clear();
        self.manifolds.clear();
        self.points.clear();
        self.anchors.clear();
        self.joints.clear();
        self.images.clear();
        (self.world, self.has_side_on_edge) = (None, false);
    }

    /// Adds the support that stands for the world until `end`, under this name.
    pub fn add_world(&mut self, name: u32, end: f64) {
        let still =
            Trajectory::forced([0.0, end], State::default(), &Inertia::immovable(), Vec3::zeros(), Vec3::zeros());
        self.world = Some(self.supports.len());
        self.supports.push((name, still));
    }

    /// The places of a manifold's bodies in order, with all supports as one, and its normal toward the second of those.
    pub(super) fn facing(&self, manifold: usize) -> ([usize; 2], Vec3) {
        let Manifold { sides, points, .. } = &self.manifolds[manifold];
        let [a, b] = sides.map(|side| self.place(side).min(self.members.len()));
        ([a.min(b), a.max(b)], self.points[points.start].normal * if a < b { 1.0 } else { -1.0 })
    }

    /// The manifolds at which a member touches another, or the supports, on opposite sides.
    pub(super) fn close_fits(&self) -> SmallVec<[usize; 4]> {
        let mut all: SmallVec<[_; 8]> = (0..self.manifolds.len()).map(|index| (self.facing(index), index)).collect();
        all.sort_unstable_by_key(|it| (it.0.0, it.1));
        let pairs = all.chunk_by(|a, b| a.0.0 == b.0.0);
        let opposed = pairs.flat_map(|pair| pair.iter().filter(|a| pair.iter().any(|b| are_opposed(&a.0.1, &b.0.1))));
        opposed.map(|it| it.1).collect()
    }

    /// Where a body is in a list of the members followed by the supports.
    #[inline]
    pub(super) fn place(&self, side: Side) -> usize {
        match side {
            Side::Member(index) => index,
            Side::Support(index) => self.members.len() + index,
        }
    }

    /// The same for a manifold's bodies, and the shift from the second to its image.
    #[inline]
    pub(super) fn ends(&self, manifold: &Manifold) -> ([usize; 2], Vec3) {
        (manifold.sides.map(|side| self.place(side)), manifold.image.map_or(Vec3::zeros(), |it| self.images[it].1))
    }

    /// Where a manifold's bodies are as it sees them, in such a list followed by the images.
    #[inline]
    pub(super) fn places(&self, manifold: &Manifold) -> [usize; 2] {
        let [a, b] = manifold.sides.map(|side| self.place(side));
        [a, manifold.image.map_or(b, |it| self.members.len() + self.supports.len() + it)]
    }
}

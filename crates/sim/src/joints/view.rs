//! Naming a joint of a world, and reading it.

use carom_dynamics::Wrench;
use carom_dynamics::joint::JointKind;
use carom_geom::Vec3;

use super::{Entry, JointSet, NO_BODY, Status, end_of};
use crate::BodyId;
use crate::bodies::Store;

/// A handle to a joint of one world, and of that world's clones and snapshots. It is never given to another joint, and
/// any other world refuses it. Handles compare by [`Self::index`] alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) BodyId);

impl JointId {
    /// How many joints were added to the world before this one.
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

impl std::fmt::Debug for JointId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("JointId").field(&self.index()).finish()
    }
}

/// A view of one joint of a world.
#[derive(Clone, Copy)]
pub struct JointRef<'a> {
    pub(crate) store: &'a Store,
    pub(crate) joints: &'a JointSet,
    pub(crate) index: u32,
}

impl<'a> JointRef<'a> {
    fn entry(&self) -> &'a Entry {
        &self.joints.all[self.index as usize]
    }

    /// Its own entry, or that of a gear's second joint.
    fn acting(&self) -> &'a Entry {
        if self.entry().is_gear() { &self.joints.all[self.entry().ends[1] as usize] } else { self.entry() }
    }

    fn wrench(&self) -> Wrench {
        let (entry, placed) = (self.entry(), self.acting().place(self.store));
        if !entry.is_gear() {
            return placed.own_wrench(&entry.state.loads);
        }
        let geared = entry.ends.map(|it| &*self.joints.all[it as usize].joint);
        placed.coordinate.wrench * (entry.joint.gearing(geared)[1] * entry.state.loads.locked[0])
    }

    /// Its handle.
    pub fn id(&self) -> JointId {
        JointId(BodyId { world: self.store.tag, ..BodyId::unmarked(self.index) })
    }

    /// Unique among its world's joints.
    pub fn name(&self) -> &'a str {
        &self.entry().name
    }

    /// What it leaves free.
    pub fn kind(&self) -> JointKind {
        self.entry().joint.kind
    }

    /// Its first body, or `None` for the world, and its second. A gear has those of its second joint.
    pub fn bodies(&self) -> (Option<BodyId>, BodyId) {
        let [first, second] = self.acting().ends;
        ((first != NO_BODY).then(|| self.store.id(first)), self.store.id(second))
    }

    /// Where each body now holds it, in the world. In a periodic box, the second is beside the first.
    pub fn anchors(&self) -> [Vec3; 2] {
        let motions = self.acting().motions(self.store);
        [0, 1].map(|side| motions[side].frame.point(self.acting().joint.anchors[side]))
    }

    /// The axis of a hinge, a slider or a cone as the first body now holds it, or the first axis of a universal joint.
    pub fn axis(&self) -> Vec3 {
        end_of(self.store, self.acting().ends[0]).frame.axes * self.acting().joint.bases[0].column(2)
    }

    /// The length of a rod, a taut rope or a relaxed spring.
    pub fn length(&self) -> Option<f64> {
        let joint = &self.entry().joint;
        self.kind().has_length().then(|| joint.taut_length().unwrap_or(joint.drive.target))
    }

    /// The speed that its motor aims at and the most effort that it makes, if it has one.
    pub fn motor(&self) -> Option<(f64, f64)> {
        let motor = self.entry().joint.drive.motor;
        (motor.max_effort > 0.0).then_some((motor.speed, motor.max_effort))
    }

    /// A hinge's turn or a cone's swing in radians, or a slider's travel or the distance between two anchors in metres.
    /// A gear has that of its second joint, and the others have 0.
    pub fn position(&self) -> f64 {
        self.joints.coordinate(self.store, self.index)[0]
    }

    /// The rate of [`Self::position`].
    pub fn speed(&self) -> f64 {
        self.joints.coordinate(self.store, self.index)[1]
    }

    /// How far it has come apart or passed a limit, in metres. A gear has that of its second joint.
    pub fn gap(&self) -> f64 {
        self.acting().joint.gap(&self.acting().place(self.store))
    }

    /// On the second body at the instant when the last step ended, in newtons. It leaves out impacts.
    pub fn force(&self) -> Vec3 {
        self.wrench().linear
    }

    /// The same for the torque about the second body's anchor, in newton-metres.
    pub fn torque(&self) -> Vec3 {
        self.wrench().angular
    }

    /// What its spring holds, in joules.
    pub fn energy(&self) -> f64 {
        self.entry().energy(self.store)
    }

    /// Whether it has broken. It then holds nothing, and stays listed.
    pub fn is_broken(&self) -> bool {
        self.entry().status == Status::Broken
    }
}

impl std::fmt::Debug for JointRef<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("JointRef")
            .field("name", &self.name())
            .field("position", &self.position())
            .finish_non_exhaustive()
    }
}

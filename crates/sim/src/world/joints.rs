//! Adding, removing, driving and finding joints.

use std::sync::Arc;

use carom_dynamics::joint::{JointKind, Motor};

use crate::joints::{Entry, NO_BODY, Status};
use crate::{InputError, Joint, JointId, JointRef, World, limits};

impl World {
    /// Adds a joint between bodies as they stand. If their velocities disagree with it, the next step begins with one
    /// plastic impulse. After the first step, the energy of its spring is booked as `work_in`.
    ///
    /// # Errors
    /// If its name is taken, it has no bodies or cannot be met, or a value is out of range or does not apply to it.
    pub fn add_joint(&mut self, mut joint: Joint) -> Result<JointId, InputError> {
        let joints = &self.graph.joints;
        let name = joint.name.take().unwrap_or_else(|| Joint::default_name(joints.all.len()));
        if joints.by_name.contains_key(name.as_str()) {
            return Err(InputError::at("name", format_args!("must be unique, but {name:?} is taken")));
        }
        if joints.all.len() >= limits::JOINTS {
            return Err(InputError::at("joints", format_args!("must number at most {}", limits::JOINTS)));
        }
        let ends = match (&joint.bodies[..], &joint.joints[..]) {
            ([], &[first, second]) => [self.whole_joint(first)?, self.whole_joint(second)?],
            (&[body], []) => [NO_BODY, self.index_of(body)? as u32],
            (&[first, second], []) => [self.index_of(first)? as u32, self.index_of(second)? as u32],
            ([], _) => return Err(InputError::at("bodies", "must be two bodies, or one to join to the world")),
            _ => return Err(InputError::at("bodies", "does not apply to a gear, which acts through its joints")),
        };
        let entry = joint.build(&self.store, joints, ends, name)?;
        let index = self.graph.joints.push(entry);
        self.disturb_joint(index, 1.0);
        if let Some(&Entry { ends: [first, second], .. }) = self.graph.joints.all.last().filter(|it| it.mutes()) {
            self.graph.part(first, second);
        }
        Ok(self.joint_at(index).id())
    }

    /// Takes a joint out, with any gears on it. If its bodies overlap, they collide only once they have come clear.
    /// After the first step, the energy of its spring leaves through `work_in`.
    ///
    /// # Errors
    /// If there is no such joint.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), InputError> {
        let index = self.joint_index(id)?;
        self.remove_joints(|other, _| other == index);
        Ok(())
    }

    /// Removes the joints that pass a test, and the gears on them.
    pub(super) fn remove_joints(&mut self, test: impl Fn(u32, &Entry) -> bool) {
        for index in 0..self.graph.joints.all.len() as u32 {
            let (all, entry) = (&self.graph.joints.all, &self.graph.joints.all[index as usize]);
            let is_orphan = entry.is_gear() && entry.ends.iter().any(|&it| all[it as usize].status == Status::Removed);
            if entry.status != Status::Removed && (is_orphan || test(index, entry)) {
                self.disturb_joint(index, -1.0);
                self.graph.joints.retire(index, Status::Removed);
            }
        }
    }

    /// Drives a hinge or a slider towards a speed from here on, with at most this torque or force. With none, it runs
    /// free.
    ///
    /// # Errors
    /// If there is no such hinge or slider, or a value is out of range.
    pub fn set_motor(&mut self, id: JointId, speed: f64, max_effort: f64) -> Result<(), InputError> {
        self.change_joint(id, "motor", &[], |entry| {
            Arc::make_mut(&mut entry.joint).drive.motor = Motor { speed, max_effort }
        })
    }

    /// Moves the position at which the spring along a hinge or a slider is relaxed, or changes a spring's free length.
    /// The change in its energy is `work_in`.
    ///
    /// # Errors
    /// If there is no such hinge, slider or spring, or the value is out of range.
    pub fn set_target(&mut self, id: JointId, target: f64) -> Result<(), InputError> {
        self.change_joint(id, "target", &[JointKind::Spring], |entry| {
            Arc::make_mut(&mut entry.joint).drive.target = target
        })
    }

    /// The joint with this handle, unless it has been removed.
    pub fn joint(&self, id: JointId) -> Option<JointRef<'_>> {
        self.joint_index(id).ok().map(|index| self.joint_at(index))
    }

    /// The name of a joint, even if it has been removed.
    pub fn name_of_joint(&self, id: JointId) -> Option<&str> {
        let is_ours = id.0.world == self.store.tag || id.index() < self.inherited_joints;
        self.graph.joints.all.get(id.index()).filter(|_| is_ours).map(|entry| &*entry.name)
    }

    /// The joint with this name.
    pub fn find_joint(&self, name: &str) -> Option<JointRef<'_>> {
        self.graph.joints.by_name.get(name).map(|&index| self.joint_at(index))
    }

    /// All joints, in the order that they were added.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> + Clone {
        let present = (0..).zip(&self.graph.joints.all).filter(|it| it.1.status != Status::Removed);
        present.map(|it| self.joint_at(it.0))
    }

    fn joint_at(&self, index: u32) -> JointRef<'_> {
        JointRef { store: &self.store, joints: &self.graph.joints, index }
    }

    fn joint_index(&self, id: JointId) -> Result<u32, InputError> {
        let number = id.index();
        if id.0.world != self.store.tag && number >= self.inherited_joints {
            return Err(InputError::new(format!("the handle of joint number {number} is from another world")));
        }
        match self.graph.joints.all.get(number) {
            Some(entry) if entry.status == Status::Removed => {
                Err(InputError::new(format!("{:?} has been removed", entry.name)))
            }
            Some(_) => Ok(number as u32),
            None => Err(InputError::new(format!("this world has no joint number {number}"))),
        }
    }

    fn whole_joint(&self, id: JointId) -> Result<u32, InputError> {
        let index = self.joint_index(id)?;
        match &self.graph.joints.all[index as usize] {
            Entry { status: Status::Broken, name, .. } => Err(InputError::new(format!("{name:?} has broken"))),
            _ => Ok(index),
        }
    }

    /// Changes a hinge, a slider or one of the `others`.
    fn change_joint(
        &mut self,
        id: JointId,
        key: &'static str,
        others: &[JointKind],
        change: impl FnOnce(&mut Entry),
    ) -> Result<(), InputError> {
        let index = self.joint_index(id)?;
        let mut entry = self.graph.joints.all[index as usize].clone();
        let (kind, before) = (entry.joint.kind, entry.joint.drive);
        if !matches!(kind, JointKind::Hinge | JointKind::Slider) && !others.contains(&kind) {
            return Err(InputError::at(
                key,
                format_args!("does not apply to {:?}, which is a {} joint", entry.name, kind.name()),
            ));
        }
        change(&mut entry);
        entry.check(&self.store, &self.graph.joints)?;
        if entry.joint.drive != before {
            self.disturb_joint(index, -1.0);
            self.graph.joints.all[index as usize] = entry;
            self.disturb_joint(index, 1.0);
        }
        Ok(())
    }

    /// Wakes a joint's bodies, and books its spring's energy as arriving (`sign` 1) or leaving (−1).
    fn disturb_joint(&mut self, index: u32, sign: f64) {
        self.graph.joints.bodies(index).collect::<Vec<_>>().into_iter().for_each(|body| self.wake(body));
        if self.log.opening.is_some() {
            self.log.tally.work_in += sign * self.graph.joints.all[index as usize].energy(&self.store);
        }
    }
}

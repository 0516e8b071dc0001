//! Waking the sleeping bodies that a crowd touches.

use super::Crowd;
use super::block::{self, Block, Patch};
use super::roster::unkey;
use crate::group::{NONE, Role};

impl Crowd<'_> {
    /// Wakes the sleeping members that a contact touches or is about to, and all that they are held to. Returns
    /// whether there were any.
    pub(super) fn wake_touched(&mut self) -> bool {
        if self.asleep == 0 {
            return false;
        }
        let touching = self.blocks.iter().flat_map(Block::touching).filter(|it| it.0.is_grounded());
        let mut waking: Vec<u32> = touching.flat_map(|(patch, _)| patch.members).collect();
        let (awake, mut pairs) = (self.awake, Vec::new());
        while !waking.is_empty() {
            let mut reaches = Vec::new();
            for member in waking.drain(..) {
                let it = &mut self.members[member as usize];
                if it.role == Role::Asleep {
                    (it.role, it.owned) = (Role::Awake, true);
                    (self.awake, self.asleep) = (self.awake + 1, self.asleep - 1);
                    reaches.push((member, it.reach));
                }
            }
            for pair in self.introduce(&reaches) {
                let [a, b] = unkey(pair);
                let holds = |a: u32, b: u32| {
                    self.members[a as usize].kept.iter().any(|hold| hold.0 == self.members[b as usize].body)
                };
                waking.extend([a, b].into_iter().filter(|_| holds(a, b) || holds(b, a)));
                pairs.push(pair);
            }
        }
        if self.awake > awake {
            self.redivide();
            self.seat(&pairs);
        }
        self.awake > awake
    }

    /// Divides the patches anew, now that more members are awake.
    fn redivide(&mut self) {
        for old in std::mem::replace(&mut self.blocks, block::divide(self.members.len() as u32)) {
            for patch in &old.patches {
                let slots = Self::slots(&self.members, patch.members);
                let index = block::locate(&self.blocks, slots);
                let (block, mut moved) = (&mut self.blocks[index], Patch { slots, holds: 0..0, room: 0, ..*patch });
                moved.plain = old.surfaces.get(patch.plain as usize).map_or(NONE, |&surface| block.number_of(surface));
                moved.keep(&mut block.holds, &old.holds[patch.range()]);
                block.patches.push(moved);
            }
        }
        self.blocks.iter_mut().for_each(|block| block.patches.sort_by_key(Patch::order));
    }
}

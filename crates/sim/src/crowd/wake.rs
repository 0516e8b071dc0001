//! Waking the sleeping bodies that a crowd touches.

use carom_dynamics::Surface;

use super::Crowd;
use super::block::{self, Block, Patch};
use super::roster::unkey;
use crate::group::{NONE, Role};
use crate::store::Hold;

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

    /// Moves the patches of the members that have woken to the blocks that they now belong in. Those members join the
    /// last part, until that has grown lopsided and all are divided anew.
    fn redivide(&mut self) {
        let (members, count) = (&self.members, self.members.len() as u32);
        let anew = block::is_lopsided(&self.blocks, count);
        let movers = block::each(&mut self.blocks, |Block { patches, holds, surfaces, .. }| {
            let (mut moving, slots) = (Block::default(), |patch: &Patch| Self::slots(members, patch.members));
            for patch in patches.extract_if(.., |patch| anew || (patch.is_grounded() && patch.slots != slots(patch))) {
                moving.adopt(&Patch { slots: slots(&patch), ..patch }, holds, surfaces);
            }
            moving
        });
        if anew {
            self.blocks = block::divide(count);
        }
        block::extend(&mut self.blocks, count);
        for Block { patches, holds, surfaces, .. } in &movers {
            for patch in patches {
                let index = block::locate(&self.blocks, patch.slots);
                self.blocks[index].adopt(patch, holds, surfaces);
            }
        }
        block::each(&mut self.blocks, |block| block.patches.sort_by_key(Patch::order));
    }
}

impl Block<'_> {
    /// Takes in a patch of the block that has these holds and surfaces.
    fn adopt(&mut self, patch: &Patch, holds: &[Hold], surfaces: &[Surface]) {
        let plain = surfaces.get(patch.plain as usize).map_or(NONE, |&surface| self.number_of(surface));
        let mut moved = Patch { holds: 0..0, room: 0, plain, ..*patch };
        moved.keep(&mut self.holds, &holds[patch.range()]);
        self.patches.push(moved);
    }
}

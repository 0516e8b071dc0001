//! A list of joints at one instant, as every solve takes them.

use std::borrow::Borrow;
use std::sync::Arc;

use carom_geom::toi::MotionSample;

use super::{Axis, Joint, JointKind, JointState, Placed};
use crate::constraint::{BlockBuilder, Constraints, SolverBody, UNBOUNDED};
use crate::tuning::{COMPLIANCE, LOOP_COMPLIANCE, STRETCHED};
use crate::{Shifted, Wrench};
use carom_geom::Vec3;

/// A joint in a list.
#[derive(Clone, Debug)]
pub struct Link {
    /// What it is.
    pub joint: Arc<Joint>,
    /// The caller's names for its two bodies. A gear has the places of its two joints, which come before it.
    pub ends: [usize; 2],
    /// Its loads are the warm start, and then the result.
    pub state: JointState,
    /// From its second body to the periodic image of it that the joint holds.
    pub shift: Vec3,
    /// If it is in a closed loop, about the most mass that its rows meet in an ordinary pose: that of the
    /// mechanism, times the number of its bodies and the square of any leverage that long arms give. It is raised for a
    /// finer accuracy than the default, which makes the loop stiffer. On a branch it is zero.
    pub loop_mass: f64,
    /// The gap to a limit that counts as zero, in metres.
    pub touch: f64,
    /// How far it may sink into a limit that it lies on, in metres.
    pub drift: f64,
}

impl Link {
    /// A gear has no bodies of its own, and acts through its joints.
    #[inline]
    pub fn is_gear(&self) -> bool {
        self.joint.kind == JointKind::Gear
    }

    /// Whether its rows may be redundant with those of other joints, and so must give way a little. Any other is rigid.
    #[inline]
    pub(crate) fn gives_way(&self) -> bool {
        self.loop_mass > 0.0 || matches!(self.joint.kind, JointKind::Gear | JointKind::Rope)
    }

    /// Whether all that it does is to lock some motions between its bodies, and in no closed loop.
    #[inline]
    pub fn is_plain(&self) -> bool {
        !self.is_gear() && self.joint.drive.is_idle() && self.loop_mass == 0.0 && self.shift == Vec3::zeros()
    }

    /// Whether it is a plain ball joint or rod, which holds only a point of each body.
    #[inline]
    pub fn is_pin(&self) -> bool {
        matches!(self.joint.kind, JointKind::Ball | JointKind::Rod) && self.is_plain()
    }
}

/// Joints, and their rows where they were last placed.
#[derive(Clone, Debug, Default)]
pub struct Linkage {
    /// The joints.
    pub links: Vec<Link>,
    /// One for each.
    pub placed: Vec<Placed>,
}

impl Linkage {
    /// Whether there are no joints.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// Each joint but the gears, after its place.
    #[inline]
    pub fn between_bodies(&self) -> impl Iterator<Item = (usize, &Link, &Placed)> {
        (0..)
            .zip(self.links.iter().zip(&self.placed))
            .map(|(index, it)| (index, it.0, it.1))
            .filter(|it| !it.1.is_gear())
    }

    /// Writes every joint's rows. `end` gives the motion of the body with a name.
    #[inline]
    pub fn place<M: Borrow<MotionSample>>(&mut self, end: impl Fn(usize) -> M) {
        let mut placed = std::mem::take(&mut self.placed);
        self.place_into(&mut placed, end);
        self.placed = placed;
    }

    /// The same into another list.
    #[inline]
    pub fn place_into<M: Borrow<MotionSample>>(&self, placed: &mut Vec<Placed>, end: impl Fn(usize) -> M) {
        placed.resize_with(self.links.len(), Placed::default);
        for (index, link) in self.links.iter().enumerate() {
            if link.is_gear() {
                let (coordinates, factors) = (link.ends.map(|it| placed[it].coordinate), self.gearing(link));
                let offset = link.joint.drive.target * self.links[link.ends[1]].joint.unit() * factors[1];
                placed[index].set_gear(coordinates, factors, offset);
            } else {
                let (a, b) = (end(link.ends[0]), end(link.ends[1]));
                link.joint.place([a.borrow(), &b.borrow().image(link.shift)], link.state.position, &mut placed[index]);
            }
        }
    }

    /// See [`Joint::gap`].
    pub fn gap(&self, index: usize) -> f64 {
        self.links[index].joint.gap(&self.placed[index])
    }

    /// Whether a closed loop has given way by more than it does in passing a dead point. A load then holds it
    /// taut there, as in a straight bridge, and only the gap lets it sag enough to bear that.
    pub fn is_stretched(&self) -> bool {
        (0..).zip(&self.links).any(|(index, link)| link.loop_mass > 0.0 && self.gap(index) > STRETCHED * link.drift)
    }

    /// Whether some locked row comes apart faster than this.
    pub fn is_strained(&self, speed: f64) -> bool {
        self.placed[..self.links.len()].iter().flat_map(Placed::locked).any(|axis| axis.speed.abs() > speed)
    }

    /// Remembers the positions that were last placed, so that hinges count their turns.
    pub fn note_positions(&mut self) {
        for (link, placed) in self.links.iter_mut().zip(&self.placed) {
            link.state.position = placed.coordinate.gap / link.joint.unit();
        }
    }

    fn gearing(&self, gear: &Link) -> [f64; 2] {
        gear.joint.gearing(gear.ends.map(|it| &*self.links[it].joint))
    }

    /// Adds one joint's block, and returns its number.
    ///
    /// `sides` gives the bodies of the joint at a place. `along` adds any rows along the coordinate, which come first.
    /// `locked` gives a locked row's bias and warm start, from the row and its load.
    #[inline(always)]
    pub fn add_block<B: Borrow<SolverBody>>(
        &self,
        index: usize,
        constraints: &mut Constraints,
        sides: impl Fn(usize) -> [B; 2],
        along: impl FnOnce(&mut BlockBuilder, &Axis),
        locked: impl Fn(&Axis, f64) -> [f64; 2],
    ) -> usize {
        let (link, placed) = (&self.links[index], &self.placed[index]);
        if link.is_gear() {
            let ([first, second], factors) = (link.ends.map(sides), self.gearing(link));
            let term = |side: usize| {
                (self.placed[link.ends[side]].origin, self.placed[link.ends[side]].coordinate.wrench * factors[side])
            };
            let images = [(&first, link.ends[0]), (&second, link.ends[1])]
                .map(|(pair, joint)| pair[1].borrow().image(self.links[joint].shift));
            let (first, second) = ([first[0].borrow(), &*images[0]], [second[0].borrow(), &*images[1]]);
            return constraints.add_coupling(
                [(first, term(0)), (second, term(1))],
                locked(&placed.locked()[0], link.state.loads.locked[0]),
            );
        }
        let [a, b] = sides(index);
        let b = b.borrow().image(link.shift);
        let mut block = constraints.begin([a.borrow(), &b], placed.origin);
        if link.loop_mass > 0.0 {
            block.loosen(LOOP_COMPLIANCE / (COMPLIANCE * link.loop_mass));
        } else if !link.gives_way() {
            block.soften(0.0);
        }
        along(&mut block, &placed.coordinate);
        let (axes, loads) = (placed.locked(), &link.state.loads.locked);
        let pinned = if link.joint.kind.shares_a_point() { 3 } else { 0 };
        if pinned > 0 {
            block.pin([locked(&axes[0], loads[0]), locked(&axes[1], loads[1]), locked(&axes[2], loads[2])]);
        }
        for (axis, &load) in axes.iter().zip(loads).skip(pinned) {
            let [bias, warm_start] = locked(axis, load);
            block.row(axis.wrench, bias, UNBOUNDED, warm_start);
        }
        block.number()
    }

    /// Takes one joint's loads from its block, times `factor`. [`Self::share_gears`] must follow.
    #[inline]
    pub fn read(&mut self, index: usize, constraints: &Constraints, block: usize, factor: f64) {
        let (rows, loads) = (constraints.scalars(block), &mut self.links[index].state.loads);
        let (along, locked) = rows.split_at(rows.len() - self.placed[index].locked().len());
        (loads.effort, loads.geared) = (along.iter().fold(0.0, |sum, row| sum + row.impulse) * factor, 0.0);
        loads.locked.iter_mut().zip(locked).for_each(|(load, row)| *load = row.impulse * factor);
    }

    /// Adds each gear's load to those of its joints.
    #[inline]
    pub fn share_gears(&mut self) {
        for index in 0..self.links.len() {
            let link = &self.links[index];
            if link.is_gear() {
                let (ends, factors, load) = (link.ends, self.gearing(link), link.state.loads.locked[0]);
                (0..2).for_each(|side| self.links[ends[side]].state.loads.geared += factors[side] * load);
            }
        }
    }

    /// Takes every joint's loads from the blocks from `first` on.
    #[inline]
    pub fn read_all(&mut self, constraints: &Constraints, first: usize) {
        (0..self.links.len()).for_each(|index| self.read(index, constraints, first + index, 1.0));
        self.share_gears();
    }

    /// What a joint gives its second body, about its origin. A gear gives that to its second joint's.
    #[inline(always)]
    pub fn wrench(&self, index: usize) -> Wrench {
        let link = &self.links[index];
        match link.is_gear() {
            true => self.placed[link.ends[1]].coordinate.wrench * (self.gearing(link)[1] * link.state.loads.locked[0]),
            false => self.placed[index].wrench(&link.state.loads),
        }
    }

    /// The same without what gears add to a joint, which is what it must bear.
    #[inline]
    pub fn load(&self, index: usize) -> Wrench {
        let link = &self.links[index];
        if link.is_gear() { self.wrench(index) } else { self.placed[index].own_wrench(&link.state.loads) }
    }

    /// The joint whose `share` of what breaks it is greatest, if that is above one.
    pub fn weakest(&self, share: impl Fn(usize, &Link) -> f64) -> Option<usize> {
        let shares = self.links.iter().enumerate().map(|(index, link)| (index, share(index, link)));
        shares.filter(|it| it.1 > 1.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }
}

//! Whether a place is free for a new body.

use std::collections::{BTreeMap, HashMap};

use carom_geom::{Aabb, Frame, Shape, Vec3};

use super::{Generator, radius_of};
use crate::bodies::{Mode, Store};
use crate::periodic::Space;
use crate::space;

/// What is in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blocker {
    /// One that was there before.
    Body(u32),
    Copy,
}

#[derive(Clone)]
struct Obstacle {
    blocker: Blocker,
    shape: Shape,
    frame: Frame,
    /// Of a ball that holds it.
    centre: Vec3,
    radius: f64,
    /// The one before it in its cell.
    previous: Option<usize>,
}

impl Obstacle {
    /// Touching is no overlap.
    fn overlaps(&self, shape: &Shape, frame: &Frame, radius: f64) -> bool {
        let offset = space::offset(self.centre, frame.origin);
        if offset.norm() >= radius + self.radius {
            return false;
        }
        let are_balls = matches!((shape, &self.shape), (Shape::Sphere { .. }, Shape::Sphere { .. }));
        (are_balls && self.centre == self.frame.origin)
            || self.shape.at(self.frame).closest_within(&shape.at(*frame), 0.0).is_some_and(|it| it.gap < 0.0)
    }
}

/// The obstacles of one size.
#[derive(Default)]
struct Level {
    /// The last in each cell.
    cells: HashMap<[i64; 3], usize>,
    all: Vec<usize>,
}

/// The bodies so far, in one sparse grid for each size, so that a few large ones do not coarsen it for the rest.
pub(crate) struct Room {
    /// The radius of the smallest copy.
    unit: f64,
    space: Space,
    /// Holds every copy, once that has been brought into the periodic box.
    bounds: Aabb,
    obstacles: Vec<Obstacle>,
    /// Level n holds those of up to 2ⁿ units, in cells that are four times as wide.
    levels: BTreeMap<i32, Level>,
    planes: Vec<Obstacle>,
    /// The copies are in each other's way.
    pub(super) copies_meet: bool,
}

impl Room {
    /// For copies within `bounds`, with nothing in their way yet.
    pub(super) fn empty(space: Space, generator: &Generator, bounds: &Aabb) -> Self {
        let unit = radius_of(&generator.body.shape) * generator.scales()[0];
        let (own, (obstacles, levels, planes)) = (&generator.body.traits, Default::default());
        let (mut bounds, largest) = (*bounds, radius_of(&generator.body.shape) * generator.scales()[1]);
        for (axis, [low, high]) in (0..3).filter_map(|axis| Some((axis, space.0[axis]?))) {
            (bounds.min[axis], bounds.max[axis]) = (low - largest, high + largest);
        }
        Self { unit, space, bounds, obstacles, levels, planes, copies_meet: !own.avoids(own) }
    }

    /// With the bodies that may be in the way of a copy within `bounds`.
    pub(crate) fn new(store: &Store, generator: &Generator, bounds: &Aabb) -> Self {
        let mut room = Self::empty(store.space, generator, bounds);
        let (own, space, bounds) = (&generator.body.traits, room.space, room.bounds);
        for (body, (properties, state)) in (0..).zip(store.properties.iter().zip(&store.states)) {
            let (centre, radius) = (state.centre, properties.radius);
            let is_solid = || properties.traits.as_ref().is_none_or(|it| !it.is_sensor && !it.avoids(own));
            let is_near = space.is_periodic() || bounds.intersects(&Aabb::around(centre, radius));
            if is_near && store.modes[body as usize] != Mode::Removed && is_solid() {
                let (shape, frame) = (properties.shape.clone(), properties.frame(state));
                room.insert_images(Obstacle {
                    blocker: Blocker::Body(body),
                    shape,
                    frame,
                    centre,
                    radius,
                    previous: None,
                });
            }
        }
        room
    }

    /// Notes a copy here, if the place is free. Returns whether it is.
    pub(crate) fn take(&mut self, shape: &Shape, frame: Frame) -> bool {
        let is_free = self.blocker(shape, &frame, |_| true).is_none();
        if is_free && self.copies_meet {
            let (shape, radius) = (shape.clone(), radius_of(shape));
            self.insert_images(Obstacle {
                blocker: Blocker::Copy,
                shape,
                frame,
                centre: frame.origin,
                radius,
                previous: None,
            });
        }
        is_free
    }

    fn cell(&self, level: i32, point: Vec3) -> [i64; 3] {
        (point / libm::ldexp(self.unit, level + 2)).map(|x| x.floor() as i64).into()
    }

    fn insert_images(&mut self, obstacle: Obstacle) {
        if obstacle.radius.is_infinite() {
            return self.planes.push(obstacle);
        }
        if !self.space.is_periodic() {
            return self.insert(obstacle);
        }
        let own = obstacle.shape.bounds(&obstacle.frame).unwrap_or(Aabb::EMPTY);
        for image in self.space.images(&own, &self.bounds) {
            let shift = self.space.shift(image);
            let frame = Frame { origin: obstacle.frame.origin + shift, ..obstacle.frame };
            self.insert(Obstacle { frame, centre: obstacle.centre + shift, ..obstacle.clone() });
        }
    }

    fn insert(&mut self, obstacle: Obstacle) {
        let level = libm::log2(obstacle.radius / self.unit).ceil().max(0.0) as i32;
        let cell = self.cell(level, obstacle.centre);
        let Level { cells, all } = self.levels.entry(level).or_default();
        let previous = cells.insert(cell, self.obstacles.len());
        all.push(self.obstacles.len());
        self.obstacles.push(Obstacle { previous, ..obstacle });
    }

    /// Something that a shape would overlap, of those that pass a test.
    pub(super) fn blocker(&self, shape: &Shape, frame: &Frame, counts: impl Fn(Blocker) -> bool) -> Option<Blocker> {
        let (radius, shift) = (radius_of(shape), self.space.shift(self.space.image_at(frame.origin)));
        let frame = &Frame { origin: frame.origin - shift, ..*frame };
        let blocks = |it: &&Obstacle| counts(it.blocker) && it.overlaps(shape, frame, radius);
        let at_level = |(&level, Level { cells, all }): (&i32, &Level)| {
            let reach = radius + libm::ldexp(self.unit, level);
            let [low, high] = [-reach, reach].map(|side| self.cell(level, frame.origin.add_scalar(side)));
            if (0..3).map(|axis| high[axis] as f64 - low[axis] as f64 + 1.0).product::<f64>() > all.len() as f64 {
                return all.iter().map(|&at| &self.obstacles[at]).find(blocks);
            }
            let rows = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| (x, y)));
            let near = rows.flat_map(|(x, y)| (low[2]..=high[2]).filter_map(move |z| cells.get(&[x, y, z]).copied()));
            let chain = |last| std::iter::successors(Some(last), |&at: &usize| self.obstacles[at].previous);
            near.flat_map(chain).map(|at| &self.obstacles[at]).find(blocks)
        };
        self.levels.iter().find_map(at_level).or_else(|| self.planes.iter().find(blocks)).map(|it| it.blocker)
    }
}

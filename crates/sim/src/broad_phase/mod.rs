//! The broad phase: which bodies may meet within a slice.
//!
//! Each dynamic body has a *swept bound*, a ball that holds it throughout the slice, and two bodies are *near* when
//! their swept bounds overlap. That depends on the state alone. The tree and the list of pairs only find near bodies
//! quickly, from roomy boxes that last for many slices, so their history never shows in a result.

mod bound;
mod tree;

pub(crate) use bound::SweptBound;
use carom_geom::Pieces;
use carom_geom::{Aabb, Frame, Shape, Vec3};
pub(crate) use tree::{Tree, sort_by_halves};

use crate::bodies::{Mode, Store};
use crate::parallel;
use crate::periodic::{Image, Space};
use crate::space::Pair;
use crate::tuning::BOX_ROOM;

/// Where a static or kinematic body is during a slice.
#[derive(Clone, Copy, Debug)]
struct Obstacle {
    frame: Frame,
    bounds: Option<Aabb>,
    /// Of a plane.
    normal: Option<Vec3>,
    /// The most that its origin moves, and that it turns.
    travel: f64,
    turn: f64,
}

impl Obstacle {
    fn new(store: &Store, body: u32, length: f64) -> Self {
        let (properties, state) = (&store.properties[body as usize], &store.states[body as usize]);
        let (frame, trajectory) = (properties.frame(state), store.driven_trajectory(body, length));
        let limits = trajectory.limits();
        // A shake's speed is at most its acceleration over its frequency, and it stays within twice its amplitude.
        let travel = match trajectory.frequency() {
            0.0 => state.velocity.norm() * length,
            rate => limits.shake / (rate * rate) * (rate * length).min(2.0),
        };
        let turn = (limits.angular_speed * length).min(2.0);
        let bounds = properties.shape.bounds(&frame).map(|bounds| bounds.grown(travel + turn * properties.radius));
        let normal = bounds.is_none().then(|| properties.shape.piece(0, &frame).half_space()).flatten().map(|it| it.1);
        Self { frame, bounds, normal, travel, turn }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BroadPhase {
    /// Of each dynamic body.
    pub bounds: Vec<SweptBound>,
    /// Each pair whose boxes meet and that has a moving body in it.
    pub pairs: Vec<Pair>,
    tree: Tree,
    /// The static and kinematic bodies, and each one's place among them.
    obstacles: Vec<Obstacle>,
    places: Vec<u32>,
    /// Bodies whose pairs must be listed anew.
    unlisted: Vec<bool>,
    moves_since_sort: usize,
}

impl BroadPhase {
    /// Whether it was built for the store's present bodies.
    pub(crate) fn is_built(&self) -> bool {
        !self.unlisted.is_empty()
    }

    /// Starts afresh, from the swept bounds of the awake bodies.
    pub(crate) fn build(&mut self, store: &Store, length: f64) {
        let present = (0..store.len() as u32).filter(|&body| store.modes[body as usize] != Mode::Removed);
        self.places = vec![0; store.len()];
        for body in present.clone() {
            match store.modes[body as usize] {
                Mode::Asleep => self.bounds[body as usize] = resting_bound(store, body),
                Mode::Static | Mode::Kinematic => {
                    self.places[body as usize] = self.obstacles.len() as u32;
                    self.obstacles.push(Obstacle::new(store, body, length));
                }
                _ => {}
            }
        }
        self.tree = Tree::new(store.len(), present.map(|body| (body, self.roomy_bounds(store, body, length))));
        self.unlisted = vec![true; store.len()];
    }

    #[inline]
    fn obstacle(&self, body: u32) -> &Obstacle {
        &self.obstacles[self.places[body as usize] as usize]
    }

    /// A point and the normal of a body, if it is a static plane.
    #[inline]
    pub(crate) fn static_plane(&self, store: &Store, body: u32) -> Option<(Vec3, Vec3)> {
        let obstacle = (store.modes[body as usize] == Mode::Static).then(|| self.obstacle(body))?;
        Some((obstacle.frame.origin, obstacle.normal?))
    }

    /// Whether `other` is a static plane that a body's box stays clear of.
    #[inline]
    fn clears_plane(&self, store: &Store, body: u32, other: u32) -> bool {
        self.static_plane(store, other)
            .is_some_and(|(origin, normal)| (self.tree.lowest_corner(body, normal) - origin).dot(&normal) > 0.0)
    }

    fn roomy_bounds(&self, store: &Store, body: u32, length: f64) -> Option<Aabb> {
        let (properties, velocity) = (&store.properties[body as usize], store.states[body as usize].velocity);
        let bounds = match store.modes[body as usize] {
            Mode::Static => return self.obstacle(body).bounds,
            Mode::Kinematic => self.obstacle(body).bounds?,
            _ => self.bounds[body as usize].aabb(),
        };
        let lead =
            velocity * (32.0 * length).min(BOX_ROOM[0] * properties.radius / (velocity.norm() + f64::MIN_POSITIVE));
        Some(
            bounds
                .merged(&Aabb { min: bounds.min + lead, max: bounds.max + lead })
                .grown(BOX_ROOM[1] * properties.radius),
        )
    }

    /// The swept bounds, and a test of whether a body with this bound must be looked up again.
    pub(crate) fn bounds_mut(&mut self) -> (&mut [SweptBound], impl Fn(usize, &SweptBound) -> bool + Sync) {
        let (tree, unlisted) = (&self.tree, &self.unlisted);
        (&mut self.bounds, move |body: usize, bound: &SweptBound| {
            unlisted.get(body) != Some(&false) || !tree.covers(body as u32, &bound.aabb())
        })
    }

    /// Brings the boxes and the list of pairs up to date. `stale` holds the awake bodies that have outgrown theirs.
    pub(crate) fn refresh(&mut self, store: &Store, length: f64, mut stale: Vec<u32>) {
        stale
            .extend(store.kinematic.iter().filter(|&&body| self.unlisted[body as usize] && self.tree.is_bounded(body)));
        if stale.is_empty() {
            return;
        }
        let mut is_stale = vec![false; store.len()];
        for &body in &stale {
            (is_stale[body as usize], self.unlisted[body as usize]) = (true, false);
            self.move_box(store, body, length);
        }
        if self.moves_since_sort > 2 * store.len() {
            self.moves_since_sort = 0;
            self.tree.sort();
        }
        let standing = |body: u32| match store.modes[body as usize] {
            _ if is_stale[body as usize] => -2,
            Mode::Free | Mode::Busy | Mode::Kinematic => 1,
            _ => 0,
        };
        // A pair stays if neither body is stale and one of them moves.
        let kept = parallel::chunks(&mut self.pairs, parallel::LIGHT / 2, |first, pairs| {
            let mut count = 0;
            for index in 0..pairs.len() {
                pairs[count] = pairs[index];
                count += usize::from(pairs[index].bodies().into_iter().map(standing).sum::<i32>() > 0);
            }
            first..first + count
        });
        let total = kept.into_iter().fold(0, |total, range| {
            self.pairs.copy_within(range.clone(), total);
            total + range.len()
        });
        self.pairs.truncate(total);
        stale.sort_unstable_by_key(|&body| self.tree.leaf(body));
        let fresh = parallel::gather(stale.len(), parallel::MEDIUM / 4, |index, pairs| {
            let a = stale[index];
            let known = pairs.len();
            self.tree.neighbours(&store.space, a, |b| {
                let dynamic = store.modes[a as usize].is_dynamic() || store.modes[b as usize].is_dynamic();
                if dynamic
                    && (a < b || !is_stale[b as usize])
                    && !self.clears_plane(store, a, b)
                    && !(store.space.is_periodic() && pairs[known..].contains(&Pair::new(a, b)))
                {
                    pairs.push(Pair::new(a, b));
                }
            });
        });
        self.pairs.extend(fresh);
    }

    fn move_box(&mut self, store: &Store, body: u32, length: f64) {
        if let Some(bounds) = self.roomy_bounds(store, body, length) {
            self.tree.replace(body, &bounds);
            self.moves_since_sort += 1;
        }
    }

    /// Widens a body's swept bound in the course of a slice.
    pub(crate) fn widen(&mut self, body: u32, ball: &SweptBound) {
        let bound = self.bounds[body as usize].merged(ball);
        self.bounds[body as usize] = bound;
        if !self.tree.covers(body, &bound.aabb()) {
            self.tree.replace(body, &bound.aabb());
            self.unlisted[body as usize] = true;
        }
    }

    /// A sleeping body's pairs lapse, and are listed anew when it wakes.
    pub(crate) fn put_to_sleep(&mut self, store: &Store, body: u32) {
        self.bounds[body as usize] = resting_bound(store, body);
        self.tree.replace(body, &self.bounds[body as usize].aabb());
        self.unlisted[body as usize] = true;
    }

    /// Places the kinematic bodies for this slice, and returns the sleeping bodies that are near any that move.
    pub(crate) fn place_kinematic_bodies(&mut self, store: &Store, length: f64) -> Vec<u32> {
        let mut sleepers = Vec::new();
        for &body in &store.kinematic {
            let obstacle = Obstacle::new(store, body, length);
            self.obstacles[self.places[body as usize] as usize] = obstacle;
            if obstacle.bounds.is_some_and(|bounds| !self.tree.covers(body, &bounds)) {
                self.move_box(store, body, length);
                self.unlisted[body as usize] = true;
            }
            let consider = |other: u32| {
                if store.modes[other as usize] == Mode::Asleep
                    && self.is_near(store, body, &self.bounds[other as usize])
                {
                    sleepers.push(other);
                }
            };
            match obstacle.bounds {
                _ if obstacle.travel + obstacle.turn == 0.0 => {}
                Some(_) => self.tree.neighbours(&store.space, body, consider),
                None => (0..store.len() as u32).for_each(consider),
            }
        }
        sleepers
    }

    /// Whether `body` may meet something that stays within `ball`.
    #[inline(always)]
    pub(crate) fn is_near(&self, store: &Store, body: u32, ball: &SweptBound) -> bool {
        if store.space.is_periodic() {
            return self.images_near(store, body, &self.bounds[body as usize], ball).next().is_some();
        }
        if store.modes[body as usize].is_dynamic() {
            return self.bounds[body as usize].meets(ball);
        }
        self.is_near_obstacle(store, body, ball)
    }

    /// The images of `body` that may meet something that stays within `ball`. A dynamic one stays within `own`.
    pub(crate) fn images_near(
        &self,
        store: &Store,
        body: u32,
        own: &SweptBound,
        ball: &SweptBound,
    ) -> impl Iterator<Item = Image> {
        let is_dynamic = store.modes[body as usize].is_dynamic();
        let bounds = if is_dynamic { Some(own.aabb()) } else { self.obstacle(body).bounds };
        let space = if bounds.is_some() { store.space } else { Space::default() };
        space.images(&bounds.unwrap_or(ball.aabb()), &ball.aabb()).filter(move |&image| {
            let ball = SweptBound { centre: ball.centre - space.shift(image), ..*ball };
            if is_dynamic { own.meets(&ball) } else { self.is_near_obstacle(store, body, &ball) }
        })
    }

    #[inline(never)]
    fn is_near_obstacle(&self, store: &Store, body: u32, ball: &SweptBound) -> bool {
        let (obstacle, shape) = (self.obstacle(body), &store.properties[body as usize].shape);
        if obstacle.bounds.is_some_and(|bounds| !bounds.intersects(&ball.aabb())) {
            return false;
        }
        let (offset, mut radius) = (ball.centre - obstacle.frame.origin, ball.radius + obstacle.travel);
        if obstacle.turn > 0.0 {
            radius += obstacle.turn * (offset.norm() + radius);
        }
        if let Some(normal) = obstacle.normal {
            return offset.dot(&normal) <= radius;
        }
        if shape.is_convex() {
            return shape.piece(0, &obstacle.frame).gap_to(ball.centre) <= radius;
        }
        let (centre, mut found) = (obstacle.frame.local_point(ball.centre), false);
        if let Shape::Heightfield(field) = shape
            && field.height_at(centre.x, centre.y).is_some_and(|height| (centre.z - height).abs() <= radius)
        {
            return true;
        }
        shape.pieces_near(centre, radius, |_| found = true);
        found
    }

    /// Visits every body that is near `ball`, in no fixed order, and in a periodic box perhaps several times.
    pub(crate) fn near(&self, store: &Store, ball: &SweptBound, mut visit: impl FnMut(u32)) {
        self.tree.query_images(&store.space, &ball.aabb(), |body| {
            if self.is_near(store, body, ball) {
                visit(body);
            }
        });
    }
}

fn resting_bound(store: &Store, body: u32) -> SweptBound {
    SweptBound::around(&store.accuracy, &store.properties[body as usize], store.states[body as usize].centre, 0.0)
}

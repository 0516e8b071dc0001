//! Random places without overlap, by trying until one is free, and the reason when none is.

use std::collections::BTreeMap;

use carom_geom::{Aabb, Frame, Quat, Shape, Vec3};

use super::rehearsal::Rehearsal;
use super::room::Blocker;
use super::{Generator, Random, Region, Room};
use crate::bodies::Store;
use crate::{BodyRef, InputError, limits};

/// The share of the region beyond which a fill is refused without trying.
const DENSEST: f64 = 0.6;
/// The same for more than so many equal spheres. At random they jam at 38%, and at 39% in single file.
const DENSEST_SPHERES: (usize, f64) = (1000, 0.4);
/// The places that are tried to tell why a fill has found no room.
const SURVEY: u32 = 1000;

const REACH: &str = "a random fill reaches about 30%";
const ADVICE: &str = "use more room, fewer bodies or a `grid`";

pub(crate) struct Fill<'g> {
    pub(super) generator: &'g Generator,
    /// Of the region, in the container's frame if there is one.
    pub(super) bounds: Aabb,
    pub(super) container: Option<(&'g str, Shape, Frame)>,
    pub(super) volume: f64,
    /// The axes along which the box spans a whole period, so that it has no walls.
    pub(super) endless: [bool; 3],
    pub(super) room: Room,
}

impl<'g> Fill<'g> {
    /// `container` is the body that the region names, if the world has it.
    pub(crate) fn new(
        store: &Store,
        generator: &'g Generator,
        region: &'g Region,
        container: Option<BodyRef>,
    ) -> Result<Self, InputError> {
        let shape = &generator.body.shape;
        if !shape.is_solid() {
            return Err(InputError::at(
                "fill",
                format_args!("needs a solid to fill with, not a {}", shape.type_name()),
            ));
        }
        let mut endless = [false; 3];
        let (bounds, in_world, volume, container) = match (region, container) {
            (&Region::Box([min, mut max]), _) => {
                limits::vector("min", min, limits::DISTANCE)?;
                limits::vector("max", max, limits::DISTANCE)?;
                if (max - min).min() <= 0.0 {
                    return Err(InputError::at("max", "must be above `min` in each coordinate"));
                }
                for (axis, period) in store.space.periods().into_iter().enumerate().filter(|it| *it.1 > 0.0) {
                    endless[axis] = max[axis] - min[axis] >= period * (1.0 - 1e-9);
                    max[axis] = max[axis].min(min[axis] + period);
                }
                (Aabb { min, max }, Aabb { min, max }, (max - min).product(), None)
            }
            (Region::Inside(name), None) => {
                return Err(InputError::at(
                    "inside",
                    format_args!("must name an earlier body, and none is called `{name}`"),
                ));
            }
            (Region::Inside(name), Some(body)) => {
                let (Shape::Hollow(hollow), frame) = (body.shape(), Frame::from(body.pose())) else {
                    let found =
                        format_args!("must name a hollow body, and `{name}` is a plain {}", body.shape().type_name());
                    return Err(InputError::at("inside", found));
                };
                let [bounds, in_world] =
                    [Frame::IDENTITY, frame].map(|it| hollow.solid().bounds(&it).unwrap_or(Aabb::EMPTY));
                (bounds, in_world, volume_of(hollow.solid()), Some((name.as_str(), body.shape().clone(), frame)))
            }
        };
        Ok(Self { generator, bounds, container, volume, endless, room: Room::new(store, generator, &in_world) })
    }

    /// A random pose, if the shape lies wholly within the region there.
    pub(super) fn draw(&self, shape: &Shape, random: &mut Random) -> Option<(Vec3, Quat)> {
        let orientation = self.generator.draw_orientation(random);
        let turned = Frame::new(Vec3::zeros(), orientation);
        let extent = shape.bounds(
            &self.container.as_ref().map_or(turned, |it| Frame { origin: Vec3::zeros(), ..it.2.local_frame(&turned) }),
        )?;
        let walled = Vec3::from(self.endless.map(|it| f64::from(!it)));
        let (low, high) =
            (self.bounds.min - extent.min.component_mul(&walled), self.bounds.max - extent.max.component_mul(&walled));
        // A box exactly one body high is a fair way to ask for a single layer.
        let rounding = 4.0 * f64::EPSILON * (self.bounds.min.amax() + self.bounds.max.amax());
        if (high - low).min() < -rounding {
            return None;
        }
        let point = random.in_box(low, high);
        let Some((_, container, frame)) = &self.container else { return Some((point, orientation)) };
        let origin = frame.point(point);
        container.at(*frame).encloses(&shape.at(Frame { origin, ..turned })).then_some((origin, orientation))
    }

    /// Tries one pose, and takes it if it is free.
    pub(crate) fn try_once(&mut self, shape: &Shape, random: &mut Random) -> Option<(Vec3, Quat)> {
        let (position, orientation) = self.draw(shape, random)?;
        self.room.take(shape, Frame::new(position, orientation)).then_some((position, orientation))
    }

    /// Refuses copies of these scales, largest first, that are all but sure to find no room in so many tries.
    pub(crate) fn check_room(&self, store: &Store, scales: &[f64], tries: u64) -> Result<(), InputError> {
        self.check_volume(scales)?;
        let Some(placed) = Rehearsal { fill: self, scales, tries }.shortfall()? else { return Ok(()) };
        let (cause, wanted) =
            (self.cause(store, &self.generator.scaled(scales[placed])?.shape, &scales[..placed]), scales.len());
        let problem =
            format_args!("is too high: a trial finds room for only about {placed} of {wanted} bodies, since {cause}");
        Err(InputError::at("count", problem))
    }

    /// Refuses copies that are plainly too many.
    fn check_volume(&self, scales: &[f64]) -> Result<(), InputError> {
        let (share, shape, [least, most]) = (self.share(scales), &self.generator.body.shape, self.generator.scales());
        let count = scales.len();
        let are_spheres = count > DENSEST_SPHERES.0 && least == most && matches!(shape, Shape::Sphere { .. });
        let densest = if are_spheres { DENSEST_SPHERES.1 } else { DENSEST };
        if count > 1 && self.room.copies_meet && shape.is_convex() && share > densest {
            let problem = format_args!(
                "is too high: these bodies would take up {:.0}% of {}; {REACH}, so {ADVICE}",
                100.0 * share,
                self.name()
            );
            return Err(InputError::at("count", problem));
        }
        Ok(())
    }

    /// Refuses a shape that is too large for the region even when that is empty.
    pub(crate) fn check_fit(&self, shape: &Shape, tries: u64) -> Result<(), InputError> {
        let mut random = Random::new(0, 0);
        if (0..tries).any(|_| self.draw(shape, &mut random).is_some()) {
            return Ok(());
        }
        let (extent, region) = (shape.bounds(&Frame::IDENTITY).unwrap_or(Aabb::EMPTY), self.name());
        let ([own, room], how) =
            ([extent, self.bounds].map(size_of), if self.generator.turns { " in a random orientation" } else { "" });
        Err(InputError::at("fill", format_args!("cannot fit a body of {own} m{how} into {region}, of {room} m")))
    }

    /// The error when there is no room for `shape`, after `placed` of the copies with these scales.
    pub(crate) fn failure(&self, store: &Store, shape: &Shape, scales: &[f64], placed: usize) -> InputError {
        let (cause, wanted) = (self.cause(store, shape, &scales[..placed]), scales.len());
        InputError::at(
            "count",
            format_args!("is too high: found room for only {placed} of {wanted} bodies, since {cause}"),
        )
    }

    /// Why there is no room for `shape`, after copies of these scales.
    fn cause(&self, store: &Store, shape: &Shape, placed: &[f64]) -> String {
        let (mut random, mut blocked, mut tried) = (Random::new(0, 0), BTreeMap::<u32, u32>::new(), 0);
        for (position, orientation) in (0..SURVEY).filter_map(|_| self.draw(shape, &mut random)) {
            tried += 1;
            let found = self.room.blocker(shape, &Frame::new(position, orientation), |it| it != Blocker::Copy);
            if let Some(Blocker::Body(body)) = found {
                *blocked.entry(body).or_default() += 1;
            }
        }
        let (region, percent) = (self.name(), |part: u32| 100.0 * f64::from(part) / f64::from(tried));
        let (all, worst) = (blocked.values().sum::<u32>(), blocked.into_iter().max_by_key(|it| it.1));
        let extent = shape.bounds(&Frame::IDENTITY).unwrap_or(Aabb::EMPTY);
        let widths =
            (0..3).filter(|&axis| !self.endless[axis]).map(|axis| self.bounds.max[axis] - self.bounds.min[axis]);
        let across = widths.fold(f64::INFINITY, f64::min) / (extent.max - extent.min).min();
        let reached = format!("they take up {:.0}% of {region}", 100.0 * self.share(placed));
        match worst.map(|(body, count)| (&store.names[body as usize], count)) {
            _ if tried < SURVEY / 20 => format!("a body fits into {region} in hardly any place or orientation"),
            Some((name, count)) if 4 * all > tried && 2 * count > all => {
                format!("`{name}` is in the way in {:.0}% of {region}", percent(count))
            }
            Some((name, _)) if 4 * all > tried => {
                format!("earlier bodies such as `{name}` are in the way in {:.0}% of {region}", percent(all))
            }
            _ if across < 4.0 => format!("{reached}, which at {across:.1} bodies across is too narrow for more"),
            _ if matches!(shape, Shape::Sphere { .. }) => format!("{reached}; {REACH}, so {ADVICE}"),
            _ => format!("{reached}, and a random fill of this shape gets no denser; {ADVICE}"),
        }
    }

    fn share(&self, scales: &[f64]) -> f64 {
        cubes(scales) * volume_of(&self.generator.body.shape) / self.volume
    }

    fn name(&self) -> String {
        self.container.as_ref().map_or("the box".to_owned(), |it| format!("`{}`", it.0))
    }
}

/// The volume of copies with these scales, in units of the body's own.
pub(super) fn cubes(scales: &[f64]) -> f64 {
    scales.iter().map(|scale| scale * scale * scale).sum()
}

pub(super) fn volume_of(shape: &Shape) -> f64 {
    shape.mass_properties(|_| 1.0).map_or(0.0, |unit| unit.mass)
}

/// To three significant digits.
fn size_of(bounds: Aabb) -> String {
    let short = |length: &f64| format!("{length:.2e}").parse().unwrap_or(*length).to_string();
    (bounds.max - bounds.min).iter().map(short).collect::<Vec<_>>().join(" × ")
}

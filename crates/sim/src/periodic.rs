//! Periodic boxes. A body that leaves one through a face comes back through the opposite one, and meets the *images* of
//! other bodies: copies of them that are shifted by whole periods.

use carom_geom::{Aabb, Vec3};
use serde::{Deserialize, Serialize};

use crate::{InputError, limits};

/// Whole periods along each axis.
pub(crate) type Image = nalgebra::Vector3<i32>;

/// The low and the high end of each axis that is periodic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Space(pub [Option<[f64; 2]>; 3]);

impl Space {
    pub(crate) fn check(&self) -> Result<(), InputError> {
        self.0.iter().flatten().try_for_each(|&[low, high]| {
            [low, high]
                .into_iter()
                .try_for_each(|end| limits::number("periodic", end, -limits::DISTANCE..=limits::DISTANCE))?;
            if high > low {
                Ok(())
            } else {
                Err(InputError::at("periodic", format_args!("must rise, but goes from {low} to {high}")))
            }
        })
    }

    #[inline]
    pub(crate) fn is_periodic(&self) -> bool {
        self.0[0].is_some() | self.0[1].is_some() | self.0[2].is_some()
    }

    /// Zero along an axis that is not periodic.
    #[inline]
    pub(crate) fn periods(&self) -> Vec3 {
        self.0.map(|ends| ends.map_or(0.0, |[low, high]| high - low)).into()
    }

    /// Infinite without any.
    pub(crate) fn shortest_period(&self) -> f64 {
        self.0.iter().flatten().fold(f64::INFINITY, |least, [low, high]| least.min(high - low))
    }

    /// `None` unless all three axes are periodic.
    #[inline]
    pub(crate) fn volume(&self) -> Option<f64> {
        self.0.iter().all(Option::is_some).then(|| self.periods().product())
    }

    /// From a body to one of its images.
    #[inline]
    pub(crate) fn shift(&self, image: Image) -> Vec3 {
        if image == Image::zeros() { Vec3::zeros() } else { self.periods().component_mul(&image.cast()) }
    }

    /// The image of the box that a point is in.
    #[inline]
    pub(crate) fn image_at(&self, point: Vec3) -> Image {
        Image::from_fn(|axis, _| match self.0[axis] {
            Some([low, high]) if !(low..=high).contains(&point[axis]) => {
                ((point[axis] - low) / (high - low)).floor() as i32
            }
            _ => 0,
        })
    }

    /// The image that makes an offset shortest, when its shift is added.
    #[inline]
    pub(crate) fn nearest(&self, offset: Vec3) -> Image {
        Image::from_fn(|axis, _| self.0[axis].map_or(0, |[low, high]| (offset[axis] / (low - high)).round() as i32))
    }

    /// The images of `moved` that meet `still` along every periodic axis. Without any, that is `moved` itself.
    #[inline]
    pub(crate) fn images(&self, moved: &Aabb, still: &Aabb) -> impl Iterator<Item = Image> + use<> {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let Some([low, high]) = self.0[axis] else { return [0, 0] };
            let [first, last] =
                [still.min[axis] - moved.max[axis], still.max[axis] - moved.min[axis]].map(|it| it / (high - low));
            [first.ceil() as i32, last.floor() as i32]
        });
        (z[0]..=z[1])
            .flat_map(move |k| (y[0]..=y[1]).flat_map(move |j| (x[0]..=x[1]).map(move |i| Image::new(i, j, k))))
    }

    /// The images of a body at `offset` from another that may be within `reach` of that. If the reach has no end, one
    /// is a plane, which is its own image.
    pub(crate) fn images_within(&self, offset: Vec3, reach: f64) -> impl Iterator<Item = Image> + use<> {
        let space = if reach.is_finite() { *self } else { Self::default() };
        space.images(&Aabb::around(offset, 0.0), &Aabb::around(Vec3::zeros(), reach))
    }
}

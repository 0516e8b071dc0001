//! Where the scene is seen from, and lit from.

use carom_geom::{Aabb, Frame, Mat3, Vec3};

use super::corners;

/// The shape of picture that pages and models are framed for, since their viewer's is not known.
pub(crate) const FRAMED_ASPECT: f64 = 16.0 / 9.0;
/// A long lens keeps straight paths and parabolas easy to read.
const DEFAULT_FOV_DEGREES: f64 = 30.0;
/// The share of the picture's width or height that the action fills.
const FILL: f64 = 0.92;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// Vertical, in radians.
    pub fov: f64,
}

impl Camera {
    pub(crate) fn new(position: Vec3, target: Vec3, fov_degrees: Option<f64>) -> Self {
        Self { position, target, fov: fov_degrees.unwrap_or(DEFAULT_FOV_DEGREES).to_radians() }
    }

    /// Sees all of a box: from its long side, a little askew, and from higher up if it is flat.
    pub(super) fn framing(bounds: &Aabb, aspect: f64) -> Self {
        let (size, centre) = (bounds.max - bounds.min, 0.5 * (bounds.min + bounds.max));
        let rise = if size.z < 0.25 * size.x.min(size.y) { 0.8 } else { 0.4 };
        let back = if size.y > 1.2 * size.x { Vec3::new(1.0, -0.4, rise) } else { Vec3::new(0.4, -1.0, rise) };
        let mut camera = Self::new(centre + back * size.norm(), centre, None);
        let (frame, slope) = (camera.frame(), FILL * camera.slope());
        let corners = corners(bounds).map(|corner| frame.local_vector(corner - centre));
        // Along each axis of the picture, slide the two sides of the view in until each touches a corner.
        let [(x, across), (y, upward)] = [(0, slope * aspect), (1, slope)].map(|(axis, slope)| {
            let reach = |sign: f64| corners.iter().map(|c| sign * c[axis] + slope * c.z).fold(f64::MIN, f64::max);
            (0.5 * (reach(1.0) - reach(-1.0)), 0.5 * (reach(1.0) + reach(-1.0)) / slope)
        });
        camera.target = centre + frame.vector(Vec3::new(x, y, 0.0));
        camera.position = camera.target + frame.axis(2) * across.max(upward);
        camera
    }

    /// At the eye, with x to the right, y up and z backward.
    pub(crate) fn frame(&self) -> Frame {
        let back = (self.position - self.target).normalize();
        let right = Vec3::z().cross(&back).try_normalize(0.0).unwrap_or_else(Vec3::x);
        Frame { origin: self.position, axes: Mat3::from_columns(&[right, back.cross(&right), back]) }
    }

    /// Half the height in view at unit distance.
    pub(crate) fn slope(&self) -> f64 {
        libm::tan(0.5 * self.fov)
    }

    /// High over the viewer's left shoulder, so that faces in view are lit and shadows fall where they can be seen.
    pub(super) fn sun(&self) -> Vec3 {
        let right = self.frame().axis(0);
        (1.1 * Vec3::z() - 0.9 * right + 0.45 * right.cross(&Vec3::z())).normalize()
    }
}

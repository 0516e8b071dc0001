//! The nearest point of an ellipsoid, by Newton's method on its Lagrange multiplier.

use super::{Near, Nearest};
use crate::Vec3;
use crate::contact::{Feature, Label};
use crate::piece::Ellipsoid;
use crate::support::Core;

/// It takes about five, and more only near the centres of curvature.
const MAX_STEPS: usize = 100;
/// A point is kept this fraction of the size off the planes of symmetry, which spares them their own formulas.
const ASIDE: f64 = 1e-20;
/// A search that ends with a larger error has found no root.
const ROOT: f64 = 1e-12;

/// Where the normals through a point y meet an ellipsoid with radii a.
///
/// They lie along yᵢ/(t + aᵢ²), where t is a root of |aᵢyᵢ/(t + aᵢ²)| = 1. Between its poles the reciprocal of that
/// length is concave in t, so Newton's method leaves a pole for the next root without overshooting.
struct Multiplier {
    point: Vec3,
    weights: Vec3,
    /// Each |aᵢ² − a²| for the least or the greatest radius a. Measuring t from that pole keeps its digits.
    poles: Vec3,
}

impl Multiplier {
    fn new(ellipsoid: &Ellipsoid, point: Vec3, pole: f64) -> Self {
        let size = ellipsoid.extent();
        let (radii, pole) = (ellipsoid.radii / size, pole / size);
        let point = (ellipsoid.frame.local_vector(point) / size).map(|y| y.abs().max(ASIDE).copysign(y));
        let poles = radii.map(|radius| (radius - pole).abs() * (radius + pole));
        Self { point, weights: radii.component_mul(&point).abs(), poles }
    }

    /// At the root beyond all the poles.
    fn outer_normal(&self) -> Vec3 {
        self.normal(self.root_from((self.weights - self.poles).max()))
    }

    /// At the root just short of the last pole, which is that of this axis, if there is one.
    fn inner_normal(&self, axis: usize) -> Option<Vec3> {
        let next_pole = self.poles[(axis + 1) % 3].min(self.poles[(axis + 2) % 3]);
        let root = self.root_from(-self.weights[axis]);
        let miss = self.weights.component_div(&self.poles.add_scalar(root)).norm() - 1.0;
        (root > -next_pole && miss.abs() <= ROOT).then(|| self.normal(root))
    }

    /// Goes away from zero to the next root, or stops short if there is none.
    fn root_from(&self, mut root: f64) -> f64 {
        for _ in 0..MAX_STEPS {
            let inverses = self.poles.map(|pole| 1.0 / (root + pole));
            let squares = self.weights.component_mul(&inverses).map(|term| term * term);
            let step = (squares.sum().sqrt() - 1.0) * squares.sum() / squares.dot(&inverses);
            if step / root <= f64::EPSILON {
                break;
            }
            root += step;
        }
        root
    }

    fn normal(&self, root: f64) -> Vec3 {
        self.point.component_div(&self.poles.add_scalar(root)).normalize()
    }
}

impl Ellipsoid {
    /// The outward unit normal at the nearest point.
    pub(crate) fn normal_towards(&self, point: Vec3) -> Vec3 {
        self.frame.vector(Multiplier::new(self, point, self.radii.min()).outer_normal())
    }

    /// The outward unit normal on the other flat side, if that is locally nearest too.
    pub(crate) fn second_normal_towards(&self, point: Vec3) -> Option<Vec3> {
        Some(self.frame.vector(Multiplier::new(self, point, self.radii.min()).inner_normal(self.radii.imin())?))
    }
}

impl Near for Ellipsoid {
    #[inline]
    fn nearest(&self, point: Vec3) -> Nearest {
        let normal = self.normal_towards(point);
        let (distance, feature) = (point.dot(&normal) - self.reach(normal), Feature::ellipsoid(&self.oval(), normal));
        Nearest { normal, distance, feature, label: Label::vertex(0) }
    }
}

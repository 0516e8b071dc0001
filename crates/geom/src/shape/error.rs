//! Why a shape cannot be built.

/// A fault in the data that defines a shape.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A dimension is zero, negative or not finite.
    #[error("a {shape}'s {dimension} must be a positive, finite number, not {value}")]
    BadDimension {
        /// The kind of shape.
        shape: &'static str,
        /// The dimension at fault.
        dimension: &'static str,
        /// What it was.
        value: f64,
    },
    /// A plane's normal has no direction, or is not of unit length.
    #[error("a plane's normal must be a finite, non-zero vector, scaled to unit length")]
    BadNormal,
    /// A coordinate is infinite or not a number.
    #[error("point {index} of the {shape} is not finite")]
    BadPoint {
        /// The kind of shape.
        shape: &'static str,
        /// Which point, from 0.
        index: usize,
    },
    /// A hull's points enclose no volume.
    #[error("the hull is flat: it needs at least four points that do not lie in one plane")]
    FlatHull,
    /// A compound has nothing in it.
    #[error("a compound needs at least one part")]
    EmptyCompound,
    /// A compound's part is not a convex solid.
    #[error("part {index} of the compound is a {shape}; parts must be spheres, boxes, capsules, cylinders or hulls")]
    BadPart {
        /// Which part, from 0.
        index: usize,
        /// The kind of shape that it is.
        shape: &'static str,
    },
    /// A compound's part is placed with a number that is not finite, or a quaternion that is not of unit length.
    #[error("part {index} of the compound needs a finite position and a unit quaternion")]
    BadPose {
        /// Which part, from 0.
        index: usize,
    },
}

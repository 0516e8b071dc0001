//! Shapes, contacts, rays and times of impact for the Carom simulator.
//!
//! A [`Shape`] is made of convex [`Piece`]s, and every pairwise query takes two pieces placed in the world.
//!
//! ```
//! use carom_geom::{Frame, Pieces, Quat, Shape, Vec3, manifold, separation};
//!
//! let (floor, cube) = (Shape::plane([0.0, 0.0, 1.0]), Shape::cuboid([1.0, 1.0, 1.0]));
//! let a = floor.piece(0, &Frame::IDENTITY);
//! let b = cube.piece(0, &Frame::new(Vec3::new(0.0, 0.0, 0.5), Quat::identity()));
//! let apart = separation(&a, &b);
//! assert_eq!(apart.gap, 0.0);
//! assert_eq!(manifold(&a, &b, &apart, 1e-9).len(), 4);
//! ```

mod aabb;
mod anchor;
mod circle;
mod compound;
mod contact;
mod frame;
mod heightfield;
mod hollow;
mod hull;
mod manifold;
mod mass;
mod mesh;
mod nearest;
mod outline;
mod oval;
mod piece;
mod query;
mod ray;
mod separation;
mod shape;
mod solid;
mod support;
pub mod toi;
mod tolerance;
mod vector;

pub use aabb::Aabb;
pub use anchor::{Anchor, Rates};
pub use compound::Compound;
pub use contact::Contact;
pub use frame::{Frame, rotation};
pub use heightfield::{Diagonal, Heightfield};
pub use hollow::{End, Hollow};
pub use hull::Hull;
pub use manifold::{Manifold, closest, fill_manifold, manifold, wall_manifold};
pub use mass::MassProperties;
pub use mesh::Mesh;
pub use piece::Piece;
pub use query::{Placed, ShapeHit};
pub use ray::{Ray, RayHit};
pub use separation::{Carrier, Separation, gap_along, separation, separation_from};
pub use shape::{Pieces, Shape, ShapeError};
pub use solid::{Exposure, SolidMesh};

/// A point or a direction.
pub type Vec3 = nalgebra::Vector3<f64>;
/// An orientation.
pub type Quat = nalgebra::UnitQuaternion<f64>;
/// A rotation matrix or an inertia tensor.
pub type Mat3 = nalgebra::Matrix3<f64>;
/// A position and an orientation.
pub type Pose = nalgebra::Isometry3<f64>;

//! Shells with two sides and no thickness.
//!
//! Their flat parts are ordinary pieces. The curved part is a [`Wall`], the one kind of piece that is not convex.

mod inside;
mod outline;
mod rim;
mod ring;
mod touches;
mod two_rims;
mod two_walls;
mod wall;

use serde::{Deserialize, Serialize};
pub(crate) use touches::{contacts, fill_manifold, nearest};
pub(crate) use wall::{Profile, Wall};

use crate::piece::{Cuboid, Form};
use crate::{Aabb, Frame, Piece, Pieces, Shape, ShapeError, Vec3};

/// An end of a hollow shape along its z axis: a cap, or a half of a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// Towards -z.
    Bottom,
    /// Towards +z.
    Top,
}

/// The surface of a sphere, a cylinder, a cone or a box, perhaps with open ends; see [`Shape::hollow`].
///
/// Pieces 0 and 1 are the bottom and the top. The curved wall is piece 2, and the sides of a box are pieces 2 to 5.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Definition")]
pub struct Hollow {
    solid: Shape,
    open: Vec<End>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    solid: Shape,
    open: Vec<End>,
}

impl TryFrom<Definition> for Hollow {
    type Error = ShapeError;

    fn try_from(Definition { solid, open }: Definition) -> Result<Self, ShapeError> {
        Self::new(solid, &open)
    }
}

/// The id of the curved wall, and of a box's first side.
const WALL: u32 = 2;

impl Hollow {
    pub(crate) fn new(solid: Shape, open: &[End]) -> Result<Self, ShapeError> {
        solid.validate()?;
        let open: Vec<End> = [End::Bottom, End::Top].into_iter().filter(|end| open.contains(end)).collect();
        match solid {
            Shape::Sphere { .. } if open.len() == 2 => Err(ShapeError::NoHalfLeft),
            Shape::Sphere { .. } | Shape::Cylinder { .. } | Shape::Cone { .. } | Shape::Cuboid { .. } => {
                Ok(Self { solid, open })
            }
            _ => Err(ShapeError::NotHollowable { shape: solid.type_name() }),
        }
    }

    /// The solid whose surface it is. That is the volume inside, with the ends taken as closed.
    pub fn solid(&self) -> &Shape {
        &self.solid
    }

    /// The ends that are left out.
    pub fn open(&self) -> &[End] {
        &self.open
    }

    fn is_open(&self, end: End) -> bool {
        self.open.contains(&end)
    }

    /// The ids of the pieces that it has.
    pub(crate) fn ids(&self) -> impl Iterator<Item = u32> + use<> {
        let (caps, last) = match self.solid {
            Shape::Sphere { .. } => ([false; 2], WALL),
            Shape::Cone { top_radius, .. } => ([true, top_radius > 0.0], WALL),
            Shape::Cuboid { .. } => ([true; 2], WALL + 3),
            _ => ([true; 2], WALL),
        };
        let caps = [caps[0] && !self.is_open(End::Bottom), caps[1] && !self.is_open(End::Top)];
        (0..=last).filter(move |&id| id >= WALL || caps[id as usize])
    }

    pub(crate) fn piece(&self, id: u32, frame: &Frame) -> Piece<'static> {
        let cone = match self.solid.piece(0, frame).form {
            Form::Cuboid(cuboid) => return Piece { form: Form::Cuboid(face_of(&cuboid, id)) },
            Form::Ball(ball) => return Piece { form: Form::Wall(self.dome(frame, ball.radius)) },
            Form::Cylinder(cylinder) => cylinder.as_cone(),
            Form::Cone(cone) => cone,
            _ => unreachable!("no other shape can be hollow"),
        };
        let wall = || Wall::between_caps(&cone, [End::Bottom, End::Top].map(|end| !self.is_open(end)));
        Piece { form: if id < WALL { Form::Cylinder(cone.disc(id as usize)) } else { Form::Wall(wall()) } }
    }

    fn dome(&self, frame: &Frame, radius: f64) -> Wall {
        match self.open[..] {
            [] => Wall { frame: *frame, profile: Profile::Sphere { radius } },
            [End::Top] => Wall { frame: *frame, profile: Profile::Bowl { radius } },
            _ => {
                let frame = Frame::from_axes(frame.origin, [frame.axis(0), -frame.axis(1), -frame.axis(2)]);
                Wall { frame, profile: Profile::Bowl { radius } }
            }
        }
    }

    pub(crate) fn pieces_near(&self, centre: Vec3, radius: f64, visit: impl FnMut(u32)) {
        self.ids().filter(|&id| self.piece(id, &Frame::IDENTITY).gap_to(centre) <= radius).for_each(visit);
    }

    pub(crate) fn bounds(&self, frame: &Frame) -> Option<Aabb> {
        self.ids().filter_map(|id| self.piece(id, frame).bounds()).reduce(|a, b| a.merged(&b))
    }

    /// The piece at a local point of the solid's surface that has this outward normal; `None` in an opening.
    pub(crate) fn piece_at(&self, point: Vec3, normal: Vec3, slack: f64) -> Option<u32> {
        let id = match self.solid {
            Shape::Sphere { .. } => {
                let end = if point.z > 0.0 { End::Top } else { End::Bottom };
                return (!self.is_open(end) || point.z.abs() <= slack).then_some(WALL);
            }
            _ if normal.x == 0.0 && normal.y == 0.0 && normal.z != 0.0 => u32::from(normal.z > 0.0),
            Shape::Cuboid { .. } => WALL + 2 * u32::from(normal.x == 0.0) + u32::from(normal.x + normal.y > 0.0),
            _ => WALL,
        };
        // The edge of an opening belongs to the side.
        let on_edge = || self.ids().find(|&id| self.piece(id, &Frame::IDENTITY).gap_to(point) <= slack);
        self.ids().find(|&it| it == id).or_else(on_edge)
    }

    /// Whether a piece lies in the solid, or stands out of it by no more than `slack`.
    pub(crate) fn encloses(&self, frame: &Frame, piece: &Piece, slack: f64) -> bool {
        let solid = self.solid.piece(0, frame);
        let is_behind = |normal: Vec3| {
            (piece.support(normal) - solid.support(normal)).dot(&normal) + piece.rounding() - solid.rounding() <= slack
        };
        let is_between = |axis: usize| is_behind(frame.axis(axis)) && is_behind(-frame.axis(axis));
        match self.piece(WALL, frame).form {
            _ if piece.half_space().is_some() => false,
            Form::Wall(wall) => is_between(2) && inside::greatest_height(&wall, piece) <= slack,
            _ => (0..3).all(is_between),
        }
    }
}

/// A face of a box as a rectangle: the bottom and the top, then those across x, and those across y.
fn face_of(cuboid: &Cuboid, id: u32) -> Cuboid {
    let (normal, side) = ((id as usize / 2 + 2) % 3, if id.is_multiple_of(2) { -1.0 } else { 1.0 });
    let (order, Cuboid { frame, half }) = ([1, 2, 0].map(|step| (normal + step) % 3), cuboid);
    let centre = frame.origin + frame.axis(normal) * (side * half[normal]);
    Cuboid {
        frame: Frame::from_axes(centre, order.map(|i| frame.axis(i))),
        half: Vec3::new(half[order[0]], half[order[1]], 0.0),
    }
}

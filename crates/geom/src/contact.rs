//! What the pairwise queries answer.
#![allow(missing_docs)]
use crate::{Frame, Piece, Vec3};
#[derive(Clone, Copy, Debug)]
pub struct Separation { pub normal: Vec3, pub gap: f64, pub carrier: Carrier }
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Carrier { A, B, Edges(Vec3, Vec3) }
pub type Manifold = arrayvec::ArrayVec<Contact, 8>;
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Contact { pub point_a: Vec3, pub point_b: Vec3, pub normal: Vec3, pub gap: f64, pub id: u32 }
#[derive(Clone, Copy, Debug)]
pub struct Anchor;
impl Contact { pub fn anchor(&self, _: &Frame, _: &Frame) -> Anchor { todo!() } }
impl Anchor { pub fn at(&self, _: &Frame, _: &Frame) -> Contact { todo!() } }
pub fn separation(_: &Piece, _: &Piece) -> Separation { todo!() }
pub fn gap_along(_: &Piece, _: &Piece, _: Vec3) -> f64 { todo!() }
pub fn closest(_: &Piece, _: &Piece) -> Contact { todo!() }
pub fn manifold(_: &Piece, _: &Piece, _: &Separation, _: f64) -> Manifold { todo!() }

//! Bodies, alone and in numbers, for the tests and the benchmarks.

use carom_geom::{Shape, Vec3};
use carom_sim::{Body, Motion};

use crate::random::Random;

pub fn floor() -> Body {
    Body::new(Shape::plane(Vec3::z())).name("floor")
}

pub fn ball(radius: f64, position: Vec3) -> Body {
    Body::new(Shape::sphere(radius)).position(position).mass(1.0)
}

pub fn block(size: [f64; 3], position: Vec3) -> Body {
    Body::new(Shape::cuboid(size)).position(position).mass(1.0)
}

pub fn fixed(shape: Shape, position: Vec3) -> Body {
    Body::new(shape).position(position).motion(Motion::Static)
}

/// Six planes around the cube from the origin to (edge, edge, edge). The last is the lid.
pub fn walls(edge: f64) -> Vec<Body> {
    let sides =
        (0..3).flat_map(|axis| [(Vec3::ith(axis, 1.0), Vec3::zeros()), (Vec3::ith(axis, -1.0), Vec3::ith(axis, edge))]);
    sides.map(|(normal, position)| Body::new(Shape::plane(normal)).position(position)).collect()
}

/// The centres of the cells of a cube.
pub fn lattice(side: usize, spacing: f64) -> impl Iterator<Item = Vec3> {
    (0..side.pow(3)).map(move |i| cell(i, side) * spacing)
}

/// The centre of a cell in a column of unit cells, `side` by `side`, which is filled from the bottom.
pub fn cell(index: usize, side: usize) -> Vec3 {
    Vec3::from([index % side, index / side % side, index / side / side].map(|k| k as f64 + 0.5))
}

pub fn gas(random: &mut Random, side: usize, spacing: f64) -> Vec<Body> {
    let balls = lattice(side, spacing).map(|at| ball(0.5, at).velocity(random.gaussian_vector()));
    balls.chain(walls(side as f64 * spacing)).collect()
}

pub fn tumblers(random: &mut Random, side: usize, spacing: f64) -> Vec<Body> {
    let boxes = lattice(side, spacing).map(|at| {
        let body = block([0; 3].map(|_| random.between(0.3, 0.9)), at).orientation(random.orientation());
        body.velocity(random.direction() * 2.0).angular_velocity(random.direction() * 4.0)
    });
    boxes.chain(walls(side as f64 * spacing)).collect()
}

/// Spheres and boxes in layers above a square pit.
pub fn pile(random: &mut Random, side: usize, count: usize) -> Vec<Body> {
    let things = (0..count).map(|i| {
        let at = cell(i, side) * 0.6 + Vec3::new(random.between(-0.02, 0.02), random.between(-0.02, 0.02), 0.1);
        let body = if i % 2 == 1 {
            ball(random.between(0.15, 0.22), at)
        } else {
            block([0; 3].map(|_| random.between(0.2, 0.32)), at)
        };
        body.orientation(random.orientation())
    });
    things.chain(walls(0.6 * side as f64 + 0.01).into_iter().take(5)).collect()
}

//! Queries on whole shapes: the trees, rays, casts and drops.

mod casts;
mod drops;
mod rays;
mod surfaces;
mod trees;
mod world;

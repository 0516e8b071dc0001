//! Many bodies from one: on a grid, at random in a region, or one after another through time.

mod fill;
mod random;
mod rehearsal;
mod room;
mod sizes;
mod stream;

use carom_geom::{Aabb, Quat, Shape, Vec3};
pub(crate) use fill::Fill;
pub(crate) use random::Random;
pub(crate) use room::Room;
use serde::{Deserialize, Serialize};
use sizes::Sizes;
pub use stream::{Flow, Stream};

use crate::{Body, InputError, limits};

/// Copies of a body, for [`World::generate`](crate::World::generate) or
/// [`World::add_stream`](crate::World::add_stream).
///
/// The copies of `ball` are `ball0`, `ball1` and so on. The same seed gives the same bodies on every machine.
///
/// ```
/// use carom_geom::Shape;
/// use carom_sim::{Body, Generator, World};
///
/// let beads = Generator::new(Body::new(Shape::sphere(0.01)).name("bead"));
/// let mut world = World::builder().build()?;
/// world.generate(&beads.fill(500, [0.0; 3], [0.3; 3]).scale_range(0.5, 1.5).random_velocity([1.0; 3]))?;
/// assert!(world.find("bead499").is_some() && world.overlaps().is_empty());
/// # Ok::<(), carom_sim::InputError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Generator {
    pub(crate) body: Body,
    pub(crate) layout: Layout,
    pub(crate) sizes: Option<Sizes>,
    turns: bool,
    position: Option<Vec3>,
    velocity: Option<Vec3>,
    speed: Option<f64>,
    angular_velocity: Option<Vec3>,
    pub(crate) seed: [u64; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Layout {
    /// At the body's position.
    Point,
    Grid {
        count: [u32; 3],
        spacing: Vec3,
    },
    Fill {
        count: Option<u32>,
        region: Region,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Region {
    /// Its least and greatest corner.
    Box([Vec3; 2]),
    /// The hollow body of this name.
    Inside(String),
}

impl Region {
    pub(crate) fn container(&self) -> Option<&str> {
        if let Self::Inside(name) = self { Some(name) } else { None }
    }
}

impl Generator {
    /// With no grid or fill, it makes one copy under the body's own name, or a stream that enters at the body's
    /// position.
    pub fn new(body: Body) -> Self {
        let (sizes, turns, position, velocity, speed, angular_velocity, seed) = Default::default();
        Self { body, layout: Layout::Point, sizes, turns, position, velocity, speed, angular_velocity, seed }
    }

    /// A lattice that starts at the body's position, with x varying fastest.
    pub fn grid(self, count: [u32; 3], spacing: impl Into<Vec3>) -> Self {
        Self { layout: Layout::Grid { count, spacing: spacing.into() }, ..self }
    }

    /// Random places wholly inside a box, clear of every other body. Only a stream can do without a count.
    pub fn fill(self, count: impl Into<Option<u32>>, min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self { layout: Layout::Fill { count: count.into(), region: Region::Box([min.into(), max.into()]) }, ..self }
    }

    /// The same inside the hollow body of this name, which is taken as closed.
    pub fn fill_inside(self, count: impl Into<Option<u32>>, container: impl Into<String>) -> Self {
        Self { layout: Layout::Fill { count: count.into(), region: Region::Inside(container.into()) }, ..self }
    }

    /// Scales each copy by a uniform factor. Its mass follows, unless the body has a set mass.
    pub fn scale_range(self, low: f64, high: f64) -> Self {
        Self { sizes: Some(Sizes::Range([low, high])), ..self }
    }

    /// Scales each copy by one of these factors. Each comes with a weight, which its chance is in proportion to.
    pub fn scale_table(self, table: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { sizes: Some(Sizes::Table(table.into_iter().collect())), ..self }
    }

    /// Turns each copy uniformly at random, in place of the body's orientation.
    pub fn random_orientation(self) -> Self {
        Self { turns: true, ..self }
    }

    /// Shifts each copy uniformly by up to this much either way along each axis. It cannot go with a fill.
    pub fn random_position(self, reach: impl Into<Vec3>) -> Self {
        Self { position: Some(reach.into()), ..self }
    }

    /// Adds normal components with these standard deviations to the velocity.
    pub fn random_velocity(self, deviations: impl Into<Vec3>) -> Self {
        Self { velocity: Some(deviations.into()), ..self }
    }

    /// Adds this speed in a uniform direction.
    pub fn random_speed(self, speed: f64) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Adds normal components with these standard deviations to the angular velocity.
    pub fn random_angular_velocity(self, deviations: impl Into<Vec3>) -> Self {
        Self { angular_velocity: Some(deviations.into()), ..self }
    }

    /// The seed of a whole scene, and this generator's own. Both are 0 by default.
    pub fn seed(self, shared: u64, own: u64) -> Self {
        Self { seed: [shared, own], ..self }
    }

    /// Whether the seed makes a difference.
    pub fn is_random(&self) -> bool {
        let speeds = self.velocity.is_some() || self.speed.is_some() || self.angular_velocity.is_some();
        self.has_random_poses() || self.sizes.is_some() || speeds
    }

    pub(crate) fn has_random_poses(&self) -> bool {
        self.turns || self.position.is_some() || matches!(self.layout, Layout::Fill { .. })
    }

    /// That of a grid or a fill.
    pub(crate) fn count(&self) -> Option<u64> {
        match self.layout {
            Layout::Point => None,
            Layout::Grid { count, .. } => Some(count.into_iter().map(u64::from).fold(1, u64::saturating_mul)),
            Layout::Fill { count, .. } => count.map(u64::from),
        }
    }

    /// Checks all but the body and the region.
    pub(crate) fn check(&self) -> Result<(), InputError> {
        self.sizes.iter().try_for_each(Sizes::check)?;
        for (key, widths) in
            [("position", self.position), ("velocity", self.velocity), ("angular_velocity", self.angular_velocity)]
        {
            widths.iter().flatten().try_for_each(|&width| limits::number(key, width, 0.0..=limits::DISTANCE))?;
        }
        self.speed.iter().try_for_each(|&speed| limits::number("speed", speed, 0.0..=limits::DISTANCE))?;
        match self.layout {
            Layout::Grid { spacing, .. } => limits::vector("spacing", spacing, limits::DISTANCE),
            Layout::Fill { .. } if self.position.is_some() => {
                Err(InputError::at("position", "cannot be random in a fill, which chooses the positions"))
            }
            _ => Ok(()),
        }
    }

    /// The least and the greatest factor.
    pub(crate) fn scales(&self) -> [f64; 2] {
        self.sizes.as_ref().map_or([1.0; 2], Sizes::extremes)
    }

    pub(crate) fn draw_scale(&self, random: &mut Random) -> f64 {
        self.sizes.as_ref().map_or(1.0, |sizes| sizes.draw(random))
    }

    /// The body at another size.
    pub(crate) fn scaled(&self, factor: f64) -> Result<Body, InputError> {
        let body = self.body.clone();
        if factor == 1.0 {
            return Ok(body);
        }
        let shape = body
            .shape
            .scaled(factor)
            .map_err(|fault| InputError::at("scale", format_args!("spoils the shape: {fault}")))?;
        let heavier = if body.mass.is_some() { 1.0 } else { factor * factor * factor };
        let inertia = body.inertia.map(|tensor| tensor * (heavier * factor * factor));
        Ok(Body { shape, inertia, center_of_mass: body.center_of_mass.map(|centre| centre * factor), ..body })
    }

    pub(crate) fn draw_orientation(&self, random: &mut Random) -> Quat {
        if self.turns { random.orientation() } else { self.body.orientation }
    }

    /// A pose for a copy, without a fill.
    pub(crate) fn draw_pose(&self, copy: u64, random: &mut Random) -> (Vec3, Quat) {
        let (node, orientation) = (self.node(copy), self.draw_orientation(random));
        (self.position.map_or(node, |reach| node + random.in_box(-reach, reach)), orientation)
    }

    fn node(&self, copy: u64) -> Vec3 {
        let Layout::Grid { count, spacing } = self.layout else { return self.body.position };
        let [nx, ny, _] = count.map(|count| u64::from(count.max(1)));
        let steps = [copy % nx, copy / nx % ny, copy / (nx * ny)].map(|steps| steps as f64);
        self.body.position + spacing.component_mul(&Vec3::from(steps))
    }

    /// A box that holds every copy, without a fill.
    pub(crate) fn bounds(&self) -> Aabb {
        let nodes = Aabb::of_points([0, self.count().unwrap_or(1).saturating_sub(1)].map(|copy| self.node(copy)));
        nodes.grown(self.position.map_or(0.0, |reach| reach.max()) + radius_of(&self.body.shape) * self.scales()[1])
    }

    /// Puts a copy at a pose, and draws its velocities.
    pub(crate) fn launch(&self, mut body: Body, (position, orientation): (Vec3, Quat), random: &mut Random) -> Body {
        if let Some(deviations) = self.velocity {
            body.velocity += random.normal(deviations);
        }
        if let Some(speed) = self.speed {
            body.velocity += speed * random.direction();
        }
        if let Some(deviations) = self.angular_velocity {
            body.angular_velocity += random.normal(deviations);
        }
        body.position(position).orientation(orientation)
    }
}

/// Of the ball about a shape's origin that holds it.
fn radius_of(shape: &Shape) -> f64 {
    shape.radius_about(Vec3::zeros())
}

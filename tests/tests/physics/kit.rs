//! Building and running small worlds.

pub use carom_geom::{Quat, Shape, Vec3};
pub use carom_sim::{Body, BodyRef, Impact, Material, Motion, World};
pub use carom_tests::random::Random;

pub const G: f64 = 9.81;

pub fn v(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn turn(axis: Vec3, angle: f64) -> Quat {
    carom_geom::rotation(axis.normalize() * angle)
}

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
    (0..side.pow(3))
        .map(move |i| Vec3::from([i % side, i / side % side, i / side / side].map(|k| (k as f64 + 0.5) * spacing)))
}

pub fn gas(random: &mut Random, side: usize, spacing: f64) -> Vec<Body> {
    let balls = lattice(side, spacing).map(|at| ball(0.5, at).velocity(random.gaussian_vector()));
    balls.chain(walls(side as f64 * spacing)).collect()
}

pub fn tumblers(random: &mut Random, side: usize) -> Vec<Body> {
    let boxes = lattice(side, 1.6).map(|at| {
        let body = block([0; 3].map(|_| random.between(0.3, 0.9)), at).orientation(random.orientation());
        body.velocity(random.direction() * 2.0).angular_velocity(random.direction() * 4.0)
    });
    boxes.chain(walls(side as f64 * 1.6)).collect()
}

/// Spheres and boxes in layers above a square pit.
pub fn pile(random: &mut Random, side: usize, count: usize) -> Vec<Body> {
    let things = (0..count).map(|i| {
        let at = Vec3::from(
            [i % side, i / side % side, i / side / side].map(|k| 0.3 + 0.6 * k as f64 + random.between(-0.02, 0.02)),
        );
        let body = if i % 2 == 0 {
            ball(random.between(0.15, 0.22), at)
        } else {
            block([0; 3].map(|_| random.between(0.2, 0.3)), at)
        };
        body.orientation(random.orientation())
    });
    things.chain(walls(0.6 * side as f64).into_iter().take(5)).collect()
}

/// The settings of a world in which all bodies share one material.
#[derive(Clone)]
pub struct Setup {
    pub material: Material,
    pub gravity: f64,
    pub dt: f64,
}

pub fn in_space(restitution: f64, friction: f64) -> Setup {
    Setup {
        material: Material::default().with_restitution(restitution).with_friction(friction),
        gravity: 0.0,
        dt: 1.0 / 60.0,
    }
}

pub fn on_earth(restitution: f64, friction: f64) -> Setup {
    Setup { gravity: G, ..in_space(restitution, friction) }
}

impl Setup {
    pub fn dt(self, dt: f64) -> Self {
        Self { dt, ..self }
    }

    pub fn with(&self, bodies: impl IntoIterator<Item = Body>) -> Run {
        let mut world = World::builder().gravity([0.0, 0.0, -self.gravity]).dt(self.dt).checks(true).build().unwrap();
        for body in bodies {
            world.add(body.material(self.material.clone())).unwrap();
        }
        Run { world, impacts: Vec::new(), rise: 0.0 }
    }
}

pub struct Run {
    pub world: World,
    pub impacts: Vec<Impact>,
    /// The most that the energy has climbed above an earlier value.
    pub rise: f64,
}

impl Run {
    pub fn after(mut self, duration: f64) -> Self {
        let mut lowest = self.world.energy().current;
        for _ in 0..(duration / self.world.dt()).round() as u64 {
            self.world.step().unwrap();
            self.impacts.extend(self.world.impacts());
            let energy = self.world.energy().current;
            (lowest, self.rise) = (lowest.min(energy), self.rise.max(energy - lowest));
        }
        self
    }

    /// Asserts that the ledger explains all but this share of the energy.
    #[track_caller]
    pub fn balanced(self, share: f64) -> Self {
        let energy = self.world.energy();
        let scale =
            [energy.initial, energy.current, energy.work_in, energy.impact_loss, energy.friction_loss].map(f64::abs);
        assert!(energy.numerical.abs() <= share * scale.into_iter().fold(0.0, f64::max), "{energy:?}");
        assert!(energy.impact_loss >= 0.0 && energy.friction_loss >= 0.0, "{energy:?}");
        self
    }

    /// The body that was added at this index.
    pub fn body(&self, index: usize) -> BodyRef<'_> {
        self.world.bodies().find(|body| body.id().index() == index).unwrap()
    }

    pub fn deepest_overlap(&self) -> f64 {
        let dynamic = |id| self.world.body(id).unwrap().motion() == Motion::Dynamic;
        self.world
            .contacts()
            .iter()
            .filter(|it| dynamic(it.a) || dynamic(it.b))
            .fold(0.0, |deepest, it| it.depth.max(deepest))
    }
}

#[track_caller]
pub fn near(actual: Vec3, expected: Vec3, tolerance: f64) {
    assert!(
        (actual - expected).norm() <= tolerance,
        "{actual:?} is {:e} from {expected:?}",
        (actual - expected).norm()
    );
}

#[track_caller]
pub fn close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is {:e} from {expected}", actual - expected);
}

/// The height and vertical speed of a body let go at `height` above where it touches.
pub fn bounced(height: f64, restitution: f64, time: f64) -> (f64, f64) {
    let mut speed = (2.0 * G * height).sqrt();
    let mut time = time + speed / G;
    while time > 2.0 * speed / G {
        (time, speed) = (time - 2.0 * speed / G, restitution * speed);
    }
    (speed * time - G * time * time / 2.0, speed - G * time)
}

//! Building and running small worlds.

pub use carom_geom::{Quat, Shape, Vec3};
pub use carom_sim::{Body, BodyId, BodyRef, Event, Impact, Joint, JointRef, Material, Motion, World};
pub use carom_tests::bodies::*;
pub use carom_tests::linkages::{Chain, widest_gap};
pub use carom_tests::random::Random;

pub const G: f64 = 9.81;

pub fn v(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn turn(axis: Vec3, angle: f64) -> Quat {
    carom_geom::rotation(axis.normalize() * angle)
}

/// The settings of a world in which all bodies share one material.
#[derive(Clone)]
pub struct Setup {
    pub material: Material,
    pub gravity: f64,
    pub dt: f64,
    pub accuracy: f64,
}

pub fn in_space(restitution: f64, friction: f64) -> Setup {
    Setup {
        material: Material::default().with_restitution(restitution).with_friction(friction),
        gravity: 0.0,
        dt: 1.0 / 60.0,
        accuracy: World::builder().build().unwrap().accuracy(),
    }
}

pub fn on_earth(restitution: f64, friction: f64) -> Setup {
    Setup { gravity: G, ..in_space(restitution, friction) }
}

impl Setup {
    pub fn dt(self, dt: f64) -> Self {
        Self { dt, ..self }
    }

    pub fn accuracy(self, accuracy: f64) -> Self {
        Self { accuracy, ..self }
    }

    pub fn with(&self, bodies: impl IntoIterator<Item = Body>) -> Run {
        let mut world = World::builder()
            .gravity([0.0, 0.0, -self.gravity])
            .dt(self.dt)
            .accuracy(self.accuracy)
            .checks(true)
            .build()
            .unwrap();
        for body in bodies {
            world.add(body.material(self.material.clone())).unwrap();
        }
        Run::of(world)
    }
}

pub struct Run {
    pub world: World,
    pub impacts: Vec<Impact>,
    pub events: Vec<Event>,
    /// The most that the energy has climbed above an earlier value.
    pub rise: f64,
    /// The most that a joint has been apart at the end of a step.
    pub gap: f64,
}

impl Run {
    pub fn of(world: World) -> Self {
        Self { world, impacts: Vec::new(), events: Vec::new(), rise: 0.0, gap: 0.0 }
    }

    /// Joins the body with this index to the world.
    pub fn hung(mut self, body: usize, joint: Joint) -> Self {
        self.world.add_joint(joint.body(self.id(body))).unwrap();
        self
    }

    pub fn joined(mut self, [first, second]: [usize; 2], joint: Joint) -> Self {
        self.world.add_joint(joint.bodies(self.id(first), self.id(second))).unwrap();
        self
    }

    /// Gives every body so great a debt that its region is time-stepped.
    pub fn time_stepped(self) -> Self {
        let mut saved = serde_json::to_value(self.world.snapshot()).unwrap();
        let pace = serde_json::json!({"debt": 1e6, "is_stepped": true, "substep": 0.0});
        let dynamic = self.world.bodies().filter(|it| it.motion() == Motion::Dynamic);
        saved["resume"]["paces"] = dynamic.map(|it| serde_json::json!([it.id().index(), pace])).collect();
        Self { world: World::restore(serde_json::from_value(saved).unwrap()).unwrap(), ..self }
    }

    pub fn after(mut self, duration: f64) -> Self {
        let mut lowest = self.world.energy().current;
        for _ in 0..(duration / self.world.dt()).round() as u64 {
            self.world.step().unwrap();
            self.impacts.extend(self.world.impacts());
            self.events.extend(self.world.events());
            self.gap = self.gap.max(widest_gap(&self.world));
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

    pub fn id(&self, index: usize) -> BodyId {
        self.body(index).id()
    }

    /// The joint that was added at this index.
    pub fn joint(&self, index: usize) -> JointRef<'_> {
        self.world.joints().find(|joint| joint.id().index() == index).unwrap()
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

/// The classical Runge-Kutta method.
pub fn integrate<const N: usize>(
    rate: impl Fn([f64; N]) -> [f64; N],
    mut state: [f64; N],
    time: f64,
    steps: u32,
) -> [f64; N] {
    let step = time / f64::from(steps);
    let ahead = |state: [f64; N], rate: [f64; N], time: f64| std::array::from_fn(|i| state[i] + rate[i] * time);
    for _ in 0..steps {
        let a = rate(state);
        let b = rate(ahead(state, a, step / 2.0));
        let c = rate(ahead(state, b, step / 2.0));
        let d = rate(ahead(state, c, step));
        state = std::array::from_fn(|i| state[i] + (a[i] + 2.0 * (b[i] + c[i]) + d[i]) * step / 6.0);
    }
    state
}

/// The same world, with a ball wedged between two walls beside its bodies. That ball's impacts never end.
pub fn beside_a_rattle(mut world: World, place: Vec3) -> World {
    let elastic = Material::default().with_restitution(1.0).with_friction(0.0);
    let wall = |side: f64| fixed(Shape::rectangle(0.1, 0.1), place + Vec3::z() * (side * 0.500_000_1));
    for body in [wall(-1.0), wall(1.0), ball(0.5, place).mass(1e-12).velocity([0.0, 0.0, 3.0])] {
        world.add(body.material(elastic.clone())).unwrap();
    }
    world
}

//! Keeping bodies inside a periodic box, and measuring the stress in it.

use carom_dynamics::{State, Trajectory, virial};
use carom_geom::{Mat3, Pieces, Vec3};

use crate::bodies::{Mode, Properties};
use crate::periodic::Image;
use crate::{InputError, World, limits, parallel};

/// A static or kinematic body may be this many periods long. It meets a body once for each.
const LONGEST: f64 = 3.0;

impl World {
    /// The low and the high end of each axis that is periodic.
    pub fn periodic(&self) -> [Option<[f64; 2]>; 3] {
        self.store.space.0
    }

    /// With three periodic axes, the stress of the bodies' motion and of their contacts and joints, in pascals. It is
    /// the mean since time 0, and pressure is positive.
    pub fn stress(&self) -> Option<Mat3> {
        let (store, volume) = (&self.store, self.store.space.volume()?);
        if self.time() > 0.0 {
            return Some(self.log.tally.virial / (volume * self.time()));
        }
        let flux = |body: usize| {
            Trajectory::flux_in_flight(store.states[body].velocity, Vec3::zeros(), 1.0)
                * store.properties[body].inertia.mass()
        };
        Some(self.bodies().map(|body| flux(body.index)).sum::<Mat3>() / volume)
    }

    /// Refuses a body that does not suit the periodic axes.
    pub(super) fn check_fit(&self, properties: &Properties, state: &State) -> Result<(), InputError> {
        let swing = properties.script.as_ref().and_then(|it| it.stretch(&self.store.clock).shake);
        let (frame, turning) = (properties.frame(state), swing.map_or(state.angular_momentum, |it| it.swing));
        for (axis, period) in self.store.space.periods().iter().enumerate().filter(|it| *it.1 > 0.0) {
            let name = ["x", "y", "z"][axis];
            let problem = match properties.shape.bounds(&frame) {
                Some(_) if self.store.space.image_at(state.centre)[axis].unsigned_abs() > limits::PERIODS_AWAY => {
                    let problem = format_args!("is over {} periods from the box along {name}", limits::PERIODS_AWAY);
                    return Err(InputError::at("position", problem));
                }
                Some(_) if properties.is_dynamic() && 2.0 * properties.radius >= *period => {
                    format!(
                        "is {} m across, so it could touch itself in a periodic box of {period} m along {name}",
                        2.0 * properties.radius
                    )
                }
                Some(bounds) if bounds.max[axis] - bounds.min[axis] > LONGEST * period => {
                    format!(
                        "is over {LONGEST} times as long as the periodic box along {name}; one period of it is enough"
                    )
                }
                None if properties
                    .shape
                    .piece(0, &frame)
                    .half_space()
                    .is_some_and(|it| it.1[axis].abs() + it.1.cross(&turning)[axis].abs() > 1e-12) =>
                {
                    format!(
                        "is a plane that cuts across the periodic axis {name}, or turns to, so its images would fill all space"
                    )
                }
                _ => continue,
            };
            return Err(InputError::at("shape", problem));
        }
        Ok(())
    }

    /// Brings every awake body, and every kinematic one without a script, back into the box.
    pub(super) fn wrap_bodies(&mut self) {
        let store = &self.store;
        let outside = parallel::gather(
            if store.space.is_periodic() { store.len() } else { 0 },
            parallel::LIGHT,
            |body, outside| {
                outside.extend((store.image_outside(body) != Image::zeros()).then_some(body));
            },
        );
        outside.into_iter().for_each(|body| self.wrap(body));
    }

    /// The jump in its potential energy is `work_in`.
    pub(super) fn wrap(&mut self, body: usize) {
        let store = &mut self.store;
        let (image, mass) = (store.image_outside(body), store.properties[body].inertia.mass());
        let shift = store.space.shift(image);
        store.states[body].centre -= shift;
        store.set_image(body, store.image(body as u32) + image);
        if self.log.opening.is_some() {
            self.log.tally.work_in += mass * store.gravity.dot(&shift);
            self.log.tally.supplied.angular -= shift.cross(&store.states[body].velocity) * mass;
        }
    }

    /// Books the stress of the bodies that are in no region through a slice: those that fly, and those that sleep.
    pub(super) fn book_lone_stress(&mut self, length: f64, is_alone: impl Fn(&Self, usize) -> bool + Sync) {
        let Self { store, graph, .. } = &*self;
        let of_body = |body: usize| match store.modes[body] {
            Mode::Free if is_alone(self, body) => {
                Trajectory::flux_in_flight(store.states[body].velocity, store.gravity, length)
                    * store.properties[body].inertia.mass()
            }
            Mode::Asleep => {
                let contacts = graph.edges[body].iter().map(|edge| self.edge_virial(body as u32, edge));
                contacts.chain(self.joint_virials(body as u32)).sum::<Mat3>() * length
            }
            _ => Mat3::zeros(),
        };
        let chunks = if store.space.volume().is_some() { store.len().div_ceil(parallel::LIGHT) } else { 0 };
        let sums = parallel::map(chunks, 1, |chunk| {
            (chunk * parallel::LIGHT..store.len()).take(parallel::LIGHT).map(of_body).sum::<Mat3>()
        });
        self.log.tally.virial += sums.into_iter().sum::<Mat3>();
    }

    /// What each of a body's joints adds through that body.
    fn joint_virials(&self, body: u32) -> impl Iterator<Item = Mat3> {
        self.graph.joints.of_body(body).map(move |(_, entry)| {
            let (placed, centre) = (entry.place(&self.store), self.store.states[body as usize].centre);
            let force = placed.wrench(&entry.state.loads).linear;
            if entry.ends[1] == body {
                virial(centre + entry.shift(&self.store), placed.origin, force)
            } else {
                virial(centre, placed.origin, -force)
            }
        })
    }

    fn edge_virial(&self, keeper: u32, edge: &crate::graph::Edge) -> Mat3 {
        let store = &self.store;
        let through = |body: u32, point: Vec3, force: Vec3| {
            let centre = store.states[body as usize].centre;
            let point = point + store.space.shift(store.space.nearest(point - centre));
            if store.modes[body as usize].is_dynamic() { virial(centre, point, force) } else { Mat3::zeros() }
        };
        let (a, b) = (keeper.min(edge.other), keeper.max(edge.other));
        edge.points
            .iter()
            .map(|it| through(b, it.position, it.force.linear) - through(a, it.position, it.force.linear))
            .sum()
    }
}

//! From a description to a joint in its bodies' frames, with the rules on what goes together.

use std::f64::consts::PI;

use carom_dynamics::joint::{self, Drive, JointKind};
use carom_geom::{Mat3, Vec3};

use super::{Entry, Joint, JointSet, NO_BODY};
use crate::bodies::Store;
use crate::periodic::Image;
use crate::{InputError, limits};
use carom_dynamics::Shifted;

/// A length or an angle that is off by less than this share was meant to fit.
const TYPED: f64 = 1e-6;

impl Joint {
    /// `ends` are the indices of its bodies, or of a gear's joints.
    pub(crate) fn build(
        &self,
        store: &Store,
        joints: &JointSet,
        ends: [u32; 2],
        name: String,
    ) -> Result<Entry, InputError> {
        self.check_keys()?;
        let mut joint = joint::Joint {
            kind: self.kind,
            anchors: [Vec3::zeros(); 2],
            bases: [Mat3::identity(); 2],
            lever: 1.0,
            ratio: self.ratio,
            drive: self.drive(),
            strength: self.strength,
        };
        let mut image = Image::zeros();
        if self.kind == JointKind::Gear {
            let [first, second] = ends.map(|it| joints.position(store, it));
            (joint.lever, joint.drive.target) = (joints.all[ends[1] as usize].joint.lever, second - self.ratio * first);
        } else {
            image = self.fit(store, ends, &mut joint)? - store.crossings(ends);
        }
        let collides = self.collide.unwrap_or(self.kind.has_length())
            || self.bodies.iter().any(|body| store.is_sensor(body.index));
        let entry = Entry {
            name: name.into(),
            ends,
            image,
            joint: joint.into(),
            collides,
            state: Default::default(),
            status: super::Status::Whole,
        };
        entry.check(store, joints).map(|()| entry)
    }

    fn check_keys(&self) -> Result<(), InputError> {
        use JointKind::*;
        let (kind, has_axis) = (self.kind, matches!(self.kind, Hinge | Slider));
        let keys = [
            ("length", self.length.is_some() && !kind.has_length()),
            ("limits", self.limits.is_some() && !has_axis),
            ("cone", self.cone.is_some() && kind != Ball),
            ("friction", self.friction.is_some() && !has_axis),
            ("motor", self.motor.is_some() && !has_axis),
            ("target", self.target.is_some() && !has_axis),
            ("stiffness", self.stiffness.is_some() && !has_axis && kind != Spring),
            ("damping", self.damping.is_some() && !has_axis && kind != Spring),
            ("collide", self.collide.is_some() && kind == Gear),
        ];
        if let Some((key, _)) = keys.into_iter().find(|key| key.1) {
            return Err(InputError::at(key, format_args!("does not apply to a {} joint", kind.name())));
        }
        if self.restitution.is_some() && kind != Rope && self.limits.is_none() && self.cone.is_none() {
            return Err(InputError::at("restitution", "applies only to a rope, or to a joint with `limits` or a cone"));
        }
        match (self.limits, self.cone) {
            (Some([low, high]), _) if !(low <= 0.0 && 0.0 <= high && low < high) => Err(InputError::at(
                "limits",
                format_args!("must rise and hold the starting position 0, but are {low} and {high}"),
            )),
            (_, Some(angle)) if !(angle > 0.0 && angle < PI) => {
                Err(InputError::at("cone", "must open by more than 0 and less than half a turn"))
            }
            _ => Ok(()),
        }
    }

    fn drive(&self) -> Drive {
        Drive {
            limits: self
                .limits
                .map_or([None, self.cone], |limits| limits.map(|it| Some(it).filter(|it| it.is_finite()))),
            restitution: self.restitution.unwrap_or(0.0),
            friction: self.friction.unwrap_or(0.0),
            motor: self.motor.unwrap_or_default(),
            stiffness: self.stiffness.unwrap_or(0.0),
            damping: self.damping.unwrap_or(0.0),
            target: self.target.unwrap_or(0.0),
        }
    }

    /// Takes the anchors and axes into the bodies' frames. Returns the periodic image of the second as the first sees
    /// it.
    fn fit(&self, store: &Store, ends: [u32; 2], joint: &mut joint::Joint) -> Result<Image, InputError> {
        let dynamic = || ends.into_iter().filter(|&body| body != NO_BODY && store.modes[body as usize].is_dynamic());
        let Some(last) = dynamic().next_back() else {
            return Err(InputError::at(
                "bodies",
                "must have a dynamic one among them, since nothing else can be moved",
            ));
        };
        let centre = store.states[last as usize].centre + store.space.shift(as_put(store, last));
        let anchors = self.anchors.unwrap_or([centre; 2]);
        let key = if self.kind.has_length() { "anchors" } else { "anchor" };
        anchors.into_iter().try_for_each(|anchor| limits::vector(key, anchor, limits::DISTANCE))?;
        let basis = self.basis()?;
        let motions = ends.map(|body| super::end_of(store, body));
        let images = [0, 1].map(|side| holder(store, ends[side], motions[side].centre - anchors[side]));
        for (side, end) in (0..2).map(|side| (side, motions[side].image(store.space.shift(images[side])))) {
            (joint.anchors[side], joint.bases[side]) =
                (end.frame.local_point(anchors[side]), end.frame.axes.tr_mul(&basis));
        }
        joint.lever = dynamic().map(|body| store.properties[body as usize].radius).fold(f64::INFINITY, f64::min);
        if self.kind.has_length() {
            self.set_length((anchors[1] - anchors[0]).norm(), &mut joint.drive)?;
        }
        Ok(images[1] - images[0])
    }

    fn set_length(&self, distance: f64, drive: &mut Drive) -> Result<(), InputError> {
        let length = self.length.unwrap_or(distance);
        limits::number("length", length, 0.0..=limits::DISTANCE)?;
        let unmet =
            || Err(InputError::at("length", format_args!("is {length}, but the anchors start {distance} apart")));
        match self.kind {
            JointKind::Spring => drive.target = length,
            _ if length == 0.0 => {
                return Err(InputError::at("length", "must be more than 0; a `ball` joint has one point"));
            }
            JointKind::Rod if (distance - length).abs() > TYPED * length => return unmet(),
            JointKind::Rod => drive.target = distance,
            _ if distance - length > TYPED * length => return unmet(),
            _ => drive.limits[1] = Some(length.max(distance)),
        }
        Ok(())
    }

    /// The joint's axes in the world: the first that it was given is the last column, and any second is the first.
    fn basis(&self) -> Result<Mat3, InputError> {
        let key = if self.axes.len() == 2 { "axes" } else { "axis" };
        let unit = |axis: &Vec3| {
            limits::vector(key, *axis, limits::DISTANCE)?;
            axis.try_normalize(1e-150).ok_or_else(|| InputError::at(key, "must be a direction, not the zero vector"))
        };
        let Some(z) = self.axes.first().map(unit).transpose()? else { return Ok(Mat3::identity()) };
        let x = match self.axes.get(1).map(unit).transpose()? {
            Some(x) if x.dot(&z).abs() > 1e3 * TYPED => {
                let degrees = libm::acos(x.dot(&z).clamp(-1.0, 1.0)).to_degrees();
                return Err(InputError::at(key, format_args!("must be at right angles, but are {degrees:.2}° apart")));
            }
            Some(x) => x,
            None => Vec3::ith(z.iamin(), 1.0),
        };
        let y = z.cross(&x).normalize();
        Ok(Mat3::from_columns(&[y.cross(&z), y, z]))
    }
}

/// The periodic image of a body, at `offset` from an anchor, that holds the anchor. It is one that lies right beside
/// that, or else the body where it was put.
fn holder(store: &Store, body: u32, offset: Vec3) -> Image {
    let (Some(properties), nearest) = (store.properties.get(body as usize), store.space.nearest(offset)) else {
        return Image::zeros();
    };
    match properties.radius {
        radius if radius.is_finite() && (offset + store.space.shift(nearest)).norm() <= 2.0 * radius => nearest,
        _ => as_put(store, body),
    }
}

/// Before the first step, the image of the box that a body was put in. From then on, the box itself.
fn as_put(store: &Store, body: u32) -> Image {
    if store.clock.steps == 0 { store.image(body) } else { Image::zeros() }
}

impl Entry {
    /// Checks all that a joint of a world must satisfy, however it came about.
    pub(crate) fn check(&self, store: &Store, joints: &JointSet) -> Result<(), InputError> {
        let joint::Joint { kind, drive, strength, ratio, .. } = *self.joint;
        let has_axis = |end: u32| matches!(joints.all[end as usize].joint.kind, JointKind::Hinge | JointKind::Slider);
        if kind == JointKind::Gear && !self.ends.into_iter().all(has_axis) {
            return Err(InputError::at("joints", "must both be hinges or sliders"));
        }
        if self.ends[0] == self.ends[1] {
            return Err(InputError::at(
                if kind == JointKind::Gear { "joints" } else { "bodies" },
                "must be two different ones",
            ));
        }
        if kind == JointKind::Gear && !(1e-9..=1e9).contains(&ratio.abs()) {
            return Err(InputError::at("ratio", format_args!("must be from 1e-9 to 1e9 in size, not {ratio}")));
        }
        limits::number("restitution", drive.restitution, 0.0..=1.0)?;
        let efforts = [
            ("friction", drive.friction),
            ("motor", drive.motor.max_effort),
            ("stiffness", drive.stiffness),
            ("damping", drive.damping),
        ];
        efforts.into_iter().try_for_each(|(key, value)| limits::number(key, value, 0.0..=limits::LOAD))?;
        let strengths = [
            ("break_force", strength.force),
            ("break_torque", strength.torque),
            ("break_impulse", strength.impulse),
            ("break_angular_impulse", strength.angular_impulse),
        ];
        if kind == JointKind::Gear {
            let second = joints.all[self.ends[1] as usize].joint.kind;
            let (idle, borne) = if second == JointKind::Hinge { (0, "torque") } else { (1, "force") };
            if let Some((key, _)) = strengths.into_iter().skip(idle).step_by(2).find(|it| it.1.is_some()) {
                let reason = format_args!(
                    "does not apply to a gear that drives a {}, which bears only a {borne}",
                    second.name()
                );
                return Err(InputError::at(key, reason));
            }
        }
        strengths
            .into_iter()
            .try_for_each(|(key, value)| value.map_or(Ok(()), |it| limits::number(key, it, 1e-30..=limits::LOAD)))?;
        if kind == JointKind::Spring {
            limits::number("target", drive.target, 0.0..=limits::DISTANCE)?;
        }
        let places = [("target", Some(drive.target)), ("limits", drive.limits[0]), ("limits", drive.limits[1])];
        places
            .into_iter()
            .try_for_each(|(key, it)| limits::number(key, it.unwrap_or(0.0), -limits::DISTANCE..=limits::DISTANCE))?;
        self.check_pace(store, store.clock.dt)
    }

    /// Refuses a joint whose motion would take too long to follow through a step.
    pub(crate) fn check_pace(&self, store: &Store, dt: f64) -> Result<(), InputError> {
        let fastest = if self.joint.kind == JointKind::Hinge { limits::TURN_PER_STEP / dt } else { limits::SPEED };
        limits::number("motor", self.joint.drive.motor.speed, -fastest..=fastest)?;
        let [swing, decay] = self.rates(store);
        limits::pace("stiffness", swing, dt)?;
        limits::pace("damping", decay, dt)
    }

    /// The angular frequency of its spring and the rate of its damper, at most, if its bodies were otherwise free.
    pub(crate) fn rates(&self, store: &Store) -> [f64; 2] {
        let joint::Joint { kind, anchors, bases, drive, .. } = &*self.joint;
        if drive.stiffness + drive.damping == 0.0 {
            return [0.0; 2];
        }
        let response = |side: usize| {
            let Some(body) = store.properties.get(self.ends[side] as usize).filter(|it| it.is_dynamic()) else {
                return 0.0;
            };
            let turning = |about: Vec3| about.dot(&body.inertia.angular_velocity(&Default::default(), about));
            match kind {
                JointKind::Hinge => turning(bases[side].column(2).into()),
                JointKind::Slider => body.inertia.inverse_mass(),
                _ => {
                    body.inertia.inverse_mass()
                        + (0..3).map(|axis| turning(anchors[side].cross(&Vec3::ith(axis, 1.0)))).sum::<f64>()
                }
            }
        };
        [(drive.stiffness * (response(0) + response(1))).sqrt(), drive.damping * (response(0) + response(1))]
    }
}

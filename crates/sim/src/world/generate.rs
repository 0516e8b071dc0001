//! Adding a generator's copies to a world: all at once, or as a stream that the step feeds.

use carom_dynamics::State;
use carom_geom::{Frame, Quat, Shape, Vec3};

use super::check_pace;
use crate::Body;
use crate::bodies::{Mode, Properties};
use crate::generator::{Fill, Layout, Random, Room};
use crate::{BodyId, Flow, Generator, InputError, StepError, Stream, World, limits};

/// The tries that a fill may take: enough for spheres to take up a third of the region. Random placing jams at 38%.
const TRIES_PER_BODY: u64 = 40;
/// Lets a small fill go on until it is all but jammed.
const SPARE_TRIES: u64 = 200_000;
/// The copies over which a fill's pace is measured, which gives it to some 3%.
const BATCH: usize = 1000;

impl World {
    /// Adds all of a generator's copies now. A fill places the largest first.
    ///
    /// # Errors
    /// If a value is out of range, a name is taken or a fill finds no room. The copies so far then stay.
    pub fn generate(&mut self, generator: &Generator) -> Result<Vec<BodyId>, InputError> {
        generator.check()?;
        let is_single = matches!(generator.layout, Layout::Point);
        let count = generator.count().or(is_single.then_some(1));
        let count = count.ok_or_else(|| InputError::at("count", "must be given for a fill that is no stream"))?;
        limits::number("count", count as f64, 0.0..=limits::BODIES.saturating_sub(self.store.len()) as f64)?;
        if matches!(generator.layout, Layout::Fill { .. }) {
            self.check_copies(generator)?;
        }
        let (mut fill, random) = (self.fill_of(generator)?, &mut Random::new(generator.seed[0], generator.seed[1]));
        let mut scales: Vec<f64> = (0..count).map(|_| generator.draw_scale(random)).collect();
        let (mut tries, mut ids) = (0..SPARE_TRIES + TRIES_PER_BODY * count, Vec::new());
        if let Some(fill) = fill.as_ref().filter(|_| count > 0) {
            scales.sort_unstable_by(|a, b| b.total_cmp(a));
            fill.check_fit(&generator.scaled(scales[0])?.shape, SPARE_TRIES)?;
            fill.check_room(&self.store, &scales, tries.end)?;
        }
        let mut batch_start = 0;
        for (copy, &scale) in scales.iter().enumerate() {
            // Copies of one size need ever more tries, so the pace of the last batch can show that they will run out.
            if copy % BATCH == 0 {
                let pace = (tries.start - std::mem::replace(&mut batch_start, tries.start)) / BATCH as u64;
                let is_even = scales[copy.saturating_sub(BATCH)] == scales[scales.len() - 1];
                if is_even && pace * (count - copy as u64) > (tries.end - tries.start) / 5 * 6 {
                    tries.end = tries.start;
                }
            }
            let mut body = generator.scaled(scale)?;
            let pose = match &mut fill {
                Some(fill) => tries
                    .find_map(|_| fill.try_once(&body.shape, random))
                    .ok_or_else(|| fill.failure(&self.store, &body.shape, &scales, copy))?,
                None => generator.draw_pose(copy as u64, random),
            };
            body.name = body.name.map(|name| if is_single { name } else { format!("{name}{copy}") });
            ids.push(self.add(generator.launch(body, pose, random))?);
        }
        Ok(ids)
    }

    /// Has each step begin by adding the copies that are due, and returns the stream's place in [`Self::streams`].
    ///
    /// Copy k is due at `start + k / rate`. If it finds no room it waits, and so do those after it. Its energy is
    /// booked as `work_in`. It takes the place of an earlier copy that has been removed, so that a stream with a
    /// drain runs in constant memory; the handle of that one stays refused.
    ///
    /// ```
    /// use carom_geom::Shape;
    /// use carom_sim::{Body, Flow, Generator, World};
    ///
    /// let mut world = World::builder().dt(0.1).build()?;
    /// world.add_stream(Generator::new(Body::new(Shape::sphere(0.01)).name("drop")), Flow::new(5.0))?;
    /// (0..10).try_for_each(|_| world.step())?;
    /// assert_eq!(world.bodies().count(), 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the body is not dynamic or cannot fit, its name is taken, or a value is out of range.
    pub fn add_stream(&mut self, generator: Generator, flow: Flow) -> Result<usize, InputError> {
        self.check_stream(&generator, &flow)?;
        if let Some(name) = &generator.body.name
            && (self.find(&format!("{name}0")).is_some() || self.streams.iter().any(|it| it.name() == Some(name)))
        {
            return Err(InputError::at("name", format_args!("must be unique, but \"{name}0\" is taken")));
        }
        if let Some(fill) = self.fill_of(&generator)? {
            fill.check_fit(&generator.scaled(generator.scales()[1])?.shape, SPARE_TRIES)?;
        }
        self.streams.push(Stream::new(generator, flow, &self.store.clock));
        Ok(self.streams.len() - 1)
    }

    /// In the order that they were added.
    pub fn streams(&self) -> &[Stream] {
        &self.streams
    }

    /// Whether a body has this name, or a stream's copy may get it.
    pub fn may_have(&self, name: &str) -> bool {
        self.find(name).is_some() || self.streams.iter().any(|it| it.may_name(name))
    }

    /// How many of a stream's copies were due when the last step began, and found no room. `None` if there is no such
    /// stream.
    pub fn waiting_copies(&self, stream: usize) -> Option<u64> {
        let clock = &self.store.clock;
        Some(self.streams.get(stream)?.due(clock, clock.time() - clock.dt))
    }

    /// Changes when a stream's copies are due. A new rate or start counts from now, and forgets the copies that wait.
    ///
    /// # Errors
    /// If there is no such stream, or a value is out of range.
    pub fn set_flow(&mut self, stream: usize, flow: Flow) -> Result<(), InputError> {
        flow.check()?;
        let found = self
            .streams
            .get_mut(stream)
            .ok_or_else(|| InputError::new(format!("this world has no stream number {stream}")));
        found.map(|stream| stream.set_flow(flow, &self.store.clock))
    }

    /// Replaces the shared seed of every stream, for all that it draws from here on.
    pub fn reseed_streams(&mut self, seed: u64) {
        for stream in &mut self.streams {
            stream.generator.seed[0] = seed;
            // With the count mixed in, the first seed does not repeat the first copies.
            stream.random = Random::new(seed, stream.generator.seed[1] ^ stream.entered.rotate_left(32));
        }
    }

    pub(super) fn check_stream(&self, generator: &Generator, flow: &Flow) -> Result<(), InputError> {
        generator.check()?;
        flow.check()?;
        if self.streams.len() >= limits::STREAMS {
            return Err(InputError::at(
                "rate",
                format_args!("makes more than the limit of {} streams", limits::STREAMS),
            ));
        }
        limits::vector("position", generator.body.position, limits::DISTANCE)?;
        limits::orientation(&generator.body.orientation)?;
        self.check_velocities(generator.body.velocity, generator.body.angular_velocity)?;
        if !self.check_copies(generator)?.is_dynamic() {
            return Err(InputError::at("rate", "applies only to a dynamic body"));
        }
        Ok(())
    }

    /// Checks the smallest and the largest copy, and returns the properties of the second.
    fn check_copies(&self, generator: &Generator) -> Result<Properties, InputError> {
        let [smallest, largest] = generator.scales().map(|scale| Properties::new(generator.scaled(scale)?));
        check_pace(&smallest?, self.dt())?;
        largest.and_then(|largest| self.check_fit(&largest, &State::default()).map(|()| largest))
    }

    fn fill_of<'g>(&self, generator: &'g Generator) -> Result<Option<Fill<'g>>, InputError> {
        let Layout::Fill { region, .. } = &generator.layout else { return Ok(None) };
        Fill::new(&self.store, generator, region, region.container().and_then(|name| self.find(name))).map(Some)
    }

    /// Adds the copies that are due as a step begins.
    pub(super) fn feed_streams(&mut self) -> Result<(), StepError> {
        let (clock, mut streams) = (self.store.clock, std::mem::take(&mut self.streams));
        let mut flowing = (0..).zip(&mut streams).filter(|it| clock.into_step == 0.0 && !it.1.has_ended(&clock));
        let fed = flowing.try_for_each(|(number, stream)| self.feed(number, stream));
        self.streams = streams;
        fed.map_err(|error| StepError::Stream { time: clock.time(), error })
    }

    fn feed(&mut self, number: u16, stream: &mut Stream) -> Result<(), InputError> {
        let due = stream.due(&self.store.clock, self.time());
        if due == 0 {
            return Ok(());
        }
        let Stream { generator, random, entered, scale, .. } = stream;
        let mut inlet = match self.fill_of(generator)? {
            Some(fill) => Inlet::Fill(Box::new(fill)),
            None => Inlet::Places(Box::new(Room::new(&self.store, generator, &generator.bounds()))),
        };
        let store = &self.store;
        let is_vacant = |&slot: &usize| store.modes[slot] == Mode::Removed && store.origins[slot].stream.is_some();
        let mut vacant: Vec<usize> = (0..store.len()).rev().filter(is_vacant).collect();
        for _ in 0..due {
            let mut body = generator.scaled(*scale.get_or_insert_with(|| generator.draw_scale(random)))?;
            let Some(pose) = inlet.find_place(generator, &body.shape, *entered, random) else { break };
            if vacant.is_empty() && self.store.len() >= limits::STREAMED_BODIES {
                let problem = format!(
                    "has filled the world to the limit of {} bodies; add a drain or a `stop`",
                    limits::STREAMED_BODIES
                );
                return Err(InputError::at("rate", problem));
            }
            let mut name =
                body.name.map_or_else(|| Body::default_name(self.store.added), |name| format!("{name}{entered}"));
            while self.by_name.contains_key(name.as_str()) {
                name.push('_');
            }
            body.name = Some(name);
            self.admit(generator.launch(body, pose, random), vacant.pop(), Some(number))?;
            (*entered, *scale) = (*entered + 1, None);
        }
        Ok(())
    }
}

/// Where a stream's copies enter.
enum Inlet<'g> {
    Fill(Box<Fill<'g>>),
    Places(Box<Room>),
}

impl Inlet<'_> {
    fn find_place(
        &mut self,
        generator: &Generator,
        shape: &Shape,
        copy: u64,
        random: &mut Random,
    ) -> Option<(Vec3, Quat)> {
        let tries = if generator.has_random_poses() { TRIES_PER_BODY } else { 1 };
        (0..tries).find_map(|_| match self {
            Self::Fill(fill) => fill.try_once(shape, random),
            Self::Places(room) => {
                Some(generator.draw_pose(copy, random)).filter(|pose| room.take(shape, Frame::new(pose.0, pose.1)))
            }
        })
    }
}

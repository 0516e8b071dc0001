//! Applying the impact law to a cluster, and logging what it did.

use carom_dynamics::Surface;
use carom_dynamics::audit::{Breach, check_normal};
use carom_dynamics::impact::{self, Party, Point};
use carom_geom::toi::Moving;
use carom_geom::{Vec3, gap_along, separation};

use super::cluster::Spot;
use super::{Group, Role, Stop};
use crate::store::Hold;
use crate::tolerance::CREEP;
use crate::{StepError, Violation};

/// A first touch slower than this share of the rest speed is not logged as an impact.
const GENTLE: f64 = 1e-2;
/// A plastic solve may leave this share of the speed that held forces take care of.
const TRACE: f64 = 1e-2;

impl Group<'_> {
    /// Resolves the cluster's impact, if any contact approaches.
    pub(super) fn collide(&mut self) -> Result<(), Stop> {
        let approaches = self.cluster.spots.chunk_by(|a, b| a.pair == b.pair).any(|spots| {
            let (meeting, allowed) = (self.meeting(spots[0].pair), self.creep(spots[0].pair));
            spots.iter().any(|spot| meeting.parting_speed(&spot.hold) < -allowed)
        });
        if !approaches {
            return Ok(());
        }
        self.budget.check()?;
        let (members, spots) = (std::mem::take(&mut self.cluster.members), std::mem::take(&mut self.cluster.spots));
        let result = self.check_normals(&spots).and_then(|()| {
            self.collision.points.clear();
            self.collision.unheeded =
                TRACE * spots.iter().fold(f64::INFINITY, |least, it| least.min(self.creep(it.pair)));
            for spot in spots.iter().filter(|it| !it.is_twin) {
                let slots = self.members_of(spot.pair).map(|member| member.slot);
                self.add_point(spot.pair, slots, &spot.hold, spot.surface, spot.rest_speed);
            }
            self.strike(&members, self.budget.allowance())
        });
        if result.is_ok() {
            let mut first = 0;
            for run in spots.chunk_by(|a, b| a.pair == b.pair) {
                let held = !self.pairs[run[0].pair as usize].holds.is_empty();
                let count = run.iter().filter(|it| !it.is_twin).count();
                self.log(run[0].pair, first..first + count, if held { 1.0 } else { GENTLE });
                first += count;
            }
        }
        (self.cluster.members, self.cluster.spots) = (members, spots);
        let outcome = result?;
        self.budget.spend(outcome.work, self.cluster.members.len());
        if outcome.cut_short && !outcome.unsolved {
            self.journal.tally.fallbacks += 1;
            self.journal.tally.approximate = true;
        }
        if outcome.unsolved { Err(Stop::Crowded) } else { Ok(()) }
    }

    /// The speed at which a contact of a cluster with lasting contacts may close or open unheeded.
    pub(super) fn creep(&self, pair: u32) -> f64 {
        if self.cluster.held { CREEP * self.pairs[pair as usize].tolerance.slop / self.setting.length } else { 0.0 }
    }

    fn check_normals(&self, spots: &[Spot]) -> Result<(), Stop> {
        spots.iter().filter(|_| self.setting.checks).try_for_each(|spot| {
            let (pair, [a, b]) = (&self.pairs[spot.pair as usize], self.meeting(spot.pair).pieces(spot.hold.pieces));
            // A raised point of a patch lies above the deepest by its own gap and the other's depth.
            let margin = spot.hold.gap.max(0.0)
                + if spot.smoothed { pair.tolerance.slop } else { 8.0 * pair.tolerance.together };
            let depth =
                -if spot.smoothed { gap_along(&a, &b, spot.contact.normal) } else { separation(&a, &b).gap }.min(0.0);
            check_normal(&a, &b, &spot.contact, margin + depth).map_err(|breach| self.violation(&pair.members, breach))
        })
    }

    /// Adds a point to the collision at hand. `slots` are the bodies' places among its parties.
    pub(crate) fn add_point(&mut self, pair: u32, slots: [u32; 2], hold: &Hold, surface: Surface, rest_speed: f64) {
        let drive = self.drive(pair, hold.point);
        self.collision.points.push(Point {
            bodies: slots,
            position: hold.point,
            normal: hold.normal,
            surface,
            rest_speed,
            drive,
        });
    }

    /// A kinematic body's share of a pair's relative velocity at a point, and of its relative angular velocity.
    #[inline]
    pub(crate) fn drive(&self, pair: u32, point: Vec3) -> [Vec3; 2] {
        let mut drive = [Vec3::zeros(); 2];
        for (member, sign) in self.members_of(pair).into_iter().zip([-1.0, 1.0]) {
            if member.role == Role::Fixed && !member.flight.is_still() {
                let moment = member.flight.at(self.now);
                drive = [moment.velocity_at(point) * sign, moment.angular_velocity * sign];
            }
        }
        drive
    }

    /// Resolves the collision at hand among `members`, and books it.
    pub(crate) fn strike(&mut self, members: &[u32], work: usize) -> Result<impact::Outcome, Stop> {
        let parties = members.iter().map(|&member| &self.members[member as usize]);
        self.collision.parties.clear();
        self.collision.parties.extend(parties.map(|it| Party {
            state: *it.state(),
            inertia: &it.flight.form.inertia,
            round: it.flight.form.round,
        }));
        let outcome =
            self.collision.resolve(work, self.setting.checks).map_err(|breach| self.violation(members, breach))?;

        let time = self.time();
        self.journal.book(&self.collision, &outcome);
        for (&member, party) in members.iter().zip(&self.collision.parties) {
            let it = &mut self.members[member as usize];
            if self.setting.tracing {
                self.journal.trace(time, it.body, it.flight.form, [it.state(), &party.state]);
            }
            it.flight.pause(self.now, party.state);
        }
        Ok(outcome)
    }

    /// Logs one pair's points of the collision at hand, if any closed faster than `share` of its rest speed.
    pub(crate) fn log(&mut self, pair: u32, points: std::ops::Range<usize>, share: f64) {
        let rounding = self.pairs[pair as usize].tolerance.together / self.setting.length.max(1.0);
        let (bodies, least) = (self.members_of(pair).map(|it| it.body), |rest: f64| (share * rest).max(rounding));
        if self.journal.log(self.time(), bodies, &self.collision, points, least) {
            let hits = &mut self.pairs[pair as usize].hits;
            *hits = (hits.0 + 1, if hits.0 == 0 { self.now } else { hits.1 });
        }
    }

    fn violation(&self, members: &[u32], breach: Breach) -> Stop {
        let mut bodies: Vec<u32> = members.to_vec();
        let touched = self.cluster.pairs.iter().flat_map(|&pair| self.pairs[pair as usize].members);
        bodies
            .extend(touched.filter(|&member| members.len() == 1 && self.members[member as usize].role == Role::Fixed));
        let bodies = bodies.into_iter().map(|member| self.name_of(member)).collect();
        Stop::Failed(Box::new(StepError::Violation(Violation::new(self.time(), bodies, breach))))
    }
}

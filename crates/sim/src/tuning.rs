//! The tuning values that shape a result or its cost, each with its unit and what goes wrong on either side of it.
//!
//! A pair's *size* is the thickness of its thinner dynamic body, which for a sphere is the radius. *Work* is counted
//! in updates of one solver row, each of some 20 ns.

// What counts as zero.

/// The default of `accuracy`.
pub(crate) const ACCURACY: f64 = 1e-6;
/// From this `accuracy` up, a run is a draft. Higher, and coarse runs pay for detail that their error hides; lower, and
/// runs that ask for a few digits get rough friction.
pub(crate) const DRAFT: f64 = 1e-3;
/// A gap below this share of the size is zero. Higher, and impacts come early; lower, and searches take more samples.
pub(crate) const TOUCH: f64 = 1e-10;
/// At an impact, points within this share of the size take part too. Higher, and a cradle with gaps acts as one
/// without; lower, and the rounding of many flat impacts splits the next into a clatter.
pub(crate) const TOGETHER: f64 = 1e-8;
/// The *slop* is this share of the size times the root of the accuracy. Points of a lasting contact that lie within it
/// press together, and a lower hop than half of it is not made. Higher, and nearly flat things rest at a slant; lower,
/// and coming to rest takes more impacts.
pub(crate) const SLOP: f64 = 0.1;
/// How far a lasting contact may sink or run off its feature before that is an event, in slops. Higher, and those
/// events come late; lower, and the integrator's own error raises them.
pub(crate) const DRIFT: f64 = 0.03;
/// Overlaps of more than this many slops are removed. Higher, and piles stand too low; lower, and lifting bodies by the
/// solver's error again and again feeds them energy.
pub(crate) const OVERLAP: f64 = 4.0;
/// A point that parts at less than this share of its rest speed lasts. Higher, and holding it takes energy; lower, and
/// a rocking body makes more hops before it stops.
pub(crate) const CAPTURE: f64 = 0.1;
/// Points that hover within the slop bear load only while their bodies move on each other at less than this many rest
/// speeds. Higher, and a body that rolls over a crease is held at a slant; lower, and nearly flat things rock for long.
pub(crate) const SETTLING: f64 = 2.0;
/// A first touch slower than this share of the rest speed is not logged. Higher, and soft landings go unreported;
/// lower, and rolling onto the next face is logged as an impact.
pub(crate) const GENTLE: f64 = 1e-2;
/// A sensor may miss a touch that lasts for less travel than this share of the size. Higher, and it misses more; lower,
/// and a body that slides along its face costs more.
pub(crate) const GRAZE: f64 = 0.01;
/// The most that position correction moves a body at once, in thicknesses. Higher, and it may cross a wall; lower, and
/// a deep overlap takes more rounds.
pub(crate) const STRIDE: f64 = 0.4;
/// After this many impacts in a slice, their frequency tells how hard a pair is pressed together. Higher, and an
/// inelastic collapse costs more; lower, and a few quick bounces are taken for one.
pub(crate) const CHATTER: u32 = 8;
/// A body is at rest below this share of the speed that the least acceleration gives it over its own thickness. Higher,
/// and sleep takes visible energy; lower, and the solver's error keeps it awake.
pub(crate) const REST_SPEED: f64 = 0.3;

// Choosing the scheduler.

/// The work that a region may spend on events at once. Higher, and a heap is slow until it is time-stepped; lower, and
/// a small crash is time-stepped.
pub(crate) const EVENT_BURST: f64 = 2e6;
/// The work that it earns in each substep that time-stepping would take: this much, and the second figure for each
/// body. Higher, and heaps keep trying events; lower, and a few rattling bodies are time-stepped.
pub(crate) const EVENT_INCOME: [f64; 2] = [2e4, 100.0];
/// The factor on both for a region of one body. Higher, and a rockfall is slow; lower, and a stool that spins across tiles
/// is time-stepped.
pub(crate) const LONE_BUDGET: f64 = 5.0;
/// The burst of a few bodies whose joints carry torque, and what more they earn in a substep. Higher, and a machine
/// that rattles is slow; lower, and a cart that turns on wide wheels is time-stepped, which brakes it.
pub(crate) const MACHINE_BUDGET: [f64; 2] = [1e7, 2e6];
/// The share of its burst and its income that any other region has for trying events again. Higher, and a heap that
/// still rattles wastes more on that; lower, and one that has calmed down stays time-stepped.
pub(crate) const RETRY_BUDGET: f64 = 1.0 / 16.0;
/// A body that owes this share of the burst shares a budget with those within its radius of it. Higher, and each column
/// of a falling pile spends a whole burst; lower, and bodies that never touch are time-stepped together.
pub(crate) const POOLED_DEBT: f32 = 1.0 / 128.0;
/// A region with more time-stepped bodies than this does not try events again. Higher, and piles waste more on
/// attempts that fail; lower, and small heaps stay time-stepped until they sleep.
pub(crate) const MOST_RETRYING: usize = 12;
/// Brief substeps in a row after which an island is time-stepped through the rest of its slice. Higher, and modes that
/// chatter spend the whole burst; lower, and the ordinary start or end of a slip is time-stepped.
pub(crate) const MOST_STALLS: u32 = 24;
/// The share of its work that an impact of at most two bodies is charged. Time-stepping does no better on those.
/// Higher, and gases are time-stepped; lower, and an elastic ball in a closing gap takes long to give up.
pub(crate) const LONE_IMPACT_CHARGE: f64 = 1.0 / 32.0;
/// An event in lasting contact among more bodies than this is charged in proportion to them, since the more there are,
/// the less likely a burst is to see them through. Higher, and a heap spends its burst in vain; lower, and a few boxes
/// that tumble together are time-stepped.
pub(crate) const SMALL_CLUSTER: f64 = 4.0;
/// Times that differ by less than this share are one instant. A stalled search may still creep on by rounding.
pub(crate) const INSTANT: f64 = 1e-13;
/// A body that is reviewed this often at one instant is time-stepped. Higher wastes reviews; lower, and a body that
/// meets several others at once is time-stepped.
pub(crate) const REVIEWS_AT_ONE_INSTANT: u32 = 12;

// Time-stepping.

/// In a substep, a body falls from rest by at most this share of its size times the fourth root of the accuracy.
/// Higher, and tall piles sag; lower, and settled ones take more substeps.
pub(crate) const SAG: f64 = 0.5;
/// A short chain's links, which stack only a few deep, may fall this many times as far. Higher, and they lose higher hops;
/// lower, and a chain that has landed takes more substeps.
pub(crate) const CHAIN_SAG: f64 = 2.0;
/// And the bodies move by at most this many radii times the same, on average. Higher, and too many blows fall in one
/// substep; lower, and falling piles take more substeps.
pub(crate) const TRAVEL: f64 = 5.0;
/// And a shake's phase advances by at most this many radians times the same. Higher, and a shaken bed takes the wrong
/// power; lower, and it takes more substeps.
pub(crate) const SHAKE_PHASE: f64 = 1.5;
/// And a body with a joint turns by at most this many radians times the same. Higher, and the tip of a whip loses
/// energy; lower, and a fast wheel takes more substeps.
pub(crate) const JOINT_TURN: f64 = 10.0;
/// And its swinging under load advances by at most this many radians, or the second figure in a draft. Higher, and a
/// light link that bears a heavy load swings ever wider, as it must from two on; lower, and it takes more substeps.
pub(crate) const SWING_PHASE: [f64; 2] = [1.0, 1.3];
/// And a spring swings by at most this many radians times the same, or drag acts for as many e-foldings. Higher, and it
/// swings too fast; lower, and a pile with a stiff spring in it takes more substeps.
pub(crate) const SPRING_PHASE: f64 = 3.0;
/// A substep is shortened if its own kick would turn a body with a joint by this many times what is allowed. Higher,
/// and a struck chain opens; lower, and many kicks are solved twice.
pub(crate) const OVERTURN: f64 = 1.5;
/// The share of an overlap that a kick takes back in a lively region, and the most that it may add to the speeds.
/// Higher, and bodies spring apart; lower, and overlaps are left for position correction, which adds energy.
pub(crate) const RISE: f64 = 0.3;
/// The share of a joint's gap that closes in a substep that no load has shortened. Higher, and a blow makes it ring;
/// lower, and it stays open for longer.
pub(crate) const JOINT_CLOSING: f64 = 0.5;
/// The share of the kinetic energy that kicks with joints may add in a slice, before they are made plastic. Higher, and
/// a wedged mechanism gains more; lower, and a fast one, whose aims hold that energy, loses its rebounds.
pub(crate) const JOINT_LOAN: f64 = 0.1;
/// The same share for the aims of points that turn. Higher, and a wedged row gains more; lower, and a body that pivots
/// fast sinks.
pub(crate) const AIM_LOAN: f64 = 0.005;
/// A kick is wedged if its rows, each alone, would give this many times the energy that they give together. Higher, and
/// a wedged row gains more; lower, and a body that pivots on two feet is taken for one.
pub(crate) const WEDGED: f64 = 10.0;
/// A jam is proved by work of this many times the energy in play, or the second figure if the solve is far from done.
/// Higher, and a jam runs on with a false ledger; lower, and a blow through a lever is taken for one.
pub(crate) const JAM_WORK: [f64; 2] = [1e3, 30.0];
/// The work of kicks adds up while their error is above this share of the driving speed, and above the second figure
/// they are far from done. Higher, and a slow jam is missed; lower, and a hard-driven brake is taken for one.
pub(crate) const JAM_RESIDUAL: [f64; 2] = [1e-3, 0.25];
/// Times that a kick is solved again because a blow has changed where anchors will be. Higher costs time in a violent
/// whip; lower, and joints open and take energy.
pub(crate) const JOINT_AIMS: usize = 2;
/// A joint whose gap is this many radii of its smaller body is torn. Higher, and a jammed mechanism runs on for longer;
/// lower, and a violent blow is taken for a jam.
pub(crate) const TORN: f64 = 0.5;
/// A kick allows for the curved path of a body's points while it turns by at most this many radians in a substep.
/// Higher, and the allowance itself is wrong; lower, and falling dominoes sink into each other.
pub(crate) const AIMED_TURN: f64 = 0.3;
/// The share of gravity that is taken to close two free bodies which bear no load. Higher, and a shaken bed loses its
/// slow rebounds; lower, and a settling pile has more of them.
pub(crate) const FREE_CLOSING: f64 = 0.25;
/// No pair sinks deeper than this share of the size. Higher, and it may tunnel; lower, and substeps are often cut.
pub(crate) const DEEPEST: f64 = 0.08;
/// Before it rebounds, a point sinks by at most this share of the height that it fell from. Higher, and a settling
/// stack is left sunk; lower, and slow rebounds come early.
pub(crate) const SUNK_HOP: f64 = 0.25;
/// A substep ends at the true time of a lone blow that would sink by more than this share of the size. Higher, and
/// falling dominoes overlap; lower, and a settling heap takes more substeps.
pub(crate) const LONE_BLOW: f64 = 0.005;
/// Contacts are taken in this share of the size beyond where present speeds could close them, since a solve changes the
/// speeds. Higher, and there are more idle rows; lower, and the narrow phase runs more often.
pub(crate) const SPECULATION: f64 = 0.006;
/// And this many times as far as those speeds call for, if the points may serve a later substep of the slice. Higher,
/// and there are more idle rows; lower, and the points are found again in most substeps.
pub(crate) const SPARE_REACH: f64 = 1.3;
/// A step between two loose bodies counts as none below this many of the overlaps that are left alone. Higher, and a body
/// glides over a real step; lower, and it snags where its own weight has pressed the first body down.
pub(crate) const FLUSH_TOPS: f64 = 2.0;
/// Passes of rebounds in one substep. Higher, and a collapsing cluster costs more; lower, and a blow that must cross
/// many bodies meets them as one rigid body.
pub(crate) const REBOUND_PASSES: u8 = 16;
/// The most sweeps in one solve of a large region. Higher, and piles cost more; lower, and they sink.
pub(crate) const SWEEPS: usize = 12;
/// The work that any solve may spend on sweeps, in a lively region and in a quiet one. Higher, and small heaps cost
/// more; lower, and they take longer to sleep.
pub(crate) const SOLVE_WORK: [usize; 2] = [25_000, 100_000];
/// A quiet region may also take this many sweeps, up to the second figure in work. Higher, and the last of a heap's
/// settling costs more; lower, and a bed that barely holds creeps until it slumps.
pub(crate) const SETTLING_SWEEPS: [usize; 2] = [96, 600_000];
/// The steps that Newton's method is taken to need in a kick, where many contacts open or begin to slide. Higher, and
/// small heaps sink for want of it; lower, and it takes work that sweeps would use better.
pub(crate) const KICK_NEWTON_STEPS: usize = 4;
/// The work that a tower or a machine may spend on a direct solve, and the share of the usual error that it may be left
/// with. More of the first or less of the second, and they cost more; the other way, and towers topple.
pub(crate) const TOWER_WORK: usize = 400_000;
pub(crate) const TOWER_PRECISION: f64 = 1e-3;
/// The same share for a region with joints. Higher, and a chain stretches; lower, and it costs more.
pub(crate) const JOINT_PRECISION: f64 = 0.3;
/// A lively chain's contacts may be left with this share of a substep's fall as their error. Higher, and a link that
/// lies still is shaken by the rest; lower, and it takes more sweeps.
pub(crate) const CHAIN_SINKING: f64 = 0.25;
/// A chain's kick ends after this many sweeps if nothing then sinks. Its links go on shifting their friction among
/// themselves in later kicks. Higher, and its settling costs more; lower, and it takes longer to sleep.
pub(crate) const CHAIN_SWEEPS: usize = 40;
/// A quiet region with no warm start may take this many times the work, and the second figure in the rest of that
/// slice. Higher, and loading a pile takes long; lower, and it slumps before its contacts bear it.
pub(crate) const COLD_START: [usize; 2] = [100, 24];
/// The share of gravity below which a time-stepped island's accelerations count as rest, over the root of the accuracy.
/// Higher, and a slow slide is stopped; lower, and the solver's own error keeps piles awake.
pub(crate) const STEPPING_REST: f64 = 0.3;
/// A frozen body thaws before the forces that it has ignored would give it this share of √(g × its thickness), times
/// the root of the accuracy. At the second figure times that, the kick is solved again. Higher, and a slow start comes
/// late; lower, and less of a heap stays frozen.
pub(crate) const THAW_SPEED: [f32; 2] = [2.0, 4.0];
/// The share of an overlap that position correction removes in one slice. Higher, and it overshoots, since the gaps are
/// estimates; lower, and piles take longer to sleep.
pub(crate) const CORRECTED: f64 = 0.6;
/// Position correction makes no overlap deeper than this many times the one that it mends. Higher, and a wedged body is
/// thrown into its neighbours; lower, and tall piles are corrected only in part.
pub(crate) const MOST_DEEPENING: f64 = 4.0;
/// Points that arrive within this share of a substep strike together. Higher, and boxes land flat; lower, and a flat
/// landing is split by rounding.
pub(crate) const SIMULTANEOUS: f64 = 1e-3;
/// The most substeps in a slice. Higher, and a very long step may take very long; lower, and such a step is rough.
pub(crate) const MOST_SUBSTEPS: f64 = 4096.0;

// A *rough* kick, which is that of lively chains in a draft.

/// It ends after this many sweeps. Higher, and a fall costs more; lower, and friction is too weak.
pub(crate) const ROUGH_SWEEPS: usize = 3;
/// It goes on if a link would sink this many times as fast as is otherwise left. Higher, and links are lifted out of the
/// floor, which adds energy; lower, and most kicks take all their sweeps.
pub(crate) const ROUGH_SINKING: f64 = 8.0;
/// Its joints are aimed again only if a link turns by this many radians in the substep. Higher, and a whip loses energy;
/// lower, and most kicks look for a change that is not there.
pub(crate) const ROUGH_TURN: f64 = 0.2;
/// A point rebounds only at this many times its rest speed, and its impulse is found to this many times the usual error.
/// Higher, and a chain settles early; lower, and small hops take a third of all sweeps.
pub(crate) const ROUGH_HOP: f64 = 2.5;
pub(crate) const ROUGH_REBOUND: f64 = 2.0;

// The broad phase.

/// Up to this many bodies can each be compared with all others. Only more than these make a step go in slices, a
/// world a sphere gas, or a region a pile. Higher, and the cost of those grows as its square; lower, and small scenes
/// pay for machinery that they do not need.
pub(crate) const FEW_BODIES: usize = 32;
/// The radii that all but a few bodies travel in a slice, at most. Higher, and regions merge into one; lower, and
/// there are more slices.
pub(crate) const SLICE_TRAVEL: f64 = 3.0;
/// A body's box has room for this many radii of steady travel, and the second figure in every direction. Higher, and
/// more pairs are listed; lower, and boxes are moved more often.
pub(crate) const BOX_ROOM: [f64; 2] = [4.0, 0.2];
/// The share by which a swept bound is widened beyond need, for a body that has escaped it or lies in a pile. Higher,
/// and regions grow; lower, and they are run again more often.
pub(crate) const SPARE_BOUND: f64 = 0.1;
/// The factor by which an acceleration may exceed the greatest at the stages of a substep that is within its tolerance.
/// Higher, and lone chains seem near to more; lower, and one may graze a body unnoticed.
pub(crate) const BETWEEN_STAGES: f64 = 2.0;
/// The most slices in a step. Higher, and very fast bodies cost more; lower, and their regions merge into one.
pub(crate) const MOST_SLICES: f64 = 128.0;

// The sphere gas.

/// Spheres to a cell of the grid. Higher, and scans take longer; lower, and they come more often.
pub(crate) const OCCUPANCY: f64 = 0.22;
/// The least and greatest edge of a cell, in diameters. Narrower, and spheres change cells all the time; wider, and a
/// gas that draws together crowds them. The greatest is no round number, so that a lattice does not wrap onto itself.
pub(crate) const CELL_EDGE: [f64; 2] = [1.1, 4.37];
/// Cells fit the largest sphere, and this is how many of the others may fit in its volume on average. Higher, and
/// scans are slower than the general path; lower, and mixed gases take that path.
pub(crate) const SIZE_SPREAD: f64 = 27.0;
/// The most bodies outside the grid that are static or kinematic, and that are dynamic. Higher, and every scan is
/// slower than the general path; lower, and stirred gases take that path.
pub(crate) const SIDE_LIST: [usize; 2] = [32, 16];
/// What one more body outside the grid costs, in units of [`SIZE_SPREAD`]. Higher, and a few large spheres widen every
/// cell; lower, and the largest of an even mixture are looked at in every scan.
pub(crate) const SIDE_COST: f64 = 0.5;
/// The share by which the spheres overrate the speed of a body outside the grid. Higher, and those near it look more
/// often; lower, and all must look again whenever it speeds up.
pub(crate) const SPARE_SPEED: f64 = 0.5;

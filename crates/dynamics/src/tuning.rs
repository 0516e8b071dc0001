//! The tuning values that shape a result or its cost, each with its unit and what goes wrong on either side of it.

/// The share of the speeds in play that is rounding. Higher, and slow contacts are ignored; lower, and waves chase
/// rounding errors.
pub(crate) const NOISE: f64 = 1e-13;

/// Radians of free rotation in one piece of a series. The nearest pole is about π/2 away, so each term is a fifth of
/// the last. Higher, and the series needs many terms; lower, and there are many pieces.
pub(crate) const SERIES_TURN: f64 = 0.3;

/// The share of its first approach speed below which an impact's waves have died down. Their energy is then lost in
/// rounding. Higher, and the last rebounds are dropped; lower, and a lossy row of balls sends useless waves.
pub(crate) const DIED_DOWN: f64 = 1e-8;

/// A point that closes at less than this share of the fastest one's speed waits for a later wave. Higher, and blows
/// that come together are taken in turn; lower, and two balls that drift together take a blow as one body.
pub(crate) const LAGGING: f64 = 0.01;

/// The share of the speeds or accelerations in play down to which an exact solve with friction goes. Higher, and
/// steady motion looks unsteady; lower, and redundant contacts cannot agree.
pub(crate) const PRECISION: f64 = 1e-10;

/// A solve that is left with more than this share of the speeds or accelerations in play has failed, and the island is
/// time-stepped. Higher, and contacts sink; lower, and more scenes are time-stepped.
pub(crate) const UNSOLVED: f64 = 1e-3;

/// How far redundant rows give way, as a share of their response. Higher, and a heavy body on a light one needs more
/// of Newton's steps; lower, and rounding decides how the load is shared.
pub(crate) const COMPLIANCE: f64 = 1e-8;

/// Where patches share a load by their areas, a point or a line is this many radii of the smaller body wide. Higher,
/// and edges take load from faces; lower, and faces all count as rigid and share alike, and a cart's wheels splay.
pub(crate) const POINT_WIDTH: f64 = 0.03;

/// Points within this share of the size press as one, if they lie on a rim or one has no load. Higher, and an edge that
/// lies down takes many short substeps; lower, and a cylinder that rolls on its rim is time-stepped.
pub(crate) const CROWDED: f64 = 2e-3;

/// Contacts are this many times softer among joints. Higher, and a light wheel gives way under a heavy load; lower, and
/// a wide face is as stiff as the rounding in the joints, so that a brake disc takes the moment of its bearings.
pub(crate) const BESIDE_JOINTS: f64 = 30.0;

/// And this many times where a roller's side lies across an edge. The normal there follows each stage's error, so rows
/// that should be redundant strain against each other. Higher, and a heavy load on light rollers gives way; lower, and a
/// cylinder that crosses from one tile to the next is time-stepped.
pub(crate) const ACROSS_EDGES: f64 = 1e3;

/// How far the joints of a closed loop give way at the default accuracy, over the most mass that they meet in an
/// ordinary pose. At a dead point some rows lose their hold, and with this the loop coasts through. Higher, and loops
/// give way in ordinary poses; lower, and drift turns a four-bar onto its other branch.
pub(crate) const LOOP_COMPLIANCE: f64 = 1e-3;

/// A loop stands if the joints that give way have a centripetal acceleration below this share of their give. A joint
/// that gives less than this share of the most does not count. Higher, and a slow four-bar is stiffened onto its other
/// branch; lower, and a loop that has begun to creep goes on.
pub(crate) const STANDING: f64 = 0.01;

/// A loop may coast if stiff joints would need substeps of fewer radians than this times the fourth root of the tolerance,
/// and have made an error of the second figure in tolerances. More of the first or less of the second, and a loop that only
/// comes near a dead point loses energy; the other way, and drift turns a four-bar onto its other branch.
pub(crate) const SHARP_BEND: (f64, f64) = (2.0, 1e-3);
/// And it does if that makes the error this many times smaller. Higher, and a four-bar turns onto its other branch;
/// lower, and a slow linkage gives way under its load.
pub(crate) const COASTING_GAIN: f64 = 10.0;

/// A loop is blocked if its joints cannot follow this share of their centripetal accelerations. Higher, and three pins in
/// a line coast sideways and lose their energy unbooked; lower, and a four-bar is stiffened at its dead point.
pub(crate) const BLOCKED: f64 = 0.3;

/// A loop whose joints are open by this many drifts is stretched. Higher, and a straight bridge is lifted and dropped
/// for ever; lower, and a four-bar is stiffened at its dead point.
pub(crate) const STRETCHED: f64 = 8.0;

/// The share of an effort that counts among the accelerations in play, if it only presses. Higher, and a light body in
/// a strong grip moves wrongly; lower, and the solver cannot find its forces finely enough.
pub(crate) const BORNE_EFFORT: f64 = 1e-3;

/// The drift that is left alone, as a share of the slip that counts as stuck: in contacts, in joints, and in an island
/// that has both. Higher, and it adds up, or in a redundant island feeds itself; lower, and more substeps take a solve.
pub(crate) const IGNORED_DRIFT: [f64; 3] = [0.03, 0.9, 1e-5];

/// The factor by which a mechanism that creeps is stiffened, and how often at most. More of either, and rounding
/// decides its forces; less of the first takes more solves, and less of the second leaves it creeping.
pub(crate) const STIFFENING: (f64, u8) = (10.0, 5);

/// A tree of joints is solved by itself while no three rows have a determinant below this share of their diagonal's.
/// Higher, and heavy loads take the general solver; lower, and rounding shows in the forces.
pub(crate) const TREE_PIVOT: f64 = 1e-6;
/// And while no more than about this many joints meet on one body. Higher, and a hub's cost, which goes as the cube of
/// that, escapes the budget; lower, and a figure with limbs takes the general solver.
pub(crate) const TREE_BRANCHES: usize = 16;

/// A chain takes over while its joints open at no more than this many times the error of a substep, and drops that
/// speed. Higher, and it drops a gentle blow; lower, and a chain that has once been near something stays slow.
pub(crate) const CHAIN_DRIFT: f64 = 10.0;

/// The compliance with which a damped attempt of Newton's method starts, and the factor by which each whole step lowers
/// it. Higher, and it takes more steps; lower, and its first steps throw the load from corner to corner.
pub(crate) const DAMPING: [f64; 2] = [1e-3, 0.03];
/// Newton's steps in one attempt. Three or four are usual. Higher, and an attempt whose active set goes round in a
/// circle wastes more; lower, and a stack with no warm start is left unsolved.
pub(crate) const NEWTON_STEPS: usize = 24;

/// The compliance at which redundant rows find their least impulses, and the share of a change that counts as none.
/// More of the first, and loops give way; less, and rounding chooses the rows. More of the second, and the shares
/// depend on the order of the rows; less, and the error of every solve is taken for redundancy.
pub(crate) const RELIEF: [f64; 2] = [1e-7, 1e-4];

/// The rounds in which a solve looks for forces that hold everything still, and the share of the way that each goes.
/// More of either, and the rounds overshoot; less, and a bed that barely holds slumps.
pub(crate) const LOCKING: (usize, f64) = (16, 0.15);

/// Newton's method is tried again after two failures while its failures times the work of one step stay below this.
/// Higher, and hopeless solves take longer; lower, and a body on several bumps is time-stepped.
pub(crate) const PATIENCE: usize = 2000;
/// Times that a solve is repeated because a face's centre of pressure has moved. Higher costs time on faces that
/// never settle; lower leaves their friction at the wrong place.
pub(crate) const PRESSURE_ROUNDS: usize = 8;

/// Bodies in the smallest part that a thread sweeps alone, of two parts and of more. Higher, and threads stand idle;
/// lower, and more contacts lie between parts.
pub(crate) const SMALLEST_PART: [usize; 2] = [64, 200];

/// The most that a body turns in one substep of lasting contact, or that a shake's phase advances, in radians.
/// Higher, and a contact on a rim outruns its anchor; lower, and steady rolling takes needless substeps.
pub(crate) const SUBSTEP_TURN: f64 = 0.6;

/// One substep of lasting contact may cost this many times the most that one solve may. Higher, and a bed of grains
/// takes seconds to give up; lower, and a large stack that could be followed is time-stepped.
pub(crate) const SUBSTEP_SOLVES: usize = 4;

/// An island without contact is integrated to eighth order below this tolerance, and its substeps are then about the
/// second figure times as long. More of the first or less of the second, and slow mechanisms pay for 16 stages where 7
/// would do; the other way, and fast ones take many short substeps.
pub(crate) const HIGH_ORDER: [f64; 2] = [1e-7, 5.0];

/// A load must be known to its distance from a bound over this, since the error between the stages is greater
/// than that of the mean. Higher, and loads far from their bounds shorten substeps; lower, and a brief peak is missed.
pub(crate) const MARGIN_SAFETY: f64 = 100.0;

/// The share of a substep within which friction may swing a slow slip round. Higher, and the friction leads the slip;
/// lower, and the explicit stages overshoot, which the error estimate answers with very short substeps.
pub(crate) const SLIP_RESPONSE: f64 = 1.0;
/// The most that a slip may veer in the time by which its friction leads it, in tolerances. Higher, and slow slips
/// depend on `dt`; lower, and they take many more substeps.
pub(crate) const SLIP_LEAD: f64 = 30.0;
/// Capturing a point that parts may change a body's speed by this share of the speed of a hop as high as the slop. If
/// it would take more, the point makes its hop. Higher, and a ball is caught in a shallow crease; lower, and a rocking
/// body makes more hops before it stops.
pub(crate) const CAPTURE_JOLT: f64 = 0.3;
/// And friction must be able to stop a creep in this many times the time for which a margin may overrun. Higher, and
/// rollers that are slightly askew brake their load; lower, and slips that are nearly over take more substeps.
pub(crate) const CAPTURE_TIME: f64 = 10.0;
/// A patch pivots if its slip where it presses is less than this share of its slip at its border: for a face, and for a
/// line. Higher, and a spinning one stops late; lower, and an edge that twists needs very short substeps.
pub(crate) const PIVOTING: [f64; 2] = [0.25, 0.5];

/// The mean radius of an even pressure is about this share of that of the same load on the patch's corners: from 0.3
/// near a corner to 0.67 on a disc. Higher, and a face that is suddenly twisted holds too well for one kick; lower, and
/// too badly.
pub(crate) const ROUGH_RADIUS: f64 = 0.45;
/// A time-stepped patch goes by that while its friction is within this share of its limit. Higher, and it may slip
/// under a torque that it should bear; lower, and more faces that stick pay for their exact pressure.
pub(crate) const GRIPPING: f64 = 0.6;

/// A few rows on a chain are solved by themselves if each keeps this share of its response, once the chain and the rows
/// before it hold. Higher, and a blow on a light link beside a heavy one takes the general solver; lower, and rows that
/// nearly depend on each other do not share their load.
pub(crate) const FIRM_ROW: f64 = 1e-3;

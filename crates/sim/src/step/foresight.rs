//! Pairs of awake bodies that are not near, but whose groups would most likely meet, and then have to run again.

use carom_dynamics::Partition;

use super::parallel;
use crate::broad::{Ball, Broad};
use crate::group::THRONG;
use crate::store::{Mode, Store};

/// A throw is this many times the travel of a pile's fastest body.
const THROW: f64 = 1.2;

/// A pile wakes the islands that it is near, and so meets whatever else is near those. `near` pairs sleeping bodies
/// with awake ones.
pub(super) fn across_sleepers(store: &Store, mut near: Vec<[u32; 2]>) -> Vec<[u32; 2]> {
    let is_wary = |pair: &&[u32; 2]| store.crowded[pair[1] as usize] > 0;
    if near.iter().filter(is_wary).count() <= THRONG {
        return Vec::new();
    }
    let mut islands = Partition::default();
    islands.reset(store.len());
    let is_asleep = |body: u32| store.modes[body as usize] == Mode::Asleep;
    for &[sleeper, _] in &near {
        let held = store.holds[sleeper as usize].iter().map(|hold| hold.0);
        held.filter(|&other| is_asleep(other)).for_each(|other| islands.join(sleeper, other));
    }
    near.iter_mut().for_each(|pair| pair[0] = islands.root(pair[0]));
    near.sort_unstable();
    near.dedup();
    let mut links = Vec::new();
    for around in near.chunk_by(|a, b| a[0] == b[0]) {
        if let Some(&[_, wary]) = around.iter().find(is_wary) {
            links.extend(around.iter().filter(|pair| pair[1] != wary).map(|pair| [pair[1], wary]));
        }
    }
    links
}

/// A group with many wary bodies.
struct Throng {
    number: u32,
    /// Holds their reaches.
    zone: Ball,
    throw: f64,
}

impl Throng {
    fn of(store: &Store, broad: &Broad, length: f64, number: u32, bodies: &[u32]) -> Option<Self> {
        let wary = || bodies.iter().map(|&body| body as usize).filter(|&body| store.crowded[body] > 0);
        if bodies.len() <= THRONG || wary().count() <= THRONG {
            return None;
        }
        let throw = THROW * length * wary().map(|body| store.states[body].velocity.norm()).fold(0.0, f64::max);
        let zone = wary().map(|body| broad.reach[body]).reduce(|all, ball| all.merged(&ball))?;
        Some(Self { number, zone, throw })
    }
}

/// A pile throws bodies at its surroundings in nearly every slice. `owners` gives each body's place among `groups`.
pub(super) fn within_a_throw<'a>(
    store: &Store,
    broad: &Broad,
    length: f64,
    groups: impl Iterator<Item = &'a [u32]>,
    owners: &[u32],
) -> Vec<[u32; 2]> {
    let throngs: Vec<_> =
        (0..).zip(groups).filter_map(|(number, bodies)| Throng::of(store, broad, length, number, bodies)).collect();
    let Some(farthest) = throngs.iter().map(|it| it.throw).reduce(f64::max) else { return Vec::new() };
    let mut links = parallel::gather(store.len(), 4 * parallel::MEDIUM, |body, links| {
        let thrown = |throw: f64| Ball { radius: broad.reach[body].radius + throw, ..broad.reach[body] };
        let may_reach = |it: &Throng| it.number != owners[body] && thrown(it.throw).meets(&it.zone);
        if !store.modes[body].is_awake() || !throngs.iter().any(may_reach) {
            return;
        }
        broad.near(store, &thrown(farthest), |other| {
            let owner = owners[other as usize];
            if owner != owners[body]
                && store.crowded[other as usize] > 0
                && let Ok(index) = throngs.binary_search_by_key(&owner, |it| it.number)
                && thrown(throngs[index].throw).meets(&broad.reach[other as usize])
            {
                links.push([body as u32, owner, other]);
            }
        });
    });
    links.sort_unstable();
    links.dedup_by_key(|link| [link[0], link[1]]);
    links.into_iter().map(|[body, _, other]| [body, other]).collect()
}

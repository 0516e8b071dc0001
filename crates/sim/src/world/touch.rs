//! Which bodies touch or overlap now, measured afresh from their states.

use carom_dynamics::Shifted;
use carom_geom::{Aabb, Contact, closest};

use crate::bodies::{Mode, Store, sample};
use crate::broad_phase::Tree;
use crate::graph::Graph;
use crate::narrow_phase::find_near;
use crate::space::{Encounter, Pair};
use crate::tolerance::{self, Tolerance};
use crate::{Touch, World};

/// Where two bodies touch most deeply, if they touch, or with `overlaps_only` overlap by more than is left alone.
pub(super) fn deepest_touch(store: &Store, graph: &Graph, pair: Pair, overlaps_only: bool) -> Option<Touch> {
    let bodies = Some(pair.bodies()).filter(|_| graph.may_touch(store, pair))?;
    let properties = bodies.map(|body| &*store.properties[body as usize]);
    let motions = [0, 1].map(|side| sample(properties[side], &store.states[bodies[side] as usize]));
    let reach = properties[0].radius
        + properties[1].radius
        + Tolerance::of(&store.accuracy, properties, motions.map(|it| it.centre)).slop;
    let touches = store.space.images_within(motions[1].centre - motions[0].centre, reach).filter_map(|image| {
        let second = motions[1].image(store.space.shift(image));
        touch_of(
            store,
            bodies,
            &Encounter { properties, motions: [&motions[0], &second] },
            !graph.points(store, pair, image).is_empty(),
            overlaps_only,
        )
    });
    touches.max_by(|a, b| a.depth.total_cmp(&b.depth))
}

fn touch_of(
    store: &Store,
    bodies: [u32; 2],
    encounter: &Encounter,
    is_lasting: bool,
    overlaps_only: bool,
) -> Option<Touch> {
    let tolerance = Tolerance::of(&store.accuracy, encounter.properties, encounter.motions.map(|it| it.centre));
    let margin = match is_lasting {
        _ if overlaps_only => -tolerance.overlap(),
        false => tolerance.together(),
        true => tolerance.slop,
    };
    let mut near = Vec::new();
    find_near(encounter, 0, [margin, margin.max(0.0)], &mut near);
    let deepest = near.iter().min_by(|a, b| a.axis.gap.total_cmp(&b.axis.gap));
    let Contact { point_a, point_b, normal, gap, .. } =
        deepest.map(|it| closest(&it.pieces[0], &it.pieces[1])).or_else(|| buried(encounter, &tolerance))?;
    let [a, b] = bodies.map(|body| store.id(body));
    Some(Touch { a, b, point_a, point_b, normal, depth: (0.0 - gap).max(0.0) })
}

/// A body wholly inside a solid mesh overlaps it, though it touches no facet.
fn buried(encounter: &Encounter, tolerance: &Tolerance) -> Option<Contact> {
    let placed = |side: usize| encounter.properties[side].shape.at(encounter.motions[side].frame);
    encounter.has_facets().then(|| placed(0).closest_within(&placed(1), -tolerance.size))?
}

impl World {
    /// Each pair of bodies that touch or overlap now.
    pub fn contacts(&self) -> Vec<Touch> {
        self.touches(false)
    }

    /// Each pair, with a dynamic body in it, that overlaps by more than a lasting contact may. At the default accuracy
    /// that is 0.04% of the thinner dynamic body's thickness.
    pub fn overlaps(&self) -> Vec<Touch> {
        self.touches(true)
    }

    fn touches(&self, overlaps_only: bool) -> Vec<Touch> {
        let store = &self.store;
        let bounds = |body: u32| -> Option<Aabb> {
            let (properties, state) = (&store.properties[body as usize], &store.states[body as usize]);
            let margin = tolerance::margin(&store.accuracy, properties.thickness, state.centre.amax());
            Some(properties.shape.bounds(&properties.frame(state))?.grown(margin))
        };
        let present = (0..store.len() as u32).filter(|&body| store.modes[body as usize] != Mode::Removed);
        let (tree, mut touches) =
            (Tree::new(store.len(), present.clone().map(|body| (body, bounds(body)))), Vec::new());
        for a in present.filter(|&body| tree.is_bounded(body)) {
            tree.neighbours(&store.space, a, |b| {
                let is_wanted = !overlaps_only || [a, b].iter().any(|&body| store.modes[body as usize].is_dynamic());
                if is_wanted && (a < b || !tree.is_bounded(b)) {
                    touches.extend(deepest_touch(store, &self.graph, Pair::new(a, b), overlaps_only));
                }
            });
        }
        touches.sort_by_key(|touch| (touch.a, touch.b));
        touches.dedup_by_key(|touch| (touch.a, touch.b));
        touches
    }
}

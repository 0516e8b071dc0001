//! A bounding-volume tree over placed shapes, which hands each ray to the few that it might hit.

use carom_geom::{Aabb, Frame, Ray, RayHit, Shape, Vec3};

/// The splits that are tried at each node.
const BINS: usize = 12;
/// From this depth on, nodes are halved whatever that costs, so that a tree of 2³² shapes fits the stack.
const DEEPEST_CHOICE: usize = 30;
const STACK: usize = 64;

/// A shape in the world, with a number that means something to the tree's owner.
pub(crate) struct Prop {
    pub shape: Shape,
    pub frame: Frame,
    pub id: usize,
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Aabb,
    /// A leaf's shape, or a branch's first child, which the second follows.
    index: u32,
    is_leaf: bool,
}

pub(crate) struct Tree {
    placed: Vec<Prop>,
    /// The root is first.
    nodes: Vec<Node>,
}

impl Tree {
    pub(crate) fn new(placed: Vec<Prop>) -> Self {
        let leaf = |(index, item): (u32, &Prop)| {
            // Without some slack, rounding lets rays slip past the flat box of a rectangle.
            let bounds = item.shape.bounds(&item.frame)?;
            Some(Node { bounds: bounds.grown(1e-9 * (bounds.max - bounds.min).max()), index, is_leaf: true })
        };
        let mut leaves: Vec<Node> = (0..).zip(&placed).filter_map(leaf).collect();
        let mut nodes = Vec::with_capacity(2 * leaves.len());
        if let Some(&first) = leaves.first() {
            nodes.push(first);
            nodes[0] = build(&mut leaves, &mut nodes, 0);
        }
        Self { placed, nodes }
    }

    /// The nearest hit.
    pub(crate) fn first_hit(&self, ray: &Ray) -> Option<(&Prop, RayHit)> {
        let mut nearest = None;
        self.walk(ray, |item, reach| {
            if let Some(hit) = item.shape.cast_ray(&item.frame, &ray.with_max_distance(*reach)) {
                *reach = hit.distance;
                nearest = Some((item, hit));
            }
        });
        nearest
    }

    /// Whether the ray hits any shape that `counts`.
    pub(crate) fn is_blocked(&self, ray: &Ray, counts: impl Fn(usize) -> bool) -> bool {
        let mut is_blocked = false;
        self.walk(ray, |item, reach| {
            if counts(item.id) && item.shape.cast_ray(&item.frame, ray).is_some() {
                (is_blocked, *reach) = (true, f64::NEG_INFINITY);
            }
        });
        is_blocked
    }

    /// The first hit on each shape, in no particular order.
    pub(crate) fn each_hit(&self, ray: &Ray, mut visit: impl FnMut(&Prop, RayHit)) {
        self.walk(ray, |item, _| item.shape.cast_ray(&item.frame, ray).into_iter().for_each(|hit| visit(item, hit)));
    }

    /// Visits the shapes whose bounds the ray enters, nearer ones first. A visit may shorten the ray's reach.
    fn walk<'a>(&'a self, ray: &Ray, mut visit: impl FnMut(&'a Prop, &mut f64)) {
        let Some(root) = self.nodes.first() else { return };
        let (origin, inverse) = (ray.origin, ray.direction.map(|x| (1.0 / x).clamp(-1e300, 1e300)));
        let mut reach = ray.max_distance.min(f64::MAX);
        let (mut stack, mut depth) = ([(root, 0.0); STACK], 0);
        let mut next = (root, entry(&root.bounds, origin, inverse));
        loop {
            let (node, distance) = next;
            if distance <= reach && !node.is_leaf {
                let [a, b] = [0, 1].map(|child| &self.nodes[node.index as usize + child]);
                let (a, b) = ((a, entry(&a.bounds, origin, inverse)), (b, entry(&b.bounds, origin, inverse)));
                (next, stack[depth]) = if a.1 <= b.1 { (a, b) } else { (b, a) };
                depth += usize::from(stack[depth].1 <= reach);
                continue;
            }
            if distance <= reach {
                visit(&self.placed[node.index as usize], &mut reach);
            }
            let Some(below) = depth.checked_sub(1) else { return };
            (next, depth) = (stack[below], below);
        }
    }
}

/// How far along a ray it enters a box, which is infinite if it misses.
#[inline(always)]
fn entry(bounds: &Aabb, origin: Vec3, inverse: Vec3) -> f64 {
    // Plain comparisons are single instructions, unlike `f64::min`, and no NaN can arise here.
    let (mut enters, mut leaves) = (0.0, f64::INFINITY);
    for axis in 0..3 {
        let (a, b) =
            ((bounds.min[axis] - origin[axis]) * inverse[axis], (bounds.max[axis] - origin[axis]) * inverse[axis]);
        let (near, far) = (if a < b { a } else { b }, if a > b { a } else { b });
        enters = if near > enters { near } else { enters };
        leaves = if far < leaves { far } else { leaves };
    }
    if enters <= leaves { enters } else { f64::INFINITY }
}

/// The node over these leaves. Its descendants go into `nodes`.
fn build(leaves: &mut [Node], nodes: &mut Vec<Node>, depth: usize) -> Node {
    if let [leaf] = leaves {
        return *leaf;
    }
    let middle = split(leaves, depth < DEEPEST_CHOICE);
    let (index, halves) = (nodes.len(), leaves.split_at_mut(middle));
    nodes.extend([halves.0[0]; 2]);
    nodes[index] = build(halves.0, nodes, depth + 1);
    nodes[index + 1] = build(halves.1, nodes, depth + 1);
    Node { bounds: nodes[index].bounds.merged(&nodes[index + 1].bounds), index: index as u32, is_leaf: false }
}

/// Reorders the leaves and says where to part them, by the surface-area heuristic if it `may_choose`.
fn split(leaves: &mut [Node], may_choose: bool) -> usize {
    let area = |bounds: &Aabb| {
        let size = bounds.max - bounds.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    };
    let around = |leaves: &[Node]| leaves.iter().fold(Aabb::EMPTY, |all, leaf| all.merged(&leaf.bounds));
    if !may_choose {
        return leaves.len() / 2;
    }
    // A floor or a wall would bloat every node above it, so it gets a branch of its own.
    let whole = area(&around(leaves));
    if let Some(huge) = leaves.iter().position(|leaf| area(&leaf.bounds) > 0.4 * whole) {
        leaves.swap(0, huge);
        return 1;
    }
    let centres = Aabb::of_points(leaves.iter().map(|leaf| leaf.bounds.min + leaf.bounds.max));
    let axis = (centres.max - centres.min).imax();
    let centre = |leaf: &Node| leaf.bounds.min[axis] + leaf.bounds.max[axis];
    leaves.sort_unstable_by(|a, b| centre(a).total_cmp(&centre(b)));
    let per_bin = leaves.len().div_ceil(BINS);
    let bins: Vec<Aabb> = leaves.chunks(per_bin).map(around).collect();
    let cost = |bins: &[Aabb]| bins.len() as f64 * area(&bins.iter().fold(Aabb::EMPTY, |all, bin| all.merged(bin)));
    let costs = (1..bins.len()).map(|at| (at, cost(&bins[..at]) + cost(&bins[at..])));
    per_bin * costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1, |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use carom_geom::rotation;

    use super::*;

    #[test]
    fn the_tree_agrees_with_trying_every_shape() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut point = |reach: f64| Vec3::from_fn(|_, _| reach * (2.0 * random.f64() - 1.0));
        let shapes = [Shape::sphere(0.4), Shape::cuboid([0.2, 1.0, 3.0]), Shape::rectangle(1.0, 2.0)];
        let mut placed = vec![Prop { shape: Shape::rectangle(30.0, 30.0), frame: Frame::IDENTITY, id: 0 }];
        for id in 1..300 {
            placed.push(Prop {
                shape: shapes[id % 3].clone(),
                frame: Frame::new(point(9.0), rotation(point(2.0))),
                id,
            });
        }
        let tree = Tree::new(placed);
        let mut hits = 0;
        for index in 0..2000 {
            let direction = if index % 4 == 0 { Vec3::ith(index % 3, -1.0) } else { point(1.0) };
            let ray = Ray::new(point(10.0), direction).with_max_distance(12.0);
            let all: Vec<RayHit> = tree.placed.iter().filter_map(|p| p.shape.cast_ray(&p.frame, &ray)).collect();
            let nearest = all.iter().map(|hit| hit.distance).min_by(f64::total_cmp);
            assert_eq!(tree.first_hit(&ray).map(|(_, hit)| hit.distance), nearest);
            assert_eq!(tree.is_blocked(&ray, |_| true), nearest.is_some());
            let mut count = 0;
            tree.each_hit(&ray, |_, _| count += 1);
            assert_eq!(count, all.len());
            hits += count;
        }
        assert!(hits > 500);
    }
}

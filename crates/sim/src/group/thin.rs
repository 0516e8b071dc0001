//! Choosing which of a pair's lasting points bear its load.

use carom_geom::Vec3;

use super::Group;
use crate::store::Hold;

/// A pair with more points than this, whose normals agree this well, is thinned to those farthest in these directions.
const PLENTY: usize = 8;
const COPLANAR: f64 = 1e-5;
const COMPASS: [[f64; 2]; 8] =
    [[7.0, 2.0], [5.0, 9.0], [-2.0, 7.0], [-9.0, 5.0], [-7.0, -2.0], [-5.0, -9.0], [2.0, -7.0], [9.0, -5.0]];

impl Group<'_> {
    /// A face that lies on many triangles has many points, of which the outermost and the deepest can bear it all.
    /// Moves the others from `spots` to `idle`, and twins too.
    pub(super) fn thin_out(&self, spots: &mut Vec<(u32, usize)>, idle: &mut Vec<usize>) {
        let hold = |entry: &(u32, usize)| &self.cluster.spots[entry.1].hold;
        idle.clear();
        idle.extend(spots.extract_if(.., |it| self.cluster.spots[it.1].is_twin).map(|it| it.1));
        for run in spots
            .chunk_by(|a, b| self.cluster.spots[a.1].pair == self.cluster.spots[b.1].pair)
            .filter(|run| run.len() > PLENTY)
        {
            let normal = hold(&run[0]).normal;
            if run.iter().all(|entry| (hold(entry).normal - normal).amax() < COPLANAR) {
                let across = normal.cross(&Vec3::ith(normal.iamin(), 1.0)).normalize();
                let farthest = |measure: &dyn Fn(&Hold) -> f64| {
                    run.iter().max_by(|a, b| measure(hold(a)).total_cmp(&measure(hold(b)))).map(|it| it.1)
                };
                let outermost = COMPASS.map(|[x, y]| {
                    farthest(&|it| (it.point - hold(&run[0]).point).dot(&(across * x + normal.cross(&across) * y)))
                });
                let deepest = farthest(&|it| -it.gap);
                idle.extend(
                    run.iter().map(|it| it.1).filter(|&it| deepest != Some(it) && !outermost.contains(&Some(it))),
                );
            }
        }
        idle.sort_unstable();
        spots.retain(|spot| idle.binary_search(&spot.1).is_err());
    }
}

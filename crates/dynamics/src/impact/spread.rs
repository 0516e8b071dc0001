//! Sharing a blow among redundant points. The motion does not say how, but the friction that follows depends on it.

use nalgebra::{Matrix6, Vector6};
use smallvec::SmallVec;

use crate::Wrench;
use crate::tuning::{COMPLIANCE, NOISE};

/// Gives unit pushes the least impulses that add up to `total`. Those that would pull are left out, and the rest share
/// it again. `None` if they cannot give it. `size` turns a moment into a force.
pub(super) fn least_impulses(pushes: &[Wrench], total: Wrench, size: f64) -> Option<SmallVec<[f64; 8]>> {
    let flat = |it: &Wrench| Vector6::from_fn(|i, _| if i < 3 { it.linear[i] } else { it.angular[i - 3] / size });
    let (mut pushes, total): (SmallVec<[_; 8]>, _) = (pushes.iter().map(flat).collect(), flat(&total));
    loop {
        let gram: Matrix6<f64> = pushes.iter().map(|it| it * it.transpose()).sum();
        let factors = (gram + Matrix6::identity() * (COMPLIANCE * gram.trace())).cholesky()?;
        let (mut impulses, mut missing) = (SmallVec::<[f64; 8]>::from_elem(0.0, pushes.len()), total);
        // Each round leaves the share `COMPLIANCE` of what was missing.
        for _ in 0..3 {
            let dual = factors.solve(&missing);
            for (impulse, push) in impulses.iter_mut().zip(&pushes) {
                (*impulse, missing) = (*impulse + push.dot(&dual), missing - push * push.dot(&dual));
            }
        }
        let noise = 10.0 * NOISE * total.norm();
        if missing.norm() > noise {
            return None;
        } else if impulses.iter().all(|&it| it >= -noise) {
            return Some(impulses.into_iter().map(|it| it.max(0.0)).collect());
        }
        pushes.iter_mut().zip(impulses).filter(|it| it.1 < -noise).for_each(|it| it.0.fill(0.0));
    }
}

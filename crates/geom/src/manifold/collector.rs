//! Gathers a pair's contacts, merging those that coincide.

use super::Manifold;
use super::patch::{Patch, Spot};
use super::reduce::reduce;
use crate::contact::pair_id;
use crate::support::{Core, with_core};
use crate::tolerance::NOISE;
use crate::vector::taxicab;
use crate::{Carrier, Contact, Piece, Separation, Vec3};

/// A corner that overhangs a face by less than this fraction of the smaller piece is on it. That keeps the contacts
/// of a flush stack, and their ids, from changing with every rounding error.
pub(crate) const FLUSH: f64 = 1e-9;
/// Contacts within this many times the slack of each other are one.
const COINCIDENT: f64 = 16.0;

pub(super) struct Collector<'a> {
    /// What the patches' points are measured from: the origin of the smaller piece.
    pub origin: Vec3,
    /// The rounding error of a gap.
    pub noise: f64,
    /// How far to the side of a patch a point may be, and still be on it.
    pub slack: f64,
    /// The gap between the pieces' projections, which no contact goes below.
    pub least_gap: f64,
    pub b_carries: bool,
    normal: Vec3,
    margin: f64,
    contacts: &'a mut Manifold,
    /// Those that did not fit, which only hulls and caps have.
    overflow: Vec<Contact>,
    /// The least gap seen, within the margin or not.
    nearest_gap: f64,
    /// The contact with that gap, if it was beyond the margin and may yet be needed.
    runner_up: Option<Contact>,
}

impl<'a> Collector<'a> {
    #[inline]
    pub(super) fn new(a: &Piece, b: &Piece, along: &Separation, margin: f64, contacts: &'a mut Manifold) -> Self {
        let size = |piece: &Piece| with_core!(piece, core => core.extent() + core.rounding());
        let (size_a, size_b) = (size(a), size(b));
        let a_is_smaller = b.half_space().is_some() || (a.half_space().is_none() && size_a < size_b);
        let (origin, smaller) = if a_is_smaller { (a.origin(), size_a) } else { (b.origin(), size_b) };
        let noise = 4.0 * NOISE * (size_a + size_b + taxicab(b.origin() - a.origin()));
        Self {
            origin,
            noise,
            slack: FLUSH * smaller + noise + NOISE * taxicab(origin),
            least_gap: along.gap,
            b_carries: along.carrier == Carrier::B,
            normal: along.normal,
            margin,
            contacts,
            overflow: Vec::new(),
            nearest_gap: f64::INFINITY,
            runner_up: None,
        }
    }

    /// How far above the deepest point a contact may be.
    pub(super) fn headroom(&self) -> f64 {
        self.margin - self.least_gap + self.noise
    }

    /// How much the nearest contact's gap exceeds the least possible.
    pub(super) fn shortfall(&self) -> f64 {
        self.nearest_gap - self.least_gap
    }

    #[inline]
    pub(super) fn has_deepest(&self) -> bool {
        self.shortfall() <= self.noise
    }

    #[inline]
    pub(super) fn add(&mut self, a: &Patch, on_a: Spot, b: &Patch, on_b: Spot) {
        self.add_with_gap(a, on_a, b, on_b, (on_b.at - on_a.at).dot(&self.normal));
    }

    pub(super) fn add_with_gap(&mut self, a: &Patch, on_a: Spot, b: &Patch, on_b: Spot, gap: f64) {
        let is_within = gap <= self.margin + self.noise;
        if !is_within && gap >= self.nearest_gap {
            return;
        }
        self.nearest_gap = self.nearest_gap.min(gap);
        let (gap, apart) = (gap.max(self.least_gap).min(self.margin), COINCIDENT * self.slack);
        let (point_a, point_b) = (self.origin + on_a.at, self.origin + on_b.at);
        let (normal, b_carries) = (self.normal, self.b_carries);
        let contact = || {
            let ((feature_a, label_a), (feature_b, label_b)) = (a.feature(on_a), b.feature(on_b));
            let (id, features) = (pair_id(label_a, label_b), [feature_a, feature_b]);
            Contact { point_a, point_b, normal, gap, id, features, b_carries }
        };
        let is_twin = |other: &&mut Contact| (other.point_a - point_a).norm_squared() <= apart * apart;
        if let Some(twin) = self.contacts.iter_mut().chain(&mut self.overflow).find(is_twin) {
            // On a steep patch, twins may differ in their gaps by as much as they are apart. The deeper is the true
            // one.
            *twin = if gap < twin.gap - self.noise { contact() } else { Contact { gap: twin.gap.min(gap), ..*twin } };
            return;
        }
        let contact = contact();
        if !is_within {
            self.runner_up = Some(contact);
        } else if self.contacts.is_full() {
            self.overflow.push(contact);
        } else {
            self.contacts.push(contact);
        }
    }

    /// Gives the nearest contact the least gap.
    pub(super) fn promote_nearest(&mut self) {
        if self.contacts.is_empty() {
            self.contacts.extend(self.runner_up);
        }
        let all = self.contacts.iter_mut().chain(&mut self.overflow);
        if let Some(nearest) = all.min_by(|a, b| a.gap.total_cmp(&b.gap)) {
            nearest.gap = self.least_gap;
        }
    }

    #[inline]
    pub(super) fn finish(mut self) {
        if !self.overflow.is_empty() {
            self.overflow.splice(..0, self.contacts.drain(..));
            *self.contacts = reduce(&self.overflow, self.noise);
        }
    }
}

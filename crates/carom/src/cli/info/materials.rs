//! The materials of a scene, and the pairs of them that can meet.

use carom::{Material, Motion, Owner, World};
use serde::Serialize;

use crate::cli::support::note;

/// The most materials whose pairs are listed, since the list grows with the square.
const MOST_MATERIALS: usize = 64;

#[derive(Serialize)]
pub(super) struct Pair {
    pub materials: [String; 2],
    pub restitution: f64,
    pub friction: f64,
    pub static_friction: f64,
    pub rolling_friction: f64,
    pub spinning_friction: f64,
}

/// One material, and the bodies and streams that touch with it.
pub(super) struct Users<'a> {
    pub material: &'a Material,
    pub label: String,
    /// The places of the first and the last of them.
    owners: Option<[usize; 2]>,
    any_dynamic: bool,
}

pub(super) fn materials(world: &World) -> Vec<Users<'_>> {
    let mut all: Vec<Users> = Vec::new();
    for (place, (owner, touching)) in world.materials().enumerate() {
        // A stream's copies meet each other.
        let (own, places, is_dynamic) = match owner {
            Owner::Body(body) => (Some(body.material()), [2 * place; 2], body.motion() == Motion::Dynamic),
            Owner::Stream(_) => (None, [2 * place, 2 * place + 1], true),
        };
        for material in own.into_iter().chain(touching) {
            let Some(users) = users_of(&mut all, material) else {
                note("warning", format!("only the first {MOST_MATERIALS} materials are paired"));
                return all;
            };
            if touching.contains(material) {
                users.owners = Some([users.owners.unwrap_or(places)[0], places[1]]);
                users.any_dynamic |= is_dynamic;
            }
        }
    }
    all
}

/// Adds the material if it is new, and there is room.
fn users_of<'s, 'a>(all: &'s mut Vec<Users<'a>>, material: &'a Material) -> Option<&'s mut Users<'a>> {
    let place = all.iter().position(|users| users.material == material).unwrap_or(all.len());
    if place == all.len() && place < MOST_MATERIALS {
        let unnamed = || format!("(unnamed {})", 1 + all.iter().filter(|users| users.material.name.is_none()).count());
        let label = material.name.as_deref().map_or_else(unnamed, str::to_owned);
        all.push(Users { material, label, owners: None, any_dynamic: false });
    }
    all.get_mut(place)
}

/// Each pair of materials that can meet, with the values that the engine uses for it.
pub(super) fn pairs(world: &World, materials: &[Users]) -> Vec<Pair> {
    let all = materials.iter().enumerate().flat_map(|(index, a)| materials[index..].iter().map(move |b| (a, b)));
    let are_apart = |a: &Users, b: &Users| a.owners.zip(b.owners).is_some_and(|(a, b)| a != b || a[0] != a[1]);
    let can_meet = all.filter(|(a, b)| (a.any_dynamic || b.any_dynamic) && are_apart(a, b));
    let pair = |(a, b): (&Users, &Users)| {
        let surface = world.mix(a.material, b.material);
        Pair {
            materials: [a.label.clone(), b.label.clone()],
            restitution: surface.restitution,
            friction: surface.friction,
            static_friction: surface.static_friction,
            rolling_friction: surface.rolling_friction,
            spinning_friction: surface.spinning_friction,
        }
    };
    can_meet.map(pair).collect()
}

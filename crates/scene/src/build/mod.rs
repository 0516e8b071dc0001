//! From the types of the file to a world.

mod body;
mod edit;
mod generate;
mod joint;
mod material;
mod orientation;
mod recipe;
mod script;
mod shape;
mod stage;

use carom_geom::Vec3;
use carom_sim::{Body, BodyId, InputError, World};

use self::body::Blueprint;
pub(crate) use self::material::Materials;
pub(crate) use self::orientation::orientation;
pub(crate) use self::recipe::{Recipe, RecipeText};
pub(crate) use self::shape::ShapeCache;
pub(crate) use self::stage::next_stage;
use crate::error::{Fault, Under};
use crate::format::SceneDef;
use crate::header::{Colors, Paint};
use crate::json::Document;

const DEFAULT_DT: f64 = 1.0 / 60.0;
pub(crate) const DEFAULT_GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);

/// What a body's description may refer to.
struct Context<'a> {
    materials: Materials,
    shapes: &'a ShapeCache,
    document: &'a Document,
}

/// A world that is being filled.
pub(crate) struct Populated {
    pub(crate) world: World,
    pub(crate) colors: Colors,
    count: usize,
}

impl Populated {
    /// Notes the paint of the bodies that have just been added.
    fn paint(&mut self, added: usize, paint: &Paint) {
        if added > 0 {
            self.colors.set(self.count, paint);
            self.count += added;
        }
    }
}

/// Puts a world's refusal of a body under the key that it concerns.
fn body_fault(error: InputError) -> Fault {
    let of_script = matches!(error.key(), Some("keyframes" | "frequency" | "amplitude" | "swing" | "phase"));
    if of_script { Fault::from(error).under("script") } else { error.into() }
}

fn add_named(world: &mut World, body: Body, name: Option<&str>) -> Result<BodyId, Fault> {
    world.add(if let Some(name) = name { body.name(name) } else { body }).map_err(body_fault)
}

pub(crate) fn populate(document: &Document, def: &SceneDef, shapes: &ShapeCache) -> Result<Populated, Fault> {
    if def.bodies.is_none() && def.generators.0.is_empty() {
        return Err(Fault::new("missing key `bodies`"));
    }
    let listed = def.bodies.as_ref().map_or(&[][..], |bodies| &bodies.0);
    generate::check_total(listed.len(), &def.generators.0).under("generators")?;

    let context = Context { materials: Materials::new(def)?, shapes, document };
    let mut scene = Populated { world: empty_world(def, &context.materials)?, colors: Colors::default(), count: 0 };
    for (index, text) in listed.iter().enumerate() {
        add_listed(&mut scene, text.get(), &context).under(index).under("bodies")?;
    }
    let seed = def.seed.unwrap_or_default().0;
    for (index, generator) in def.generators.0.iter().enumerate() {
        let seed = [seed, generator.seed.map_or(index as u64, |own| own.0)];
        generate::generate(&mut scene, generator, seed, &context).under(index).under("generators")?;
    }
    // The copies that streams add later have paints of their own.
    scene.paint(scene.world.streams().len(), &Paint::default());
    joint::add_joints(&mut scene.world, &def.joints.0).under("joints")?;
    Ok(scene)
}

fn add_listed(scene: &mut Populated, text: &str, context: &Context) -> Result<(), Fault> {
    let def = context.document.parse(text)?;
    let blueprint = Blueprint::new(&def, context)?;
    add_named(&mut scene.world, blueprint.place(&blueprint.state), def.name.as_deref())?;
    scene.paint(1, &blueprint.paint);
    Ok(())
}

fn empty_world(def: &SceneDef, materials: &Materials) -> Result<World, Fault> {
    let gravity = def.gravity.map_or(DEFAULT_GRAVITY, Vec3::from);
    let mut builder = World::builder().gravity(gravity).dt(def.dt.map_or(DEFAULT_DT, |dt| dt.0));
    if let Some(axes) = &def.periodic {
        builder = builder.periodic([axes.x, axes.y, axes.z].map(|ends| ends.map(|it| it.0.map(|end| end.0))));
    }
    if let Some(accuracy) = def.accuracy {
        builder = builder.accuracy(accuracy.0);
    }
    for ([a, b], rule) in materials.pair_rules(&def.pairs.0).under("pairs")? {
        builder = builder.pair(a, b, rule);
    }
    Ok(builder.build()?)
}

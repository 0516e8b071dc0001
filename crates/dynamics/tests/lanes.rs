//! The solver in lanes, against closed forms and against the rows in double precision.

use carom_dynamics::solver::lanes::{Change, Lanes, Root, Units};
use carom_dynamics::solver::{self, FIXED, Freedom, Mover, Tie};
use carom_dynamics::{Inertia, Material, PairRule, State, Surface, Wrench};
use carom_geom::{Mat3, Vec3, rotation};

/// The movers after `sweeps`, and each tie's normal impulse.
fn in_lanes(movers: &[Mover], ties: &[Tie], sweeps: usize) -> (Vec<Mover>, Vec<f64>) {
    let units = Units::of(movers, 0.0);
    let roots: Vec<_> = movers.iter().map(|mover| Root::new(mover, units)).collect();
    let (mut lanes, mut changes) = (Lanes::default(), vec![Change::default(); movers.len()]);
    lanes.load(movers, &roots, 0..movers.len() as u32, units, ties.len(), |number| ties[number]);
    lanes.start(&mut changes);
    for _ in 0..sweeps {
        lanes.sweep(&mut changes, Freedom::Both);
    }
    let (mut after, mut pressures) = (movers.to_vec(), vec![f64::NAN; ties.len()]);
    after.iter_mut().zip(&roots).zip(&changes).for_each(|((mover, root), change)| root.apply(change, mover, units));
    lanes.impulses(|number, pressure, _| pressures[number] = pressure);
    (after, pressures)
}

fn brick(mass: f64, size: f64, state: State) -> Mover {
    let tensor = Mat3::from_diagonal(&Vec3::new(2.0, 3.0, 4.0)) * (mass * size * size / 10.0);
    Mover::new(&state, &Inertia::new(mass, tensor).unwrap())
}

fn tie(bodies: [u32; 2], arms: [Vec3; 2], normal: Vec3, material: &Material) -> Tie {
    let surface = Surface::between(material, material, &PairRule::default());
    Tie { bodies, arms, normal, surface, added: [Vec3::zeros(); 2], guess: Wrench::default() }
}

#[test]
fn a_tray_with_more_loads_than_colours_bears_them_all_at_any_scale() {
    for (mass, speed, size) in [(1.0, 1.0, 1.0), (1e-24, 1e-9, 1e-7), (1e30, 1e7, 1e6)] {
        let falling = State { velocity: Vec3::z() * -speed, ..State::default() };
        let movers: Vec<_> =
            (0..=100).map(|i| brick(if i == 0 { 100.0 * mass } else { mass }, size, falling)).collect();
        let on = |below: u32, above: u32| tie([below, above], [Vec3::zeros(); 2], Vec3::z(), &Material::default());
        let ties: Vec<_> = [on(FIXED, 0)].into_iter().chain((1..=100).map(|load| on(0, load))).collect();
        let (_, pressures) = in_lanes(&movers, &ties, 60);
        assert!((pressures[0] / (200.0 * mass * speed) - 1.0).abs() < 1e-5, "{pressures:?}");
        assert!(pressures[1..].iter().all(|pressure| (pressure / (mass * speed) - 1.0).abs() < 1e-5), "{pressures:?}");
    }
}

#[test]
fn lanes_agree_with_rows_on_friction_of_every_kind() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut vector = || Vec3::from_fn(|_, _| 2.0 * random.f64() - 1.0);
    let (mut movers, mut ties) = (Vec::new(), Vec::new());
    for pair in 0..50 {
        for mass in [1.0, f64::from(1 + pair * pair)] {
            let state = State {
                velocity: vector(),
                spin: vector() * mass,
                orientation: rotation(vector()),
                ..State::default()
            };
            movers.push(brick(mass, 1.0, state));
        }
        let twist = 0.05 * f64::from(pair % 3);
        let material =
            Material::default().with_friction(0.3).with_rolling_friction(twist).with_spinning_friction(twist);
        let bodies = [if pair % 5 == 0 { FIXED } else { 2 * pair }, 2 * pair + 1];
        let normal = vector().normalize();
        let mut contact = tie(bodies, [normal + vector() * 0.3, vector() * 0.3 - normal], normal, &material);
        (contact.added, contact.guess) =
            ([vector() - normal * 2.0, vector()], Wrench { linear: vector(), angular: vector() });
        ties.push(contact);
    }
    let (after, pressures) = in_lanes(&movers, &ties, 500);
    let mut rows: Vec<_> = ties.iter().map(|tie| tie.row(&movers)).collect();
    solver::relax(&mut movers, &mut rows, Freedom::Both, 0.0, 500);
    assert!(pressures.iter().filter(|&&pressure| pressure > 0.0).count() > 30);
    rows.iter()
        .zip(pressures)
        .for_each(|(row, pressure)| assert!((row.pressure() - pressure).abs() < 1e-4 * (1.0 + pressure)));
    for (a, b) in movers.iter().zip(after) {
        assert!(
            (a.velocity - b.velocity).norm() + (a.angular_velocity - b.angular_velocity).norm() < 1e-4,
            "{a:?} {b:?}"
        );
    }
}

//! Ten steps of each workload, at a tenth of its size, from one second in.

use carom_tests::workloads::{NAMES, workload};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

fn steps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ten steps");
    group.sample_size(10);
    for name in NAMES {
        let (mut start, _) = workload(name, 0.1).expect("a known workload");
        (0..60).for_each(|_| start.step().expect("a step"));
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(
                || start.clone(),
                |world| (0..10).try_for_each(|_| world.step()),
                BatchSize::LargeInput,
            );
        });
    }
    group.finish();
}

criterion_group!(benches, steps);
criterion_main!(benches);

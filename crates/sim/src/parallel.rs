//! Work in chunks whose size does not depend on the number of threads, so that no result does either.
//! A single chunk never touches the thread pool.

use std::sync::Mutex;

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// One for each chunk. A small region has a single chunk in each of many passes, and allocates nothing for it.
pub(crate) type Results<R> = SmallVec<[R; 1]>;

/// Items in a chunk, for items that take some nanoseconds, a microsecond, and several.
pub(crate) const LIGHT: usize = 4096;
pub(crate) const MEDIUM: usize = 128;
pub(crate) const HEAVY: usize = 8;

/// What `visit` pushes for each index, in order.
pub(crate) fn gather<T: Send>(count: usize, chunk: usize, visit: impl Fn(usize, &mut Vec<T>) + Sync) -> Vec<T> {
    let run = |number: usize| {
        let mut found = Vec::new();
        (number * chunk..count.min((number + 1) * chunk)).for_each(|index| visit(index, &mut found));
        found
    };
    if count <= chunk {
        return run(0);
    }
    let parts: Vec<Vec<T>> = (0..count.div_ceil(chunk)).into_par_iter().map(run).collect();
    let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    parts.into_iter().for_each(|part| all.extend(part));
    all
}

/// What `make` returns for each index.
pub(crate) fn map<T: Send>(count: usize, chunk: usize, make: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    let mut all = Vec::new();
    map_into(&mut all, count, chunk, make);
    all
}

/// The same in place of what a list holds. A long list has room for a chunk more.
#[inline]
pub(crate) fn map_into<T: Send>(all: &mut Vec<T>, count: usize, chunk: usize, make: impl Fn(usize) -> T + Sync + Send) {
    all.clear();
    if count <= chunk {
        return all.extend((0..count).map(make));
    }
    all.reserve_exact(count + chunk);
    (0..count).into_par_iter().with_min_len(chunk / 2).map(make).collect_into_vec(all);
}

/// Does two things, side by side if the second has more than a `chunk` of items.
pub(crate) fn both(first: impl FnOnce() + Send, (count, chunk): (usize, usize), second: impl FnOnce() + Send) {
    if count <= chunk {
        first();
        second();
    } else {
        rayon::join(first, second);
    }
}

/// Of items that all differ, so that their order is the same on any threads.
pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    if items.len() <= LIGHT { items.sort_unstable() } else { items.par_sort_unstable() }
}

/// As [`chunks`], over two lists of one length.
pub(crate) fn zip_chunks<A: Send, B: Send, R: Send>(
    first: &mut [A],
    second: &mut [B],
    chunk: usize,
    visit: impl Fn(usize, &mut [A], &mut [B]) -> R + Sync,
) -> Results<R> {
    let pairs = first.chunks_mut(chunk).zip(second.chunks_mut(chunk)).enumerate();
    each(pairs, |(number, (first, second))| visit(number * chunk, first, second))
}

/// What `visit` returns for each part, in order.
pub(crate) fn each<T: Send, R: Send>(
    parts: impl ExactSizeIterator<Item = T>,
    visit: impl Fn(T) -> R + Sync + Send,
) -> Results<R> {
    if parts.len() <= 1 {
        return parts.map(visit).collect();
    }
    parts.collect::<Vec<_>>().into_par_iter().map(visit).collect::<Vec<_>>().into()
}

/// Visits items of very unequal `cost`, in about `batches` batches. Each thread has a queue of neighbouring batches, so
/// that it finds the same ones in its cache from call to call. It takes the dearest first, and then helps the others.
/// It keeps one `scratch`, on which no result may depend.
pub(crate) fn share<T: Send, S>(
    mut items: &mut [T],
    batches: usize,
    cost: impl Fn(&T) -> usize,
    scratch: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, &mut T) + Sync,
) {
    let (whole, threads) = (items.iter().map(&cost).sum::<usize>(), batches.min(items.len()));
    if threads <= 1 {
        let mut scratch = scratch();
        return items.iter_mut().for_each(|item| visit(&mut scratch, item));
    }
    let (enough, threads) = (whole.div_ceil(batches), threads.min(rayon::current_num_threads()));
    let (mut queues, mut passed) = ((0..threads).map(|_| Vec::new()).collect::<Vec<_>>(), 0);
    while let Some((first, others)) = items.split_first() {
        let (mut total, mut count) = (cost(first), 1);
        while let Some(more) = others.get(count - 1).map(&cost).filter(|more| total + more <= enough) {
            (total, count) = (total + more, count + 1);
        }
        queues[passed / (whole / threads + 1)].extend(items.split_off_mut(..count).map(|batch| (total, batch)));
        passed += total;
    }
    queues.iter_mut().for_each(|queue| queue.sort_by_key(|batch| batch.0));
    let queues: Vec<_> = queues.into_iter().map(Mutex::new).collect();
    (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
        let (mut scratch, own) = (scratch(), rayon::current_thread_index().unwrap_or(0));
        for queue in (own..own + threads).map(|number| &queues[number % threads]) {
            while let Some((_, items)) = queue.lock().ok().and_then(|mut queue| queue.pop()) {
                items.iter_mut().for_each(|item| visit(&mut scratch, item));
            }
        }
    });
}

/// What `visit` returns for each chunk, in order. It is given the index of the chunk's first item.
pub(crate) fn chunks<T: Send, R: Send>(
    items: &mut [T],
    chunk: usize,
    visit: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Results<R> {
    if items.len() <= chunk {
        return smallvec![visit(0, items)];
    }
    items
        .par_chunks_mut(chunk)
        .enumerate()
        .map(|(number, items)| visit(number * chunk, items))
        .collect::<Vec<_>>()
        .into()
}

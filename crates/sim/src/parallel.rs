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

/// What `make` returns for each index. A long list has room for a chunk more.
pub(crate) fn map<T: Send>(count: usize, chunk: usize, make: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if count <= chunk {
        (0..count).map(make).collect()
    } else {
        let mut all = Vec::with_capacity(count + chunk);
        (0..count).into_par_iter().with_min_len(chunk / 2).map(make).collect_into_vec(&mut all);
        all
    }
}

/// As [`map`], into two lists.
pub(crate) fn map_pairs<A: Send, B: Send>(
    count: usize,
    chunk: usize,
    make: impl Fn(usize) -> (A, B) + Sync + Send,
) -> (Vec<A>, Vec<B>) {
    if count <= chunk {
        return (0..count).map(make).unzip();
    }
    let (mut first, mut second) = (Vec::with_capacity(count + chunk), Vec::with_capacity(count + chunk));
    (0..count).into_par_iter().with_min_len(chunk / 2).map(make).unzip_into_vecs(&mut first, &mut second);
    (first, second)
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

/// Visits items of very unequal `cost`, in about `batches` batches and the dearest first. Each thread takes the next
/// when it is free, and keeps one `scratch`, on which no result may depend.
pub(crate) fn share<T: Send, S>(
    mut items: &mut [T],
    batches: usize,
    cost: impl Fn(&T) -> usize,
    scratch: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, &mut T) + Sync,
) {
    let (enough, mut waiting) = (items.iter().map(&cost).sum::<usize>().div_ceil(batches), Vec::new());
    while let Some((first, others)) = items.split_first() {
        let (mut total, mut count) = (cost(first), 1);
        while let Some(more) = others.get(count - 1).map(&cost).filter(|more| total + more <= enough) {
            (total, count) = (total + more, count + 1);
        }
        waiting.extend(items.split_off_mut(..count).map(|batch| (total, batch)));
    }
    waiting.sort_by_key(|batch| batch.0);
    let (count, waiting) = (waiting.len(), Mutex::new(waiting));
    let work = || {
        let mut scratch = scratch();
        while let Some((_, items)) = waiting.lock().ok().and_then(|mut waiting| waiting.pop()) {
            items.iter_mut().for_each(|item| visit(&mut scratch, item));
        }
    };
    if count <= 1 {
        return work();
    }
    (0..rayon::current_num_threads().min(count)).into_par_iter().with_max_len(1).for_each(|_| work());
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

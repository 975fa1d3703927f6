//! Work on many skills at once.

use rayon::prelude::*;

/// As much as a main thread has, which the engine's nesting limits assume.
const STACK_BYTES: usize = 8 << 20;

/// Maps in order, on every core if threads can be had.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.len());
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    match (threads > 1).then(|| builder.build().ok()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

//! Work on many skills at once.

use std::sync::OnceLock;

use rayon::prelude::*;

/// As much as a main thread has, which the engine's nesting limits assume.
const STACK_BYTES: usize = 8 << 20;

/// Maps in order, on every core if threads can be had.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    // Counting them reads several files.
    static CORES: OnceLock<usize> = OnceLock::new();
    let count = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if items.len() > 1 { items.len().min(*CORES.get_or_init(count)) } else { 1 };
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    match (threads > 1).then(|| builder.build().ok()).flatten() {
        // One at a time, since a run of large skills would leave the other cores idle.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

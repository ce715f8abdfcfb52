//! What every other folder may use: colour, easing, files, words, versioned formats and threads.

pub mod color;
pub mod faults;
pub mod files;
pub mod json;
pub(crate) mod parallel;
pub mod spring;
pub mod text;
pub mod versioned;
pub mod worker;

use std::time::{Duration, Instant};

/// From 0 at `from` to 1 at `to`, easing at both ends. `from` may be the larger.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The value that this share of `values` is below.
pub fn percentile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    let place = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
}

/// Whether it is time for something that is done once in `interval`. If so, `next` moves on.
pub fn is_due(next: &mut Option<Instant>, interval: Duration, now: Instant) -> bool {
    let is_due = next.is_none_or(|when| when <= now);
    if is_due {
        *next = Some(now + interval);
    }
    is_due
}

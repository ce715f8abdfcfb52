//! Turns frames of any length into fixed steps.

/// After a longer stall the rest of the time is dropped, or catching up would cause the next stall.
pub const MAX_FRAME_SECONDS: f32 = 0.1;

pub struct FixedClock {
    step_seconds: f32,
    /// Time since the last step.
    pending_seconds: f32,
}

impl FixedClock {
    pub fn new(steps_per_second: f32) -> Self {
        Self { step_seconds: steps_per_second.recip(), pending_seconds: 0.0 }
    }

    /// For each step that falls in this frame, how far through the frame it ends, from 0 to 1.
    pub fn advance(&mut self, elapsed_seconds: f32) -> impl Iterator<Item = f32> + use<> {
        let frame_seconds = elapsed_seconds.clamp(0.0, MAX_FRAME_SECONDS);
        let (before, step_seconds) = (self.pending_seconds, self.step_seconds);
        // The allowance keeps rounding from giving a 60 Hz frame one step and the next three.
        let steps = ((before + frame_seconds) / step_seconds + 1e-3) as u32;
        self.pending_seconds = (before + frame_seconds - steps as f32 * step_seconds).max(0.0);
        (1..=steps).map(move |step| ((step as f32 * step_seconds - before) / frame_seconds.max(1e-9)).clamp(0.0, 1.0))
    }

    /// How far to blend from the step before last to the last one. What is shown is one step old, and never judders.
    pub fn blend(&self) -> f32 {
        self.pending_seconds / self.step_seconds
    }
}

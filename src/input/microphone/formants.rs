//! Finds the resonances of the mouth in a moment of voiced sound, by linear prediction.

use std::f32::consts::TAU;

/// About 32 ms: two periods of a deep voice.
pub const WINDOW: usize = 384;
const ORDER: usize = 14;

const LOWEST_PITCH_HZ: f32 = 65.0;
const HIGHEST_PITCH_HZ: f32 = 500.0;
const MIN_PERIODICITY: f32 = 0.5;

const SEARCH_STEP_HZ: f32 = 25.0;

/// `None` for sound that no voice made: hiss, clicks, breath.
pub fn first_two_hz(window: &[f32], samples_per_second: f32) -> Option<[f32; 2]> {
    if !is_voiced(window, samples_per_second) {
        return None;
    }
    // Differencing levels the voice's falling spectrum; the Hann window keeps the edges from smearing it.
    let mut shaped = [0.0; WINDOW];
    for at in 1..WINDOW {
        shaped[at] = (window[at] - 0.95 * window[at - 1]) * (1.0 - (TAU * at as f32 / WINDOW as f32).cos());
    }
    let predictor = levinson_durbin(std::array::from_fn(|lag| dot(&shaped, &shaped[lag..])));

    // A formant is a dip in the response of the filter that removes it.
    let response = |step: u32| {
        let turn = glam::Vec2::from_angle(TAU * step as f32 * SEARCH_STEP_HZ / samples_per_second);
        predictor
            .iter()
            .rev()
            .fold(glam::Vec2::ZERO, |sum, term| turn.rotate(sum) + glam::Vec2::X * *term)
            .length_squared()
    };
    let responses: [f32; 130] = std::array::from_fn(|step| response(step as u32));
    let is_dip = |step: &usize| responses[*step] < responses[step - 1] && responses[*step] <= responses[step + 1];
    let mut dips_hz = (7..responses.len() - 1).filter(is_dip).map(|step| step as f32 * SEARCH_STEP_HZ);
    let first_hz = dips_hz.next()?;
    Some([first_hz, dips_hz.next().unwrap_or(first_hz * 2.0)])
}

fn is_voiced(window: &[f32], samples_per_second: f32) -> bool {
    let likeness = |lag: usize| {
        let (early, late) = (&window[..WINDOW - lag], &window[lag..]);
        dot(early, late) / (dot(early, early) * dot(late, late)).sqrt().max(1e-12)
    };
    let shortest = (samples_per_second / HIGHEST_PITCH_HZ) as usize;
    let longest = ((samples_per_second / LOWEST_PITCH_HZ) as usize).min(WINDOW / 2);
    // Rumble resembles itself at every short lag. A voice first grows unlike itself, then alike again.
    (1..longest).skip_while(|lag| likeness(*lag) > 0.0).any(|lag| lag >= shortest && likeness(lag) > MIN_PERIODICITY)
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The terms of the filter that best whitens a signal with this autocorrelation.
fn levinson_durbin(correlation: [f32; ORDER + 1]) -> [f32; ORDER + 1] {
    let mut terms = [0.0; ORDER + 1];
    terms[0] = 1.0;
    // A trace of white noise keeps the recursion stable on pure tones.
    let mut error = correlation[0] * 1.0001 + 1e-12;
    for order in 1..=ORDER {
        let reflection = -(0..order).map(|at| terms[at] * correlation[order - at]).sum::<f32>() / error;
        let previous = terms;
        for at in 1..=order {
            terms[at] += reflection * previous[order - at];
        }
        error *= 1.0 - reflection * reflection;
    }
    terms
}

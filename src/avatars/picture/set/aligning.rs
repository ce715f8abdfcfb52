//! Puts the pictures of a set on one canvas, whatever their sizes.

use crate::avatars::picture::patch::{Corners, Patch};
use glam::{IVec2, Vec2};

/// The mean difference under which two pictures show the same drawing.
const SAME_DRAWING: f32 = 0.06;

/// From a picture's pixels to the main picture's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub scale: f32,
    pub shift: IVec2,
}

impl Fit {
    pub const NONE: Self = Self { scale: 1.0, shift: IVec2::ZERO };
}

/// One of the main picture's size stays as it is. The same drawing, trimmed or scaled otherwise, is laid on it. Another
/// drawing stands where it stands.
pub fn fit(main: &Patch, other: &Patch) -> Fit {
    let (Some(wanted), Some(own)) = (main.bounds(16), other.bounds(16)) else { return Fit::NONE };
    if main.size() == other.size() {
        return Fit::NONE;
    }
    let size = |[low, high]: Corners| (high - low).as_vec2();
    let pinned = |anchor: Vec2, scale: f32| {
        let place = |corners: Corners| corners[0].as_vec2() + size(corners) * anchor;
        Fit { scale, shift: (place(wanted) - place(own) * scale).round().as_ivec2() }
    };
    let anchors = [0.5, 0.0, 1.0].into_iter().flat_map(|x| [1.0, 0.5, 0.0].map(|y| Vec2::new(x, y)));
    let ratio = size(wanted) / size(own);
    let scales =
        [1.0, ratio.x, ratio.y].into_iter().filter(|scale| *scale == 1.0 || (0.03..8.0).contains(&(scale - 1.0).abs()));
    let fits = scales
        .flat_map(|scale| anchors.clone().map(move |anchor| (anchor, scale)))
        .map(|(anchor, scale)| pinned(anchor, scale));
    let judged = fits.map(|fit| (difference(main, wanted, other, fit), fit));
    match judged.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((difference, fit)) if difference < SAME_DRAWING => fit,
        // Within this, a pose explains the size. Beyond it, the picture was saved at another scale.
        _ if (0.6..1.6).contains(&ratio.y) => pinned(Vec2::new(0.5, 1.0), 1.0),
        _ => pinned(Vec2::new(0.5, 1.0), ratio.min_element().min(8.0)),
    }
}

fn difference(main: &Patch, [low, high]: Corners, other: &Patch, fit: Fit) -> f32 {
    const SAMPLES: i32 = 48;
    let at = |index: i32| {
        let share = (IVec2::new(index % SAMPLES, index / SAMPLES).as_vec2() + 0.5) / SAMPLES as f32;
        let point = low.as_vec2() + (high - low).as_vec2() * share;
        let colors = [main.color_at(point), other.color_at((point - fit.shift.as_vec2()) / fit.scale)];
        let [a, b] = colors.map(|color| color.with_w(1.0) * color.w);
        (a - b).abs().max_element()
    };
    (0..SAMPLES * SAMPLES).map(at).sum::<f32>() / (SAMPLES * SAMPLES) as f32
}

//! The geometry of MediaPipe's own operators. They pass flat transforms as 4 by 4 matrices, row after row.

use crate::vision::runner::graph::Framing;
use glam::{Affine2, Vec2};

pub fn affine(matrix: &[f32]) -> Affine2 {
    Affine2::from_cols_array(&[0, 4, 1, 5, 3, 7].map(|place| matrix[place]))
}

/// The transform from the pixels of a box round some landmarks to the landmarks' own space.
pub fn frame(framing: &Framing, landmarks: &[f32], matrix: &mut [f32]) {
    let at = |landmark: usize| Vec2::from_slice(&landmarks[3 * landmark..]);
    let radians = (at(framing.level[1]) - at(framing.level[0])).to_angle() - framing.radians;
    let (mut low, mut high, levelling) = (Vec2::INFINITY, Vec2::NEG_INFINITY, Vec2::from_angle(-radians));
    for landmark in &framing.landmarks {
        low = low.min(levelling.rotate(at(*landmark)));
        high = high.max(levelling.rotate(at(*landmark)));
    }
    let to_landmarks = Affine2::from_angle(radians)
        * Affine2::from_translation(low.midpoint(high))
        * Affine2::from_scale(framing.margin * (high - low) / framing.pixels)
        * Affine2::from_translation(framing.pixels / -2.0);
    let [a, b, c, d, x, y] = to_landmarks.to_cols_array();
    matrix.copy_from_slice([[a, c, 0.0, x], [b, d, 0.0, y], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]].as_flattened());
}

pub fn place(landmarks: &[f32], transform: Affine2, placed: &mut [f32]) {
    for (placed, landmark) in placed.as_chunks_mut().0.iter_mut().zip(landmarks.as_chunks().0) {
        *placed = transform.transform_point2(Vec2::from_array(*landmark)).to_array();
    }
}

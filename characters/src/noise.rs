//! Repeatable noise.

use glam::{FloatExt, IVec2, Vec2};

/// From -1 to 1, unrelated from cell to cell.
pub fn white(cell: IVec2, seed: u64) -> f32 {
    let key = (u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32)) ^ seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    fastrand::Rng::with_seed(key).f32() * 2.0 - 1.0
}

/// Smooth, from -1 to 1, with `cells` blobs across each unit, and repeating each unit.
pub fn tiled(place: Vec2, cells: IVec2, seed: u64) -> f32 {
    let scaled = place * cells.as_vec2();
    let within = (scaled - scaled.floor()).map(|share| crate::ramp(0.0, 1.0, share));
    let corner = |x, y| white((scaled.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(cells), seed);
    corner(0, 0).lerp(corner(1, 0), within.x).lerp(corner(0, 1).lerp(corner(1, 1), within.x), within.y)
}

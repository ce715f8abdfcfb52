//! The colour and the thickness of the line that an eye or a mouth is drawn with.

use super::outline::Outline;
use crate::avatars::picture::patch::{Patch, brightness};
use crate::base::color::srgb_to_linear;
use crate::base::percentile;
use glam::{FloatExt, Vec2, Vec4};

pub struct Ink {
    /// Linear.
    pub color: Vec4,
    /// Along the upper edge.
    pub thickness_pixels: f32,
}

impl Ink {
    /// From the upper part of what `outline` holds, as far as `is_own`. `skin` is in sRGB.
    pub fn of(picture: &Patch, outline: &Outline, skin: Vec4, is_own: impl Fn(Vec2) -> bool) -> Self {
        const ROWS: usize = 40;
        let [top, bottom] = outline.extent().into();
        let row_pixels = 0.45 * (bottom - top).max(1.0) / ROWS as f32;
        let column = |step: u8| {
            let x = outline.x_at((-0.75).lerp(0.75, f32::from(step) / 20.0));
            let down = |row: usize| Vec2::new(x, outline.edges_at(x).x + row as f32 * row_pixels);
            let points = (0..ROWS).map(|row| outline.to_picture.transform_point2(down(row)));
            points.filter(|point| is_own(*point)).map(|point| picture.color_at(point)).collect::<Vec<_>>()
        };
        let columns: Vec<_> = (0..=20).map(column).collect();
        let mut colors: Vec<_> = columns.iter().flatten().copied().filter(|color| color.w > 0.5).collect();
        colors.sort_by(|a, b| brightness(*a).total_cmp(&brightness(*b)));
        let ranked = |share: f32| colors.get((share * colors.len() as f32) as usize).copied().unwrap_or(Vec4::W);
        // On a black face, lines are light.
        let is_light = brightness(skin) < 0.15 && brightness(ranked(0.06)) > brightness(skin) - 0.05;
        let color = ranked(if is_light { 0.94 } else { 0.06 });

        let contrast = (brightness(skin) - brightness(color)).abs();
        let is_ink = |own: &&Vec4| own.w > 0.5 && (brightness(**own) - brightness(color)).abs() < 0.4 * contrast;
        let run = |column: &Vec<Vec4>| column.iter().skip_while(|own| !is_ink(own)).take_while(is_ink).count() as f32;
        // The thinnest runs are those that meet no dark iris.
        let rows = percentile(columns.iter().map(run).filter(|rows| *rows > 0.0), 0.35).unwrap_or(0.0);
        Self { color: color.truncate().map(srgb_to_linear).extend(1.0), thickness_pixels: rows * row_pixels }
    }
}

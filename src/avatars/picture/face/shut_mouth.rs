//! A mouth that is drawn shut. It opens along the line where the lips meet: what is under that line moves down, and the
//! inside of a mouth fills the gap.

use super::lips;
use super::outline::{Curve, STEPS, across, split};
use crate::avatars::picture::mesh::{Grid, Mesh};
use crate::avatars::picture::patch::{Patch, brightness};
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use crate::settings::Color;
use glam::{Affine2, Mat3, Vec2, Vec3, Vec4};

/// Of the box's width. The corners stay shut.
const OPEN_SHARE: f32 = 0.88;

/// The opening's rows from top to bottom: how far down it each lies, its colour and its alpha.
const INSIDE: [(f32, [u8; 3], f32); 8] = [
    (-0.07, [0x48, 0x1c, 0x22], 0.0),
    (0.0, [0x48, 0x1c, 0x22], 1.0),
    (0.5, [0x7a, 0x28, 0x36], 1.0),
    (0.62, [0xd0, 0x66, 0x70], 1.0),
    (0.88, [0xe0, 0x7c, 0x82], 1.0),
    (0.96, [0x48, 0x1c, 0x22], 1.0),
    (1.03, [0x48, 0x1c, 0x22], 1.0),
    (1.11, [0x48, 0x1c, 0x22], 0.0),
];

/// A parabola through the darkest point of each column, fitted the more firmly the darker that is.
fn line_of_lips(picture: &Patch, frame: Affine2) -> Curve {
    // A little of a level line, for a box with nothing dark in it.
    let (mut normal, mut sums) = (Mat3::IDENTITY * 0.002, Vec3::ZERO);
    for x in (0..STEPS).map(|column| 0.85 * across(column)) {
        let heights = (0..=60).map(|row| row as f32 / 30.0 - 1.0);
        let column = heights.map(|y| (y, brightness(picture.color_at(frame.transform_point2(Vec2::new(x, y))))));
        let (darkest, lightest) = column
            .clone()
            .fold((1.0f32, 0.0f32), |(low, high), (_, lightness)| (low.min(lightness), high.max(lightness)));
        let dark = column.filter(|(_, lightness)| *lightness <= darkest + 0.12 * (lightest - darkest));
        let (sum, count) = dark.fold((0.0, 0.0), |(sum, count), (y, _)| (sum + y, count + 1.0));
        let (powers, weight) = (Vec3::new(1.0, x, x * x), (lightest - darkest).powi(2));
        normal += Mat3::from_cols(powers, powers * x, powers * x * x) * weight;
        sums += powers * weight * sum / count;
    }
    let (line, half) = (normal.inverse() * sums, split(frame).1);
    let heights = [-1.0, 0.0, 1.0].map(|x| line.dot(Vec3::new(1.0, x, x * x)).clamp(-1.0, 1.0) * half.y);
    Curve { ends: [-half.x, half.x], heights }
}

/// A pencil drawing gets no red tongue.
fn colorfulness(picture: &Patch) -> f32 {
    let spread = |pixel: &[u8; 4]| pixel[..3].iter().max().unwrap_or(&0) - pixel[..3].iter().min().unwrap_or(&0);
    f32::from(picture.rows().flatten().step_by(7).any(|pixel| pixel[3] > 127 && spread(pixel) > 12))
}

/// `sheet` is the grid that `picture` is shown on, and `whole` is all of the drawing.
pub fn add(mesh: &mut Mesh, sheet: &Grid, picture: &Patch, whole: &Patch, frame: Affine2) {
    let (jaw, layout, line) = (Driver::Shape(Shape::JawOpen), mesh.layout, line_of_lips(picture, frame));
    let (turn, half) = split(frame);
    let (to_own, face) = (turn.inverse(), layout.face_pixels());
    // The dot of an anime mouth must still be seen to talk.
    let half_width = (OPEN_SHARE * half.x).max(0.045 * face);
    let widest = half.x.clamp(0.075 * face, 0.11 * face).min(0.85 * lips::to_chin(&layout).max(0.07 * face));
    let gap = |x: f32| widest * (1.0 - (x / half_width).powi(2)).max(0.0).powf(0.6);
    mesh.drive(jaw, sheet, |_, point| {
        let own = to_own.transform_point2(point);
        let below = own.y - line.at(own.x);
        turn.y_axis * lips::jaw_drop(&layout, own.with_y(below), gap(own.x) * f32::from(below > half.y / 15.0))
    });

    let colorfulness = colorfulness(whole);
    let inside = mesh.grid([STEPS, INSIDE.len()], |column, row| {
        let (x, color) = (half_width * across(column), Color(INSIDE[row].1).to_linear());
        let color = Vec3::splat(brightness(color.extend(1.0))).lerp(color, colorfulness);
        (turn.transform_point2(Vec2::new(x, line.at(x))), Vec4::from((color, INSIDE[row].2)))
    });
    mesh.part(&inside, None, &[]);
    mesh.drive(jaw, &inside, |number, _| {
        turn.y_axis * INSIDE[number / STEPS].0 * gap(half_width * across(number % STEPS)) * 1.04
    });
    lips::shape(mesh, &inside, frame);
}

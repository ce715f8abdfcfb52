//! Smiles, puckers and a dropping chin, for whatever grid lies round a mouth.

use super::outline::split;
use crate::avatars::picture::mesh::{Grid, Mesh};
use crate::avatars::picture::warp::Layout;
use crate::base::ramp;
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use glam::{Affine2, Vec2};

/// Widens, narrows and lifts the corners of the mouth in `frame`.
pub fn shape(mesh: &mut Mesh, grid: &Grid, frame: Affine2) {
    let (turn, half) = split(frame);
    let to_own = turn.inverse();
    // How far across the mouth a point is, and how near to it.
    let near = move |point: Vec2| {
        let own = to_own.transform_point2(point);
        let beyond = Vec2::new(own.x, 1.6 * (own.y.abs() - 0.7 * half.y).max(0.0)) / half.x;
        (own.x / half.x, ramp(1.9, 0.9, beyond.length()))
    };
    for (shape, side) in [(Shape::MouthSmileLeft, 1.0), (Shape::MouthSmileRight, -1.0)] {
        mesh.drive(Driver::Shape(shape), grid, |_, point| {
            let (x, nearness) = near(point);
            let out = (x * side).clamp(0.0, 1.0);
            turn.transform_vector2(Vec2::new(0.16 * out * side, -0.24 * out * out)) * half.x * nearness
        });
    }
    for (shape, widening) in [(Shape::MouthPucker, -0.3), (Shape::MouthFunnel, -0.15), (Shape::MouthStretchLeft, 0.12)]
    {
        mesh.drive(Driver::Shape(shape), grid, |_, point| {
            turn.x_axis * widening * half.x * near(point).0 * near(point).1
        });
    }
}

/// From the mouth's centre, in pixels.
pub fn to_chin(layout: &Layout) -> f32 {
    (layout.face.area.point(Vec2::Y).y - layout.boxes.mouth.centre().y) * layout.size.y
}

/// How far a point goes down as the jaw opens, where the lower lip above it goes `lip_pixels`. `own` is from the line
/// of the lips. The chin follows, and the neck takes that up.
pub fn jaw_drop(layout: &Layout, own: Vec2, lip_pixels: f32) -> f32 {
    let (face, to_chin) = (layout.face_pixels(), to_chin(layout).max(0.11 * layout.face_pixels()));
    let whole_jaw = 0.03 * face * ramp(0.5, 0.1, own.x.abs() / face);
    (lip_pixels + (whole_jaw - lip_pixels) * ramp(0.0, to_chin, own.y)) * ramp(2.2 * to_chin, to_chin, own.y)
}

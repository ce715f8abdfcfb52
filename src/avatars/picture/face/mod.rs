//! Brings a face to life that is part of one picture: [`lids`] over its eyes, and a mouth that opens and shuts.

mod filling;
pub mod ink;
pub mod lids;
pub mod lips;
pub mod open_mouth;
pub mod outline;
mod region;
pub mod shut_mouth;

use super::layers::blend::{self, Blend};
use super::mesh::{Grid, Mesh};
use super::patch::Patch;
use super::rig::Rig;
use super::sheet::{Detail, Sheet};
use super::warp::Layout;
use crate::base::ramp;
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use crate::vision::drawn_face::Label;
use glam::{Affine2, Vec2};
use outline::{Outline, split};
use region::Region;

/// Of the left eye and the right.
pub const BLINKS: [Shape; 2] = [Shape::EyeBlinkLeft, Shape::EyeBlinkRight];

/// The cells along the picture's longer side, away from the face.
pub const CELLS: f32 = 33.0;

/// What is to be painted.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Paints {
    pub eyes: bool,
    pub mouth: bool,
}

/// Where a turning head bends the picture most.
pub fn head_detail(layout: &Layout) -> Detail {
    Detail {
        frame: layout.face.area.frame(layout.size, 0.0) * Affine2::from_scale(Vec2::splat(1.5)),
        cells: Vec2::splat(24.0),
    }
}

pub fn mouth_detail(frame: Affine2) -> Detail {
    Detail { frame, cells: Vec2::new(20.0, 24.0) }
}

/// Shows `picture`, which is `whole` or a layer of it, with the face that `rig` says is on it.
pub fn add(mesh: &mut Mesh, picture: &Patch, whole: &Patch, rig: &Rig, paints: Paints) {
    let layout = mesh.layout;
    let [left_eye, right_eye, mouth, _] = layout.boxes.frames(layout.size);
    let eye_distance = layout.face_pixels() / 2.5;
    let region = |frame, label| Region::new(picture, &rig.parsing, frame, label, eye_distance);
    let mut details = vec![head_detail(&layout)];
    if paints.eyes {
        details.extend([left_eye, right_eye].map(|frame| Detail { frame, cells: Vec2::splat(10.0) }));
    }
    let lifted = (paints.mouth && rig.is_mouth_open()).then(|| region(mouth, Label::Mouth));
    if paints.mouth && lifted.is_none() {
        details.push(mouth_detail(mouth));
    }
    let sheet = Sheet::new(mesh, picture.corners(), CELLS, &details);

    if let Some(lifted) = lifted {
        let mut mouthless = picture.clone();
        mouthless.combine(&lifted.skin, |pixel, skin| *pixel = blend::atop(*pixel, skin, Blend::Normal));
        sheet.show(mesh, &mouthless);
        let lips = opening_within(&lifted.outline, rig, mouth);
        open_mouth::add(mesh, &lifted.own.trimmed(), mouth, &lifted.outline.smoothed(), lips.as_ref(), &lifted.ink);
    } else {
        sheet.show(mesh, picture);
        if paints.mouth {
            lips::shape(mesh, &sheet.grid, mouth);
            shut_mouth::add(mesh, &sheet.grid, picture, whole, mouth);
        }
    }
    if paints.eyes {
        for ((frame, other), blink) in [(left_eye, right_eye), (right_eye, left_eye)].into_iter().zip(BLINKS) {
            lids::glance(mesh, &sheet.grid, frame);
            raise_brow(mesh, &sheet.grid, frame, blink);
            let outward = frame.x_axis.dot(frame.translation - other.translation).signum();
            lids::add(mesh, &region(frame, Label::Eye), blink, outward);
        }
    }
}

/// The opening of a mouth whose lips are thick enough to be kept when it shuts.
fn opening_within(mouth: &Outline, rig: &Rig, frame: Affine2) -> Option<Outline> {
    let (turn, half) = split(frame);
    let opening = Outline::trace(turn, half, |point| rig.parsing.at(point)[Label::Opening as usize] > 0.3)?.smoothed();
    let height = |outline: &Outline| outline.extent().y - outline.extent().x;
    let lips_pixels = height(mouth) - height(&opening);
    (lips_pixels > 0.045 * rig.layout.face_pixels() && opening.width() > 0.6 * mouth.width()).then_some(opening)
}

fn raise_brow(mesh: &mut Mesh, sheet: &Grid, eye: Affine2, blink: Shape) {
    let ((turn, half), face) = (split(eye), mesh.layout.face_pixels());
    let (to_own, centre) = (turn.inverse(), Vec2::NEG_Y * (half.y + 0.12 * face));
    let brow = if blink == BLINKS[0] { Shape::BrowOuterUpLeft } else { Shape::BrowOuterUpRight };
    mesh.drive(Driver::Shape(brow), sheet, |_, point| {
        let nearness =
            ramp(1.0, 0.3, ((to_own.transform_point2(point) - centre) / Vec2::new(0.25, 0.1) / face).length());
        turn.y_axis * -0.025 * face * nearness
    });
}

//! The lines that the editor draws over a picture, in the source's pixels.

use super::editor::{Button, Editor};
use crate::avatars::picture::voice::mouth_opening;
use crate::pose::{Pose, rotation_from_degrees};
use glam::{Affine2, Vec2, Vec3};
use std::f32::consts::TAU;
use strum::VariantArray;

type Color = [u8; 3];

/// For the left eye, the right eye, the mouth and the body.
const BOX_COLORS: [Color; 4] = [[0xff, 0x3c, 0x3c], [0x3c, 0x82, 0xff], [0x28, 0xdc, 0x50], [0xff, 0xd2, 0x1e]];
const TRACKED_COLOR: Color = [0xff, 0x78, 0xf0];
const CLICK_COLOR: Color = [0x1e, 0xe6, 0xf0];
const PLATE_COLOR: Color = [0x30, 0x32, 0x3a];
const WHITE: Color = [0xf4; 3];
const SQUARE: [Vec2; 5] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE];

/// Of the source's shorter side.
const LINE_WIDTH: f32 = 0.004;

/// With square ends.
pub struct Guide {
    pub ends: [Vec2; 2],
    pub width_pixels: f32,
    pub color: Color,
}

struct Pen {
    guides: Vec<Guide>,
    width_pixels: f32,
}

impl Pen {
    /// `width` is in line widths.
    fn line(&mut self, frame: Affine2, points: &[Vec2], width: f32, color: Color) {
        for ends in points.array_windows() {
            let ends = ends.map(|end| frame.transform_point2(end));
            self.guides.push(Guide { ends, width_pixels: width * self.width_pixels, color });
        }
    }

    /// A dark line under it keeps it visible on any drawing.
    fn edged_line(&mut self, frame: Affine2, points: &[Vec2], width: f32, color: Color) {
        self.line(frame, points, width + 0.6, [0x10; 3]);
        self.line(frame, points, width, color);
    }

    fn plate(&mut self, frame: Affine2) {
        self.edged_line(frame, &[Vec2::ZERO; 2], 2.0 * frame.x_axis.x / self.width_pixels, PLATE_COLOR);
    }
}

/// From and to these shares of a turn, clockwise from the right.
fn arc(centre: Vec2, radii: Vec2, [from, to]: [f32; 2]) -> Vec<Vec2> {
    (0..=20u8)
        .map(|step| centre + radii * Vec2::from_angle((from + (to - from) * f32::from(step) / 20.0) * TAU))
        .collect()
}

fn oval(centre: Vec2, radii: Vec2) -> Vec<Vec2> {
    arc(centre, radii, [0.0, 1.0])
}

/// In the order of drawing.
pub fn guides(editor: &Editor, pose: &Pose) -> Vec<Guide> {
    let mut pen = Pen { guides: Vec::new(), width_pixels: (LINE_WIDTH * editor.source_size.min_element()).max(1.5) };
    if editor.has_boxes {
        tracked_face(&mut pen, editor, pose);
        for (frame, color) in editor.layout.boxes.frames(editor.layout.size).into_iter().zip(BOX_COLORS).rev() {
            let frame = editor.to_source() * frame;
            pen.edged_line(frame, &SQUARE, 0.8, color);
            for corner in &SQUARE[..4] {
                pen.edged_line(frame, &[*corner; 2], 2.0, color);
            }
        }
    }
    for click in &editor.clicks {
        let centre = editor.to_source().transform_point2(*click);
        pen.edged_line(Affine2::IDENTITY, &oval(centre, Vec2::splat(2.5 * pen.width_pixels)), 1.0, CLICK_COLOR);
    }
    for button in Button::VARIANTS {
        icon(&mut pen, *button, editor);
    }
    next_click(&mut pen, editor);
    pen.guides
}

fn icon(pen: &mut Pen, button: Button, editor: &Editor) {
    let frame = button.frame(editor.source_size);
    pen.plate(frame);
    let mut line = |points: &[Vec2]| pen.line(frame, points, 1.2, WHITE);
    let through = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    match button {
        Button::Done => line(&through(&[[-0.55, 0.05], [-0.15, 0.45], [0.55, -0.4]])),
        Button::Undo => {
            line(&through(&[[-0.25, -0.6], [-0.55, -0.3], [-0.25, 0.0]]));
            line(
                &[
                    vec![Vec2::new(-0.5, -0.3)],
                    arc(Vec2::splat(0.1), Vec2::splat(0.4), [-0.25, 0.25]),
                    vec![Vec2::new(-0.2, 0.5)],
                ]
                .concat(),
            );
        }
        Button::FindAgain => {
            line(&oval(Vec2::splat(-0.15), Vec2::splat(0.38)));
            line(&[Vec2::splat(0.15), Vec2::splat(0.55)]);
        }
        Button::MouthOpen if editor.layout.boxes.mouth_open == Some(true) => {
            let lower = arc(Vec2::Y * -0.3, Vec2::new(0.58, 0.75), [0.0, 0.5]);
            line(&[&lower, &lower[..1]].concat());
        }
        Button::MouthOpen => line(&arc(Vec2::Y * -0.25, Vec2::new(0.65, 0.45), [0.08, 0.42])),
    }
}

/// A small face, on which what is to be clicked next is ringed.
fn next_click(pen: &mut Pen, editor: &Editor) {
    let mut frame = Button::Done.frame(editor.source_size) * Affine2::from_scale(Vec2::splat(1.7));
    frame.translation = Vec2::new(editor.source_size.x - 1.25 * frame.x_axis.x, 1.25 * frame.x_axis.x);
    pen.plate(frame);
    pen.line(frame, &oval(Vec2::ZERO, Vec2::splat(0.85)), 0.7, WHITE);
    let features = [[-0.35, -0.15], [0.35, -0.15], [0.0, 0.42]].map(Vec2::from);
    for (index, (centre, radii)) in features.into_iter().zip([[0.02, 0.08], [0.02, 0.08], [0.13, 0.01]]).enumerate() {
        pen.line(
            frame,
            &oval(centre, radii.into()),
            1.2,
            if index < editor.clicks.len() { CLICK_COLOR } else { WHITE },
        );
        if index == editor.clicks.len() {
            pen.line(frame, &oval(centre, Vec2::splat(0.27)), 1.0, CLICK_COLOR);
        }
    }
}

/// At rest its eyes and mouth lie in their boxes. It turns, blinks and talks as the performer does.
fn tracked_face(pen: &mut Pen, editor: &Editor, pose: &Pose) {
    let (layout, turn) = (&editor.layout, rotation_from_degrees(pose.head_degrees));
    let (centre, depth) = (layout.to_model(layout.face.area.centre()), 0.25 * layout.face_metres());
    let [left, right, mouth, _] = layout.boxes.frames(layout.size);
    let [left_open, right_open] = pose.shapes.blinks().map(|blink| 0.8 * (1.0 - blink));
    for (frame, height) in [(left, left_open), (right, right_open), (mouth, 0.1 + 1.5 * mouth_opening(pose))] {
        let turned = |local: Vec2| {
            let at_rest = layout.to_model(frame.transform_point2(local) / layout.size);
            layout.to_picture(centre + (turn * Vec3::from((at_rest - centre, depth))).truncate()) * layout.size
        };
        let points: Vec<_> = oval(Vec2::ZERO, Vec2::new(0.8, height)).into_iter().map(turned).collect();
        pen.line(editor.to_source(), &points, 0.4, TRACKED_COLOR);
    }
}

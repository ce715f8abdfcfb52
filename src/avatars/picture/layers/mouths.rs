//! Mouths that have layers of their own. Speech chooses among those that are drawn, or opens the only one.

use super::pieces::Piece;
use super::places::FAINT;
use super::roles::{Role, VOWELS};
use crate::avatars::picture::face::ink::Ink;
use crate::avatars::picture::face::outline::Outline;
use crate::avatars::picture::face::{self, lips, open_mouth, shut_mouth};
use crate::avatars::picture::mesh::Mesh;
use crate::avatars::picture::patch::Patch;
use crate::avatars::picture::sheet::{Detail, Sheet};
use crate::avatars::picture::showing::When;
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use glam::{Affine2, Vec2, Vec4};

/// Of an open mouth's height, as it first shows and with the jaw fully open.
const HEIGHTS: [f32; 2] = [0.45, 1.1];

/// Which mouths are drawn, for the face at rest or for one cue.
#[derive(Clone, Copy, Default)]
pub struct Drawn {
    pub shut: bool,
    open: bool,
    vowels: [bool; 5],
}

impl Drawn {
    pub fn of_cue(pieces: &[Piece], cue: Option<usize>) -> Self {
        let has = |role: Role| pieces.iter().any(|piece| piece.cue == cue && piece.role == Some(role));
        Self { shut: has(Role::Mouth), open: has(Role::MouthOpen), vowels: VOWELS.map(has) }
    }

    pub fn talks(&self) -> bool {
        self.open || self.vowels.contains(&true)
    }

    /// The one that shows a vowel which has no drawing, nor one like it.
    fn stand_in(&self) -> Option<Role> {
        if self.open {
            Some(Role::MouthOpen)
        } else {
            self.vowels.iter().position(|is_drawn| *is_drawn).map(|vowel| VOWELS[vowel])
        }
    }
}

pub struct Mouths<'a> {
    /// The piece's own, and those that talk in its place.
    pub own: Drawn,
    pub talking: Drawn,
    /// Whether the mouth at rest looks open.
    pub looks_open: bool,
    pub picture: &'a Patch,
}

pub fn add(mesh: &mut Mesh, piece: &Piece, Mouths { own, talking, looks_open, picture }: Mouths) {
    let Some([low, high]) = piece.patch.bounds(FAINT).or(piece.patch.bounds(0)) else { return };
    let half = (high - low).as_vec2() / 2.0;
    let frame =
        Affine2::from_scale_angle_translation(half, mesh.layout.boxes.tilt_degrees.to_radians(), low.as_vec2() + half);
    let is_shut = piece.role == Some(Role::Mouth);
    if is_shut && !talking.talks() && !looks_open {
        let sheet = Sheet::new(mesh, piece.patch.corners(), face::CELLS, &[face::mouth_detail(frame)]);
        sheet.show(mesh, &piece.patch);
        lips::shape(mesh, &sheet.grid, frame);
        return shut_mouth::add(mesh, &sheet.grid, &piece.patch, picture, frame);
    }
    // With no shut one, the open one must shut.
    if (is_shut && !talking.talks()) || (!own.shut && piece.role == own.stand_in()) {
        if !is_shut {
            mesh.when.push(When::Vowel { drawn: own.vowels, wanted: wanted(piece, own) });
        }
        let turn = face::outline::split(frame).0;
        let traced = Outline::trace(turn, Vec2::splat(half.length()), |point| piece.patch.color_at(point).w > 0.4);
        let outline = traced.unwrap_or(Outline::rounded(frame));
        let ink = Ink::of(&piece.patch, &outline, Vec4::ONE, |_| true);
        return open_mouth::add(mesh, &piece.patch, frame, &outline.smoothed(), None, &ink);
    }
    mesh.when.push(When::Talking(!is_shut));
    if !is_shut {
        mesh.when.push(When::Vowel { drawn: own.vowels, wanted: wanted(piece, own) });
    }
    let sheet = Sheet::new(mesh, piece.patch.corners(), face::CELLS, &[Detail { frame, cells: Vec2::new(8.0, 4.0) }]);
    sheet.show(mesh, &piece.patch);
    // A vowel's drawing has its shape already.
    if is_shut || !own.vowels.contains(&true) {
        lips::shape(mesh, &sheet.grid, frame);
    }
    if piece.role == own.stand_in() {
        let (down, upper_lip) = (frame.y_axis.normalize(), frame.transform_point2(Vec2::NEG_Y * 0.5));
        let share = (HEIGHTS[1] - HEIGHTS[0]) / (1.0 - HEIGHTS[0]);
        mesh.drive_from(Driver::Shape(Shape::JawOpen), share, &sheet.grid, |_, point| {
            down * down.dot(point - upper_lip) * (HEIGHTS[0] - 1.0)
        });
    }
}

/// As [`When::Vowel`].
fn wanted(piece: &Piece, drawn: Drawn) -> [bool; 6] {
    std::array::from_fn(|at| piece.role == VOWELS.get(at).copied().or(drawn.stand_in()))
}

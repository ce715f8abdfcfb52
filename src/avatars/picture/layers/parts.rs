//! Puts each piece on the mesh as its role asks: how deep it lies, when it shows, and what moves it.

use super::eyes;
use super::mouths::{self, Drawn, Mouths};
use super::pieces::{Cue, Piece};
use super::places::sides;
use super::roles::Role;
use super::swing::Swings;
use crate::avatars::picture::face::{self, Paints, lips};
use crate::avatars::picture::mesh::{Grid, Mesh};
use crate::avatars::picture::patch::{Patch, around_all};
use crate::avatars::picture::rig::Rig;
use crate::avatars::picture::sheet::{Detail, Sheet};
use crate::avatars::picture::showing::When;
use crate::avatars::picture::warp::{Binding, Depth, Layout};
use crate::model::character::{Expression, Switching};
use crate::pose::Shape;
use crate::pose::drivers::Driver;
use glam::Vec2;

const IRIS: u64 = 2;
const WHOLE_EYE: u64 = IRIS | 4 | 8;

/// The parts of the face that it draws, as bits among [`Switching::rivals`]. A cue replaces what it draws all of.
fn rivals_of(piece: &Piece) -> u64 {
    match piece.role {
        Some(Role::Iris) => IRIS,
        Some(Role::EyeWhite) => 4,
        Some(Role::Lid) => 8,
        Some(Role::Eye | Role::EyeShut) => WHOLE_EYE,
        Some(Role::Brow) => 16,
        Some(role) if role.is_mouth() => 32,
        _ => 0,
    }
}

fn binding_of(role: Role) -> Binding {
    let depth = |all_over, at_nose| Depth { all_over, at_nose };
    match role {
        Role::Backdrop => Binding::Still,
        Role::Body => Binding::Body,
        Role::Figure => Binding::Figure,
        Role::Head => Binding::Head(depth(0.03, 0.64)),
        Role::Ear => Binding::Head(depth(-0.1, 0.5)),
        Role::Headwear => Binding::Head(depth(0.16, 0.8)),
        Role::FrontHair => Binding::Hanging(depth(0.16, 0.8)),
        Role::BackHair => Binding::Hanging(depth(-0.2, 0.0)),
        Role::Dangling => Binding::Head(depth(0.0, 0.64)),
        _ => Binding::Head(depth(0.2, 0.64)),
    }
}

pub struct Figure<'a> {
    pub pieces: &'a [Piece],
    pub cues: &'a [Cue],
    /// At rest.
    pub picture: &'a Patch,
    pub rig: &'a Rig,
    /// Without one, it only leans.
    pub has_head: bool,
}

impl Figure<'_> {
    /// What the layers lack, and can be painted on the piece at this place.
    pub fn paints(&self) -> Option<(usize, Paints)> {
        let lacks = |holds: fn(Role) -> bool| !self.pieces.iter().any(|piece| piece.cue.is_none() && piece.is(holds));
        let paints = Paints { eyes: lacks(Role::is_eye), mouth: lacks(Role::is_mouth) };
        let mouth = self.rig.layout.boxes.mouth.centre() * self.rig.layout.size;
        let is_face = |piece: &Piece| {
            piece.shows_at_rest()
                && piece.is(|role| matches!(role, Role::Head | Role::Figure))
                && piece.patch.color_at(mouth).w > 0.9
        };
        (self.rig.is_sure() && paints != Paints::default()).then_some((self.pieces.iter().rposition(is_face)?, paints))
    }

    fn switching_of(&self, cue: usize) -> Option<Switching> {
        let own = || self.pieces.iter().filter(move |piece| piece.cue == Some(cue));
        let irises_area = |cue: Option<usize>| -> usize {
            let irises = self.pieces.iter().filter(|piece| piece.cue == cue && piece.role == Some(Role::Iris));
            irises.map(|piece| piece.patch.rows().flatten().filter(|pixel| pixel[3] > 127).count()).sum()
        };
        let mut rivals = own().map(rivals_of).reduce(|all, own| all | own)?;
        // A glint or a heart lies on the iris.
        if rivals == IRIS && 2 * irises_area(Some(cue)) < irises_area(None) {
            rivals = 0;
        }
        Some(Switching {
            rivals: rivals | self.cues[cue].choice,
            is_outfit: !own().any(|piece| piece.is(Role::is_on_face)),
        })
    }

    pub fn add_to(&self, mesh: &mut Mesh) -> Swings {
        let (whole, layout) = (mesh.binding, mesh.layout);
        let mut swings = Swings::default();
        // For each cue that has pieces: its number, and what it replaces.
        let mut add_cue = |(cue, Cue { name, .. }): (usize, &Cue)| {
            let switching = self.switching_of(cue)?;
            Some((mesh.cue(Expression { name: name.clone(), switching, ..Default::default() }), switching.rivals))
        };
        let cues: Vec<_> = self.cues.iter().enumerate().map(&mut add_cue).collect();
        let draws_whole_eye = |cue: usize| cues[cue].is_some_and(|(_, rivals)| rivals & WHOLE_EYE == WHOLE_EYE);
        let (eyes_at_rest, mouths_at_rest) =
            (eyes::of_cue(self.pieces, None, &layout), Drawn::of_cue(self.pieces, None));
        let paints = self.paints();
        for (index, piece) in self.pieces.iter().enumerate() {
            let role = piece.role.unwrap_or(Role::Figure);
            mesh.when = match piece.cue.and_then(|cue| cues[cue]) {
                Some((number, _)) => vec![When::Cue(number)],
                None => {
                    // A cue whose mouth cannot talk borrows those that can.
                    let talks = |cue: usize| Drawn::of_cue(self.pieces, Some(cue)).talks();
                    let replaces = |cue: usize, rivals: u64| {
                        let draws_it = rivals_of(piece) != 0 && rivals & rivals_of(piece) == rivals_of(piece);
                        let is_borrowed = role.is_mouth() && role != Role::Mouth && mouths_at_rest.shut && !talks(cue);
                        rivals & piece.usual_of != 0 || (draws_it && !is_borrowed)
                    };
                    let rivals = cues
                        .iter()
                        .enumerate()
                        .filter_map(|(cue, known)| known.filter(|(_, rivals)| replaces(cue, *rivals)));
                    rivals.map(|(number, _)| When::NoCue(number)).collect()
                }
            };
            mesh.binding = if self.has_head || role == Role::Backdrop { binding_of(role) } else { whole };
            if let Some((_, paints)) = paints.filter(|(place, _)| *place == index) {
                face::add(mesh, &piece.patch, self.picture, self.rig, paints);
            } else if role.is_eye() && !piece.cue.is_some_and(draws_whole_eye) {
                eyes::add(mesh, piece, &eyes_at_rest);
            } else if role.is_eye() {
                eyes::add(mesh, piece, &eyes::of_cue(self.pieces, piece.cue, &layout));
            } else if role.is_mouth() {
                let own = Drawn::of_cue(self.pieces, piece.cue);
                let talking = if own.talks() || !mouths_at_rest.shut { own } else { mouths_at_rest };
                let looks_open = piece.cue.is_none() && self.rig.is_mouth_open();
                mouths::add(mesh, piece, Mouths { own, talking, looks_open, picture: self.picture });
            } else {
                self.add_plain(mesh, piece, role, &mut swings);
            }
        }
        mesh.binding = whole;
        swings
    }

    fn add_plain(&self, mesh: &mut Mesh, piece: &Piece, role: Role, swings: &mut Swings) {
        let layout = mesh.layout;
        let (eyes, face) = (layout.face.between_eyes * layout.size, layout.face_pixels());
        let show = |mesh: &mut Mesh, patch: &Patch| {
            // Only what lies in the dome over the face bends much.
            let head = face::head_detail(&layout);
            let is_flat = matches!(role, Role::Body | Role::Backdrop | Role::BackHair);
            let details = Vec::from_iter((!is_flat).then_some(Detail { cells: head.cells * 0.7, ..head }));
            let sheet = Sheet::new(mesh, patch.corners(), face::CELLS, &details);
            sheet.show(mesh, patch);
            sheet.grid
        };
        if !self.has_head {
            show(mesh, &piece.patch);
        } else if matches!(role, Role::Brow | Role::Ear | Role::Dangling) {
            for (side, patch) in sides(&piece.patch, &layout).iter().enumerate().filter(|(_, patch)| !patch.is_empty())
            {
                let chin = layout.face.area.point(Vec2::Y) * layout.size;
                let is_on_body = role == Role::Dangling && patch.corner.y as f32 > chin.y - 0.1 * face;
                mesh.binding = binding_of(if is_on_body { Role::Body } else { role });
                let grid = show(mesh, patch);
                match role {
                    Role::Brow => move_brow(mesh, &grid, patch, side),
                    // An ear beside the eyes is a person's, and stiff.
                    Role::Ear if patch.corner.y as f32 > eyes.y - 0.4 * face => {}
                    Role::Ear => swings.add_dangling(mesh, &grid, patch, eyes, 1.7),
                    _ if is_on_body => swings.add_dangling(mesh, &grid, patch, chin + Vec2::Y * 0.2 * face, 1.0),
                    _ => swings.add_dangling(mesh, &grid, patch, eyes - Vec2::Y * 0.3 * face, 1.0),
                }
            }
        } else {
            let grid = show(mesh, &piece.patch);
            if matches!(role, Role::FrontHair | Role::BackHair) {
                // Lines and colours of the same hair may be far apart among the layers, and must swing alike.
                let kin = self.pieces.iter().filter(|other| (other.role, other.cue) == (piece.role, piece.cue));
                let tip = around_all(kin.map(|other| other.patch.corners())).map_or(0, |[_, high]| high.y) as f32;
                let root = eyes.y - face * if role == Role::FrontHair { 0.75 } else { 0.3 };
                swings.add_hair(mesh, &grid, [root, tip.max(root + 0.6 * face)]);
            } else if matches!(role, Role::Head | Role::Figure)
                && self.pieces.iter().any(|piece| piece.is(Role::is_mouth))
            {
                drop_chin(mesh, &grid, &layout);
            }
        }
    }
}

fn drop_chin(mesh: &mut Mesh, grid: &Grid, layout: &Layout) {
    let (turn, _) = face::outline::split(layout.boxes.frames(layout.size)[2]);
    let to_own = turn.inverse();
    mesh.drive(Driver::Shape(Shape::JawOpen), grid, |_, point| {
        turn.y_axis * lips::jaw_drop(layout, to_own.transform_point2(point), 0.0)
    });
}

/// `side` is 0 for the character's left.
fn move_brow(mesh: &mut Mesh, grid: &Grid, brow: &Patch, side: usize) {
    let ([low, high], face) = (brow.corners().map(|corner| corner.x as f32), mesh.layout.face_pixels());
    let inward =
        move |point: Vec2| (if side == 0 { high - point.x } else { point.x - low } / (high - low)).clamp(0.0, 1.0);
    // How far its outer and its inner end go down, in face widths.
    let shapes = [
        ([Shape::BrowOuterUpLeft, Shape::BrowOuterUpRight][side], -0.05, -0.02),
        ([Shape::BrowDownLeft, Shape::BrowDownRight][side], 0.005, 0.05),
        (Shape::BrowInnerUp, -0.005, -0.05),
    ];
    for (shape, outer, inner) in shapes {
        mesh.drive(Driver::Shape(shape), grid, |_, point| Vec2::Y * face * (outer + (inner - outer) * inward(point)));
    }
}

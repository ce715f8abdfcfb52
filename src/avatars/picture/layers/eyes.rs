//! Eyes that have layers of their own. The lids close over the opening, and the iris moves within it.

use super::blend::{self, Blend};
use super::pieces::Piece;
use super::places::{FAINT, sides};
use super::roles::Role;
use crate::avatars::picture::face::BLINKS;
use crate::avatars::picture::face::ink::Ink;
use crate::avatars::picture::face::lids::{self, LOOKS};
use crate::avatars::picture::face::outline::Outline;
use crate::avatars::picture::mesh::Mesh;
use crate::avatars::picture::patch::{Patch, around_all};
use crate::avatars::picture::sheet::Sheet;
use crate::avatars::picture::showing::When;
use crate::avatars::picture::warp::Layout;
use crate::pose::drivers::Driver;
use glam::{Affine2, Vec2, Vec4};

/// The blink at which a drawing of a shut eye takes over.
const SWAP: [f32; 2] = [0.56, 0.66];

/// What is left of the height of lashes that have closed.
const LASHES_KEPT: f32 = 0.7;

/// One eye, of the face at rest or of one cue.
pub struct Eye {
    opening: Outline,
    /// What its iris shows within.
    white: Patch,
    has_iris: bool,
    has_shut_drawing: bool,
}

/// The left one and the right.
pub fn of_cue(pieces: &[Piece], cue: Option<usize>, layout: &Layout) -> [Option<Eye>; 2] {
    let own = pieces.iter().filter(|piece| piece.cue == cue && piece.is(Role::is_eye));
    let halves: Vec<_> = own.filter_map(|piece| Some((piece.role?, sides(&piece.patch, layout)))).collect();
    [0, 1].map(|side| Eye::new(&halves.iter().map(|(role, halves)| (*role, &halves[side])).collect::<Vec<_>>(), layout))
}

impl Eye {
    /// `parts` are the lowest first.
    fn new(parts: &[(Role, &Patch)], layout: &Layout) -> Option<Self> {
        let parts: Vec<_> = parts.iter().copied().filter(|(_, patch)| !patch.is_empty()).collect();
        let flat = |parts: &[(Role, &Patch)], wanted: &[Role]| {
            blend::flattened(
                parts.iter().filter(|(role, _)| wanted.contains(role)).map(|(_, patch)| (*patch, Blend::Normal)),
            )
        };
        let has = |wanted: Role| parts.iter().any(|(role, _)| *role == wanted);
        let whole = flat(&parts, &[Role::Eye, Role::EyeWhite, Role::Iris, Role::Lid]);
        let white_at = parts.iter().position(|(role, _)| *role == Role::EyeWhite);
        let white = flat(&parts, &[if white_at.is_some() { Role::EyeWhite } else { Role::Eye }]);
        let lines =
            white_at.map_or_else(|| flat(&parts, &[Role::Lid]), |at| flat(&parts[at..], &[Role::Eye, Role::Lid]));

        let [low, high] = whole.bounds(FAINT).or(whole.bounds(0))?.map(|corner| corner.as_vec2());
        let turn = Affine2::from_angle_translation(layout.boxes.tilt_degrees.to_radians(), low.midpoint(high));
        let reach = Vec2::splat(low.distance(high) / 2.0);
        let is_solid = |patch: &Patch, point: Vec2| patch.color_at(point).w > 0.5;
        let inside = if white.is_empty() { &whole } else { &white };
        let traced = Outline::trace(turn, reach, |point| is_solid(inside, point) && !is_solid(&lines, point));
        let mut opening = traced.unwrap_or(Outline::rounded(turn * Affine2::from_scale((high - low) / 2.0))).smoothed();
        if lines.is_empty() {
            // The lashes are part of it, and must be left when it shuts.
            let drawn = Ink::of(&whole, &opening, Vec4::ONE, |_| true).thickness_pixels;
            let lashes = drawn.clamp(0.07 * opening.width(), 0.16 * opening.width());
            opening = opening.narrowed(lashes);
        }
        Some(Self { opening, white, has_iris: has(Role::Iris), has_shut_drawing: has(Role::EyeShut) })
    }

    fn add(&self, mesh: &mut Mesh, piece: &Piece, patch: &Patch, side: usize) {
        let (opening, shut, blink) = (&self.opening, self.opening.shut_eye(), Driver::Shape(BLINKS[side]));
        let is_iris = piece.role == Some(Role::Iris);
        let height = opening.extent().y - opening.extent().x;
        let travel = Vec2::new(0.17 * opening.width(), 0.2 * height);
        let margin = if is_iris { travel.max_element() } else { 0.0 };
        let [low, high] = patch.corners().map(|corner| corner.as_vec2());
        let grid = opening.grid(mesh, [low - margin, high + margin], &shut);
        let texture = mesh.texture(patch);
        let until_swapped = self.has_shut_drawing.then_some(When::Blink(BLINKS[side], [SWAP[1], SWAP[0]]));
        // White and iris would otherwise be left as a pale seam between the lashes.
        let is_inside = is_iris || piece.role == Some(Role::EyeWhite);
        let until = until_swapped.or(is_inside.then_some(When::Blink(BLINKS[side], [0.97, 0.85])));
        let part = mesh.part(&grid, Some(texture), until.as_slice());
        mesh.drive(blink, &grid, |_, point| opening.closing(&shut, LASHES_KEPT, point));

        if is_iris {
            if let Some(window) = self.window_of(piece, patch) {
                let window = mesh.texture(&window);
                mesh.mask(part, &grid, window);
            }
            for (look, toward) in LOOKS.into_iter().enumerate() {
                mesh.slide(Driver::Look(look), part, Vec2::ONE, -opening.to_picture.transform_vector2(toward * travel));
            }
            // This undoes the squeezing of its grid, so that the lids cover it and do not flatten it.
            let line = opening.to_picture.transform_point2(Vec2::Y * shut.heights[1]);
            mesh.slide(blink, part, Vec2::X, Vec2::Y * line.y);
        } else if !self.has_iris && piece.role == Some(Role::Eye) {
            let middle = Vec2::new(opening.x_at(0.0), opening.extent().element_sum() / 2.0);
            let frame = Affine2::from_scale_angle_translation(
                Vec2::new(opening.width(), height).max(Vec2::ONE) / 2.0,
                0.0,
                middle,
            );
            lids::glance(mesh, &grid, opening.to_picture * frame);
        }
    }

    /// The white, and wherever else the iris is drawn, unless it was clipped.
    fn window_of(&self, piece: &Piece, iris: &Patch) -> Option<Patch> {
        if piece.window.is_some() || self.white.is_empty() {
            return piece.window.clone();
        }
        let mut window = self.white.cropped(around_all([self.white.corners(), iris.corners()])?);
        window.combine(iris, |pixel, iris| pixel[3] = pixel[3].max(iris[3].saturating_mul(8)));
        Some(window)
    }
}

pub fn add(mesh: &mut Mesh, piece: &Piece, eyes: &[Option<Eye>; 2]) {
    for (side, patch) in sides(&piece.patch, &mesh.layout).iter().enumerate().filter(|(_, patch)| !patch.is_empty()) {
        match &eyes[side] {
            Some(eye) if piece.role != Some(Role::EyeShut) => eye.add(mesh, piece, patch, side),
            _ => {
                let when = mesh.when.clone();
                if piece.role == Some(Role::EyeShut) {
                    mesh.when.push(When::Blink(BLINKS[side], SWAP));
                }
                Sheet::new(mesh, patch.corners(), 60.0, &[]).show(mesh, patch);
                mesh.when = when;
            }
        }
    }
}

//! Where the face is by the layers that have names, and what the other layers are by where they lie.

use super::pieces::{Piece, flattened};
use super::roles::Role;
use crate::avatars::picture::face::outline::split;
use crate::avatars::picture::patch::{Corners, Patch};
use crate::avatars::picture::rig::boxes::{Area, Boxes};
use crate::avatars::picture::rig::guess;
use crate::avatars::picture::warp::Layout;
use glam::{Affine2, IVec2, Vec2};

/// Fainter than this is a glow or a shadow, and no part of a shape.
pub const FAINT: u8 = 100;

pub struct NamedFace {
    pub boxes: Option<Boxes>,
    /// Layers gave both the eyes and the mouth, so nothing is guessed.
    pub is_whole: bool,
}

pub fn named_face(pieces: &[Piece], visible: Area, size: Vec2) -> NamedFace {
    let all =
        |test: fn(Role) -> bool| flattened(pieces.iter().filter(move |piece| piece.cue.is_none() && piece.is(test)));
    let shut_mouth = all(|role| role == Role::Mouth).bounds(FAINT);
    let (mouth, head) =
        (shut_mouth.or(all(Role::is_mouth).bounds(FAINT)), all(|role| role == Role::Head).bounds(FAINT));
    let centre = |[low, high]: Corners| (low + high).as_vec2() / 2.0;
    let eyes = all(|role| role.is_eye() && role != Role::EyeShut);
    let Some(both) = eyes.bounds(FAINT) else {
        let on_head = |head| {
            let [left, right, mouth, _] = guess::usual(Area::of_pixels(head, size), size).frames(size);
            let lower = Affine2::from_translation(Vec2::Y * 0.15 * (head[1].y - head[0].y) as f32);
            Boxes::of_features([left, right, mouth].map(|frame| lower * frame), size, visible)
        };
        return NamedFace { boxes: head.map(on_head), is_whole: false };
    };
    let apart = widest_gap(&eyes, both).and_then(|x| {
        let [right, left] = halves(&eyes, x).map(|half| half.bounds(FAINT));
        Some([left?, right?])
    });
    let [left, right] = apart.unwrap_or_else(|| {
        // Hair or a patch hides the other one.
        let (own, width) = (centre(both).x, (both[1].x - both[0].x) as f32);
        let to_middle = mouth.or(head).map_or(0.0, |other| centre(other).x - own);
        let shifts = if to_middle.abs() > 0.4 * width { [0.0, 2.0 * to_middle] } else { [-0.4 * width, 0.4 * width] };
        [shifts[0].max(shifts[1]), shifts[0].min(shifts[1])]
            .map(|shift| both.map(|corner| corner + IVec2::X * shift as i32))
    });
    let across = centre(left) - centre(right);
    let frame = |corners: Corners| {
        Affine2::from_scale_angle_translation(
            (corners[1] - corners[0]).as_vec2() / 2.0,
            across.to_angle(),
            centre(corners),
        )
    };
    let usual_mouth = Affine2::from_cols(0.2 * across, 0.05 * across.perp(), centre(both) + 0.65 * across.perp());
    let features = [frame(left), frame(right), mouth.map_or(usual_mouth, frame)];
    NamedFace { boxes: Some(Boxes::of_features(features, size, visible)), is_whole: mouth.is_some() }
}

/// The middle of the widest run of empty columns.
fn widest_gap(patch: &Patch, [low, high]: Corners) -> Option<i32> {
    let columns: Vec<_> = (low.x..high.x).map(|x| (x, is_clear_at(patch, x))).collect();
    let gaps = columns.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    let middle = gaps.max_by_key(|run| run.len()).map(|run| run[run.len() / 2].0)?;
    (4 * (middle - low.x).min(high.x - middle) > high.x - low.x).then_some(middle)
}

fn is_clear_at(patch: &Patch, x: i32) -> bool {
    let [low, high] = patch.corners();
    (low.y..high.y).all(|y| patch.at(IVec2::new(x, y))[3] <= FAINT)
}

fn halves(patch: &Patch, x: i32) -> [Patch; 2] {
    let [low, high] = patch.corners();
    [[low, high.with_x(x.min(high.x))], [low.with_x(x.max(low.x)), high]]
        .map(|corners| patch.cropped(corners).trimmed())
}

/// What it has on the picture's right, which is the character's left, and on the other side. What crosses the middle of
/// the face stays in one piece.
pub fn sides(patch: &Patch, layout: &Layout) -> [Patch; 2] {
    let middle = (layout.face.between_eyes.x * layout.size.x) as i32;
    let reach = (0.15 * layout.face_pixels()) as i32;
    let gap = (0..=reach).flat_map(|step| [middle - step, middle + step]).find(|x| is_clear_at(patch, *x));
    let [low, high] = patch.corners();
    let [right, left] = halves(patch, gap.unwrap_or(if low.x + high.x > 2 * middle { low.x } else { high.x }));
    [left, right]
}

/// Some of the points at which a patch shows.
pub fn samples(patch: &Patch) -> Vec<Vec2> {
    let ([low, high], step) = (patch.corners(), (patch.size().max_element() as usize / 100).max(1));
    let places =
        (low.y..high.y).step_by(step).flat_map(|y| (low.x..high.x).step_by(step).map(move |x| IVec2::new(x, y)));
    places.filter(|place| patch.at(*place)[3] > 8).map(|place| place.as_vec2() + 0.5).collect()
}

/// Gives every piece a role.
pub fn settle(pieces: &mut [Piece], layout: &Layout) {
    let (face, eyes) = (layout.face_pixels(), layout.face.between_eyes * layout.size);
    let nose = eyes.midpoint(layout.boxes.mouth.centre() * layout.size);
    let is_skin = |piece: &Piece| {
        let may_be = piece.role.is_none_or(|role| matches!(role, Role::Head | Role::Body | Role::Figure));
        piece.shows_at_rest()
            && may_be
            && [-0.1, 0.1].iter().all(|x| piece.patch.color_at(nose + Vec2::X * x * face).w > 0.9)
    };
    let is_backdrop = |piece: &Piece| {
        piece.patch.size() == layout.size.as_ivec2() && piece.patch.rows().flatten().all(|pixel| pixel[3] == 255)
    };
    if pieces.len() > 1 && pieces[0].role.is_none() && is_backdrop(&pieces[0]) {
        pieces[0].role = Some(Role::Backdrop);
    }
    // With no other skin, the face is painted on the background.
    if !pieces.iter().any(is_skin)
        && let Some(backdrop) = pieces.iter_mut().rfind(|piece| piece.role == Some(Role::Backdrop))
        && backdrop.patch.color_at(nose).w > 0.9
    {
        backdrop.role = Some(Role::Figure);
    }
    let has_head = pieces.iter().any(|piece| piece.role == Some(Role::Head));
    let skin = pieces.iter().rposition(is_skin).or(pieces.iter().position(|piece| piece.is(Role::is_on_face)));
    for index in 0..pieces.len() {
        let (piece, is_over_skin) = (&pieces[index], skin.is_none_or(|skin| index > skin));
        let is_the_skin = skin == Some(index) && is_skin(piece);
        let role = match piece.role {
            Some(Role::Hair) if is_over_skin => Role::FrontHair,
            Some(Role::Hair) => Role::BackHair,
            Some(Role::Body) if !has_head && is_the_skin => Role::Figure,
            Some(role) => role,
            None => by_place(
                piece,
                pieces[..index].iter().rfind(|under| under.shows_at_rest()),
                is_over_skin,
                is_the_skin,
                layout,
            ),
        };
        // Lines on one layer and colours on others must bend as one.
        if piece.role.is_none() && role == Role::Figure && piece.shows_at_rest() && !is_the_skin {
            for under in
                pieces[..index].iter_mut().filter(|under| under.shows_at_rest() && under.role != Some(Role::Backdrop))
            {
                under.role = Some(Role::Figure);
            }
        }
        pieces[index].role = Some(role);
    }
}

fn by_place(piece: &Piece, under: Option<&Piece>, is_over_skin: bool, is_skin: bool, layout: &Layout) -> Role {
    let points = samples(&piece.patch);
    let share = |holds: &dyn Fn(Vec2) -> bool| {
        points.iter().filter(|point| holds(**point)).count() as f32 / points.len().max(1) as f32
    };
    let (face, [left, right, mouth, _]) = (layout.face_pixels(), layout.boxes.frames(layout.size));
    // Within a box that is moved up and made larger, both in face widths.
    let near = |frame: Affine2, up: f32, more: f32, point: Vec2| {
        let (turn, half) = split(frame);
        let own = turn.inverse().transform_point2(point) + Vec2::Y * up * (half.y + 0.1 * face);
        own.abs().cmple(if up > 0.0 { half.with_y(0.06 * face) } else { half } + more * face).all()
    };
    let (eyes, chin) = (layout.face.between_eyes * layout.size, layout.face.area.point(Vec2::Y).y * layout.size.y);
    let covers = |piece: &Piece, point: Vec2| piece.patch.color_at(point).w > 0.5;
    let on_forehead =
        [-0.25, 0.0, 0.25].iter().filter(|x| covers(piece, eyes + Vec2::new(**x, -0.45) * face)).count() >= 2;
    let lies_on = |under: &Piece| {
        share(&|point| {
            [Vec2::ZERO, Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y]
                .iter()
                .any(|way| covers(under, point + way * 0.02 * face))
        }) > 0.9
    };
    let (above, below) = (share(&|point| point.y < eyes.y), share(&|point| point.y > chin + 0.3 * face));

    if is_over_skin && share(&|point| near(left, 0.0, 0.05, point) || near(right, 0.0, 0.05, point)) > 0.85 {
        Role::Eye
    } else if is_over_skin && share(&|point| near(mouth, 0.0, 0.09, point)) > 0.85 {
        Role::Mouth
    } else if is_over_skin && share(&|point| near(left, 1.0, 0.08, point) || near(right, 1.0, 0.08, point)) > 0.85 {
        Role::Brow
    } else if is_skin {
        if below > 0.15 { Role::Figure } else { Role::Head }
    } else if let Some(role) = under.filter(|under| lies_on(under)).and_then(|under| under.role)
        && role != Role::Backdrop
        && !(on_forehead && role == Role::Head)
    {
        role
    } else if above < 0.03 && share(&|point| point.y > chin) > 0.5 {
        Role::Body
    } else if !is_over_skin {
        Role::BackHair
    } else if on_forehead {
        Role::FrontHair
    } else if below > 0.15 {
        Role::Figure
    } else {
        Role::Head
    }
}

/// Whether the upper patch is only the lines or the shading of the lower one.
pub fn are_one(lower: &Patch, upper: &Patch) -> bool {
    let ([low, high], slack) = (lower.corners(), lower.size() / 8);
    upper.corner.cmpge(low - slack).all() && upper.corners()[1].cmple(high + slack).all()
}

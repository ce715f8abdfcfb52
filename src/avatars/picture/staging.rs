//! How a picture is framed, where its props sit, and where vines grow on it.

use super::warp::{BODY, Binding, FEATURES, HEAD, Layout, WHOLE};
use crate::model::Bounds;
use crate::puppet::Staging;
use crate::puppet::bloom::trellis::{Anchor, Trellis};
use crate::puppet::mounts::{Mounts, Seat};
use crate::scene::camera::{Shot, Shots};
use crate::settings::Framing;
use glam::{Vec2, Vec3};

/// `binding` is that of the picture as a whole.
pub fn of(layout: &Layout, binding: Binding) -> Staging {
    Staging { shots: shots(layout, binding), mounts: mounts(layout, binding), trellis: Some(trellis(layout, binding)) }
}

fn mounts(layout: &Layout, binding: Binding) -> Mounts {
    let visible = layout.visible;
    let [head, body, features] = if binding == Binding::Figure { [HEAD, BODY, FEATURES] } else { [WHOLE; 3] };
    let at = |point: Vec2| layout.to_model(point).extend(0.0);
    // With its hair, a drawn head is a little wider than its face.
    let (eyes, width) = (at(layout.face.between_eyes), 1.1 * layout.face_metres());
    let mut mounts = Mounts::round_head(Seat::new(head, eyes + Vec3::Y * 0.08 * width), width, 0.0, body);
    let (top, bottom) = (at(visible.point(Vec2::NEG_Y)).y, at(visible.point(Vec2::Y)).y);
    mounts.crown.place.y = mounts.crown.place.y.min(top);
    mounts.face = Seat::new(features, eyes);
    for seat in mounts.hands.values_mut().chain([&mut mounts.chest]) {
        seat.place.y = seat.place.y.max(bottom + 0.25 * width);
    }
    mounts
}

/// A bust that is cut off at the bottom stands on the source's lower edge, with room above and beside it to move.
fn shots(layout: &Layout, binding: Binding) -> Shots {
    let corners = [Vec2::NEG_ONE, Vec2::ONE].map(|corner| layout.to_model(layout.visible.point(corner)).extend(0.0));
    let mut bounds: Bounds = corners.into_iter().collect();
    let face = layout.face_metres();
    let only_leans = binding != Binding::Figure;
    if only_leans && !layout.is_cut_below {
        bounds.min.y -= 0.1 * face;
    }
    let room = |is_cut: bool, share: f32| if is_cut { 0.0 } else { share * face.min(0.5) };
    let [left, right, top] = if only_leans { [false; 3] } else { layout.is_cut };
    let size = bounds.size().truncate() + Vec2::new(room(left && right, 0.7), room(top, 0.2));
    let size = if [left, right, top] == [true; 3] { size } else { size.max(Vec2::splat(size.x)) };
    let whole = Shot { centre: bounds.centre().with_y(bounds.min.y + size.y / 2.0), size_metres: size };
    let eyes = layout.to_model(layout.face.between_eyes).extend(0.0);
    let close = |faces: f32, drop: f32| {
        Some(Shot { centre: eyes - Vec3::Y * drop * face, size_metres: Vec2::splat(faces * face) })
            .filter(|shot| shot.size_metres.y < size.y)
    };
    let (bust, face) = (close(3.6, 0.35).unwrap_or(whole), close(2.3, 0.0).unwrap_or(whole));
    Shots {
        whole,
        bust,
        face,
        usual: Framing::Whole,
        field_of_view_degrees: 20.0,
        bounds,
        cut_metres: Some(bounds.min.y),
    }
}

/// A garland from shoulder to shoulder, and a wreath over the brow.
fn trellis(layout: &Layout, binding: Binding) -> Trellis {
    let (body, face) = (layout.boxes.body, layout.face.area);
    let anchor = |point: Vec2| Anchor::Vertex(layout.vertex(point, binding));
    let garland = [[-0.85, 0.9], [-0.65, -0.2], [-0.4, -0.6], [0.0, 0.0], [0.4, -0.6], [0.65, -0.2], [0.85, 0.9]];
    let wreath = (0..7).map(|step| Vec2::from_angle(-0.35 - step as f32 * 0.407) * Vec2::new(0.48, 0.38));
    Trellis::of_size(0.052 * layout.face_metres())
        .with_vine(garland.map(|local| anchor(body.point(local.into()))), [0.0, 0.5])
        .with_vine(
            wreath.map(|offset| anchor(face.point(Vec2::NEG_Y) + layout.shift(offset + Vec2::Y * 0.12))),
            [0.4, 1.0],
        )
}

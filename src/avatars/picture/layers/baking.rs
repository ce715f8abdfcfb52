//! Paint programs mix sRGB values, in many modes; the GPU mixes light, in one. Each piece's see-through pixels are
//! changed so that, laid over the pieces under it, they give what the paint program showed.

use super::blend::{self, Blend};
use super::pieces::Piece;
use crate::avatars::picture::patch::{Patch, Pixel};
use crate::base::color::{decode_srgb, encode_srgb};
use glam::{IVec2, Vec3};

/// The picture at rest, which fills the canvas. `before` is given each piece, and all that shows under it.
fn paint(pieces: &mut [Piece], canvas: IVec2, before: impl Fn(&mut Piece, &Patch)) -> Patch {
    let mut picture = Patch::clear([IVec2::ZERO, canvas]);
    for piece in pieces {
        let (shown, blend) = (piece.shows_at_rest().then(|| piece.patch.clone()), piece.blend);
        before(piece, &picture);
        if let Some(mut shown) = shown {
            if let Some(window) = &piece.window {
                blend::keep_inside(&mut shown, window);
            }
            picture.combine(&shown, |pixel, own| *pixel = blend::over(*pixel, own, blend));
        }
    }
    picture
}

pub fn at_rest(pieces: &mut [Piece], canvas: IVec2) -> Patch {
    paint(pieces, canvas, |_, _| {})
}

pub fn bake(pieces: &mut [Piece], canvas: IVec2) {
    paint(pieces, canvas, |piece, under| {
        let blend = std::mem::replace(&mut piece.blend, Blend::Normal);
        // What shows only at times has other things under it then.
        if piece.shows_at_rest() || blend != Blend::Normal {
            piece.patch.combine(under, |pixel, under| *pixel = baked(under, *pixel, blend));
        }
    });
}

fn baked(under: Pixel, own: Pixel, blend: Blend) -> Pixel {
    if own[3] == 0 || under[3] == 0 || (own[3] == 255 && blend == Blend::Normal) {
        return own;
    }
    let wanted = blend::over(under, own, blend);
    let [under_alpha, mut alpha, wanted_alpha] = [under, own, wanted].map(|pixel| f32::from(pixel[3]) / 255.0);
    let (from, change) = (linear(under), linear(wanted) - linear(under));
    // Over what is opaque any alpha will do. The one that best keeps its own colour looks right when it moves.
    if under[3] == 255 {
        let toward = linear(own) - from;
        let keeps_color =
            if toward.length_squared() > 1e-3 { change.dot(toward) / toward.length_squared() } else { alpha };
        let least =
            (-change / from.max(Vec3::splat(1e-4))).max(change / (1.0 - from).max(Vec3::splat(1e-4))).max_element();
        alpha = if blend == Blend::Normal { keeps_color.max(least) } else { least }.min(1.0);
        alpha = (alpha * 255.0).ceil().max(0.0) / 255.0;
    }
    let color = (linear(wanted) * wanted_alpha - from * under_alpha * (1.0 - alpha)) / alpha.max(1e-4);
    encoded(color, alpha)
}

fn linear([red, green, blue, _]: Pixel) -> Vec3 {
    [red, green, blue].map(decode_srgb).into()
}

fn encoded(linear: Vec3, alpha: f32) -> Pixel {
    let [red, green, blue] = linear.clamp(Vec3::ZERO, Vec3::ONE).to_array().map(encode_srgb);
    [red, green, blue, (alpha * 255.0 + 0.5) as u8]
}

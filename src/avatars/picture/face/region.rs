//! The pixels round an eye or a mouth: which are its own, which lie in front of it, and the skin that it hides.

use super::filling::filled;
use super::ink::Ink;
use super::outline::{Outline, split};
use crate::avatars::picture::patch::{Patch, brightness, to_color};
use crate::avatars::picture::sheet::corners_of;
use crate::base::ramp;
use crate::vision::drawn_face::{Label, Parsing, Shares};
use glam::{Affine2, IVec2, Vec2, Vec4};

/// In eye distances: what is surely covered round the feature, how far its stray lines are sought, and how far skin is.
const MARGIN: f32 = 0.022;
const STRAY_REACH: f32 = 0.085;
const SKIN_REACH: f32 = 0.2;

/// In half sizes of the box: how far what the networks see may end from it, for them to be believed.
const AGREEMENT: f32 = 0.3;

pub struct Region {
    /// Of the feature itself, and of all that `skin` covers.
    pub outline: Outline,
    pub covered: Outline,
    /// Opaque where it hides the feature.
    pub skin: Patch,
    /// Of the picture: the feature, and the hair and glasses that cross it.
    pub own: Patch,
    pub front: Patch,
    pub ink: Ink,
}

/// A value for each pixel of a patch.
struct Plane<Value> {
    corner: IVec2,
    size: IVec2,
    values: Vec<Value>,
}

impl<Value: Copy> Plane<Value> {
    fn over(patch: &Patch, value: impl Fn(Vec2) -> Value) -> Self {
        let (corner, size) = (patch.corner, patch.size());
        let centres =
            (0..size.element_product()).map(|at| (corner + IVec2::new(at % size.x, at / size.x)).as_vec2() + 0.5);
        Self { corner, size, values: centres.map(value).collect() }
    }

    fn at(&self, point: Vec2) -> Value {
        let place = (point - self.corner.as_vec2()).as_ivec2().clamp(IVec2::ZERO, self.size - 1);
        self.values[(place.y * self.size.x + place.x) as usize]
    }
}

impl Plane<f32> {
    /// The most that there is within about `radius` of the point.
    fn spread(&self, point: Vec2, radius: f32) -> f32 {
        RING.iter().map(|way| self.at(point + *way * radius)).fold(self.at(point), f32::max)
    }
}

const RING: [Vec2; 8] = [
    Vec2::X,
    Vec2::splat(0.707),
    Vec2::Y,
    Vec2::new(-0.707, 0.707),
    Vec2::NEG_X,
    Vec2::splat(-0.707),
    Vec2::NEG_Y,
    Vec2::new(0.707, -0.707),
];

fn difference(a: Vec4, b: Vec4) -> f32 {
    (a - b).abs().max_element()
}

impl Region {
    /// `frame` is the feature's box. Where the networks do not see the feature in it, the feature fills it.
    pub fn new(picture: &Patch, parsing: &Parsing, frame: Affine2, label: Label, eye_distance: f32) -> Self {
        let (turn, half) = split(frame);
        let (to_own, reach) = (turn.inverse(), half + SKIN_REACH * eye_distance);
        let [low, high] = corners_of(turn * Affine2::from_scale(reach));
        let near = picture.cropped([low.floor().as_ivec2(), high.ceil().as_ivec2() + 1]);

        let least = if label == Label::Mouth { 0.3 } else { 0.4 };
        let bounds = half * (1.0 + AGREEMENT) + 0.03 * eye_distance;
        let seen = Outline::trace(turn, bounds, |point| parsing.at(point)[label as usize] > least);
        let fits = |seen: &Outline| {
            let corners = Vec4::new(-seen.ends[0], -seen.extent().x, seen.ends[1], seen.extent().y);
            (corners - Vec4::from((half, half)))
                .abs()
                .cmplt(Vec4::from((half, half)) * AGREEMENT + 0.02 * eye_distance)
                .all()
        };
        let is_believed = seen.as_ref().is_some_and(fits);
        let outline = if let (true, Some(seen)) = (is_believed, seen) { seen } else { Outline::rounded(frame) };

        let shares = sharpened(&near, parsing, eye_distance);
        let core = Plane::over(&near, |point| {
            let own = to_own.transform_point2(point);
            let [top, bottom] = outline.edges_at(own.x).into();
            f32::from((outline.ends[0]..=outline.ends[1]).contains(&own.x) && (top..=bottom).contains(&own.y))
        });
        let front = Plane::over(&near, |point| {
            let [of_eye, _, _, in_front, _] = shares.at(point);
            // A scrap of lashes left on a lid looks worse than a strand of hair that is lost.
            let doubt = 0.22 * of_eye * ramp(0.5, 0.25, brightness(near.color_at(point)));
            if is_believed && label == Label::Eye { ramp(0.35, 0.58, in_front - doubt) } else { 0.0 }
        });
        let margin = (MARGIN * eye_distance).max(1.5);
        let is_skin = |point: Vec2| {
            core.spread(point, 1.5 * margin) == 0.0 && (!is_believed || shares.at(point)[Label::Skin as usize] > 0.6)
        };
        let (skin, usual) = skin_under(&near, is_skin);

        // Lashes and the ends of lines reach past what the networks see.
        let stray = Plane::over(&near, |point| {
            let is_near = core.spread(point, STRAY_REACH * eye_distance).max(core.spread(point, 2.0 * margin));
            let [.., in_front, on_skin] = shares.at(point);
            let is_on_face = ramp(0.2, 0.45, on_skin + shares.at(point)[label as usize]) * ramp(0.4, 0.2, in_front);
            let stands_out = ramp(0.1, 0.22, difference(near.color_at(point), skin.color_at(point)));
            if is_believed && label == Label::Eye { is_near * is_on_face * stands_out } else { 0.0 }
        });
        let hard = Plane::over(&near, |point| core.spread(point, margin).max(stray.spread(point, 0.6 * margin)));
        let cover = Plane::over(&near, |point| {
            let round = RING.iter().map(|way| hard.at(point + *way * 0.8 * margin)).sum::<f32>();
            (round / 6.0).max(hard.at(point)).min(1.0)
        });

        let faded = |patch: &Patch, share: &dyn Fn(Vec2) -> f32| {
            let mut faded = patch.clone();
            faded.edit(|place, pixel| {
                pixel[3] = (f32::from(near.at(place)[3]) * share(place.as_vec2() + 0.5)).round() as u8
            });
            faded
        };
        Self {
            covered: Outline::trace(turn, reach, |point| cover.spread(point, margin) > 0.0).unwrap_or(outline.clone()),
            skin: faded(&skin, &|point| cover.at(point)),
            own: faded(&near, &|point| hard.at(point)),
            front: faded(&near, &|point| front.at(point)),
            ink: Ink::of(&near, &outline, usual, |point| front.at(point) < 0.5),
            outline,
        }
    }
}

/// The networks see a face at a small size. Each pixel takes its shares from those near it that have its colour.
fn sharpened(near: &Patch, parsing: &Parsing, eye_distance: f32) -> Plane<Shares> {
    let rough = Plane::over(near, |point| (parsing.at(point), near.color_at(point)));
    Plane::over(near, |point| {
        let ((mut sums, own), mut total) = (rough.at(point), 1.0);
        for way in RING.iter().flat_map(|way| [*way * 0.02, way.rotate(Vec2::from_angle(0.39)) * 0.045]) {
            let (shares, color) = rough.at(point + way * eye_distance);
            let weight = ramp(0.16, 0.0, difference(own, color));
            sums = std::array::from_fn(|label| sums[label] + shares[label] * weight);
            total += weight;
        }
        sums.map(|sum| sum / total)
    })
}

/// With the skin's usual colour. Lines and shadows that cross the skin must not darken what is filled in.
fn skin_under(near: &Patch, is_skin: impl Fn(Vec2) -> bool) -> (Patch, Vec4) {
    let is_skin = Plane::over(near, |point| is_skin(point) && near.color_at(point).w > 0.9);
    let pixels = near.rows().flatten().zip(&is_skin.values);
    let mut colors: Vec<_> = pixels.filter(|(_, is_skin)| **is_skin).map(|(pixel, _)| to_color(*pixel)).collect();
    let middle = colors.len() * 11 / 20;
    let usual = if colors.is_empty() {
        near.color_at(near.corner.as_vec2() + near.size().as_vec2() * Vec2::new(0.5, 0.9))
    } else {
        *colors.select_nth_unstable_by(middle, |a, b| brightness(*a).total_cmp(&brightness(*b))).1
    };
    let mut known = near.clone();
    if colors.is_empty() {
        known.edit(|_, pixel| *pixel = crate::avatars::picture::patch::to_pixel(usual));
        return (known, usual);
    }
    known.pixels = filled(&near.pixels, |place, pixel| {
        let likeness = ramp(0.24, 0.08, difference(to_color(pixel.0), usual));
        f32::from(is_skin.at((near.corner + place.as_ivec2()).as_vec2() + 0.5)) * likeness
    });
    (known, usual)
}

//! Blend modes, by the formulas of the W3C's Compositing and Blending, on sRGB values as paint programs apply them.

use crate::avatars::picture::patch::{Patch, Pixel, to_color, to_pixel};
use glam::{Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Add,
    /// As `Add` and `ColorDodge`, but alpha dims the light and does not thin it. Clip Studio calls them glows.
    GlowAdd,
    GlowDodge,
    Subtract,
    Divide,
    LinearBurn,
    LinearLight,
    VividLight,
    PinLight,
    HardMix,
    DarkerColor,
    LighterColor,
    Hue,
    Saturation,
    Color,
    Luminosity,
    /// These two change only the alpha of what is under them.
    Erase,
    KeepInside,
}

impl Blend {
    /// What is then laid over `under`, with the alpha of `over`.
    fn mix(self, under: Vec3, over: Vec4) -> Vec3 {
        let (alpha, over) = (over.w, over.truncate());
        let glow = |plain: Self| under + (plain.mix(under, (over * alpha).extend(1.0)) - under) / alpha;
        match self {
            Self::GlowAdd => glow(Self::Add),
            Self::GlowDodge => glow(Self::ColorDodge),
            Self::Normal | Self::Erase | Self::KeepInside => over,
            Self::Multiply => under * over,
            Self::DarkerColor if luminosity(under) < luminosity(over) => under,
            Self::LighterColor if luminosity(under) > luminosity(over) => under,
            Self::DarkerColor | Self::LighterColor => over,
            Self::Hue => with_luminosity(with_saturation(over, saturation(under)), luminosity(under)),
            Self::Saturation => with_luminosity(with_saturation(under, saturation(over)), luminosity(under)),
            Self::Color => with_luminosity(over, luminosity(under)),
            Self::Luminosity => with_luminosity(under, luminosity(over)),
            _ => Vec3::from([0, 1, 2].map(|at| self.mix_channel(under[at], over[at]).clamp(0.0, 1.0))),
        }
    }

    fn mix_channel(self, under: f32, over: f32) -> f32 {
        // The lights darken in their lower half and lighten in their upper.
        let halves = |darker: Self, lighter: Self| {
            if over <= 0.5 {
                darker.mix_channel(under, 2.0 * over)
            } else {
                lighter.mix_channel(under, 2.0 * over - 1.0)
            }
        };
        match self {
            Self::Multiply => under * over,
            Self::Screen => under + over - under * over,
            Self::Overlay => Self::HardLight.mix_channel(over, under),
            Self::Darken => under.min(over),
            Self::Lighten => under.max(over),
            Self::ColorDodge => under / (1.0 - over).max(1e-6),
            Self::ColorBurn => 1.0 - (1.0 - under) / over.max(1e-6),
            Self::HardLight => halves(Self::Multiply, Self::Screen),
            Self::LinearLight => halves(Self::LinearBurn, Self::Add),
            Self::VividLight => halves(Self::ColorBurn, Self::ColorDodge),
            Self::PinLight => halves(Self::Darken, Self::Lighten),
            Self::SoftLight if over <= 0.5 => under - (1.0 - 2.0 * over) * under * (1.0 - under),
            Self::SoftLight => {
                let lifted = if under <= 0.25 { ((16.0 * under - 12.0) * under + 4.0) * under } else { under.sqrt() };
                under + (2.0 * over - 1.0) * (lifted - under)
            }
            Self::Difference => (under - over).abs(),
            Self::Exclusion => under + over - 2.0 * under * over,
            Self::Add => under + over,
            Self::Subtract => under - over,
            Self::Divide => under / over.max(1e-6),
            Self::LinearBurn => under + over - 1.0,
            Self::HardMix => f32::from(under + over >= 1.0),
            _ => over,
        }
    }
}

fn luminosity(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.3, 0.59, 0.11))
}

fn saturation(color: Vec3) -> f32 {
    color.max_element() - color.min_element()
}

fn with_saturation(color: Vec3, wanted: f32) -> Vec3 {
    (color - color.min_element()) * wanted / saturation(color).max(1e-6)
}

/// It loses saturation where it would leave the range.
fn with_luminosity(color: Vec3, wanted: f32) -> Vec3 {
    let from_grey = color - luminosity(color);
    let room = (wanted / (-from_grey.min_element()).max(1e-6)).min((1.0 - wanted) / from_grey.max_element().max(1e-6));
    wanted + from_grey * room.min(1.0)
}

pub fn over(under: Pixel, over: Pixel, blend: Blend) -> Pixel {
    if over[3] == 0 {
        return under;
    }
    if under[3] == 0 || (over[3] == 255 && blend == Blend::Normal) {
        return over;
    }
    let (under, over) = (to_color(under), to_color(over));
    let own = over.truncate().lerp(blend.mix(under.truncate(), over), under.w);
    let alpha = over.w + under.w * (1.0 - over.w);
    to_pixel(under.truncate().lerp(own, over.w / alpha).extend(alpha))
}

/// As [`over`], but only within `under`, whose alpha stays.
pub fn atop(under: Pixel, over: Pixel, blend: Blend) -> Pixel {
    if under[3] == 0 || over[3] == 0 {
        return under;
    }
    let (under, over) = (to_color(under), to_color(over));
    if blend == Blend::Erase {
        return to_pixel(under.with_w(under.w * (1.0 - over.w)));
    }
    to_pixel(under.truncate().lerp(blend.mix(under.truncate(), over), over.w).extend(under.w))
}

pub fn paint_atop(under: &mut Patch, over: &Patch, blend: Blend) {
    if blend == Blend::KeepInside {
        keep_inside(under, over);
    } else {
        under.combine(over, |pixel, over| *pixel = atop(*pixel, over, blend));
    }
}

pub fn keep_inside(patch: &mut Patch, mask: &Patch) {
    patch.edit(|place, pixel| pixel[3] = ((u32::from(pixel[3]) * u32::from(mask.at(place)[3]) + 127) / 255) as u8);
}

/// All of them as one, the lowest first.
pub fn flattened<'a>(patches: impl Iterator<Item = (&'a Patch, Blend)> + Clone) -> Patch {
    let shown = patches.filter(|(patch, _)| !patch.is_empty());
    let corners = crate::avatars::picture::patch::around_all(shown.clone().map(|(patch, _)| patch.corners()));
    let mut flat = corners.map(Patch::clear).unwrap_or_default();
    for (patch, blend) in shown {
        flat.combine(patch, |pixel, own| *pixel = over(*pixel, own, blend));
    }
    flat
}

//! Reads a PSD or a PSB.

use super::blend::Blend;
use super::document::{self, Clipping, Content, Document, Layer, Mask};
use super::psd_paring::{self, damaged};
use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::{GROUP_DEPTH, LAYER_MEGAPIXELS, LAYERS, LAYERS_MEGAPIXELS};
use crate::avatars::picture::patch::Patch;
use crate::base::text::Message;
use crate::model::memory::Memory;
use ag_psd::psd::{self, BlendMode, LayerMaskData, ReadOptions};
use glam::{DVec2, IVec2};
use image::RgbaImage;
use std::path::Path;

/// What has pixels to decode.
enum Source<'a> {
    /// Of a file without layers.
    Flattened(&'a psd::Psd),
    Layer(&'a psd::Layer),
    Mask {
        layer: &'a psd::Layer,
        mask: &'a LayerMaskData,
        is_second: bool,
    },
}

pub fn read(file: Vec<u8>, path: &Path) -> Result<Document, PictureError> {
    Memory::default().ensure(2 * file.len())?;
    let psd_paring::Pared { bytes, size, left_out } = psd_paring::pare(&file, path)?;
    drop(file);
    let options = ReadOptions { use_raw_data: Some(true), skip_composite_image_data: Some(true), ..Default::default() };
    let psd = ag_psd::read_psd(&bytes, &options).map_err(damaged)?;
    drop(bytes);

    let mut sources = Vec::new();
    let mut layers = layers_of(psd.children.as_deref().unwrap_or_default(), 0, &mut sources)?;
    if layers.is_empty() {
        sources.push(Source::Flattened(&psd));
        layers.push(Layer::plain("picture", Content::Patch(0)));
    }
    LAYERS.check(layers.iter().map(Layer::count).sum())?;
    for source in &sources {
        LAYER_MEGAPIXELS.check_pixels(source.pixel_count())?;
    }
    LAYERS_MEGAPIXELS.check_pixels(sources.iter().map(Source::pixel_count).sum())?;
    Ok(Document {
        size: size / document::shrinking(size),
        layers,
        patches: document::decode_all(size, &sources, Source::decode)?,
        notes: left_out.into_iter().map(Message::new).collect(),
    })
}

fn layers_of<'a>(
    own: &'a [psd::Layer],
    depth: usize,
    sources: &mut Vec<Source<'a>>,
) -> Result<Vec<Layer>, PictureError> {
    GROUP_DEPTH.check(depth)?;
    let mut layers = Vec::new();
    for layer in own {
        let (info, mut masks) = (&layer.additional_info, Vec::new());
        // With a vector mask as well, the second is the one that was painted.
        if let Some(mask) = info.real_mask.as_ref().or(info.mask.as_ref()).filter(|mask| mask.disabled != Some(true)) {
            let strength = info.mask.as_ref().and_then(|first| first.user_mask_density).unwrap_or(1.0) as f32;
            masks.push(Mask { patch: sources.len(), hides: hides(mask), strength });
            sources.push(Source::Mask { layer, mask, is_second: info.real_mask.is_some() });
        }
        let glows = info.transparency_shapes_layer == Some(false) || info.fill_opacity.is_some_and(|fill| fill < 1.0);
        let blend = match layer.blend_mode.map_or(Blend::Normal, blend_of) {
            Blend::Add if glows => Blend::GlowAdd,
            Blend::ColorDodge if glows => Blend::GlowDodge,
            other => other,
        };
        let content = if let Some(children) = &layer.children {
            let is_isolated = layer.blend_mode != Some(BlendMode::PassThrough);
            Content::Group { layers: layers_of(children, depth + 1, sources)?, is_isolated }
        } else {
            sources.push(Source::Layer(layer));
            Content::Patch(sources.len() - 1)
        };
        layers.push(Layer {
            is_hidden: layer.hidden == Some(true),
            opacity: (layer.opacity.unwrap_or(1.0) * info.fill_opacity.unwrap_or(1.0)) as f32,
            blend,
            clipping: if layer.clipping == Some(true) { Clipping::ToLayerUnder } else { Clipping::None },
            masks,
            ..Layer::plain(info.name.as_deref().unwrap_or_default(), content)
        });
    }
    Ok(layers)
}

/// Such a mask is white beyond its own rectangle.
fn hides(mask: &LayerMaskData) -> bool {
    mask.default_color.is_some_and(|color| color > 0.0)
}

impl Source<'_> {
    fn corners(&self) -> [DVec2; 2] {
        let sides = match self {
            Self::Flattened(psd) => [None, None, Some(psd.width), Some(psd.height)],
            Self::Layer(layer) => [layer.left, layer.top, layer.right, layer.bottom],
            Self::Mask { mask, .. } => [mask.left, mask.top, mask.right, mask.bottom],
        };
        let [left, top, right, bottom] = sides.map(Option::unwrap_or_default);
        [DVec2::new(left, top), DVec2::new(right, bottom)]
    }

    fn pixel_count(&self) -> u64 {
        let [low, high] = self.corners();
        (high - low).max(DVec2::ZERO).element_product() as u64
    }

    fn decode(&self, memory: &Memory) -> Result<Patch, PictureError> {
        memory.ensure(8 * self.pixel_count() as usize)?;
        let decoded = match self {
            Self::Flattened(psd) => ag_psd::get_composite_image_data(psd),
            Self::Layer(layer) => ag_psd::get_layer_image_data(layer),
            Self::Mask { layer, is_second: false, .. } => ag_psd::get_layer_mask_image_data(layer),
            Self::Mask { layer, is_second: true, .. } => ag_psd::get_layer_real_mask_image_data(layer),
        };
        let pixels = decoded.map_err(damaged)?.and_then(|data| RgbaImage::from_raw(data.width, data.height, data.data));
        let corner = self.corners()[0].as_ivec2().clamp(IVec2::splat(-1 << 28), IVec2::splat(1 << 28));
        let mut patch = Patch { pixels: pixels.unwrap_or_default(), corner };
        if let Self::Mask { mask, .. } = self {
            let hides = hides(mask);
            patch.edit(|_, pixel| pixel[3] = if hides { 255 - pixel[0] } else { pixel[0] });
        }
        Ok(patch)
    }
}

fn blend_of(mode: BlendMode) -> Blend {
    match mode {
        BlendMode::Darken => Blend::Darken,
        BlendMode::Multiply => Blend::Multiply,
        BlendMode::ColorBurn => Blend::ColorBurn,
        BlendMode::LinearBurn => Blend::LinearBurn,
        BlendMode::DarkerColor => Blend::DarkerColor,
        BlendMode::Lighten => Blend::Lighten,
        BlendMode::Screen => Blend::Screen,
        BlendMode::ColorDodge => Blend::ColorDodge,
        BlendMode::LinearDodge => Blend::Add,
        BlendMode::LighterColor => Blend::LighterColor,
        BlendMode::Overlay => Blend::Overlay,
        BlendMode::SoftLight => Blend::SoftLight,
        BlendMode::HardLight => Blend::HardLight,
        BlendMode::VividLight => Blend::VividLight,
        BlendMode::LinearLight => Blend::LinearLight,
        BlendMode::PinLight => Blend::PinLight,
        BlendMode::HardMix => Blend::HardMix,
        BlendMode::Difference => Blend::Difference,
        BlendMode::Exclusion => Blend::Exclusion,
        BlendMode::Subtract => Blend::Subtract,
        BlendMode::Divide => Blend::Divide,
        BlendMode::Hue => Blend::Hue,
        BlendMode::Saturation => Blend::Saturation,
        BlendMode::Color => Blend::Color,
        BlendMode::Luminosity => Blend::Luminosity,
        _ => Blend::Normal,
    }
}

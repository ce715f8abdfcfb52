//! Textures: which images the materials want, and decoding them on all cores.

use super::KTX2;
use super::container::Document;
use super::repair::Json;
use crate::model::material::{Alpha, Channel, Sampling, Slot, Texture, Wrap};
use crate::model::picture::Picture;
use crate::model::{Model, ModelError, limits};
use glam::{Affine2, Vec2};
use image::ImageReader;
use std::borrow::Cow;
use std::io::Cursor;

const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// Each image by its index in the file, and whether it holds colour.
#[derive(Default)]
pub struct Wanted(Vec<(usize, bool)>);

impl Wanted {
    /// `info` is a glTF textureInfo.
    pub fn texture(&mut self, root: Json, info: Json, slot: Slot) -> Option<Texture> {
        let transform = info.extension("KHR_texture_transform");
        Some(Texture {
            second_uv_set: transform.get("texCoord").or(info.get("texCoord")).whole() == Some(1),
            // glTF's V axis points down, so its anticlockwise is glam's clockwise.
            transform: Affine2::from_scale_angle_translation(
                transform.get("scale").vec2_or(Vec2::ONE),
                -transform.get("rotation").number_or(0.0),
                transform.get("offset").vec2_or(Vec2::ZERO),
            ),
            ..self.texture_at(root, info.get("index"), slot)?
        })
    }

    pub fn texture_at(&mut self, root: Json, index: Json, slot: Slot) -> Option<Texture> {
        let texture = index.item_of(root.get("textures"));
        // A KTX2 image is the last resort, and leads to the message that says how to do without.
        let source = texture
            .extension("EXT_texture_webp")
            .get("source")
            .or(texture.get("source"))
            .or(texture.extension(KTX2.0).get("source"));
        let image = (source.index_in(root.get("images"))?, slot.holds_color());
        let picture = self.0.iter().position(|known| *known == image).unwrap_or_else(|| {
            self.0.push(image);
            self.0.len() - 1
        });
        let sampler = texture.get("sampler").item_of(root.get("samplers"));
        let wrap = ["wrapS", "wrapT"].map(|axis| match sampler.get(axis).whole() {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let sampling = Sampling { wrap, pixelated: sampler.get("magFilter").whole() == Some(NEAREST) };
        Some(Texture { picture, sampling, second_uv_set: false, transform: Affine2::IDENTITY })
    }
}

pub fn decode(document: &Document, wanted: &Wanted, model: &mut Model) -> Result<(), ModelError> {
    // Only what is drawn is decoded, and the pictures are numbered anew to match.
    let mut is_drawn = vec![false; model.materials.len()];
    model.primitives.iter().for_each(|primitive| is_drawn[primitive.material] = true);
    let (mut encoded, mut places, mut pixels) = (Vec::new(), vec![None; wanted.0.len()], 0);
    for (material, is_drawn) in model.materials.iter_mut().zip(is_drawn) {
        material.textures = material.textures.map(|texture| texture.filter(|_| is_drawn));
        for texture in material.textures.iter_mut().flatten() {
            if places[texture.picture].is_none() {
                places[texture.picture] = Some(encoded.len());
                encoded.push(Encoded::read(document, wanted.0[texture.picture], &mut pixels)?);
            }
            texture.picture = places[texture.picture].unwrap_or_default();
        }
    }
    model.pictures = crate::parallel::map(&encoded, Encoded::decode).into_iter().collect::<Result<_, _>>()?;

    // A cut-out with nothing to cut would only keep the GPU from skipping hidden pixels.
    let has_vertex_alpha = model.vertices.iter().any(|vertex| vertex.color.w < 1.0);
    for material in &mut model.materials {
        // VRoid Studio fills unused slots with tiny black or flat pictures, each of which would cost a read per pixel.
        for (slot, nothing) in [(Slot::Normal, [128, 128, 255]), (Slot::Matcap, [0; 3]), (Slot::Emissive, [0; 3])] {
            let is_idle = |texture: &mut Texture| model.pictures[texture.picture].is_all(nothing);
            if material.textures[slot as usize].take_if(is_idle).is_some() && slot == Slot::Emissive {
                material.tint[Channel::Emissive] = glam::Vec4::ZERO;
            }
        }
        let is_solid =
            || material.textures[Slot::Base as usize].is_none_or(|base| model.pictures[base.picture].is_opaque());
        if matches!(material.alpha, Alpha::Mask { cutoff } if material.tint[Channel::Base].w >= cutoff && !has_vertex_alpha && is_solid())
        {
            material.alpha = Alpha::Opaque;
        }
    }
    Ok(())
}

struct Encoded<'a> {
    name: String,
    bytes: Cow<'a, [u8]>,
    holds_color: bool,
}

impl<'a> Encoded<'a> {
    fn read(
        document: &'a Document,
        (index, holds_color): (usize, bool),
        pixels: &mut usize,
    ) -> Result<Self, ModelError> {
        let json = document.root().get("images").at(index);
        let uri = json.get("uri").text().filter(|uri| !uri.is_empty());
        let bytes = match uri {
            Some(uri) => Cow::Owned(document.fetch(uri)?),
            None => Cow::Borrowed(document.view(json.get("bufferView"))?),
        };
        if bytes.starts_with(b"\xabKTX") {
            return Err(ModelError::Extension { name: KTX2.0.into(), advice: KTX2.1 });
        }
        let name = uri.filter(|uri| !uri.starts_with("data:")).or(json.get("name").text());
        let encoded = Self { name: name.map_or_else(|| index.to_string(), String::from), bytes, holds_color };
        let (width, height) = encoded.with_reader(ImageReader::into_dimensions)?;
        *pixels += limits::PICTURE_SIDE.check(width as usize)? * limits::PICTURE_SIDE.check(height as usize)?;
        limits::PICTURE_MEGAPIXELS.check(*pixels / 1_000_000)?;
        Ok(encoded)
    }

    fn decode(&self) -> Result<Picture, ModelError> {
        Ok(Picture::with_mip_levels(self.with_reader(ImageReader::decode)?.into_rgba8(), self.holds_color))
    }

    fn with_reader<'s, T>(
        &'s self,
        read: fn(ImageReader<Cursor<&'s [u8]>>) -> image::ImageResult<T>,
    ) -> Result<T, ModelError> {
        let result = ImageReader::new(Cursor::new(&*self.bytes)).with_guessed_format().map_err(Into::into).and_then(
            |mut reader| {
                let mut room = image::Limits::default();
                room.max_alloc = Some(8 * (limits::PICTURE_SIDE.most as u64).pow(2));
                reader.limits(room);
                read(reader)
            },
        );
        result.map_err(|error| {
            ModelError::Damaged(format!("texture {:?} is not a readable PNG, JPEG or WebP ({error})", self.name))
        })
    }
}

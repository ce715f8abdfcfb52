//! A PNG, JPEG, WebP, GIF or BMP file: first its size and length, for the limits, and then its frames.

use crate::avatars::picture::error::{FRAMES, MAX_SIDE_PIXELS, PictureError, check_size};
use crate::model::encoded::{DecodeError, whole_decoder};
use crate::model::memory::Memory;
use glam::UVec2;
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, RgbaImage, imageops};
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// Browsers show a frame that asks for 10 ms or less for this long, and GIFs are made to look right in them.
const USUAL_FRAME_SECONDS: f32 = 0.1;

/// What finding the face, painting on it and uploading take for each pixel that is kept.
const WORKING_BYTES_PER_PIXEL: usize = 20;

pub struct PictureFile {
    path: PathBuf,
    pub bytes: Vec<u8>,
    pub size: UVec2,
    pub frame_count: usize,
    decoding_bytes: usize,
}

pub struct Frame {
    pub pixels: RgbaImage,
    pub seconds: f32,
}

fn unreadable(path: &Path, cause: impl Into<DecodeError>) -> PictureError {
    match cause.into() {
        DecodeError::Memory(shortage) => PictureError::Memory(shortage),
        cause => PictureError::Unreadable { path: path.into(), cause },
    }
}

impl PictureFile {
    pub fn open(path: &Path, memory: &Memory) -> Result<Self, PictureError> {
        super::Format::of(path)?;
        let file = Self::new(path, super::read(path, memory)?, memory)?;
        check_size(path, file.size, MAX_SIDE_PIXELS)?;
        Ok(file)
    }

    /// `path` is only for messages.
    pub fn new(path: &Path, bytes: Vec<u8>, memory: &Memory) -> Result<Self, PictureError> {
        let (decoder, decoding_bytes) = whole_decoder(&bytes, memory).map_err(|cause| unreadable(path, cause))?;
        let size = decoder.dimensions().into();
        drop(decoder);
        let frame_count = count_frames(&bytes).unwrap_or(1).max(1);
        Ok(Self { path: path.into(), bytes, size, frame_count, decoding_bytes })
    }

    pub fn pixel_count(&self) -> u64 {
        self.size.as_u64vec2().element_product().saturating_mul(self.frame_count as u64)
    }

    /// Of an animation, its first frame.
    pub fn still(&self, scale: f32, memory: &Memory) -> Result<RgbaImage, PictureError> {
        let (mut decoder, _) = whole_decoder(&self.bytes, memory).map_err(|cause| unreadable(&self.path, cause))?;
        let is_rgba = decoder.color_type() == image::ColorType::Rgba8;
        let converted_bytes = if is_rgba { 0 } else { 4 * self.size.as_usizevec2().element_product() };
        memory.ensure(self.decoding_bytes + converted_bytes)?;
        let orientation = decoder.orientation().unwrap_or(image::metadata::Orientation::NoTransforms);
        let decoded = DynamicImage::from_decoder(decoder).map_err(|cause| unreadable(&self.path, cause))?;
        memory.ensure(converted_bytes)?;
        let mut picture = DynamicImage::from(scaled(decoded.into_rgba8(), scale));
        picture.apply_orientation(orientation);
        Ok(picture.into_rgba8())
    }

    /// Each is made smaller by `scale`.
    pub fn frames(&self, scale: f32, memory: &Memory) -> Result<Vec<Frame>, PictureError> {
        let working_bytes = |pixels: &RgbaImage| pixels.len() / 4 * WORKING_BYTES_PER_PIXEL;
        if self.frame_count == 1 {
            let pixels = self.still(scale, memory)?;
            memory.ensure(working_bytes(&pixels))?;
            return Ok(vec![Frame { pixels, seconds: USUAL_FRAME_SECONDS }]);
        }
        // The decoders keep the canvas, the frame before, and the new one.
        memory.ensure(self.decoding_bytes + 16 * self.size.as_usizevec2().element_product())?;
        let mut frames = Vec::new();
        for frame in self.animation().map_err(|cause| unreadable(&self.path, cause))?.take(self.frame_count) {
            let frame = frame.map_err(|cause| unreadable(&self.path, cause))?;
            let asked = std::time::Duration::from(frame.delay()).as_secs_f32();
            let pixels = scaled(frame.into_buffer(), scale);
            memory.ensure(working_bytes(&pixels))?;
            frames.push(Frame { pixels, seconds: if asked > 0.0105 { asked } else { USUAL_FRAME_SECONDS } });
        }
        if frames.is_empty() { Err(PictureError::Empty) } else { Ok(frames) }
    }

    fn animation(&self) -> image::ImageResult<image::Frames<'_>> {
        let bytes = Cursor::new(&self.bytes);
        Ok(match image::guess_format(&self.bytes)? {
            ImageFormat::Gif => GifDecoder::new(bytes)?.into_frames(),
            ImageFormat::WebP => WebPDecoder::new(bytes)?.into_frames(),
            _ => PngDecoder::new(bytes)?.apng()?.into_frames(),
        })
    }
}

/// Without decoding any. What is wrong with a file is told when it is decoded.
fn count_frames(bytes: &[u8]) -> Option<usize> {
    Some(match image::guess_format(bytes).ok()? {
        ImageFormat::Png => {
            let mut decoder = png::Decoder::new(Cursor::new(bytes));
            decoder.set_ignore_iccp_chunk(true);
            decoder.set_ignore_text_chunk(true);
            decoder.read_info().ok()?.info().animation_control?.num_frames as usize
        }
        ImageFormat::WebP => image_webp::WebPDecoder::new(Cursor::new(bytes)).ok()?.num_frames() as usize,
        ImageFormat::Gif => {
            let mut options = gif::DecodeOptions::new();
            options.skip_frame_decoding(true);
            let frames = options.read_info(bytes).ok()?.into_iter().take_while(Result::is_ok);
            frames.take(100 * FRAMES.most).count()
        }
        _ => 1,
    })
}

/// The scale at which a picture has no side over `side_pixels`.
pub fn scale_to_fit(size: UVec2, side_pixels: u32) -> f32 {
    (side_pixels as f32 / size.max_element() as f32).min(1.0)
}

/// What is transparent lends the rest no colour.
pub fn scaled(mut picture: RgbaImage, scale: f32) -> RgbaImage {
    let size = UVec2::from(picture.dimensions());
    let wanted = (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
    if wanted == size {
        return picture;
    }
    let change_colors = |picture: &mut RgbaImage, by: fn(u32, u32) -> u32| {
        for image::Rgba([color @ .., alpha]) in picture.pixels_mut().filter(|pixel| pixel[3] < 255) {
            for channel in color {
                *channel = by((*channel).into(), (*alpha).into()).min(255) as u8;
            }
        }
    };
    change_colors(&mut picture, |channel, alpha| (channel * alpha + 127) / 255);
    let mut picture = if scale < 0.7 {
        imageops::thumbnail(&picture, wanted.x, wanted.y)
    } else {
        imageops::resize(&picture, wanted.x, wanted.y, imageops::FilterType::Triangle)
    };
    change_colors(&mut picture, |channel, alpha| channel * 255 / alpha.max(1));
    picture
}

//! A file with layers, whatever its format.

use super::blend::Blend;
use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::PAINTED_MEGAPIXELS;
use crate::avatars::picture::patch::Patch;
use crate::base::parallel;
use crate::base::text::Message;
use crate::model::memory::Memory;
use glam::UVec2;
use std::sync::atomic::{AtomicU64, Ordering};

/// A larger canvas is halved, or made a third of its size.
const KEPT_SIDE_PIXELS: u32 = 3072;

pub struct Document {
    /// As it is kept.
    pub size: UVec2,
    /// The lowest first, as in each group.
    pub layers: Vec<Layer>,
    /// What layers and masks refer to by their places here.
    pub patches: Vec<Patch>,
    /// What the file has that is left out.
    pub notes: Vec<Message>,
}

pub struct Layer {
    pub name: String,
    pub is_hidden: bool,
    pub opacity: f32,
    pub blend: Blend,
    pub clipping: Clipping,
    pub masks: Vec<Mask>,
    pub content: Content,
}

pub enum Content {
    Patch(usize),
    /// The blend modes in one that is not isolated reach the layers under it.
    Group {
        layers: Vec<Layer>,
        is_isolated: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Clipping {
    None,
    ToLayerUnder,
    /// Within its group.
    ToAllUnder,
}

/// The alpha of its patch is what it shows, or what it hides.
#[derive(Clone, Copy)]
pub struct Mask {
    pub patch: usize,
    pub hides: bool,
    /// From 0 to 1.
    pub strength: f32,
}

impl Mask {
    pub fn apply(&self, patches: &[Patch], masked: &mut Patch) {
        masked.edit(|place, pixel| {
            let share = f32::from(patches[self.patch].at(place)[3]) / 255.0;
            let hidden = self.strength * if self.hides { share } else { 1.0 - share };
            pixel[3] = (f32::from(pixel[3]) * (1.0 - hidden) + 0.5) as u8;
        });
    }
}

impl Layer {
    pub fn plain(name: &str, content: Content) -> Self {
        Self {
            name: crate::model::limits::shortened(name.trim()),
            is_hidden: false,
            opacity: 1.0,
            blend: Blend::Normal,
            clipping: Clipping::None,
            masks: Vec::new(),
            content,
        }
    }

    /// Itself, and all that is in it.
    pub fn count(&self) -> usize {
        match &self.content {
            Content::Patch(_) => 1,
            Content::Group { layers, .. } => 1 + layers.iter().map(Self::count).sum::<usize>(),
        }
    }
}

/// How many times smaller a canvas is kept.
pub fn shrinking(canvas: UVec2) -> u32 {
    canvas.max_element().div_ceil(KEPT_SIDE_PIXELS).max(1)
}

/// Decodes each of `sources` on some core, and keeps only what shows of it, so that few are whole at one time.
pub fn decode_all<Source: Sync>(
    canvas: UVec2,
    sources: &[Source],
    decode: impl Fn(&Source, &Memory) -> Result<Patch, PictureError> + Sync,
) -> Result<Vec<Patch>, PictureError> {
    let (memory, kept_pixels) = (Memory::default(), AtomicU64::new(0));
    let kept = |source: &Source| {
        PAINTED_MEGAPIXELS.check_pixels(kept_pixels.load(Ordering::Relaxed))?;
        let whole = decode(source, &memory)?;
        memory.ensure(2 * whole.pixels.len())?;
        let kept = whole.shrunk(canvas, shrinking(canvas) as i32);
        kept_pixels.fetch_add(kept.pixels.len() as u64 / 4, Ordering::Relaxed);
        Ok(kept)
    };
    let patches = parallel::map(sources, kept).into_iter().collect::<Result<_, PictureError>>()?;
    let kept_pixels = kept_pixels.into_inner();
    PAINTED_MEGAPIXELS.check_pixels(kept_pixels)?;
    // For their textures, and for the canvases that they are flattened on.
    memory.ensure(12 * kept_pixels as usize + 24 * (canvas / shrinking(canvas)).as_usizevec2().element_product())?;
    Ok(patches)
}

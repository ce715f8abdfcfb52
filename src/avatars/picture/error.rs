//! Why a picture cannot be shown, and the limits that it may be past.

use super::rig::boxes::BoxesError;
use crate::base::files::FileError;
use crate::model::encoded::DecodeError;
use crate::model::limits::{Limit, OverLimit};
use crate::model::memory::OutOfMemory;
use glam::UVec2;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} is not a readable PNG, JPEG, WebP, GIF or BMP picture ({cause})", path.display())]
    Unreadable { path: PathBuf, cause: DecodeError },
    #[error("this {format} file cannot be read: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("it is {what}, which cannot be opened here; {advice}")]
    Foreign { what: &'static str, advice: &'static str },
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error("{} is {} by {} pixels, and the limit is {most} each way", path.display(), size.x, size.y)]
    Size { path: PathBuf, size: UVec2, most: u32 },
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
    #[error("it is wholly transparent")]
    Empty,
    #[error("nothing of it shows. {0}")]
    NothingLeft(crate::base::text::Message),
    #[error("there is no PNG, JPEG, WebP, GIF or BMP picture in {}", .0.display())]
    EmptyFolder(PathBuf),
    #[error("{}: {cause}", path.display())]
    Rig { path: PathBuf, cause: BoxesError },
}

pub const MAX_SIDE_PIXELS: u32 = 8192;
/// Of a file with layers, which is never in memory at that size.
pub const MAX_CANVAS_SIDE_PIXELS: u32 = 16_384;

pub const FILES_MEGABYTES: Limit = Limit { what: "MB of files", most: 1024 };
pub const STATES: Limit = Limit { what: "states", most: 250 };
pub const FRAMES: Limit = Limit { what: "pictures and frames", most: 1000 };
pub const FRAMES_MEGAPIXELS: Limit = Limit { what: "megapixels in its pictures and frames", most: 1000 };
pub const LAYERS: Limit = Limit { what: "layers and groups", most: 1000 };
pub const GROUP_DEPTH: Limit = Limit { what: "groups within each other", most: 32 };
/// 120 layers that each fill 4096 pixels a side.
pub const LAYERS_MEGAPIXELS: Limit = Limit { what: "megapixels in its layers", most: 2048 };
/// A layer may reach past the canvas.
pub const LAYER_MEGAPIXELS: Limit = Limit { what: "megapixels in one layer", most: 150 };
/// What is left of the layers without their empty margins, at the size that they are kept at.
pub const PAINTED_MEGAPIXELS: Limit = Limit { what: "megapixels painted on its layers", most: 250 };

pub fn check_size(path: &std::path::Path, size: UVec2, most: u32) -> Result<(), PictureError> {
    if size.max_element() > most || size.min_element() == 0 {
        return Err(PictureError::Size { path: path.into(), size, most });
    }
    Ok(())
}

//! Tells what kind of file the user has chosen.

pub mod frames;

use super::PictureError;
use super::error::FILES_MEGABYTES;
use crate::model::memory::Memory;
use std::path::Path;

pub const PICTURE_EXTENSIONS: [&str; 7] = ["png", "apng", "gif", "webp", "jpg", "jpeg", "bmp"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Still or animated.
    Picture,
    Whole(WholeFormat),
}

/// One file holds all of the avatar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WholeFormat {
    Psd,
    OpenRaster,
    PngTuberPlus,
}

const AS_LAYERS: &str = "save a copy as a PSD, with its layers";

/// By the ends of their names: what each is, and what to do.
const FOREIGN: [(&[&str], &str, &str); 11] = [
    (
        &[".moc3", ".moc", ".cmo3", ".can3", ".model3.json", ".model.json", ".cdi3.json", ".vtube.json"],
        "a Live2D model",
        "choose the layered PSD that it was made from, which its artist has",
    ),
    (&[".inp", ".inx"], "an Inochi2D puppet", "choose the layered PSD that it was made from"),
    (
        &[".veado", ".veadomini", ".veadotube"],
        "a veadotube avatar",
        "choose the PNG or GIF pictures that it was made from, or a folder of them",
    ),
    (
        &[".pngremix"],
        "a PNGTuber Remix model",
        "export its pictures, and choose a folder of whole poses, or stack the parts as layers of a PSD",
    ),
    (&[".clip", ".lip"], "a Clip Studio Paint file", AS_LAYERS),
    (&[".kra"], "a Krita file", "export it as OpenRaster or PSD"),
    (&[".xcf"], "a GIMP file", "export it as OpenRaster or PSD"),
    (&[".sai", ".sai2"], "a PaintTool SAI file", AS_LAYERS),
    (&[".procreate"], "a Procreate file", "share it as a PSD"),
    (&[".mdp", ".pdn", ".afphoto", ".afdesign", ".aseprite", ".ase"], "a paint program's own file", AS_LAYERS),
    (&[".vrm", ".glb", ".gltf"], "a 3D model", "choose it as a model, and not as a picture"),
];

impl Format {
    /// By its name. It reads no disk.
    pub fn of(path: &Path) -> Result<Self, PictureError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ends_in = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        if let Some((_, what, advice)) = FOREIGN.into_iter().find(|(ends, ..)| ends_in(ends)) {
            return Err(PictureError::Foreign { what, advice });
        }
        Ok(if ends_in(&[".psd", ".psb"]) {
            Self::Whole(WholeFormat::Psd)
        } else if ends_in(&[".ora"]) {
            Self::Whole(WholeFormat::OpenRaster)
        } else if ends_in(&[".save"]) {
            Self::Whole(WholeFormat::PngTuberPlus)
        } else {
            Self::Picture
        })
    }
}

pub fn read(path: &Path, memory: &Memory) -> Result<Vec<u8>, PictureError> {
    let limit_bytes = (FILES_MEGABYTES.most as u64) << 20;
    memory.ensure(path.metadata().map_or(0, |metadata| metadata.len().min(limit_bytes) as usize))?;
    Ok(crate::base::files::read(path, limit_bytes)?)
}

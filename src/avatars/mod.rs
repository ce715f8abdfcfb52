//! The avatars that a source can show. Each becomes a model and the puppet that moves it.

mod ghost;
pub mod loader;
mod rectangle;

use crate::model::character::Format;
use crate::model::{Model, ModelError, gltf};
use crate::puppet::Puppet;
use crate::rig::file::{RigError, RigFile};
use crate::settings::{AvatarKind, Settings};
pub use ghost::Dress;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Ghost,
    Rectangle,
    File(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub enum AvatarError {
    #[error("no model file is chosen")]
    NoFile,
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("in rig.json: {0}")]
    Rig(#[from] RigError),
}

impl Choice {
    pub fn new(settings: &Settings) -> Self {
        match settings.avatar {
            AvatarKind::Ghost => Self::Ghost,
            AvatarKind::Rectangle => Self::Rectangle,
            // Windows Explorer's "Copy as path" adds the quotes.
            AvatarKind::Model => Self::File(settings.model_path.trim_matches('"').into()),
        }
    }

    /// It reads files, so keep it off the graphics thread.
    pub fn load(&self) -> Result<(Model, Puppet), AvatarError> {
        match self {
            Self::Ghost => ghost::load(),
            Self::Rectangle => rectangle::load(),
            Self::File(path) if path.as_os_str().is_empty() => Err(AvatarError::NoFile),
            Self::File(path) => {
                let model = gltf::load_file(path)?;
                let rig_path = crate::rig::path_beside(path);
                // A VRM brings its own rig, and may well share a folder with another model's.
                let has_rig = model.character.format == Format::Gltf && rig_path.exists();
                let puppet = if has_rig {
                    Puppet::with_rig(&model, &RigFile::read(&rig_path)?)?
                } else {
                    Puppet::for_character(&model)
                };
                Ok((model, puppet))
            }
        }
    }

    /// The files whose change means loading again.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::File(path) => vec![path.clone(), crate::rig::path_beside(path)],
            _ => Vec::new(),
        }
    }
}

impl std::fmt::Display for Choice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Ghost => formatter.write_str("the ghost"),
            Self::Rectangle => formatter.write_str("the rectangle"),
            Self::File(path) => path.file_name().unwrap_or("the model".as_ref()).display().fmt(formatter),
        }
    }
}

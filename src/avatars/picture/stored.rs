//! What a source stores for each picture, so that trying another picture loses nothing.

use super::layers::roles::Corrections;
use super::rig::boxes::Boxes;
use crate::base::versioned::{self, Versioned, VersionedError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;

/// The settings `picture_rigs` and `layer_roles`.
pub type StoredRigs = ByPicture<Boxes>;
pub type StoredRoles = ByPicture<Corrections>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ByPicture<Value> {
    pictures: BTreeMap<PathBuf, Value>,
}

impl<Value> Default for ByPicture<Value> {
    fn default() -> Self {
        Self { pictures: BTreeMap::new() }
    }
}

impl<Value: Clone + Serialize + DeserializeOwned> ByPicture<Value> {
    pub fn parse(text: &str) -> Result<Self, VersionedError> {
        if text.is_empty() { Ok(Self::default()) } else { versioned::parse(text, VERSION) }
    }

    /// Its own, or else that from where it was moved from. That asks the disk, which may be slow.
    pub fn of(&self, picture: &Path) -> Option<Value> {
        let moved = || self.pictures.iter().find(|(stored, _)| has_moved(stored, picture)).map(|(_, value)| value);
        self.pictures.get(picture).or_else(moved).cloned()
    }

    /// The setting's new text. With `None`, the picture is forgotten.
    pub fn with(mut self, picture: &Path, value: Option<Value>) -> Result<String, VersionedError> {
        match value {
            Some(value) => drop(self.pictures.insert(picture.into(), value)),
            None => self.pictures.retain(|stored, _| stored != picture && !has_moved(stored, picture)),
        }
        Versioned { version: VERSION, content: self }.text()
    }
}

fn has_moved(from: &Path, to: &Path) -> bool {
    from.file_name() == to.file_name() && !from.exists()
}

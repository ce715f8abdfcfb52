//! What a source has been taught about its performer, and saves with the scene. The setting `calibration` holds it.

use super::centre::Rest;
use crate::base::versioned::{self, Versioned, VersionedError};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const VERSION: u64 = 1;

/// By the tracker's name.
pub type Centres = BTreeMap<String, Rest>;

/// What was measured of a face at rest, by name.
pub type Numbers = BTreeMap<String, f32>;
/// By the name of the face model that measured it.
pub type WebcamCentres = BTreeMap<String, Numbers>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calibration {
    /// Those that were set with Center.
    pub centres: Centres,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub webcam_centres: WebcamCentres,
    /// By a shape's ARKit name: the weight that counts as full, from Learn my face.
    pub full_weights: BTreeMap<String, f32>,
}

impl Calibration {
    /// `None` for what a later release stored.
    pub fn parse(text: &str) -> Option<Self> {
        match versioned::parse(text, VERSION) {
            Err(VersionedError::Version { .. }) => None,
            parsed => Some(parsed.unwrap_or_default()),
        }
    }

    /// What to store in the place of `stored`, if that should change.
    pub fn replacing(&self, stored: &str) -> Option<String> {
        if Self::parse(stored)? == *self {
            return None;
        }
        serde_json::to_string(&Versioned { version: VERSION, content: self }).ok()
    }
}

//! Presets: settings as a versioned JSON file.

use super::{FORMAT_VERSION, SettingError, Settings, TABLE};
use crate::files::{self, FileError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// Presets get passed around, so they neither reveal nor change where this PC connects, nor replace the user's rigs.
const NOT_IN_PRESETS: [&str; 4] = ["phone_address", "relay_url", "relay_port", "picture_rigs"];

#[derive(Serialize, Deserialize)]
struct PresetFile {
    version: u64,
    settings: Map<String, Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum PresetError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("this is not a Ceetuber preset: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("this preset has version {0}, and this release reads version {FORMAT_VERSION}; update Ceetuber Avatar")]
    Version(u64),
}

pub fn export(settings: &Settings, path: &Path) -> Result<(), PresetError> {
    let shared = TABLE.iter().filter(|spec| !NOT_IN_PRESETS.contains(&spec.key));
    let settings = shared.map(|spec| (spec.key.to_owned(), (spec.get)(settings))).collect();
    let text = serde_json::to_string_pretty(&PresetFile { version: FORMAT_VERSION, settings })? + "\n";
    Ok(files::write_atomically(path, text.as_bytes())?)
}

/// `current` with the preset applied, and the fields that were passed over. Fields that it lacks stay as they are.
pub fn import(current: &Settings, path: &Path) -> Result<(Settings, Vec<SettingError>), PresetError> {
    parse(current, &files::read(path, MAX_BYTES)?)
}

/// As [`import`], from the file's content.
pub fn parse(current: &Settings, bytes: &[u8]) -> Result<(Settings, Vec<SettingError>), PresetError> {
    let preset: PresetFile = serde_json::from_str(&files::text(bytes))?;
    if preset.version != FORMAT_VERSION {
        return Err(PresetError::Version(preset.version));
    }
    let mut settings = current.clone();
    let fields = preset.settings.iter().filter(|(key, _)| !NOT_IN_PRESETS.contains(&key.as_str()));
    let skipped = fields.filter_map(|(key, value)| settings.set(key, value).err()).collect();
    Ok((settings, skipped))
}

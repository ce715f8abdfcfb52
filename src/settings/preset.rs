//! Presets: settings as a versioned JSON file.

use super::{FORMAT_VERSION, SettingError, Settings, TABLE};
use crate::files::{self, FileError};
use crate::versioned::{self, Versioned, VersionedError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// Presets get passed around, so they neither reveal nor change where this PC connects, nor replace the user's rigs.
const NOT_IN_PRESETS: [&str; 4] = ["phone_address", "relay_url", "relay_port", "picture_rigs"];

#[derive(Serialize, Deserialize)]
struct PresetFile {
    settings: Map<String, Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum PresetError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot use this as a Ceetuber preset: {0}")]
    Malformed(#[from] VersionedError),
}

pub fn export(settings: &Settings, path: &Path) -> Result<(), PresetError> {
    let shared = TABLE.iter().filter(|spec| !NOT_IN_PRESETS.contains(&spec.key));
    let settings = shared.map(|spec| (spec.key.to_owned(), (spec.get)(settings))).collect();
    let text = Versioned { version: FORMAT_VERSION, content: PresetFile { settings } }.text()?;
    Ok(files::write_atomically(path, text.as_bytes())?)
}

/// `current` with the preset applied, and the fields that were passed over. Fields that it lacks stay as they are.
pub fn import(current: &Settings, path: &Path) -> Result<(Settings, Vec<SettingError>), PresetError> {
    parse(current, &files::read(path, MAX_BYTES)?)
}

/// As [`import`], from the file's content.
pub fn parse(current: &Settings, bytes: &[u8]) -> Result<(Settings, Vec<SettingError>), PresetError> {
    let preset: PresetFile = versioned::parse(&files::text(bytes), FORMAT_VERSION)?;
    let mut settings = current.clone();
    let fields = preset.settings.iter().filter(|(key, _)| !NOT_IN_PRESETS.contains(&key.as_str()));
    let skipped = fields.filter_map(|(key, value)| settings.set(key, value).err()).collect();
    Ok((settings, skipped))
}

//! Presets: settings as a versioned JSON file. They get passed around, so they name nothing on the PC that made them.

use super::{FORMAT_VERSION, Kind, SettingError, Settings, Spec, TABLE, setups};
use crate::base::files::{self, FileError, typed_path};
use crate::base::versioned::{self, Versioned, VersionedError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// They belong to the picture of `picture_path`, and would not fit another.
const PICTURE_COMPANIONS: [&str; 3] = ["talking_path", "blinking_path", "talking_blinking_path"];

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

/// What the importer has, for the paths and devices that older presets hold.
pub struct ThisPc {
    pub audio_sources: Vec<String>,
    pub video_sources: Vec<String>,
    pub has_file: fn(&Path) -> bool,
}

#[derive(PartialEq)]
enum Sharing {
    Shared,
    /// Never written. It is read where this PC has the file or device that it names.
    WhereFound,
    /// Neither written nor read.
    Private,
}

fn sharing(spec: &Spec) -> Sharing {
    match spec.kind {
        Kind::ModelFile | Kind::PictureFile | Kind::AudioSource | Kind::VideoSource => Sharing::WhereFound,
        // Among the texts are addresses, and what is stored by a file's path.
        Kind::Text | Kind::Folder | Kind::PropFile | Kind::FaceModelFile => Sharing::Private,
        // The port would start a server, and a prop's place would not suit the importer's prop.
        _ if spec.key == "relay_port" || spec.group == "Props" => Sharing::Private,
        Kind::Switch
        | Kind::Slider { .. }
        | Kind::Integer { .. }
        | Kind::Choice(_)
        | Kind::Color
        | Kind::Cue
        | Kind::Expression
        | Kind::Clip => Sharing::Shared,
    }
}

impl Default for ThisPc {
    /// Its disks, without OBS.
    fn default() -> Self {
        Self { audio_sources: Vec::new(), video_sources: Vec::new(), has_file: is_local_file }
    }
}

impl ThisPc {
    fn has(&self, kind: Kind, name: &str) -> bool {
        match kind {
            Kind::AudioSource => self.audio_sources.iter().any(|source| source == name),
            Kind::VideoSource => self.video_sources.iter().any(|source| source == name),
            _ => typed_path(name).is_some_and(|path| !is_network_path(&path) && (self.has_file)(&path)),
        }
    }
}

/// By its spelling alone: Windows would sign in to a stranger's server just to see whether the file is there.
fn is_network_path(path: &Path) -> bool {
    let spelling = path.to_string_lossy().trim_start().replace('\\', "/");
    match spelling.as_bytes() {
        [b'/', b'/', b'?', b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => spelling.contains("/.."),
        [b'/', b'/', ..] | [b'/', b'?', b'?', b'/', ..] => true,
        _ => false,
    }
}

/// A drive letter may stand for a share.
fn is_local_file(path: &Path) -> bool {
    path.is_file() && !path.canonicalize().is_ok_and(|real_path| is_network_path(&real_path))
}

pub fn export(settings: &Settings, path: &Path) -> Result<(), PresetError> {
    let shared = TABLE.iter().filter(|spec| sharing(spec) == Sharing::Shared);
    let settings = shared.map(|spec| (spec.key.to_owned(), spec.get(settings))).collect();
    let text = Versioned { version: FORMAT_VERSION, content: PresetFile { settings } }.text()?;
    Ok(files::write_atomically(path, text.as_bytes())?)
}

/// `current` with the preset applied, and the fields that were passed over. Fields that it lacks stay as they are.
pub fn import(current: &Settings, path: &Path, pc: &ThisPc) -> Result<(Settings, Vec<SettingError>), PresetError> {
    parse(current, &files::read(path, MAX_BYTES)?, pc)
}

/// As [`import`], from the file's content.
pub fn parse(current: &Settings, bytes: &[u8], pc: &ThisPc) -> Result<(Settings, Vec<SettingError>), PresetError> {
    let preset: PresetFile = versioned::parse(&files::text(bytes), FORMAT_VERSION)?;
    let picture = preset.settings.get("picture_path").and_then(Value::as_str);
    let brings_picture = picture.is_some_and(|path| pc.has(Kind::PictureFile, path));

    let mut settings = current.clone();
    let mut skipped = Vec::new();
    for (key, value) in &preset.settings {
        if let Some(spec) = TABLE.iter().find(|spec| spec.key == key) {
            match (sharing(spec), value.as_str()) {
                (Sharing::Private, _) => continue,
                (Sharing::WhereFound, Some("")) if brings_picture && PICTURE_COMPANIONS.contains(&spec.key) => {}
                (Sharing::WhereFound, Some(name)) if name.is_empty() || *value == spec.get(current) => continue,
                (Sharing::WhereFound, Some(name)) if !pc.has(spec.kind, name) => {
                    skipped.push(SettingError::NotOnThisPc { key: spec.key, name: name.into() });
                    continue;
                }
                _ => {}
            }
        }
        if let Err(problem) = settings.set(key, value) {
            skipped.push(problem);
        }
    }
    Ok((setups::imposed(current, settings), skipped))
}

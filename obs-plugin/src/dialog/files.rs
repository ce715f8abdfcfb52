//! The dialog's buttons that write and read files: presets, and a picture's rig.

use crate::obs::source_names;
use crate::settings_data;
use crate::source::Source;
use ceetuber::avatars::picture::rig::boxes::Boxes;
use ceetuber::base::files::typed_path;
use ceetuber::base::text::Message;
use ceetuber::settings::{Settings, preset};
use std::path::PathBuf;

pub type Outcome = Result<Message, Message>;
pub type Job = fn(&Source, &Request) -> Outcome;

/// How things stood when the button was pressed.
pub struct Request {
    settings: Settings,
    path: PathBuf,
}

impl Request {
    pub fn new(source: &Source, path_key: &str) -> Result<Self, Message> {
        let path = source.handle.with_data(|data| typed_path(data.get(path_key)?.as_str()?));
        Ok(Self { settings: source.settings(), path: path.ok_or(Message::new("preset.no_path"))? })
    }
}

pub fn failed(cause: impl std::fmt::Display) -> Message {
    Message::new("preset.failed").with("cause", cause)
}

pub fn export_preset(_: &Source, request: &Request) -> Outcome {
    preset::export(&request.settings, &request.path).map_err(failed)?;
    Ok(Message::new("preset.exported").with("path", request.path.display()))
}

pub fn import_preset(source: &Source, request: &Request) -> Outcome {
    let sources = source_names::<Source>();
    let pc =
        preset::ThisPc { audio_sources: sources.with_sound, video_sources: sources.with_picture, ..Default::default() };
    let (settings, skipped) =
        preset::import(&source.with_switched(&request.settings), &request.path, &pc).map_err(failed)?;
    source.handle.with_data(|data| settings_data::write_changes(data, &request.settings, &settings));
    source.handle.request_update();
    let skipped: Vec<_> = skipped.iter().take(5).map(ToString::to_string).collect();
    Ok(Message::new(if skipped.is_empty() { "preset.imported" } else { "preset.imported_partly" })
        .with("skipped", skipped.join("; ")))
}

pub fn export_rig(source: &Source, request: &Request) -> Outcome {
    let boxes = source.snapshot(&request.settings).avatar.boxes.ok_or(Message::new("status.no_picture"))?;
    boxes.write(&request.path).map_err(failed)?;
    Ok(Message::new("preset.exported").with("path", request.path.display()))
}

pub fn import_rig(source: &Source, request: &Request) -> Outcome {
    source.store_boxes(Some(Boxes::read(&request.path).map_err(failed)?)).map_err(failed)?;
    Ok(Message::new("status.rig_imported"))
}

pub fn reset_rig(source: &Source) -> Outcome {
    source.store_boxes(None).map_err(failed)?;
    Ok(Message::new("status.rig_reset"))
}

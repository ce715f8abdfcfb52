//! The dialog's buttons that write and read files: presets, and a picture's rig.

use crate::obs::data::Layer;
use crate::source::Source;
use ceetuber::avatars::picture::boxes::Boxes;
use ceetuber::settings::{Settings, preset};
use ceetuber::text::Message;
use std::path::PathBuf;

pub type Outcome = Result<Message, Message>;

fn settings_and_path(source: &Source, key: &str) -> Result<(Settings, PathBuf), Message> {
    source.handle.with_data(|data| {
        let path = data.get(key).and_then(|path| path.as_str().filter(|path| !path.is_empty()).map(PathBuf::from));
        Ok((data.settings(), path.ok_or(Message::new("preset.no_path"))?))
    })
}

pub fn failed(cause: impl std::fmt::Display) -> Message {
    Message::new("preset.failed").with("cause", cause)
}

pub fn export_preset(source: &Source) -> Outcome {
    let (settings, path) = settings_and_path(source, "export_path")?;
    preset::export(&settings, &path).map_err(failed)?;
    Ok(Message::new("preset.exported").with("path", path.display()))
}

pub fn import_preset(source: &Source) -> Outcome {
    let (current, path) = settings_and_path(source, "import_path")?;
    let (settings, skipped) = preset::import(&current, &path).map_err(failed)?;
    source.handle.with_data(|data| data.write_settings(&settings, Layer::Stored));
    source.handle.request_update();
    let skipped: Vec<_> = skipped.iter().take(5).map(ToString::to_string).collect();
    Ok(Message::new(if skipped.is_empty() { "preset.imported" } else { "preset.imported_partly" })
        .with("skipped", skipped.join("; ")))
}

pub fn export_rig(source: &Source) -> Outcome {
    let (settings, path) = settings_and_path(source, "rig_export_path")?;
    let boxes = source.report(&settings).boxes.ok_or(Message::new("status.no_picture"))?;
    boxes.write(&path).map_err(failed)?;
    Ok(Message::new("preset.exported").with("path", path.display()))
}

pub fn import_rig(source: &Source) -> Outcome {
    let (_, path) = settings_and_path(source, "rig_import_path")?;
    source.store_boxes(Some(Boxes::read(&path).map_err(failed)?)).map_err(failed)?;
    Ok(Message::new("status.rig_imported"))
}

pub fn reset_rig(source: &Source) -> Outcome {
    source.store_boxes(None).map_err(failed)?;
    Ok(Message::new("status.rig_reset"))
}

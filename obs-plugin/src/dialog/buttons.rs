//! What the dialog's buttons do.

use super::files::{self, Outcome};
use crate::obs::locale::say;
use crate::obs::properties::{Properties, Tone};
use crate::obs::weak::WeakSource;
use crate::source::Source;
use ceetuber::base::{faults, worker};
use ceetuber::engine::command::{AvatarCommand, Command};
use ceetuber::puppet::cues::Switch;
use ceetuber::settings::{Kind, Spec, TABLE};
use std::sync::Arc;

/// Each is known to OBS and to scripts by its name in snake case.
#[derive(Clone, Copy, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Button {
    Center,
    ReleasePhone,
    RefreshStatus,
    LearnFace,
    ForgetFace,
    NewFace,
    TryCue,
    Clear,
    Throw,
    CorrectLayer,
    EditRig,
    ResetRig,
    ExportRig,
    ImportRig,
    ExportPreset,
    ImportPreset,
}

/// The button that empties a file's setting, which OBS's own control cannot do.
pub fn remover_of(spec: &Spec) -> Option<String> {
    matches!(spec.kind, Kind::PictureFile | Kind::PropFile | Kind::FaceModelFile | Kind::Folder)
        .then(|| format!("remove_{}", spec.key))
}

/// Returns whether OBS should lay the dialog out again.
pub fn press(source: &Arc<Source>, dialog: &Properties, button: &str) -> bool {
    if let Some(spec) = TABLE.iter().find(|spec| remover_of(spec).as_deref() == Some(button)) {
        source.store(spec.key, "".into());
    } else if let Ok(button) = button.parse() {
        act(source, dialog, button);
    }
    super::refresh(dialog, Some(source), &source.settings());
    true
}

fn act(source: &Arc<Source>, dialog: &Properties, button: Button) {
    let command = |command| {
        source.send(command);
        source.await_commands();
    };
    let file_job = |notice, path_key, job| run_file_job(source, dialog, notice, path_key, job);
    match button {
        Button::Center => command(Command::Center),
        Button::ReleasePhone => command(Command::ReleasePhone),
        Button::LearnFace => command(Command::LearnFace),
        Button::ForgetFace => command(Command::SetRanges(Default::default())),
        Button::EditRig => command(Command::EditRig(Switch::Toggle)),
        Button::CorrectLayer => tell(source, Some((dialog, "layer_result")), super::layers::correct(source)),
        Button::TryCue => {
            command(
                AvatarCommand::Cue { name: super::cues::to_try(source), switch: Switch::Toggle, seconds: None }.into(),
            );
        }
        Button::Clear => command(AvatarCommand::Clear.into()),
        Button::Throw => command(AvatarCommand::Throw { item: None, count: 1 }.into()),
        Button::RefreshStatus => {}
        Button::NewFace => source.store("sketch_seed", fastrand::u32(..1_000_000).into()),
        Button::ResetRig => tell(source, Some((dialog, "rig_result")), files::reset_rig(source)),
        Button::ExportRig => file_job("rig_result", "rig_export_path", files::export_rig),
        Button::ImportRig => file_job("rig_result", "rig_import_path", files::import_rig),
        Button::ExportPreset => file_job("preset_result", "export_path", files::export_preset),
        Button::ImportPreset => file_job("preset_result", "import_path", files::import_preset),
    }
}

/// On the graphics thread the job is handed to a worker, and its outcome is told in the log alone.
fn run_file_job(source: &Arc<Source>, dialog: &Properties, notice: &str, path_key: &str, job: files::Job) {
    let request = match files::Request::new(source, path_key) {
        Ok(request) => request,
        Err(message) => return tell(source, Some((dialog, notice)), Err(message)),
    };
    if crate::obs::may_wait() {
        return tell(source, Some((dialog, notice)), job(source, &request));
    }
    let (owner, source) = (WeakSource::new(source.handle), Arc::downgrade(source));
    worker::run_once("files", move || {
        faults::stall("slow file");
        owner.with(|_| {
            if let Some(source) = source.upgrade() {
                tell(&source, None, job(&source, &request));
            }
        });
    });
}

fn tell(source: &Source, notice: Option<(&Properties, &str)>, outcome: Outcome) {
    let (message, tone) = match outcome {
        Ok(message) => (message, Tone::Plain),
        Err(message) => (message, Tone::Error),
    };
    log::info!("{}: {message}", source.handle.name());
    if let Some((dialog, key)) = notice {
        dialog.find(key).set_lines(&[say(&message)], tone);
    }
}

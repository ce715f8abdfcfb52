//! The properties dialog, made from the settings table.
//!
//! It is only ever rebuilt in answer to the user. Rebuilding it from a timer crashes OBS if a file picker is open.

mod buttons;
mod cues;
mod files;
mod layers;
mod notices;

use crate::obs::locale::{say, word};
use crate::obs::properties::{FileUse, Properties, Tone};
use crate::obs::source_names;
use crate::source::{Source, camera};
use buttons::Button;
pub use buttons::press;
use ceetuber::base::text::Message;
use ceetuber::settings::{Abilities, AvatarKind, BodyInput, InputKind, Kind, Settings, Spec, TABLE};

fn groups() -> impl Iterator<Item = &'static [Spec]> {
    TABLE.chunk_by(|a, b| a.group == b.group)
}

/// `source` is `None` when OBS asks about the kind of source.
pub fn build(source: Option<&Source>) -> Properties {
    let dialog = Properties::new();
    dialog.notice("problems");
    dialog.notice("status");
    for button in [Button::Center, Button::ReleasePhone, Button::RefreshStatus] {
        add_button(&dialog, button);
    }
    for specs in groups() {
        let group = Properties::new();
        if specs[0].group == "Cues" {
            cues::add_trying(&group);
        }
        if specs[0].group == "Face" {
            add_button(&group, Button::LearnFace);
            add_button(&group, Button::ForgetFace);
            group.notice("learning");
        }
        for spec in specs {
            add_control(&group, spec, source);
        }
        dialog.group(specs[0].group, &say(&specs[0].group_label()), group);
        if specs[0].group == "Avatar" {
            dialog.group("Layers", &word("group.layers"), layers::group()).set_visible(false);
            dialog.group("Rig", &word("group.rig"), rig_group());
        }
    }
    let presets = Properties::new();
    add_file_buttons(&presets, "", [Button::ExportPreset, Button::ImportPreset]);
    presets.notice("preset_result");
    dialog.group("Presets", &word("group.presets"), presets);
    dialog.notice("translation_note");
    let note = word("translation_note");
    if !note.is_empty() {
        dialog.find("translation_note").set_lines(&[note], Tone::Plain);
    }
    refresh(&dialog, source, &source.map(Source::settings).unwrap_or_default());
    dialog
}

fn rig_group() -> Properties {
    let group = Properties::new();
    group.notice("rig_advice");
    add_button(&group, Button::EditRig);
    add_button(&group, Button::ResetRig);
    add_file_buttons(&group, "rig_", [Button::ExportRig, Button::ImportRig]);
    group.notice("rig_result");
    group
}

fn tooltip(key: &str) -> String {
    say(&Message::new(format!("{key}.tip")))
}

/// A file to write and one to read, each with its button.
fn add_file_buttons(group: &Properties, path_prefix: &str, [export, import]: [Button; 2]) {
    for (path, file_use, button) in [("export_path", FileUse::Save, export), ("import_path", FileUse::Open, import)] {
        group
            .file(&format!("{path_prefix}{path}"), &word(path), file_use, "JSON (*.json)")
            .with_tooltip(&tooltip(path));
        add_button(group, button);
    }
}

fn add_button(properties: &Properties, button: Button) {
    let key = button.into();
    properties.button::<Source>(key, &word(key)).with_tooltip(&tooltip(key));
}

fn add_control(group: &Properties, spec: &Spec, source: Option<&Source>) {
    let (key, label) = (spec.key, &say(&spec.label()));
    let control = match spec.kind {
        Kind::Switch => group.switch(key, label),
        Kind::Slider { min, max, step, unit } => group.slider(key, label, [min, max, step], unit.suffix()),
        Kind::Integer { min, max, unit } => group.integer(key, label, [min, max], unit.suffix()),
        Kind::Choice(names) => {
            group.list(key, label).set_items(names.iter().map(|name| (say(&spec.choice_label(name)), name.to_string())))
        }
        Kind::Color => group.color(key, label),
        Kind::Text => group.text(key, label),
        Kind::ModelFile => group.file(key, label, FileUse::Open, &word("model_path.filter")),
        Kind::PictureFile if key == "picture_path" => {
            group.file(key, label, FileUse::Open, &word("picture_path.filter"))
        }
        Kind::PictureFile => group.file(key, label, FileUse::Open, &word("talking_path.filter")),
        Kind::PropFile => group.file(key, label, FileUse::Open, &word("prop_n_path.filter")),
        Kind::FaceModelFile => group.file(key, label, FileUse::Open, &word("face_model_path.filter")),
        Kind::Folder => group.file(key, label, FileUse::Folder, ""),
        Kind::AudioSource | Kind::VideoSource | Kind::Cue | Kind::Expression | Kind::Clip => group.list(key, label),
    };
    if matches!(spec.kind, Kind::ModelFile) {
        group.notice("credit");
    }
    if spec.key == "tuned_part" {
        group.notice("range_seen");
    }
    if let Some(button) = buttons::remover_of(spec) {
        group.button::<Source>(&button, &word("remove_file"));
    }
    if spec.key == "sketch_seed" {
        add_button(group, Button::NewFace);
    }
    control.with_tooltip(&say(&spec.tooltip()));
    if spec.affects_others() {
        control.affects_layout(source);
    }
}

/// Brings what is shown up to date: the controls that apply, the lists, and the status.
pub fn refresh(dialog: &Properties, source: Option<&Source>, settings: &Settings) {
    let snapshot = source.map(|source| source.snapshot(settings));
    // Another avatar has brought its own slots and props by now.
    let settings = &source.map_or_else(|| settings.clone(), Source::settings);
    show_what_applies(dialog, settings, snapshot.as_ref().map(|snapshot| snapshot.abilities).unwrap_or_default());
    let sources = source_names::<Source>();
    let no_microphone =
        if settings.input == InputKind::Microphone { "microphone_source.usual" } else { "microphone_source.none" };
    let microphones = sources.with_sound.into_iter().map(|name| (name.clone(), name));
    dialog.find("microphone_source").set_items(names_to_choose(
        word(no_microphone),
        microphones,
        &settings.microphone_source,
    ));
    dialog.find("webcam_source").set_items(webcams_to_choose(settings, sources.with_picture));
    if let Some(snapshot) = &snapshot {
        dialog.find("edit_rig").set_label(&word(if snapshot.is_editing_rig { "edit_rig.stop" } else { "edit_rig" }));
        dialog.find("forget_face").set_visible(settings.tracks_face() && !snapshot.calibration.full_weights.is_empty());
        cues::refresh(dialog, snapshot, settings, &source.map(cues::to_try).unwrap_or_default());
        notices::refresh(dialog, snapshot, settings);
        if let Some(source) = source {
            layers::refresh(dialog, source, snapshot);
        }
    }
}

fn show_what_applies(dialog: &Properties, settings: &Settings, abilities: Abilities) {
    for specs in groups() {
        for spec in specs {
            let applies = spec.applies(settings, abilities);
            dialog.find(spec.key).set_visible(applies);
            if let Some(button) = buttons::remover_of(spec) {
                dialog.find(&button).set_visible(applies && spec.get(settings) != "");
            }
        }
        dialog.find(specs[0].group).set_visible(specs.iter().any(|spec| spec.applies(settings, abilities)));
    }
    let has_vmc_body = settings.body_in_use() == BodyInput::Vmc;
    dialog.find("center").set_visible(settings.tracks_face() || has_vmc_body);
    dialog.find("release_phone").set_visible(settings.input == InputKind::Phone || has_vmc_body);
    dialog.find("learn_face").set_visible(settings.tracks_face());
    dialog.find("new_face").set_visible(settings.avatar == AvatarKind::Sketch);
    dialog.find("Rig").set_visible(settings.avatar == AvatarKind::Picture);
}

/// The cameras themselves come first, as nothing can show those by mistake.
fn webcams_to_choose(settings: &Settings, sources: Vec<String>) -> Vec<(String, String)> {
    let (stored, label) =
        (&settings.webcam_source, |key: &'static str, name: &str| say(&Message::new(key).with("name", name)));
    let devices = if settings.uses_webcam() { camera::devices() } else { Vec::new() };
    let mut items: Vec<_> =
        devices.into_iter().map(|device| (device.name, [camera::DEVICE_PREFIX, &device.id].concat())).collect();
    if let Some(id) = stored.strip_prefix(camera::DEVICE_PREFIX)
        && items.iter().all(|(_, value)| value != stored)
    {
        // On Windows an id is the camera's name, a colon and its path.
        items.push((label("list.absent", id.split(':').next().unwrap_or(id)), stored.clone()));
    }
    items.extend(sources.into_iter().map(|name| (label("webcam_source.shared", &name), name)));
    names_to_choose(word("microphone_source.none"), items.into_iter(), stored)
}

/// `names` come with their labels. The stored name is listed even while it is not there: OBS would otherwise replace it with the first item.
fn names_to_choose(
    label_of_none: String,
    names: impl Iterator<Item = (String, String)>,
    stored: &str,
) -> Vec<(String, String)> {
    let mut items = vec![(label_of_none, String::new())];
    items.extend(names);
    if items.iter().all(|(_, name)| name != stored) {
        items.push((say(&Message::new("list.absent").with("name", stored)), stored.to_owned()));
    }
    items
}

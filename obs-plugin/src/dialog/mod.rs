//! The properties dialog, made from the settings table.
//!
//! It is only ever rebuilt in answer to the user. Rebuilding it from a timer crashes OBS if a file picker is open.

mod files;

use crate::actions::Action;
use crate::obs::locale::{say, word};
use crate::obs::properties::{FileUse, Properties, Tone};
use crate::obs::{is_putting_out, source_names};
use crate::source::Source;
use ceetuber::settings::{AvatarKind, BodyInput, InputKind, Kind, Settings, Spec, TABLE};
use ceetuber::status::where_to_send;
use ceetuber::text::Message;

fn groups() -> impl Iterator<Item = &'static [Spec]> {
    TABLE.chunk_by(|a, b| a.group == b.group)
}

/// `source` is `None` when OBS asks about the kind of source.
pub fn build(source: Option<&Source>) -> Properties {
    let dialog = Properties::new();
    dialog.notice("problems");
    dialog.notice("status");
    ["center", "release_phone", "refresh_status"].into_iter().for_each(|key| add_button(&dialog, key));
    for specs in groups() {
        let group = Properties::new();
        specs.iter().for_each(|spec| add_control(&group, spec, source));
        dialog.group(specs[0].group, &say(&specs[0].group_label()), group);
        if specs[0].group == "Avatar" {
            let rig = Properties::new();
            rig.notice("rig_advice");
            ["edit_rig", "reset_rig"].into_iter().for_each(|key| add_button(&rig, key));
            add_file_buttons(&rig, "rig", "rig_");
            dialog.group("Rig", &word("group.rig"), rig);
        }
    }
    let presets = Properties::new();
    add_file_buttons(&presets, "preset", "");
    dialog.group("Presets", &word("group.presets"), presets);
    dialog.notice("translation_note");
    let note = Some(word("translation_note")).filter(|note| !note.is_empty());
    dialog.find("translation_note").set_lines(note.as_slice(), Tone::Plain);

    let settings = source.map(|source| source.handle.with_data(|data| data.settings())).unwrap_or_default();
    refresh(&dialog, source, &settings);
    dialog
}

fn tooltip(key: &str) -> String {
    say(&Message::new(format!("{key}.tip")))
}

/// A file to write and one to read, each with its button, and room for the outcome.
fn add_file_buttons(group: &Properties, kind: &str, path_prefix: &str) {
    for (verb, file_use) in [("export", FileUse::Save), ("import", FileUse::Open)] {
        let path = format!("{verb}_path");
        group
            .file(&format!("{path_prefix}{path}"), &word(&path), file_use, "JSON (*.json)")
            .with_tooltip(&tooltip(&path));
        add_button(group, &format!("{verb}_{kind}"));
    }
    group.notice(&format!("{kind}_result"));
}

fn add_button(properties: &Properties, key: &str) {
    properties.button(key, &word(key)).with_tooltip(&tooltip(key));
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
        Kind::PictureFile => group.file(key, label, FileUse::Open, &word("picture_path.filter")),
        Kind::AudioSource | Kind::VideoSource | Kind::Expression => group.list(key, label),
    };
    if matches!(spec.kind, Kind::ModelFile) {
        group.notice("credit");
    }
    if spec.key == "sketch_seed" {
        add_button(group, "new_face");
    }
    control.with_tooltip(&say(&spec.tooltip()));
    if spec.affects_others() {
        control.affects_layout(source);
    }
}

/// Brings what is shown up to date: the controls that apply, the lists, and the status.
pub fn refresh(dialog: &Properties, source: Option<&Source>, settings: &Settings) {
    for specs in groups() {
        specs.iter().for_each(|spec| dialog.find(spec.key).set_visible((spec.applies)(settings)));
        dialog.find(specs[0].group).set_visible(specs.iter().any(|spec| (spec.applies)(settings)));
    }
    let is_phone = settings.input == InputKind::Phone;
    let has_vmc_body = settings.body_in_use() == BodyInput::Vmc;
    let shown = [
        ("center", settings.tracks_face() || has_vmc_body),
        ("new_face", settings.avatar == AvatarKind::Sketch),
        ("release_phone", is_phone || has_vmc_body),
        ("Rig", settings.avatar == AvatarKind::Picture),
    ];
    shown.into_iter().for_each(|(key, is_shown)| dialog.find(key).set_visible(is_shown));
    let chosen = [("microphone_source", &settings.microphone_source), ("webcam_source", &settings.webcam_source)];
    for ((key, stored), names) in chosen.into_iter().zip(source_names()) {
        dialog.find(key).set_items(names_to_choose(word("microphone_source.none"), &names, stored));
    }

    let Some(source) = source else { return };
    let (report, is_editing) = (source.report(settings), source.is_editing());
    dialog.find("edit_rig").set_label(&word(if is_editing { "edit_rig.stop" } else { "edit_rig" }));
    let advice = [
        (report.are_boxes_guessed, "status.rig_guessed"),
        (is_editing, "status.editing"),
        (is_editing && is_putting_out(), "status.editing_on_air"),
    ];
    let advice = advice.into_iter().filter(|(applies, _)| *applies).map(|(_, key)| Message::new(key)).collect();
    for (slot, spec) in TABLE.iter().filter(|spec| matches!(spec.kind, Kind::Expression)).enumerate() {
        let usual = report.expressions.get(slot).map(|name| Message::new("expression_n.usual").with("name", name));
        let usual = say(&usual.unwrap_or(Message::new("expression_n.empty")));
        dialog.find(spec.key).set_items(names_to_choose(
            usual,
            &report.expressions,
            settings.expression_slots()[slot].0,
        ));
    }
    let mut problems = report.status.problems;
    let mut lines: Vec<_> = is_phone.then(|| where_to_send(settings.port)).into_iter().collect();
    if report.status.input.code() == "error" { &mut problems } else { &mut lines }.push(report.status.input.message());
    lines.extend(report.body);
    lines
        .extend((settings.avatar == AvatarKind::None && !settings.bloom).then(|| Message::new("status.nothing_shown")));
    lines.extend(report.is_loading.then(|| Message::new("status.loading")));
    let credit = report.credit.map(|credit| {
        let message = Message::new(if credit.author.is_empty() { "status.copyright" } else { "status.credit" });
        message.with("title", credit.title).with("author", credit.author).with("licence", credit.licence)
    });
    for (key, messages, tone) in [
        ("credit", Vec::from_iter(credit), Tone::Plain),
        ("rig_advice", advice, Tone::Plain),
        ("problems", problems, Tone::Error),
        ("status", lines, Tone::Plain),
    ] {
        dialog.find(key).set_lines(&messages.iter().map(say).collect::<Vec<_>>(), tone);
    }
}

/// The stored name is listed even while it is not there: OBS would otherwise replace it with the first item.
fn names_to_choose(label_of_none: String, names: &[String], stored: &str) -> Vec<(String, String)> {
    let is_absent = !stored.is_empty() && names.iter().all(|name| name != stored);
    let absent = is_absent.then(|| (say(&Message::new("list.absent").with("name", stored)), stored.to_owned()));
    [(label_of_none, String::new())]
        .into_iter()
        .chain(names.iter().map(|name| (name.clone(), name.clone())))
        .chain(absent)
        .collect()
}

/// Returns whether OBS should lay the dialog out again.
pub fn press(source: &Source, dialog: &Properties, button: &str) -> bool {
    let tell = |notice: &str, outcome: files::Outcome| {
        let (Ok(message) | Err(message)) = &outcome;
        log::info!("{}: {message}", source.handle.name());
        dialog.find(notice).set_lines(&[say(message)], if outcome.is_ok() { Tone::Plain } else { Tone::Error });
    };
    match button {
        "center" => source.act(Action::Center, true),
        "release_phone" => source.act(Action::ReleasePhone, true),
        "new_face" => source.store("sketch_seed", fastrand::u32(..1_000_000).into()),
        "edit_rig" => source.editor.lock().is_on ^= true,
        "export_preset" => tell("preset_result", files::export_preset(source)),
        "import_preset" => tell("preset_result", files::import_preset(source)),
        "export_rig" => tell("rig_result", files::export_rig(source)),
        "import_rig" => tell("rig_result", files::import_rig(source)),
        "reset_rig" => tell("rig_result", files::reset_rig(source)),
        _ => {}
    }
    refresh(dialog, Some(source), &source.handle.with_data(|data| data.settings()));
    true
}

//! The properties dialog, made from the settings table.
//!
//! It is only ever rebuilt in answer to the user. Rebuilding it from a timer crashes OBS if a file picker is open.

use crate::obs::audio;
use crate::obs::data::Layer;
use crate::obs::locale::{say, word};
use crate::obs::properties::{FileUse, Properties, Tone};
use crate::source::{Action, Source};
use ceetuber::settings::{InputKind, Kind, Settings, Spec, TABLE, preset};
use ceetuber::status::where_to_send;
use ceetuber::text::Message;
use std::path::PathBuf;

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
    }

    let presets = Properties::new();
    for (path, file_use, button) in
        [("export_path", FileUse::Save, "export_preset"), ("import_path", FileUse::Open, "import_preset")]
    {
        presets.file(path, &word(path), file_use, &word("preset.filter")).with_tooltip(&tooltip(path));
        add_button(&presets, button);
    }
    presets.notice("preset_result");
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

fn add_button(properties: &Properties, key: &'static str) {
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
        Kind::AudioSource | Kind::Expression => group.list(key, label),
    };
    if matches!(spec.kind, Kind::ModelFile) {
        group.notice("credit");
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
    ["center", "release_phone"].into_iter().for_each(|button| dialog.find(button).set_visible(is_phone));
    let microphones =
        names_to_choose(word("microphone_source.none"), &audio::source_names(), &settings.microphone_source);
    dialog.find("microphone_source").set_items(microphones);

    let Some(report) = source.map(|source| source.report(settings)) else { return };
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
    lines.extend(report.is_loading.then(|| Message::new("status.loading")));
    let credit = report.credit.map(|credit| {
        let message = Message::new(if credit.author.is_empty() { "status.copyright" } else { "status.credit" });
        message.with("title", credit.title).with("author", credit.author).with("licence", credit.licence)
    });
    for (key, messages, tone) in [
        ("credit", Vec::from_iter(credit), Tone::Plain),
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
    match button {
        "center" => source.act(Action::Center, true),
        "release_phone" => source.act(Action::ReleasePhone, true),
        "export_preset" | "import_preset" => {
            let result = if button == "export_preset" { export(source) } else { import(source) };
            let (Ok(message) | Err(message)) = &result;
            log::info!("{}: {message}", source.handle.name());
            dialog
                .find("preset_result")
                .set_lines(&[say(message)], if result.is_ok() { Tone::Plain } else { Tone::Error });
        }
        _ => {}
    }
    refresh(dialog, Some(source), &source.handle.with_data(|data| data.settings()));
    true
}

fn settings_and_path(source: &Source, key: &str) -> Result<(Settings, PathBuf), Message> {
    source.handle.with_data(|data| {
        let path = data.get(key).and_then(|path| path.as_str().filter(|path| !path.is_empty()).map(PathBuf::from));
        Ok((data.settings(), path.ok_or(Message::new("preset.no_path"))?))
    })
}

fn failed(cause: preset::PresetError) -> Message {
    Message::new("preset.failed").with("cause", cause)
}

fn export(source: &Source) -> Result<Message, Message> {
    let (settings, path) = settings_and_path(source, "export_path")?;
    preset::export(&settings, &path).map_err(failed)?;
    Ok(Message::new("preset.exported").with("path", path.display()))
}

fn import(source: &Source) -> Result<Message, Message> {
    let (current, path) = settings_and_path(source, "import_path")?;
    let (settings, skipped) = preset::import(&current, &path).map_err(failed)?;
    source.handle.with_data(|data| data.write_settings(&settings, Layer::Stored));
    source.handle.request_update();
    let skipped: Vec<_> = skipped.iter().take(5).map(ToString::to_string).collect();
    Ok(Message::new(if skipped.is_empty() { "preset.imported" } else { "preset.imported_partly" })
        .with("skipped", skipped.join("; ")))
}

//! The dialog's lists of cues, and the buttons that try them.

use super::buttons::Button;
use super::{add_button, names_to_choose, tooltip};
use crate::obs::locale::{say, word};
use crate::obs::properties::{Properties, Tone};
use crate::source::{Snapshot, Source};
use ceetuber::base::text::Message;
use ceetuber::puppet::cues::{CueKind, Listed};
use ceetuber::settings::{Kind, Settings, TABLE};

const TO_TRY: &str = "cue_to_try";

pub fn add_trying(group: &Properties) {
    group.list(TO_TRY, &word(TO_TRY)).with_tooltip(&tooltip(TO_TRY));
    for button in [Button::TryCue, Button::Clear, Button::Throw] {
        add_button(group, button);
    }
    group.notice("cues_on");
}

pub fn to_try(source: &Source) -> String {
    source.chosen(TO_TRY)
}

fn label(cue: &Listed) -> String {
    say(&Message::new(format!("cue.{}", <&str>::from(cue.kind))).with("name", &cue.name))
}

pub fn refresh(dialog: &Properties, snapshot: &Snapshot, settings: &Settings, to_try: &str) {
    let listed = &snapshot.cues.listed;
    let all = || listed.iter().map(|cue| (label(cue), cue.name.clone()));
    let of_kind =
        |kind| listed.iter().filter(move |cue| cue.kind == kind).map(|cue| (cue.name.clone(), cue.name.clone()));
    let none = || word("expression_n.empty");
    for spec in TABLE.iter().filter(|spec| matches!(spec.kind, Kind::Cue | Kind::Expression | Kind::Clip)) {
        let stored = spec.get(settings);
        let stored = stored.as_str().unwrap_or_default();
        dialog.find(spec.key).set_items(match spec.kind {
            Kind::Expression => names_to_choose(none(), of_kind(CueKind::Expression), stored),
            Kind::Clip => names_to_choose(none(), of_kind(CueKind::Clip), stored),
            _ => {
                let usual = of_kind(CueKind::Expression).nth(spec.index);
                let usual =
                    usual.map_or_else(none, |(name, _)| say(&Message::new("expression_n.usual").with("name", name)));
                names_to_choose(usual, all(), stored)
            }
        });
    }
    dialog.find(TO_TRY).set_items(names_to_choose(none(), all(), to_try));

    let on: Vec<_> = listed
        .iter()
        .filter(|cue| cue.on && matches!(cue.kind, CueKind::Expression | CueKind::Part))
        .map(label)
        .collect();
    let line = (!on.is_empty()).then(|| say(&Message::new("status.cues_on").with("names", on.join(", "))));
    dialog.find("cues_on").set_lines(line.as_slice(), Tone::Plain);
}

//! Writes `docs/settings.md` from the table.

use super::{Settings, TABLE};

pub fn markdown() -> String {
    let defaults = Settings::default();
    let mut page = String::from(
        "# Settings\n\n\
         The dialog shows only the settings that apply. The key is the name for `--set`, presets and obs-websocket.\n\
         A number out of range is clamped, and a value of the wrong type reads as the default.\n\
         Slots and states 2 to 16, props 2 to 8 and parts of the face 2 to 7 have the settings of the first, with their own number in the key.\n\
         `ceetuber settings` prints this page from the settings table.\n",
    );
    for group in TABLE.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {}\n\n", group[0].group_label());
        page += "| Setting | Key | Values | Default | What it does |\n|---|---|---|---|---|\n";
        for spec in group.iter().filter(|spec| spec.index == 0) {
            let (label, values, default) = (spec.label(), spec.kind.describe(), spec.get(&defaults));
            page += &format!("| {label} | `{}` | {values} | `{default}` | {} |\n", spec.key, spec.tooltip());
        }
    }
    page
}

//! What `ceetuber inspect` says of a drawn avatar.

use super::{Rows, Sections, listed};
use ceetuber::avatars::picture::layers::LayerReport;
use ceetuber::avatars::picture::rig::Sureness;
use ceetuber::avatars::picture::{Drawing, Portrait};
use ceetuber::puppet::Puppet;
use ceetuber::puppet::cues::CueKind;

pub fn sections(drawing: &Drawing, puppet: &Puppet) -> Sections {
    let Some(Portrait { layout, facts, .. }) = puppet.deformer_as() else { return Vec::new() };
    let face = match facts.sureness {
        Sureness::Given => "where its rig or its layers say".into(),
        Sureness::Found(confidence) if facts.sureness.is_enough() => {
            format!("found, with a confidence of {:.0} %", 100.0 * confidence)
        }
        Sureness::Found(_) => "not found, so nothing is painted on it".into(),
        Sureness::NotSought => "not needed".into(),
    };
    let cues = puppet.cues.list();
    let expressions = cues.iter().filter(|cue| cue.kind == CueKind::Expression).map(|cue| &*cue.name);
    let found = vec![
        ("Size", format!("{} by {} pixels, as it is kept", layout.size.x, layout.size.y)),
        ("Face", face),
        ("Cues", listed(expressions.collect())),
    ];
    let mut sections = vec![("Found", found)];
    if !facts.layers.is_empty() {
        sections.push(("Layers", facts.layers.iter().map(layer).collect()));
    } else if facts.sureness != Sureness::NotSought {
        sections.push(("Pictures", pictures(drawing)));
    }
    sections.push(("Ignored", facts.notes.iter().map(|note| ("Note", note.to_string())).collect()));
    sections
}

fn layer(report: &LayerReport) -> (&'static str, String) {
    let label = report.role.map_or(if report.is_group { "group" } else { "shading" }, Into::into);
    (label, format!("{}{}", report.path, if report.is_cue { " (hidden: a cue)" } else { "" }))
}

fn pictures(drawing: &Drawing) -> Rows {
    let mut rows = Rows::new();
    for state in drawing.all_states().unwrap_or_default() {
        rows.extend((!state.name.is_empty()).then_some(("State", state.name)));
        for (label, path) in ["  silent", "  talking", "  blinking", "  both"].into_iter().zip(state.pictures) {
            rows.extend(path.map(|path| (label, path.display().to_string())));
        }
    }
    rows
}

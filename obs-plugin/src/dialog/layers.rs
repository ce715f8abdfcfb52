//! The dialog's account of what each layer of a picture was taken for, and the controls that correct it.

use super::buttons::Button;
use super::files::Outcome;
use super::{add_button, names_to_choose, tooltip};
use crate::obs::locale::{say, word};
use crate::obs::properties::{Properties, Tone};
use crate::source::{Snapshot, Source};
use ceetuber::avatars::picture::layers::LayerReport;
use ceetuber::avatars::picture::layers::roles::Role;
use ceetuber::base::text::Message;
use std::collections::BTreeMap;
use strum::VariantArray;

const LAYER: &str = "layer_to_correct";
const ROLE: &str = "layer_role";

/// On each line of the account. The list has them all.
const NAMES_SHOWN: usize = 6;

pub fn group() -> Properties {
    let group = Properties::new();
    group.notice("layers_found");
    group.list(LAYER, &word(LAYER)).with_tooltip(&tooltip(LAYER));
    let roles = Role::VARIANTS.iter().map(|role| (say(&role.words()), <&str>::from(role).to_owned()));
    let usual = (word("layer_role.usual"), String::new());
    group.list(ROLE, &word(ROLE)).with_tooltip(&tooltip(ROLE)).set_items([usual].into_iter().chain(roles));
    add_button(&group, Button::CorrectLayer);
    group.notice("layer_result");
    group
}

pub fn refresh(dialog: &Properties, source: &Source, snapshot: &Snapshot) {
    let facts = if snapshot.abilities.has_boxes { snapshot.avatar.picture.as_ref() } else { None };
    let layers = facts.map_or(&[][..], |facts| &facts.layers);
    dialog.find("Layers").set_visible(!layers.is_empty());

    let mut by_role: BTreeMap<Role, Vec<&str>> = BTreeMap::new();
    for layer in layers.iter().filter(|layer| !layer.is_group) {
        if let Some(role) = layer.role {
            by_role.entry(role).or_default().push(layer.path.rsplit('/').next().unwrap_or_default());
        }
    }
    let line = |(role, mut names): (Role, Vec<&str>)| {
        if names.len() > NAMES_SHOWN {
            names.splice(NAMES_SHOWN.., ["…"]);
        }
        say(&Message::new("layers.line").with("role", say(&role.words())).with("names", names.join(", ")))
    };
    let notes = facts.iter().flat_map(|facts| &facts.notes).map(say);
    dialog.find("layers_found").set_lines(&by_role.into_iter().map(line).chain(notes).collect::<Vec<_>>(), Tone::Plain);
    let items = layers.iter().map(|layer| (label(layer), layer.path.clone()));
    dialog.find(LAYER).set_items(names_to_choose(word("expression_n.empty"), items, &source.chosen(LAYER)));
}

fn label(layer: &LayerReport) -> String {
    let key = match (layer.is_corrected, layer.is_cue) {
        (true, _) => "layers.item_corrected",
        (false, true) => "layers.item_cue",
        (false, false) => "layers.item",
    };
    say(&Message::new(key).with("name", &layer.path).with("role", say(&layer.words())))
}

pub fn correct(source: &Source) -> Outcome {
    let layer = source.chosen(LAYER);
    if layer.is_empty() {
        return Err(Message::new("layers.none_chosen"));
    }
    source.store_role(&layer, source.chosen(ROLE).parse().ok()).map_err(super::files::failed)?;
    Ok(Message::new("layers.corrected").with("name", layer))
}

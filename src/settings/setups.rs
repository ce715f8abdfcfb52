//! Each avatar's own set-up: its slots, pose, framing, props and outfit. The settings hold that of the avatar in use,
//! and `avatar_setups` holds the others.

use super::{AvatarKind, Settings, Spec, TABLE};
use crate::base::files::typed_path;
use crate::base::versioned::{self, Versioned, VersionedError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const VERSION: u64 = 1;

/// Beyond this, the avatar that was used longest ago is forgotten.
const MAX_SETUPS: usize = 500;

/// The cues that were toggled away from how an avatar starts. `switched_cues` holds this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Switched {
    pub expressions: Vec<String>,
    /// Parts that are hidden, props that are put away, and a picture's costumes that are on.
    pub outfit: Vec<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Setups {
    /// The avatar that the other settings are for.
    current: String,
    /// The most recently used comes last.
    others: Vec<Setup>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Setup {
    avatar: String,
    /// Those that are not at their default.
    settings: Map<String, Value>,
}

fn parse<Stored: DeserializeOwned + Default>(text: &str) -> Result<Stored, VersionedError> {
    if text.is_empty() { Ok(Stored::default()) } else { versioned::parse(text, VERSION) }
}

fn text(content: &impl Serialize) -> String {
    serde_json::to_string(&Versioned { version: VERSION, content }).unwrap_or_default()
}

impl Switched {
    pub fn of(settings: &Settings) -> Self {
        parse(&settings.switched_cues).unwrap_or_default()
    }

    fn text(&self) -> String {
        if *self == Self::default() { String::new() } else { text(self) }
    }
}

/// What tells one avatar from another.
pub fn identity(settings: &Settings) -> String {
    let path = match settings.avatar {
        AvatarKind::Model => typed_path(&settings.model_path),
        AvatarKind::Picture => typed_path(&settings.picture_path).or(typed_path(&settings.picture_folder)),
        _ => None,
    };
    let kind = super::spec::to_value(&settings.avatar);
    // OBS's file dialog gives forward slashes on Windows too, and a script may not.
    format!("{}:{}", kind.as_str().unwrap_or_default(), path.unwrap_or_default().display()).replace('\\', "/")
}

fn own_specs() -> impl Iterator<Item = &'static Spec> {
    const KEYS: [&str; 9] = [
        "switched_cues",
        "rest_pose",
        "rest_clip",
        "default_expression",
        "framing",
        "turn",
        "zoom",
        "offset_x",
        "offset_y",
    ];
    TABLE
        .iter()
        .filter(|spec| KEYS.contains(&spec.key) || spec.words.starts_with("expression_n") || spec.group == "Props")
}

/// `after`, with the set-up of its avatar in the place of that of `before`. What was changed together with the avatar
/// stands, and an avatar that has not been used yet starts from the set-up of the last.
pub fn follow(before: &Settings, mut after: Settings) -> Settings {
    if let Some(setup) = put_away(before, &mut after) {
        let defaults = Settings::default();
        for spec in own_specs() {
            if spec.get(&after) == spec.get(before) || spec.key == "switched_cues" {
                spec.set(&mut after, setup.settings.get(spec.key).unwrap_or(&spec.get(&defaults)));
            }
        }
    }
    // Taken from `before`, as a dialog's Cancel brings back settings that lack what was toggled since OBS last saved.
    let new = identity(&after);
    if identity(before) != new
        && let Ok(known) = parse::<Setups>(&before.avatar_setups)
        && let Some(setup) = known.others.iter().find(|setup| setup.avatar == new)
    {
        after.switched_cues = setup.settings.get("switched_cues").and_then(Value::as_str).unwrap_or_default().into();
    }
    after
}

/// The same avatar as before, with one of its files found in another place.
pub fn relinked(settings: &Settings, file: &Spec, path: &str) -> Settings {
    let mut moved = settings.clone();
    file.set(&mut moved, &path.into());
    with_switched(&moved, &Switched::of(settings))
}

/// With `switched` in them, to be stored. They say whose it is, so that it holds when a dialog's Cancel brings them back.
pub fn with_switched(settings: &Settings, switched: &Switched) -> Settings {
    let mut settings = Settings { switched_cues: switched.text(), ..settings.clone() };
    if !settings.switched_cues.is_empty()
        && let Ok(setups) = parse(&settings.avatar_setups)
    {
        settings.avatar_setups = text(&Setups { current: identity(&settings), ..setups });
    }
    settings
}

/// For a preset, whose values stand whichever avatar it brings. It holds no props or outfit, so those are the avatar's.
pub(super) fn imposed(before: &Settings, preset: Settings) -> Settings {
    let mut after = follow(before, preset.clone());
    for spec in own_specs().filter(|spec| spec.group != "Props" && spec.key != "switched_cues") {
        spec.set(&mut after, &spec.get(&preset));
    }
    after
}

/// If the avatar has changed, stores the old one's set-up in `after`, and takes out the new one's.
fn put_away(before: &Settings, after: &mut Settings) -> Option<Setup> {
    let (old, new) = (identity(before), identity(after));
    // What a later release stored is left as it is.
    let mut setups: Setups = parse(&after.avatar_setups).ok()?;
    if old == new || setups.current == new {
        return None;
    }
    let switched = Switched { expressions: Vec::new(), ..Switched::of(before) };
    let (leaving, defaults) = (Settings { switched_cues: switched.text(), ..before.clone() }, Settings::default());
    let changed = own_specs().filter(|spec| spec.get(&leaving) != spec.get(&defaults));
    let settings = changed.map(|spec| (spec.key.to_owned(), spec.get(&leaving))).collect();

    let known = setups.others.iter().position(|setup| setup.avatar == new);
    let found = known.map(|index| setups.others.remove(index));
    setups.others.retain(|setup| setup.avatar != old);
    setups.others.push(Setup { avatar: old, settings });
    setups.others.drain(..setups.others.len().saturating_sub(MAX_SETUPS));
    setups.current = new;
    after.avatar_setups = text(&setups);
    after.switched_cues.clear();
    found
}

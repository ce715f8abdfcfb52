//! Cues: all that an avatar can switch on or play by name. Keys, pad buttons, bots and the command all end here.

pub mod acting;
mod motions;
mod outfit;

use crate::base::ramp;
use crate::base::text::are_alike;
use crate::model::character::Switching;
use crate::settings::setups::Switched;
use crate::settings::{KeyMode, RestPose, SLOTS, Settings};
use acting::Acting;
use motions::Motions;
pub use motions::{FittedClip, Motion};
pub use outfit::{Outfit, meshes_of};
use std::collections::HashMap;

/// How long a prop takes to come and go.
const PROP_SECONDS: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CueKind {
    Expression,
    Emote,
    Clip,
    /// It is hidden while its cue is on.
    Part,
    Prop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Switch {
    On,
    Off,
    #[default]
    Toggle,
}

/// A cue as bots and the dialog see it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Listed {
    pub name: String,
    pub kind: CueKind,
    pub on: bool,
}

pub enum Target {
    /// By its place among the face's.
    Expression {
        index: usize,
        is_emotion: bool,
        switching: Switching,
    },
    Motion(Motion),
    Part {
        primitives: Vec<usize>,
    },
    /// By its place in the settings.
    Prop(usize),
}

/// What will turn a cue off again.
#[derive(Clone, Copy, PartialEq)]
enum Until {
    Switched,
    /// The key of this slot comes up.
    Released(usize),
    SecondsPass(f32),
}

struct Cue {
    name: String,
    target: Target,
    /// `None` while it is off.
    until: Option<Until>,
    /// Of its fade, from 0 to 1.
    progress: f32,
}

#[derive(Default)]
pub struct Cues {
    cues: Vec<Cue>,
    /// For each name that came more than once. Counting from 2 each time would take minutes for thousands of them.
    last_numbers: HashMap<String, usize>,
    slots: [Option<usize>; SLOTS],
    default_expression: Option<usize>,
    motions: Motions,
    revision: u64,
}

/// The one that is named exactly so, or else one that is alike.
pub fn find<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    if name.trim().is_empty() {
        return None;
    }
    names.clone().position(|known| known == name).or_else(|| names.clone().position(|known| are_alike(known, name)))
}

impl Cue {
    fn kind(&self) -> CueKind {
        match self.target {
            Target::Expression { .. } => CueKind::Expression,
            Target::Motion(Motion::Emote(_)) => CueKind::Emote,
            Target::Motion(_) => CueKind::Clip,
            Target::Part { .. } => CueKind::Part,
            Target::Prop(_) => CueKind::Prop,
        }
    }

    fn is_emotion(&self) -> bool {
        matches!(self.target, Target::Expression { is_emotion: true, .. })
    }

    fn switching(&self) -> Switching {
        if let Target::Expression { switching, .. } = self.target { switching } else { Switching::default() }
    }

    fn replaces(&self, other: &Self) -> bool {
        (self.is_emotion() && other.is_emotion())
            || (self.is_motion() && other.is_motion())
            || self.switching().rivals & other.switching().rivals != 0
    }

    fn is_motion(&self) -> bool {
        matches!(self.target, Target::Motion(_))
    }
}

impl Cues {
    /// A name that is taken gets a number, except that the user's own clip takes a built-in emote's place.
    pub fn add(&mut self, name: &str, target: Target) {
        let is_prop = matches!(target, Target::Prop(_));
        let mut cue =
            Cue { name: name.into(), target, until: is_prop.then_some(Until::Switched), progress: is_prop.into() };
        if cue.kind() == CueKind::Clip {
            self.cues.retain(|known| known.kind() != CueKind::Emote || !are_alike(&known.name, name));
        }
        while self.cues.iter().any(|known| known.name == cue.name) {
            let number = self.last_numbers.entry(name.into()).or_insert(1);
            *number += 1;
            cue.name = format!("{name} {number}");
        }
        let place = self.cues.partition_point(|known| known.kind() <= cue.kind());
        self.cues.insert(place, cue);
    }

    pub fn list(&self) -> Vec<Listed> {
        self.cues
            .iter()
            .map(|cue| Listed { name: cue.name.clone(), kind: cue.kind(), on: cue.until.is_some() })
            .collect()
    }

    /// It changes whenever [`Self::list`] or [`Self::slot_names`] may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn slot_names(&self) -> [Option<String>; SLOTS] {
        self.slots.map(|cue| Some(self.cues[cue?].name.clone()))
    }

    pub fn expression_count(&self) -> usize {
        self.cues.partition_point(|cue| cue.kind() == CueKind::Expression)
    }

    /// What the prop with this place in the settings is called.
    pub fn prop_named(&self, name: &str) -> Option<usize> {
        if let Target::Prop(index) = self.cues[self.find(name)?].target { Some(index) } else { None }
    }

    fn find(&self, name: &str) -> Option<usize> {
        find(name, self.cues.iter().map(|cue| &*cue.name))
    }

    pub fn apply(&mut self, settings: &Settings) {
        let expressions = self.expression_count();
        self.slots = std::array::from_fn(|slot| match &*settings.slots[slot].cue {
            "" => (slot < expressions).then_some(slot),
            name => self.find(name),
        });
        self.default_expression = self.find(&settings.default_expression).filter(|cue| *cue < expressions);
        let resting = if settings.rest_pose == RestPose::Clip { self.find(&settings.rest_clip) } else { None };
        self.motions.rest_in(resting.and_then(|cue| match &self.cues[cue].target {
            Target::Motion(motion) if self.cues[cue].kind() == CueKind::Clip => Some((cue, motion.clone())),
            _ => None,
        }));
        self.revision += 1;
    }

    /// With `seconds`, an emote or a clip repeats for that long. Without, it plays once.
    pub fn switch(&mut self, name: &str, switch: Switch, seconds: Option<f32>) {
        if let Some(cue) = self.find(name) {
            self.switch_at(cue, switch, seconds.map(Until::SecondsPass));
        }
    }

    /// A slot's key went down or up.
    pub fn key(&mut self, slot: usize, is_down: bool, mode: KeyMode) {
        if !is_down {
            for cue in 0..self.cues.len() {
                if self.cues[cue].until == Some(Until::Released(slot)) {
                    self.turn_off(cue);
                }
            }
        } else if let Some(cue) = self.slots[slot] {
            match mode {
                KeyMode::Hold => self.switch_at(cue, Switch::On, Some(Until::Released(slot))),
                KeyMode::Toggle => self.switch_at(cue, Switch::Toggle, None),
            }
        }
    }

    /// A slot's key was pressed by a program, which may never let go of it.
    pub fn tap(&mut self, slot: usize, mode: KeyMode, hold_seconds: f32) {
        let Some(cue) = self.slots[slot] else { return };
        match mode {
            KeyMode::Hold if self.cues[cue].is_motion() => self.switch_at(cue, Switch::On, None),
            KeyMode::Hold => self.switch_at(cue, Switch::On, Some(Until::SecondsPass(hold_seconds))),
            KeyMode::Toggle => self.switch_at(cue, Switch::Toggle, None),
        }
    }

    /// Ends expressions, emotes and clips.
    pub fn clear(&mut self) {
        for cue in 0..self.cues.len() {
            if self.cues[cue].kind() < CueKind::Part && !self.cues[cue].switching().is_outfit {
                self.turn_off(cue);
            }
        }
    }

    fn switch_at(&mut self, index: usize, switch: Switch, until: Option<Until>) {
        let cue = &self.cues[index];
        if switch == Switch::Off || (switch == Switch::Toggle && cue.until.is_some()) {
            return self.turn_off(index);
        }
        for other in (0..self.cues.len()).filter(|other| *other != index) {
            if self.cues[index].replaces(&self.cues[other]) {
                self.turn_off(other);
            }
        }
        let cue = &mut self.cues[index];
        cue.until = Some(match &cue.target {
            Target::Motion(motion) => until.unwrap_or(Until::SecondsPass(motion.seconds())),
            _ => until.unwrap_or(Until::Switched),
        });
        if let Target::Motion(motion) = &cue.target {
            self.motions.play(index, motion, until.is_some());
        }
        self.revision += 1;
    }

    fn turn_off(&mut self, cue: usize) {
        if self.cues[cue].until.take().is_some() {
            self.motions.stop(cue);
            self.revision += 1;
        }
    }

    /// What stays until it is switched again, and so is worth storing.
    pub fn switched(&self) -> Switched {
        let mut switched = Switched::default();
        for cue in &self.cues {
            match (cue.kind(), cue.until == Some(Until::Switched)) {
                (CueKind::Expression, true) if cue.switching().is_outfit => switched.outfit.push(cue.name.clone()),
                (CueKind::Expression, true) => switched.expressions.push(cue.name.clone()),
                (CueKind::Part, true) | (CueKind::Prop, false) => switched.outfit.push(cue.name.clone()),
                _ => {}
            }
        }
        switched
    }

    /// Those that end by themselves, each with the seconds that it has left.
    pub fn timed(&self) -> impl Iterator<Item = (&str, f32)> {
        self.cues.iter().filter_map(|cue| match cue.until {
            Some(Until::SecondsPass(seconds)) => Some((&*cue.name, seconds)),
            _ => None,
        })
    }

    pub fn held_slots(&self) -> impl Iterator<Item = usize> {
        self.cues.iter().filter_map(|cue| if let Some(Until::Released(slot)) = cue.until { Some(slot) } else { None })
    }

    /// For an avatar that has just loaded, so nothing fades.
    pub fn restore(&mut self, switched: &Switched) {
        for cue in &mut self.cues {
            let is_on = match cue.kind() {
                CueKind::Expression if cue.switching().is_outfit => switched.outfit.contains(&cue.name),
                CueKind::Expression => switched.expressions.contains(&cue.name),
                CueKind::Part => switched.outfit.contains(&cue.name),
                CueKind::Prop => !switched.outfit.contains(&cue.name),
                CueKind::Emote | CueKind::Clip => continue,
            };
            cue.until = is_on.then_some(Until::Switched);
            cue.progress = is_on.into();
        }
        self.revision += 1;
    }

    pub fn has_emotion(&self) -> bool {
        self.cues.iter().any(|cue| cue.until.is_some() && cue.is_emotion())
    }

    /// Lets time pass, and says in `acting` what is to be shown.
    pub fn advance(&mut self, settings: &Settings, elapsed_seconds: f32, acting: &mut Acting) {
        acting.clear();
        self.motions.advance(elapsed_seconds, acting);
        let is_replaced = |usual: usize| {
            self.cues.iter().any(|cue| cue.until.is_some() && (cue.is_emotion() || cue.replaces(&self.cues[usual])))
        };
        let usual = self.default_expression.filter(|usual| !is_replaced(*usual));
        for index in 0..self.cues.len() {
            if let Some(Until::SecondsPass(seconds)) = &mut self.cues[index].until {
                *seconds -= elapsed_seconds;
                if *seconds <= 0.0 {
                    self.turn_off(index);
                }
            }
            let cue = &mut self.cues[index];
            let is_shown = cue.until.is_some() || usual == Some(index);
            if !is_shown && cue.progress == 0.0 {
                continue;
            }
            let mut fade = |seconds: f32| {
                let change = elapsed_seconds / seconds;
                cue.progress = (cue.progress + if is_shown { change } else { -change }).clamp(0.0, 1.0);
                ramp(0.0, 1.0, cue.progress)
            };
            match cue.target {
                Target::Expression { index, .. } => {
                    acting.expressions.push((index, fade(settings.expression_fade_ms.max(1.0) / 1000.0)));
                }
                Target::Prop(index) => acting.props[index] = fade(PROP_SECONDS),
                Target::Motion(_) | Target::Part { .. } => {}
            }
        }
    }

    fn hidden_primitives(&self) -> impl Iterator<Item = usize> {
        let hidden = self.cues.iter().flat_map(|cue| match &cue.target {
            Target::Part { primitives } if cue.until.is_some() => &primitives[..],
            _ => &[],
        });
        hidden.copied()
    }
}

//! What a layer can be taken for, and what its name says that it is.

use crate::avatars::picture::words::{Word, words};
use crate::base::text::Message;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The names are stored with a source, and `role.<name>` has the words for each.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Eye,
    EyeWhite,
    Iris,
    Lid,
    EyeShut,
    Brow,
    Mouth,
    MouthOpen,
    MouthA,
    MouthI,
    MouthU,
    MouthE,
    MouthO,
    /// A nose, a blush or glasses.
    Feature,
    Head,
    Ear,
    Headwear,
    /// Front or back, by its place among the layers.
    Hair,
    FrontHair,
    BackHair,
    Dangling,
    Body,
    /// Head and body in one.
    Figure,
    Backdrop,
    LeftOut,
}

/// The user's choices, by the paths of the layers.
pub type Corrections = BTreeMap<String, Role>;

pub const VOWELS: [Role; 5] = [Role::MouthA, Role::MouthI, Role::MouthU, Role::MouthE, Role::MouthO];

impl Role {
    pub fn words(self) -> Message {
        Message::new(format!("role.{}", <&str>::from(self)))
    }

    pub fn is_eye(self) -> bool {
        self <= Self::EyeShut
    }

    pub fn is_mouth(self) -> bool {
        (Self::Mouth..=Self::MouthO).contains(&self)
    }

    pub fn is_on_face(self) -> bool {
        self <= Self::Feature
    }

    /// It is shown by a blink or by speech, whether or not it is hidden in the file.
    pub fn is_alternative(self) -> bool {
        self == Self::EyeShut || (self.is_mouth() && self != Self::Mouth)
    }
}

/// `group` is the role of the group that it is in. `None` leaves it to where the layer lies.
pub fn of_name(name: &str, group: Option<Role>, is_hidden: bool) -> Option<Role> {
    let words = words(name);
    let has = |word| words.contains(&word);
    if has(Word::Pivot) || (has(Word::Draft) && is_hidden) {
        return Some(Role::LeftOut);
    }
    if let Some(group) = group.filter(|group| group.is_alternative() || *group == Role::LeftOut) {
        // A group named for blinking or talking may hold all the steps of it.
        if group != Role::LeftOut && (has(Word::Open) || has(Word::Shut) || has(Word::Mood)) {
            return Some(if group.is_eye() { eye(&words, None, is_hidden) } else { mouth(&words) });
        }
        let vowel = words.iter().find_map(vowel).filter(|role| group.is_mouth() && *role != group);
        return vowel.or(Some(group));
    }
    if has(Word::Brow) {
        return Some(Role::Brow);
    }
    if has(Word::Feature) {
        return Some(Role::Feature);
    }
    let is_named_eye = [Word::Eye, Word::Sclera, Word::Iris, Word::Lid, Word::Blink].into_iter().any(has);
    if has(Word::Mouth) || (!is_named_eye && (group == Some(Role::Mouth) || has(Word::Talk))) {
        return Some(mouth(&words));
    }
    if is_named_eye || group.is_some_and(Role::is_eye) {
        return Some(eye(&words, group, is_hidden));
    }
    rest(&words, group)
}

fn vowel(word: &Word) -> Option<Role> {
    if let Word::Vowel(index) = word { Some(VOWELS[*index]) } else { None }
}

fn mouth(words: &[Word]) -> Role {
    let has = |word| words.contains(&word);
    if has(Word::Mood) || has(Word::Shut) {
        Role::Mouth
    } else if let Some(vowel) = words.iter().find_map(vowel) {
        vowel
    } else if has(Word::Open) || has(Word::Talk) {
        Role::MouthOpen
    } else {
        Role::Mouth
    }
}

fn eye(words: &[Word], group: Option<Role>, is_hidden: bool) -> Role {
    let has = |word| words.contains(&word);
    if has(Word::Mood) {
        Role::Eye
    } else if has(Word::Shut) || has(Word::Blink) || (has(Word::Lid) && is_hidden) {
        Role::EyeShut
    } else if has(Word::Lid) {
        Role::Lid
    } else if has(Word::White) || has(Word::Sclera) {
        Role::EyeWhite
    } else if has(Word::Iris) || has(Word::Highlight) {
        Role::Iris
    } else {
        group.filter(|group| group.is_eye()).unwrap_or(Role::Eye)
    }
}

fn rest(words: &[Word], group: Option<Role>) -> Option<Role> {
    let has = |word| words.contains(&word);
    let is_hair = has(Word::Hair) || group == Some(Role::Hair);
    let named = [
        (has(Word::Backdrop), Role::Backdrop),
        (has(Word::Dangling), Role::Dangling),
        (has(Word::Headwear), Role::Headwear),
        (has(Word::BackHair) || (is_hair && has(Word::Back)), Role::BackHair),
        (has(Word::Bangs) || (is_hair && has(Word::Front)), Role::FrontHair),
        (has(Word::Ear), Role::Ear),
        (has(Word::Hair) && !matches!(group, Some(Role::FrontHair | Role::BackHair)), Role::Hair),
        (has(Word::Head), Role::Head),
        (has(Word::Body), Role::Body),
    ];
    // A group for the head holds all that is on it, so it says little of a layer.
    let inherited = group.filter(|group| *group != Role::Head);
    named.into_iter().find(|(is_it, _)| *is_it).map(|(_, role)| role).or(inherited)
}

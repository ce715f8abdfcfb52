//! What a row of the settings table is made of, and which values each kind of row takes.

use super::Settings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One row of the table.
pub struct Spec {
    pub key: &'static str,
    /// The dialog's group. Its title is the locale key `group.<name>`.
    pub group: &'static str,
    pub kind: Kind,
    /// Which of the slots or props it belongs to, from 0.
    pub index: usize,
    /// The locale key of its label. Slots share theirs, as props do, and fill in `{slot}`.
    pub(super) words: &'static str,
    pub(super) applies: fn(&Situation) -> bool,
    pub(super) read: fn(&Settings, usize) -> Value,
    pub(super) write: fn(&mut Settings, usize, Value) -> Option<()>,
}

/// What the loaded avatar can do, where the settings alone do not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Abilities {
    /// A `rig.json` moves it.
    pub has_rig: bool,
    pub has_first_person_view: bool,
    /// Boxes that the user can drag say where its face is.
    pub has_boxes: bool,
    /// It is a picture that hops with speech.
    pub bounces: bool,
    pub has_swinging_layers: bool,
    /// It has hips and a head, so it can play clips.
    pub is_humanoid: bool,
    /// Or something else to wave with.
    pub has_hands: bool,
    /// Slots that are left empty take them in order.
    pub expression_count: usize,
}

/// What decides whether a setting has any effect. It reads as the settings do.
pub(super) struct Situation<'a> {
    pub settings: &'a Settings,
    pub abilities: Abilities,
    /// As [`Spec::index`].
    pub index: usize,
}

impl std::ops::Deref for Situation<'_> {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        self.settings
    }
}

impl Spec {
    /// Whether the setting has any effect. The dialog hides it otherwise.
    pub fn applies(&self, settings: &Settings, abilities: Abilities) -> bool {
        (self.applies)(&Situation { settings, abilities, index: self.index })
    }

    pub fn get(&self, settings: &Settings) -> Value {
        (self.read)(settings, self.index)
    }

    /// `None` if the value is of another type.
    pub(super) fn set(&self, settings: &mut Settings, value: &Value) -> Option<()> {
        (self.write)(settings, self.index, self.kind.normalise(value)?)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Switch,
    Slider {
        min: f64,
        max: f64,
        step: f64,
        unit: Unit,
    },
    Integer {
        min: i32,
        max: i32,
        unit: Unit,
    },
    Choice(&'static [&'static str]),
    Color,
    Text,
    ModelFile,
    PictureFile,
    /// A model or a picture.
    PropFile,
    FaceModelFile,
    Folder,
    /// The name of an OBS source.
    AudioSource,
    /// That, or a camera's id after `camera device: `.
    VideoSource,
    /// The name of one of the avatar's cues, of its expressions, or of its clips.
    Cue,
    Expression,
    Clip,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Plain,
    Degrees,
    Percent,
    Times,
    Pixels,
    Milliseconds,
    Decibels,
    PerSecond,
    PerSecondSquared,
    MetresPerSecondSquared,
}

impl Unit {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Degrees => "°",
            Self::Percent => " %",
            Self::Times => " ×",
            Self::Pixels => " px",
            Self::Milliseconds => " ms",
            Self::Decibels => " dB",
            Self::PerSecond => " /s",
            Self::PerSecondSquared => " /s²",
            Self::MetresPerSecondSquared => " m/s²",
        }
    }
}

pub(super) const fn slider(min: f64, max: f64, step: f64, unit: Unit) -> Kind {
    Kind::Slider { min, max, step, unit }
}

impl Kind {
    /// The nearest allowed value, or `None` for a value of another type. Numbers and switches may arrive as text.
    pub(super) fn normalise(self, value: &Value) -> Option<Value> {
        let number = || value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|n| n.is_finite());
        Some(match self {
            Self::Switch => json!(value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok())?),
            Self::Slider { min, max, .. } => json!(number()?.clamp(min, max)),
            Self::Integer { min, max, .. } => json!(number()?.round().clamp(min.into(), max.into()) as i32),
            Self::Choice(names) => {
                let wanted = value.as_str()?.trim();
                json!(names.iter().find(|name| name.eq_ignore_ascii_case(wanted))?)
            }
            Self::Color => value.as_i64().map_or_else(|| value.clone(), |abgr| json!(Color::from_abgr(abgr as u32))),
            _ => json!(value.as_str()?),
        })
    }

    /// The allowed values, for messages and the manual.
    pub fn describe(self) -> String {
        match self {
            Self::Switch => "true or false".into(),
            Self::Slider { min, max, unit, .. } => format!("{min} to {max}{}", unit.suffix()),
            Self::Integer { min, max, unit } => format!("{min} to {max}{}", unit.suffix()),
            Self::Choice(names) => names.join(", "),
            Self::Color => "a colour, #rrggbb".into(),
            Self::Text => "text".into(),
            Self::ModelFile | Self::PictureFile | Self::PropFile | Self::FaceModelFile => "a file's path".into(),
            Self::Folder => "a folder's path".into(),
            Self::AudioSource => "an OBS source's name".into(),
            Self::VideoSource => "a camera, or an OBS source's name".into(),
            Self::Cue => "a cue's name".into(),
            Self::Expression => "an expression's name".into(),
            Self::Clip => "a clip's name".into(),
        }
    }
}

/// Red, green and blue in sRGB, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Color(pub [u8; 3]);

impl Color {
    /// OBS stores a colour as one integer, red in the lowest byte.
    fn from_abgr(abgr: u32) -> Self {
        let [red, green, blue, _] = abgr.to_le_bytes();
        Self([red, green, blue])
    }

    pub fn to_abgr(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], 255])
    }

    pub fn to_linear(self) -> glam::Vec3 {
        self.0.map(crate::base::color::decode_srgb).into()
    }
}

impl From<Color> for String {
    fn from(Color([red, green, blue]): Color) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl TryFrom<String> for Color {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.trim().trim_start_matches('#');
        let (6, Ok(rgb)) = (digits.len(), u32::from_str_radix(digits, 16)) else { return Err("not #rrggbb") };
        let [_, red, green, blue] = rgb.to_be_bytes();
        Ok(Self([red, green, blue]))
    }
}

macro_rules! choices {
    ($($name:ident { $($variant:ident = $text:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $(#[serde(rename = $text)] $variant),* }

        impl $name {
            const KIND: Kind = Kind::Choice(&[$($text),*]);
        }
    )*};
}

/// Through text, so that 9.8f32 reads 9.8 and not 9.800000190734863.
pub(super) fn to_value(field: &impl Serialize) -> Value {
    serde_json::to_string(field).and_then(|text| text.parse()).unwrap_or_default()
}

pub(super) fn assign<Field: DeserializeOwned>(field: &mut Field, value: Value) -> Option<()> {
    *field = serde_json::from_value(value).ok()?;
    Some(())
}

/// A group may end in a list of things that `numbered!` declares.
macro_rules! settings {
    ($(
        $group:ident { $($key:ident: $type:ty = $default:expr, $kind:expr, $applies:expr;)* }
        $(+ $list:ident: [$item:ty; $count:expr])?
    )*) => {
        /// The values of one source. Change them through [`Settings::set`] to keep them in range.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings { $($(pub $key: $type,)* $(pub $list: [$item; $count],)?)* }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($key: $default,)* $($list: Default::default(),)?)* }
            }
        }

        pub static TABLE: std::sync::LazyLock<Vec<Spec>> = std::sync::LazyLock::new(|| {
            let mut table = Vec::new();
            $(
                let group = stringify!($group);
                table.extend([$(Spec {
                    key: stringify!($key),
                    group,
                    kind: $kind,
                    index: 0,
                    words: stringify!($key),
                    applies: $applies,
                    read: |settings, _| super::spec::to_value(&settings.$key),
                    write: |settings, _, value| super::spec::assign(&mut settings.$key, value),
                },)*] as [Spec; _]);
                $(table.extend((0..$count).flat_map(|index| <$item>::rows(group, index)));)?
            )*
            table
        });
    };
}

/// One of several things that have the same settings. Their keys are `<stem>_<number><ending>`.
macro_rules! numbered {
    ($item:ident in $list:ident as $stem:literal {
        $($field:ident $ending:literal: $type:ty = $default:expr, $kind:expr, $applies:expr;)*
    }) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct $item { $(pub $field: $type,)* }

        impl Default for $item {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $item {
            fn rows(group: &'static str, index: usize) -> Vec<Spec> {
                vec![$(Spec {
                    key: format!("{}_{}{}", $stem, index + 1, $ending).leak(),
                    group,
                    kind: $kind,
                    index,
                    words: concat!($stem, "_n", $ending),
                    applies: $applies,
                    read: |settings, index| super::spec::to_value(&settings.$list[index].$field),
                    write: |settings, index, value| super::spec::assign(&mut settings.$list[index].$field, value),
                },)*]
            }
        }
    };
}

pub(super) use choices;
pub(super) use numbered;
pub(super) use settings;

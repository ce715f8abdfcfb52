//! A source's settings: the one table, and the ways in and out of it.

pub mod manual_page;
pub mod preset;
pub mod setups;
mod spec;
mod table;

use serde_json::Value;
pub use spec::{Abilities, Color, Kind, Spec, Unit};
pub use table::*;

/// The version of stored source settings and of presets.
pub const FORMAT_VERSION: u64 = 1;

pub const SLOTS: usize = 16;
pub const PROPS: usize = 8;
/// Of a picture, chosen one by one. A folder may have more.
pub const STATES: usize = 16;
pub const FACE_PARTS: usize = FacePart::None as usize;

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("there is no setting {key:?}; the nearest is {nearest:?}")]
    UnknownKey { key: String, nearest: String },
    #[error("{key} cannot be {value}; it takes {allowed}")]
    WrongValue { key: &'static str, value: Value, allowed: String },
    #[error("{key} stays as it is, since “{name}” is not on this PC")]
    NotOnThisPc { key: &'static str, name: String },
}

impl Settings {
    /// Sets one setting, clamped to its range. On an error nothing changes.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<(), SettingError> {
        let spec = TABLE.iter().find(|spec| spec.key == key).ok_or_else(|| SettingError::UnknownKey {
            key: key.into(),
            nearest: crate::base::text::nearest(key, TABLE.iter().map(|spec| spec.key)).into(),
        })?;
        spec.set(self, value).ok_or_else(|| spec.refusal(value))
    }

    /// Reads stored settings. A missing or unusable value becomes the default, and is listed if it was unusable.
    pub fn read(stored: impl Fn(&Spec) -> Option<Value>) -> (Self, Vec<SettingError>) {
        let mut settings = Self::default();
        let mut errors = Vec::new();
        for spec in TABLE.iter() {
            if let Some(value) = stored(spec)
                && spec.set(&mut settings, &value).is_none()
            {
                errors.push(spec.refusal(&value));
            }
        }
        (settings, errors)
    }
}

impl Spec {
    fn refusal(&self, value: &Value) -> SettingError {
        SettingError::WrongValue { key: self.key, value: value.clone(), allowed: self.kind.describe() }
    }

    fn text(&self, suffix: &str) -> crate::base::text::Message {
        crate::base::text::Message::new(format!("{}{suffix}", self.words)).with("slot", self.index + 1)
    }

    /// Whether a change to it can show or hide other controls, or change what their lists offer.
    pub fn affects_others(&self) -> bool {
        let alternatives = match self.kind {
            Kind::ModelFile | Kind::PictureFile | Kind::PropFile | Kind::FaceModelFile | Kind::Folder => return true,
            Kind::AudioSource | Kind::VideoSource | Kind::Cue => return true,
            Kind::Switch => vec![true.into(), false.into()],
            Kind::Choice(names) => names.iter().map(|name| Value::from(*name)).collect(),
            _ => return false,
        };
        let layout = |avatar, value: &Value| {
            let mut settings = Settings { avatar, microphone_source: "any".into(), ..Settings::default() };
            self.set(&mut settings, value);
            TABLE.iter().map(|spec| spec.applies(&settings, Abilities::default())).collect::<Vec<_>>()
        };
        let differs = |avatar| alternatives.windows(2).any(|pair| layout(avatar, &pair[0]) != layout(avatar, &pair[1]));
        differs(AvatarKind::Ghost) || differs(AvatarKind::Model)
    }

    pub fn label(&self) -> crate::base::text::Message {
        self.text("")
    }

    pub fn tooltip(&self) -> crate::base::text::Message {
        self.text(".tip")
    }

    pub fn choice_label(&self, choice: &str) -> crate::base::text::Message {
        self.text(&format!(".{choice}"))
    }

    pub fn group_label(&self) -> crate::base::text::Message {
        crate::base::text::Message::new(format!("group.{}", self.group.to_lowercase()))
    }
}

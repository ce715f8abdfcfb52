//! What a source writes to the settings that OBS stores for it.

use super::Source;
use crate::obs::data::{Data, Layer};
use crate::settings_data;
use ceetuber::avatars::picture::Drawing;
use ceetuber::avatars::picture::layers::roles::Role;
use ceetuber::avatars::picture::rig::boxes::Boxes;
use ceetuber::avatars::picture::stored::{StoredRigs, StoredRoles};
use ceetuber::base::files::typed_path;
use ceetuber::base::versioned::VersionedError;
use ceetuber::settings::{Abilities, FORMAT_VERSION, Kind, Settings, TABLE, setups};

impl Source {
    pub fn settings(&self) -> Settings {
        self.handle.with_data(settings_data::read)
    }

    /// In one of the dialog's lists that is no setting.
    pub fn chosen(&self, key: &str) -> String {
        self.handle.with_data(|data| Some(data.get(key)?.as_str()?.to_owned())).unwrap_or_default()
    }

    pub fn store(&self, key: &str, value: serde_json::Value) {
        self.handle.with_data(|data| data.set(key, &value, Layer::Stored));
        self.handle.request_update();
    }

    /// With the cues as they are switched now, if the settings are for the avatar that the source has taken in.
    pub fn with_switched(&self, settings: &Settings) -> Settings {
        let snapshot = self.snapshot.lock();
        if setups::identity(settings) == setups::identity(&snapshot.settings) {
            setups::with_switched(settings, &snapshot.cues.switched)
        } else {
            settings.clone()
        }
    }

    pub fn save(&self, data: &Data) {
        // A scene from a later release keeps its number, so that release will not migrate it twice.
        if data.get("version").is_none() {
            data.set("version", &FORMAT_VERSION.into(), Layer::Stored);
        }
        let settings = settings_data::read(data);
        settings_data::write_changes(data, &settings, &self.with_switched(&settings));
        let snapshot = self.snapshot.lock();
        if let Some(text) = snapshot.calibration.replacing(&settings.calibration) {
            data.set("calibration", &text.into(), Layer::Stored);
        }
        for (key, stored, names) in [
            ("microphone_source", &settings.microphone_source, &snapshot.microphone_names),
            ("webcam_source", &settings.webcam_source, &snapshot.webcam_names),
        ] {
            if let Some(name) = names.after_rename(stored) {
                data.set(key, &name.into(), Layer::Stored);
            }
        }
    }

    /// The files that the source is set to show and that are not there, each with its setting's place in the table.
    pub fn missing_files(&self) -> Vec<(usize, String)> {
        let settings = self.settings();
        let mut missing = Vec::new();
        for (index, spec) in TABLE.iter().enumerate() {
            if matches!(spec.kind, Kind::ModelFile | Kind::PictureFile | Kind::PropFile | Kind::FaceModelFile)
                && spec.applies(&settings, Abilities::default())
                && let Some(path) = spec.get(&settings).as_str().and_then(typed_path)
                && !path.exists()
            {
                missing.push((index, path.display().to_string()));
            }
        }
        missing
    }

    pub fn relink(&self, setting: usize, path: &str) {
        let settings = self.settings();
        let moved = setups::relinked(&self.with_switched(&settings), &TABLE[setting], path);
        self.handle.with_data(|data| settings_data::write_changes(data, &settings, &moved));
        self.handle.request_update();
    }

    /// With `None`, the picture is rigged by itself again.
    pub fn store_boxes(&self, boxes: Option<Boxes>) -> Result<(), VersionedError> {
        let settings = self.settings();
        let rigs = StoredRigs::parse(&settings.picture_rigs)?.with(&Drawing::new(&settings).main, boxes)?;
        self.store("picture_rigs", rigs.into());
        Ok(())
    }

    /// With `None`, the layer is taken for what its name and its place say again.
    pub fn store_role(&self, layer: &str, role: Option<Role>) -> Result<(), VersionedError> {
        let settings = self.settings();
        let (stored, picture) = (StoredRoles::parse(&settings.layer_roles)?, Drawing::new(&settings).main);
        let mut roles = stored.of(&picture).unwrap_or_default();
        roles.remove(layer);
        roles.extend(role.map(|role| (layer.to_owned(), role)));
        self.store("layer_roles", stored.with(&picture, (!roles.is_empty()).then_some(roles))?.into());
        Ok(())
    }
}

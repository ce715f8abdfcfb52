//! Drawn avatars. A file is one picture or a [`set`] of them, has [`layers`], or is from PNGTuber [`plus`]. Its [`rig`]
//! says where the face is, [`face`] paints lids and a mouth on it, [`warp`] bends it, and a [`Portrait`] moves it.

mod card;
mod error;
mod face;
mod files;
pub mod layers;
mod mesh;
mod patch;
mod plus;
mod portrait;
pub mod rig;
pub mod set;
mod sheet;
mod showing;
mod staging;
pub mod stored;
mod voice;
pub mod warp;
mod words;

use super::{LoadError, Recipe};
use crate::base::files::{data_folder, has_extension, typed_path};
use crate::model::Model;
use crate::model::memory::Memory;
use crate::puppet::Puppet;
use crate::settings::Settings;
pub use card::card;
pub use error::PictureError;
use files::Format;
pub use files::WholeFormat;
pub use portrait::{Facts, Portrait};
use rig::boxes::{self, Boxes};
use set::State;
use std::path::{Path, PathBuf};
use stored::{StoredRigs, StoredRoles};

/// All of the settings that a picture avatar is built from.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// A file or a folder. What is stored for the avatar is stored by this.
    pub main: PathBuf,
    /// Those that were chosen one by one. The first is the main picture's, and may be empty.
    states: Vec<State>,
    folder: Option<PathBuf>,
    rigs: StoredRigs,
    roles: StoredRoles,
}

impl Drawing {
    /// With nothing chosen, it is the example.
    pub fn new(settings: &Settings) -> Self {
        let folder = typed_path(&settings.picture_folder);
        let chosen = typed_path(&settings.picture_path).or(folder.clone());
        let Settings { picture_path, talking_path, blinking_path, talking_blinking_path, .. } = settings;
        let mut states = vec![State::chosen([picture_path, talking_path, blinking_path, talking_blinking_path])];
        for state in settings.states.iter().filter(|state| !state.path.is_empty()) {
            states.push(State::chosen([
                &state.path,
                &state.talking_path,
                &state.blinking_path,
                &state.talking_blinking_path,
            ]));
        }
        Self {
            main: chosen.unwrap_or_else(|| data_folder().join("examples/fox/fox.png")),
            states,
            folder,
            rigs: StoredRigs::parse(&settings.picture_rigs).unwrap_or_default(),
            roles: StoredRoles::parse(&settings.layer_roles).unwrap_or_default(),
        }
    }

    /// With nothing else chosen or stored.
    pub fn of_file(path: &Path) -> Self {
        Self { main: path.into(), ..Self::new(&Settings::default()) }
    }

    /// Whether a file is for this kind of avatar, by its name.
    pub fn takes(path: &Path) -> bool {
        let is_drawn =
            has_extension(path, &files::PICTURE_EXTENSIONS) || !matches!(Format::of(path), Ok(Format::Picture));
        (is_drawn && !has_extension(path, &["vrm", "glb", "gltf"])) || path.is_dir()
    }

    /// The user's own, from the source or from a file beside the picture.
    fn own_boxes(&self) -> Result<Option<Boxes>, PictureError> {
        if let Some(boxes) = self.rigs.of(&self.main).and_then(|boxes| boxes.checked().ok()) {
            return Ok(Some(boxes));
        }
        let beside = boxes::path_beside(&self.main);
        if !beside.exists() && crate::base::files::built_in(&beside).is_none() {
            return Ok(None);
        }
        Boxes::read(&beside).map(Some).map_err(|cause| PictureError::Rig { path: beside, cause })
    }

    /// The first is the one that it starts in.
    pub fn all_states(&self) -> Result<Vec<State>, PictureError> {
        let mut states = self.states.clone();
        if self.main.is_dir() {
            states.splice(..1, set::folder::states_in(&self.main)?);
        } else {
            states[0].pictures[0] = Some(self.main.clone());
        }
        if let Some(folder) = &self.folder
            && *folder != self.main
        {
            set::add_states(&mut states, set::folder::states_in(folder)?);
        }
        Ok(states)
    }

    /// With no `boxes`, they are sought.
    pub fn load_with(&self, boxes: Option<Boxes>) -> Result<(Model, Puppet), PictureError> {
        match if self.main.is_dir() { Format::Picture } else { Format::of(&self.main)? } {
            Format::Picture => set::load(&self.all_states()?, boxes),
            Format::Whole(format) => self.load_bytes(format, files::read(&self.main, &Memory::default())?, boxes),
        }
    }

    pub fn load_bytes(
        &self,
        format: WholeFormat,
        bytes: Vec<u8>,
        boxes: Option<Boxes>,
    ) -> Result<(Model, Puppet), PictureError> {
        let document = match format {
            WholeFormat::PngTuberPlus => return plus::load(&bytes, &self.main),
            WholeFormat::Psd => layers::psd::read(bytes, &self.main)?,
            WholeFormat::OpenRaster => layers::open_raster::read(&bytes, &self.main)?,
        };
        layers::load(document, boxes, &self.roles.of(&self.main).unwrap_or_default())
    }
}

impl Recipe for Drawing {
    fn name(&self) -> String {
        self.main.file_name().unwrap_or_default().display().to_string()
    }

    fn files(&self) -> Vec<PathBuf> {
        let states = self.all_states().unwrap_or_else(|_| self.states.clone());
        let pictures = states.into_iter().flat_map(|state| state.pictures).flatten();
        [self.main.clone(), boxes::path_beside(&self.main)]
            .into_iter()
            .chain(self.folder.clone())
            .chain(pictures)
            .collect()
    }

    fn load(&self) -> Result<(Model, Puppet), LoadError> {
        Ok(self.load_with(self.own_boxes()?)?)
    }
}

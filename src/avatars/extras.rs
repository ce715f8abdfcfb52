//! What is loaded with any kind of avatar: its props and its clips. One that is missing or broken is told of, and the
//! avatar goes on without it.

use super::LoadError;
use crate::base::files::{has_extension, typed_path};
use crate::base::text::Message;
use crate::model::{Model, ModelError, gltf, limits};
use crate::puppet::Puppet;
use crate::puppet::props::held_pad;
use crate::puppet::props::toys::Toy;
use crate::settings::{AvatarKind, BodyInput, PROPS, Settings};
use std::path::{Path, PathBuf};
use strum::VariantArray;

/// In one folder. An hour of clips takes about 200 MB.
const MAX_CLIPS: usize = 300;
const MAX_CLIP_MINUTES: f32 = 60.0;

#[derive(Clone, PartialEq)]
pub struct Extras {
    holds_pad: bool,
    props: [Option<PathBuf>; PROPS],
    clips_folder: Option<PathBuf>,
}

fn cue_name(path: &Path) -> String {
    limits::shortened(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn problem(key: &'static str, path: &Path, cause: impl std::fmt::Display) -> Message {
    Message::new(key).with("name", path.file_name().unwrap_or(path.as_os_str()).display()).with("cause", cause)
}

/// Sorted by name. macOS leaves a hidden `._` file beside each on other systems' disks.
fn clip_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = folder.read_dir()?.filter_map(|entry| Some(entry.ok()?.path()));
    let is_clip = |path: &PathBuf| has_extension(path, &["vrma", "glb"]) && !cue_name(path).starts_with("._");
    let mut paths: Vec<_> = paths.filter(is_clip).collect();
    paths.sort();
    Ok(paths)
}

fn load_prop(path: &Path) -> Result<Model, LoadError> {
    if has_extension(path, &["glb", "gltf", "vrm"]) {
        Ok(gltf::load_file(path)?)
    } else {
        Ok(super::picture::card(path)?)
    }
}

impl Extras {
    pub fn new(settings: &Settings) -> Self {
        let is_shown = settings.avatar != AvatarKind::None;
        Self {
            holds_pad: settings.body_in_use() == BodyInput::Controller,
            props: settings.props.each_ref().map(|prop| if is_shown { typed_path(&prop.path) } else { None }),
            clips_folder: if settings.avatar == AvatarKind::Model { typed_path(&settings.clips_folder) } else { None },
        }
    }

    /// Those whose change means loading again.
    pub fn files(&self) -> Vec<PathBuf> {
        let clips = self.clips_folder.iter().flat_map(|folder| clip_files(folder).unwrap_or_default()).take(MAX_CLIPS);
        self.props.iter().chain([&self.clips_folder]).flatten().cloned().chain(clips).collect()
    }

    /// Adds them to the puppet, and their models after the avatar's. Returns what went wrong.
    pub fn load(&self, puppet: &mut Puppet, models: &mut Vec<Model>) -> Vec<Message> {
        let mut problems = Vec::new();
        if self.holds_pad {
            let model = held_pad::model();
            puppet.add_pad(&model, models.len());
            models.push(model);
        }
        for (index, path) in self.props.iter().enumerate() {
            let Some(path) = path else { continue };
            match load_prop(path) {
                Ok(model) => {
                    puppet.add_prop(&cue_name(path), index, &model, models.len());
                    models.push(model);
                }
                Err(cause) => problems.push(problem("problem.prop", path, cause)),
            }
        }
        for toy in Toy::VARIANTS {
            let model = toy.model();
            puppet.add_toy(*toy, &model, models.len());
            models.push(model);
        }
        if let Some(folder) = &self.clips_folder
            && puppet.abilities().is_humanoid
        {
            match clip_files(folder) {
                Ok(paths) => load_clips(&paths, puppet, &mut problems),
                Err(cause) => problems.push(problem("problem.clips_folder", folder, cause)),
            }
        }
        problems
    }
}

fn load_clips(paths: &[PathBuf], puppet: &mut Puppet, problems: &mut Vec<Message>) {
    let mut minutes = 0.0;
    for (count, path) in paths.iter().enumerate() {
        if count == MAX_CLIPS || minutes > MAX_CLIP_MINUTES {
            let message = problem("problem.too_many_clips", path, "").with("files", MAX_CLIPS);
            return problems.push(message.with("minutes", MAX_CLIP_MINUTES));
        }
        match gltf::load_clip_file(path) {
            Ok(clip) => {
                minutes += clip.memory_seconds() / 60.0;
                puppet.add_clip(&cue_name(path), clip);
            }
            // Models and props are often kept in the same folder.
            Err(ModelError::NoClip) if has_extension(path, &["glb"]) => {}
            Err(cause) => problems.push(problem("problem.clip", path, cause)),
        }
    }
}

//! The avatars that a source can show. Each kind has a folder, in which a [`Recipe`] makes a model and its puppet.

mod extras;
pub mod file;
pub mod ghost;
pub mod loader;
mod nothing;
pub mod picture;
mod recipe;
pub mod rectangle;
pub mod sketch;

use crate::settings::{AvatarKind, Settings};
pub use recipe::{AnyRecipe, LoadError, Recipe};

/// The avatar that the settings ask for. A new kind is added here.
pub fn recipe(settings: &Settings) -> AnyRecipe {
    match settings.avatar {
        AvatarKind::Ghost => AnyRecipe::new(ghost::Ghost(settings.hat_style)),
        AvatarKind::Rectangle => AnyRecipe::new(rectangle::Rectangle),
        AvatarKind::Model => AnyRecipe::new(file::ModelFile::new(settings)),
        AvatarKind::Picture => AnyRecipe::new(picture::Drawing::new(settings)),
        AvatarKind::Sketch => AnyRecipe::new(sketch::Seed(settings.sketch_seed)),
        AvatarKind::None => AnyRecipe::new(nothing::Nothing),
    }
}

//! Google's `face_landmarker.task`: a zip file with a newer mesh, and a network for blend shapes.

use super::blend_shapes::{self, BlendShapes};
use super::mesh;
use crate::base::files::{self, FileError};
use crate::vision::network::{Design, MAX_FILE_BYTES};
use crate::vision::runner::Runner;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("it is not Google's face_landmarker.task, or its download was cut short")]
    NotABundle,
    #[error("it is not Google's face_landmarker.task, as it holds no {0}.tflite")]
    Lacks(&'static str),
    #[error("its {name}.tflite cannot be run: {cause}")]
    Network { name: &'static str, cause: String },
}

pub struct Bundle {
    pub mesh: Runner,
    pub blend_shapes: BlendShapes,
}

impl Bundle {
    /// Where a package has it, if it was made with it.
    pub fn packaged_path() -> PathBuf {
        files::data_folder().join("models/face_landmarker.task")
    }

    pub fn open(path: &Path) -> Result<Self, BundleError> {
        Self::read(&files::read(path, MAX_FILE_BYTES)?)
    }

    pub fn read(bytes: &[u8]) -> Result<Self, BundleError> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).or(Err(BundleError::NotABundle))?;
        let mut network = |design: &Design| {
            let (name, mut tflite) = (design.name, Vec::new());
            let file = archive.by_name(&format!("{name}.tflite")).or(Err(BundleError::Lacks(name)))?;
            let read = file.take(MAX_FILE_BYTES).read_to_end(&mut tflite).map_err(|cause| cause.to_string());
            read.and_then(|_| design.read(&tflite)).map_err(|cause| BundleError::Network { name, cause })
        };
        Ok(Self { mesh: network(&mesh::NEWER_MESH)?, blend_shapes: BlendShapes::new(network(&blend_shapes::DESIGN)?) })
    }
}

//! One of MediaPipe's networks, loaded from the data folder and shown a square of a camera's picture.

use super::crop::{Border, Crop};
use super::runner::{InstructionSet, Runner};
use crate::base::files;
use glam::Affine2;
use image::RgbaImage;

pub const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the tracking model {name}.tflite cannot be used ({cause}); install Ceetuber Avatar again")]
pub struct NetworkError {
    name: &'static str,
    cause: String,
}

/// What the code round a network relies on.
pub struct Design {
    pub name: &'static str,
    pub input_shape: &'static [usize],
    /// Of each output that is read, its place in the file and how many numbers it has.
    pub outputs: &'static [(usize, usize)],
}

impl Design {
    /// From the data folder's `models`.
    pub fn load(&self) -> Result<Runner, NetworkError> {
        let path = files::data_folder().join("models").join(self.name).with_extension("tflite");
        let bytes = files::read(&path, MAX_FILE_BYTES).map_err(|cause| cause.to_string());
        bytes.and_then(|bytes| self.read(&bytes)).map_err(|cause| NetworkError { name: self.name, cause })
    }

    pub fn read(&self, tflite: &[u8]) -> Result<Runner, String> {
        let places: Vec<_> = self.outputs.iter().map(|(place, _)| *place).collect();
        let runner = Runner::new(tflite, &places, InstructionSet::chosen()).map_err(|cause| cause.to_string())?;
        let fits = |(index, (_, count)): (usize, &(usize, usize))| runner.output(index).len() == *count;
        if runner.input_shape() == self.input_shape && self.outputs.iter().enumerate().all(fits) {
            Ok(runner)
        } else {
            Err("it is another model".into())
        }
    }
}

/// A network whose input is a square picture.
pub struct Network {
    pub runner: Runner,
    /// What it takes black for. White is 1.
    pub black: f32,
    pub border: Border,
}

impl Network {
    /// As those that find landmarks were trained.
    pub fn for_landmarks(runner: Runner) -> Self {
        Self { runner, black: 0.0, border: Border::Stretched }
    }

    pub fn side(&self) -> usize {
        self.runner.input_shape()[1]
    }

    /// Gives the transform from the network's pixels to the picture's.
    pub fn look(&mut self, picture: &RgbaImage, crop: Crop) -> Affine2 {
        let side = self.side();
        crop.sample(picture, self.border, self.black, side, self.runner.input());
        self.runner.run();
        crop.to_picture(side)
    }
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

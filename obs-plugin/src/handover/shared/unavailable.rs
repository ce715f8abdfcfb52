//! Where no texture can be shared with OBS, every frame is copied. The types here have no values.

use crate::obs::graphics::{Graphics, Texture};
use ceetuber::render::{Gpu, GpuError};
use glam::UVec2;
use std::sync::Arc;

pub fn note_obs_device() {}

pub fn open_gpu() -> Result<Arc<Gpu>, GpuError> {
    Gpu::shared()
}

pub enum Image {}

pub struct Imported {
    pub texture: Texture,
}

pub struct Fence;

impl Image {
    pub fn new(_: &Arc<Gpu>, _: UVec2) -> Result<Self, String> {
        Err("textures are not shared on this system".into())
    }

    pub fn size(&self) -> UVec2 {
        match *self {}
    }

    pub fn target(&self) -> &wgpu::TextureView {
        match *self {}
    }

    pub fn finish(&self, _: wgpu::CommandEncoder) -> Result<(), GpuError> {
        match *self {}
    }

    pub fn import(&self, _: &Graphics) -> Result<Imported, String> {
        match *self {}
    }
}

impl Fence {
    pub fn new(_: &Graphics) -> Self {
        Self
    }

    pub fn has_passed(&self, _: &Graphics) -> bool {
        true
    }
}

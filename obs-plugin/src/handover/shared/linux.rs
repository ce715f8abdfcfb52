//! Linux: a Vulkan image whose memory OBS's OpenGL imports through a file descriptor.

#[path = "opengl.rs"]
mod opengl;
#[path = "vulkan.rs"]
mod vulkan;

use crate::obs::graphics::Graphics;
use ceetuber::render::{Gpu, GpuError};
pub use opengl::{Fence, Imported};
use std::sync::{Arc, OnceLock};
pub use vulkan::Image;

/// Memory can be shared only within one device and one driver.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    device: [u8; 16],
    driver: [u8; 16],
}

static OBS_DEVICE: OnceLock<Option<Identity>> = OnceLock::new();

pub fn note_obs_device() {
    if OBS_DEVICE.get().is_none() {
        OBS_DEVICE.set(Graphics::enter(opengl::identity).flatten()).ok();
    }
}

/// OBS does not survive the loss of an OpenGL context.
pub fn obs_device_losses() -> u32 {
    0
}

fn is_obs_device(adapter: &wgpu::Adapter) -> bool {
    OBS_DEVICE.get().copied().flatten().is_some_and(|obs| Some(obs) == vulkan::identity(adapter))
}

/// The GPU that OBS draws with, if Vulkan has it.
pub fn open_gpu() -> Result<Arc<Gpu>, GpuError> {
    Gpu::shared_preferring(is_obs_device)
}

impl Image {
    pub fn import(&self, graphics: &Graphics) -> Result<Imported, String> {
        let (memory, bytes) = self.memory()?;
        Imported::new(graphics, memory, bytes, self.size())
    }
}

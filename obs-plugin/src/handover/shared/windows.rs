//! Windows: a Direct3D 12 texture that OBS's Direct3D 11 opens through an NT handle.

#[path = "d3d11.rs"]
mod d3d11;
#[path = "d3d12.rs"]
mod d3d12;

use crate::obs::graphics::{Graphics, Texture};
use ceetuber::render::{Gpu, GpuError};
pub use d3d11::Fence;
pub use d3d12::Image;
use parking_lot::Mutex;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Once};
use windows::Win32::Foundation::LUID;

/// A texture can be shared only within one adapter. A laptop has two.
static OBS_ADAPTER: Mutex<Option<LUID>> = Mutex::new(None);
static OBS_DEVICE_LOSSES: AtomicU32 = AtomicU32::new(0);

pub struct Imported {
    pub texture: Texture,
}

pub fn note_obs_device() {
    /// A driver that was replaced gives its adapter a new LUID.
    extern "C" fn rebuilt(device: *mut c_void, _: *mut c_void) {
        // SAFETY: OBS passes its new `ID3D11Device`.
        *OBS_ADAPTER.lock() = unsafe { d3d11::adapter(device) };
        OBS_DEVICE_LOSSES.fetch_add(1, Ordering::Relaxed);
    }
    static NOTED: Once = Once::new();
    if !NOTED.is_completed() {
        // Inside the context, so that no thread waits for the graphics lock while others wait for `NOTED`.
        Graphics::enter(|graphics| {
            NOTED.call_once(|| {
                // SAFETY: the device lasts while we are inside the context.
                *OBS_ADAPTER.lock() = unsafe { d3d11::adapter(graphics.direct3d_device()) };
                graphics.on_device_rebuilt(rebuilt);
            });
        });
    }
}

pub fn obs_device_losses() -> u32 {
    OBS_DEVICE_LOSSES.load(Ordering::Relaxed)
}

fn is_obs_device(adapter: &wgpu::Adapter) -> bool {
    let obs = *OBS_ADAPTER.lock();
    obs.is_some() && obs == d3d12::identity(adapter)
}

/// The GPU that OBS draws with, if Direct3D 12 has it.
pub fn open_gpu() -> Result<Arc<Gpu>, GpuError> {
    Gpu::shared_preferring(is_obs_device)
}

impl Image {
    pub fn import(&self, graphics: &Graphics) -> Result<Imported, String> {
        let texture = Texture::open_shared(graphics, self.handle(), self.size());
        Ok(Imported { texture: texture.ok_or("OBS could not open the shared texture")? })
    }
}

//! OBS's side of a shared texture: which adapter it draws with, and fences that tell when it has finished reading.

use crate::obs::graphics::Graphics;
use std::ffi::c_void;
use windows::Win32::Foundation::LUID;
use windows::Win32::Graphics::Direct3D11::{
    D3D11_QUERY_DESC, D3D11_QUERY_EVENT, ID3D11Device, ID3D11DeviceContext, ID3D11Query,
};
use windows::Win32::Graphics::Dxgi::IDXGIDevice;
use windows::core::{BOOL, Interface};

/// # Safety
/// `device` is null or a live `ID3D11Device`.
pub unsafe fn adapter(device: *mut c_void) -> Option<LUID> {
    // SAFETY: the caller's promise. The device is borrowed, and only queried.
    unsafe {
        let device: IDXGIDevice = ID3D11Device::from_raw_borrowed(&device)?.cast().ok()?;
        Some(device.GetAdapter().ok()?.GetDesc().ok()?.AdapterLuid)
    }
}

/// A point in OBS's GPU queue.
pub struct Fence(Option<(ID3D11DeviceContext, ID3D11Query)>);

impl Fence {
    pub fn new(graphics: &Graphics) -> Self {
        let description = D3D11_QUERY_DESC { Query: D3D11_QUERY_EVENT, MiscFlags: 0 };
        // SAFETY: inside OBS's graphics context, its device is alive and no other thread uses the immediate context.
        let issue = |device: *mut c_void| unsafe {
            let (device, mut query) = (ID3D11Device::from_raw_borrowed(&device)?, None);
            device.CreateQuery(&description, Some(&mut query)).ok()?;
            let (context, query) = (device.GetImmediateContext().ok()?, query?);
            context.End(&query);
            Some((context, query))
        };
        Self(issue(graphics.direct3d_device()))
    }

    /// Never waits. Asking flushes the queue, so the point is reached even if OBS has stopped drawing.
    pub fn has_passed(&self, _: &Graphics) -> bool {
        let Some((context, query)) = &self.0 else { return true };
        let mut is_done = BOOL(0);
        // SAFETY: we are inside OBS's graphics context, and an event query writes one BOOL, if it has ended.
        let asked = unsafe { context.GetData(query, Some((&raw mut is_done).cast()), size_of::<BOOL>() as u32, 0) };
        // A lost device reads nothing more.
        asked.is_err() || is_done.as_bool()
    }
}

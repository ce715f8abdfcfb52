//! The one wgpu device that all sources share.

use super::frame::Fixtures;
use super::pipelines::Pipelines;
use crate::faults;
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

pub const FRAME_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Long enough for a software driver at the largest size; a real GPU this late has hung.
const WAIT_LIMIT: Duration = Duration::from_secs(30);

/// Direct3D 12 gives an adapter no new device until all that belonged to its lost one has been let go.
const RELEASE_PATIENCE: Duration = Duration::from_secs(2);

/// Never OpenGL: wgpu's backend for it would disturb OBS's own context.
const BACKENDS: wgpu::Backends = wgpu::Backends::VULKAN.union(wgpu::Backends::DX12);

/// Opens the GPU, or returns the open one. It may take a while.
pub type GpuSource = fn() -> Result<Arc<Gpu>, GpuError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no Vulkan or Direct3D 12 driver was found")]
    NoAdapter,
    #[error("the graphics card is out of memory")]
    OutOfMemory,
    #[error("the device was lost")]
    Lost,
    #[error("{0}")]
    Failed(String),
}

struct Shared {
    /// Outlives the devices. Closing it unloads the drivers, under any thread that is still using or leaving them.
    instance: Option<wgpu::Instance>,
    gpu: Weak<Gpu>,
    /// The last device's flag, if one opened. After a loss or a failure, the instance's adapters may be gone.
    was_lost: Option<Arc<AtomicBool>>,
}

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub(super) pipelines: Pipelines,
    pub(super) fixtures: Fixtures,
    lost: Arc<AtomicBool>,
}

impl Gpu {
    /// The fastest adapter.
    pub fn shared() -> Result<Arc<Self>, GpuError> {
        Self::shared_preferring(|_| false)
    }

    /// If no device is open, one is opened on a preferred adapter, or else on the fastest.
    pub fn shared_preferring(is_preferred: impl Fn(&wgpu::Adapter) -> bool) -> Result<Arc<Self>, GpuError> {
        static SHARED: Mutex<Shared> = Mutex::new(Shared { instance: None, gpu: Weak::new(), was_lost: None });
        let mut shared = SHARED.lock();
        if let Some(gpu) = shared.gpu.upgrade().filter(|gpu| !gpu.is_lost()) {
            return Ok(gpu);
        }
        let deadline = Instant::now() + RELEASE_PATIENCE;
        while shared.gpu.strong_count() > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        if shared.was_lost.take().is_none_or(|was_lost| was_lost.load(Ordering::Relaxed)) {
            // The new one is made before the old one goes, so the drivers stay loaded.
            shared.instance = Some(new_instance());
        }
        let gpu = Arc::new(Self::open(shared.instance.as_ref().ok_or(GpuError::NoAdapter)?, is_preferred)?);
        (shared.gpu, shared.was_lost) = (Arc::downgrade(&gpu), Some(gpu.lost.clone()));
        Ok(gpu)
    }

    fn open(instance: &wgpu::Instance, is_preferred: impl Fn(&wgpu::Adapter) -> bool) -> Result<Self, GpuError> {
        use wgpu::DeviceType::*;
        let mut adapters = pollster::block_on(instance.enumerate_adapters(BACKENDS));
        adapters.sort_by_cached_key(|adapter| {
            let kind = adapter.get_info().device_type;
            (
                !is_preferred(adapter),
                [DiscreteGpu, IntegratedGpu, VirtualGpu, Other, Cpu].iter().position(|it| *it == kind),
            )
        });
        let mut failure = GpuError::NoAdapter;
        for adapter in adapters {
            let descriptor = wgpu::DeviceDescriptor {
                label: Some("ceetuber"),
                required_limits: adapter.limits(),
                memory_hints: wgpu::MemoryHints::MemoryUsage,
                ..Default::default()
            };
            let opened = pollster::block_on(adapter.request_device(&descriptor));
            let opened = opened.map_err(|error| GpuError::Failed(error.to_string()));
            let info = adapter.get_info();
            let name = format!("{} ({}, {} {})", info.name, info.backend, info.driver, info.driver_info);
            // A driver that cannot compile our shaders gives way to the next.
            match opened.and_then(|(device, queue)| scoped(&device.clone(), || Self::new(adapter, device, queue))) {
                Ok(gpu) => {
                    log::info!("drawing with {name}");
                    return Ok(gpu);
                }
                Err(error) => failure = GpuError::Failed(format!("{name}: {error}")),
            }
            log::warn!("passing over {failure}");
        }
        Err(failure)
    }

    fn new(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let lost = Arc::new(AtomicBool::new(false));
        let flag = lost.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        // By default wgpu panics. Work that matters runs under `checked`, which reports to the user.
        device.on_uncaptured_error(Arc::new(|error| log::warn!("GPU error: {error}")));
        Self { pipelines: Pipelines::new(&device), fixtures: Fixtures::new(&device), adapter, device, queue, lost }
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Runs `work`, and reports what went wrong on the GPU's side, running out of memory included.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let result = scoped(&self.device, work).and_then(|result| match () {
            () if faults::lasts("out of memory") => Err(GpuError::OutOfMemory),
            () if self.is_lost() => Err(GpuError::Lost),
            () => Ok(result),
        });
        // What failed to be made may be among the things that are kept for every source.
        result.inspect_err(|_| {
            self.pipelines.forget();
            self.fixtures.forget();
        })
    }

    /// Submits the commands and waits until they are done. Never call it on OBS's graphics thread.
    pub fn run(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> Result<(), GpuError> {
        if faults::strikes("device loss") {
            self.device.destroy();
        }
        let submission_index = self.queue.submit(commands);
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(WAIT_LIMIT) });
        match waited {
            Ok(_) if self.is_lost() => Err(GpuError::Lost),
            other => other.map(drop).map_err(|error| GpuError::Failed(error.to_string())),
        }
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(super) fn buffer<T: bytemuck::Pod>(&self, label: &str, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
        // wgpu's own helper for this panics when the device is lost or out of memory.
        let buffer = self.empty_buffer(label, usage | wgpu::BufferUsages::COPY_DST, size_of_val(items));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    pub(super) fn empty_buffer(&self, label: &str, usage: wgpu::BufferUsages, bytes: usize) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// The resources take the bindings 0, 1, 2 and so on.
    pub(super) fn bind_group<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .into_iter()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }

    /// One layer, level and sample; change those with struct update syntax.
    pub fn texture_descriptor(
        label: &str,
        size: UVec2,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureDescriptor<'_> {
        wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }
    }

    /// `bytes` holds the level for every layer, at four bytes a pixel.
    pub fn write_level(&self, texture: &wgpu::Texture, level: u32, bytes: &[u8]) {
        let size = texture.size().mip_level_size(level, wgpu::TextureDimension::D2);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(size.width * 4),
            rows_per_image: Some(size.height),
        };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }
}

fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, GpuError> {
    use wgpu::ErrorFilter::*;
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match errors.first() {
        Some(wgpu::Error::OutOfMemory { .. }) => Err(GpuError::OutOfMemory),
        Some(other) => Err(GpuError::Failed(other.to_string())),
        None => Ok(result),
    }
}

fn new_instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = BACKENDS;
    // The defaults add a pass to check each indirect draw, and ours has its count from our own shader.
    descriptor.flags = wgpu::InstanceFlags::empty();
    // It is part of Windows. The default would load any program's `dxcompiler.dll` that is on the PATH.
    descriptor.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::Fxc;
    wgpu::Instance::new(descriptor)
}

/// All the formats that we use have four bytes a sample.
pub(super) fn texture_bytes(texture: &wgpu::Texture) -> u64 {
    let sizes = (0..texture.mip_level_count()).map(|level| texture.size().mip_level_size(level, texture.dimension()));
    sizes
        .map(|size| {
            u64::from(size.width) * u64::from(size.height * size.depth_or_array_layers * texture.sample_count() * 4)
        })
        .sum()
}

pub(super) fn view(texture: &wgpu::Texture, dimension: wgpu::TextureViewDimension) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}

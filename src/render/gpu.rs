//! The one wgpu device that all sources share.

use super::frame::Fixtures;
use super::pipelines::Pipelines;
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;
use wgpu::util::DeviceExt;

pub const FRAME_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Long enough for a software driver at the largest size; a real GPU this late has hung.
const WAIT_LIMIT: Duration = Duration::from_secs(30);

/// Opens the GPU, or returns the open one. It may take a while.
pub type GpuSource = fn() -> Result<Arc<Gpu>, GpuError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no Vulkan or Direct3D 12 driver was found")]
    NoAdapter,
    #[error("{0}")]
    Failed(String),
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
        static SHARED: Mutex<Weak<Gpu>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock();
        let gpu = match shared.upgrade().filter(|gpu| !gpu.is_lost()) {
            Some(gpu) => gpu,
            None => Arc::new(Self::open(is_preferred)?),
        };
        *shared = Arc::downgrade(&gpu);
        Ok(gpu)
    }

    fn open(is_preferred: impl Fn(&wgpu::Adapter) -> bool) -> Result<Self, GpuError> {
        use wgpu::DeviceType::*;
        // Never OpenGL: wgpu's backend for it would disturb OBS's own context.
        let backends = wgpu::Backends::VULKAN | wgpu::Backends::DX12;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            // The defaults add a pass to check each indirect draw, and ours has its count from our own shader.
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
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
            match pollster::block_on(adapter.request_device(&descriptor)) {
                Ok((device, queue)) => return Ok(Self::new(adapter, device, queue)),
                Err(error) => failure = GpuError::Failed(error.to_string()),
            }
        }
        Err(failure)
    }

    fn new(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let lost = Arc::new(AtomicBool::new(false));
        let flag = lost.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        // By default wgpu panics. Work that matters runs under `checked`, which reports to the user.
        device.on_uncaptured_error(Arc::new(|error| log::warn!("GPU error: {error}")));
        let info = adapter.get_info();
        log::info!("drawing with {} ({}, {} {})", info.name, info.backend, info.driver, info.driver_info);
        Self { pipelines: Pipelines::new(&device), fixtures: Fixtures::new(&device), adapter, device, queue, lost }
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Runs `work`, and reports what went wrong on the GPU's side, running out of memory included.
    pub fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::*;
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(result), |error| Err(GpuError::Failed(error.to_string())))
    }

    /// Submits the commands and waits until they are done. Never call it on OBS's graphics thread.
    pub fn run(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> Result<(), GpuError> {
        let submission_index = self.queue.submit(commands);
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(WAIT_LIMIT) });
        match waited {
            Ok(_) if self.is_lost() => Err(GpuError::Failed("the device was lost".into())),
            other => other.map(drop).map_err(|error| GpuError::Failed(error.to_string())),
        }
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub(super) fn buffer<T: bytemuck::Pod>(&self, label: &str, usage: wgpu::BufferUsages, items: &[T]) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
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

//! OBS's side of a shared texture: importing its memory, and fences that tell when OBS has finished reading it.

use super::Identity;
use crate::obs::graphics::{Graphics, Texture};
use glam::UVec2;
use std::ffi::{CStr, c_char, c_void};
use std::os::fd::{IntoRawFd, OwnedFd};
use std::sync::OnceLock;

const SYNC_FLUSH_COMMANDS: u32 = 0x1;
const EXTENSIONS: u32 = 0x1f03;
const NUM_EXTENSIONS: u32 = 0x821d;
const SRGB8_ALPHA8: u32 = 0x8c43;
const SYNC_GPU_COMMANDS_COMPLETE: u32 = 0x9117;
const TIMEOUT_EXPIRED: u32 = 0x911b;
const TEXTURE_TILING: u32 = 0x9580;
const DEDICATED_MEMORY_OBJECT: u32 = 0x9581;
const OPTIMAL_TILING: i32 = 0x9584;
const HANDLE_TYPE_OPAQUE_FD: u32 = 0x9586;
const DEVICE_UUID: u32 = 0x9597;
const DRIVER_UUID: u32 = 0x9598;

macro_rules! functions {
    ($($field:ident = $name:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Gl {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: libloading::Library,
        }

        impl Gl {
            /// From the EGL that OBS has loaded. We do not link to it, as a sandbox may name it differently.
            fn load() -> Option<Self> {
                // SAFETY: each name is given the signature that the OpenGL specification gives it, and the library
                // is kept. A null pointer becomes `None`.
                unsafe {
                    let library = libloading::Library::new("libEGL.so.1").ok()?;
                    let find = *library.get::<unsafe extern "C" fn(*const c_char) -> *const c_void>(b"eglGetProcAddress").ok()?;
                    Some(Self {
                        $($field: std::mem::transmute::<*const c_void, Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>>(find($name.as_ptr()))?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

functions! {
    get_error = c"glGetError"() -> u32;
    get_integer = c"glGetIntegerv"(u32, *mut i32);
    get_string_at = c"glGetStringi"(u32, u32) -> *const c_char;
    get_bytes = c"glGetUnsignedBytevEXT"(u32, *mut u8);
    get_bytes_at = c"glGetUnsignedBytei_vEXT"(u32, u32, *mut u8);
    create_memory = c"glCreateMemoryObjectsEXT"(i32, *mut u32);
    delete_memory = c"glDeleteMemoryObjectsEXT"(i32, *const u32);
    memory_parameter = c"glMemoryObjectParameterivEXT"(u32, u32, *const i32);
    import_memory = c"glImportMemoryFdEXT"(u32, u64, u32, i32);
    texture_parameter = c"glTextureParameteri"(u32, u32, i32);
    texture_storage = c"glTextureStorageMem2DEXT"(u32, i32, u32, i32, i32, u32, u64);
    fence_sync = c"glFenceSync"(u32, u32) -> *mut c_void;
    client_wait_sync = c"glClientWaitSync"(*mut c_void, u32, u64) -> u32;
    delete_sync = c"glDeleteSync"(*mut c_void);
}

/// `None` if OBS's driver cannot import memory. EGL hands out pointers even for functions that a driver lacks.
fn gl(_: &Graphics) -> Option<&'static Gl> {
    static GL: OnceLock<Option<Gl>> = OnceLock::new();
    // SAFETY: OBS's context is current. Each index is below the count, and names are C strings.
    let can_import = |gl: &Gl| unsafe {
        let mut count = 0;
        (gl.get_integer)(NUM_EXTENSIONS, &mut count);
        let names = (0..count as u32).map(|index| (gl.get_string_at)(EXTENSIONS, index)).filter(|name| !name.is_null());
        let names: Vec<_> = names.map(|name| CStr::from_ptr(name)).collect();
        [c"GL_EXT_memory_object_fd", c"GL_ARB_direct_state_access"].iter().all(|needed| names.contains(needed))
    };
    GL.get_or_init(|| Gl::load().filter(can_import)).as_ref()
}

pub fn identity(graphics: &Graphics) -> Option<Identity> {
    let (gl, mut identity) = (gl(graphics)?, Identity { device: [0; 16], driver: [0; 16] });
    // SAFETY: OBS's context is current, and each call writes 16 bytes.
    unsafe {
        (gl.get_bytes_at)(DEVICE_UUID, 0, identity.device.as_mut_ptr());
        (gl.get_bytes)(DRIVER_UUID, identity.driver.as_mut_ptr());
    }
    Some(identity)
}

pub struct Imported {
    pub texture: Texture,
    /// After the texture, which must go first.
    _memory: Memory,
}

struct Memory(u32);

impl Imported {
    pub fn new(graphics: &Graphics, descriptor: OwnedFd, bytes: u64, size: UVec2) -> Result<Self, String> {
        let gl = gl(graphics).ok_or("OBS's driver cannot import memory")?;
        let (texture, name) = Texture::without_storage(graphics, size).ok_or("OBS made no texture to import into")?;
        let mut memory = Memory(0);
        // SAFETY: OBS's context is current, and none of these calls changes a binding that OBS relies on. The memory
        // is `bytes` long and holds an image of this size, format and tiling. OpenGL takes over the descriptor.
        let error = unsafe {
            (gl.get_error)();
            (gl.create_memory)(1, &mut memory.0);
            (gl.memory_parameter)(memory.0, DEDICATED_MEMORY_OBJECT, &1);
            (gl.import_memory)(memory.0, bytes, HANDLE_TYPE_OPAQUE_FD, descriptor.into_raw_fd());
            (gl.texture_parameter)(name, TEXTURE_TILING, OPTIMAL_TILING);
            (gl.texture_storage)(name, 1, SRGB8_ALPHA8, size.x as i32, size.y as i32, memory.0, 0);
            (gl.get_error)()
        };
        let imported = Self { texture, _memory: memory };
        if error == 0 { Ok(imported) } else { Err(format!("OpenGL refused the shared memory (error {error:#x})")) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: OBS's context is current, and the object is ours.
        Graphics::enter(|graphics| gl(graphics).map(|gl| unsafe { (gl.delete_memory)(1, &self.0) }));
    }
}

/// A point in OBS's GPU queue.
pub struct Fence(*mut c_void);

// SAFETY: it is only used inside the graphics context, which one thread holds at a time.
unsafe impl Send for Fence {}

impl Fence {
    pub fn new(graphics: &Graphics) -> Self {
        // SAFETY: OBS's context is current.
        Self(gl(graphics).map_or(std::ptr::null_mut(), |gl| unsafe { (gl.fence_sync)(SYNC_GPU_COMMANDS_COMPLETE, 0) }))
    }

    /// Never waits. It flushes the queue, so the point is reached even if OBS has stopped drawing.
    pub fn has_passed(&self, graphics: &Graphics) -> bool {
        // SAFETY: OBS's context is current, and the fence is alive.
        self.0.is_null()
            || gl(graphics)
                .is_none_or(|gl| unsafe { (gl.client_wait_sync)(self.0, SYNC_FLUSH_COMMANDS, 0) } != TIMEOUT_EXPIRED)
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: OBS's context is current, the fence is ours, and null is ignored.
        Graphics::enter(|graphics| gl(graphics).map(|gl| unsafe { (gl.delete_sync)(self.0) }));
    }
}

//! What OBS calls on a source. The table at the end lists it all.

use super::data::Data;
use super::graphics::Graphics;
use super::hotkeys::Hotkey;
use super::{Mouse, SourceHandle, SourceType, c_string, guarded, owned_string};
use obs_sys as sys;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

/// What OBS holds as a source's data.
struct Instance<S> {
    /// First, so that the keys stop before the source goes.
    _hotkeys: Vec<Hotkey>,
    source: Arc<S>,
    handle: SourceHandle,
}

/// # Safety
/// `instance` is null, or came from `create` for `S` and has not been destroyed.
pub(super) unsafe fn with_source<S, T: Copy>(
    instance: *mut c_void,
    callback: &str,
    fallback: T,
    body: impl FnOnce(&Arc<S>) -> T,
) -> T {
    guarded(callback, fallback, || {
        // SAFETY: the caller's promise. Only shared references are ever made.
        unsafe { instance.cast::<Instance<S>>().as_ref() }.map_or(fallback, |instance| body(&instance.source))
    })
}

/// # Safety
/// As for [`with_source`], for as long as the result is used.
pub(super) unsafe fn source_in<'a, S>(instance: *mut c_void) -> Option<&'a S> {
    // SAFETY: the caller's promise.
    unsafe { instance.cast::<Instance<S>>().as_ref() }.map(|instance| &*instance.source)
}

extern "C" fn get_name<S: SourceType>(_: *mut c_void) -> *const c_char {
    S::NAME.as_ptr()
}

unsafe extern "C" fn create<S: SourceType>(data: *mut sys::obs_data_t, handle: *mut sys::obs_source_t) -> *mut c_void {
    guarded("create", null_mut(), || {
        let handle = SourceHandle(handle);
        // SAFETY: OBS keeps the settings alive during the call.
        let source = Arc::new(S::create(handle, &unsafe { Data::borrow(data) }));
        Box::into_raw(Box::new(Instance { _hotkeys: source.register_hotkeys(), source, handle })).cast()
    })
}

unsafe extern "C" fn destroy<S: SourceType>(instance: *mut c_void) {
    if !instance.is_null() {
        // SAFETY: it came from `create`, and OBS makes no call with it after this one.
        let instance = unsafe { Box::from_raw(instance.cast::<Instance<S>>()) };
        guarded("destroy", (), || drop(instance));
    }
}

unsafe extern "C" fn get_defaults<S: SourceType>(data: *mut sys::obs_data_t) {
    // SAFETY: OBS keeps the settings alive during the call.
    guarded("get_defaults", (), || S::write_defaults(&unsafe { Data::borrow(data) }));
}

unsafe extern "C" fn get_properties<S: SourceType>(instance: *mut c_void) -> *mut sys::obs_properties_t {
    guarded("get_properties", null_mut(), || {
        // SAFETY: OBS passes our data, or null when it asks about the kind of source.
        S::build_dialog(unsafe { source_in(instance) }).0
    })
}

unsafe extern "C" fn update<S: SourceType>(instance: *mut c_void, data: *mut sys::obs_data_t) {
    // SAFETY: OBS passes our data, and keeps the settings alive during the call.
    unsafe { with_source::<S, _>(instance, "update", (), |source| source.update(&Data::borrow(data))) }
}

unsafe extern "C" fn save<S: SourceType>(instance: *mut c_void, data: *mut sys::obs_data_t) {
    // SAFETY: as for `update`.
    unsafe { with_source::<S, _>(instance, "save", (), |source| source.save(&Data::borrow(data))) }
}

unsafe extern "C" fn get_width<S: SourceType>(instance: *mut c_void) -> u32 {
    // SAFETY: OBS passes our data.
    unsafe { with_source::<S, _>(instance, "get_width", 0, |source| source.size().x) }
}

unsafe extern "C" fn get_height<S: SourceType>(instance: *mut c_void) -> u32 {
    // SAFETY: OBS passes our data.
    unsafe { with_source::<S, _>(instance, "get_height", 0, |source| source.size().y) }
}

unsafe extern "C" fn video_tick<S: SourceType>(instance: *mut c_void, seconds: f32) {
    // SAFETY: OBS passes our data.
    unsafe { with_source::<S, _>(instance, "video_tick", (), |source| source.tick(seconds)) }
}

unsafe extern "C" fn video_render<S: SourceType>(instance: *mut c_void, _: *mut sys::gs_effect_t) {
    // SAFETY: OBS passes our data, and has entered the graphics context.
    unsafe { with_source::<S, _>(instance, "video_render", (), |source| source.render(&Graphics::already_entered())) }
}

unsafe extern "C" fn mouse_click<S: SourceType>(
    instance: *mut c_void,
    event: *const sys::obs_mouse_event,
    button: i32,
    is_up: bool,
    _: u32,
) {
    if button == sys::MOUSE_LEFT as i32 {
        let kind = if is_up { Mouse::Up } else { Mouse::Down };
        // SAFETY: OBS passes our data, and an event that lasts for the call.
        unsafe {
            with_source::<S, _>(instance, "mouse_click", (), |source| {
                source.mouse(kind, [(*event).x, (*event).y].into())
            });
        }
    }
}

unsafe extern "C" fn mouse_move<S: SourceType>(
    instance: *mut c_void,
    event: *const sys::obs_mouse_event,
    has_left: bool,
) {
    if !has_left {
        // SAFETY: as for `mouse_click`.
        unsafe {
            with_source::<S, _>(instance, "mouse_move", (), |source| {
                source.mouse(Mouse::Move, [(*event).x, (*event).y].into())
            });
        }
    }
}

unsafe extern "C" fn mouse_wheel<S: SourceType>(
    instance: *mut c_void,
    event: *const sys::obs_mouse_event,
    _: i32,
    up: i32,
) {
    // SAFETY: as for `mouse_click`.
    unsafe {
        with_source::<S, _>(instance, "mouse_wheel", (), |source| {
            source.mouse(Mouse::Wheel(up), [(*event).x, (*event).y].into())
        });
    }
}

unsafe extern "C" fn focus<S: SourceType>(instance: *mut c_void, has_focus: bool) {
    // SAFETY: OBS passes our data.
    unsafe { with_source::<S, _>(instance, "focus", (), |source| source.focus(has_focus)) }
}

unsafe extern "C" fn missing_files<S: SourceType>(instance: *mut c_void) -> *mut sys::obs_missing_files_t {
    unsafe extern "C" fn relink<S: SourceType>(instance: *mut c_void, path: *const c_char, setting: *mut c_void) {
        // SAFETY: for a source's file OBS passes that source's data, a C string, and the number given below.
        unsafe {
            with_source::<S, _>(instance, "relink", (), |source| source.relink(setting.addr(), &owned_string(path)))
        }
    }
    // SAFETY: OBS passes our data. It copies the paths, and takes over the list with the files in it.
    unsafe {
        let files = sys::obs_missing_files_create();
        with_source::<S, _>(instance, "missing_files", (), |source| {
            let (kind, owner): (sys::obs_missing_file_src, _) =
                (sys::OBS_MISSING_FILE_SOURCE, (*instance.cast::<Instance<S>>()).handle.0.cast());
            for (setting, path) in source.missing_files() {
                let setting = std::ptr::without_provenance_mut(setting);
                let file = sys::obs_missing_file_create(
                    c_string(&path).as_ptr(),
                    Some(relink::<S>),
                    kind as i32,
                    owner,
                    setting,
                );
                sys::obs_missing_files_add_file(files, file);
            }
        });
        files
    }
}

pub fn register<S: SourceType>() {
    let info = sys::obs_source_info {
        id: S::ID.as_ptr(),
        type_: sys::OBS_SOURCE_TYPE_INPUT,
        // Custom draw keeps a filter from drawing our texture itself: it covers only the avatar's part of the picture.
        output_flags: sys::OBS_SOURCE_VIDEO
            | sys::OBS_SOURCE_SRGB
            | sys::OBS_SOURCE_CUSTOM_DRAW
            | sys::OBS_SOURCE_INTERACTION,
        icon_type: sys::OBS_ICON_TYPE_CAMERA,
        get_name: Some(get_name::<S>),
        create: Some(create::<S>),
        destroy: Some(destroy::<S>),
        get_defaults: Some(get_defaults::<S>),
        get_properties: Some(get_properties::<S>),
        update: Some(update::<S>),
        save: Some(save::<S>),
        get_width: Some(get_width::<S>),
        get_height: Some(get_height::<S>),
        video_tick: Some(video_tick::<S>),
        video_render: Some(video_render::<S>),
        mouse_click: Some(mouse_click::<S>),
        mouse_move: Some(mouse_move::<S>),
        mouse_wheel: Some(mouse_wheel::<S>),
        focus: Some(focus::<S>),
        missing_files: Some(missing_files::<S>),
        ..Default::default()
    };
    // SAFETY: libobs copies this many bytes of the table, and the id is static.
    unsafe { sys::obs_register_source_s(&info, size_of_val(&info)) }
}

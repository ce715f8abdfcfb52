//! What a kind of source provides. `callbacks` hands it to OBS.

use super::SourceHandle;
use super::data::Data;
use super::graphics::Graphics;
use super::hotkeys::Hotkey;
use super::properties::Properties;
use glam::{IVec2, UVec2};
use serde_json::Value;
use std::ffi::CStr;
use std::sync::Arc;

/// The left button and the wheel, in the Interact window.
#[derive(Clone, Copy)]
pub enum Mouse {
    Down,
    Move,
    Up,
    /// In eighths of a degree, away from the user.
    Wheel(i32),
}

/// OBS calls these from any of its threads, and several at once. Where the source is `None`, it asks about the kind.
pub trait SourceType: Send + Sync + Sized {
    const ID: &CStr;
    const NAME: &CStr;
    /// What obs-websocket's clients call us, and what they may ask.
    const VENDOR: &CStr;
    const REQUESTS: &[&str];

    fn answer(request: &str, data: &Value) -> Value;
    fn create(handle: SourceHandle, data: &Data) -> Self;
    fn register_hotkeys(self: &Arc<Self>) -> Vec<Hotkey>;
    fn write_defaults(data: &Data);
    fn build_dialog(source: Option<&Self>) -> Properties;
    /// After a change to a control that affects the layout.
    fn refresh_dialog(source: Option<&Self>, properties: &Properties, data: &Data);
    /// Returns whether OBS should lay the dialog out again.
    fn press(self: &Arc<Self>, properties: &Properties, button: &str) -> bool;
    fn update(&self, data: &Data);
    fn save(&self, data: &Data);
    fn size(&self) -> UVec2;
    fn tick(&self, elapsed_seconds: f32);
    fn render(&self, graphics: &Graphics);
    fn mouse(&self, event: Mouse, pixel: IVec2);
    /// Of the Interact window.
    fn focus(&self, has_focus: bool);
    /// Each with a number, by which it is relinked.
    fn missing_files(&self) -> Vec<(usize, String)>;
    fn relink(&self, file: usize, path: &str);
}

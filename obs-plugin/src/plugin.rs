//! All that OBS can ask of the plugin, and who answers it.

use crate::hotkeys::{self, Binding};
use crate::obs::data::Data;
use crate::obs::graphics::Graphics;
use crate::obs::hotkeys::Hotkey;
use crate::obs::locale::say;
use crate::obs::properties::Properties;
use crate::obs::{self, Mouse, SourceHandle, SourceType};
use crate::source::Source;
use crate::{bots, dialog, settings_data};
use ceetuber::settings::Settings;
use glam::{IVec2, UVec2};
use serde_json::Value;
use std::ffi::CStr;
use std::sync::Arc;

crate::obs::export_module!(Source);

impl SourceType for Source {
    const ID: &CStr = c"ceetuber_avatar";
    const NAME: &CStr = c"Ceetuber Avatar";
    const VENDOR: &CStr = c"ceetuber";
    const REQUESTS: &[&str] = &ceetuber::output::requests::NAMES;

    fn answer(request: &str, data: &Value) -> Value {
        bots::answer(request, data)
    }

    fn create(handle: SourceHandle, data: &Data) -> Self {
        Self::new(handle, data)
    }

    fn register_hotkeys(self: &Arc<Self>) -> Vec<Hotkey> {
        let register = |Binding { name, label, action }| {
            let source = self.clone();
            Hotkey::register(self.handle, &name, &say(&label), move |is_down| {
                if let Some(command) = action.command(is_down, obs::hotkeys::is_real_key()) {
                    source.send(command);
                }
            })
        };
        hotkeys::all().map(register).collect()
    }

    fn write_defaults(data: &Data) {
        settings_data::write_defaults(data, &Settings::default());
    }

    fn build_dialog(source: Option<&Self>) -> Properties {
        dialog::build(source)
    }

    fn refresh_dialog(source: Option<&Self>, properties: &Properties, data: &Data) {
        dialog::refresh(properties, source, &settings_data::read(data));
    }

    fn press(self: &Arc<Self>, properties: &Properties, button: &str) -> bool {
        dialog::press(self, properties, button)
    }

    fn update(&self, data: &Data) {
        self.update(data);
    }

    fn save(&self, data: &Data) {
        self.save(data);
    }

    fn size(&self) -> UVec2 {
        self.size()
    }

    fn tick(&self, elapsed_seconds: f32) {
        self.tick(elapsed_seconds);
    }

    fn render(&self, graphics: &Graphics) {
        self.render(graphics);
    }

    fn mouse(&self, event: Mouse, pixel: IVec2) {
        self.mouse(event, pixel);
    }

    fn focus(&self, has_focus: bool) {
        self.focus(has_focus);
    }

    fn missing_files(&self) -> Vec<(usize, String)> {
        self.missing_files()
    }

    fn relink(&self, file: usize, path: &str) {
        self.relink(file, path);
    }
}

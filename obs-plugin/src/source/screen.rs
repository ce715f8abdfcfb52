//! What OBS draws of a source: the avatar's frame, and the rig editor's guides over it.

use super::rig_editor::RigEditor;
use crate::handover::{Display, Painter};
use crate::obs::graphics::Graphics;
use glam::UVec2;

pub struct Screen {
    pub display: Display,
    pub editor: RigEditor,
    /// Since the last tick.
    pub was_rendered: bool,
}

impl Screen {
    pub fn new(painter: Painter) -> Self {
        Self { display: Display::new(painter), editor: RigEditor::default(), was_rendered: false }
    }

    pub fn render(&mut self, graphics: &Graphics, size: UVec2) {
        self.was_rendered = true;
        self.display.show(graphics, size);
        self.editor.draw(graphics);
    }
}

//! Editing a picture's rig in OBS's Interact window.
//!
//! The guides are no part of the avatar's frame: OBS draws them over it, so none can be left on a frame that goes out.
//! They are hidden while any output runs, even outside the programme, as a virtual camera can show any scene.

use super::Source;
use crate::obs::graphics::Graphics;
use crate::obs::{self, Mouse};
use ceetuber::avatars::picture::rig::editor::{self, Edit, Editor};
use ceetuber::avatars::picture::rig::guides::{self, Guide};
use ceetuber::avatars::picture::rig::{Sureness, guess};
use ceetuber::avatars::picture::{Facts, Portrait};
use ceetuber::engine::Engine;
use ceetuber::engine::command::Command;
use ceetuber::pose::Pose;
use ceetuber::puppet::cues::Switch;
use glam::IVec2;
use std::sync::Arc;

/// Enough for OBS to pass stored boxes on, and for their loading to begin.
const TICKS_TO_BEGIN_LOADING: u32 = 3;

/// What Qt counts for one notch of the wheel.
const WHEEL_STEPS_PER_NOTCH: f32 = 120.0;

#[derive(Default)]
pub struct RigEditor {
    session: Option<Session>,
    guides: Vec<Guide>,
}

struct Session {
    editor: Editor,
    /// Of the avatar.
    identity: String,
    facts: Arc<Facts>,
    /// What the user has let go of is shown until the avatar has been built from it, so that it does not jump back.
    ticks_until_built: u32,
}

impl RigEditor {
    /// Returns the pose for the avatar, which keeps its head still under the boxes.
    pub fn tick(&mut self, engine: &Engine, shows_guides: bool, pose: Pose) -> Pose {
        let picture =
            engine.avatar().and_then(|avatar| Some((avatar.puppet.deformer_as::<Portrait>()?, &avatar.identity)));
        let (true, Some((Portrait { layout, facts, .. }, identity))) = (shows_guides, picture) else {
            *self = Self::default();
            return pose;
        };
        self.session.take_if(|session| session.identity != *identity);
        let session = self.session.get_or_insert_with(|| Session {
            editor: Editor::new(*layout, (facts.sureness == Sureness::Given).then_some(layout.boxes)),
            identity: identity.clone(),
            facts: facts.clone(),
            ticks_until_built: 0,
        });
        if engine.is_loading() {
            session.ticks_until_built = session.ticks_until_built.min(1) * TICKS_TO_BEGIN_LOADING;
        } else if session.ticks_until_built > 0 {
            session.ticks_until_built -= 1;
        } else {
            session.editor.show(*layout, facts.sureness.is_enough());
            session.facts.clone_from(facts);
        }
        self.guides = guides::guides(&session.editor, &pose);
        if engine.abilities().bounces {
            return Pose::default();
        }
        Pose { head_degrees: Default::default(), head_metres: Default::default(), breath: 0.0, ..pose }
    }

    /// Once the avatar has been animated.
    pub fn zoom(&mut self, engine: &mut Engine) {
        if let (Some(session), Some(stage)) = (&mut self.session, engine.stage_mut()) {
            session.editor.frame(stage);
        }
    }

    pub fn draw(&self, graphics: &Graphics) {
        for Guide { ends, width_pixels, color } in &self.guides {
            graphics.draw_line(*ends, *width_pixels, *color);
        }
    }
}

impl Source {
    /// The Interact window is the editor: using it starts editing, and leaving it stops.
    pub fn focus(&self, has_focus: bool) {
        if !has_focus || !obs::is_putting_out() {
            self.send(Command::EditRig(if has_focus { Switch::On } else { Switch::Off }));
        }
    }

    pub fn mouse(&self, event: Mouse, pixel: IVec2) {
        let event = match event {
            Mouse::Down => editor::Mouse::Down,
            Mouse::Move => editor::Mouse::Move,
            Mouse::Up => editor::Mouse::Up,
            Mouse::Wheel(steps) => editor::Mouse::Wheel(steps as f32 / WHEEL_STEPS_PER_NOTCH),
        };
        let mut screen = self.screen.lock();
        let Some(session) = &mut screen.editor.session else {
            drop(screen);
            if matches!(event, editor::Mouse::Down | editor::Mouse::Wheel(_)) {
                self.focus(true);
            }
            return;
        };
        let Some(edit) = session.editor.mouse(event, pixel.as_vec2()) else { return };
        session.ticks_until_built = TICKS_TO_BEGIN_LOADING;
        let (facts, layout) = (session.facts.clone(), session.editor.layout);
        drop(screen);
        let boxes = match (edit, &facts.greys) {
            (Edit::Store(boxes), _) => boxes,
            // Without the lock, as the networks take a few frames' time.
            (Edit::Clicked(clicks), Some(greys)) => {
                let boxes = Some(guess::from_clicks(greys, clicks, layout.visible, layout.size));
                if let Some(session) = &mut self.screen.lock().editor.session {
                    session.editor.store(boxes);
                    session.ticks_until_built = TICKS_TO_BEGIN_LOADING;
                }
                boxes
            }
            (Edit::Done | Edit::Clicked(_), _) => return self.focus(false),
        };
        if let Err(cause) = self.store_boxes(boxes) {
            log::warn!("{}: the rig cannot be stored: {cause}", self.handle.name());
        }
    }
}

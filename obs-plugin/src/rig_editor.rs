//! Editing a picture's rig in OBS's Interact window.
//!
//! The guides are no part of the avatar's frame: OBS draws them over it, so none can be left on a frame that goes out.
//! They are hidden while any output runs, even outside the programme, as a virtual camera can show any scene.

use crate::obs::graphics::Graphics;
use ceetuber::avatars::picture::boxes::Boxes;
use ceetuber::avatars::picture::editor::{self, Drag, Guide};
use ceetuber::avatars::picture::warp::Layout;
use ceetuber::pose::Pose;
use ceetuber::puppet::Puppet;
use glam::{Affine2, UVec2, Vec2};

/// Of the source's shorter side.
const LINE_WIDTH: f32 = 0.0045;
const REACH: f32 = 0.016;

#[derive(Default)]
pub struct RigEditor {
    /// Never saved.
    pub is_on: bool,
    /// The boxes as they are shown, and what takes the picture to the source's pixels.
    view: Option<(Boxes, Affine2)>,
    drag: Option<Drag>,
    /// What the user has let go of, until the avatar has been built from it, and whether that was under way a tick ago.
    dropped: Option<(Boxes, bool)>,
    guides: Vec<Guide>,
}

#[derive(Clone, Copy)]
pub enum Mouse {
    Down,
    Move,
    Up,
}

impl RigEditor {
    /// Returns the pose for the avatar, which keeps its head still under the boxes.
    pub fn tick(
        &mut self,
        puppet: Option<&Puppet>,
        is_loading: impl Fn() -> bool,
        is_on_air: bool,
        pose: Pose,
    ) -> Pose {
        let was_loading = self.dropped.as_mut().map(|(_, was_loading)| std::mem::replace(was_loading, is_loading()));
        self.dropped.take_if(|(_, is_loading)| was_loading == Some(false) && !*is_loading);
        let picture = puppet.and_then(|puppet| Some((puppet.portrait()?.layout, puppet.scene.stage)));
        self.is_on = self.is_on && (picture.is_some() || is_loading());
        let Some((layout, stage)) = picture.filter(|_| self.is_on && !is_on_air) else {
            (self.view, self.drag, self.guides) = (None, None, Vec::new());
            return pose;
        };
        let boxes =
            self.drag.as_ref().map(|drag| drag.boxes).or(self.dropped.map(|(boxes, _)| boxes)).unwrap_or(layout.boxes);
        let [origin, x, y] =
            [Vec2::ZERO, Vec2::X, Vec2::Y].map(|point| stage.to_source_pixels(layout.to_model(point).extend(0.0)));
        self.view = Some((boxes, Affine2::from_cols(x - origin, y - origin, origin)));
        self.guides = editor::guides(&Layout { boxes, face: boxes.face_reference(layout.aspect), ..layout }, &pose);
        Pose { head_degrees: Default::default(), head_metres: Default::default(), breath: 0.0, ..pose }
    }

    /// Returns the boxes to store, when a drag ends.
    pub fn mouse(&mut self, event: Mouse, pixel: Vec2, source_size: UVec2) -> Option<Boxes> {
        let (boxes, to_pixels) = self.view?;
        let point = to_pixels.inverse().transform_point2(pixel);
        if let Mouse::Down = event {
            let reach = to_pixels.inverse().transform_vector2(Vec2::splat(REACH * source_size.min_element() as f32));
            self.drag = Drag::start(boxes, point, reach);
            return None;
        }
        self.drag.as_mut()?.move_to(point);
        let boxes = self.drag.take_if(|_| matches!(event, Mouse::Up))?.changed_boxes()?;
        self.dropped = Some((boxes, true));
        Some(boxes)
    }

    pub fn draw(&self, graphics: &Graphics, source_size: UVec2) {
        let Some((_, to_pixels)) = self.view else { return };
        let width = (LINE_WIDTH * source_size.min_element() as f32).max(1.5);
        // A dark line under each keeps it visible on any drawing.
        for is_shadow in [true, false] {
            for Guide { ends, width: share, color } in &self.guides {
                let (color, width) =
                    if is_shadow { ([0x10; 3], (share + 0.6) * width) } else { (*color, share * width) };
                graphics.draw_line(ends.map(|end| to_pixels.transform_point2(end)), width, color);
            }
        }
    }
}

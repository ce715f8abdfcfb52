//! Setting a picture's boxes with the mouse. [`super::guides`] shows them.

use super::boxes::{Area, Boxes};
use crate::avatars::picture::warp::Layout;
use crate::scene::Stage;
use crate::scene::camera::Reframe;
use glam::{Affine2, Vec2};

/// Of the source's shorter side: how near the pointer must be to an edge, how far it may stray in a click, and the
/// side of a button.
const REACH: f32 = 0.016;
const CLICK_SLACK: f32 = 0.006;
const BUTTON_SIDE: f32 = 0.085;

const ZOOM_PER_NOTCH: f32 = 1.3;
const MAX_ZOOM: f32 = 24.0;

/// The left button, and the wheel in notches away from the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mouse {
    Down,
    Move,
    Up,
    Wheel(f32),
}

/// From the top of the source's left edge down.
#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Button {
    Done,
    Undo,
    FindAgain,
    MouthOpen,
}

/// What the source should do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// With `None`, the picture is rigged by itself again.
    Store(Option<Boxes>),
    /// On an eye, an eye and the mouth, in the picture's pixels.
    Clicked([Vec2; 3]),
    Done,
}

pub struct Editor {
    pub layout: Layout,
    /// Whether the layout's boxes are worth showing.
    pub has_boxes: bool,
    /// In the picture's pixels.
    pub clicks: Vec<Vec2>,
    pub source_size: Vec2,
    /// From the picture's pixels to the source's, and then from those to the zoomed ones.
    unzoomed: Affine2,
    zoom: Affine2,
    press: Option<Press>,
    /// What is stored, and what was before.
    stored: Option<Boxes>,
    history: Vec<Option<Boxes>>,
}

struct Press {
    /// In the source's pixels.
    from: Vec2,
    has_moved: bool,
    held: Held,
}

enum Held {
    Button(Button),
    /// The zoom as it was.
    Picture(Affine2),
    /// `edges` says which moves on each axis: -1, 1, or 0 for neither. With none at all, the whole box moves.
    Box {
        before: Boxes,
        index: usize,
        edges: Vec2,
    },
}

impl Button {
    /// What takes the square from -1 to 1 to it.
    pub fn frame(self, source_size: Vec2) -> Affine2 {
        let side = BUTTON_SIDE * source_size.min_element();
        let centre = Vec2::new(0.7, 0.7 + 1.2 * self as u8 as f32) * side;
        Affine2::from_scale_angle_translation(Vec2::splat(side / 2.0), 0.0, centre)
    }
}

impl Editor {
    /// `stored` are the user's own boxes, if there are any.
    pub fn new(layout: Layout, stored: Option<Boxes>) -> Self {
        Self {
            layout,
            has_boxes: false,
            clicks: Vec::new(),
            source_size: Vec2::ONE,
            unzoomed: Affine2::IDENTITY,
            zoom: Affine2::IDENTITY,
            press: None,
            stored,
            history: Vec::new(),
        }
    }

    /// Takes in an avatar that has been built from the stored boxes.
    pub fn show(&mut self, layout: Layout, has_boxes: bool) {
        if self.press.is_none() {
            self.layout = layout;
            self.has_boxes = has_boxes;
        }
    }

    /// Zooms the stage as the user has asked.
    pub fn frame(&mut self, stage: &mut Stage) {
        self.source_size = stage.source_pixels.as_vec2();
        stage.reframe = Reframe::NONE;
        let place = |point: Vec2| stage.to_source_pixels(self.layout.to_model(point).extend(0.0));
        let [origin, x, y] = [Vec2::ZERO, Vec2::X, Vec2::Y].map(place);
        self.unzoomed =
            Affine2::from_cols((x - origin) / self.layout.size.x, (y - origin) / self.layout.size.y, origin);
        let centre = self.zoom.transform_point2(self.source_size / 2.0) / self.source_size * 2.0 - 1.0;
        stage.reframe = Reframe { scale: self.zoom.x_axis.x, shift: centre * Vec2::new(1.0, -1.0) };
    }

    /// From the picture's pixels to the source's.
    pub fn to_source(&self) -> Affine2 {
        self.zoom * self.unzoomed
    }

    /// `pixel` is in the source.
    pub fn mouse(&mut self, event: Mouse, pixel: Vec2) -> Option<Edit> {
        match event {
            Mouse::Wheel(notches) if self.press.is_none() => {
                let now = self.zoom.x_axis.x;
                let change = (now * ZOOM_PER_NOTCH.powf(notches)).clamp(1.0, MAX_ZOOM) / now;
                self.set_zoom(
                    Affine2::from_scale_angle_translation(Vec2::splat(change), 0.0, pixel * (1.0 - change)) * self.zoom,
                );
            }
            Mouse::Wheel(_) => {}
            Mouse::Down => self.press = Some(Press { from: pixel, has_moved: false, held: self.held_at(pixel) }),
            Mouse::Move => self.drag_to(pixel),
            Mouse::Up => {
                self.drag_to(pixel);
                return self.release();
            }
        }
        None
    }

    /// Notes boxes that are about to be stored.
    pub fn store(&mut self, boxes: Option<Boxes>) -> Edit {
        self.history.push(self.stored);
        self.go_to(boxes)
    }

    fn go_to(&mut self, boxes: Option<Boxes>) -> Edit {
        self.stored = boxes;
        self.clicks.clear();
        if let Some(boxes) = boxes {
            self.set_boxes(boxes);
            self.has_boxes = true;
        }
        Edit::Store(boxes)
    }

    fn set_boxes(&mut self, boxes: Boxes) {
        self.layout.boxes = boxes;
        self.layout.face = boxes.face_reference(self.layout.aspect);
    }

    fn set_zoom(&mut self, mut zoom: Affine2) {
        zoom.translation = zoom.translation.max(self.source_size * (1.0 - zoom.x_axis.x)).min(Vec2::ZERO);
        self.zoom = zoom;
    }

    /// A button, or else the smallest box, or else the picture.
    fn held_at(&self, pixel: Vec2) -> Held {
        let local = |frame: Affine2| frame.inverse().transform_point2(pixel);
        let mut buttons = <Button as strum::VariantArray>::VARIANTS.iter();
        if let Some(button) = buttons.find(|button| local(button.frame(self.source_size)).abs().max_element() <= 1.1) {
            return Held::Button(*button);
        }
        let before = self.layout.boxes;
        let mut smallest = (f32::INFINITY, Held::Picture(self.zoom));
        for (index, frame) in
            before.frames(self.layout.size).map(|frame| self.to_source() * frame).into_iter().enumerate()
        {
            let half = Vec2::new(frame.x_axis.length(), frame.y_axis.length());
            let (offset, reach) = (local(frame) * half, REACH * self.source_size.min_element());
            if self.has_boxes && offset.abs().cmple(half + reach).all() && half.element_product() < smallest.0 {
                // The middle of even a small box moves it.
                let edges =
                    Vec2::select(offset.abs().cmpgt((half - reach).max(half / 2.0)), offset.signum(), Vec2::ZERO);
                smallest = (half.element_product(), Held::Box { before, index, edges });
            }
        }
        smallest.1
    }

    fn drag_to(&mut self, pixel: Vec2) {
        let Some(press) = &mut self.press else { return };
        let moved = pixel - press.from;
        press.has_moved |= moved.length() > CLICK_SLACK * self.source_size.min_element();
        match press.held {
            Held::Picture(zoom) if press.has_moved => self.set_zoom(Affine2::from_translation(moved) * zoom),
            Held::Box { before, index, edges } if press.has_moved => {
                let moved = self.to_source().inverse().transform_vector2(moved);
                self.set_boxes(dragged(before, index, edges, moved, self.layout.size));
            }
            _ => {}
        }
    }

    fn release(&mut self) -> Option<Edit> {
        let Press { from, has_moved, held } = self.press.take()?;
        let boxes = self.layout.boxes;
        match held {
            Held::Button(Button::Done) => Some(Edit::Done),
            Held::Button(Button::Undo) if self.clicks.pop().is_some() => None,
            Held::Button(Button::Undo) => self.history.pop().map(|before| self.go_to(before)),
            Held::Button(Button::FindAgain) => Some(self.store(None)),
            Held::Button(Button::MouthOpen) if self.has_boxes => {
                Some(self.store(Some(Boxes { mouth_open: Some(boxes.mouth_open != Some(true)), ..boxes })))
            }
            Held::Button(Button::MouthOpen) => None,
            Held::Box { .. } if has_moved => Some(self.store(Some(boxes))),
            Held::Picture(_) if has_moved => None,
            Held::Box { .. } | Held::Picture(_) => self.click(self.to_source().inverse().transform_point2(from)),
        }
    }

    fn click(&mut self, point: Vec2) -> Option<Edit> {
        // A double click is one click.
        let is_new = self.clicks.iter().all(|other| other.distance(point) > 0.005 * self.layout.size.max_element());
        if is_new && point.cmpge(Vec2::ZERO).all() && point.cmple(self.layout.size).all() {
            self.clicks.push(point);
        }
        let clicks: [Vec2; 3] = self.clicks.as_slice().try_into().ok()?;
        self.clicks.clear();
        // Stray clicks make no face: its mouth is beside the middle of the line between its eyes.
        let across = clicks[1] - clicks[0];
        let mouth =
            across.with_y(-across.y).rotate(clicks[2] - clicks[0].midpoint(clicks[1])) / across.length_squared();
        (mouth.x.abs() < 0.7 && (0.05..2.5).contains(&mouth.y.abs())).then_some(Edit::Clicked(clicks))
    }
}

/// `moved` is in the picture's pixels. The boxes tilt with the line between the eyes.
fn dragged(before: Boxes, index: usize, edges: Vec2, moved: Vec2, size: Vec2) -> Boxes {
    let (mut boxes, frame) = (before, before.frames(size)[index]);
    let local = frame.inverse().transform_vector2(moved);
    let corner =
        |sign: f32| sign + local * if edges == Vec2::ZERO { Vec2::ONE } else { (edges * sign).max(Vec2::ZERO) };
    let (low, high) = (corner(-1.0), corner(1.0));
    let area = Area::of_frame(
        frame * Affine2::from_scale_angle_translation((high - low) / 2.0, 0.0, low.midpoint(high)),
        size,
    );
    *boxes.all_mut()[index] = area;
    if index < 2 && edges == Vec2::ZERO {
        let [first, second] = super::guess::eyes_of(&boxes, size);
        boxes.tilt_degrees = (second - first).to_angle().to_degrees();
    }
    boxes
}

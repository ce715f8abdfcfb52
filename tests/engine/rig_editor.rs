//! The rig editor, under a pretended mouse.

use crate::pictures::{BOXES, Studio, portrait};
use ceetuber::avatars::picture::rig::boxes::{Area, Boxes};
use ceetuber::avatars::picture::rig::editor::{Button, Edit, Editor, Mouse};
use ceetuber::avatars::picture::rig::guess;
use ceetuber::avatars::recipe;
use ceetuber::puppet::Puppet;
use glam::Vec2;

struct Desk {
    editor: Editor,
    puppet: Puppet,
}

impl Desk {
    fn new() -> Self {
        let studio = Studio::new();
        let settings = studio.settings(serde_json::json!({ "picture_path": "me.png" }));
        let (_, mut puppet) = recipe(&settings).load().unwrap();
        puppet.apply(&settings);
        let layout = portrait(&puppet).layout;
        let mut editor = Editor::new(layout, None);
        editor.show(layout, true);
        editor.frame(&mut puppet.scene.stage);
        Self { editor, puppet }
    }

    /// Where the stage shows this share of the picture.
    fn pixel(&mut self, point: [f32; 2]) -> Vec2 {
        self.editor.frame(&mut self.puppet.scene.stage);
        self.puppet.scene.stage.to_source_pixels(self.editor.layout.to_model(point.into()).extend(0.0))
    }

    fn drag(&mut self, from: [f32; 2], to: [f32; 2]) -> Option<Edit> {
        let [from, to] = [from, to].map(|point| self.pixel(point));
        self.editor.mouse(Mouse::Down, from);
        self.editor.mouse(Mouse::Up, to)
    }

    fn dragged(mut self, from: [f32; 2], to: [f32; 2]) -> Boxes {
        let Some(Edit::Store(Some(boxes))) = self.drag(from, to) else { panic!("no box was dragged") };
        boxes
    }

    fn press(&mut self, button: Button) -> Option<Edit> {
        let pixel = button.frame(self.editor.source_size).translation;
        self.editor.mouse(Mouse::Down, pixel);
        self.editor.mouse(Mouse::Up, pixel)
    }
}

fn percent(area: Area) -> [[f32; 2]; 2] {
    [area.min(), area.point(Vec2::ONE)].map(|corner| (corner * 100.0).round().to_array())
}

#[test]
fn a_drag_moves_a_box_or_its_edges_and_the_boxes_tilt_with_the_eyes() {
    let moved = Desk::new().dragged([0.6, 0.4], [0.7, 0.3]);
    assert_eq!(percent(moved.left_eye), [[65.0, 25.0], [75.0, 35.0]]);
    // 0.1 up over 0.3 across.
    crate::common::assert_near(moved.tilt_degrees, -18.43, 0.1);
    assert_eq!(percent(Desk::new().dragged([0.35, 0.45], [0.3, 0.5]).right_eye), [[30.0, 35.0], [45.0, 50.0]]);
    assert_eq!(percent(Desk::new().dragged([0.7, 0.9], [0.9, 0.8]).body), [[30.0, 75.0], [90.0, 100.0]]);
    assert_eq!(Desk::new().drag([0.1, 0.9], [0.2, 0.8]), None);
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_boxes_stay_on_the_picture() {
    let mut desk = Desk::new();
    let [eye, other] = [[0.6, 0.4], [0.4, 0.4]].map(|point| desk.pixel(point));
    desk.editor.mouse(Mouse::Wheel(3.0), eye);
    assert!(desk.pixel([0.6, 0.4]).distance(eye) < 0.01);
    crate::common::assert_near(desk.pixel([0.4, 0.4]).distance(eye) / other.distance(eye), 1.3f32.powi(3), 0.01);
    desk.drag([0.5, 0.3], [0.52, 0.3]);
    assert!(desk.pixel([0.6, 0.4]).x > eye.x + 5.0, "a drag beside the boxes pans");
    assert_eq!(percent(desk.dragged([0.6, 0.4], [0.62, 0.4]).left_eye), [[57.0, 35.0], [67.0, 45.0]]);

    let mut desk = Desk::new();
    desk.editor.mouse(Mouse::Wheel(-5.0), Vec2::ZERO);
    assert_eq!(desk.pixel([0.6, 0.4]), eye);
}

#[test]
fn three_clicks_make_a_rig_in_either_order_and_stray_ones_do_not() {
    let mut desk = Desk::new();
    let edits = [[0.61, 0.39], [0.4, 0.41], [0.5, 0.59]].map(|point| desk.drag(point, point));
    let [None, None, Some(Edit::Clicked(clicks))] = edits else { panic!("{edits:?}") };
    let (facts, layout) = (&portrait(&desk.puppet).facts, desk.editor.layout);
    let boxes = guess::from_clicks(facts.greys.as_ref().unwrap(), clicks, layout.visible, layout.size);
    for (found, wanted) in boxes.all().into_iter().zip(BOXES.all()).take(3) {
        assert!(
            found.centre().distance(wanted.centre()) < 0.015 && (found.width - wanted.width).abs() < 0.05,
            "{found:?}"
        );
    }
    assert_eq!([[0.2, 0.5], [0.3, 0.5], [0.9, 0.52]].map(|point| desk.drag(point, point)), [None; 3]);
}

#[test]
fn its_buttons_undo_switch_the_mouth_and_finish() {
    let mut desk = Desk::new();
    let first = desk.drag([0.5, 0.58], [0.5, 0.62]);
    assert!(matches!(desk.press(Button::MouthOpen), Some(Edit::Store(Some(Boxes { mouth_open: Some(true), .. })))));
    assert_eq!(desk.press(Button::FindAgain), Some(Edit::Store(None)));
    desk.press(Button::Undo);
    assert_eq!([(); 3].map(|()| desk.press(Button::Undo)), [first, Some(Edit::Store(None)), None]);
    assert_eq!(desk.press(Button::Done), Some(Edit::Done));
}

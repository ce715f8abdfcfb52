//! Picture avatars, and their editor under a real mouse.

use crate::common::{eventually, frames_of, until};
use crate::obs::{Desk, Obs};
use glam::Vec2;
use image::RgbaImage;
use serde_json::{Value, json};

const RED: [u8; 3] = [0xff, 0x3c, 0x3c];
const YELLOW: [u8; 3] = [0xff, 0xd2, 0x1e];
const GREEN: [u8; 3] = [0x28, 0xdc, 0x50];

/// The corners round the pixels of a guide's colour.
fn guide(picture: &RgbaImage, color: [u8; 3]) -> Option<[Vec2; 2]> {
    let is_it = |pixel: &image::Rgba<u8>| pixel.0.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 3);
    let places = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| is_it(pixel))
        .map(|(x, y, _)| [Vec2::new(x as f32, y as f32); 2]);
    places.reduce(|[low, high], [place, _]| [low.min(place), high.max(place)])
}

fn stored_left_eye(obs: &mut Obs) -> Value {
    let rigs: Value =
        obs.settings("fox")["picture_rigs"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default();
    rigs["pictures"].as_object().and_then(|rigs| Some(rigs.values().next()?["left_eye"].clone())).unwrap_or_default()
}

fn shows_fox(obs: &mut Obs) -> bool {
    obs.screenshot("fox").pixels().filter(|pixel| pixel[3] == 255 && pixel[0] > 230 && pixel[2] < 100).count() > 8000
}

#[test_with::env(CEETUBER_PACKAGE)]
#[test]
fn a_box_is_dragged_with_the_mouse_and_guides_never_go_on_air() {
    let desk = Desk::new();
    let (mut obs, rig_file) = (desk.start(), desk.path("out.json"));
    obs.add_avatar(
        "fox",
        json!({ "avatar": "picture", "input": "manual", "rig_export_path": rig_file, "rig_import_path": rig_file }),
    );
    until("the example shows", || shows_fox(&mut obs));
    assert_eq!(guide(&obs.screenshot("fox"), RED), None);
    obs.press("fox", "edit_rig");
    obs.request("OpenInputInteractDialog", json!({ "inputName": "fox" }));
    let [low, high] = eventually("the boxes are on the screen", || guide(&desk.screen(), RED));

    // By half of its own width, which in the example's rig is 0.12 from 0.56.
    let (from, way) = (low.midpoint(high), Vec2::X * (high - low).x * 0.47);
    let [from, half, to] = [from, from + way / 2.0, from + way]
        .map(|point| format!("mousemove {} {} sleep 0.2", point.x.round(), point.y.round()));
    desk.xdotool(&format!("{from} mousedown 1 sleep 0.2 {half} {to} mouseup 1"));
    let eye = eventually("the rig is stored", || Some(stored_left_eye(&mut obs)).filter(Value::is_object));
    let number = |key: &str| eye[key].as_f64().unwrap();
    assert!(
        (number("x") - 0.62).abs() < 0.01
            && (number("y") - 0.394).abs() < 0.005
            && (number("width") - 0.12).abs() < 1e-4,
        "{eye}"
    );

    // The corner of the body's box lies beside the fox, so in a recording it is black unless a guide is there.
    let corner = guide(&obs.screenshot("fox"), YELLOW).unwrap()[0] + 1.0;
    obs.start_recording();
    until("the guides are gone", || guide(&obs.screenshot("fox"), GREEN).is_none());
    obs.stop_recording();
    let files = desk.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let frames = frames_of(
        &files.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "mkv")).unwrap(),
    );
    assert!(
        !frames.is_empty()
            && frames
                .iter()
                .all(|frame| frame[(corner.x as u32, corner.y as u32)][1] < 40 && frame[(160, 110)][0] > 200)
    );
    until("the guides are back", || guide(&obs.screenshot("fox"), GREEN).is_some());

    obs.press("fox", "export_rig");
    obs.press("fox", "reset_rig");
    assert!(stored_left_eye(&mut obs).is_null());
    obs.press("fox", "import_rig");
    assert_eq!(stored_left_eye(&mut obs), eye);
    obs.quit();

    let mut obs = desk.start();
    until("it shows again", || shows_fox(&mut obs));
    assert_eq!(
        (stored_left_eye(&mut obs), guide(&obs.screenshot("fox"), GREEN)),
        (eye, None),
        "the rig is saved, and the mode is not"
    );
    std::fs::write(desk.path("bad.png"), "noise").unwrap();
    obs.set("fox", json!({ "picture_path": desk.path("bad.png") }));
    until("a bad picture is told", || obs.log().contains("Cannot show bad.png"));
    assert!(shows_fox(&mut obs));
    obs.quit();
}

#[test_with::env(CEETUBER_PACKAGE)]
#[test]
fn the_interact_window_alone_zooms_takes_three_clicks_and_finishes() {
    const BLUE: [u8; 3] = [0x3c, 0x82, 0xff];
    const CYAN: [u8; 3] = [0x1e, 0xe6, 0xf0];
    const DOTS: [([u8; 3], [f32; 2]); 3] =
        [([200, 0, 200], [0.3, 0.4]), ([0, 90, 0], [0.6, 0.48]), ([90, 40, 0], [0.4, 0.7])];
    // Three specks on a card, in which no face is found.
    let (desk, card) = (Desk::new(), [150, 170, 110]);
    let picture = image::RgbImage::from_fn(400, 400, |x, y| {
        let speck =
            DOTS.iter().find(|(_, place)| (Vec2::from(*place) * 400.0).distance(Vec2::new(x as f32, y as f32)) < 4.0);
        image::Rgb(speck.map_or(card, |(color, _)| *color))
    });
    picture.save(desk.path("specks.png")).unwrap();
    let mut obs = desk.start();
    let settings = json!({ "avatar": "picture", "input": "manual", "idle_motion": false, "picture_path": desk.path("specks.png") });
    obs.add_avatar("fox", settings);
    until("it asks for the boxes", || obs.log().contains("were not found for sure"));
    obs.request("OpenInputInteractDialog", json!({ "inputName": "fox" }));
    let middle_of = |color| guide(&desk.screen(), color).map(|[low, high]| low.midpoint(high));
    let click = |point: Vec2, button: u8| {
        desk.xdotool(&format!("mousemove {} {} sleep 0.2 click {button} sleep 0.3", point.x.round(), point.y.round()))
    };

    let middle = eventually("the window shows it", || Some(middle_of(DOTS[0].0)?.midpoint(middle_of(DOTS[1].0)?)));
    let apart = || Some(middle_of(DOTS[0].0)?.distance(middle_of(DOTS[1].0)?));
    let unzoomed = eventually("the specks show", apart);
    click(middle, 4);
    until("the editor is there", || guide(&obs.screenshot("fox"), CYAN).is_some());
    click(middle, 4);
    until("it has zoomed", || apart().is_some_and(|now| now > 1.25 * unzoomed));
    for point in DOTS.map(|(color, _)| eventually("a speck shows", || middle_of(color))) {
        click(point, 1);
    }
    let eye = eventually("the rig is stored", || Some(stored_left_eye(&mut obs)).filter(Value::is_object));
    let number = |key: &str| eye[key].as_f64().unwrap();
    assert!(
        (number("x") + number("width") / 2.0 - 0.6).abs() < 0.02
            && (number("y") + number("height") / 2.0 - 0.48).abs() < 0.02,
        "{eye}"
    );
    until("its boxes show", || guide(&obs.screenshot("fox"), BLUE).is_some());

    let zoomed = eventually("the specks show", apart);
    // The tick is the leftmost patch of the buttons' colour. The edges of OBS's own letters have single pixels of it.
    let screen = desk.screen();
    let is_plate = |x, y| screen.get_pixel_checked(x, y).is_some_and(|pixel| pixel.0[..3] == [0x30, 0x32, 0x3a]);
    let mut places = (0..screen.width()).flat_map(|x| (0..screen.height()).map(move |y| (x, y)));
    let (x, y) = places.find(|(x, y)| (0..9).all(|step| is_plate(x + step % 3, y + step / 3))).unwrap();
    click(Vec2::new(x as f32, y as f32) + 6.0, 1);
    until("the editor has gone", || guide(&obs.screenshot("fox"), CYAN).is_none());
    until("the zoom has gone", || apart().is_some_and(|now| now < zoomed / 1.25));
    obs.quit();
}

#[test_with::env(CEETUBER_PACKAGE)]
#[test]
fn a_layered_file_takes_cues_and_corrections_and_follows_being_saved() {
    let desk = Desk::new();
    let (mut obs, file) = (desk.start(), desk.path("art.ora"));
    std::fs::copy(desk.path("obs-studio/plugins/ceetuber/data/examples/layered/cat.ora"), &file).unwrap();
    obs.add_avatar(
        "art",
        json!({ "avatar": "picture", "input": "manual", "picture_path": file, "width": 640, "height": 640 }),
    );
    let shows = |obs: &mut Obs, color| guide(&obs.screenshot("art"), color).is_some();
    let (jumper, glasses) = ([0x62, 0xc4, 0xc9], [0xc2, 0x56, 0x6f]);
    until("it shows", || shows(&mut obs, jumper));
    assert!(!shows(&mut obs, glasses));
    assert_eq!(obs.ask("cue", json!({ "name": "glasses" }))["ok"], true);
    until("it wears its glasses", || shows(&mut obs, glasses));

    obs.set("art", json!({ "layer_to_correct": "Head/Ears", "layer_role": "left_out" }));
    let inner_ear = [0xff, 0xc9, 0xdc];
    let top_of = |obs: &mut Obs| guide(&obs.screenshot("art"), inner_ear).map(|[low, _]| low.y);
    assert!(top_of(&mut obs).is_some_and(|top| top < 200.0));
    obs.press("art", "correct_layer");
    until("its ears are gone", || top_of(&mut obs).is_none_or(|top| top > 200.0));
    assert!(shows(&mut obs, glasses) && obs.settings("art")["layer_roles"].as_str().unwrap().contains("left_out"));

    std::fs::write(&file, "PK, and the rest is still to be written").unwrap();
    until("the broken file is told", || obs.log().contains("Cannot show art.ora"));
    assert!(shows(&mut obs, jumper));
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/fuzz/layers/face.ora"), &file).unwrap();
    until("the new drawing shows", || shows(&mut obs, [0, 0x80, 0]) && !shows(&mut obs, jumper));
    obs.quit();
}

//! Tracking in another source's picture.

use crate::common::{corpus, free_port, relay_status, until};
use crate::first_features;
use crate::obs::{Desk, SCENE};
use serde_json::json;

#[test_with::env(CEETUBER_PACKAGE, CEETUBER_CORPUS)]
#[test]
fn a_hidden_camera_is_calibrated_followed_lost_and_never_shown() {
    let frames = crate::common::corpus_frames("head_turn.gif");
    let desk = Desk::new();
    let (mut obs, relay) = (desk.start(), free_port());
    // At a webcam's size. She faces the camera in frame 8, and turns to her left by frame 11.
    for frame in [8, 11] {
        let large = image::imageops::resize(&frames[frame], 1280, 720, image::imageops::FilterType::Triangle);
        large.save(desk.path(&format!("{frame}.bmp"))).unwrap();
    }
    let settings = json!({ "avatar": "rectangle", "input": "webcam", "webcam_source": "camera", "relay_port": relay, "gain_gaze": 0, "gain_lean": 0 });
    obs.add_avatar("face", settings);
    let reaches = |state: &str| until(state, || relay_status(relay)["state"] == state);
    until("the missing camera is told", || obs.log().contains("There is no video source named “camera”"));
    // It holds no picture unless something shows it, as a camera that is set to turn off.
    obs.add_camera("image_source", json!({ "file": desk.path("8.bmp"), "unload": true }));
    reaches("calibrating");
    reaches("live");
    until("the face is centred", || (first_features(&mut obs, "face").x - 160.0).abs() < 3.0);

    obs.set("camera", json!({ "file": desk.path("11.bmp") }));
    until("her turn shows on the picture's left", || first_features(&mut obs, "face").x < 153.0);
    let scene = obs.screenshot(SCENE);
    assert!(scene.pixels().all(|pixel| pixel[3] < 255 || pixel[0] <= 0x5c), "nothing of the pale room is in the scene");
    obs.hotkey("ceetuber.center");
    reaches("calibrating");
    until("that turn is now neutral", || {
        relay_status(relay)["state"] == "live" && (first_features(&mut obs, "face").x - 160.0).abs() < 3.0
    });

    obs.set("camera", json!({ "file": corpus("photos/empty_room.png") }));
    reaches("no_face");
    obs.request("RemoveInput", json!({ "inputName": "camera" }));
    reaches("error");
    // A scene that holds the avatar itself must neither hang OBS nor keep the source alive.
    obs.set("face", json!({ "webcam_source": SCENE }));
    until("it is looked at", || {
        ["no_face", "calibrating", "live"].iter().any(|state| relay_status(relay)["state"] == *state)
    });
    obs.quit();
}

#[test_with::env(CEETUBER_PACKAGE)]
#[test]
fn tracking_pauses_while_the_avatar_is_hidden() {
    let desk = Desk::new();
    let mut obs = desk.start();
    obs.add_camera("color_source_v3", json!({}));
    let item = obs.add_avatar("face", json!({ "avatar": "rectangle", "input": "webcam", "webcam_source": "camera" }));
    first_features(&mut obs, "face");
    for is_visible in [true, false, true] {
        obs.set_visible(&item, is_visible);
        until("the tracker works only while it is shown", || {
            let before = obs.wakings("ceetuber face");
            std::thread::sleep(std::time::Duration::from_secs(1));
            (obs.wakings("ceetuber face") != before) == is_visible
        });
    }
    obs.quit();
}

#[test_with::env(CEETUBER_PACKAGE)]
#[test]
fn a_camera_that_is_unplugged_is_told_and_stays_chosen() {
    let desk = Desk::new();
    let (mut obs, device) = (desk.start(), format!("camera device: {}", desk.path("video9").display()));
    obs.add_avatar("face", json!({ "avatar": "rectangle", "input": "webcam", "webcam_source": device }));
    until("OBS's capture source is given it", || {
        obs.log().contains(&format!("Start capture from {}", desk.path("video9").display()))
    });
    until("it is told", || obs.log().contains("The camera gives no picture"));
    let listed = obs.request(
        "GetInputPropertiesListPropertyItems",
        json!({ "inputName": "face", "propertyName": "webcam_source" }),
    );
    assert!(listed["propertyItems"].as_array().unwrap().iter().any(|item| item["itemValue"] == device), "{listed}");
    obs.quit();
}

/// A film stands in for the device.
#[test_with::env(CEETUBER_PACKAGE, CEETUBER_CORPUS, CEETUBER_FAULTS_LIBRARY)]
#[test]
fn a_private_camera_is_in_no_list_is_shared_and_is_let_go_when_the_avatars_are_hidden() {
    let desk = Desk::with_faults();
    let (_film, film) = (desk.fault("film for a camera"), corpus("faces/feat_single_face.mp4").canonicalize().unwrap());
    let (mut obs, relay) = (desk.start(), free_port());
    let settings = json!({ "avatar": "rectangle", "input": "webcam", "webcam_source": format!("camera device: {}", film.display()) });
    let items = ["one", "two"].map(|name| obs.add_avatar(name, settings.clone()));
    obs.set("one", json!({ "relay_port": relay }));
    until("it is followed", || relay_status(relay)["state"] == "live");
    let has_bundle = desk.path("obs-studio/plugins/ceetuber/data/models/face_landmarker.task").exists();
    assert_eq!(relay_status(relay)["face_model"], if has_bundle { "face_landmarker" } else { "built_in" });
    let openings = |obs: &crate::obs::Obs| obs.open_files().iter().filter(|file| **file == film).count();
    assert_eq!(openings(&obs), 1);
    let inputs = obs.request("GetInputList", json!({}));
    assert!(inputs["inputs"].as_array().unwrap().iter().all(|input| input["inputKind"] != "ffmpeg_source"), "{inputs}");

    obs.set("one", json!({ "relay_port": 0 }));
    for item in &items {
        obs.set_visible(item, false);
    }
    until("it is let go", || openings(&obs) == 0);
    obs.set_visible(&items[1], true);
    until("it is opened again", || openings(&obs) == 1);
    obs.quit();
}

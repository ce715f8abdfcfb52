//! Faults strike while OBS records. Afterwards the recording still runs, the avatar moves and its settings are whole.

use crate::common::{FakePhone, free_port, relay_status, speak, until};
use crate::obs::{Desk, Obs, SCENE};
use crate::{features, first_features};
use ceetuber::settings::{Kind, TABLE};
use serde_json::{Value, json};

/// A recording OBS with one avatar, "face", that follows a phone.
struct Show<'a> {
    obs: Obs<'a>,
    desk: &'a Desk,
    phone: FakePhone,
    port: u16,
    relay: u16,
    settings: Value,
}

impl<'a> Show<'a> {
    fn start(desk: &'a Desk, mut settings: Value) -> Self {
        let (mut obs, port, relay) = (desk.start(), free_port(), free_port());
        (settings["port"], settings["relay_port"], settings["gain_yaw"]) = (port.into(), relay.into(), 1.5.into());
        obs.add_avatar("face", settings);
        obs.start_recording();
        let settings = obs.settings("face");
        let mut show = Self { obs, desk, phone: FakePhone::new(1, port), port, relay, settings };
        until("the phone is live", || {
            show.phone.turn(0.0);
            relay_status(relay)["state"] == "live"
        });
        show.goes_on();
        show
    }

    #[track_caller]
    fn turn_until(&mut self, yaw: f32, what: &str, holds: fn(f32) -> bool) {
        until(what, || {
            self.phone.turn(yaw);
            features(&self.obs.screenshot("face")).is_some_and(|face| holds(face.x - 160.0))
        });
    }

    #[track_caller]
    fn goes_on(&mut self) {
        self.turn_until(-25.0, "the avatar turns right", |shift| shift > 8.0);
        self.turn_until(25.0, "the avatar turns left", |shift| shift < -8.0);
    }

    /// Calls `provoke` until the fault has struck.
    #[track_caller]
    fn strike(&mut self, fault: &str, provoke: impl Fn(&mut Self)) {
        let request = self.desk.path("faults").join(fault);
        std::fs::write(&request, "").unwrap();
        until(fault, || {
            self.phone.turn(fastrand::f32() * 20.0);
            provoke(self);
            !request.exists()
        });
    }

    fn assert_unharmed(&mut self) {
        self.goes_on();
        let stored = self.obs.settings("face");
        self.settings.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&stored[key], value, "{key}"));
    }

    fn end(mut self) -> String {
        self.assert_unharmed();
        self.obs.stop_recording();
        self.obs.quit()
    }
}

type Provoke = fn(&mut Show);

fn rectangle() -> Value {
    json!({ "avatar": "rectangle" })
}

fn some_name() -> String {
    format!("another {}", fastrand::u64(..))
}

#[test]
fn a_panic_in_any_callback_or_worker_is_survived() {
    let Some(desk) = Desk::with_faults() else { return };
    // The module's own callbacks come before there is a show.
    std::fs::write(desk.path("faults/panic in obs_module_set_locale"), "").unwrap();
    let mut show =
        Show::start(&desk, json!({ "avatar": "rectangle", "microphone_source": "voice", "pad_expressions": true }));
    speak("Ah, father.", "en", &desk.path("voice.wav"));
    show.obs.add("voice", "ffmpeg_source", json!({ "local_file": desk.path("voice.wav"), "looping": true }));
    let relay_url = format!("127.0.0.1:{}", show.relay);
    show.obs
        .add_avatar("echo", json!({ "avatar": "rectangle", "input": "relay", "relay_url": relay_url, "zoom": 0.25 }));

    show.obs.add_camera("color_source_v3", json!({}));
    show.obs.add_avatar(
        "watching",
        json!({ "avatar": "none", "bloom": true, "input": "webcam", "webcam_source": "camera" }),
    );

    let by_itself: Provoke = |_| {};
    let ask: Provoke = |show| show.obs.press_if_it_can("face", "refresh_status");
    let add_and_remove: Provoke = |show| {
        let name = some_name();
        show.obs.add_avatar(&name, rectangle());
        show.obs.request("RemoveInput", json!({ "inputName": name }));
    };
    let always = ["video_tick", "video_render", "get_width", "get_height", "copy_sound"];
    let workers = ["udp", "loader", "render", "relay", "follow", "pad", "voice", "face", "people"];
    let provoked: [(_, Provoke); 9] = [
        ("update", |show| show.obs.set("face", json!({ "zoom": 1 }))),
        ("hotkey", |show| show.obs.hotkey("ceetuber.expression.8")),
        ("save", |show| drop(show.obs.request("CreateScene", json!({ "sceneName": some_name() })))),
        ("get_properties", ask),
        ("list_sources", ask),
        ("modified", ask),
        ("button", ask),
        ("get_defaults", add_and_remove),
        ("create", add_and_remove),
    ];
    let places: Vec<_> = always.iter().chain(&workers).map(|place| (*place, by_itself)).chain(provoked).collect();
    for (place, provoke) in &places {
        show.strike(&format!("panic in {place}"), provoke);
        show.goes_on();
    }
    show.strike("panic in destroy", add_and_remove);
    show.obs.request("OpenInputInteractDialog", json!({ "inputName": "face" }));
    for place in ["mouse_move", "mouse_click"] {
        show.strike(&format!("panic in {place}"), |show| {
            show.desk.xdotool("mousemove 500 300 mousemove 510 300 click 1")
        });
    }
    std::fs::write(desk.path("faults/panic in obs_module_unload"), "").unwrap();
    let log = show.end();
    for place in places.iter().map(|(place, _)| *place).chain(["obs_module_set_locale", "destroy", "obs_module_unload"])
    {
        assert!(log.contains(&format!("a test asked for a panic in {place}\n")), "{place}");
    }
}

#[test]
fn a_lost_gpu_is_opened_again_even_while_the_chosen_model_is_broken() {
    let Some(desk) = Desk::with_faults() else { return };
    let mut show = Show::start(&desk, json!({ "show_ornaments": false }));
    let hidden = show.obs.add_avatar("hidden", json!({ "avatar": "sketch", "bloom": true }));
    first_features(&mut show.obs, "hidden");
    show.obs.request(
        "SetSceneItemEnabled",
        json!({ "sceneName": SCENE, "sceneItemId": hidden, "sceneItemEnabled": false }),
    );
    let devices = |obs: &Obs| obs.log().matches("drawing with").count();
    for _ in 0..2 {
        let before = devices(&show.obs);
        show.strike("device loss", |_| {});
        // Perhaps two: the attempt at a broken model lets its own go again.
        until("there is a new device", || devices(&show.obs) > before);
        show.goes_on();
        until("the texture is shared again", || relay_status(show.relay)["handover"] == "shared");
        first_features(&mut show.obs, "hidden");
        show.obs.set("face", json!({ "avatar": "model", "model_path": desk.path("gone.vrm") }));
    }
    show.end();
}

#[test]
fn running_out_of_gpu_memory_is_told_and_mends_itself() {
    let Some(desk) = Desk::with_faults() else { return };
    let mut show = Show::start(&desk, rectangle());
    std::fs::write(desk.path("faults/out of memory"), "").unwrap();
    until("drawing fails with a message", || {
        show.phone.turn(fastrand::f32() * 20.0);
        relay_status(show.relay)["message"].as_str().unwrap().contains("out of memory")
    });
    show.obs.add_avatar("late", json!({ "avatar": "picture" }));
    until("so does loading", || show.obs.log().contains("late: The graphics card is out of memory"));
    assert!(features(&show.obs.screenshot("face")).is_some(), "the last frame stays");
    std::fs::remove_file(desk.path("faults/out of memory")).unwrap();
    first_features(&mut show.obs, "late");
    show.goes_on();
    assert!(!relay_status(show.relay)["message"].as_str().unwrap().contains("memory"));
    show.end();
}

#[test]
fn a_shared_texture_that_fails_its_check_is_never_used() {
    let Some(desk) = Desk::with_faults() else { return };
    std::fs::write(desk.path("faults/garbled sharing"), "").unwrap();
    let show = Show::start(&desk, rectangle());
    assert_eq!(relay_status(show.relay)["handover"], "copy");
    assert!(show.end().contains("hand-over: copy, as the test pattern arrived damaged"));
}

#[test]
fn a_phone_restarts_a_pad_is_unplugged_and_the_clock_jumps() {
    let Some(desk) = Desk::with_faults() else { return };
    let mut show = Show::start(&desk, json!({ "show_ornaments": false }));
    // Its numbers start again, from a new port, and its first frame is the new centre.
    show.phone = FakePhone::new(1, show.port);
    show.phone.session = "after the restart";
    show.turn_until(40.0, "the restarted phone is centred", |shift| shift.abs() < 5.0);

    show.obs.set("face", json!({ "input": "controller" }));
    std::fs::write(desk.path("faults/pad"), "").unwrap();
    show.turn_until(0.0, "the pad turns the head", |shift| shift < -15.0);
    std::fs::remove_file(desk.path("faults/pad")).unwrap();
    show.turn_until(0.0, "without it the head comes back", |shift| shift.abs() < 5.0);

    show.obs.set("face", json!({ "input": "phone" }));
    until("the phone is live", || {
        show.phone.turn(0.0);
        relay_status(show.relay)["state"] == "live"
    });
    show.goes_on();
    show.strike("clock jump", |_| {});
    show.end();
}

#[test]
fn obs_resets_its_video() {
    let Some(desk) = Desk::new() else { return };
    let mut show = Show::start(&desk, rectangle());
    // OBS allows a reset only while it puts nothing out. Even with no plugin, OBS 29 may then misreport a new recording.
    show.obs.stop_recording();
    for side in [480, 256] {
        let video = json!({ "baseWidth": side, "baseHeight": side, "outputWidth": side, "outputHeight": side, "fpsNumerator": side / 16, "fpsDenominator": 1 });
        show.obs.request("SetVideoSettings", video);
        show.assert_unharmed();
    }
    show.obs.quit();
}

#[test]
fn obs_uses_studio_mode_and_switches_collections() {
    let Some(desk) = Desk::new() else { return };
    let mut show = Show::start(&desk, rectangle());
    // The desk's OBS copies the sources that go on air, so two of ours then have the same ports.
    show.obs.request("SetStudioModeEnabled", json!({ "studioModeEnabled": true }));
    for _ in 0..3 {
        show.obs.request("TriggerStudioModeTransition", json!({}));
        show.goes_on();
    }
    until("the copy on air gets frames too", || show.obs.log().matches("hand-over: shared texture").count() > 1);
    assert!(!show.obs.log().contains("Cannot listen"));
    show.obs.request("SetStudioModeEnabled", json!({ "studioModeEnabled": false }));

    show.obs.request("CreateSceneCollection", json!({ "sceneCollectionName": "Other" }));
    show.obs.add_avatar("face", json!({ "port": show.port }));
    for name in ["Untitled", "Other", "Untitled"] {
        show.obs.switch_collection(name);
    }
    // A phone that has gone unheard is centred anew.
    std::thread::sleep(std::time::Duration::from_millis(500));
    show.phone.session = "after the switch";
    show.turn_until(0.0, "the avatar is back", |shift| shift.abs() < 3.0);
    until("the phone is live", || {
        show.phone.turn(0.0);
        relay_status(show.relay)["state"] == "live"
    });
    show.end();
}

#[test]
fn a_model_that_is_cut_short_while_it_is_saved_stays_and_then_reloads() {
    let Some(desk) = Desk::new() else { return };
    let path = desk.path("obs-studio/plugins/ceetuber/data/examples/ghost/ghost.glb");
    let mut show = Show::start(&desk, json!({ "avatar": "model", "model_path": path }));
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    until("the cause is told", || relay_status(show.relay)["message"].as_str().unwrap().contains("cut short"));
    show.goes_on();
    std::fs::write(&path, whole).unwrap();
    until("the message goes", || !relay_status(show.relay)["message"].as_str().unwrap().contains("cut short"));
    show.end();
}

#[test]
fn every_setting_takes_its_extremes_and_any_type() {
    let Some(desk) = Desk::new() else { return };
    let mut show = Show::start(&desk, rectangle());
    let relay = free_port();
    show.obs.add_avatar("tried", json!({ "relay_port": relay }));
    first_features(&mut show.obs, "tried");
    // Ports and addresses keep to values that reach nothing but this test's own.
    let is_port = |key: &str| key.ends_with("port");
    let mut try_all = |value: &dyn Fn(Kind) -> Value| {
        let mut settings: Value =
            TABLE.iter().filter(|spec| !is_port(spec.key)).map(|spec| (spec.key, value(spec.kind))).collect();
        (settings["render_scale"], settings["max_fps"]) = (25.into(), 0.into());
        show.obs.set("tried", settings);
        show.obs.press("tried", "refresh_status");
        show.obs.request(
            "GetSourceScreenshot",
            json!({ "sourceName": "tried", "imageFormat": "bmp", "imageWidth": 64, "imageHeight": 64 }),
        );
        show.goes_on();
    };
    for (end, number) in [(0, -1e300), (usize::MAX, 1e300)] {
        for avatar in ["ghost", "rectangle", "picture", "sketch", "none"] {
            try_all(&|kind| match kind {
                Kind::Choice(names) if names.contains(&avatar) => json!(avatar),
                Kind::Choice(names) => json!(names[end.min(names.len() - 1)]),
                Kind::Switch => json!(end > 0),
                _ => json!(number),
            });
        }
    }
    let long = "%s{0}<b>\u{202e}".repeat(2000);
    for value in
        [json!(i64::MIN), json!(true), json!(""), json!("NaN"), json!(long), json!([{ "a": 1 }]), json!({ "a": {} })]
    {
        try_all(&|_| value.clone());
    }
    for (key, values) in [
        ("render_scale", [json!(-1), json!("x")]),
        ("max_fps", [json!(1e9), json!([])]),
        ("relay_port", [json!(-1), json!({})]),
    ] {
        values.into_iter().for_each(|value| show.obs.set("tried", json!({ key: value })));
    }
    show.obs.request("SetInputSettings", json!({ "inputName": "tried", "inputSettings": { "input": "manual", "width": 320, "height": 320 }, "overlay": false }));
    first_features(&mut show.obs, "tried");
    show.obs.set("tried", json!({ "gain": { "a": 1 }, "mirror": [] }));
    show.obs.request("RemoveInput", json!({ "inputName": "tried" }));
    show.end();
}

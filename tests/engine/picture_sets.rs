//! PNGTuber sets: their names, states, animations and sizes.

use crate::common::corpus;
use crate::pictures::{IRIS, Studio, drawing, on_canvas, patch, settings_for, unlike, with};
use ceetuber::avatars::picture::set::folder::{read_name, states_in};
use ceetuber::avatars::recipe;
use ceetuber::pose::{Pose, Shape};
use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, Rgba, RgbaImage, imageops};
use serde_json::json;
use std::path::Path;

const LIPS: [u8; 4] = [40, 20, 20, 255];
const GREEN: [u8; 4] = [0, 200, 0, 255];
const RED: [u8; 4] = [220, 0, 0, 255];
const TALK: [Shape; 1] = [Shape::JawOpen];
const BLINK: [Shape; 2] = [Shape::EyeBlinkLeft, Shape::EyeBlinkRight];

fn recoloured(from: [u8; 4], to: [u8; 4]) -> RgbaImage {
    let mut picture = drawing();
    for pixel in picture.pixels_mut().filter(|pixel| pixel.0 == from) {
        pixel.0 = to;
    }
    picture
}

fn square(color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(40, 40, Rgba(color))
}

/// Each as its name and, for each variation, its file or a dash.
fn sorted(names: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for path in names.iter().map(|name| folder.path().join(name)) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "").unwrap();
    }
    let stem = |path: &Option<std::path::PathBuf>| {
        path.as_deref().and_then(Path::file_stem).map_or("-".into(), |stem| stem.display().to_string())
    };
    states_in(folder.path())
        .unwrap()
        .iter()
        .map(|state| format!("{}: {}", state.name, state.pictures.each_ref().map(stem).join(" ")))
        .collect()
}

#[test]
fn usual_names_say_what_a_picture_is() {
    let names: [&[&str]; 4] = [
        &[
            "idle",
            "Closed",
            "mouth closed eyes open",
            "not talking",
            "eyesOpen_mouthClosed",
            "closed-open",
            "目開き口閉じ",
            "通常",
        ],
        &["talking", "open", "OpenMouth", "eyes open mouth open", "speak", "口開け"],
        &["blink", "eyes_closed", "closed mouth closed eyes", "idle blinking", "目閉じ"],
        &[
            "talkingblinking",
            "open_blink",
            "open mouth, closed eyes",
            "eyes closed talking",
            "ＴＡＬＫ blink",
            "目閉じ口開け",
        ],
    ];
    for (variation, names) in names.into_iter().enumerate() {
        for name in names {
            assert_eq!((read_name(name).variation, read_name(name).state.len()), (Some(variation), 0), "{name}");
        }
    }
    assert_eq!(read_name("Heartbeat").variation, None);
}

#[test]
fn a_folder_is_sorted_into_states_with_the_usual_one_first() {
    assert_eq!(
        sorted(&[
            "kit_angry.png",
            "kit_angry_talking.gif",
            "kit_neutral.png",
            "kit_blink.PNG",
            "notes.txt",
            "._kit_blink.png"
        ]),
        [": kit_neutral - kit_blink -", "angry: kit_angry kit_angry_talking - -"]
    );
    assert_eq!(sorted(&["通常.png", "笑顔.png", "笑顔口開け.png"]), [": 通常 - - -", "笑顔: 笑顔 笑顔口開け - -"]);
    assert_eq!(sorted(&["cat0.png", "cat1.png", "cat2.png"]), [": cat0 cat1 cat2 -"]);
    assert_eq!(
        sorted(&["sad/closed.png", "sad/open.png", "default/open.png"]),
        [": - open - -", "sad: closed open - -"]
    );
    assert!(states_in(tempfile::tempdir().unwrap().path()).unwrap_err().to_string().contains("there is no PNG"));
}

#[test]
fn talking_and_blinking_pictures_take_turns_and_combine() {
    let studio = Studio::new();
    recoloured(LIPS, GREEN).save(studio.path("talk.png")).unwrap();
    recoloured(IRIS, RED).save(studio.path("blink.png")).unwrap();
    let shown = |shapes: &[Shape]| {
        let paths = json!({ "picture_path": "me.png", "talking_path": "talk.png", "blinking_path": "blink.png" });
        let picture = studio.draw(paths, with(shapes));
        [IRIS, GREEN, RED].map(|color| patch(&picture, color).0 > 30.0)
    };
    assert_eq!(shown(&[]), [true, false, false]);
    assert_eq!(shown(&TALK), [true, true, false]);
    assert_eq!(shown(&BLINK), [false, false, true]);
    assert_eq!(shown(&[&TALK[..], &BLINK].concat()), [false, true, true]);
}

#[test]
fn a_set_is_painted_on_only_where_its_owner_has_put_boxes() {
    let studio = Studio::new();
    recoloured(LIPS, GREEN).save(studio.path("talk.png")).unwrap();
    let settings = studio.settings(json!({ "picture_path": "me.png", "talking_path": "talk.png" }));
    assert!(patch(&on_canvas(&settings, &[], with(&BLINK)), IRIS).0 < 0.3 * patch(&drawing(), IRIS).0);
    std::fs::remove_file(studio.path("me.rig.json")).unwrap();
    assert_eq!(unlike(&on_canvas(&settings, &[], with(&BLINK)), &drawing(), 1.5), 0);
}

#[test]
fn states_are_cues_that_replace_each_other() {
    let studio = Studio::new();
    std::fs::create_dir(studio.path("set")).unwrap();
    for (name, color) in
        [("set/idle.png", IRIS), ("set/happy.png", GREEN), ("set/happy talk.png", LIPS), ("cross_silent.png", RED)]
    {
        square(color).save(studio.path(name)).unwrap();
    }
    let settings =
        studio.settings(json!({ "picture_folder": "set", "state_1_path": "cross_silent.png", "talk_bounce": 0 }));
    let middle = |cues: &[&str], shapes: &[Shape]| on_canvas(&settings, cues, with(shapes))[(20, 20)].0;
    assert_eq!([middle(&[], &[]), middle(&[], &TALK)], [IRIS; 2]);
    assert_eq!([middle(&["happy"], &BLINK), middle(&["happy"], &TALK)], [GREEN, LIPS]);
    assert_eq!([middle(&["happy", "cross"], &[]), middle(&["happy", "cross", "cross"], &[])], [RED, IRIS]);
}

#[test]
fn it_dims_when_silent_and_shakes_when_talking() {
    let studio = Studio::new();
    square([200, 200, 200, 255]).save(studio.path("grey.png")).unwrap();
    let settings =
        studio.settings(json!({ "picture_path": "grey.png", "silent_dim": 50, "talk_bounce": 0, "talk_shake": 100 }));
    let [silent, talking] = [&[][..], &TALK].map(|shapes| on_canvas(&settings, &[], with(shapes))[(20, 20)]);
    assert!((94..=101).contains(&silent[0]) && silent[3] == 255 && talking[0] == 200, "{silent:?} {talking:?}");

    let (_, mut puppet) = recipe(&settings).load().unwrap();
    let mut turns = |pose: Pose| {
        let mut across = || {
            puppet.step(&pose, &settings, 1.0 / 60.0);
            puppet.mounts.head.place_now(&puppet.skeleton).x
        };
        let places: Vec<_> = (0..120).map(|_| across()).skip(60).collect();
        places.array_windows().filter(|[a, b, c]| (b - a) * (c - b) < 0.0).count()
    };
    assert!(turns(with(&TALK)) > 10);
    assert_eq!(turns(Pose::default()), 0);
}

#[test]
fn gif_apng_and_webp_play_at_their_own_pace() {
    let studio = Studio::new();
    for name in ["three.gif", "three.png", "three.webp"] {
        std::fs::copy(format!("{}/tests/data/animations/{name}", env!("CARGO_MANIFEST_DIR")), studio.path(name))
            .unwrap();
        let settings = settings_for(&studio.path(name));
        // Red for 0.1 seconds, green for 0.3 and blue for 0.2.
        for (seconds, channel) in [(0.05, 0), (0.15, 1), (0.35, 1), (0.45, 2), (0.65, 0)] {
            let steps = (0..(seconds * 60.0) as usize).map(|_| Pose::default());
            let picture = crate::common::pictures::draw(recipe(&settings).load().unwrap(), &settings, steps);
            assert!(
                picture[(540, 700)].0.iter().enumerate().all(|(at, own)| (*own > 200) == (at == channel || at == 3)),
                "{name} at {seconds}"
            );
        }
    }
}

#[test]
fn too_many_frames_are_refused_before_any_is_decoded() {
    let studio = Studio::new();
    let frames = (0..1001).map(|_| Frame::from_parts(RgbaImage::new(1, 1), 0, 0, Delay::from_numer_denom_ms(20, 1)));
    GifEncoder::new(std::fs::File::create(studio.path("long.gif")).unwrap()).encode_frames(frames).unwrap();
    assert_eq!(
        studio.refusal(json!({ "picture_path": "long.gif" })),
        "it has 1001 pictures and frames, and the limit is 1000"
    );
}

#[test]
fn the_same_drawing_at_another_size_is_laid_on_the_first() {
    let (studio, talking) = (Studio::new(), recoloured(LIPS, GREEN));
    std::fs::remove_file(studio.path("me.rig.json")).unwrap();
    let trimmed = imageops::crop_imm(&talking, 60, 30, 335, 370).to_image();
    for other in [trimmed, imageops::resize(&talking, 800, 800, imageops::FilterType::Nearest)] {
        other.save(studio.path("talk.png")).unwrap();
        let settings =
            studio.settings(json!({ "picture_path": "me.png", "talking_path": "talk.png", "talk_bounce": 0 }));
        let shown = on_canvas(&settings, &[], with(&TALK));
        assert!(patch(&shown, GREEN).1.distance(patch(&talking, GREEN).1) < 1.0);
        assert!(patch(&shown, IRIS).1.distance(patch(&talking, IRIS).1) < 1.0);
    }
}

#[test]
fn pixel_art_keeps_its_own_colours_at_any_size_and_pose() {
    let studio = Studio::new();
    let checks = RgbaImage::from_fn(24, 24, |x, y| Rgba([RED, GREEN, [0; 4]][((x + 2 * y) % 3) as usize]));
    checks.save(studio.path("checks.png")).unwrap();
    let picture = studio.draw(json!({ "picture_path": "checks.png" }), crate::pose::turned(10.0, 20.0, 15.0));
    assert!(
        picture.pixels().all(|pixel| pixel[3] == 0 || pixel.0 == RED || pixel.0 == GREEN)
            && patch(&picture, RED).0 > 5000.0
    );
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn real_sets_are_sorted_and_shown_as_they_are() {
    let states = states_in(&corpus("pngtuber")).unwrap();
    let counts: Vec<_> = states.iter().map(|state| (&*state.name, state.pictures.iter().flatten().count())).collect();
    assert_eq!(counts, [("gdtuber", 4), ("diego", 2), ("togglavatar", 1)]);

    let mut settings = settings_for(&corpus("pngtuber/diego0.png"));
    settings.talking_path = corpus("pngtuber/diego1.png").display().to_string();
    let [silent, blinking, talking] = [&[][..], &BLINK, &TALK].map(|shapes| on_canvas(&settings, &[], with(shapes)));
    let lowest =
        |picture: &RgbaImage| picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 16).map(|(_, y, _)| y).max();
    assert!(
        unlike(&silent, &blinking, 0.5) == 0
            && unlike(&silent, &talking, 30.0) > 3000
            && lowest(&silent) == lowest(&talking)
    );
}

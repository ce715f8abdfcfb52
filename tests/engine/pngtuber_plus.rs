//! Avatars from PNGTuber Plus. The expected motion follows from the formulas in its source.

use crate::common::{assert_near, corpus};
use crate::pictures::{Studio, load, on_canvas, patch, portrait, settings_for, unlike, with};
use base64::Engine;
use ceetuber::pose::{Pose, Shape};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

const COLORS: [[u8; 4]; 4] = [[0, 0, 220, 255], [220, 0, 0, 255], [0, 200, 0, 255], [250, 250, 0, 255]];

/// A square of the colour with its number, and these fields.
fn sprite(number: usize, side: u32, fields: Value) -> Value {
    let mut png = std::io::Cursor::new(Vec::new());
    RgbaImage::from_pixel(side, side, Rgba(COLORS[number])).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut sprite = json!({
        "identification": number, "parentId": (number > 0).then_some(0), "path": "C:\\art\\part.png", "pos": "Vector2(0, 0)",
        "offset": "Vector2(0, 0)", "zindex": number, "showTalk": 0, "showBlink": 0,
        "imageData": base64::prelude::BASE64_STANDARD.encode(png.get_ref()),
    });
    sprite.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sprite
}

fn saved(studio: &Studio, sprites: &[Value]) -> std::path::PathBuf {
    let by_key: serde_json::Map<_, _> =
        sprites.iter().enumerate().map(|(at, own)| (at.to_string(), own.clone())).collect();
    std::fs::write(studio.path("me.save"), Value::from(by_key).to_string()).unwrap();
    studio.path("me.save")
}

#[test]
fn sprites_show_by_talk_blink_costume_and_toggle() {
    let studio = Studio::new();
    let sprites = [
        sprite(0, 200, json!({})),
        sprite(
            1,
            20,
            json!({ "pos": "Vector2(-50, 10)", "offset": "Vector2(0, -30.0)", "showTalk": 2, "toggle": "H" }),
        ),
        sprite(2, 20, json!({ "showBlink": 1, "costumeLayers": "[1, 0, 1, 1, 1, 1, 1, 1, 1, 1]" })),
        sprite(3, 20, json!({ "pos": "Vector2(50, 0)", "costumeLayers": "[0, 1, 0, 0, 0]" })),
    ];
    let settings = settings_for(&saved(&studio, &sprites));
    let shown = |cues: &[&str], shapes: &[Shape]| {
        let picture = on_canvas(&settings, cues, with(shapes));
        [1, 2, 3].map(|number| patch(&picture, COLORS[number]).0 == 400.0)
    };
    assert_eq!(shown(&[], &[]), [false, true, false]);
    assert_eq!(shown(&[], &Shape::ALL), [true, false, false]);
    assert_eq!(shown(&["toggle H"], &[Shape::JawOpen]), [false, true, false]);
    assert_eq!(shown(&["costume 6", "costume 2"], &[]), [false, false, true]);
    let talking = on_canvas(&settings, &[], with(&[Shape::JawOpen]));
    assert_eq!((patch(&talking, COLORS[1]).1 - patch(&talking, COLORS[2]).1).to_array(), [-50.0, -20.0]);

    let (_, mut puppet) = load(&studio.path("me.save"));
    puppet.cues.switch("costume 2", Default::default(), None);
    puppet.cues.clear();
    assert_eq!(puppet.cues.switched().outfit, ["costume 2"]);
}

#[test]
fn a_sprite_wobbles_and_its_child_trails_it_alike_at_any_frame_rate() {
    let studio = Studio::new();
    let sprites = [sprite(0, 200, json!({ "xAmp": 30, "xFrq": 0.01 })), sprite(1, 20, json!({ "drag": 11 }))];
    let path = saved(&studio, &sprites);
    for frames in [30, 144] {
        let (_, mut puppet) = load(&path);
        for _ in 0..5 * frames {
            puppet.step(&Pose::default(), &settings_for(&path), 1.0 / frames as f32);
        }
        let [.., parent, child] = puppet.scene.avatar.palette[..] else { panic!() };
        let pixels = portrait(&puppet).layout.size.y;
        // What shows is one step old. Moving an eleventh of the way each step lags by ten of them.
        assert_near(parent.translation.x * pixels, 30.0 * 2.99f32.sin(), 0.1);
        assert_near(child.translation.x * pixels, 30.0 * 2.89f32.sin(), 0.3);
    }
}

#[test]
fn a_bad_save_is_refused_with_its_cause_and_a_picture_is_sought_only_beside_it() {
    let studio = Studio::new();
    let refusal = |sprites: &[Value]| {
        saved(&studio, sprites);
        studio.refusal(json!({ "picture_path": "me.save" }))
    };
    assert!(
        refusal(&[sprite(0, 9, json!({ "parentId": 1 })), sprite(1, 9, json!({}))]).contains("each other's parents")
    );
    assert!(refusal(&[sprite(0, 9, json!({ "pos": "Vector2(inf, 0)" }))]).contains("Vector2(72, -89)"));
    let without_data = [sprite(0, 9, json!({ "imageData": null, "path": "//server/share/part.png" }))];
    assert!(refusal(&without_data).contains(&studio.path("part.png").display().to_string()));
    std::fs::copy(studio.path("me.png"), studio.path("part.png")).unwrap();
    assert_eq!(load(&studio.path("me.save")).0.primitives.len(), 1);
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn its_own_default_avatar_talks_and_blinks() {
    let settings = settings_for(&corpus("pngtuber/plus_default.save"));
    let [rest, talking, blinking] = [&[][..], &[Shape::JawOpen], &[Shape::EyeBlinkLeft, Shape::EyeBlinkRight]]
        .map(|shapes| on_canvas(&settings, &[], with(shapes)));
    assert!(rest.pixels().filter(|pixel| pixel[3] == 255).count() > 50_000);
    assert!(
        (300..6000).contains(&unlike(&rest, &talking, 30.0)) && (300..6000).contains(&unlike(&rest, &blinking, 30.0))
    );
}

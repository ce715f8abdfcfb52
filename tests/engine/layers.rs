//! Art with layers: how it looks at rest, what its layers are taken for, and how they move.

use crate::common::corpus;
use crate::pictures::{Studio, load, on_canvas, patch, portrait, settings_for, unlike, with};
use crate::pose::turned;
use ceetuber::avatars::picture::layers::blend::{Blend, over};
use ceetuber::avatars::picture::layers::roles::{Role, of_name};
use ceetuber::avatars::picture::stored::StoredRoles;
use ceetuber::pose::{Pose, Shape};
use glam::Vec2;
use image::RgbaImage;
use proptest::prelude::*;
use serde_json::json;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

/// Of the example.
const PUPIL: [u8; 4] = [0x10, 0x30, 0x4c, 255];
const TONGUE: [u8; 4] = [0xf5, 0x8b, 0x98, 255];
const BLINK: [Shape; 2] = [Shape::EyeBlinkLeft, Shape::EyeBlinkRight];

fn example() -> PathBuf {
    ceetuber::base::files::data_folder().join("examples/layered/cat.ora")
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn unpacked(file: &Path, name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    zip::ZipArchive::new(std::fs::File::open(file).unwrap())
        .unwrap()
        .by_name(name)
        .unwrap()
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

fn flattened(file: &Path) -> RgbaImage {
    image::load_from_memory(&unpacked(file, "mergedimage.png")).unwrap().into_rgba8()
}

/// The example with another `stack.xml`.
fn restacked(studio: &Studio, change: impl Fn(&str) -> String) -> PathBuf {
    let mut old = zip::ZipArchive::new(std::fs::File::open(example()).unwrap()).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let file = old.by_index(index).unwrap();
        if !file.name_raw().starts_with(b"stack") {
            new.raw_copy_file(file).unwrap();
        }
    }
    new.start_file("stack.xml", zip::write::SimpleFileOptions::default()).unwrap();
    new.write_all(change(str::from_utf8(&unpacked(&example(), "stack.xml")).unwrap()).as_bytes()).unwrap();
    std::fs::write(studio.path("art.ora"), new.finish().unwrap().into_inner()).unwrap();
    studio.path("art.ora")
}

fn roles(file: &Path) -> Vec<(String, Option<Role>)> {
    let (_, puppet) = load(file);
    let layers = portrait(&puppet).facts.layers.iter().filter(|layer| !layer.is_group);
    layers.map(|layer| (layer.path.rsplit('/').next().unwrap().to_owned(), layer.role)).collect()
}

/// Of the example: the part from the brows to the chin.
fn face(picture: &RgbaImage) -> RgbaImage {
    image::imageops::crop_imm(picture, 560, 600, 480, 340).to_image()
}

#[test]
fn at_rest_it_is_the_file_s_own_flattened_picture() {
    let drawn = on_canvas(&settings_for(&example()), &[], Pose::default());
    assert!(unlike(&drawn, &flattened(&example()), 4.0) < 300, "{}", unlike(&drawn, &flattened(&example()), 4.0));
}

#[test]
fn a_psd_s_groups_opacities_masks_clipping_and_modes_look_as_in_another_reader() {
    let drawn = on_canvas(&settings_for(&data("fuzz/layers/modes.psd")), &[], Pose::default());
    assert_eq!(unlike(&drawn, &image::open(data("psd_tools_modes.png")).unwrap().into_rgba8(), 4.0), 0);
}

#[test]
fn a_glow_dims_its_light_with_its_alpha() {
    // 200 + 200 is clipped before it is halved, and a glow adds 100.
    let [add, glow] = [Blend::Add, Blend::GlowAdd].map(|blend| over([200, 100, 0, 255], [200, 200, 200, 128], blend));
    assert_eq!([add, glow], [[228, 178, 100, 255], [255, 200, 100, 255]]);
}

#[test]
fn names_in_english_and_japanese_give_roles() {
    let table = [
        (Role::Eye, "Left Eye|eyes open|eye_R 2|右目|目 笑い"),
        (Role::EyeWhite, "eyewhite|Sclera L|白目"),
        (Role::Iris, "irises|Pupil|eye highlight|瞳|黒目R"),
        (Role::Lid, "upperLashes|eyelid|上まつげ|まぶた"),
        (Role::EyeShut, "eyes closed|blink|目閉じ|閉じ目"),
        (Role::Brow, "Eyebrows|左眉"),
        (Role::Mouth, "mouth closed|Upper lip|口|口閉じ"),
        (Role::MouthOpen, "mouth open|talk|口開け"),
        (Role::MouthO, "mouth_O|口 お|口お"),
        (Role::Feature, "nose|eyeglasses|眼鏡|頬"),
        (Role::Head, "Face|輪郭"),
        (Role::FrontHair, "hairfront|bangs|Side hair|前髪|もみあげ"),
        (Role::BackHair, "hair (back)|ponytail|後ろ髪|ツインテール"),
        (Role::Hair, "brown hair|髪"),
        (Role::Ear, "cat ears|猫耳"),
        (Role::Dangling, "c1_bowA|earrings|アホ毛|しっぽ"),
        (Role::Headwear, "headphones|髪飾り"),
        (Role::Body, "torsoback|leftarm|体|服"),
        (Role::LeftOut, "pivot_hairfront"),
    ];
    for (role, names) in table {
        for name in names.split('|') {
            assert_eq!(of_name(name, None, false), Some(role), "{name}");
        }
    }
    for name in ["heart", "Layer 12", "splash", "detail", "レイヤー 3", "おまけ", "white", "sketch", "結び目"]
    {
        assert_eq!(of_name(name, None, false), None, "{name}");
    }
    assert_eq!(of_name("い", Some(Role::Mouth), true), Some(Role::MouthI));
    assert_eq!(of_name("下書き", None, true), Some(Role::LeftOut));
    assert_eq!(of_name("カラフルな服", None, true), Some(Role::Body));
    assert_eq!(of_name("開き", of_name("目パチ", None, false), false), Some(Role::Eye));
    assert_eq!(of_name("閉じ", of_name("口パク", None, false), false), Some(Role::Mouth));
    assert_eq!(of_name("半閉じ", Some(Role::Eye), true), Some(Role::Eye));
    assert_eq!(of_name("white", Some(Role::Eye), false), Some(Role::EyeWhite));
    assert_eq!(of_name("back", Some(Role::Hair), false), Some(Role::BackHair));
}

#[test]
fn layers_without_names_are_known_by_where_they_lie() {
    let (studio, named) = (Studio::new(), roles(&example()));
    let unnamed = roles(&restacked(&studio, |stack| stack.replace(" name=", " was=")));
    let role_of = |name: &str| unnamed[named.iter().position(|(own, _)| own == name).unwrap()].1.unwrap();
    assert_eq!(
        ["Back hair", "Jumper", "Face", "Eye white", "Lashes", "Closed", "Bangs", "Brows"].map(role_of),
        [Role::BackHair, Role::Body, Role::Head, Role::Eye, Role::Eye, Role::Mouth, Role::FrontHair, Role::Brow]
    );
    let shut = on_canvas(&settings_for(&studio.path("art.ora")), &[], with(&BLINK));
    assert!(patch(&face(&shut), PUPIL).0 < 0.3 * patch(&face(&flattened(&example())), PUPIL).0);
}

#[test]
fn irises_move_within_the_eyes_and_lids_cover_them() {
    let posed = |pose| face(&on_canvas(&settings_for(&example()), &[], pose));
    let (rest, aside) = (posed(Pose::default()), posed(Pose { gaze: Vec2::X * 3.0, ..Pose::default() }));
    assert!(patch(&aside, PUPIL).1.x > patch(&rest, PUPIL).1.x + 12.0);
    let is_skin = |pixel: &image::Rgba<u8>| pixel.0 == [0xff, 0xea, 0xdd, 255];
    assert!(rest.pixels().zip(aside.pixels()).filter(|(rest, aside)| is_skin(rest) && aside[0] < 200).count() < 20);
    let iris = [0x1f, 0xa3, 0xad, 255];
    let [open, winking, shut] = [&[][..], &BLINK[..1], &BLINK].map(|shapes| patch(&posed(with(shapes)), iris));
    assert!(shut.0 == 0.0 && (winking.0 / open.0 - 0.5).abs() < 0.05 && winking.1.x < open.1.x);
}

#[test]
fn each_vowel_shows_its_own_mouth() {
    let size_of_mouth = |vowels: [f32; 5]| {
        let picture = on_canvas(&settings_for(&example()), &[], Pose { vowels, ..Pose::default() });
        let mouth = image::imageops::crop_imm(&picture, 730, 815, 140, 100).to_image();
        let drawn = mouth
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[1] < 170)
            .map(|(x, y, _)| Vec2::new(x as f32, y as f32));
        (drawn.clone().fold(Vec2::MIN, Vec2::max) - drawn.fold(Vec2::MAX, Vec2::min), patch(&mouth, TONGUE).0)
    };
    assert_eq!(size_of_mouth([0.0; 5]).1, 0.0);
    // In draw.py they are 38, 46, 17, 42 and 28 units wide, with a line of 2, at two pixels a unit.
    for (vowel, width) in [80.0, 96.0, 38.0, 88.0, 60.0].into_iter().enumerate() {
        let (size, _) = size_of_mouth(std::array::from_fn(|at| f32::from(at == vowel)));
        crate::common::assert_near(size.x, width, 5.0);
    }
}

#[test]
fn a_turn_moves_near_layers_further_than_far_ones() {
    let (model, mut puppet) = load(&example());
    puppet.step(&turned(0.0, 30.0, 0.0), &settings_for(&example()), 0.01);
    // Of all that is drawn at the height of the eyes between them, from the back to the front.
    let shift = |primitive: &ceetuber::model::Primitive| {
        let vertices = primitive.indices.iter().map(|index| model.vertices[*index as usize]);
        let mut near = vertices.filter(|vertex| vertex.uvs[0].distance(Vec2::new(800.0, 640.0)) < 50.0);
        near.next().map(|vertex| (vertex.skinned_position(&puppet.scene.avatar.palette) - vertex.position).x)
    };
    let shifts: Vec<_> = model.primitives.iter().filter_map(shift).collect();
    let (back_hair, skin, bangs) = (shifts[0], shifts[1], shifts.iter().copied().fold(0.0, f32::max));
    assert!(back_hair < 0.3 * skin && bangs > 1.2 * skin, "{shifts:?}");
}

#[test]
fn hair_swings_past_its_place_comes_to_rest_and_does_so_alike_at_any_frame_rate() {
    let settings = settings_for(&example());
    let path = |frames: u16| {
        let (model, mut puppet) = load(&example());
        let driven: Vec<_> =
            model.character.expressions.iter().flat_map(|own| &own.morphs).map(|(morph, _)| *morph).collect();
        let tip = (0..model.morphs.len()).filter(|morph| !driven.contains(morph)).nth(1).unwrap();
        let mut swing_at = |frame: u16| {
            // To one side and back, in the first 0.6 seconds.
            let lean = 0.1 * ceetuber::base::ramp(0.3, 0.0, (f32::from(frame + 1) / f32::from(frames) - 0.3).abs());
            puppet.step(
                &Pose { head_metres: glam::Vec3::X * lean, ..Pose::default() },
                &settings,
                f32::from(frames).recip(),
            );
            puppet.scene.avatar.morph_weights[tip]
        };
        (0..10 * frames)
            .map(&mut swing_at)
            .skip(usize::from(frames / 30) - 1)
            .step_by(usize::from(frames / 30))
            .collect::<Vec<_>>()
    };
    let [slow, fast] = [30, 120].map(path);
    assert!([-1.0, 1.0].iter().all(|way| fast[19..].iter().any(|swing| swing * way > 0.005)), "{fast:?}");
    assert_eq!(fast.last(), Some(&0.0));
    assert!(slow.iter().zip(&fast).all(|(a, b)| (a - b).abs() < 0.004));
}

#[test]
fn hidden_layers_are_cues_and_other_eyes_replace_the_usual_ones() {
    let (settings, rim) = (settings_for(&example()), [0xc2, 0x56, 0x6f, 255]);
    let cued = |cues: &[&str]| face(&on_canvas(&settings, cues, Pose::default()));
    let (plain, dressed) = (cued(&[]), cued(&["Happy eyes", "Glasses", "Blush"]));
    assert!(patch(&plain, PUPIL).0 > 1000.0 && patch(&dressed, PUPIL).0 < 50.0);
    assert!(patch(&dressed, rim).0 > patch(&plain, rim).0 + 2000.0);
}

#[test]
fn a_starred_layer_replaces_its_starred_neighbour_and_other_irises_leave_the_rest_of_the_eyes() {
    let studio = Studio::new();
    let path = restacked(&studio, |stack| {
        let starred =
            stack.replace(r#"name="Glasses""#, r#"name="*Glasses""#).replace(r#"name="Ears""#, r#"name="*Ears""#);
        starred.replace("Happy eyes", "other irises")
    });
    let cued = |cues: &[&str]| on_canvas(&settings_for(&path), cues, Pose::default());
    let ears = |picture: &RgbaImage| {
        patch(&image::imageops::crop_imm(picture, 0, 0, 1600, 400).to_image(), [0xff, 0xc9, 0xdc, 255]).0
    };
    let (plain, picked, irises) = (cued(&[]), cued(&["Glasses"]), cued(&["other irises"]));
    assert!(ears(&plain) > 10_000.0 && ears(&picked) < 0.2 * ears(&plain));
    let whites = |picture: &RgbaImage| face(picture).pixels().filter(|pixel| pixel.0 == [255; 4]).count();
    assert!(2 * whites(&irises) > whites(&plain));
}

#[test]
fn a_file_that_was_saved_talking_rests_with_its_shut_mouth() {
    let studio = Studio::new();
    let path = restacked(&studio, |stack| {
        let (before, after) = stack.split_once(r#"name="Closed""#).unwrap();
        format!(r#"{before}name="Closed"{}"#, after.replacen(r#""visible""#, r#""hidden""#, 1))
    });
    assert!(unlike(&on_canvas(&settings_for(&path), &[], Pose::default()), &flattened(&example()), 4.0) < 300);
}

#[test]
fn a_correction_outranks_a_name() {
    let mut settings = settings_for(&example());
    let corrections = [("Head/Eyes".to_owned(), Role::LeftOut)].into();
    settings.layer_roles = StoredRoles::default().with(&example(), Some(corrections)).unwrap();
    assert_eq!(patch(&face(&on_canvas(&settings, &[], Pose::default())), PUPIL).0, 0.0);
}

#[test]
fn a_face_that_is_all_on_one_layer_is_painted_on() {
    let studio = Studio::new();
    let path = restacked(&studio, |_| {
        r#"<image w="1600" h="1600"><stack><layer name="Background" src="mergedimage.png"/></stack></image>"#.into()
    });
    let [rest, shut] = [&[][..], &BLINK].map(|shapes| on_canvas(&settings_for(&path), &[], with(shapes)));
    assert!(unlike(&rest, &flattened(&path), 1.5) == 0 && patch(&face(&shut), [0x1f, 0xa3, 0xad, 255]).0 == 0.0);
}

#[test]
fn files_past_the_limits_or_cut_short_are_refused_with_their_cause() {
    let studio = Studio::new();
    let refusal = |stack: String| {
        restacked(&studio, |_| stack.clone());
        studio.refusal(json!({ "picture_path": "art.ora" }))
    };
    let image = |inside: String| format!(r#"<image w="99" h="99"><stack>{inside}</stack></image>"#);
    let nested = |depth| image("<stack>".repeat(depth) + &"</stack>".repeat(depth));
    assert!(refusal(nested(100_000)).contains("layers and groups, and the limit is 1000"));
    assert!(refusal(nested(900)).contains("groups within each other, and the limit is 32"));
    assert!(refusal(image(r#"<layer src="mergedimage.png"/>"#.repeat(900))).contains("the limit is 2048"));
    assert!(refusal(image(r#"<layer src="../gone.png"/>"#.into())).contains("gone.png"));
    assert!(refusal(r#"<image w="19000" h="9"><stack/></image>"#.into()).contains("19000 by 9 pixels"));

    let psd = std::fs::read(data("fuzz/layers/modes.psd")).unwrap();
    let mut cmyk = psd.clone();
    cmyk[25] = 4;
    // The record of the topmost folder becomes that of a plain layer.
    let mut unbalanced = psd.clone();
    unbalanced[psd.windows(8).rposition(|block| block == b"8BIMlsct").unwrap() + 15] = 0;
    for (bytes, cause) in [
        (&psd[..psd.len() / 2], "cut short"),
        (&cmyk, "not RGB"),
        (b"GIF89a", "does not start as one"),
        (&unbalanced, "groups is incomplete"),
    ] {
        std::fs::write(studio.path("art.psd"), bytes).unwrap();
        assert!(studio.refusal(json!({ "picture_path": "art.psd" })).contains(cause), "{cause}");
    }
}

proptest! {
    #![proptest_config(crate::property_runs())]

    #[test]
    fn a_damaged_file_is_refused_or_shown(name in prop::sample::select(&["modes.psd", "face.ora", "sprites.save"]), changes: [(usize, u8); 3]) {
        let mut bytes = std::fs::read(data("fuzz/layers").join(name)).unwrap();
        for (place, byte) in changes {
            // Past a PSD's header, where a changed size only makes the test slow.
            let place = 26 + place % (bytes.len() - 26);
            bytes[place] = byte;
        }
        crate::common::parsers::layers(&bytes);
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_real_file_s_layers_are_known_and_all_but_its_spare_eye_and_mouth_is_as_flattened() {
    let path = corpus("pngtuber/bot.ora");
    let roles = roles(&path);
    let role_of = |name: &str| roles.iter().find(|(own, _)| own == name).unwrap().1.unwrap();
    assert_eq!(
        [
            "mouth closed",
            "mouth open",
            "hairbang",
            "eyes open",
            "eyes closed",
            "head",
            "c1_bowA",
            "rightarm",
            "pivot_leftarm"
        ]
        .map(role_of),
        [
            Role::Mouth,
            Role::MouthOpen,
            Role::FrontHair,
            Role::Eye,
            Role::EyeShut,
            Role::Head,
            Role::Dangling,
            Role::Body,
            Role::LeftOut
        ]
    );
    let mut pictures = [on_canvas(&settings_for(&path), &[], Pose::default()), flattened(&path)];
    for picture in &mut pictures {
        image::imageops::replace(picture, &RgbaImage::new(280, 300), 510, 535);
    }
    assert!(unlike(&pictures[0], &pictures[1], 4.0) < 100, "{}", unlike(&pictures[0], &pictures[1], 4.0));
}

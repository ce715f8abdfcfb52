//! Finding the face in a picture, or leaving the picture alone.

use crate::common::corpus;
use crate::pictures::{SKIN, load, on_canvas, portrait, settings_for, unlike, with};
use ceetuber::avatars::picture::rig::boxes::Boxes;
use ceetuber::avatars::recipe;
use ceetuber::pose::{Pose, Shape};
use glam::{UVec2, Vec2, Vec4};
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use std::collections::BTreeMap;
use std::path::Path;

/// Boxes in pixels, as left, top, right and bottom.
#[derive(serde::Deserialize)]
struct Labelled {
    eyes: [Vec4; 2],
    mouth: Vec4,
    mouth_open: bool,
}

fn labelled() -> BTreeMap<String, Labelled> {
    serde_json::from_slice(&std::fs::read(corpus("drawings/labels.json")).unwrap()).unwrap()
}

fn found(picture: &Path) -> Option<Boxes> {
    let (_, puppet) = load(picture);
    portrait(&puppet).has_rig().then_some(portrait(&puppet).layout.boxes)
}

/// The eye on the picture's left, the other, and the mouth.
fn centres(boxes: Boxes, size: Vec2) -> [Vec2; 3] {
    [boxes.right_eye, boxes.left_eye, boxes.mouth].map(|area| area.centre() * size)
}

/// In eye distances.
fn worst_miss(found: [Vec2; 3], wanted: [Vec2; 3]) -> f32 {
    found.iter().zip(wanted).map(|(a, b)| a.distance(b)).fold(0.0, f32::max) / wanted[0].distance(wanted[1])
}

#[test]
fn the_fox_is_found_where_its_rig_says_however_it_is_saved_or_tilted() {
    let examples = ceetuber::base::files::data_folder().join("examples/fox");
    let fox = image::open(examples.join("fox.png")).unwrap();
    let size = Vec2::new(fox.width() as f32, fox.height() as f32);
    let wanted = centres(Boxes::read(&examples.join("fox.rig.json")).unwrap(), size);
    let folder = tempfile::tempdir().unwrap();
    let saved = |name: &str, picture: &DynamicImage| {
        picture.save(folder.path().join(name)).unwrap();
        found(&folder.path().join(name)).expect(name)
    };
    let plain = centres(saved("plain.png", &fox), size);
    assert!(worst_miss(plain, wanted) < 0.12);
    for (name, picture) in
        [("grey.png", fox.grayscale()), ("fox.webp", fox.clone()), ("small.png", fox.thumbnail(300, 300))]
    {
        assert!(worst_miss(centres(saved(name, &picture), size), plain) < 0.03, "{name}");
    }

    let (turn, fox) = (Vec2::from_angle(-20f32.to_radians()), fox.into_rgba8());
    let tilted = RgbaImage::from_fn(fox.width(), fox.height(), |x, y| {
        let point = 0.5 + turn.rotate(UVec2::new(x, y).as_vec2() / size - 0.5);
        imageops::sample_bilinear(&fox, point.x, point.y).unwrap_or(Rgba([0; 4]))
    });
    crate::common::assert_near(saved("tilted.png", &tilted.into()).tilt_degrees, 20.0, 2.0);
}

#[test]
fn with_no_face_nothing_is_painted_and_it_hops_with_speech() {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    for (width, height) in [(1, 1), (3, 900), (900, 3), (300, 200)] {
        RgbaImage::from_pixel(width, height, Rgba(SKIN)).save(&file).unwrap();
        assert_eq!(found(file.path()), None);
    }
    let ring = RgbaImage::from_fn(300, 300, |x, y| {
        Rgba(if (60.0..120.0).contains(&Vec2::new(x as f32, y as f32).distance(Vec2::splat(150.0))) {
            SKIN
        } else {
            [0; 4]
        })
    });
    ring.save(&file).unwrap();
    let mut settings = settings_for(file.path());
    assert_eq!(unlike(&on_canvas(&settings, &[], with(&Shape::ALL)), &ring, 1.5), 0);

    settings.talk_bounce = 50.0;
    let (_, mut puppet) = recipe(&settings).load().unwrap();
    assert!(portrait(&puppet).facts.wants_boxes);
    let mut highest = |pose: Pose| {
        let mut height = || {
            puppet.step(&pose, &settings, 1.0 / 60.0);
            puppet.mounts.head.place_now(&puppet.skeleton).y - puppet.mounts.head.place.y
        };
        (0..60).map(|_| height()).skip(30).fold(0.0, f32::max)
    };
    assert!(highest(with(&[Shape::JawOpen])) > 0.02);
    assert_eq!(highest(Pose::default()), 0.0);
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn real_drawings_are_rigged_right_or_left_alone() {
    let (mut right, mut mouths_misjudged) = (0, 0);
    for (name, label) in labelled() {
        let path = corpus(&format!("drawings/{name}"));
        let Some(boxes) = found(&path) else { continue };
        let wanted = [label.eyes[0], label.eyes[1], label.mouth]
            .map(|sides| Vec2::new(sides.x + sides.z, sides.y + sides.w) / 2.0);
        let miss = worst_miss(centres(boxes, UVec2::from(image::image_dimensions(&path).unwrap()).as_vec2()), wanted);
        assert!(miss < 0.12, "{name} is out by {miss} eye distances");
        right += 1;
        mouths_misjudged += i32::from(boxes.mouth_open != Some(label.mouth_open));
    }
    assert!(right >= 16 && mouths_misjudged <= 1, "{right} of 18, and {mouths_misjudged} mouths");
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_real_drawing_gets_the_same_rig_in_grey_as_webp_and_at_8000_pixels() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["eileen", "lucy", "lily-girl"] {
        let path = corpus(&format!("drawings/{name}.png"));
        let picture = image::open(&path).unwrap();
        let size = Vec2::new(picture.width() as f32, picture.height() as f32);
        let (plain, huge) = (found(&path).unwrap(), picture.resize(8000, 8000, imageops::FilterType::Triangle));
        for (copy, picture) in [("grey.png", picture.grayscale()), ("copy.webp", picture), ("huge.bmp", huge)] {
            picture.save(folder.path().join(copy)).unwrap();
            let boxes = found(&folder.path().join(copy)).expect(copy);
            assert!(worst_miss(centres(boxes, size), centres(plain, size)) < 0.04, "{name} as {copy}");
            assert_eq!(boxes.mouth_open, plain.mouth_open);
        }
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_real_drawing_is_untouched_at_rest_and_a_blink_leaves_no_iris() {
    let labels = labelled();
    for name in ["eileen.png", "sylvie-blue.png", "lucy.png"] {
        let path = corpus(&format!("drawings/{name}"));
        let (art, settings) = (image::open(&path).unwrap().into_rgba8(), settings_for(&path));
        assert_eq!(unlike(&on_canvas(&settings, &[], Pose::default()), &art, 1.5), 0, "{name}");
        let shut = on_canvas(&settings, &[], with(&[Shape::EyeBlinkLeft, Shape::EyeBlinkRight]));
        for eye in labels[name].eyes {
            let [left, top, right, bottom] = eye.as_uvec4().to_array();
            let dark = |picture: &RgbaImage| {
                let places = (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
                places.filter(|place| picture[*place][0] < 150).count()
            };
            assert!(3 * dark(&shut) < dark(&art) && dark(&shut) > 20, "{name}: {} of {}", dark(&shut), dark(&art));
        }
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_photo_is_rigged_where_mediapipe_sees_its_eyes_and_a_room_is_not() {
    let reference: serde_json::Value = serde_json::from_str(include_str!("../data/mediapipe_faces.json")).unwrap();
    let irises: [Vec2; 2] = serde_json::from_value(reference[0]["irises"].clone()).unwrap();
    let boxes = found(&corpus("photos/astronaut.png")).unwrap();
    for (eye, iris) in [boxes.left_eye, boxes.right_eye].into_iter().zip(irises) {
        assert!(iris.distance(eye.centre() * 512.0) < 0.12 * irises[0].distance(irises[1]), "{eye:?} {iris}");
    }
    for name in ["photos/empty_room.png", "photos/full_body_back.png", "faces/mp_thumb_up.jpg"] {
        assert_eq!(found(&corpus(name)), None, "{name}");
    }
}

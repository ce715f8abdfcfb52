//! Picture avatars, judged by what is drawn.

use crate::common::pictures::{difference, draw, draw_scene};
use crate::common::{assert_near, settings};
use crate::pose::turned;
use ceetuber::avatars::picture::Portrait;
use ceetuber::avatars::picture::rig::boxes::{Area, Boxes};
use ceetuber::avatars::picture::stored::StoredRigs;
use ceetuber::avatars::recipe;
use ceetuber::model::Model;
use ceetuber::pose::{Pose, Shape};
use ceetuber::puppet::Puppet;
use ceetuber::scene::camera::Reframe;
use ceetuber::settings::Settings;
use glam::{Mat4, Vec2, Vec3};
use image::{ImageEncoder, Rgba, RgbaImage, imageops};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const SKIN: [u8; 4] = [240, 200, 160, 255];
pub const IRIS: [u8; 4] = [20, 60, 220, 255];

pub const BOXES: Boxes = Boxes {
    left_eye: Area { x: 0.55, y: 0.35, width: 0.1, height: 0.1 },
    right_eye: Area { x: 0.35, y: 0.35, width: 0.1, height: 0.1 },
    mouth: Area { x: 0.42, y: 0.56, width: 0.16, height: 0.04 },
    body: Area { x: 0.3, y: 0.75, width: 0.4, height: 0.25 },
    tilt_degrees: 0.0,
    mouth_open: None,
};

/// A round face on a body, 400 pixels square, with black under what is transparent.
pub fn drawing() -> RgbaImage {
    RgbaImage::from_fn(400, 400, |x, y| {
        let point = Vec2::new(x as f32, y as f32) / 400.0;
        Rgba(match () {
            () if [BOXES.left_eye, BOXES.right_eye].iter().any(|eye| eye.local(point).length() < 0.9) => IRIS,
            () if BOXES.mouth.local(point).abs().cmplt(Vec2::new(0.9, 0.25)).all() => [40, 20, 20, 255],
            () if point.distance(Vec2::new(0.5, 0.44)) < 0.32 || BOXES.body.local(point).abs().max_element() <= 1.0 => {
                SKIN
            }
            () => [0; 4],
        })
    })
}

pub struct Studio(tempfile::TempDir);

impl Studio {
    /// With the drawing and its rig as `me.png`.
    pub fn new() -> Self {
        let studio = Self(tempfile::tempdir().unwrap());
        drawing().save(studio.0.path().join("me.png")).unwrap();
        BOXES.write(&studio.0.path().join("me.rig.json")).unwrap();
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn settings(&self, mut values: Value) -> Settings {
        for (key, value) in values
            .as_object_mut()
            .unwrap()
            .iter_mut()
            .filter(|(key, _)| key.ends_with("_path") || key.ends_with("_folder"))
        {
            *value = json!(self.0.path().join(value.as_str().expect(key)));
        }
        values["avatar"] = "picture".into();
        values["width"] = 300.into();
        values["height"] = 300.into();
        settings(values)
    }

    pub fn draw(&self, values: Value, pose: Pose) -> RgbaImage {
        let settings = self.settings(values);
        draw(recipe(&settings).load().unwrap(), &settings, [pose; 60])
    }

    pub fn refusal(&self, values: Value) -> String {
        recipe(&self.settings(values)).load().err().unwrap().to_string()
    }
}

pub fn settings_for(picture: &Path) -> Settings {
    settings(json!({ "avatar": "picture", "picture_path": picture, "talk_bounce": 0 }))
}

pub fn load(picture: &Path) -> (Model, Puppet) {
    recipe(&settings_for(picture)).load().unwrap()
}

pub fn portrait(puppet: &Puppet) -> &Portrait {
    puppet.deformer_as().unwrap()
}

/// With each of the canvas's pixels on one of the picture's, after the cues and a second of the pose.
pub fn on_canvas(settings: &Settings, cues: &[&str], pose: Pose) -> RgbaImage {
    let (model, mut puppet) = recipe(settings).load().unwrap();
    puppet.apply(settings);
    for cue in cues {
        assert!(puppet.cues.list().iter().any(|known| known.name == *cue), "there is no cue {cue}");
        puppet.cues.switch(cue, Default::default(), None);
    }
    for _ in 0..60 {
        puppet.step(&pose, settings, 1.0 / 60.0);
    }
    let (layout, stage) = (portrait(&puppet).layout, &mut puppet.scene.stage);
    stage.size_pixels = layout.size.as_uvec2();
    stage.reframe = Reframe::NONE;
    stage.camera.clip_from_model =
        Mat4::from_translation(Vec3::Z / 2.0) * Mat4::from_scale(Vec3::new(2.0 / layout.aspect, 2.0, 0.1));
    draw_scene(vec![model], puppet.scene)
}

/// How many pixels differ by more than `steps` of 255, over white or in their alpha.
pub fn unlike(a: &RgbaImage, b: &RgbaImage, steps: f32) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    let seen = |pixel: &Rgba<u8>| {
        let color = glam::Vec4::from(pixel.0.map(f32::from));
        ((color - 255.0) * color.w / 255.0).with_w(color.w)
    };
    a.pixels().zip(b.pixels()).filter(|(a, b)| !seen(a).abs_diff_eq(seen(b), steps)).count()
}

/// How many pixels are of the colour, and their mean place.
pub fn patch(picture: &RgbaImage, color: [u8; 4]) -> (f32, Vec2) {
    let is_it = |pixel: &Rgba<u8>| pixel.0.iter().zip(color).all(|(a, b)| a.abs_diff(b) < 30);
    let places: Vec<_> = picture
        .enumerate_pixels()
        .filter(|(.., pixel)| is_it(pixel))
        .map(|(x, y, _)| Vec2::new(x as f32, y as f32))
        .collect();
    (places.len() as f32, places.iter().sum::<Vec2>() / places.len() as f32)
}

pub fn with(shapes: &[Shape]) -> Pose {
    let mut pose = Pose::default();
    for shape in shapes {
        pose.shapes[*shape] = 1.0;
    }
    pose
}

#[test]
fn at_rest_the_picture_is_the_artist_s() {
    let studio = Studio::new();
    for path in [ceetuber::base::files::data_folder().join("examples/fox/fox.png"), studio.path("me.png")] {
        let drawn = on_canvas(&settings_for(&path), &[], Pose::default());
        assert_eq!(unlike(&drawn, &image::open(path).unwrap().into_rgba8(), 1.5), 0);
    }
}

#[test]
fn a_mouth_that_is_drawn_open_shuts_at_rest_and_opens_with_speech() {
    let (studio, red) = (Studio::new(), [170, 30, 50, 255]);
    let mouth = Area { x: 0.42, y: 0.53, width: 0.16, height: 0.11 };
    let mut picture = drawing();
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        if mouth.local(Vec2::new(x as f32, y as f32) / 400.0).length() < 1.0 {
            pixel.0 = red;
        }
    }
    picture.save(studio.path("me.png")).unwrap();
    Boxes { mouth, ..BOXES }.write(&studio.path("me.rig.json")).unwrap();
    let shown =
        |pose| patch(&on_canvas(&settings_for(&studio.path("me.png")), &[], pose), red).0 / patch(&picture, red).0;
    assert!(shown(Pose::default()) < 0.15);
    assert!(shown(Pose { vowels: [1.0, 0.0, 0.0, 0.0, 0.0], ..Pose::default() }) > 0.9);

    Boxes { mouth, mouth_open: Some(false), ..BOXES }.write(&studio.path("me.rig.json")).unwrap();
    assert_eq!(shown(Pose::default()), 1.0, "the user has the last word");
}

#[test]
fn lids_close_eyes_glance_the_mouth_opens_and_features_outrun_the_outline() {
    let studio = Studio::new();
    let posed = |pose| studio.draw(json!({ "picture_path": "me.png" }), pose);
    let rest = posed(Pose::default());
    let (eyes, between_eyes) = patch(&rest, IRIS);
    let edges = rest.pixels().filter(|pixel| (40..250).contains(&pixel[3]));
    assert!(
        edges.clone().count() > 200 && edges.clone().all(|pixel| pixel[0] > 225),
        "what is transparent leaves no fringe"
    );

    let (open, open_at) = patch(&posed(with(&[Shape::EyeBlinkLeft])), IRIS);
    assert!(
        (0.5..0.6).contains(&(open / eyes)) && open_at.x < between_eyes.x - 20.0,
        "the eye on the picture's right shuts"
    );
    assert!(patch(&posed(Pose { gaze: Vec2::X, ..Pose::default() }), IRIS).1.x > between_eyes.x + 0.5);

    let spoken = Pose { vowels: [1.0, 0.0, 0.0, 0.0, 0.0], ..Pose::default() };
    let tongue = [0xd0, 0x66, 0x70, 255];
    assert!(
        patch(&rest, tongue).0 == 0.0
            && [with(&[Shape::JawOpen]), spoken].iter().all(|pose| patch(&posed(*pose), tongue).0 > 60.0)
    );

    let turning = posed(turned(0.0, 30.0, 0.0));
    let left_edge = |picture: &RgbaImage, y| (0..300).find(|x| picture.get_pixel(*x, y)[3] > 128).unwrap() as f32;
    let outline_shift = left_edge(&turning, 125) - left_edge(&rest, 125);
    assert!(outline_shift > 5.0 && patch(&turning, IRIS).1.x - between_eyes.x > outline_shift + 8.0);
    assert_near(left_edge(&turning, 299), left_edge(&rest, 299), 1.0);
    // Each row of the head is opaque from one side to the other, a soft edge apart.
    let is_whole = |picture: &RgbaImage| {
        (80..205).all(|y| {
            let opaque: Vec<_> = (0..300).filter(|x| picture.get_pixel(*x, y)[3] == 255).collect();
            opaque.len() > 80 && opaque[2..opaque.len() - 2].array_windows().all(|[a, b]| a + 1 == *b)
        })
    };
    let wild = Pose { head_degrees: [60.0, -90.0, 10.0].into(), ..with(&Shape::ALL) };
    assert!(is_whole(&turning) && is_whole(&posed(wild)), "no seam opens");
}

#[test]
fn any_size_or_margin_behaves_alike() {
    let studio = Studio::new();
    let mut wide = RgbaImage::new(2400, 900);
    imageops::replace(&mut wide, &imageops::resize(&drawing(), 800, 800, imageops::FilterType::Nearest), 1200, 100);
    wide.save(studio.0.path().join("wide.webp")).unwrap();
    let mut boxes = BOXES;
    let moved = |point: Vec2| (point * 800.0 + Vec2::new(1200.0, 100.0)) / Vec2::new(2400.0, 900.0);
    for area in boxes.all_mut() {
        *area = Area::between(moved(area.min()), moved(area.point(Vec2::ONE)));
    }
    boxes.write(&studio.0.path().join("wide.rig.json")).unwrap();
    let pose = Pose { head_degrees: [15.0, 25.0, -15.0].into(), ..with(&[Shape::JawOpen, Shape::EyeBlinkLeft]) };
    let [square, wide] = ["me.png", "wide.webp"].map(|name| studio.draw(json!({ "picture_path": name }), pose));
    assert!(
        patch(&square, IRIS).1.distance(patch(&wide, IRIS).1) < 3.0,
        "{:?} {:?}",
        patch(&square, IRIS),
        patch(&wide, IRIS)
    );
    assert!(difference(&square, &wide).0 < 2.0);
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let studio = Studio::new();
    let lying = image::DynamicImage::from(imageops::rotate270(&drawing())).into_rgb8();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
        std::fs::File::create(studio.0.path().join("me.jpg")).unwrap(),
        95,
    );
    // A TIFF header and one entry: orientation 6, which is a quarter turn clockwise.
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&lying, 400, 400, image::ExtendedColorType::Rgb8).unwrap();
    let (_, between_eyes) = patch(&studio.draw(json!({ "picture_path": "me.jpg" }), Pose::default()), IRIS);
    assert!(between_eyes.abs_diff_eq(Vec2::new(150.0, 120.0), 2.0), "{between_eyes}");
}

#[test]
fn bad_pictures_and_rigs_are_refused_with_their_cause() {
    let studio = Studio::new();
    let write = |name: &str, bytes: &[u8]| std::fs::write(studio.0.path().join(name), bytes).unwrap();
    let refusal = |name: &str| studio.refusal(json!({ "picture_path": name }));
    write("cut.png", &std::fs::read(studio.0.path().join("me.png")).unwrap()[..900]);
    write("notes.png", b"hello");
    assert!(
        ["cut.png", "notes.png"]
            .iter()
            .all(|name| refusal(name).contains("is not a readable PNG, JPEG, WebP, GIF or BMP"))
    );
    image::GrayImage::new(8193, 1).save(studio.0.path().join("long.png")).unwrap();
    assert!(refusal("long.png").contains("8193 by 1 pixels, and the limit is 8192"));
    RgbaImage::new(9, 9).save(studio.0.path().join("clear.png")).unwrap();
    assert!(refusal("clear.png").contains("wholly transparent"));
    for (name, told) in
        [("me.model3.json", "Live2D"), ("me.INP", "Inochi2D"), ("me.veado", "veadotube"), ("me.pngRemix", "Remix")]
    {
        write(name, b"");
        assert!(refusal(name).contains(told) && refusal(name).contains("; "), "{}", refusal(name));
    }

    let rig = std::fs::read_to_string(studio.0.path().join("me.rig.json")).unwrap();
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("0.42", "0.95", "mouth must lie within"),
        ("body", "bod", "it lacks \"body\""),
    ] {
        write("me.rig.json", rig.replace(from, to).as_bytes());
        assert!(refusal("me.png").contains(cause), "{}", refusal("me.png"));
    }
}

#[test]
fn the_face_reference_comes_from_the_boxes() {
    let face = BOXES.face_reference(1.0);
    assert!(face.between_eyes.abs_diff_eq(Vec2::new(0.5, 0.4), 1e-6));
    assert_near(face.area.width, 2.5 * 0.2, 1e-6);
    assert!(face.area.y < BOXES.left_eye.y && face.area.point(Vec2::Y).y > 0.6);
}

#[test]
fn a_stored_rig_follows_its_picture_when_that_moves_and_is_no_namesake_s() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [cat, dog] = folders.each_ref().map(|folder| folder.path().join("me.png"));
    let store = |rigs: &StoredRigs, path, boxes| StoredRigs::parse(&rigs.clone().with(path, boxes).unwrap()).unwrap();
    let other = Boxes { mouth: BOXES.body, ..BOXES };
    std::fs::write(&cat, "").unwrap();
    let one = store(&StoredRigs::default(), &cat, Some(BOXES));
    assert_eq!([&cat, &dog].map(|path| one.of(path)), [Some(BOXES), None]);
    let both = store(&one, &dog, Some(other));
    assert_eq!([&cat, &dog].map(|path| both.of(path)), [Some(BOXES), Some(other)]);
    assert_eq!(store(&both, &dog, None), one);

    std::fs::rename(&cat, &dog).unwrap();
    assert_eq!([one.of(&dog), one.of("you.png".as_ref()), store(&one, &dog, None).of(&dog)], [Some(BOXES), None, None]);
}

#[test]
fn a_drawn_bust_stands_on_the_lower_edge_of_a_source_of_any_shape() {
    for (avatar, framing) in [("picture", "whole"), ("picture", "bust"), ("sketch", "whole"), ("sketch", "face")] {
        for (width, height) in [(108, 192), (192, 108)] {
            let settings = settings(json!({ "avatar": avatar, "framing": framing, "width": width, "height": height }));
            let picture = draw(recipe(&settings).load().unwrap(), &settings, [Pose::default()]);
            assert!(picture.get_pixel(width / 2, height - 1)[3] > 240, "{avatar}, {framing}, {width} by {height}");
        }
    }
}

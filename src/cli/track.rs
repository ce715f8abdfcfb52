//! `ceetuber track`

use crate::terminal::{complain, say};
use anyhow::{Context, ensure};
use ceetuber::engine::performer::Performer;
use ceetuber::input::formats::pose_json::PoseJson;
use ceetuber::input::webcam::PICTURE_SIDE_PIXELS;
use ceetuber::input::webcam::face::networks::FaceNetworks;
use ceetuber::input::webcam::face::{FaceTracker, Seen};
use ceetuber::input::webcam::hands::{HandTracker, SeenHand};
use ceetuber::pose::bone::Side;
use ceetuber::pose::calibration::WebcamCentres;
use ceetuber::pose::smoothing::Arrival;
use ceetuber::pose::{Pose, Reading};
use ceetuber::settings::{AvatarKind, BodyInput, InputKind, Settings};
use glam::{UVec2, Vec2, Vec3};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Options {
    /// PNG, JPEG, BMP or WebP pictures, which are taken in the order of their names
    folder: PathBuf,
    /// How many of them make a second
    #[arg(long, value_name = "N", value_parser = pictures_per_second)]
    fps: f32,
    #[command(flatten)]
    settings: crate::SettingOptions,
}

#[derive(Serialize)]
struct Line {
    picture: String,
    #[serde(flatten)]
    pose: PoseJson,
    hands: Vec<HandJson>,
    cpu_ms: f32,
}

#[derive(Serialize)]
struct HandJson {
    side: &'static str,
    position: Vec3,
    rotation: Option<glam::Quat>,
    curls: Option<[f32; 5]>,
    points: Vec<Vec2>,
}

fn pictures_per_second(text: &str) -> anyhow::Result<f32> {
    let rate = text.parse()?;
    ensure!((1.0..=1000.0).contains(&rate), "it takes 1 to 1000");
    Ok(rate)
}

/// Numbers in the names count as numbers, so 9.png comes before 10.png.
fn pictures_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| !is_hidden(path) && ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled()));
    ensure!(!paths.is_empty(), "{} holds no PNG, JPEG, BMP or WebP pictures", folder.display());
    paths.sort_by_cached_key(|path| {
        let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let zeros = |run: &[u8]| if run[0].is_ascii_digit() { 20usize.saturating_sub(run.len()) } else { 0 };
        runs.flat_map(|run| std::iter::repeat_n(b'0', zeros(run)).chain(run.iter().copied())).collect::<Vec<_>>()
    });
    Ok(paths)
}

/// At the size that the plugin takes.
fn read(path: &Path) -> anyhow::Result<RgbaImage> {
    let decode = || -> image::ImageResult<DynamicImage> {
        let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(picture)
    };
    let mut picture = decode().with_context(|| format!("cannot read {}", path.display()))?;
    if picture.width().max(picture.height()) > PICTURE_SIDE_PIXELS {
        picture = picture.resize(PICTURE_SIDE_PIXELS, PICTURE_SIDE_PIXELS, image::imageops::FilterType::Triangle);
    }
    Ok(picture.into_rgba8())
}

fn face_tracker(settings: &Settings, centres: &WebcamCentres) -> anyhow::Result<FaceTracker> {
    let (networks, problem) = FaceNetworks::load(&settings.face_model_path)?;
    // Figures from another model than the one asked for would mislead.
    if let Some(problem) = problem {
        anyhow::bail!("{problem}");
    }
    Ok(FaceTracker::new(networks, settings.webcam_face, centres))
}

fn hand_json(side: Side, hand: &SeenHand, picture_pixels: Vec2) -> HandJson {
    HandJson {
        side: side.into(),
        position: hand.target.position_arms,
        rotation: hand.target.rotation,
        curls: hand.target.fingers.map(|fingers| fingers.curls()),
        points: hand.landmarks.pixels.iter().map(|pixel| pixel / picture_pixels).collect(),
    }
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (paths, started) = (pictures_in(&options.folder)?, Instant::now());
    let settings = Settings { input: InputKind::Webcam, ..options.settings.settings()? };
    let taken = |index: usize| started + Duration::from_secs_f64(index as f64 / f64::from(options.fps));

    let mut face = face_tracker(&settings, &WebcamCentres::new())?;
    complain(face.model.message());
    face.center();
    for (index, path) in paths.iter().enumerate() {
        if matches!(face.see(&read(path)?, taken(index)), Seen::Face { .. }) {
            break;
        }
    }
    face.end_calibration();
    let centres = face.chosen_centre().map(|centre| (face.model.name().into(), centre)).into_iter().collect();
    let mut face = face_tracker(&settings, &centres)?;
    let has_hands = settings.body_input == BodyInput::Webcam;
    let mut hands = has_hands.then(|| HandTracker::new(settings.webcam_face)).transpose()?;
    let mut performer = Performer::new(&crate::offline::without_devices(settings.clone()));

    for (index, path) in paths.iter().enumerate() {
        let picture = read(path)?;
        let clock = cpu_time::ProcessTime::now();
        let seen = face.see(&picture, taken(index));
        let seen_hands = hands.as_mut().map_or_default(|hands| hands.see(&picture, taken(index)));
        let cpu_ms = clock.elapsed().as_micros() as f32 / 1000.0;

        let pose = if let Seen::Face { pose, has_blinks } = seen {
            let reading = Reading { pose, has_blinks, arrival: Arrival::Local };
            let reading = performer.tune(reading, &settings, settings.avatar == AvatarKind::Model, 1.0 / options.fps);
            PoseJson::new(&reading.pose, true, has_blinks)
        } else {
            PoseJson::new(&Pose::default(), false, false)
        };
        let picture_pixels = UVec2::from(picture.dimensions()).as_vec2();
        let hands = Side::BOTH.into_iter().zip(seen_hands);
        let hands = hands.filter_map(|(side, hand)| Some(hand_json(side, &hand?, picture_pixels))).collect();
        let picture = path.file_name().unwrap_or_default().display().to_string();
        say(serde_json::to_string(&Line { picture, pose, hands, cpu_ms })?);
    }
    Ok(())
}

//! Helpers for the engine's tests and the plugin's.

#![allow(dead_code, reason = "each test program uses its own share of these")]

pub mod parsers;
pub mod pictures;

use ceetuber::settings::Settings;
use glam::{Quat, Vec3};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Tests that need what a variable names are marked with `test_with::env`, and count as ignored without it. That is
/// decided when they are compiled, which this has cargo do again when a variable changes.
const _: [Option<&str>; 4] = [
    option_env!("CEETUBER_CORPUS"),
    option_env!("CEETUBER_PACKAGE"),
    option_env!("CEETUBER_EXTRACTED"),
    option_env!("CEETUBER_MAY_MOUNT"),
];

/// For a test that has inputs of its own, and takes real ones besides.
pub fn has_corpus() -> bool {
    std::env::var_os("CEETUBER_CORPUS").is_some()
}

/// A file of the corpus of real captures and models. `CEETUBER_CORPUS` may name `fixtures` or the folder above it.
pub fn corpus(relative: &str) -> PathBuf {
    let root = PathBuf::from(std::env::var_os("CEETUBER_CORPUS").expect("CEETUBER_CORPUS names the corpus"));
    let path = if root.join("fixtures").is_dir() { root.join("fixtures") } else { root }.join(relative);
    assert!(path.exists(), "{} is not in the corpus", path.display());
    path
}

/// Google's, which lies beside the fixtures.
pub fn face_bundle() -> PathBuf {
    corpus("../models/face_landmarker.task")
}

pub fn corpus_datagrams(name: &str) -> Vec<Vec<u8>> {
    let capture = ceetuber::input::capture::decode(&std::fs::read(corpus(&format!("packets/{name}"))).unwrap());
    capture.unwrap().into_iter().map(|datagram| datagram.bytes).collect()
}

pub fn settings(values: Value) -> Settings {
    let mut settings = Settings::default();
    for (key, value) in values.as_object().unwrap() {
        settings.set(key, value).unwrap();
    }
    settings
}

/// Polls until `check` gives a value. The limit is only there to end a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(40);
    loop {
        if let Some(value) = check() {
            return value;
        }
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} within {tolerance}");
}

#[track_caller]
pub fn assert_vector_near(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.abs_diff_eq(expected.into(), tolerance), "found {found}, expected {expected:?} within {tolerance}");
}

/// Free for both UDP and TCP, and below the range that the system hands out by itself.
pub fn free_port() -> u16 {
    let is_free = |port: &u16| {
        UdpSocket::bind((Ipv4Addr::LOCALHOST, *port)).is_ok() && TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok()
    };
    std::iter::repeat_with(|| fastrand::u16(10_000..21_000)).find(is_free).unwrap()
}

/// The design's order, written out without the engine's help.
pub fn head(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_rotation_y(yaw.to_radians())
        * Quat::from_rotation_x(pitch.to_radians())
        * Quat::from_rotation_z(roll.to_radians())
}

pub fn native_packet(session: &str, seq: u64, head: Quat) -> Value {
    json!({ "v": 1, "session": session, "seq": seq, "tracked": true, "head": head.to_array(), "gaze": [0, 0], "blink": [0, 0] })
}

/// A phone at 127.0.0.`last_byte`.
pub struct FakePhone {
    pub socket: UdpSocket,
    pub session: &'static str,
    port: u16,
    seq: u64,
}

impl FakePhone {
    pub fn new(last_byte: u8, port: u16) -> Self {
        Self {
            socket: UdpSocket::bind((Ipv4Addr::new(127, 0, 0, last_byte), 0)).unwrap(),
            session: "test",
            port,
            seq: 0,
        }
    }

    pub fn send(&self, datagram: &[u8]) {
        self.socket.send_to(datagram, (Ipv4Addr::LOCALHOST, self.port)).unwrap();
    }

    pub fn turn(&mut self, yaw: f32) {
        self.seq += 1;
        self.send(native_packet(self.session, self.seq, head(0.0, yaw, 0.0)).to_string().as_bytes());
    }
}

/// Sends raw HTTP to the relay. Returns the status code and the whole response.
pub fn http(port: u16, request: &str) -> Option<(u16, String)> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok()?;
    stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    stream.write_all(request.as_bytes()).ok()?;
    let mut response = String::new();
    stream.read_to_string(&mut response).ok()?;
    Some((response.get(9..12)?.parse().ok()?, response))
}

/// Null until the relay answers.
pub fn relay_status(port: u16) -> Value {
    let response = http(port, &format!("GET /api/status HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n"));
    response.map_or(Value::Null, |(_, text)| serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap())
}

/// Speaks into a WAV file with espeak-ng, and returns its samples and their rate.
pub fn speak(text: &str, voice: &str, path: &Path) -> (Vec<f32>, u32) {
    let status =
        std::process::Command::new("espeak-ng").args(["-v", voice, "-s", "130", "-w"]).arg(path).arg(text).status();
    assert!(status.expect("espeak-ng is installed by scripts/test").success());
    let mut reader = hound::WavReader::open(path).unwrap();
    (reader.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect(), reader.spec().sample_rate)
}

/// The sRGB curve, from its specification.
pub fn linear(byte: u8) -> f32 {
    let encoded = f32::from(byte) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn encoded(linear: f32) -> f32 {
    255.0 * if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The frames of one of the corpus's photos or clips.
pub fn corpus_frames(name: &str) -> Vec<image::RgbaImage> {
    frames_of(&corpus(&format!("photos/{name}")))
}

pub fn frames_of(path: &Path) -> Vec<image::RgbaImage> {
    let folder = tempfile::tempdir().unwrap();
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    ffmpeg
        .args(["-v", "error", "-i"])
        .arg(path)
        .args(["-vsync", "0", "-pix_fmt", "bgr24"])
        .arg(folder.path().join("%d.bmp"));
    assert!(ffmpeg.status().expect("ffmpeg is installed by scripts/test").success());
    (1..)
        .map_while(|number| Some(image::open(folder.path().join(format!("{number}.bmp"))).ok()?.into_rgba8()))
        .collect()
}

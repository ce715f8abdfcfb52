//! Lip sync on synthesised speech, silence and noise.

use crate::common::{settings, speak, until};
use crate::pose::{fresh, performer};
use ceetuber::input::microphone::Microphone;
use ceetuber::input::microphone::lips::Lips;
use ceetuber::pose::{Pose, Shape};
use serde_json::json;
use std::sync::Arc;

const RATE: u32 = 48_000;
const GATE_DB: f32 = -45.0;

/// At OBS's rate, after a moment of quiet.
fn speech(text: &str, voice: &str) -> Vec<f32> {
    let (samples, rate) = speak(text, voice, &tempfile::tempdir().unwrap().path().join("speech.wav"));
    let at = |index: usize| {
        let place = index as f64 * f64::from(rate) / f64::from(RATE);
        let pair = samples.get(place as usize..place as usize + 2)?;
        Some(pair[0] + (pair[1] - pair[0]) * place.fract() as f32)
    };
    std::iter::repeat_n(0.0, 9600).chain((0..).map_while(at)).collect()
}

/// The vowels after each 10 ms.
fn heard(samples: &[f32], gate_db: f32) -> Vec<[f32; 5]> {
    let mut lips = Lips::new(RATE);
    samples.chunks(480).map(|block| lips.hear(block, gate_db)).collect()
}

fn openings(samples: &[f32], gate_db: f32) -> Vec<f32> {
    heard(samples, gate_db).iter().map(|vowels| vowels.iter().sum()).collect()
}

fn hiss(level: f32) -> impl Iterator<Item = f32> {
    let mut random = fastrand::Rng::with_seed(3);
    std::iter::repeat_with(move || (random.f32() * 2.0 - 1.0) * level)
}

#[test]
fn each_vowel_is_told_from_the_others_in_several_voices() {
    for voice in ["es", "es+f2", "it", "it+m3", "es+f4"] {
        for (index, vowel) in ["a", "i", "u", "e", "o"].into_iter().enumerate() {
            let frames = heard(&speech(&format!("[[{vowel}::]]"), voice), GATE_DB);
            let totals: [f32; 5] = std::array::from_fn(|at| frames.iter().map(|vowels| vowels[at]).sum());
            assert!(
                totals.iter().all(|total| *total <= totals[index]) && totals[index] > 3.0,
                "{vowel} in {voice}: {totals:?}"
            );
        }
    }
}

#[test]
fn the_mouth_opens_and_closes_with_speech_even_over_noise_and_less_for_a_quiet_voice() {
    let clean = [speech("Hello everyone, and welcome back to the stream.", "en"), vec![0.0; 14_400]].concat();
    let noisy: Vec<_> = clean.iter().zip(hiss(0.02)).map(|(voice, noise)| voice + noise).collect();
    for samples in [&clean, &noisy] {
        let openings = openings(samples, GATE_DB);
        let syllables = openings.windows(2).filter(|pair| pair[0] < 0.5 && pair[1] >= 0.5).count();
        assert!(syllables >= 4 && openings.last() == Some(&0.0), "{syllables} openings: {openings:?}");
    }
    let peak = |gain: f32, gate_db| {
        openings(&clean.iter().map(|sample| sample * gain).collect::<Vec<_>>(), gate_db).into_iter().fold(0.0, f32::max)
    };
    assert!(peak(1.0, GATE_DB) > 0.9 && (0.1..0.7).contains(&peak(0.1, GATE_DB)));
    assert_eq!(peak(0.1, -20.0), 0.0, "below the gate");
}

#[test]
fn silence_and_steady_noise_leave_the_mouth_shut() {
    let hum = (0..).map(|at| (at as f32 * 120.0 * std::f32::consts::TAU / RATE as f32).sin() * 0.3);
    let rumble = hiss(0.05).scan(0.0, |level, noise| Some(std::mem::replace(level, *level * 0.99 + noise)));
    let sounds: [(&str, Box<dyn Iterator<Item = f32>>); 5] = [
        ("silence", Box::new(std::iter::repeat(0.0))),
        ("hiss that starts suddenly", Box::new(std::iter::repeat_n(0.0, 20_000).chain(hiss(0.5)))),
        ("hum", Box::new(hum)),
        ("rumble", Box::new(rumble)),
        ("broken samples", Box::new([f32::NAN, f32::INFINITY].into_iter().cycle())),
    ];
    for (name, sound) in sounds {
        let widest =
            openings(&sound.take(5 * RATE as usize).collect::<Vec<_>>(), GATE_DB).into_iter().fold(0.0, f32::max);
        assert!(widest < 0.05, "{name}: {widest}");
    }
}

#[test]
fn the_mouth_follows_the_tracker_the_microphone_or_both() {
    let microphone = Arc::new(Microphone::new(RATE, GATE_DB));
    let voice = speech("[[a::]]", "es");
    let mut tracked = Pose::default();
    tracked.shapes[Shape::JawOpen] = 0.25;
    for (choice, jaw, is_heard) in [("microphone", 0.0, true), ("both", 0.25, true), ("tracker", 0.25, false)] {
        let settings = settings(json!({ "microphone_source": "Mic", "lip_sync": choice, "smoothing": "off" }));
        let mut performer = performer();
        performer.microphone = Some(microphone.clone());
        let mut blocks = voice.chunks(480).cycle();
        until("the voice is heard, or not", || {
            let block = blocks.next().unwrap();
            assert_eq!(allocation_counter::measure(|| microphone.push(&[block, block])).count_total, 0);
            let pose = performer.step(fresh(tracked), &settings, 0.01);
            assert_eq!(pose.shapes[Shape::JawOpen], jaw);
            microphone.vowels()[0] > 0.5 && (pose.vowels[0] > 0.3) == is_heard
        });
    }
}

//! Switching cues: expressions, emotes and outfits, by name and by slot.

use crate::common::assert_near;
use crate::stage::{Stage, still};
use crate::tiny::{MESH_NODE, Tiny};
use ceetuber::engine::Engine;
use ceetuber::engine::command::{AvatarCommand, Command};
use ceetuber::puppet::cues::{CueKind, Cues, Switch, Target};
use ceetuber::render::Gpu;
use serde_json::{Value, json};

/// Its morphs are those of happy, angry, sad and blush, in that order.
fn with_faces(folder: &tempfile::TempDir, mut values: Value) -> Stage {
    let bind = |index: usize| json!({ "morphTargetBinds": [{ "node": MESH_NODE, "index": index, "weight": 1 }] });
    let expressions =
        json!({ "preset": { "happy": bind(0), "angry": bind(1), "sad": bind(2) }, "custom": { "blush": bind(3) } });
    let tiny = Tiny::vrm1(json!({ "expressions": expressions })).with_morphs(&["0", "1", "2", "3"]);
    let path = folder.path().join("faces.vrm");
    std::fs::write(&path, tiny.0.finish()).unwrap();
    values["avatar"] = "model".into();
    values["model_path"] = json!(path);
    Stage::new(values)
}

fn weights_after(stage: &mut Stage, seconds: f32) -> Vec<f32> {
    stage.run(seconds);
    stage.puppet().scene.avatar.morph_weights.clone()
}

#[test]
fn one_emotion_replaces_another_while_an_extra_adds_and_clear_ends_all() {
    let folder = tempfile::tempdir().unwrap();
    let mut stage = with_faces(&folder, json!({}));
    for name in ["blush", "happy", "angry", " SAD "] {
        stage.toggle(name);
        for _ in 0..4 {
            assert!(weights_after(&mut stage, 0.02)[..3].iter().sum::<f32>() <= 1.0001);
        }
    }
    assert_eq!(weights_after(&mut stage, 0.5), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(stage.on(), ["sad", "blush"]);
    stage.send(AvatarCommand::Clear);
    assert_eq!(weights_after(&mut stage, 0.5), [0.0; 4]);
}

#[test]
fn the_ghosts_wink_is_an_emotion_by_what_it_moves() {
    let mut stage = Stage::new(json!({}));
    stage.toggle("happy");
    stage.toggle("wink");
    assert_eq!(stage.on(), ["wink"]);
}

#[test]
fn a_timed_cue_ends_even_while_hidden_and_the_default_expression_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut stage = with_faces(&folder, json!({ "default_expression": "happy" }));
    assert_eq!(weights_after(&mut stage, 0.5), [1.0, 0.0, 0.0, 0.0]);
    stage.cue("angry", Switch::On, Some(2.0));
    assert_eq!(weights_after(&mut stage, 1.9), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(*stage.0.cues().switched, Default::default(), "it is not worth storing");
    for _ in 0..5 {
        stage.0.pass_time(&Default::default(), 0.1);
    }
    assert!(stage.on().is_empty());
    assert_eq!(weights_after(&mut stage, 0.02), [1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn slots_hold_or_toggle_and_a_programs_press_of_a_held_one_ends_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let values = json!({ "expression_16": "blush", "expression_16_mode": "hold", "expression_fade_ms": 200 });
    let mut stage = with_faces(&folder, values);
    let mut keys = |is_down, seconds| {
        for slot in [1, 15] {
            stage.send(AvatarCommand::SlotKey { slot, is_down });
        }
        weights_after(&mut stage, seconds)
    };
    // Half way through the fade.
    assert_near(keys(true, 0.1)[3], 0.5, 1e-4);
    assert_eq!(keys(false, 0.3), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(keys(true, 0.3), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(keys(false, 0.3), [0.0; 4]);
    stage.send(AvatarCommand::SlotTap { slot: 15 });
    assert_eq!((weights_after(&mut stage, 1.5)[3], weights_after(&mut stage, 1.0)[3]), (1.0, 0.0));
}

#[test]
fn a_change_of_avatar_ends_expressions_and_a_reload_does_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut stage = with_faces(&folder, json!({}));
    stage.toggle("happy");
    stage.change(json!({ "prop_1_path": "missing.png" }));
    assert_eq!(stage.on(), ["happy"]);
    stage.change(json!({ "avatar": "ghost" }));
    assert!(stage.on().is_empty(), "though the ghost has a happy face too");
}

#[test]
fn each_kind_of_avatar_plays_the_emotes_that_its_shape_allows_and_comes_back_to_rest() {
    let all = ["wave", "nod", "shake", "cheer", "clap", "bow", "shrug", "think", "dance"];
    let without_hands: Vec<_> = all.into_iter().filter(|name| !matches!(*name, "wave" | "clap")).collect();
    for (avatar, expected) in [("ghost", &all[..]), ("picture", &without_hands), ("sketch", &without_hands)] {
        let mut stage = Stage::new(json!({ "avatar": avatar, "show_ornaments": false, "quality": "low" }));
        let emotes = stage.0.cues().listed.iter().filter(|cue| cue.kind == CueKind::Emote);
        assert_eq!(emotes.map(|cue| &*cue.name).collect::<Vec<_>>(), expected);
        stage.run(10.0);
        let rest = stage.picture();
        let changed = |stage: &Stage| {
            stage.picture().pixels().zip(rest.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 30).count()
        };
        for name in expected {
            stage.toggle(name);
            stage.run(0.7);
            assert!(changed(&stage) > 150, "{avatar} {name}");
            stage.run(20.0);
            assert!(stage.on().is_empty() && changed(&stage) < 10, "{avatar} {name}");
        }
    }
}

#[test]
fn a_part_is_hidden_while_its_cue_is_on_whatever_else_changes() {
    let mut stage = Stage::new(json!({ "hat_style": "top", "show_ornaments": false }));
    let bare = Stage::new(json!({ "hat_style": "top", "show_ornaments": false, "show_hat": false })).picture();
    assert!(stage.picture() != bare);
    stage.toggle("hat");
    stage.send(AvatarCommand::Clear);
    stage.change(json!({ "gain": 2 }));
    assert!(stage.picture() == bare);
    assert_eq!(stage.0.cues().switched.outfit, ["hat"]);
    stage.change(json!({ "show_hat": false }));
    stage.toggle("hat");
    stage.run(0.02);
    assert!(stage.picture() == bare, "the setting still hides it");
}

#[test]
fn each_of_the_ghosts_hats_is_another_and_the_rest_of_it_stays() {
    let pictures =
        ["winter", "witch", "top", "party", "flowers"].map(|style| Stage::new(json!({ "hat_style": style })).picture());
    let outline = |picture: &image::RgbaImage| picture.pixels().map(|pixel| pixel[3] > 128).collect::<Vec<_>>();
    for (index, one) in pictures.iter().enumerate() {
        for other in &pictures[..index] {
            let differences = outline(one).into_iter().zip(outline(other)).enumerate().filter(|(_, (a, b))| a != b);
            let rows: Vec<_> = differences.map(|(pixel, _)| pixel / 200).collect();
            assert!(rows.len() > 200 && rows.iter().all(|row| *row < 100), "{index}");
        }
    }
}

#[test]
fn a_copy_starts_as_its_original_is_and_gets_its_commands_even_while_loading() {
    let mut original = Stage::new(json!({}));
    original.toggle("ornaments");
    original.cue("dance", Switch::On, Some(60.0));
    let mut copy = Stage(Engine::new(still(json!({})), Gpu::shared));
    original.0.commands().send(Command::AddCopy(copy.0.commands())).unwrap();
    original.toggle("sad");
    copy.run(0.02);
    copy.change(json!({}));
    assert_eq!(copy.on(), ["sad", "dance", "ornaments"]);
}

#[test]
fn thousands_of_one_name_are_numbered_and_a_blank_name_is_not_the_default_expression() {
    let mut cues = Cues::default();
    for (index, name) in ["", "a 3"].into_iter().chain(["a"; 3000]).enumerate() {
        cues.add(name, Target::Expression { index, is_emotion: false, switching: Default::default() });
    }
    let listed = cues.list();
    assert_eq!([2, 3, 4, 3001].map(|at| &*listed[at].name), ["a", "a 2", "a 4", "a 3001"]);
    let (settings, mut acting) = (still(json!({})), Default::default());
    cues.apply(&settings);
    cues.advance(&settings, 1.0, &mut acting);
    assert!(acting.expressions.is_empty());
}

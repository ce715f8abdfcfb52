//! A body that follows head and hands, with scripted targets.

use crate::common::pictures::draw;
use crate::common::{assert_near, assert_vector_near, corpus, corpus_frames, has_corpus, settings};
use crate::humanoid::{MANNEQUINS, still};
use crate::wire::{bundle, device, message};
use ceetuber::engine::Engine;
use ceetuber::engine::command::AvatarCommand;
use ceetuber::input::formats::{Decoder, Face};
use ceetuber::input::gamepad::PadState;
use ceetuber::model::{Model, gltf};
use ceetuber::pose::bone::{Bone, Side};
use ceetuber::pose::centre::Centre;
use ceetuber::pose::smoothing::{Arrival, Smoother};
use ceetuber::pose::targets::{Hand, Placed, Targets, Worn, handshake};
use ceetuber::pose::{Pose, Sample};
use ceetuber::puppet::props::held_pad;
use ceetuber::puppet::{Puppet, humanoid};
use ceetuber::render::Gpu;
use ceetuber::settings::Settings;
use ceetuber::vision::people::{PeopleFollower, Point};
use ceetuber_characters::mannequin;
use glam::{Quat, Vec2, Vec3};
use rosc::OscType::{Float, Int};
use serde_json::json;
use std::ops::Range;
use std::time::{Duration, Instant};

struct Actor {
    model: Model,
    puppet: Puppet,
}

impl Actor {
    fn new(model: Model) -> Self {
        let mut puppet = humanoid::puppet(&model);
        puppet.step(&Pose::default(), &still(), 1.0 / 60.0);
        Self { puppet, model }
    }

    fn mannequin() -> Self {
        Self::new(gltf::load(&MANNEQUINS[1], None).unwrap())
    }

    /// Ours, and with the corpus, real ones of other proportions, rest poses and formats.
    fn all() -> Vec<Self> {
        let mut actors = vec![Self::mannequin(), Self::new(gltf::load(&MANNEQUINS[0], None).unwrap())];
        if has_corpus() {
            let real = ["models/vrm0/godette.vrm", "models/glb/valid_black_f_1_casual.glb"];
            actors.extend(real.map(|name| Self::new(gltf::load_file(&corpus(name)).unwrap())));
        }
        actors
    }

    fn step(&mut self, targets: Targets) {
        self.puppet.step(&Pose { targets: Some(targets), ..Pose::default() }, &still(), 1.0 / 60.0);
    }

    fn at(&self, name: &str) -> Vec3 {
        self.puppet.skeleton.world[self.node(name)].translation.into()
    }

    fn at_rest(&self, name: &str) -> Vec3 {
        self.puppet.skeleton.rest[self.node(name)].translation.into()
    }

    fn turn(&self, name: &str) -> Quat {
        Quat::from_affine3a(&self.puppet.skeleton.motion(self.node(name))).normalize()
    }

    fn node(&self, name: &str) -> usize {
        self.model.character.bones.node(Bone::from_name(name).unwrap()).unwrap()
    }

    fn arm_metres(&self) -> f32 {
        self.at_rest("leftUpperArm").distance(self.at_rest("leftLowerArm"))
            + self.at_rest("leftLowerArm").distance(self.at_rest("leftHand"))
    }
}

/// The right hand mirrors the left.
fn reaching(left: Vec3) -> Targets {
    let hand = |side: f32| Hand { position_arms: left * Vec3::new(side, 1.0, 1.0), weight: 1.0, ..Hand::default() };
    Targets { hands: [1.0, -1.0].map(hand), ..Targets::default() }
}

fn standing(position: Vec3, yaw_radians: f32) -> Targets {
    Targets {
        head: Some(Placed { position, rotation: Quat::from_rotation_y(yaw_radians) }),
        weight: 1.0,
        ..Targets::default()
    }
}

#[test]
fn a_wrist_gets_within_a_centimetre_of_any_target_that_it_can_reach() {
    for mut actor in Actor::all() {
        let (mut random, arm) = (fastrand::Rng::with_seed(1), actor.arm_metres());
        let between_shoulders = actor.at_rest("leftUpperArm").midpoint(actor.at_rest("rightUpperArm"));
        for _ in 0..300 {
            let way = Vec3::new(random.f32() - 0.4, random.f32() - 0.5, random.f32() - 0.2).normalize();
            let wanted = actor.at_rest("leftUpperArm") + way * arm * (0.35 + 0.6 * random.f32());
            actor.step(reaching((wanted - between_shoulders) / arm));
            assert!(actor.at("leftHand").distance(wanted) < 0.01, "{} for {wanted}", actor.at("leftHand"));
            assert!(actor.at("rightHand").distance(wanted * Vec3::new(-1.0, 1.0, 1.0)) < 0.01);
        }
        actor.step(reaching(Vec3::new(0.3, 0.0, 9.0)));
        assert_near(actor.at("leftHand").distance(actor.at("leftUpperArm")), arm, 0.002);
        actor.step(reaching(Vec3::new(0.3, -0.1, 0.6)));
        assert!(actor.at("leftLowerArm").y < actor.at("leftHand").y - 0.2 * arm, "the elbow hangs");
    }
}

#[test]
fn elbows_and_forearms_never_flip() {
    for mut actor in Actor::all() {
        let mut last: Option<(Vec3, [Quat; 2])> = None;
        let shoulder = (actor.at_rest("leftUpperArm") - actor.at_rest("rightUpperArm")) / 2.0 / actor.arm_metres();
        // Overhead, across the chest, down and behind the hip, near and past reach, with the hand spinning.
        for step in (0..6000).map(|step| step as f32 / 300.0) {
            let way = Quat::from_rotation_y(0.7 + 1.6 * (step * 1.3).sin())
                * Quat::from_rotation_x(1.6 * (step * 2.1).sin())
                * Vec3::Z;
            let mut targets = reaching(shoulder + way * (0.8 + 0.35 * (step * 3.3).sin()));
            targets.hands[0].rotation = Some(Quat::from_rotation_arc(Vec3::X, way) * Quat::from_rotation_x(step * 2.0));
            actor.step(targets);
            let now = (actor.at("leftLowerArm"), ["leftUpperArm", "leftLowerArm"].map(|bone| actor.turn(bone)));
            if let Some((elbow, turns)) = last.replace(now) {
                assert!(elbow.distance(now.0) < 0.07 * actor.arm_metres(), "the elbow leaps at {step}");
                assert!(
                    turns.iter().zip(now.1).all(|(a, b)| a.angle_between(b) < 0.2),
                    "a bone spins at {step}: {:?}",
                    [0, 1].map(|side| turns[side].angle_between(now.1[side]))
                );
            }
        }
    }
}

#[test]
fn planted_feet_slide_under_five_millimetres_and_step_when_they_must() {
    for mut actor in Actor::all() {
        let feet = |actor: &Actor| ["leftFoot", "rightFoot"].map(|foot| actor.at(foot));
        actor.step(standing(Vec3::ZERO, 0.0));
        let planted = feet(&actor);
        // Swaying, crouching, rising on tiptoe and looking about.
        for seconds in (0..300).map(|frame| frame as f32 / 60.0) {
            actor.step(standing(
                Vec3::new(0.04 * (seconds * 3.0).sin(), 0.02 - 0.2 * seconds.sin().powi(2), 0.02 * seconds.sin()),
                0.4 * (seconds * 2.0).sin(),
            ));
            assert!(feet(&actor).iter().zip(planted).all(|(now, then)| now.distance(then) < 0.005), "{seconds}");
        }
        // Walking off and turning about.
        let (mut planted, mut steps) = (planted.map(Some), 0);
        for share in (0..500).map(|frame| (frame as f32 / 240.0).min(1.0)) {
            actor.step(standing(Vec3::new(0.8, 0.0, 0.3) * share, 2.5 * share));
            for (foot, planted) in feet(&actor).into_iter().zip(&mut planted) {
                if foot.y > actor.at_rest("leftFoot").y + 0.001 {
                    steps += u32::from(planted.take().is_some());
                } else {
                    assert!(planted.get_or_insert(foot).distance(foot) < 0.005, "a foot slides at {share}");
                }
            }
            assert!(planted != [None; 2], "both feet are in the air");
        }
        let height = actor.at_rest("head").y;
        assert!((4..40).contains(&steps), "{steps} steps");
        assert_vector_near(actor.at("head") / height, [0.8, 1.0, 0.3], 0.07);
        assert!(feet(&actor).iter().all(|foot| (*foot - actor.at("hips")).with_y(0.0).length() < 0.2 * height));
        assert!(
            actor.turn("hips").angle_between(Quat::from_rotation_y(2.5)) < 0.1
                && actor.turn("head").angle_between(Quat::from_rotation_y(2.5)) < 0.01
        );
    }
}

#[test]
fn the_torso_turns_after_the_head_and_the_spine_bends_towards_it() {
    let mut actor = Actor::mannequin();
    actor.step(standing(Vec3::ZERO, 0.0));
    actor.step(standing(Vec3::Z * 0.1, 0.6));
    let yaw = |bone| ceetuber::pose::degrees_from_rotation(actor.turn(bone)).y.to_radians();
    assert!(yaw("hips") < 0.15 && yaw("hips") < yaw("chest") && (yaw("head") - 0.6).abs() < 0.01);
    let forward = |bone| actor.at(bone).z - actor.at_rest(bone).z;
    assert!(
        forward("head") > 0.12 && (0.0..0.6 * forward("head")).contains(&forward("hips")),
        "{:?}",
        ["head", "hips"].map(forward)
    );
}

#[test]
fn a_lost_hand_eases_back_to_rest() {
    let (mut actor, mut smoother) = (Actor::mannequin(), Smoother::default());
    let at_ease = actor.at("leftHand");
    let mut path = |targets: Option<Targets>| {
        let mut frame = || {
            let pose =
                smoother.step(&Pose { targets, ..Pose::default() }, Arrival::Local, &Settings::default(), 1.0 / 60.0);
            actor.puppet.step(&pose, &still(), 1.0 / 60.0);
            actor.at("leftHand")
        };
        (0..180).map(|_| frame()).collect::<Vec<_>>()
    };
    let path = [path(Some(reaching(Vec3::new(0.4, 0.5, 0.5)))), path(None)].concat();
    assert!(path[179].distance(at_ease) > 0.5 && path[359].distance(at_ease) < 1e-4);
    assert!(path.array_windows().all(|[a, b]| a.distance(*b) < 0.09));
}

#[test]
fn vmc_devices_become_targets_whichever_way_the_performer_faces() {
    let facing = Quat::from_rotation_y(2.0);
    let (mut decoder, mut centre) = (Decoder::default(), None);
    let mut frame = |mut messages: Vec<_>| {
        messages.push(device("Hmd", "headset", Vec3::new(1.0, 1.6, 0.0), facing));
        let Face::Tracked(sample) = decoder.decode(&rosc::encoder::encode(&bundle(messages)).unwrap()).unwrap().face
        else {
            panic!()
        };
        centre.get_or_insert_with(|| Centre::new(&sample)).measure(&sample).targets.unwrap()
    };
    let held = |serial, from_eyes: Vec3| device("Con", serial, Vec3::new(1.0, 1.6, 0.0) + facing * from_eyes, facing);
    let right = || held("LHR-1", Vec3::new(-0.3, -0.5, 0.2));
    let press = |name: &str, is_left| {
        message(
            "/VMC/Ext/Con",
            vec![Int(1), name.into(), Int(is_left), Int(0), Int(0), Float(0.0), Float(0.0), Float(0.0)],
        )
    };
    let targets = frame(vec![
        right(),
        held("LHR-2", Vec3::new(0.27, -0.21, 0.442)),
        press("ClickTrigger", 1),
        press("ClickGrip", 0),
    ]);
    // The shoulders are 0.21 m below the eyes and 0.09 m behind, the wrist 0.1 m behind the controller, and an arm 0.54 m.
    assert_vector_near(targets.hands[0].position_arms, [0.5, 0.0, 0.8], 1e-3);
    assert!(
        targets.hands[0].rotation.unwrap().angle_between(handshake(1.0)) < 0.01
            && targets.hands[1].position_arms.x < -0.5
    );
    assert_eq!(targets.hands.map(|hand| hand.curls), [[1.0, 0.0], [0.0, 1.0]]);
    assert_vector_near(targets.mirrored().hands[1].position_arms, [-0.5, 0.0, 0.8], 1e-3);
    let weights = (0..40).map(|_| frame(vec![right()]).hands.map(|hand| hand.weight)).last();
    assert_eq!(weights, Some([0.0, 1.0]), "a controller that goes quiet is lost");

    let mut actor = Actor::mannequin();
    let fingertips =
        |actor: &Actor| ["leftIndexDistal", "leftRingDistal"].map(|tip| actor.at(tip).distance(actor.at("leftHand")));
    let relaxed = fingertips(&actor);
    actor.step(targets);
    assert!(
        fingertips(&actor)[0] < 0.8 * relaxed[0] && (fingertips(&actor)[1] - relaxed[1]).abs() < 1e-3,
        "only the index curls"
    );
    assert!(actor.turn("leftHand").angle_between(handshake(1.0)) < 0.05);
}

/// The heights of the head, the left hand and the right hand, after the devices have each reported twice.
fn worn_heights(decoder: &mut Decoder, devices: &[(&str, &str, [f32; 3])]) -> [f32; 3] {
    let reports =
        devices.iter().chain(devices).map(|(kind, serial, at)| device(kind, serial, (*at).into(), Quat::IDENTITY));
    let last = reports.map(|report| decoder.decode(&rosc::encoder::encode(&report).unwrap()).unwrap().face).last();
    let Some(Face::Tracked(Sample { worn: Some(Worn { head, hands: [Some(left), Some(right)] }), .. })) = last else {
        panic!("no head and hands among {devices:?}")
    };
    [head, left.placed, right.placed].map(|placed| placed.position.y)
}

#[test]
fn head_and_hands_are_found_in_whatever_order_the_devices_report() {
    let mut random = fastrand::Rng::with_seed(3);
    for (head, hand) in [("Tra", "Tra"), ("Tra", "Con"), ("Hmd", "Tra"), ("Hmd", "Con")].repeat(20) {
        let mut devices = [
            (head, "a", [0.0, 1.6, 0.0]),
            (hand, "b", [0.4, 1.2, 0.2]),
            (hand, "c", [-0.4, 1.1, 0.2]),
            ("Tra", "waist", [0.0, 1.0, 0.0]),
            ("Tra", "foot", [0.5, 0.1, 0.0]),
            ("Tra", "other foot", [-0.5, 0.1, 0.0]),
        ];
        random.shuffle(&mut devices);
        assert_eq!(worn_heights(&mut Decoder::default(), &devices), [1.6, 1.2, 1.1], "{devices:?}");
    }
}

#[test]
fn center_uncrosses_controllers_that_were_first_seen_crossed() {
    let holding = |x: f32| [("Hmd", "a", [0.0, 1.6, 0.0]), ("Con", "b", [x, 1.2, 0.2]), ("Con", "c", [-x, 1.1, 0.2])];
    let mut decoder = Decoder::default();
    worn_heights(&mut decoder, &holding(-0.3));
    assert_eq!(worn_heights(&mut decoder, &holding(0.3)), [1.6, 1.1, 1.2], "arms may cross");
    decoder.center();
    assert_eq!(worn_heights(&mut decoder, &holding(0.3)), [1.6, 1.2, 1.1]);
}

#[test]
fn an_untracked_device_spoils_nothing_else() {
    let frame =
        bundle(vec![device("Tra", "a", Vec3::NAN, Quat::IDENTITY), device("Hmd", "b", Vec3::Y, Quat::IDENTITY)]);
    let packet = Decoder::default().decode(&rosc::encoder::encode(&frame).unwrap()).unwrap();
    assert!(matches!(packet.face, Face::Tracked(sample) if sample.head_metres == Vec3::Y));
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_held_pad_lies_between_the_hands_and_thumbs_and_fingers_work_it() {
    // Our mannequin has no thumbs.
    let path = corpus("models/glb/valid_black_f_1_casual.glb");
    let mut actor = Actor::new(gltf::load_file(&path).unwrap());
    actor.puppet.add_pad(&held_pad::model(), 1);
    let pad = |actor: &Actor| actor.puppet.scene.props[0].palette[0];
    actor.puppet.step(&Pose::default(), &Settings::default(), 0.01);
    assert!(actor.puppet.scene.props[0].is_hidden, "without a controller there is none");
    let mut tips = |state: PadState| {
        actor.step(state.held());
        let middle = actor.at("leftMiddleProximal").midpoint(actor.at("rightMiddleProximal"));
        assert!(Vec3::from(pad(&actor).translation).distance(middle) < 0.04);
        ["leftThumbDistal", "rightThumbDistal", "leftIndexDistal", "rightIndexDistal"].map(|tip| actor.at(tip))
    };
    let rest = tips(PadState::default());
    let mut moved =
        |state| tips(state).into_iter().zip(rest).map(|(now, rest)| now.distance(rest) > 0.005).collect::<Vec<_>>();
    assert_eq!(
        moved(PadState { sticks: [Vec2::Y, Vec2::ZERO], triggers: [0.0, 1.0], ..PadState::default() }),
        [true, false, false, true]
    );
    assert_eq!(
        moved(PadState { expression_buttons: std::array::from_fn(|button| button == 0), ..PadState::default() }),
        [false, true, false, false]
    );
}

#[test]
fn through_its_eyes_the_hands_show_on_their_own_sides_and_the_head_does_not() {
    let view = |targets: Targets| {
        let Actor { model, puppet } = Actor::mannequin();
        draw(
            (model, puppet),
            &settings(json!({ "view": "first_person", "width": 200, "height": 200 })),
            [Pose { targets: Some(targets), ..Pose::default() }; 30],
        )
    };
    let covered = |picture: &image::RgbaImage, columns: Range<u32>, rows: Range<u32>| {
        picture
            .enumerate_pixels()
            .filter(|(x, y, pixel)| pixel[3] > 0 && columns.contains(x) && rows.contains(y))
            .count()
    };
    let untracked = view(Targets::default());
    assert_eq!(covered(&untracked, 0..200, 0..100), 0, "no face or hair is in the way");
    for side in [0..100, 100..200] {
        assert!(covered(&untracked, side, 100..200) > 500, "with nothing to track them, the hands rest in view");
    }
    let mut left_hand = reaching(Vec3::new(0.3, 0.45, 0.8));
    left_hand.hands[1].weight = 0.0;
    let picture = view(left_hand);
    assert!(covered(&picture, 0..100, 0..100) > 300 && covered(&picture, 110..200, 0..100) == 0);
}

#[test]
fn switching_view_swaps_the_sides_only_where_it_moves_the_camera() {
    let folder = tempfile::tempdir().unwrap();
    let humanoid = folder.path().join("mannequin.vrm");
    std::fs::write(&humanoid, mannequin::generate(mannequin::Version::Vrm1, 1)).unwrap();
    let rigged = std::path::PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/data/examples/robot/robot.gltf"));
    for (path, view, yaw) in [(&humanoid, "front", 20.0), (&rigged, "front", -20.0), (&rigged, "first_person", -20.0)] {
        let values = json!({ "avatar": "model", "model_path": path, "view": view, "input": "manual", "manual_yaw": 20, "smoothing": "off", "idle_motion": false });
        let mut engine = Engine::new(settings(values), Gpu::shared);
        crate::common::until("it loads", || engine.swap_avatar());
        if view == "front" {
            engine.commands().send(AvatarCommand::SwitchView).unwrap();
        }
        assert_eq!(engine.track(0.1).head_degrees.y, yaw);
        assert_eq!(engine.avatar().unwrap().puppet.scene.stage.is_first_person, yaw > 0.0);
    }
}

#[test_with::env(CEETUBER_CORPUS)]
#[test]
fn a_webcam_finds_a_raised_hand_several_people_and_nobody() {
    let (thanks, book, room) =
        (corpus_frames("asl_thanks.mkv"), corpus_frames("asl_book.mkv"), corpus_frames("empty_room.png"));
    let (mut follower, mut now) = (PeopleFollower::new().unwrap(), Instant::now());
    let mut see = |picture: &image::RgbaImage| {
        now += Duration::from_millis(400);
        follower.see(picture, now).people.into_iter().flatten().collect::<Vec<_>>()
    };
    assert!((0..6).all(|_| see(&room[0]).is_empty()));
    // By frame 16 his right hand is at his chin, and his left still hangs.
    let people = thanks[..=16].iter().step_by(2).map(&mut see).last().unwrap();
    let [left, right, hip] = [Point::LeftWrist, Point::RightWrist, Point::LeftHip].map(|point| people[0].place(point));
    assert!(people.len() == 1 && left.x > hip.x && right.y > left.y + 0.5 * people[0].size, "{left} {right}");

    let mut two = image::RgbaImage::new(640, 480);
    for (clip, from, to) in [(&thanks, 160, 0), (&book, 140, 320)] {
        image::imageops::replace(&mut two, &*image::imageops::crop_imm(&clip[0], from, 0, 320, 480), to, 0);
    }
    let mut sides: Vec<_> =
        (0..8).map(|_| see(&two)).last().unwrap().iter().map(|person| person.place(Point::Chin).x > 0.0).collect();
    sides.sort();
    assert_eq!(sides, [false, true]);
}

#[test]
fn a_seen_hand_shows_each_finger_by_itself() {
    let mut actors = Actor::all();
    let tips =
        ["Index", "Middle", "Ring", "Little"].map(|finger| Bone::from_name(&format!("left{finger}Distal")).unwrap());
    actors.retain(|actor| tips.iter().all(|tip| actor.model.character.bones.node(*tip).is_some()));
    assert!(!actors.is_empty());
    for mut actor in actors {
        let is_shut = [true, false, false, true, true];
        let hands = Side::BOTH.map(|side| crate::hands::sign(side, is_shut, Vec3::new(0.5 * side.sign(), 0.2, 0.5)));
        actor.step(Targets { hands, ..Targets::default() });
        for side in ["left", "right"] {
            let rise = |finger: &str| {
                let [middle, last] = ["Intermediate", "Distal"].map(|bone| actor.at(&format!("{side}{finger}{bone}")));
                (last - middle).normalize().y
            };
            let rises = ["Index", "Middle", "Ring", "Little"].map(rise);
            assert!(rises[0] > 0.85 && rises[1] > 0.85 && rises[2] < -0.6 && rises[3] < -0.6, "{side}: {rises:?}");
        }
    }
}

#[test]
fn a_seen_hand_stays_out_of_the_head_and_the_chest() {
    for mut actor in Actor::all() {
        let (arm, head) = (actor.arm_metres(), actor.at_rest("head"));
        let between_shoulders = actor.at_rest("leftUpperArm").midpoint(actor.at_rest("rightUpperArm"));
        let shoulder_metres = actor.at_rest("leftUpperArm").x - between_shoulders.x;
        for inside in [head + Vec3::Y * 0.1 * arm, actor.at_rest("chest")] {
            let hand = crate::hands::sign(Side::Left, [false; 5], (inside - between_shoulders) / arm + Vec3::Z * 0.05);
            actor.step(Targets { hands: [hand, Hand::default()], ..Targets::default() });
            for joint in ["leftHand", "leftMiddleProximal", "leftMiddleDistal"] {
                // Heads and chests are about as deep as the shoulders are apart, or deeper.
                let clear_metres = (actor.at(joint) - inside).with_y(0.0).length();
                assert!(clear_metres > 0.6 * shoulder_metres, "{joint} is {clear_metres} m from {inside}");
            }
        }
    }
}

#[test]
fn following_targets_allocates_nothing() {
    let mut actor = Actor::mannequin();
    let (pose, settings) = (
        Pose {
            targets: Some(Targets { hands: reaching(Vec3::splat(0.4)).hands, ..standing(Vec3::X, 1.0) }),
            ..Pose::default()
        },
        Settings::default(),
    );
    assert_eq!(allocation_counter::measure(|| actor.puppet.step(&pose, &settings, 0.016)).count_total, 0);
}

//! Every setting, declared once. Defaults, the dialog, clamping, presets, `--set` and the manual derive from this.
//!
//! A key is a promise: saved scenes hold it. Its label and tooltip are `<key>` and `<key>.tip` in `locale/`.

use super::spec::Unit::*;
use super::spec::{Color, Kind, Situation, Spec, choices, numbered, settings, slider};
use super::{FACE_PARTS, PROPS, SLOTS, STATES};
use crate::base::files::{has_extension, typed_path};

choices! {
    AvatarKind { Ghost = "ghost", Rectangle = "rectangle", Model = "model", Picture = "picture", Sketch = "sketch", None = "none" }
    SketchStyle { Clear = "clear", Scribble = "scribble" }
    View { Front = "front", FirstPerson = "first_person" }
    InputKind { Phone = "phone", Webcam = "webcam", Microphone = "microphone", Controller = "controller", Manual = "manual", Relay = "relay" }
    WebcamFace { Nearest = "nearest", Left = "left", Right = "right" }
    BodyInput { Auto = "auto", None = "none", Controller = "controller", Webcam = "webcam", Vmc = "vmc" }
    FaceLoss { Idle = "idle", Hold = "hold" }
    LipSync { Both = "both", Tracker = "tracker", Microphone = "microphone", FaceLost = "face_lost" }
    SmoothingKind { Adaptive = "adaptive", Exponential = "exponential", Off = "off" }
    FacePart { Jaw = "jaw", Smile = "smile", Lips = "lips", Blinks = "blinks", Eyes = "eyes", Brows = "brows", Cheeks = "cheeks", None = "none" }
    FaceTrigger { None = "none", Tongue = "tongue", Cheeks = "cheeks", Smile = "smile", Scowl = "scowl", Brows = "brows", Wink = "wink", Pucker = "pucker", Gape = "gape" }
    KeyMode { Hold = "hold", Toggle = "toggle" }
    RestPose { Relaxed = "relaxed", Hips = "hips", Behind = "behind", Crossed = "crossed", Desk = "desk", Clip = "clip", Stiff = "stiff" }
    HatStyle { Winter = "winter", Witch = "witch", Top = "top", Party = "party", Flowers = "flowers" }
    Mount { Head = "head", Face = "face", Chest = "chest", LeftHand = "left_hand", RightHand = "right_hand", Stage = "stage", Thrown = "thrown" }
    Framing { Auto = "auto", Whole = "whole", Bust = "bust", Face = "face" }
    Quality { Low = "low", Medium = "medium", High = "high" }
    HandoverChoice { Auto = "auto", Copy = "copy" }
}

const GAIN: Kind = slider(0.0, 3.0, 0.05, Times);
const STRENGTH: Kind = slider(0.0, 300.0, 1.0, Percent);
const AROUND: Kind = slider(-180.0, 180.0, 1.0, Degrees);
const ABOVE: Kind = slider(-80.0, 80.0, 1.0, Degrees);
const SHIFT: Kind = slider(-400.0, 400.0, 1.0, Percent);
const PIXELS: Kind = Kind::Integer { min: 64, max: 4096, unit: Pixels };

// An empty `cue` stands for the avatar's expression of the slot's own number.
numbered!(Slot in slots as "expression" {
    cue "": String = String::new(), Kind::Cue, slot;
    mode "_mode": KeyMode = KeyMode::Toggle, KeyMode::KIND, slot;
    trigger "_trigger": FaceTrigger = FaceTrigger::None, FaceTrigger::KIND, |s| slot(s) && s.has_face();
});

// In the order of `FacePart`.
numbered!(PartTuning in face_parts as "face_part" {
    dead_zone "_dead_zone": f32 = 8.0, slider(0.0, 30.0, 1.0, Percent), tuned;
    full_at "_full_at": f32 = 100.0, slider(20.0, 100.0, 1.0, Percent), tuned;
    strength "_strength": f32 = 100.0, STRENGTH, tuned;
});

// Lengths are in percent of the width of the avatar's head, so that a prop suits any avatar.
numbered!(PropSettings in props as "prop" {
    path "_path": String = String::new(), Kind::PropFile, next_prop;
    mount "_mount": Mount = Mount::Head, Mount::KIND, prop;
    size "_size": f32 = 100.0, slider(5.0, 1000.0, 1.0, Percent), prop;
    x "_x": f32 = 0.0, SHIFT, prop;
    y "_y": f32 = 0.0, SHIFT, prop;
    z "_z": f32 = 0.0, SHIFT, prop;
    turn "_turn": f32 = 0.0, AROUND, prop;
    tilt "_tilt": f32 = 0.0, AROUND, prop;
    roll "_roll": f32 = 0.0, AROUND, prop;
});

numbered!(StatePictures in states as "state" {
    path "_path": String = String::new(), Kind::PictureFile, next_state;
    talking_path "_talking_path": String = String::new(), Kind::PictureFile, state;
    blinking_path "_blinking_path": String = String::new(), Kind::PictureFile, state;
    talking_blinking_path "_talking_blinking_path": String = String::new(), Kind::PictureFile, state;
});

// key: type = default, kind, when the dialog shows it;
settings! {
    Avatar {
        avatar: AvatarKind = AvatarKind::Ghost, AvatarKind::KIND, always;
        model_path: String = String::new(), Kind::ModelFile, |s| s.avatar == AvatarKind::Model;
        picture_path: String = String::new(), Kind::PictureFile, picture;
        picture_rigs: String = String::new(), Kind::Text, |_| false;
        layer_roles: String = String::new(), Kind::Text, |_| false;
        avatar_setups: String = String::new(), Kind::Text, |_| false;
        switched_cues: String = String::new(), Kind::Text, |_| false;
        calibration: String = String::new(), Kind::Text, |_| false;
        sketch_seed: u32 = 1, Kind::Integer { min: 0, max: i32::MAX, unit: Plain }, sketch;
        sketch_style: SketchStyle = SketchStyle::Clear, SketchStyle::KIND, sketch;
        sketch_border: bool = true, Kind::Switch, sketch;
        mirror: bool = true, Kind::Switch, always;
        idle_motion: bool = true, Kind::Switch, always;
        rest_pose: RestPose = RestPose::Relaxed, RestPose::KIND, |s| s.avatar == AvatarKind::Model;
        rest_clip: String = String::new(), Kind::Clip, |s| s.avatar == AvatarKind::Model && s.rest_pose == RestPose::Clip;
        bloom: bool = false, Kind::Switch, always;
    }
    Set {
        picture_folder: String = String::new(), Kind::Folder, set;
        talking_path: String = String::new(), Kind::PictureFile, main_state;
        blinking_path: String = String::new(), Kind::PictureFile, main_state;
        talking_blinking_path: String = String::new(), Kind::PictureFile, main_state;
        talk_bounce: f32 = 50.0, slider(0.0, 150.0, 1.0, Percent), |s| picture(s) && s.abilities.bounces;
        talk_shake: f32 = 0.0, slider(0.0, 150.0, 1.0, Percent), picture;
        silent_dim: f32 = 0.0, slider(0.0, 90.0, 1.0, Percent), picture;
    } + states: [StatePictures; STATES]
    Bloom {
        bloom_flowers: u32 = 70, Kind::Integer { min: 0, max: 2000, unit: Plain }, |s| s.bloom;
        bloom_speed: f32 = 1.0, slider(0.4, 4.0, 0.05, Times), |s| s.bloom;
        vine_color: Color = Color([0x4c, 0x8c, 0x40]), Kind::Color, |s| s.bloom;
        flower_color_1: Color = Color([0xff, 0x8c, 0xb4]), Kind::Color, |s| s.bloom;
        flower_color_2: Color = Color([0xff, 0xf2, 0xd8]), Kind::Color, |s| s.bloom;
    }
    Input {
        input: InputKind = InputKind::Phone, InputKind::KIND, always;
        webcam_source: String = String::new(), Kind::VideoSource, |s| s.uses_webcam();
        webcam_face: WebcamFace = WebcamFace::Nearest, WebcamFace::KIND, |s| s.input == InputKind::Webcam || s.body_in_use() == BodyInput::Webcam;
        face_model_path: String = String::new(), Kind::FaceModelFile, |s| s.input == InputKind::Webcam;
        phone_address: String = String::new(), Kind::Text, phone;
        port: u16 = 49983, Kind::Integer { min: 1, max: 65535, unit: Plain }, phone;
        relay_url: String = String::new(), Kind::Text, |s| s.input == InputKind::Relay;
        face_loss: FaceLoss = FaceLoss::Idle, FaceLoss::KIND, |s| s.has_face();
        manual_yaw: f32 = 0.0, slider(-30.0, 30.0, 0.5, Degrees), manual;
        manual_pitch: f32 = 0.0, slider(-20.0, 20.0, 0.5, Degrees), manual;
        manual_roll: f32 = 0.0, slider(-20.0, 20.0, 0.5, Degrees), manual;
        manual_gaze_x: f32 = 0.0, slider(-1.0, 1.0, 0.01, Plain), manual;
        manual_gaze_y: f32 = 0.0, slider(-1.0, 1.0, 0.01, Plain), manual;
        manual_blink_l: f32 = 0.0, slider(0.0, 1.0, 0.01, Plain), manual;
        manual_blink_r: f32 = 0.0, slider(0.0, 1.0, 0.01, Plain), manual;
        manual_mouth: f32 = 0.0, slider(0.0, 1.0, 0.01, Plain), manual;
        body_input: BodyInput = BodyInput::Auto, BodyInput::KIND, humanoid;
        body_port: u16 = 39539, Kind::Integer { min: 1, max: 65535, unit: Plain }, |s| s.body_in_use() == BodyInput::Vmc;
    }
    Face {
        link_blinks: bool = true, Kind::Switch, gains;
        allow_winks: bool = true, Kind::Switch, |s| gains(s) && s.link_blinks;
        auto_blink: bool = false, Kind::Switch, |s| s.has_face();
        eye_contact: f32 = 0.0, slider(0.0, 100.0, 1.0, Percent), something;
        face_emotions: bool = true, Kind::Switch, |s| s.has_face() && s.avatar == AvatarKind::Model;
        tuned_part: FacePart = FacePart::None, FacePart::KIND, |s| s.tracks_face();
    } + face_parts: [PartTuning; FACE_PARTS]
    Voice {
        microphone_source: String = String::new(), Kind::AudioSource, always;
        lip_sync: LipSync = LipSync::Both, LipSync::KIND, |s| !s.microphone_source.is_empty() && s.input != InputKind::Microphone;
        noise_gate_db: f32 = -60.0, slider(-70.0, -10.0, 1.0, Decibels), |s| s.listens_to_microphone();
        voice_delay_ms: f32 = 0.0, slider(0.0, 1000.0, 10.0, Milliseconds), |s| s.listens_to_microphone();
    }
    Look {
        sheet_color: Color = Color([0xf2, 0xee, 0xe8]), Kind::Color, ghost;
        button_color: Color = Color([0x2c, 0x20, 0x1e]), Kind::Color, ghost;
        show_mouth: bool = true, Kind::Switch, ghost;
        show_hat: bool = true, Kind::Switch, ghost;
        hat_style: HatStyle = HatStyle::Winter, HatStyle::KIND, |s| ghost(s) && s.show_hat;
        hat_color: Color = Color([0xb4, 0x26, 0x34]), Kind::Color, |s| ghost(s) && s.show_hat;
        show_ornaments: bool = true, Kind::Switch, ghost;
        ornament_color_1: Color = Color([0xd8, 0x30, 0x3c]), Kind::Color, ornaments;
        ornament_color_2: Color = Color([0xff, 0xd4, 0x80]), Kind::Color, ornaments;
        ornament_color_3: Color = Color([0x38, 0xa4, 0x98]), Kind::Color, ornaments;
    }
    Framing {
        view: View = View::Front, View::KIND, humanoid;
        framing: Framing = Framing::Auto, Framing::KIND, something;
        turn: f32 = 0.0, AROUND, |s| s.is_solid();
        zoom: f32 = 1.0, slider(0.25, 4.0, 0.01, Times), always;
        offset_x: f32 = 0.0, slider(-100.0, 100.0, 0.5, Percent), always;
        offset_y: f32 = 0.0, slider(-100.0, 100.0, 0.5, Percent), always;
    }
    Gains {
        gain: f32 = 1.0, GAIN, gains;
        gain_yaw: f32 = 1.0, GAIN, gains;
        gain_pitch: f32 = 1.0, GAIN, gains;
        gain_roll: f32 = 1.0, GAIN, gains;
        gain_gaze: f32 = 1.0, GAIN, gains;
        gain_lean: f32 = 1.0, GAIN, |s| s.tracks_face();
        gain_mouth: f32 = 1.0, GAIN, |s| s.tracks_face() || s.listens_to_microphone();
        gain_brow: f32 = 1.0, GAIN, |s| s.tracks_face();
        limit_yaw: f32 = 0.0, slider(0.0, 90.0, 1.0, Degrees), gains;
        limit_pitch: f32 = 0.0, slider(0.0, 60.0, 1.0, Degrees), gains;
        limit_roll: f32 = 0.0, slider(0.0, 60.0, 1.0, Degrees), gains;
        invert_yaw: bool = false, Kind::Switch, device;
        invert_pitch: bool = false, Kind::Switch, device;
        invert_roll: bool = false, Kind::Switch, device;
        invert_gaze_x: bool = false, Kind::Switch, device;
        invert_gaze_y: bool = false, Kind::Switch, device;
        invert_lean_x: bool = false, Kind::Switch, phone;
        invert_lean_y: bool = false, Kind::Switch, phone;
        invert_lean_z: bool = false, Kind::Switch, phone;
        swap_sides: bool = false, Kind::Switch, phone;
    }
    Smoothing {
        smoothing: SmoothingKind = SmoothingKind::Adaptive, SmoothingKind::KIND, always;
        smoothing_ms: f32 = 70.0, slider(0.0, 500.0, 1.0, Milliseconds), smoothed;
        blink_smoothing_ms: f32 = 18.0, slider(0.0, 200.0, 1.0, Milliseconds), smoothed;
    }
    Deformation {
        body_follow: f32 = 100.0, slider(0.0, 200.0, 1.0, Percent), |s| humanoid(s) || picture(s);
        eye_travel: f32 = 100.0, slider(0.0, 150.0, 1.0, Percent), rigged;
        sheet_follow: f32 = 100.0, slider(0.0, 150.0, 1.0, Percent), rigged;
        sheet_delay: f32 = 100.0, STRENGTH, rigged;
        hat_gain: f32 = 1.0, GAIN, hat;
    }
    Physics {
        spring_strength: f32 = 100.0, slider(0.0, 150.0, 1.0, Percent), hair;
        wind: f32 = 0.0, slider(0.0, 100.0, 1.0, Percent), hair;
        wind_around: f32 = -70.0, AROUND, hair;
        gravity: f32 = 9.8, slider(0.0, 30.0, 0.1, MetresPerSecondSquared), rigged;
        air_damping: f32 = 1.5, slider(0.0, 20.0, 0.1, PerSecond), rigged;
        pom_stiffness: f32 = 30.0, slider(0.0, 2000.0, 1.0, PerSecondSquared), pom;
        pom_range: f32 = 45.0, slider(0.0, 80.0, 1.0, Degrees), pom;
        pom_edge_start: f32 = 60.0, slider(0.0, 100.0, 1.0, Percent), pom;
    }
    Lighting {
        key_color: Color = Color([0xff, 0xf3, 0xe2]), Kind::Color, lit;
        key_strength: f32 = 62.0, STRENGTH, lit;
        key_around: f32 = -42.0, AROUND, lit;
        key_above: f32 = 32.0, ABOVE, lit;
        fill_color: Color = Color([0xd4, 0xe0, 0xff]), Kind::Color, lit;
        fill_strength: f32 = 15.0, STRENGTH, lit;
        fill_around: f32 = 55.0, AROUND, lit;
        fill_above: f32 = 0.0, ABOVE, lit;
        rim_color: Color = Color([0xe6, 0xee, 0xff]), Kind::Color, lit;
        rim_strength: f32 = 50.0, STRENGTH, lit;
        rim_around: f32 = 140.0, AROUND, lit;
        rim_above: f32 = 30.0, ABOVE, lit;
        ambient_strength: f32 = 100.0, STRENGTH, lit;
        contact_shadow: bool = false, Kind::Switch, |s| s.is_solid();
        detailed_reflections: bool = false, Kind::Switch, |s| rigged(s) && (!ghost(s) || s.show_ornaments);
    }
    Cues {
        clips_folder: String = String::new(), Kind::Folder, humanoid;
        default_expression: String = String::new(), Kind::Expression, expressive;
        expression_fade_ms: f32 = 150.0, slider(0.0, 2000.0, 10.0, Milliseconds), expressive;
        pad_expressions: bool = false, Kind::Switch, |s| something(s) && s.input != InputKind::Controller;
    } + slots: [Slot; SLOTS]
    Props {} + props: [PropSettings; PROPS]
    Output {
        width: u32 = 1080, PIXELS, always;
        height: u32 = 1080, PIXELS, always;
        quality: Quality = Quality::Medium, Quality::KIND, |s| s.is_solid();
        render_scale: f32 = 100.0, slider(25.0, 100.0, 1.0, Percent), always;
        max_fps: u32 = 0, Kind::Integer { min: 0, max: 240, unit: Plain }, always;
        handover: HandoverChoice = HandoverChoice::Auto, HandoverChoice::KIND, always;
        relay_port: u16 = 0, Kind::Integer { min: 0, max: 65535, unit: Plain }, always;
        vmc_out: String = String::new(), Kind::Text, something;
    }
}

impl Settings {
    pub fn listens_to_microphone(&self) -> bool {
        self.input == InputKind::Microphone || (!self.microphone_source.is_empty() && self.lip_sync != LipSync::Tracker)
    }

    pub fn tracks_face(&self) -> bool {
        matches!(self.input, InputKind::Phone | InputKind::Webcam)
    }

    /// Tracked here, or by the source whose relay is followed.
    pub fn has_face(&self) -> bool {
        self.tracks_face() || self.input == InputKind::Relay
    }

    pub fn uses_webcam(&self) -> bool {
        self.input == InputKind::Webcam || self.body_in_use() == BodyInput::Webcam || self.blooms_on_people()
    }

    pub fn blooms_on_people(&self) -> bool {
        self.bloom && self.avatar == AvatarKind::None
    }

    /// Only a model has a body, so no port or camera is opened for another avatar's.
    pub fn body_in_use(&self) -> BodyInput {
        if self.avatar == AvatarKind::Model { self.body_input } else { BodyInput::None }
    }

    pub fn turn_radians(&self) -> f32 {
        if self.is_solid() { self.turn.to_radians() } else { 0.0 }
    }

    /// Whether the avatar stands in three dimensions.
    pub fn is_solid(&self) -> bool {
        matches!(self.avatar, AvatarKind::Ghost | AvatarKind::Model | AvatarKind::Rectangle)
    }
}

fn rigged(settings: &Situation) -> bool {
    ghost(settings) || (settings.avatar == AvatarKind::Model && settings.abilities.has_rig)
}

fn always(_: &Situation) -> bool {
    true
}

fn something(settings: &Situation) -> bool {
    settings.avatar != AvatarKind::None
}

/// The first eight, which a pad's buttons play, and then those that are in use and one more.
fn slot(settings: &Situation) -> bool {
    let in_use = settings.slots.iter().rposition(|slot| !slot.cue.is_empty()).map_or(0, |last| last + 1);
    something(settings) && settings.index <= in_use.max(settings.abilities.expression_count).max(7)
}

fn prop(settings: &Situation) -> bool {
    something(settings) && !settings.props[settings.index].path.is_empty()
}

/// Those that are in use, and the first that is free.
fn next_prop(settings: &Situation) -> bool {
    let first_free = settings.props.iter().position(|prop| prop.path.is_empty());
    prop(settings) || (something(settings) && first_free == Some(settings.index))
}

fn tuned(settings: &Situation) -> bool {
    settings.tracks_face() && settings.tuned_part as usize == settings.index
}

fn phone(settings: &Situation) -> bool {
    settings.input == InputKind::Phone
}

fn device(settings: &Situation) -> bool {
    phone(settings) || settings.input == InputKind::Controller
}

fn manual(settings: &Situation) -> bool {
    settings.input == InputKind::Manual
}

/// A followed relay has applied its own gains already, and a microphone moves no head.
fn gains(settings: &Situation) -> bool {
    !matches!(settings.input, InputKind::Relay | InputKind::Microphone)
}

fn smoothed(settings: &Situation) -> bool {
    settings.smoothing != SmoothingKind::Off
}

fn ghost(settings: &Situation) -> bool {
    settings.avatar == AvatarKind::Ghost
}

fn humanoid(settings: &Situation) -> bool {
    settings.avatar == AvatarKind::Model && !rigged(settings)
}

fn hat(settings: &Situation) -> bool {
    rigged(settings) && (!ghost(settings) || settings.show_hat)
}

fn pom(settings: &Situation) -> bool {
    hat(settings) && (!ghost(settings) || settings.hat_style == HatStyle::Winter)
}

fn ornaments(settings: &Situation) -> bool {
    ghost(settings) && settings.show_ornaments
}

fn lit(settings: &Situation) -> bool {
    matches!(settings.avatar, AvatarKind::Ghost | AvatarKind::Model)
}

fn sketch(settings: &Situation) -> bool {
    settings.avatar == AvatarKind::Sketch
}

fn picture(settings: &Situation) -> bool {
    settings.avatar == AvatarKind::Picture
}

/// A file with layers or sprites has all that it needs in it.
fn set(settings: &Situation) -> bool {
    let has_layers = |path: std::path::PathBuf| has_extension(&path, &["psd", "psb", "ora", "save"]);
    picture(settings) && !typed_path(&settings.picture_path).is_some_and(has_layers)
}

/// With only a folder chosen, the state to start in is one of its own.
fn main_state(settings: &Situation) -> bool {
    set(settings) && (settings.picture_folder.is_empty() || !settings.picture_path.is_empty())
}

fn state(settings: &Situation) -> bool {
    set(settings) && !settings.states[settings.index].path.is_empty()
}

/// Those that are in use, and the first that is free.
fn next_state(settings: &Situation) -> bool {
    let first_free = settings.states.iter().position(|state| state.path.is_empty());
    state(settings) || (set(settings) && first_free == Some(settings.index))
}

fn hair(settings: &Situation) -> bool {
    humanoid(settings) || (picture(settings) && settings.abilities.has_swinging_layers)
}

fn expressive(settings: &Situation) -> bool {
    settings.is_solid() || (picture(settings) && settings.abilities.expression_count > 0)
}

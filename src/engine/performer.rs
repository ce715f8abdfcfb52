//! The first half of a tick: from the inputs to the pose that the avatar obeys.

use super::frame_cap::FrameCap;
use crate::base::text::Message;
use crate::input::body::BodyTracker;
use crate::input::gamepad::Gamepad;
use crate::input::microphone::Microphone;
use crate::input::status::InputStatus;
use crate::input::webcam::{FaceNotes, PEOPLE_PICTURES_PER_SECOND, PICTURES_PER_SECOND, PeopleWatcher};
use crate::input::{FaceInput, manual_pose};
use crate::pose::calibration::Calibration;
use crate::pose::idle::{Idle, Wanted};
use crate::pose::smoothing::{Arrival, Smoother};
use crate::pose::triggers::Triggers;
use crate::pose::tuning::Tuner;
use crate::pose::{Pose, Reading, Shape, mapping};
use crate::settings::{FaceLoss, InputKind, LipSync, SLOTS, Settings};
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Performer {
    pub input: FaceInput,
    body: BodyTracker,
    /// For Bloom with no avatar.
    pub people: Option<PeopleWatcher>,
    picture_cap: FrameCap,
    people_cap: FrameCap,
    /// The picture that has been asked for is also for `people`.
    is_picture_for_people: bool,
    pub microphone: Option<Arc<Microphone>>,
    /// For its expression buttons, which also work while a phone drives the face.
    pub pad: Option<Arc<Gamepad>>,
    pub is_withering: bool,
    /// From the relay. It stands until a device or a slider takes over.
    pub posted: Option<Pose>,
    /// It is replaced only when it changes.
    calibration: Arc<Calibration>,
    pub tuner: Tuner,
    triggers: Triggers,
    slot_keys: [bool; SLOTS],
    reading: Option<Reading>,
    target: Pose,
    smoother: Smoother,
    idle: Idle,
}

impl Performer {
    pub fn new(settings: &Settings) -> Self {
        let calibration = Arc::new(Calibration::parse(&settings.calibration).unwrap_or_default());
        Self {
            input: FaceInput::open(settings, &calibration),
            body: BodyTracker::open(settings),
            people: people_for(settings),
            picture_cap: FrameCap::default(),
            people_cap: FrameCap::default(),
            is_picture_for_people: false,
            microphone: None,
            pad: pad_for(settings),
            is_withering: false,
            posted: None,
            tuner: Tuner::new(&calibration.full_weights),
            calibration,
            triggers: Triggers::default(),
            slot_keys: [false; SLOTS],
            reading: None,
            target: Pose::default(),
            smoother: Smoother::default(),
            idle: Idle::new(fastrand::u64(..)),
        }
    }

    /// Motion carries on through any change of settings.
    pub fn apply(&mut self, old: &Settings, new: &Settings) {
        if FaceInput::must_reopen(old, new) {
            self.input = FaceInput::open(new, &self.calibration);
            self.posted = None;
            self.target = Pose::default();
        }
        if BodyTracker::must_reopen(old, new) {
            self.body = BodyTracker::open(new);
        }
        if old.blooms_on_people() != new.blooms_on_people() {
            self.people = people_for(new);
        }
        if manual_pose(old) != manual_pose(new) {
            self.posted = None;
        }
        self.pad = pad_for(new);
        self.is_withering &= new.bloom;
    }

    pub fn center(&mut self) {
        self.target = Pose::default();
        if let BodyTracker::Vmc(sender, _) = &self.body {
            sender.center();
        }
        match &self.input {
            FaceInput::Phone(phone) => phone.center(),
            FaceInput::Webcam(webcam) => webcam.center(),
            _ => {}
        }
    }

    pub fn calibration(&self) -> &Arc<Calibration> {
        &self.calibration
    }

    pub fn set_ranges(&mut self, full_weights: BTreeMap<String, f32>) {
        Arc::make_mut(&mut self.calibration).full_weights = full_weights;
        self.tuner = Tuner::new(&self.calibration.full_weights);
    }

    /// The input's pose after tuning, limits and gains, or `None` while there is no face.
    pub fn read(&mut self, settings: &Settings, is_humanoid: bool, elapsed_seconds: f32) -> Option<Reading> {
        if let FaceInput::Phone(phone) = &self.input
            && let centres = phone.centres()
            && *centres != self.calibration.centres
        {
            Arc::make_mut(&mut self.calibration).centres.clone_from(&centres);
        }
        if let Some(FaceNotes { centres, .. }) = self.webcam_notes()
            && *centres != self.calibration.webcam_centres
        {
            Arc::make_mut(&mut self.calibration).webcam_centres.clone_from(&centres);
        }
        let reading = self.input.read(settings)?;
        Some(self.tune(reading, settings, is_humanoid, elapsed_seconds))
    }

    pub fn tune(
        &mut self,
        mut reading: Reading,
        settings: &Settings,
        is_humanoid: bool,
        elapsed_seconds: f32,
    ) -> Reading {
        if settings.tracks_face() {
            if reading.pose.fitted.is_none()
                && let Some(learnt) = self.tuner.watch(&reading.pose.shapes, elapsed_seconds)
            {
                Arc::make_mut(&mut self.calibration).full_weights = learnt;
            }
            self.tuner.tune(&mut reading.pose, settings);
        }
        // A followed relay has applied its own.
        if settings.input != InputKind::Relay {
            reading.pose = mapping::map(&reading.pose, settings, is_humanoid);
        }
        reading
    }

    pub fn webcam_notes(&self) -> Option<FaceNotes> {
        if let FaceInput::Webcam(webcam) = &self.input { Some(webcam.notes()) } else { None }
    }

    /// Call it on every tick. The picture may take some ticks to reach [`Self::see`], which does not slow the rate.
    pub fn wants_camera_picture(&mut self, elapsed_seconds: f32) -> bool {
        let is_tracking = matches!(&self.input, FaceInput::Webcam(webcam) if webcam.watcher.wants_pictures())
            || matches!(&self.body, BodyTracker::Webcam(watcher) if watcher.wants_pictures());
        let is_due = self.picture_cap.is_due(PICTURES_PER_SECOND, elapsed_seconds);
        self.is_picture_for_people |= self.people_cap.is_due(PEOPLE_PICTURES_PER_SECOND, elapsed_seconds)
            && self.people.as_ref().is_some_and(PeopleWatcher::wants_pictures);
        is_due && (is_tracking || self.is_picture_for_people)
    }

    pub fn see(&mut self, camera_picture: image::RgbaImage) {
        let picture = Arc::new(camera_picture);
        if let FaceInput::Webcam(webcam) = &self.input {
            webcam.watcher.offer(&picture);
        }
        if let BodyTracker::Webcam(watcher) = &self.body {
            watcher.offer(&picture);
        }
        if std::mem::take(&mut self.is_picture_for_people)
            && let Some(watcher) = &self.people
        {
            watcher.offer(&picture);
        }
    }

    pub fn release_phone(&mut self) {
        if let FaceInput::Phone(phone) = &self.input {
            phone.release();
            self.target = Pose::default();
        }
        if let BodyTracker::Vmc(sender, _) = &self.body {
            sender.release();
        }
    }

    pub fn input_status(&self) -> InputStatus {
        self.input.status(self.microphone.as_deref())
    }

    pub fn body_status(&self) -> Message {
        let mut pose = self.target;
        self.body.replace_body(&mut pose);
        self.body.status(&pose)
    }

    /// `reading` is from [`Self::read`].
    pub fn step(&mut self, reading: Option<Reading>, settings: &Settings, elapsed_seconds: f32) -> Pose {
        if reading.is_some() && settings.input != InputKind::Manual {
            self.posted = None;
        }
        self.reading = self.posted.map(|pose| Reading { pose, has_blinks: false, arrival: Arrival::Local }).or(reading);
        let arrival = self.choose_target(settings);
        let mut target = self.target;
        self.body.replace_body(&mut target);
        let mut pose = self.smoother.step(&target, arrival, settings, elapsed_seconds);
        // The microphone has its own quick envelope; smoothing it again would put the lips behind the voice.
        self.add_voice(&mut pose, settings);

        pose.is_withering = self.is_withering;
        let is_idle = settings.idle_motion;
        let wanted = Wanted {
            breath: is_idle,
            sway: is_idle && arrival == Arrival::Lost,
            blinks: if self.reading.is_some_and(|reading| reading.has_blinks) { settings.auto_blink } else { is_idle },
        };
        self.idle.add_to(&mut pose, wanted, elapsed_seconds);
        mapping::keep_eye_contact(&mut pose, settings);
        pose
    }

    /// For the relay: the pose before smoothing, and the reading that it came from.
    pub fn unsmoothed(&self, settings: &Settings) -> (Pose, Option<&Reading>) {
        let mut pose = self.target;
        self.add_voice(&mut pose, settings);
        (pose, self.reading.as_ref())
    }

    fn choose_target(&mut self, settings: &Settings) -> Arrival {
        if let Some(reading) = &self.reading {
            self.target = reading.pose;
            return reading.arrival;
        }
        let holds = settings.face_loss == FaceLoss::Hold && settings.input != InputKind::Controller;
        if holds && self.target != Pose::default() {
            // A face is often lost in mid-blink, and should not be held asleep.
            self.target.shapes.set_blinks([0.0; 2]);
            return Arrival::Local;
        }
        self.target = Pose::default();
        Arrival::Lost
    }

    fn add_voice(&self, pose: &mut Pose, settings: &Settings) {
        let Some(microphone) = &self.microphone else { return };
        let is_face_tracked = self.reading.is_some() && settings.has_face();
        if !settings.listens_to_microphone() || (settings.lip_sync == LipSync::FaceLost && is_face_tracked) {
            return;
        }
        let mut heard = microphone.vowels();
        mapping::amplify(&mut heard, settings.gain_mouth);
        if matches!(settings.lip_sync, LipSync::Microphone | LipSync::FaceLost) {
            pose.shapes.range_mut(Shape::MOUTH).fill(0.0);
            pose.vowels = heard;
        } else {
            // The voice adds only what the tracked jaw leaves open, so that the two never double up.
            let room = 1.0 - pose.shapes[Shape::JawOpen];
            pose.vowels = std::array::from_fn(|vowel| pose.vowels[vowel].max(heard[vowel] * room));
        }
    }

    /// Each slot whose key has gone down or up since the last time: by a pad's button, the phone's, or a face.
    pub fn changed_slot_keys(
        &mut self,
        settings: &Settings,
        elapsed_seconds: f32,
    ) -> impl Iterator<Item = (usize, bool)> + use<> {
        let shapes = self.reading.map(|reading| reading.pose.shapes).unwrap_or_default();
        let mut keys = self.triggers.step(&shapes, settings, elapsed_seconds);
        let buttons = self.pad.as_ref().and_then(|pad| pad.state()).unwrap_or_default().expression_buttons;
        for (key, is_down) in keys.iter_mut().zip(buttons) {
            *key |= is_down;
        }
        if let FaceInput::Phone(phone) = &self.input
            && let Some(slot) = phone.pressed_slot()
        {
            keys[slot] = true;
        }
        let before = std::mem::replace(&mut self.slot_keys, keys);
        keys.into_iter().enumerate().filter(move |(slot, is_down)| before[*slot] != *is_down)
    }
}

fn pad_for(settings: &Settings) -> Option<Arc<Gamepad>> {
    (settings.pad_expressions || settings.input == InputKind::Controller).then(Gamepad::shared)
}

fn people_for(settings: &Settings) -> Option<PeopleWatcher> {
    settings.blooms_on_people().then(PeopleWatcher::for_people)
}

//! One avatar source, without OBS: settings and time in, a scene to draw out. No method here waits for anything.

pub mod command;
pub mod cue_board;
pub mod frame_cap;
pub mod performer;
pub mod status;

use crate::avatars::loader::{Avatar, Loader};
use crate::base::text::Message;
use crate::input::FaceInput;
use crate::output::relay::{RelayStatus, Server};
use crate::output::vmc_out::{self, Performance};
use crate::physics::clock::MAX_FRAME_SECONDS;
use crate::pose::{Pose, Reading};
use crate::puppet::cues::Switch;
use crate::render::GpuSource;
use crate::settings::{Abilities, InputKind, Settings, View};
use command::{AvatarCommand, Command, Commands};
use crossbeam_channel::Receiver;
use cue_board::CueBoard;
use performer::Performer;
use status::{Handover, OutputStatus, Status};

/// Of the problems with props and clips. More would fill the dialog.
const MAX_TOLD: usize = 5;

const MAX_COPIES: usize = 32;

/// Commands that may wait for the first avatar.
const MAX_HELD: usize = 64;

pub struct Engine {
    settings: Settings,
    pub performer: Performer,
    /// Kept up to date by whoever shows the frames.
    pub output: OutputStatus,
    loader: Loader,
    avatar: Option<Avatar>,
    relay: Option<Server>,
    vmc_out: Option<vmc_out::Sender>,
    cues: CueBoard,
    held: Vec<AvatarCommand>,
    copies: Vec<Commands>,
    commands: Commands,
    waiting_commands: Receiver<Command>,
    /// The hotkey has put the other view in the place of the one that is stored.
    is_view_switched: bool,
    is_editing_rig: bool,
}

impl Engine {
    pub fn new(settings: Settings, gpu: GpuSource) -> Self {
        let (commands, waiting_commands) = Commands::queue();
        let mut cues = CueBoard::default();
        cues.apply(&settings);
        Self {
            performer: Performer::new(&settings),
            output: OutputStatus::default(),
            loader: Loader::start(&settings, gpu),
            avatar: None,
            relay: relay_for(&settings, &commands),
            vmc_out: vmc_out_for(&settings),
            cues,
            held: Vec::new(),
            copies: Vec::new(),
            is_view_switched: false,
            is_editing_rig: false,
            commands,
            waiting_commands,
            settings,
        }
    }

    /// They are obeyed by the next [`Self::track`].
    pub fn commands(&self) -> Commands {
        self.commands.clone()
    }

    pub fn cues(&self) -> &CueBoard {
        &self.cues
    }

    /// Whether another program may be watching the performance.
    pub fn is_followed(&self) -> bool {
        self.relay.is_some() || self.vmc_out.is_some()
    }

    pub fn is_editing_rig(&self) -> bool {
        self.is_editing_rig
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The previous avatar, until a new one has loaded.
    pub fn avatar(&self) -> Option<&Avatar> {
        self.avatar.as_ref()
    }

    /// For the rig editor, which zooms it after [`Self::animate`].
    pub fn stage_mut(&mut self) -> Option<&mut crate::scene::Stage> {
        Some(&mut self.avatar.as_mut()?.puppet.scene.stage)
    }

    /// Of the avatar that the settings ask for. One that has not loaded can do nothing.
    pub fn abilities(&self) -> Abilities {
        match &self.avatar {
            Some(avatar) if self.loader.has_wanted() => avatar.puppet.abilities(),
            _ => Abilities::default(),
        }
    }

    pub fn is_loading(&self) -> bool {
        self.loader.is_loading()
    }

    /// Whether the status is about to change by itself: an avatar or a network is loading, or a port is being opened.
    pub fn is_busy(&self) -> bool {
        self.is_loading()
            || matches!(&self.performer.input, FaceInput::Phone(phone) if phone.is_opening())
            || matches!(&self.performer.input, FaceInput::Webcam(webcam) if webcam.watcher.is_loading())
    }

    pub fn apply(&mut self, mut settings: Settings) {
        // Choosing in the dialog the view that the hotkey has brought makes it the stored one.
        self.is_view_switched &= settings.view != self.settings.view;
        if self.is_view_switched {
            settings.view = self.settings.view;
        }
        self.performer.apply(&self.settings, &settings);
        self.loader.apply(&settings);
        if settings.relay_port != self.settings.relay_port {
            self.relay = relay_for(&settings, &self.commands);
        }
        if settings.vmc_out != self.settings.vmc_out {
            self.vmc_out = vmc_out_for(&settings);
        }
        self.cues.apply(&settings);
        if let Some(avatar) = &mut self.avatar {
            avatar.puppet.apply(&settings);
            self.cues.note(avatar);
        }
        self.settings = settings;
    }

    fn obey(&mut self, command: Command) {
        if !matches!(command, Command::EditRig(_) | Command::AddCopy(_)) {
            self.copies.retain(|copy| copy.pass_on(command.clone()));
        }
        match command {
            Command::Center => self.performer.center(),
            Command::ReleasePhone => self.performer.release_phone(),
            Command::LearnFace => self.performer.tuner.start_learning(),
            Command::SetRanges(full_weights) => self.performer.set_ranges(full_weights),
            Command::GrowOrWither => self.performer.is_withering ^= self.settings.bloom,
            Command::EditRig(Switch::Toggle) => self.is_editing_rig ^= true,
            Command::EditRig(switch) => self.is_editing_rig = switch == Switch::On,
            Command::Pose(pose) => self.performer.posted = Some(*pose),
            Command::ForAvatar(command) => self.obey_for_avatar(command),
            Command::AddCopy(copy) => self.add_copy(copy),
        }
    }

    fn obey_for_avatar(&mut self, command: AvatarCommand) {
        match &mut self.avatar {
            Some(_) if command == AvatarCommand::SwitchView => self.switch_view(),
            Some(avatar) => {
                cue_board::obey(&command, &mut avatar.puppet, &self.settings);
                self.cues.note(avatar);
            }
            None if self.held.len() < MAX_HELD && self.loader.is_loading() => self.held.push(command),
            None => {}
        }
    }

    /// The copy is first brought to where this one is.
    fn add_copy(&mut self, copy: Commands) {
        copy.pass_on(AvatarCommand::Restore((*self.cues.switched).clone()).into());
        copy.pass_on(Command::SetRanges(self.performer.calibration().full_weights.clone()));
        if let Some(avatar) = &self.avatar {
            for (name, seconds) in avatar.puppet.cues.timed() {
                copy.pass_on(
                    AvatarCommand::Cue { name: name.into(), switch: Switch::On, seconds: Some(seconds) }.into(),
                );
            }
            for slot in avatar.puppet.cues.held_slots() {
                copy.pass_on(AvatarCommand::SlotKey { slot, is_down: true }.into());
            }
        }
        if self.is_view_switched {
            copy.pass_on(AvatarCommand::SwitchView.into());
        }
        if self.performer.is_withering {
            copy.pass_on(Command::GrowOrWither);
        }
        // OBS has at most a few at a time, so the oldest are gone.
        self.copies.drain(..self.copies.len().saturating_sub(MAX_COPIES));
        self.copies.push(copy);
    }

    fn switch_view(&mut self) {
        let Some(avatar) = &mut self.avatar else { return };
        if !avatar.puppet.deformer.abilities().has_first_person_view {
            return;
        }
        self.is_view_switched ^= true;
        self.settings.view = if self.settings.view == View::Front { View::FirstPerson } else { View::Front };
        avatar.puppet.apply(&self.settings);
    }

    pub fn obey_commands(&mut self) {
        // Only those that are there now, so that a flood cannot hold the tick.
        for _ in 0..self.waiting_commands.len() {
            if let Ok(command) = self.waiting_commands.try_recv() {
                self.obey(command);
            }
        }
    }

    /// Obeys commands, reads the inputs and serves the relay. It goes on while the source is hidden.
    pub fn track(&mut self, elapsed_seconds: f32) -> Pose {
        self.obey_commands();
        // A copy reads the pad and the face by itself.
        for (slot, is_down) in self.performer.changed_slot_keys(&self.settings, usable(elapsed_seconds)) {
            self.obey_for_avatar(AvatarCommand::SlotKey { slot, is_down });
        }
        if self.is_editing_rig && !self.is_loading() {
            self.is_editing_rig =
                self.avatar.as_ref().is_some_and(|avatar| avatar.puppet.deformer.abilities().has_boxes);
        }
        let is_humanoid = self.avatar.as_ref().is_some_and(|avatar| avatar.puppet.deformer.abilities().is_humanoid);
        let reading = self.performer.read(&self.settings, is_humanoid, usable(elapsed_seconds));
        self.track_reading(reading, elapsed_seconds)
    }

    /// As [`Self::track`], with the input's reading given.
    pub fn track_reading(&mut self, reading: Option<Reading>, elapsed_seconds: f32) -> Pose {
        let pose = self.performer.step(reading, &self.settings, usable(elapsed_seconds));
        if let Some(relay) = &self.relay {
            let (unsmoothed, reading) = self.performer.unsmoothed(&self.settings);
            let is_device = self.settings.input != InputKind::Manual && self.performer.posted.is_none();
            let Status { input, face_model, problems, output } = self.status();
            let is_texture_shared = output.handover == Handover::Shared;
            let status =
                RelayStatus { input, face_model, problems, is_texture_shared, frames_drawn: output.frames_drawn };
            relay.publish(unsmoothed, reading, is_device && reading.is_some(), status, &self.cues.listed);
        }
        if self.is_mirrored() { pose.mirrored() } else { pose }
    }

    /// Through its own eyes, the avatar's left hand must be the performer's.
    fn is_mirrored(&self) -> bool {
        self.settings.mirror && !self.avatar.as_ref().is_some_and(|avatar| avatar.puppet.scene.stage.is_first_person)
    }

    /// Takes in an avatar that has finished loading, and says whether there was one.
    pub fn swap_avatar(&mut self) -> bool {
        let swapped = self.loader.swap_into(&mut self.avatar);
        if swapped && let Some(avatar) = &mut self.avatar {
            avatar.puppet.apply(&self.settings);
            self.cues.dress(avatar);
            self.cues.note(avatar);
            for command in std::mem::take(&mut self.held) {
                self.obey_for_avatar(command);
            }
        }
        swapped
    }

    /// Deforms the avatar and runs its physics.
    pub fn animate(&mut self, pose: &Pose, elapsed_seconds: f32) {
        let is_mirrored = self.is_mirrored();
        if let Some(avatar) = &mut self.avatar {
            if let Some(watcher) = &self.performer.people {
                avatar.puppet.bloom.people = watcher.people();
            }
            avatar.puppet.step(pose, &self.settings, usable(elapsed_seconds));
            self.cues.note(avatar);
            if let Some(sender) = &self.vmc_out {
                sender.offer(Performance::of(&avatar.puppet, is_mirrored));
            }
        }
    }

    /// In place of [`Self::animate`], while the source is hidden.
    pub fn pass_time(&mut self, pose: &Pose, elapsed_seconds: f32) {
        if self.vmc_out.is_some() {
            self.animate(pose, elapsed_seconds);
        } else if let Some(avatar) = &mut self.avatar {
            avatar.puppet.pass_time(&self.settings, usable(elapsed_seconds));
            self.cues.note(avatar);
        }
    }

    pub fn status(&self) -> Status {
        let of_outputs =
            [self.relay.as_ref().and_then(Server::problem), self.vmc_out.as_ref().and_then(vmc_out::Sender::problem)];
        let of_extras = self.avatar.iter().flat_map(|avatar| avatar.problems.iter().take(MAX_TOLD).cloned());
        let own = self.loader.problem().into_iter().chain(of_extras).chain(of_outputs.into_iter().flatten());
        let webcam = self.performer.webcam_notes().unwrap_or_default();
        Status {
            input: self.performer.input_status(),
            face_model: webcam.model,
            problems: own.chain(webcam.problem).chain(self.output.problems.clone()).collect(),
            output: self.output.clone(),
        }
    }

    /// Which body and bones were found, or why none, for an avatar that has use for them.
    pub fn body_status(&self) -> Vec<Message> {
        let mut lines = Vec::new();
        if let Some(avatar) = &self.avatar
            && let Some(bones) = avatar.puppet.deformer.bones_status()
        {
            lines.extend([bones, self.performer.body_status()]);
        }
        if let Some(watcher) = &self.performer.people {
            let count = watcher.people().people.iter().flatten().count();
            lines.push(watcher.problem().unwrap_or(Message::new("status.people").with("count", count)));
        }
        lines
    }
}

/// A stall or a jump of the clock counts as one slow frame.
fn usable(elapsed_seconds: f32) -> f32 {
    if elapsed_seconds > 0.0 { elapsed_seconds.min(2.5 * MAX_FRAME_SECONDS) } else { 0.0 }
}

fn relay_for(settings: &Settings, commands: &Commands) -> Option<Server> {
    let commands = commands.clone();
    let deliver = move |post| commands.post(post).is_ok();
    (settings.relay_port != 0).then(|| Server::start(settings.relay_port, Box::new(deliver)))
}

fn vmc_out_for(settings: &Settings) -> Option<vmc_out::Sender> {
    (!settings.vmc_out.trim().is_empty()).then(|| vmc_out::Sender::start(&settings.vmc_out))
}

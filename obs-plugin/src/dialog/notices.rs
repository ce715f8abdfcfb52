//! The dialog's lines of text about how things stand.

use crate::obs::locale::say;
use crate::obs::properties::{Properties, Tone};
use crate::obs::{is_putting_out, may_wait};
use crate::source::Snapshot;
use ceetuber::base::text::Message;
use ceetuber::input::status::where_to_send;
use ceetuber::model::character::Credit;
use ceetuber::settings::{AvatarKind, InputKind, Settings};

pub fn refresh(dialog: &Properties, snapshot: &Snapshot, settings: &Settings) {
    let show = |key: &str, messages: &[Message], tone| {
        dialog.find(key).set_lines(&messages.iter().map(say).collect::<Vec<_>>(), tone);
    };
    show("problems", &problems(snapshot), Tone::Error);
    show("status", &status(snapshot, settings), Tone::Plain);
    show("learning", snapshot.is_learning.then(|| Message::new("status.learning")).as_slice(), Tone::Plain);
    show("range_seen", snapshot.range_seen.as_slice(), Tone::Plain);
    show("credit", snapshot.avatar.credit.as_ref().map(credit).as_slice(), Tone::Plain);
    show("rig_advice", &rig_advice(snapshot), Tone::Plain);
}

fn problems(snapshot: &Snapshot) -> Vec<Message> {
    let mut problems = snapshot.status.problems.clone();
    if snapshot.status.input.is_error() {
        problems.push(snapshot.status.input.message());
    }
    problems
}

fn status(snapshot: &Snapshot, settings: &Settings) -> Vec<Message> {
    let mut lines = Vec::new();
    // The system may take a while over its addresses, and nobody reads a dialog that the graphics thread builds.
    if settings.input == InputKind::Phone && may_wait() {
        lines.push(where_to_send(settings.port));
    }
    if !snapshot.status.input.is_error() {
        lines.push(snapshot.status.input.message());
    }
    lines.extend(snapshot.status.face_model.map(|model| model.message()));
    // The face and the hands may both be waiting for the camera.
    lines.extend(snapshot.body.iter().filter(|line| **line != snapshot.status.input.message()).cloned());
    if settings.avatar == AvatarKind::None && !settings.bloom {
        lines.push(Message::new("status.nothing_shown"));
    }
    if snapshot.is_loading {
        lines.push(Message::new("status.loading"));
    }
    lines
}

fn credit(credit: &Credit) -> Message {
    let message = Message::new(if credit.author.is_empty() { "status.copyright" } else { "status.credit" });
    message.with("title", &credit.title).with("author", &credit.author).with("licence", &credit.licence)
}

fn rig_advice(snapshot: &Snapshot) -> Vec<Message> {
    let mut advice = Vec::new();
    if snapshot.avatar.picture.as_ref().is_some_and(|facts| facts.wants_boxes) {
        advice.push(Message::new("status.rig_guessed"));
    }
    if snapshot.is_editing_rig {
        advice.push(Message::new("status.editing"));
        if is_putting_out() {
            advice.push(Message::new("status.editing_on_air"));
        }
    }
    advice
}

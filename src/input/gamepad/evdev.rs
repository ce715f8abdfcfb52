//! Linux pads, through gilrs.

use super::{PadState, Polled};
use gilrs::{Axis, Button, Gilrs, GilrsBuilder};
use glam::Vec2;
use parking_lot::Mutex;
use std::sync::LazyLock;

/// One for the process: each instance starts a hot-plug thread that never ends.
static GILRS: LazyLock<Result<Mutex<Gilrs>, String>> = LazyLock::new(|| {
    // Its dead zones would add to ours. Force feedback would start another thread.
    let builder = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false);
    builder.build().map(Mutex::new).map_err(|error| error.to_string())
});

pub fn poller() -> impl FnMut() -> Polled + Send {
    || {
        let mut gilrs = GILRS.as_ref()?.lock();
        while gilrs.next_event().is_some() {}
        Ok(gilrs.gamepads().next().map(|(_, pad)| state(&pad)))
    }
}

fn state(pad: &gilrs::Gamepad) -> PadState {
    let stick = |x, y| Vec2::new(pad.value(x), pad.value(y));
    let pulled = |trigger| pad.button_data(trigger).map_or(0.0, |data| data.value());
    // Pads report their D-pad either as buttons or as two axes.
    let dpad = stick(Axis::DPadX, Axis::DPadY);
    PadState {
        sticks: [stick(Axis::LeftStickX, Axis::LeftStickY), stick(Axis::RightStickX, Axis::RightStickY)],
        triggers: [Button::LeftTrigger2, Button::RightTrigger2].map(pulled),
        shoulders: [Button::LeftTrigger, Button::RightTrigger].map(|button| pad.is_pressed(button)),
        expression_buttons: [
            (Button::South, 0.0),
            (Button::East, 0.0),
            (Button::West, 0.0),
            (Button::North, 0.0),
            (Button::DPadUp, dpad.y),
            (Button::DPadRight, dpad.x),
            (Button::DPadDown, -dpad.y),
            (Button::DPadLeft, -dpad.x),
        ]
        .map(|(button, axis)| pad.is_pressed(button) || axis > 0.5),
    }
}

//! What hotkeys and buttons do.

use ceetuber::engine::Engine;
use ceetuber::pose::EXPRESSION_SLOTS;
use ceetuber::text::Message;

#[derive(Clone, Copy)]
pub enum Action {
    Center,
    ReleasePhone,
    SwitchView,
    GrowOrWither,
    Expression(usize),
}

/// Always all of them: OBS drops the binding of a hotkey that is not registered when it saves.
pub fn hotkeys() -> impl Iterator<Item = (String, Message, Action)> {
    let fixed = [
        ("center", Action::Center),
        ("release_phone", Action::ReleasePhone),
        ("switch_view", Action::SwitchView),
        ("grow_or_wither", Action::GrowOrWither),
    ];
    let expression = |slot| {
        (
            format!("ceetuber.expression.{}", slot + 1),
            Message::new("hotkey.expression").with("slot", slot + 1),
            Action::Expression(slot),
        )
    };
    fixed
        .into_iter()
        .map(|(key, action)| (format!("ceetuber.{key}"), Message::new(key), action))
        .chain((0..EXPRESSION_SLOTS).map(expression))
}

impl Action {
    pub fn apply(self, engine: &mut Engine, pressed: bool) {
        match self {
            Self::Center if pressed => engine.performer.center(),
            Self::ReleasePhone if pressed => engine.performer.release_phone(),
            Self::SwitchView if pressed => engine.switch_view(),
            Self::GrowOrWither if pressed => engine.grow_or_wither(),
            Self::Expression(slot) => engine.expression_key(slot, pressed),
            _ => {}
        }
    }
}

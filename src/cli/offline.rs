//! The engine and a renderer without OBS, and without a port or a pad that OBS may be using.

use anyhow::Context;
use ceetuber::engine::Engine;
use ceetuber::output::relay::routes::Post;
use ceetuber::output::requests::Request;
use ceetuber::render::{Gpu, Renderer};
use ceetuber::scene::Scene;
use ceetuber::settings::{BodyInput, InputKind, Settings};
use std::time::Duration;

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;

pub fn without_devices(settings: Settings) -> Settings {
    Settings {
        input: InputKind::Manual,
        body_input: BodyInput::None,
        relay_port: 0,
        pad_expressions: false,
        vmc_out: String::new(),
        ..settings
    }
}

/// Waits for the avatar to load.
pub fn start(settings: Settings) -> anyhow::Result<(Engine, Renderer)> {
    let mut engine = Engine::new(without_devices(settings), Gpu::shared);
    while engine.is_loading() && !engine.swap_avatar() {
        std::thread::sleep(Duration::from_millis(1));
    }
    let Some(avatar) = engine.avatar() else {
        anyhow::bail!("{}", engine.status().problems.first().context("the avatar did not load")?);
    };
    for problem in &avatar.problems {
        crate::terminal::complain(problem);
    }
    let renderer = Renderer::new(avatar.cast.clone(), &avatar.puppet.scene)?;
    Ok((engine, renderer))
}

pub fn scene(engine: &Engine) -> anyhow::Result<&Scene> {
    Ok(&engine.avatar().context("the avatar is gone")?.puppet.scene)
}

/// As a bot would ask it.
pub fn ask(engine: &Engine, request: Request) -> anyhow::Result<()> {
    request.check(&engine.cues().listed)?;
    Ok(engine.commands().post(Post::Request(request))?)
}

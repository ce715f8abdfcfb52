//! `ceetuber doctor`

use crate::offline;
use crate::record::Listening;
use anyhow::{Context, ensure};
use ceetuber::render::readback::snapshot;
use ceetuber::settings::Settings;
use ceetuber::status::{InputState, where_to_send};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    listening: Listening,
}

pub fn run(Options { listening }: &Options) -> anyhow::Result<()> {
    let mut problems = 0;
    let mut report = |topic: &str, result: anyhow::Result<String>| {
        problems += usize::from(result.is_err());
        crate::say(match result {
            Ok(finding) => format!("ok       {topic}: {finding}"),
            Err(problem) => format!("PROBLEM  {topic}: {problem:#}"),
        });
    };
    report("GPU", check_gpu());
    report("Install", check_install());

    crate::say(format_args!(
        "         {} Listening for {} s.",
        where_to_send(listening.port),
        listening.seconds.as_secs_f32()
    ));
    let status = listening.watch(&listening.open()?, || {});
    let message = status.message().to_string();
    match status.state {
        InputState::PortInUse { .. } => {
            report(
                "Port",
                Err(anyhow::anyhow!("{message} If that program is OBS, the source's dialog shows what arrives.")),
            );
        }
        InputState::CannotListen { .. } => report("Port", Err(anyhow::anyhow!(message))),
        _ => {
            report("Port", Ok(format!("UDP {} is free", listening.port)));
            report("Packets", if status.code() == "live" { Ok(message) } else { Err(anyhow::anyhow!(message)) });
        }
    }
    ensure!(problems == 0, "{problems} of the checks found a problem");
    Ok(())
}

fn check_gpu() -> anyhow::Result<String> {
    let (engine, mut renderer) = offline::start(Settings { width: 128, height: 128, ..Settings::default() })?;
    let image = snapshot(&mut renderer, offline::scene(&engine)?)?;
    let info = renderer.model.gpu.adapter.get_info();
    ensure!(image.pixels().any(|pixel| pixel[3] == 255), "{} drew an empty picture; update its driver", info.name);
    let warning = if info.device_type == wgpu::DeviceType::Cpu {
        "; it is a software driver, so expect it to be slow"
    } else {
        ""
    };
    Ok(format!("{} ({}) drew the ghost{warning}", info.name, info.backend))
}

fn check_install() -> anyhow::Result<String> {
    let folders = plugin_folders();
    let library = format!("ceetuber/bin/64bit/ceetuber.{}", std::env::consts::DLL_EXTENSION);
    let usual = folders.first().context("OBS's plugin folder is unknown, as the environment names no home")?;
    let found = folders.iter().find(|folder| folder.join(&library).is_file());
    let plugin = found
        .with_context(|| format!("not found; put the package's ceetuber folder in {}", usual.display()))?
        .join("ceetuber");
    ensure!(
        plugin.join("data/locale/en-US.ini").is_file(),
        "{} lacks its data folder; copy the whole package again",
        plugin.display()
    );
    Ok(plugin.display().to_string())
}

/// Where OBS looks for a user's plugins, the usual place first.
fn plugin_folders() -> Vec<PathBuf> {
    let under =
        |variable, path| std::env::var_os(variable).filter(|it| !it.is_empty()).map(|it| PathBuf::from(it).join(path));
    let bases = if cfg!(windows) {
        [under("ProgramData", ""), None]
    } else {
        [
            under("XDG_CONFIG_HOME", "").or(under("HOME", ".config")),
            under("HOME", ".var/app/com.obsproject.Studio/config"),
        ]
    };
    bases.into_iter().flatten().map(|base| base.join("obs-studio").join("plugins")).collect()
}

//! The `ceetuber` command.

mod bench;
mod doctor;
mod firewall;
mod inspect;
mod install;
mod offline;
mod record;
mod render;
mod rig;
mod send;
mod terminal;
mod track;

use ceetuber::settings::{Settings, preset};
use clap::{Args, Parser, Subcommand};
use std::process::ExitCode;
use terminal::{complain, say, say_lines};

/// All that the subcommands read from the data folder. None of them tracks whole people, so those models are left out.
static BUILT_IN: ceetuber::base::files::BuiltIn = &[
    ("examples/fox/fox.png", include_bytes!("../../data/examples/fox/fox.png")),
    ("models/drawn_face_finder.tflite", include_bytes!("../../data/models/drawn_face_finder.tflite")),
    ("models/drawn_face_parser.tflite", include_bytes!("../../data/models/drawn_face_parser.tflite")),
    ("examples/fox/fox.rig.json", include_bytes!("../../data/examples/fox/fox.rig.json")),
    ("models/face_detection.tflite", include_bytes!("../../data/models/face_detection.tflite")),
    ("models/face_landmark.tflite", include_bytes!("../../data/models/face_landmark.tflite")),
    ("models/hand_landmark.tflite", include_bytes!("../../data/models/hand_landmark.tflite")),
    ("models/palm_detection.tflite", include_bytes!("../../data/models/palm_detection.tflite")),
];

#[derive(Parser)]
#[command(name = "ceetuber", version, about = "Tools for the Ceetuber Avatar source in OBS Studio")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Put the plugin where OBS finds it, or upgrade it; run it from the extracted package
    Install(install::Options),
    /// Remove the plugin's files, and nothing else
    Uninstall(install::Options),
    /// Draw the avatar into a PNG file with a transparent background
    Render(render::Options),
    /// Act as a phone: send a simulated performance, or replay a capture
    Send(send::Options),
    /// Save what a tracker sends, for `send` to replay
    Record(record::Options),
    /// Run the webcam tracker on a folder of pictures, and print a line of JSON for each
    Track(track::Options),
    /// Check the GPU, the installed plugin, the firewall, the port and incoming packets
    Doctor(doctor::Options),
    /// Print what a model or a drawing holds, what drives it, what is ignored and what makes it heavy
    Inspect(inspect::Options),
    /// Find the eyes and the mouth in a picture, and print them as a rig file
    Rig(rig::Options),
    /// Time the simulation and the drawing, and print the figures as JSON
    Bench(bench::Options),
    /// List every setting, with its range and default
    Settings,
}

#[derive(Args)]
struct SettingOptions {
    /// Start from a preset file
    #[arg(long, value_name = "FILE")]
    preset: Option<std::path::PathBuf>,
    /// Change a setting; `ceetuber settings` lists them
    #[arg(long = "set", value_name = "KEY=VALUE", num_args = 1..)]
    assignments: Vec<String>,
}

impl SettingOptions {
    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = Settings::default();
        if let Some(path) = &self.preset {
            let (imported, skipped) = preset::import(&settings, path, &preset::ThisPc::default())?;
            settings = imported;
            for problem in skipped {
                complain(format_args!("passed over in the preset: {problem}"));
            }
        }
        for assignment in &self.assignments {
            let Some((key, value)) = assignment.split_once('=') else {
                anyhow::bail!("--set takes KEY=VALUE, not {assignment:?}")
            };
            settings.set(key.trim(), &value.into())?;
        }
        Ok(settings)
    }
}

/// The value of a `--seconds` option.
fn duration(seconds: &str) -> anyhow::Result<std::time::Duration> {
    Ok(std::time::Duration::try_from_secs_f64(seconds.parse()?)?.min(std::time::Duration::from_secs(1 << 30)))
}

fn main() -> ExitCode {
    ceetuber::base::files::set_built_in(BUILT_IN);
    let result = match Cli::parse().command {
        Command::Install(options) => install::install(&options),
        Command::Uninstall(options) => install::uninstall(&options),
        Command::Render(options) => render::run(&options),
        Command::Send(options) => send::run(&options),
        Command::Record(options) => record::run(&options),
        Command::Track(options) => track::run(&options),
        Command::Doctor(options) => doctor::run(&options),
        Command::Inspect(options) => inspect::run(&options),
        Command::Rig(options) => rig::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Settings => {
            say_lines(ceetuber::settings::manual_page::markdown().trim_end());
            Ok(())
        }
    };
    ceetuber::base::worker::join_all();
    let Err(error) = result else { return ExitCode::SUCCESS };
    // The engine's errors spell their causes out, so a cause is added only if it is news.
    let explain = |text: String, cause: String| if text.contains(&cause) { text } else { format!("{text}: {cause}") };
    complain(error.chain().map(ToString::to_string).fold("ceetuber".into(), explain));
    ExitCode::FAILURE
}

//! `ceetuber rig`

use crate::terminal::{complain, say_lines};
use anyhow::Context;
use ceetuber::avatars::picture::rig::{SURE_ENOUGH, Sureness};
use ceetuber::avatars::picture::{Drawing, Portrait};

#[derive(clap::Args)]
pub struct Options {
    /// A drawing or a photo of a face, flat or with layers
    picture: std::path::PathBuf,
}

pub fn run(Options { picture }: &Options) -> anyhow::Result<()> {
    let (_, puppet) =
        Drawing::of_file(picture).load_with(None).with_context(|| format!("cannot use {}", picture.display()))?;
    let portrait = puppet.deformer_as::<Portrait>().context("it is no picture")?;
    let percent = |share: f32| (100.0 * share).floor();
    match portrait.facts.sureness {
        Sureness::Given => complain("The face is where its layers are."),
        Sureness::Found(confidence) if confidence >= SURE_ENOUGH => {
            complain(format_args!("Confidence: {} %", percent(confidence)))
        }
        Sureness::Found(confidence) => anyhow::bail!(
            "unsure where the eyes and the mouth are in {} (confidence {} %, and {} % is needed); click them in OBS's Interact window",
            picture.display(),
            percent(confidence),
            percent(SURE_ENOUGH)
        ),
        Sureness::NotSought => anyhow::bail!("{} moves as its own file says, and takes no rig", picture.display()),
    }
    say_lines(portrait.layout.boxes.text()?.trim_end());
    Ok(())
}

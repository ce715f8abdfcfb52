//! `ceetuber inspect`

mod model;
mod picture;

use crate::say;
use anyhow::Context;
use ceetuber::avatars::Recipe;
use ceetuber::avatars::file::ModelFile;
use ceetuber::avatars::picture::Drawing;

#[derive(clap::Args)]
pub struct Options {
    /// A VRM or glTF model, a picture, a file with layers, or a folder of pictures
    file: std::path::PathBuf,
}

/// Each with its label.
type Rows = Vec<(&'static str, String)>;

/// Each with its title.
type Sections = Vec<(&'static str, Rows)>;

pub fn run(Options { file }: &Options) -> anyhow::Result<()> {
    let sections = if Drawing::takes(file) {
        let drawing = Drawing::of_file(file);
        drawing.load().map(|(_, puppet)| picture::sections(&drawing, &puppet))
    } else {
        ModelFile(file.clone()).load().map(|(model, puppet)| model::sections(&model, &puppet))
    };
    for (title, rows) in
        sections.map_err(anyhow::Error::from_boxed).with_context(|| format!("cannot use {}", file.display()))?
    {
        say(title);
        for (label, text) in &rows {
            say(format_args!("  {label:<15}{text}"));
        }
        if rows.is_empty() {
            say("  nothing");
        }
    }
    Ok(())
}

fn listed(names: Vec<&str>) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

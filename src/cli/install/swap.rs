//! Replaces a set of files, all or none.
//!
//! An old file is moved aside and never written over. A running OBS thus keeps the library that it loaded, and Windows,
//! which locks that library against writing and removal, still lets it be moved.

use anyhow::Context;
use std::path::{Path, PathBuf};

const LEFTOVER: &str = "ceetuber-leftover";

#[derive(Default)]
pub struct Swap(Vec<Change>);

struct Change {
    staged: PathBuf,
    path: PathBuf,
    aside: PathBuf,
    keeps_old: bool,
}

impl Swap {
    /// Copies `from` to beside `to`.
    pub fn stage(&mut self, from: &Path, to: &Path, keeps_old: bool) -> anyhow::Result<()> {
        let leftover = || to.with_added_extension(format!("{:08x}.{LEFTOVER}", fastrand::u32(..)));
        let mut copies = (1..).map(|number| to.with_added_extension(format!("yours-{number}")));
        let aside = copies.find(|copy| !copy.exists()).filter(|_| keeps_old).unwrap_or_else(leftover);
        let staged = leftover();
        self.0.push(Change { staged: staged.clone(), path: to.into(), aside, keeps_old });
        let copied = std::fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| std::fs::copy(from, &staged));
        copied.map(drop).with_context(|| failure(to))
    }

    /// Returns where the old files that are kept now lie.
    pub fn commit(self) -> anyhow::Result<Vec<PathBuf>> {
        let mut moves = Vec::new();
        for Change { staged, path, aside, .. } in &self.0 {
            moves.extend(path.exists().then_some((path, aside, path)).into_iter().chain([(staged, path, path)]));
        }
        for (done, (from, to, path)) in moves.iter().enumerate() {
            if let Err(cause) = std::fs::rename(from, to) {
                moves[..done].iter().rev().for_each(|(from, to, _)| drop(std::fs::rename(to, from)));
                return Err(cause).with_context(|| failure(path));
            }
        }
        Ok(self.0.iter().filter(|change| change.keeps_old).map(|change| change.aside.clone()).collect())
    }
}

impl Drop for Swap {
    fn drop(&mut self) {
        // An old file that could not be put back is the only copy there is.
        let is_settled = |change: &&Change| change.path.exists() || !change.aside.exists();
        self.0.iter().filter(is_settled).for_each(|change| remove_leftovers(&change.path));
    }
}

fn failure(path: &Path) -> String {
    let advice =
        if cfg!(windows) { "close OBS, or run this as administrator" } else { "check its folder's permissions" };
    format!("cannot write {} ({advice})", path.display())
}

/// One that OBS still has locked stays until the next time.
pub fn remove_leftovers(path: &Path) {
    let neighbours = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    for neighbour in neighbours.map(|entry| entry.path()) {
        if neighbour.extension().is_some_and(|it| it == LEFTOVER)
            && neighbour.with_extension("").with_extension("") == path
        {
            std::fs::remove_file(neighbour).ok();
        }
    }
}

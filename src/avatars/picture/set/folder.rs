//! Sorts the pictures in a folder into states, by the names that PNGTuber sets usually have.

use super::State;
use crate::avatars::picture::PictureError;
use crate::avatars::picture::error::FRAMES;
use crate::avatars::picture::files::PICTURE_EXTENSIONS;
use crate::avatars::picture::words::{Word, tokens, words_of_token};
use crate::base::files::{FileError, has_extension};
use std::path::{Path, PathBuf};

/// What a file's name says.
#[derive(Debug, Default, PartialEq)]
pub struct Named {
    /// The words that are left.
    pub state: Vec<String>,
    /// As the places of [`State::pictures`]. `None` if the name does not say.
    pub variation: Option<usize>,
    pub is_usual: bool,
}

/// As `happy_talking`, `eyes closed mouth open`, `OpenMouth` or `目閉じ口開け`.
pub fn read_name(stem: &str) -> Named {
    let mut named = Named::default();
    let mut words = Vec::new();
    for token in tokens(stem).iter().flat_map(|token| split_ending(token)) {
        use Word::*;
        let own = words_of_token(&token);
        let is_about_variation =
            |word: &Word| matches!(word, Eye | Mouth | Open | Shut | Talk | Silent | Blink | Usual | Not);
        if !own.is_empty() && own.iter().all(is_about_variation) && (token.is_ascii() || starts_with_word(&token)) {
            words.extend(own);
        } else {
            named.state.push(token);
        }
    }
    named.is_usual = words.contains(&Word::Usual);
    let is_how = |word: &&Word| matches!(word, Word::Open | Word::Shut);
    let is_part = |word: &&Word| matches!(word, Word::Eye | Word::Mouth);
    let mut parts: Vec<_> = words.iter().filter(is_part).collect();
    // A bare "open" is the mouth, as in `open_blink`, and a second one is the eyes.
    if parts.is_empty() {
        parts = vec![&Word::Mouth, &Word::Eye];
    } else if words.iter().filter(is_how).count() > parts.len() {
        let other = if *parts[0] == Word::Eye { &Word::Mouth } else { &Word::Eye };
        let comes_first = words.iter().take_while(|word| !is_part(word)).filter(is_how).count() == 2
            || (words.first().is_some_and(|word| is_how(&word)) && words.last().is_some_and(|word| is_how(&word)));
        parts.insert(usize::from(!comes_first), other);
    }
    let said: Vec<_> = parts.into_iter().zip(words.iter().filter(is_how)).collect();
    let has = |wanted: Word| (0..words.len()).any(|at| words[at] == wanted && !words[..at].ends_with(&[Word::Not]));
    let talks = has(Word::Talk) || said.contains(&(&Word::Mouth, &Word::Open));
    let blinks = has(Word::Blink) || said.contains(&(&Word::Eye, &Word::Shut));
    named.variation = (!words.is_empty()).then_some(usize::from(talks) + 2 * usize::from(blinks));
    named
}

/// Japanese has no space in `笑顔口開け`.
fn split_ending(token: &str) -> Vec<String> {
    let starts = [
        "口開",
        "口閉",
        "口あ",
        "口と",
        "口パク",
        "目開",
        "目閉",
        "目あ",
        "目と",
        "目パチ",
        "まばたき",
        "瞬き",
        "通常",
    ];
    let (state, ending) = token.split_at(starts.iter().filter_map(|start| token.find(start)).min().unwrap_or(0));
    [state, ending].into_iter().filter(|part| !part.is_empty()).map(Into::into).collect()
}

fn starts_with_word(token: &str) -> bool {
    let rest: String = token.chars().skip(1).collect();
    words_of_token(&rest) != words_of_token(token)
}

/// Sorted by name, with those of the folders within it, which count as part of their names.
fn pictures_in(folder: &Path) -> Result<Vec<(PathBuf, String)>, PictureError> {
    let entries = |folder: &Path| {
        let entries = folder.read_dir().map_err(|cause| FileError::Read { path: folder.into(), cause })?;
        // macOS leaves a hidden `._` file beside each on other systems' disks.
        let paths =
            entries.filter_map(Result::ok).filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        Ok::<Vec<_>, FileError>(paths.map(|entry| entry.path()).collect())
    };
    let mut paths = entries(folder)?;
    for inner in paths.clone().iter().filter(|path| path.is_dir()) {
        paths.extend(entries(inner).unwrap_or_default());
    }
    paths.retain(|path| has_extension(path, &PICTURE_EXTENSIONS));
    FRAMES.check(paths.len())?;
    paths.sort();
    let name =
        |path: &Path| path.strip_prefix(folder).unwrap_or(path).with_extension("").to_string_lossy().into_owned();
    Ok(paths.into_iter().map(|path| (path.clone(), name(&path))).collect())
}

/// Names that differ only in a last number from 0 or from 1 are the variations in their usual order.
fn read_numbers(names: &mut [Named]) {
    let number = |named: &Named| Some((named.state.last()?.parse::<usize>().ok()?, named.state.len() - 1));
    for at in 0..names.len() {
        let (None, Some((_, length))) = (names[at].variation, number(&names[at])) else { continue };
        let stem = names[at].state[..length].to_vec();
        let is_kin = |named: &Named| {
            named.variation.is_none() && number(named).is_some() && named.state[..named.state.len() - 1] == stem
        };
        let mut kin: Vec<_> = names.iter_mut().filter(|named| is_kin(named)).collect();
        kin.sort_by_key(|named| number(named));
        let first = number(kin[0]).map_or(0, |(first, _)| first);
        let is_in_a_row = (first..).zip(&kin).all(|(wanted, named)| number(named) == Some((wanted, length)));
        if first <= 1 && is_in_a_row && (2..=4).contains(&kin.len()) {
            for (variation, named) in kin.into_iter().enumerate() {
                named.state.pop();
                named.variation = Some(variation);
            }
        }
    }
}

/// The one to start in comes first.
pub fn states_in(folder: &Path) -> Result<Vec<State>, PictureError> {
    let pictures = pictures_in(folder)?;
    let mut names: Vec<_> = pictures.iter().map(|(_, name)| read_name(name)).collect();
    read_numbers(&mut names);
    // The character's own name is in all of them.
    while names.iter().all(|named| !named.state.is_empty() && named.state[0].eq_ignore_ascii_case(&names[0].state[0])) {
        if names.is_empty() {
            return Err(PictureError::EmptyFolder(folder.into()));
        }
        for named in &mut names {
            named.state.remove(0);
        }
    }
    let mut states: Vec<(State, bool)> = Vec::new();
    for ((path, _), named) in pictures.into_iter().zip(names) {
        let (name, variation) = (named.state.join(" "), named.variation.unwrap_or(0));
        let has_room =
            |(state, _): &(State, bool)| state.name.eq_ignore_ascii_case(&name) && state.pictures[variation].is_none();
        let place = states.iter().position(has_room).unwrap_or(states.len());
        if place == states.len() {
            states.push((State { name, pictures: Default::default() }, false));
        }
        states[place].0.pictures[variation] = Some(path);
        states[place].1 |= named.is_usual;
    }
    let rank = |(state, is_usual): &(State, bool)| {
        (!state.name.is_empty(), !is_usual, state.pictures.iter().filter(|path| path.is_none()).count())
    };
    if let Some(first) = (0..states.len()).min_by_key(|at| rank(&states[*at])) {
        states[..=first].rotate_right(1);
    }
    Ok(states.into_iter().map(|(state, _)| state).collect())
}

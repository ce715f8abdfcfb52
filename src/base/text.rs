//! Words for users: a locale key with its arguments, put into a language only when shown.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

/// The English words by key.
pub static ENGLISH: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let entries = include_str!("../../locale/en-US.ini").lines().filter_map(|line| line.split_once('='));
    entries.map(|(key, words)| (key, words.trim_matches('"'))).collect()
});

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub key: Cow<'static, str>,
    arguments: Vec<(&'static str, String)>,
}

impl Message {
    pub fn new(key: impl Into<Cow<'static, str>>) -> Self {
        Self { key: key.into(), arguments: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.arguments.push((name, value.to_string()));
        self
    }

    /// Fills each `{name}` of `template`. One pass, so braces in an argument stay text.
    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            filled.extend(self.arguments.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str()));
            filled += rest;
        }
        filled
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.fill(ENGLISH.get(&*self.key).copied().unwrap_or(&self.key)))
    }
}

/// The candidate most like a mistyped name.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> &'a str {
    let fold = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let typed = fold(typed);
    candidates.min_by_key(|name| strsim::osa_distance(&typed, &fold(name))).unwrap_or_default()
}

/// Whether two names differ only in capitals, in spaces round them, or in the full-width letters of Japanese keyboards.
pub fn are_alike(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// A full-width letter as the usual one.
pub fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from(b'!' + (u32::from(letter) - u32::from('！')) as u8),
        _ => letter,
    }
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.trim().chars().map(narrow).flat_map(char::to_lowercase)
}

//! Keeps hold of another OBS source that the settings name: the microphone, or the webcam.

/// The source may load after ours, or be added later.
const RETRY_SECONDS: f32 = 0.5;

pub trait Tap: Sized {
    /// `None` if no source of the right kind has this name.
    fn attach(name: &str) -> Option<Self>;
    /// Whether the user has removed it.
    fn is_removed(&self) -> bool;
    fn name(&self) -> String;
}

pub struct Link<T> {
    /// Empty for none.
    wanted: String,
    tap: Option<T>,
    until_retry_seconds: f32,
    failed_attempts: u32,
}

impl<T> Default for Link<T> {
    fn default() -> Self {
        Self { wanted: String::new(), tap: None, until_retry_seconds: 0.0, failed_attempts: 0 }
    }
}

impl<T: Tap> Link<T> {
    pub fn want(&mut self, name: &str) {
        if name != self.wanted {
            *self = Self { wanted: name.into(), ..Self::default() };
        }
    }

    pub fn tick(&mut self, elapsed_seconds: f32) -> Option<&mut T> {
        self.tap.take_if(|tap| tap.is_removed());
        self.until_retry_seconds -= elapsed_seconds;
        if self.tap.is_none() && !self.wanted.is_empty() && self.until_retry_seconds <= 0.0 {
            (self.tap, self.until_retry_seconds) = (T::attach(&self.wanted), RETRY_SECONDS);
            self.failed_attempts = if self.tap.is_some() { 0 } else { self.failed_attempts.saturating_add(1) };
        }
        self.tap.as_mut()
    }

    /// The name that is wanted, if no source has it.
    pub fn missing(&self) -> Option<&str> {
        (self.failed_attempts > 1).then_some(&self.wanted)
    }

    /// The source's new name, if the user has renamed the one that `stored` names. It is wanted by that name from now on.
    pub fn follow_rename(&mut self, stored: &str) -> Option<String> {
        let name = self
            .tap
            .as_ref()
            .filter(|tap| !tap.is_removed())
            .map(T::name)
            .filter(|name| stored == self.wanted && *name != self.wanted)?;
        self.wanted.clone_from(&name);
        Some(name)
    }
}

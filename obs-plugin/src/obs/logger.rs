//! Sends the engine's log, and any panic, to OBS's log.

use super::c_string;
use log::{Level, LevelFilter, Log, Metadata, Record};
use obs_sys as sys;
use parking_lot::Mutex;
use std::time::{Duration, Instant};

const REPEAT_AFTER: Duration = Duration::from_secs(60);

struct ObsLog;

impl Log for ObsLog {
    /// Libraries are heard only when something is wrong.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() == Level::Error || metadata.target().starts_with("ceetuber")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let level = if record.level() <= Level::Warn { sys::LOG_WARNING } else { sys::LOG_INFO };
            let line = c_string(&record.args().to_string().replace(char::is_control, " "));
            // SAFETY: the format takes exactly one C string. Users' text is that argument and never the format.
            unsafe { sys::blog(level as i32, c"[ceetuber] %s".as_ptr(), line.as_ptr()) }
        }
    }

    fn flush(&self) {}
}

pub fn install() {
    if log::set_logger(&ObsLog).is_ok() {
        log::set_max_level(LevelFilter::Info);
        // The hook belongs to this library's own copy of the standard library, so other plugins are unaffected.
        std::panic::set_hook(Box::new(|panic| {
            // One that comes back on every frame must not flood the log.
            static LAST: Mutex<Option<(String, Instant)>> = Mutex::new(None);
            let (place, mut last) = (panic.to_string(), LAST.lock());
            if last.as_ref().is_none_or(|(said, when)| *said != place || when.elapsed() > REPEAT_AFTER) {
                log::error!("internal error: {place}");
                *last = Some((place, Instant::now()));
            }
        }));
    }
}

#![no_main]
#[allow(dead_code, reason = "each target uses one")]
#[path = "../../tests/common/parsers.rs"]
mod parsers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parsers::network(bytes));

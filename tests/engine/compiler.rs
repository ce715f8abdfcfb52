//! The compiler fault that `.cargo/config.toml` avoids. Setting RUSTFLAGS takes that setting away.

use std::hint::black_box;

#[test]
fn each_call_of_a_closure_gets_its_own_argument() {
    let count_up: &dyn Fn([u64; 8]) -> u64 = black_box(&|mut numbers: [u64; 8]| {
        numbers[0] += 1;
        black_box(&mut numbers)[0]
    });
    assert_eq!([count_up([0; 8]), count_up([0; 8])], [1, 1]);
}

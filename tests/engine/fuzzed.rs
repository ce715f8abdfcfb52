//! The fuzzers' seeds, and every input with which they once found a fault.

use crate::common::parsers;

#[test]
fn what_the_fuzzers_found_stays_mended() {
    let parsers = [
        ("boxes", parsers::boxes as fn(&[u8])),
        ("layers", parsers::layers),
        ("model", parsers::model),
        ("network", parsers::network),
        ("packets", parsers::packets),
        ("preset", parsers::preset),
        ("relay", parsers::relay),
        ("rig", parsers::rig),
    ];
    for (name, parse) in parsers {
        for file in std::fs::read_dir(format!("{}/tests/data/fuzz/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let path = file.unwrap().path();
            println!("{}", path.display());
            parse(&std::fs::read(path).unwrap());
        }
    }
}

//! The shared device's life.

use crate::common::pictures::draw;
use crate::common::settings;
use ceetuber::avatars::Choice;
use ceetuber::pose::Pose;
use serde_json::json;
use std::time::Duration;

/// As when scene collections are switched: OBS destroys the last source late, while a new one is being created.
#[test]
fn the_gpu_may_be_opened_while_it_is_being_closed() {
    let small = settings(json!({ "width": 64, "height": 64 }));
    let draw_one = || {
        let picture = draw(Choice::Rectangle.load().unwrap(), &small, [Pose::default()]);
        assert_eq!(picture.get_pixel(32, 20)[3], 255);
    };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        std::thread::scope(|scope| {
            scope.spawn(draw_one);
            std::thread::sleep(Duration::from_micros(random.u64(..80_000)));
            scope.spawn(draw_one);
        });
    }
}

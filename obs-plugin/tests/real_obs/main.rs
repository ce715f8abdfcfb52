//! The packaged plugin in real OBS, judged by OBS's own pixels.

#![cfg(target_os = "linux")]

mod alpha;
#[path = "../../../tests/common/mod.rs"]
mod common;
mod load;
mod models;
mod obs;
mod stored;
mod tracking;
mod trouble;

use image::RgbaImage;

/// The near-black pixels of the face, which are its eyes and mouth: how many, and their mean place.
#[derive(Clone, Copy, Debug)]
struct Features {
    count: f32,
    x: f32,
    y: f32,
}

fn features(picture: &RgbaImage) -> Option<Features> {
    let is_dark = |pixel: &image::Rgba<u8>| pixel[3] == 255 && pixel.0[..3].iter().all(|channel| *channel < 60);
    let dark: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| is_dark(pixel)).collect();
    let count = dark.len() as f32;
    let mean = |of: fn(&(u32, u32, &image::Rgba<u8>)) -> u32| dark.iter().map(of).sum::<u32>() as f32 / count;
    (count > 0.0).then(|| Features { count, x: mean(|it| it.0), y: mean(|it| it.1) })
}

/// Waits for the source's first frame.
fn first_features(obs: &mut obs::Obs, name: &str) -> Features {
    common::eventually("the avatar appears", || features(&obs.screenshot(name)))
}

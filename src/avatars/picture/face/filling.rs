//! Filling in what an eye or a mouth hides, from the skin round it.

use glam::{UVec2, Vec4};
use image::RgbaImage;

/// The picture with what is not trusted blended in smoothly from what is: halve it until no hole is left, and fill
/// each size's holes from the next smaller.
pub fn filled(picture: &RgbaImage, trust: impl Fn(UVec2, &image::Rgba<u8>) -> f32) -> RgbaImage {
    let size = UVec2::from(picture.dimensions());
    let trusted = |place: UVec2| {
        let pixel = picture.get_pixel(place.x, place.y);
        let trust = trust(place, pixel);
        (Vec4::from(pixel.0.map(f32::from)) * trust, trust)
    };
    let coarse = Level::halved(size, &trusted).completed();
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        image::Rgba(
            coarse.under(UVec2::new(x, y), trusted(UVec2::new(x, y))).to_array().map(|channel| (channel + 0.5) as u8),
        )
    })
}

/// Colours times their trust, with that trust.
struct Level {
    size: UVec2,
    cells: Vec<(Vec4, f32)>,
}

impl Level {
    fn places(size: UVec2) -> impl Iterator<Item = UVec2> {
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
    }

    fn at(&self, place: UVec2) -> (Vec4, f32) {
        let place = place.min(self.size - 1);
        self.cells[(place.y * self.size.x + place.x) as usize]
    }

    fn halved(size: UVec2, at: &dyn Fn(UVec2) -> (Vec4, f32)) -> Self {
        let cell = |place: UVec2| {
            let block = Self::places(UVec2::splat(2)).map(|step| at((place * 2 + step).min(size - 1)));
            let (color, trust) = block.fold((Vec4::ZERO, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
            (color / trust.max(1.0), trust.min(1.0))
        };
        Self { size: (size + 1) / 2, cells: Self::places((size + 1) / 2).map(cell).collect() }
    }

    fn completed(self) -> Self {
        let cells = if self.size == UVec2::ONE {
            vec![(self.cells[0].0 / self.cells[0].1.max(1e-6), 1.0)]
        } else {
            let coarse = Self::halved(self.size, &|place| self.at(place)).completed();
            Self::places(self.size).map(|place| (coarse.under(place, self.at(place)), 1.0)).collect()
        };
        Self { cells, ..self }
    }

    /// A cell of the level that is twice as fine, with what it lacks taken from this one.
    fn under(&self, fine: UVec2, (color, trust): (Vec4, f32)) -> Vec4 {
        if trust >= 1.0 {
            return color;
        }
        let (own, other) = (fine / 2, (fine / 2 + fine % 2 * 2).saturating_sub(UVec2::ONE));
        let row = |y| self.at(own.with_y(y)).0.lerp(self.at(other.with_y(y)).0, 0.25);
        color + row(own.y).lerp(row(other.y), 0.25) * (1.0 - trust)
    }
}

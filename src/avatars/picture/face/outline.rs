//! The upper and lower edge of an eye or a mouth, column by column, and how they come together.

use crate::avatars::picture::mesh::{Grid, Mesh};
use glam::{Affine2, FloatExt, Vec2, Vec4};

/// The vertices across an eye or a mouth.
pub const STEPS: usize = 33;
const ROWS_SEARCHED: u8 = 120;

/// From -1 to 1.
pub fn across(step: usize) -> f32 {
    2.0 * step as f32 / (STEPS - 1) as f32 - 1.0
}

/// Places within it are in pixels from its centre, along the face's own axes.
#[derive(Clone)]
pub struct Outline {
    /// Only a turn and a shift.
    pub to_picture: Affine2,
    /// Its left and right end.
    pub ends: [f32; 2],
    /// For each column, its top and its bottom.
    edges: [Vec2; STEPS],
}

/// A frame as a turn with a shift, and half its size.
pub fn split(frame: Affine2) -> (Affine2, Vec2) {
    let turn = Affine2::from_angle_translation(frame.x_axis.to_angle(), frame.translation);
    (turn, Vec2::new(frame.x_axis.length(), frame.y_axis.length()))
}

impl Outline {
    /// Of what `is_inside` holds for, within `reach` of the origin of `to_picture` each way.
    pub fn trace(to_picture: Affine2, reach: Vec2, is_inside: impl Fn(Vec2) -> bool) -> Option<Self> {
        let column = |x: f32| {
            let heights =
                (0..=ROWS_SEARCHED).map(|row| (2.0 * f32::from(row) / f32::from(ROWS_SEARCHED) - 1.0) * reach.y);
            let mut inside = heights.filter(|y| is_inside(to_picture.transform_point2(Vec2::new(x, *y))));
            let top = inside.next()?;
            Some(Vec2::new(top, inside.next_back().unwrap_or(top)))
        };
        let mut filled = (-64..=64).map(|step| step as f32 / 64.0 * reach.x).filter(|x| column(*x).is_some());
        let ends = [filled.next()?, filled.next_back()?];
        let mut last = Vec2::ZERO;
        let edges = std::array::from_fn(|step| {
            last = column(ends[0].lerp(ends[1], step as f32 / (STEPS - 1) as f32)).unwrap_or(last);
            last
        });
        Some(Self { to_picture, ends, edges })
    }

    /// It fills the frame, but for its corners.
    pub fn rounded(frame: Affine2) -> Self {
        let (to_picture, half) = split(frame);
        let edges = std::array::from_fn(|step| Vec2::new(-half.y, half.y) * (1.0 - across(step).abs().powi(3)).cbrt());
        Self { to_picture, ends: [-half.x, half.x], edges }
    }

    pub fn width(&self) -> f32 {
        self.ends[1] - self.ends[0]
    }

    /// Its highest top and its lowest bottom.
    pub fn extent(&self) -> Vec2 {
        self.edges.iter().fold(self.edges[0], |extent, edge| Vec2::new(extent.x.min(edge.x), extent.y.max(edge.y)))
    }

    /// From -1 at its left end to 1 at its right.
    pub fn x_at(&self, across: f32) -> f32 {
        self.ends[0].lerp(self.ends[1], 0.5 + 0.5 * across)
    }

    /// The top and the bottom. Past its ends they stay as they are there.
    pub fn edges_at(&self, x: f32) -> Vec2 {
        let step = ((x - self.ends[0]) / self.width()).clamp(0.0, 1.0) * (STEPS - 1) as f32;
        self.edges[step as usize].lerp(self.edges[(step as usize + 1).min(STEPS - 1)], step.fract())
    }

    /// Without the steps of pixels and the spikes of lashes.
    pub fn smoothed(mut self) -> Self {
        for _ in 0..3 {
            let rough = self.edges;
            for (edge, [before, own, after]) in self.edges[1..].iter_mut().zip(rough.array_windows()) {
                *edge = (before + own + after) / 3.0;
            }
        }
        self
    }

    /// Moves the top down, but not past the bottom.
    pub fn narrowed(mut self, from_top: f32) -> Self {
        for edge in &mut self.edges {
            edge.x = (edge.x + from_top).min(edge.y);
        }
        self
    }

    /// Where an eye's lids meet: low in it, and hanging in the middle.
    pub fn shut_eye(&self) -> Curve {
        let [top, bottom] = self.extent().into();
        let middle = |across: f32| self.edges_at(self.x_at(across)).element_sum() / 2.0;
        let lowest = top.lerp(bottom, 0.76);
        let sag = (0.13 * self.width()).min(0.35 * (bottom - top)).max(0.0);
        let slant = (0.4 * (middle(0.7) - middle(-0.7))).clamp(-0.5 * sag, 0.5 * sag);
        Curve { ends: self.ends, heights: [lowest - sag - slant, lowest, lowest - sag + slant] }
    }

    /// Where the lips of an open mouth meet. One whose corners are high goes on smiling.
    pub fn shut_mouth(&self) -> Curve {
        let middle = |across: f32| self.edges_at(self.x_at(across)).element_sum() / 2.0;
        let ([top, bottom], corners) = (self.extent().into(), [middle(-0.9), middle(0.9)]);
        let level = top.lerp(bottom, 0.38);
        let smile = (middle(0.0) - corners[0].midpoint(corners[1]) + 0.03 * self.width())
            .clamp(-0.04 * self.width(), 0.13 * self.width());
        let slant = (0.4 * (corners[1] - corners[0])).clamp(-0.08 * self.width(), 0.08 * self.width());
        Curve { ends: self.ends, heights: [level - smile - slant, level, level - smile + slant] }
    }

    /// How far a point of the picture goes when all between the edges is squeezed onto `shut`. What is above and under
    /// them keeps `kept` of its height.
    pub fn closing(&self, shut: &Curve, kept: f32, point: Vec2) -> Vec2 {
        let own = self.to_picture.inverse().transform_point2(point);
        let [top, bottom] = self.edges_at(own.x).into();
        self.to_picture.y_axis * (shut.at(own.x) + kept * (own.y - own.y.max(top).min(bottom)) - own.y)
    }

    /// A grid over these corners of the picture with a row on each edge, so that [`Self::closing`] leaves nothing between.
    pub fn grid(&self, mesh: &mut Mesh, [from, to]: [Vec2; 2], shut: &Curve) -> Grid {
        const INNER_ROWS: usize = 9;
        let to_own = self.to_picture.inverse();
        let corners = [from, to, from.with_x(to.x), to.with_x(from.x)].map(|corner| to_own.transform_point2(corner));
        let low = corners.into_iter().fold(Vec2::new(self.ends[0], self.extent().x), Vec2::min) - 2.0;
        let high = corners.into_iter().fold(Vec2::new(self.ends[1], self.extent().y), Vec2::max) + 2.0;
        let grid = mesh.grid([STEPS + 2, INNER_ROWS + 2], |column, row| {
            let x = match column {
                0 => low.x,
                1..=STEPS => self.x_at(across(column - 1)),
                _ => high.x,
            };
            let [top, bottom] = self.edges_at(x).into();
            let y = match row {
                0 => low.y,
                1..=INNER_ROWS => top.lerp(bottom, (row - 1) as f32 / (INNER_ROWS - 1) as f32),
                _ => high.y,
            };
            (self.to_picture.transform_point2(Vec2::new(x, y)), Vec4::ONE)
        });
        mesh.bind_as(&grid, |point| point + self.closing(shut, 0.0, point));
        grid
    }
}

/// A parabola, by its heights at its left end, its middle and its right end.
pub struct Curve {
    pub ends: [f32; 2],
    pub heights: [f32; 3],
}

impl Curve {
    pub fn at(&self, x: f32) -> f32 {
        let across = ((2.0 * x - self.ends[0] - self.ends[1]) / (self.ends[1] - self.ends[0])).clamp(-1.0, 1.0);
        let [left, middle, right] = self.heights;
        middle + across * (right - left) / 2.0 + across * across * (left.midpoint(right) - middle)
    }
}

/// A line as a pen draws it, thinner at its ends. `path` and `thickness` take -1 to 1 along it.
pub fn stroke(mesh: &mut Mesh, path: impl Fn(f32) -> Vec2, thickness: impl Fn(f32) -> f32, color: Vec4) -> Grid {
    // Its soft edge is about a pixel of the picture, or of a source that shows the whole of a large one.
    let soft = (mesh.layout.size.max_element() / 900.0).max(0.9);
    mesh.grid([STEPS, 4], |column, row| {
        let along = across(column);
        let sideways = (path(along + 0.01) - path(along - 0.01)).normalize_or_zero().perp();
        let half = thickness(along) / 2.0;
        let inner = (half - soft / 2.0).max(0.0);
        let (offset, alpha) = [(-inner - soft, 0.0), (-inner, 1.0), (inner, 1.0), (inner + soft, 0.0)][row];
        let is_end = column == 0 || column == STEPS - 1;
        (path(along) + sideways * offset, color.with_w(if is_end { 0.0 } else { alpha * (2.0 * half / soft).min(1.0) }))
    })
}

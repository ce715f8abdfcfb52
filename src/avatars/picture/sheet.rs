//! Lays a patch on a grid that is finest where the face bends most, and leaves out the cells that are transparent.

use super::mesh::{Grid, Mesh};
use super::patch::{Corners, Patch};
use glam::{Affine2, Vec2, Vec4};

pub struct Sheet {
    pub grid: Grid,
    /// Where its lines run, across and down.
    lines: [Vec<f32>; 2],
}

/// A part of the canvas, and how many cells it should have each way.
#[derive(Clone, Copy)]
pub struct Detail {
    pub frame: Affine2,
    pub cells: Vec2,
}

/// The corners round the square from -1 to 1, when `frame` has moved it.
pub fn corners_of(frame: Affine2) -> [Vec2; 2] {
    let reach = frame.x_axis.abs() + frame.y_axis.abs();
    [frame.translation - reach, frame.translation + reach]
}

impl Sheet {
    /// Away from the details, the canvas's longer side would have `cells` of them.
    pub fn new(mesh: &mut Mesh, [low, high]: Corners, cells: f32, details: &[Detail]) -> Self {
        let size = mesh.layout.size;
        let (low, high) = ((low.as_vec2() - blur_pixels(size)).max(Vec2::ZERO), high.as_vec2() + blur_pixels(size));
        let lines = [0, 1].map(|axis| {
            let step = |at: f32| {
                let near = |detail: &Detail| {
                    let [from, to] = corners_of(detail.frame).map(|corner| corner[axis]);
                    (to - from) / detail.cells[axis] + 0.5 * (from - at).max(at - to).max(0.0)
                };
                details.iter().map(near).fold(size.max_element() / cells, f32::min).max(size[axis] * 2e-4)
            };
            let end = high[axis].min(size[axis]);
            std::iter::successors(Some(low[axis]), |at| (*at < end).then(|| (at + step(*at)).min(end)))
                .collect::<Vec<_>>()
        });
        let [xs, ys] = &lines;
        let grid = mesh.grid([xs.len(), ys.len()], |column, row| (Vec2::new(xs[column], ys[row]), Vec4::ONE));
        Self { grid, lines }
    }

    /// Many patches can share one sheet.
    pub fn show(&self, mesh: &mut Mesh, patch: &Patch) {
        let (blur, size) = (blur_pixels(mesh.layout.size), patch.size());
        let pixels_of = |axis: usize, cell: usize| {
            let own = |line: f32| (line as i32 - patch.corner[axis]).clamp(0, size[axis]) as usize;
            own(self.lines[axis][cell] - blur)..own(self.lines[axis][cell + 1] + blur + 1.0)
        };
        let rows: Vec<_> = patch.rows().collect();
        let shows = |column, row| {
            let across = pixels_of(0, column);
            rows[pixels_of(1, row)].iter().any(|row| row[across.clone()].iter().any(|pixel| pixel[3] > 0))
        };
        let texture = mesh.texture(patch);
        mesh.part_of_cells(&self.grid, Some(texture), &[], shows);
    }
}

/// How far the smaller levels of a texture spread its edges.
fn blur_pixels(canvas: Vec2) -> f32 {
    (0.004 * canvas.max_element()).max(1.0)
}

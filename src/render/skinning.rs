//! Poses the model's vertices once a frame: morphs here, then `shaders/skin.wgsl`.

use super::GpuModel;
use super::morphing::MorphState;
use crate::model::Vertex;
use crate::scene::Scene;
use glam::{Mat4, Vec3, Vec4};
use wgpu::BufferUsages;

const WORKGROUP_SIZE: usize = 64;
const POSED_VERTEX_BYTES: usize = 32;

/// Further balls swing, but shade nothing and mirror only the studio.
pub const MAX_BALLS: usize = 32;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BoundVertex {
    pub position: Vec3,
    joints_01: [u16; 2],
    pub normal: Vec3,
    joints_23: [u16; 2],
    weights: [f32; 3],
    outline_width: f32,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Job {
    vertex_count: u32,
    ball_count: u32,
    padding: [u32; 2],
    balls: [Vec4; MAX_BALLS],
}

impl BoundVertex {
    pub fn new(
        &Vertex { position, normal, joints: [a, b, c, d], weights: [x, y, z, _], .. }: &Vertex,
        outline_width: f32,
    ) -> Self {
        Self { position, joints_01: [a, b], normal, joints_23: [c, d], weights: [x, y, z], outline_width }
    }
}

pub struct Skinning {
    pub posed_vertices: wgpu::Buffer,
    job: wgpu::Buffer,
    palette: wgpu::Buffer,
    palette_rows: Vec<[Vec4; 3]>,
    bind_group: wgpu::BindGroup,
    morph_states: Vec<MorphState>,
}

impl Skinning {
    pub fn new(model: &GpuModel) -> Self {
        let gpu = &model.gpu;
        let posed_bytes = model.vertex_count * POSED_VERTEX_BYTES;
        let posed_vertices =
            gpu.empty_buffer("posed vertices", BufferUsages::STORAGE | BufferUsages::VERTEX, posed_bytes);
        let job = gpu.empty_buffer("skin job", BufferUsages::UNIFORM | BufferUsages::COPY_DST, size_of::<Job>());
        let palette_rows = vec![[Vec4::ZERO; 3]; model.joint_bounds.len()];
        let palette = gpu.buffer("palette", BufferUsages::STORAGE | BufferUsages::COPY_DST, &palette_rows);
        let resources = [&job, &palette, &model.bound_vertices, &posed_vertices].map(wgpu::Buffer::as_entire_binding);
        Self {
            bind_group: gpu.bind_group("skin", &gpu.pipelines.skin.get_bind_group_layout(0), resources),
            morph_states: model.morphed_meshes.iter().map(MorphState::new).collect(),
            posed_vertices,
            job,
            palette,
            palette_rows,
        }
    }

    /// Returns the furthest that morphs move a vertex, in bind space.
    pub fn upload(&mut self, model: &GpuModel, scene: &Scene) -> f32 {
        let queue = &model.gpu.queue;
        for (state, mesh) in self.morph_states.iter_mut().zip(&model.morphed_meshes) {
            if let Some((first, vertices)) = state.update(mesh, &scene.morph_weights) {
                queue.write_buffer(
                    &model.bound_vertices,
                    (first * size_of::<BoundVertex>()) as u64,
                    bytemuck::cast_slice(vertices),
                );
            }
        }
        for (rows, matrix) in self.palette_rows.iter_mut().zip(&scene.palette) {
            *rows = [0, 1, 2].map(|row| Mat4::from(*matrix).row(row));
        }
        queue.write_buffer(&self.palette, 0, bytemuck::cast_slice(&self.palette_rows));

        let mut job = Job { vertex_count: model.vertex_count as u32, ..bytemuck::Zeroable::zeroed() };
        for (slot, ball) in job.balls.iter_mut().zip(scene.balls.iter().filter(|ball| ball.radius_metres > 0.0)) {
            *slot = ball.centre.extend(ball.radius_metres);
            job.ball_count += 1;
        }
        queue.write_buffer(&self.job, 0, bytemuck::bytes_of(&job));
        self.morph_states.iter().map(|state| state.reach).fold(0.0, f32::max)
    }

    pub fn record(&self, model: &GpuModel, encoder: &mut wgpu::CommandEncoder) {
        let workgroups = model.vertex_count.div_ceil(WORKGROUP_SIZE) as u32;
        super::passes::dispatch(encoder, "skin", &model.gpu.pipelines.skin, &self.bind_group, workgroups);
    }
}

//! The render thread. It always draws the newest scene, so when the GPU is late, frames are skipped and never queued.

use super::{Frame, Pixels, check, shared};
use ceetuber::render::readback::Readback;
use ceetuber::render::{Gpu, GpuError, GpuModel, Renderer};
use ceetuber::scene::Scene;
use ceetuber::status::{Handover, OutputStatus};
use ceetuber::text::Message;
use ceetuber::worker::{Stop, Worker};
use glam::UVec2;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;

/// One shown, one that OBS may still be reading, one finished and one being drawn.
const RING_SIZE: usize = 4;

const PAUSE_WHILE_RING_IS_FULL: Duration = Duration::from_millis(2);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

pub struct Painter {
    exchange: Arc<Mutex<Exchange>>,
    worker: Worker,
}

/// Locked only for as long as it takes to copy something in or out.
#[derive(Default)]
struct Exchange {
    model: Option<Arc<GpuModel>>,
    scene: Scene,
    is_due: bool,
    /// The picture would change even if the scene did not.
    is_unfinished: bool,
    finished: Option<Frame>,
    check: Option<Arc<shared::Image>>,
    sharing_allowed: bool,
    sharing_works: bool,
    status: OutputStatus,
}

impl Painter {
    pub fn start() -> Self {
        let exchange = Arc::new(Mutex::default());
        let ours = exchange.clone();
        Self { exchange, worker: Worker::spawn("render", move |stop| run(&ours, stop)) }
    }

    /// Asks for a frame, unless it would look like the last.
    pub fn paint(&self, model: &Arc<GpuModel>, scene: &Scene) {
        let mut exchange = self.exchange.lock();
        let is_same_model = exchange.model.as_ref().is_some_and(|last| Arc::ptr_eq(last, model));
        if !is_same_model || exchange.is_unfinished || !scene.looks_like(&exchange.scene) {
            exchange.scene.copy_from(scene);
            (exchange.model, exchange.is_due) = (Some(model.clone()), true);
            drop(exchange);
            self.worker.wake();
        }
    }

    /// Lets go of the model, and of all that was made for its GPU.
    pub fn clear(&self) {
        let mut exchange = self.exchange.lock();
        let held = (exchange.model.take(), exchange.finished.take(), exchange.check.take());
        exchange.status.problems.clear();
        drop(exchange);
        if held.0.is_some() {
            self.worker.wake();
        }
    }

    /// Has the next scene drawn, even if it looks like the last.
    pub(super) fn repaint(&self) {
        self.exchange.lock().is_unfinished = true;
    }

    pub fn allow_sharing(&self, allowed: bool) {
        let mut exchange = self.exchange.lock();
        if std::mem::replace(&mut exchange.sharing_allowed, allowed) != allowed {
            exchange.is_unfinished = true;
            if !allowed {
                log::info!("hand-over: copy, as the settings ask");
            }
        }
    }

    pub fn status(&self) -> OutputStatus {
        self.exchange.lock().status.clone()
    }

    pub(super) fn take_frame(&self) -> Option<Frame> {
        self.exchange.lock().finished.take()
    }

    pub(super) fn take_check(&self) -> Option<Arc<shared::Image>> {
        self.exchange.lock().check.take()
    }

    pub(super) fn conclude_check(&self, verdict: Result<(), String>) {
        self.exchange.lock().conclude_check(verdict);
    }
}

impl Exchange {
    fn conclude_check(&mut self, verdict: Result<(), String>) {
        (self.sharing_works, self.is_unfinished) = (verdict.is_ok(), true);
        match verdict {
            Ok(()) => log::info!("hand-over: shared texture, as the test pattern arrived intact"),
            Err(cause) => log::info!("hand-over: copy, as {cause}"),
        }
    }
}

fn run(exchange: &Mutex<Exchange>, stop: &Stop) {
    let mut easel: Option<Easel> = None;
    let mut scene = Scene::default();
    // After a panic, the frame that was being drawn is still owed.
    exchange.lock().is_unfinished = true;
    while !stop.requested() {
        let job = {
            let mut exchange = exchange.lock();
            let model = exchange.model.clone().filter(|_| std::mem::take(&mut exchange.is_due));
            model.inspect(|_| {
                scene.copy_from(&exchange.scene);
                exchange.is_unfinished = false;
            })
        };
        let Some(model) = job else {
            easel.take_if(|_| exchange.lock().model.is_none());
            std::thread::park();
            continue;
        };
        easel.take_if(|easel| !Arc::ptr_eq(&easel.gpu, &model.gpu));
        let current = easel.get_or_insert_with(|| Easel::new(model.gpu.clone(), exchange));
        let drawn = model.gpu.checked(|| current.draw(&model, &scene, exchange)).flatten();

        let mut exchange = exchange.lock();
        exchange.status.problems = Vec::from_iter(drawn.as_ref().err().map(|cause| match cause {
            GpuError::OutOfMemory => Message::new("problem.gpu_memory"),
            other => Message::new("problem.draw").with("cause", other),
        }));
        exchange.is_unfinished |=
            current.renderer.as_ref().is_some_and(Renderer::is_unfinished) || model.is_animated() || drawn.is_err();
        match drawn {
            Ok(Some(frame)) => {
                exchange.status.frames_drawn += 1;
                exchange.status.handover =
                    if matches!(frame.pixels, Pixels::Shared(_)) { Handover::Shared } else { Handover::Copy };
                exchange.finished = Some(frame);
            }
            Ok(None) => {
                exchange.is_due = true;
                drop(exchange);
                stop.sleep(PAUSE_WHILE_RING_IS_FULL);
            }
            Err(_) => {
                drop(exchange);
                // Whatever failed may be among its resources.
                current.renderer = None;
                (current.images, current.readback) = (Vec::new(), None);
                if model.gpu.is_lost() {
                    easel = None;
                } else {
                    stop.sleep(PAUSE_AFTER_FAILURE);
                }
            }
        }
    }
}

/// What the render thread keeps for one GPU.
struct Easel {
    gpu: Arc<Gpu>,
    renderer: Option<Renderer>,
    has_sent_check: bool,
    images: Vec<Arc<shared::Image>>,
    readback: Option<Readback>,
    copies: Vec<Arc<Vec<u8>>>,
}

impl Easel {
    fn new(gpu: Arc<Gpu>, exchange: &Mutex<Exchange>) -> Self {
        exchange.lock().sharing_works = false;
        Self { gpu, renderer: None, has_sent_check: false, images: Vec::new(), readback: None, copies: Vec::new() }
    }

    /// `None` if OBS still holds every image.
    fn draw(
        &mut self,
        model: &Arc<GpuModel>,
        scene: &Scene,
        exchange: &Mutex<Exchange>,
    ) -> Result<Option<Frame>, GpuError> {
        let is_shared = self.should_share(exchange);
        let mut renderer = self
            .renderer
            .take()
            .filter(|it| Arc::ptr_eq(&it.model, model))
            .unwrap_or_else(|| Renderer::new(model.clone(), scene));
        let window = renderer.prepare(scene);
        let pixels = if is_shared {
            self.draw_shared(&mut renderer, window.size, exchange)
        } else {
            self.draw_copy(&mut renderer, window.size).map(Some)
        };
        self.renderer = Some(renderer);
        Ok(pixels?.map(|pixels| Frame { picture_size: scene.stage.size_pixels, window, pixels }))
    }

    fn should_share(&mut self, exchange: &Mutex<Exchange>) -> bool {
        let allowed = exchange.lock().sharing_allowed;
        if allowed && !std::mem::replace(&mut self.has_sent_check, true) {
            match check::send(&self.gpu) {
                Ok(image) => exchange.lock().check = Some(Arc::new(image)),
                Err(cause) => exchange.lock().conclude_check(Err(cause)),
            }
        }
        allowed && exchange.lock().sharing_works
    }

    fn draw_shared(
        &mut self,
        renderer: &mut Renderer,
        size: UVec2,
        exchange: &Mutex<Exchange>,
    ) -> Result<Option<Pixels>, GpuError> {
        (self.readback, self.copies) = (None, Vec::new());
        self.images.retain(|image| image.size() == size);
        let is_free = |image: &&Arc<shared::Image>| Arc::strong_count(image) == 1;
        if !self.images.iter().any(|image| is_free(&image)) && self.images.len() < RING_SIZE {
            match shared::Image::new(&self.gpu, size) {
                Ok(image) => self.images.push(Arc::new(image)),
                Err(cause) => exchange.lock().conclude_check(Err(cause)),
            }
        }
        let Some(image) = self.images.iter().find(is_free) else { return Ok(None) };
        let mut encoder = self.gpu.encoder("frame");
        renderer.record(&mut encoder, image.target());
        image.finish(encoder)?;
        Ok(Some(Pixels::Shared(image.clone())))
    }

    fn draw_copy(&mut self, renderer: &mut Renderer, size: UVec2) -> Result<Pixels, GpuError> {
        self.images.clear();
        self.readback.take_if(|readback| readback.size != size);
        let readback = self.readback.get_or_insert_with(|| Readback::new(&self.gpu, size));
        let free = self.copies.iter().position(|rows| Arc::strong_count(rows) == 1);
        let mut rows = free.map(|index| self.copies.swap_remove(index)).unwrap_or_default();
        let mut encoder = self.gpu.encoder("frame");
        renderer.record(&mut encoder, &readback.target);
        readback.finish(&self.gpu, encoder, Arc::make_mut(&mut rows))?;
        self.copies.push(rows.clone());
        Ok(Pixels::Copied(rows))
    }
}

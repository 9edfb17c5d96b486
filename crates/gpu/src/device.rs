//! A WebGPU device, and the ways of asking it for work that turn its failures into an [`Error`].

use crate::{Error, Refusal};
use futures_channel::oneshot;
use std::sync::{Arc, OnceLock};
use wgpu::{ErrorFilter, Features};

#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) info: Arc<wgpu::AdapterInfo>,
    /// Set by the device's own callback.
    reason_for_loss: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The fastest adapter's device, with limits as high as the adapter allows.
    pub async fn request() -> Result<Gpu, Error> {
        #[cfg(target_arch = "wasm32")]
        if !wgpu::util::is_browser_webgpu_supported().await {
            return Err(Error::NoWebGpu);
        }
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?;

        let useful = Features::SUBGROUP | Features::SHADER_F16 | Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::NoDevice { reason: error.to_string() })?;

        let reason_for_loss = Arc::new(OnceLock::new());
        let slot = Arc::clone(&reason_for_loss);
        device.set_device_lost_callback(move |_, reason| _ = slot.set(reason));
        Ok(Gpu { device, queue, info: adapter.get_info().into(), reason_for_loss })
    }

    /// [`Error::Lost`], once the device is of no more use.
    pub fn loss(&self) -> Option<Error> {
        let reason = self.reason_for_loss.get()?;
        Some(Error::Lost { reason: reason.clone() })
    }

    pub fn most_buffer_bytes(&self) -> u64 {
        self.device.limits().max_storage_buffer_binding_size
    }

    /// The adapter's name, which says so if it is software.
    pub fn name(&self) -> String {
        let is_software = self.info.device_type == wgpu::DeviceType::Cpu;
        match self.info.name.as_str() {
            "" if is_software => "a software adapter, on the CPU".into(),
            "" => "this device's GPU".into(),
            name if is_software => format!("{name}, a software adapter"),
            name => name.into(),
        }
    }

    pub(crate) fn has(&self, feature: Features) -> bool {
        self.device.features().contains(feature)
    }

    pub(crate) fn create_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Runs `work`, and reports any error that the device raises for it.
    pub(crate) async fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();

        // The scopes are a stack, so all are popped before a wait lets other work push its own.
        let answers: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        let mut first_error = None;
        for answer in answers {
            first_error = first_error.or(answer.await);
        }

        if let Some(loss) = self.loss() {
            return Err(loss);
        }
        match first_error {
            None => Ok(result),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Refusal::OutOfMemory.into()),
            Some(error) => {
                let message = error.to_string().trim().to_owned();
                Err(Refusal::ByDevice { message }.into())
            }
        }
    }

    /// Queues the commands that `record` makes, without waiting for them to run.
    pub(crate) async fn submit(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<(), Error> {
        let work = || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        };
        self.checked(work).await
    }

    /// Waits for all that has been queued.
    pub async fn finish(&self) -> Result<(), Error> {
        // Writes start only with a submission, even an empty one.
        self.submit(|_| {}).await?;
        let (sender, receiver) = oneshot::channel();
        self.queue.on_submitted_work_done(|| _ = sender.send(()));
        self.wait(receiver).await
    }

    /// Waits for what one of the device's callbacks sends.
    pub(crate) async fn wait<T>(&self, receiver: oneshot::Receiver<T>) -> Result<T, Error> {
        let failure = || self.loss().unwrap_or(Error::NoAnswer);
        // Natively a callback fires only while the device is polled.
        #[cfg(not(target_arch = "wasm32"))]
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| failure())?;
        let answer = receiver.await.map_err(|_| failure())?;
        match self.loss() {
            Some(loss) => Err(loss),
            None => Ok(answer),
        }
    }
}

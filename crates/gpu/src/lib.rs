//! The GPU back end: dispatches through wgpu, in the browser and natively.
//!
//! A WGSL kernel goes to the device as the learner wrote it where that gives the same result. All else is printed.

mod clock;
mod expression;
mod job;
mod lower;
mod print;

pub use job::Job;
pub use print::{Printed, print};

use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    lost: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    /// The error is a sentence for the learner.
    pub async fn request() -> Result<Gpu, String> {
        #[cfg(target_arch = "wasm32")]
        if !wgpu::util::is_browser_webgpu_supported().await {
            return Err("This browser offers no WebGPU adapter.".into());
        }
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            instance.request_adapter(&options).await.map_err(|_| "No WebGPU adapter was found.")?;
        let wanted =
            wgpu::Features::SUBGROUP | wgpu::Features::SHADER_F16 | wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| format!("WebGPU refused a device: {error}."))?;
        let lost = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, reason| {
            _ = slot.lock().map(|mut slot| *slot = Some(reason))
        });
        Ok(Gpu { device, queue, info: adapter.get_info(), lost })
    }

    pub fn loss(&self) -> Option<String> {
        self.lost
            .lock()
            .ok()?
            .as_ref()
            .map(|reason| format!("The WebGPU device was lost. {reason}").trim_end().to_owned())
    }

    pub fn most_buffer_bytes(&self) -> u64 {
        self.device.limits().max_storage_buffer_binding_size
    }

    /// The adapter's name, which says so if it is software.
    pub fn name(&self) -> String {
        match (self.info.name.as_str(), self.info.device_type == wgpu::DeviceType::Cpu) {
            ("", true) => "a software adapter, on the CPU".into(),
            ("", false) => "this device's GPU".into(),
            (name, true) => format!("{name}, a software adapter"),
            (name, false) => name.into(),
        }
    }
}

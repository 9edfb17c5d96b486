//! Times a run's dispatches by the device's own timestamps.

use super::Gpu;

pub struct Clock {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Whether a dispatch of the current run has written the first timestamp.
    pub has_begun: bool,
}

impl Clock {
    pub const BYTES: usize = 16;

    pub fn new(gpu: &Gpu) -> Option<Clock> {
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Clock {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: Clock::BYTES as u64,
                usage,
                mapped_at_creation: false,
            }),
            has_begun: false,
        })
    }

    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: (!self.has_begun).then_some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) -> &wgpu::Buffer {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        &self.resolved
    }

    /// A browser rounds its timestamps, so a short run may take none of them.
    pub fn milliseconds(gpu: &Gpu, resolved: &[u8]) -> Option<f64> {
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(resolved);
        (end > start)
            .then(|| (end - start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6)
    }
}

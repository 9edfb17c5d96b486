//! Times a run's dispatches by the device's own timestamps.
//!
//! There are two. The run's first dispatch writes the start, and every dispatch overwrites the end.

use crate::Gpu;
use crate::buffers::copy_back;
use wgpu::BufferUsages;

const START: u32 = 0;
const END: u32 = 1;
const TIMESTAMPS: u32 = 2;
const BYTES: usize = TIMESTAMPS as usize * size_of::<u64>();

pub struct Clock {
    queries: wgpu::QuerySet,
    /// Where the timestamps are put for reading.
    resolved: wgpu::Buffer,
    /// Whether a dispatch of the current run has written the start.
    pub has_begun: bool,
}

impl Clock {
    /// `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Clock> {
        if !gpu.has(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let queries = gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: TIMESTAMPS,
        });
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let resolved = gpu.create_buffer(BYTES as u64, usage);
        Some(Clock { queries, resolved, has_begun: false })
    }

    /// The timestamps that the next dispatch is to write.
    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: if self.has_begun { None } else { Some(START) },
            end_of_pass_write_index: Some(END),
        }
    }

    /// The time from the start to the end, if there is any.
    pub async fn milliseconds(&self, gpu: &Gpu) -> Option<f64> {
        if !self.has_begun {
            return None;
        }
        let resolve = |encoder: &mut wgpu::CommandEncoder| {
            encoder.resolve_query_set(&self.queries, 0..TIMESTAMPS, &self.resolved, 0);
        };
        gpu.submit(resolve).await.ok()?;
        let bytes = copy_back(gpu, &self.resolved, BYTES).await.ok()?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
        // A browser rounds its timestamps, so a short run may seem to take no time.
        if end <= start {
            return None;
        }
        let nanoseconds = (end - start) as f64 * f64::from(gpu.queue.get_timestamp_period());
        Some(nanoseconds / 1e6)
    }
}

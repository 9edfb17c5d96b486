//! Buffers on the device, and the copies to and from them.
//!
//! WebGPU sizes and copies in whole words, so each buffer is padded to the next one.

use crate::{Error, Gpu};
use futures_channel::oneshot;
use wgpu::BufferUsages;

const WORD_BYTES: usize = 4;
/// Writes wait in staging memory until they are submitted, which is done after this much.
const MOST_STAGED_BYTES: usize = 16 << 20;
/// Reading goes a piece at a time, so that a large buffer is not held a third time.
const PIECE_BYTES: u64 = 32 << 20;

pub struct Buffer {
    gpu: Gpu,
    pub(crate) handle: wgpu::Buffer,
}

impl Buffer {
    /// It starts as zeros.
    pub async fn new(gpu: &Gpu, size: u32) -> Result<Buffer, Error> {
        let usage = BufferUsages::STORAGE
            | BufferUsages::UNIFORM
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        let size = size.max(1).next_multiple_of(WORD_BYTES as u32);
        let handle = gpu.checked(|| gpu.create_buffer(size.into(), usage)).await?;
        Ok(Buffer { gpu: gpu.clone(), handle })
    }

    /// Only a buffer's last piece may end inside a word.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        copy_to(&self.gpu, &self.handle, offset, bytes);
    }

    /// Its first `len` bytes, once all that was submitted has run.
    pub async fn read(&self, len: usize) -> Result<Vec<u8>, Error> {
        copy_back(&self.gpu, &self.handle, len).await
    }
}

impl Drop for Buffer {
    /// The browser would otherwise keep the memory until it next collects garbage.
    fn drop(&mut self) {
        self.handle.destroy();
    }
}

/// Queues a write. If `bytes` ends inside a word, the rest of that word becomes zero.
fn copy_to(gpu: &Gpu, buffer: &wgpu::Buffer, offset: usize, bytes: &[u8]) {
    let (words, rest) = bytes.split_at(bytes.len() / WORD_BYTES * WORD_BYTES);
    gpu.queue.write_buffer(buffer, offset as u64, words);
    if !rest.is_empty() {
        let mut last_word = [0; WORD_BYTES];
        last_word[..rest.len()].copy_from_slice(rest);
        gpu.queue.write_buffer(buffer, (offset + words.len()) as u64, &last_word);
    }

    let end = offset + bytes.len();
    if offset / MOST_STAGED_BYTES != end / MOST_STAGED_BYTES {
        gpu.queue.submit([]);
        _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }
}

/// The first `len` bytes of `source`, once all that was submitted has run.
pub async fn copy_back(gpu: &Gpu, source: &wgpu::Buffer, len: usize) -> Result<Vec<u8>, Error> {
    let staging_size = source.size().min(PIECE_BYTES);
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let staging = gpu.checked(|| gpu.create_buffer(staging_size, usage)).await?;

    let mut bytes = Vec::with_capacity(len);
    for start in (0..len as u64).step_by(PIECE_BYTES as usize) {
        let copied = staging_size.min(source.size() - start);
        gpu.submit(|encoder| encoder.copy_buffer_to_buffer(source, start, &staging, 0, copied))
            .await?;

        let (sender, receiver) = oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., |outcome| _ = sender.send(outcome));
        gpu.wait(receiver).await?.map_err(|_| Error::Unreadable)?;

        let piece = staging.get_mapped_range(..).map_err(|_| Error::Unreadable)?;
        let wanted = (staging_size as usize).min(len - bytes.len());
        bytes.extend_from_slice(&piece[..wanted]);
        // A buffer cannot be unmapped while there is a view of it.
        drop(piece);
        staging.unmap();
    }
    staging.destroy();
    Ok(bytes)
}

//! The engine, as the page's worker.

fn main() {
    #[cfg(target_arch = "wasm32")]
    lanelab::worker::host::serve();
}

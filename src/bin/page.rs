//! The page.

fn main() {
    #[cfg(target_arch = "wasm32")]
    lanelab::ui::start();
}

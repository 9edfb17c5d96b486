//! Hands each lesson's preview to scripts/finish-site.js, which runs this while the site is built.

fn main() {
    #[cfg(target_arch = "wasm32")]
    {
        #[wasm_bindgen::prelude::wasm_bindgen]
        extern "C" {
            #[wasm_bindgen(js_name = keepPreview)]
            fn keep_preview(name: &str, json: &str);
        }
        for (name, preview) in lanelab::worker::preview::all() {
            keep_preview(
                &name,
                &serde_json::to_string(&preview).expect("a preview has only text for keys"),
            );
        }
    }
}

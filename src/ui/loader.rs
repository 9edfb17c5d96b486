//! What `src/glue/boot.ts` fetches once the page has started: a lesson's preview, and then the engine.

use super::state::State;
use leptos::prelude::*;
use protocol::Preview;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lanelabLoader)]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetchPreview)]
    async fn fetch_preview(name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = downloadEngine)]
    pub async fn download_engine();
}

/// The open lesson's preview, unless a draft, another version or another view is what the page should show.
pub async fn preview(state: State) -> Option<Preview> {
    let (address, revision) = (state.address(), state.revision.get_untracked());
    let lesson = course::built_in(&address).ok()?;
    let is_as_built = || {
        state.revision.get_untracked() == revision
            && state.experiment.get_untracked() == lesson.variants[0].experiment
            && state.panes.get_untracked().iter().map(|pane| pane.view).eq([lesson.views[0]])
    };
    if !is_as_built() {
        return None;
    }
    let text = fetch_preview(&Preview::name(&address)).await.ok()?.as_string()?;
    serde_json::from_str(&text).ok().filter(|_| is_as_built())
}

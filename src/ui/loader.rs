//! What `src/glue/boot.ts` fetches once the page has started: a lesson's preview, and then the
//! engine.

use super::state::State;
use course::Lesson;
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

/// The open lesson's preview, unless the page should show a draft, another variant or another view.
pub async fn preview(state: State) -> Option<Preview> {
    let address = state.address();
    let lesson = course::built_in(&address).ok()?;
    if !is_as_built(state, &lesson) {
        return None;
    }
    let revision = state.revision.get_untracked();
    let text = fetch_preview(&Preview::name(&address)).await.ok()?.as_string()?;
    // The learner may have changed something meanwhile.
    if state.revision.get_untracked() != revision || !is_as_built(state, &lesson) {
        return None;
    }
    serde_json::from_str(&text).ok()
}

fn is_as_built(state: State, lesson: &Lesson) -> bool {
    let panes = state.panes.get_untracked();
    let has_first_view_only = panes.len() == 1 && panes[0].view == lesson.views[0];
    has_first_view_only && state.experiment.get_untracked() == lesson.variants[0].experiment
}

// What the page's Rust calls, as `lanelabGlue`.
export { Editor } from "./editor";
export { redraw } from "./picture";

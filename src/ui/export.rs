//! Saves the picture on screen as a file for slides.

use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use web_sys::{
    CanvasRenderingContext2d, Element, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement,
    XmlSerializer,
};

const STYLE: &str = concat!(
    include_str!("../../style/tokens.css"),
    include_str!("../../style/flow.css"),
    include_str!("../../style/lanes.css"),
    include_str!("../../style/memory.css"),
    include_str!("../../style/cost.css"),
    include_str!("../../style/compiled.css"),
    ":root{font:14px var(--sans);color:var(--text);background:var(--card)}.traveller,.overview,h3 button{display:none}",
);
/// Pixels of a PNG for each on screen.
const SHARPNESS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
}

pub fn is_dark() -> bool {
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme"));
    chosen.map_or_else(
        || {
            window()
                .match_media("(prefers-color-scheme: dark)")
                .ok()
                .flatten()
                .is_some_and(|query| query.matches())
        },
        |theme| theme == "dark",
    )
}

pub fn save(pane: &Element, format: Format) {
    let pane = pane.clone();
    leptos::task::spawn_local(async move {
        if let Err(error) = export(&pane, format).await {
            web_sys::console::error_1(&error);
        }
    });
}

/// Flow is SVG already; the other views are HTML, which an SVG file can hold.
async fn export(pane: &Element, format: Format) -> Result<(), JsValue> {
    let (flow, serializer) = (pane.query_selector("svg.flow")?, XmlSerializer::new()?);
    let is_window = flow.is_some() || pane.query_selector(".extent")?.is_some();
    let [width, height] = if is_window {
        [pane.client_width(), pane.client_height()]
    } else {
        [pane.scroll_width(), pane.scroll_height()]
    }
    .map(|side| side as u32);
    let content = match flow {
        Some(flow) => serializer.serialize_to_string(&flow)?,
        None => format!(
            r#"<foreignObject width="100%" height="100%">{}</foreignObject>"#,
            serializer.serialize_to_string(pane)?
        ),
    };
    let theme = if is_dark() { "dark" } else { "light" };
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" data-theme="{theme}" width="{width}" height="{height}"><style><![CDATA[{STYLE}]]></style>{content}</svg>"#
    );
    let mut address = format!("data:image/svg+xml,{}", js_sys::encode_uri_component(&svg));
    if format == Format::Png {
        let (image, canvas) = (
            HtmlImageElement::new()?,
            document().create_element("canvas")?.unchecked_into::<HtmlCanvasElement>(),
        );
        image.set_src(&address);
        wasm_bindgen_futures::JsFuture::from(image.decode()).await?;
        canvas.set_width(width * SHARPNESS);
        canvas.set_height(height * SHARPNESS);
        let context: CanvasRenderingContext2d =
            canvas.get_context("2d")?.ok_or("no canvas")?.unchecked_into();
        context.draw_image_with_html_image_element_and_dw_and_dh(
            &image,
            0.0,
            0.0,
            canvas.width().into(),
            canvas.height().into(),
        )?;
        address = canvas.to_data_url()?;
    }
    download(if format == Format::Png { "lanelab.png" } else { "lanelab.svg" }, &address);
    Ok(())
}

pub fn download(name: &str, address: &str) {
    if let Ok(link) =
        document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>)
    {
        link.set_href(address);
        link.set_download(name);
        link.click();
    }
}

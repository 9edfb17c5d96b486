//! Saving files: text, and the picture on screen for slides.

use super::theme::Theme;
use js_sys::encode_uri_component;
use leptos::prelude::document;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::{
    CanvasRenderingContext2d, Element, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement,
    XmlSerializer,
};

/// A saved picture carries the views' style sheets, and hides what only makes sense on the page.
const STYLE: &str = concat!(
    include_str!("../../style/tokens.css"),
    include_str!("../../style/flow.css"),
    include_str!("../../style/lanes.css"),
    include_str!("../../style/memory.css"),
    include_str!("../../style/cost.css"),
    include_str!("../../style/compiled.css"),
    ":root{font:14px var(--sans);color:var(--text);background:var(--card)}",
    ".traveller,.overview,h3 button{display:none}",
);
/// Pixels of a PNG for each on screen.
const SHARPNESS: u32 = 2;

#[derive(Clone, Copy)]
pub enum Format {
    Svg,
    Png,
}

pub fn download_text(name: &str, text: &str) {
    download(name, &format!("data:text/plain;charset=utf-8,{}", encode_uri_component(text)));
}

pub fn download_picture(pane: Element, format: Format) {
    spawn_local(async move {
        if let Err(error) = try_download_picture(&pane, format).await {
            web_sys::console::error_1(&error);
        }
    });
}

async fn try_download_picture(pane: &Element, format: Format) -> Result<(), JsValue> {
    let svg = Svg::of(pane)?;
    match format {
        Format::Svg => download("lanelab.svg", &svg.data_url),
        Format::Png => download("lanelab.png", &svg.to_png().await?),
    }
    Ok(())
}

fn download(name: &str, url: &str) {
    if let Ok(element) = document().create_element("a") {
        let link: HtmlAnchorElement = element.unchecked_into();
        link.set_href(url);
        link.set_download(name);
        link.click();
    }
}

struct Svg {
    data_url: String,
    width: u32,
    height: u32,
}

impl Svg {
    fn of(pane: &Element) -> Result<Svg, JsValue> {
        let flow = pane.query_selector("svg.flow")?;
        // Some views draw only the part of a large picture that is scrolled into sight.
        let is_window = flow.is_some() || pane.query_selector(".extent")?.is_some();
        let width = if is_window { pane.client_width() } else { pane.scroll_width() } as u32;
        let height = if is_window { pane.client_height() } else { pane.scroll_height() } as u32;

        // Flow is SVG already. The other views are HTML, which an SVG file can hold.
        let serializer = XmlSerializer::new()?;
        let content = match flow {
            Some(flow) => serializer.serialize_to_string(&flow)?,
            None => {
                let html = serializer.serialize_to_string(pane)?;
                format!(r#"<foreignObject width="100%" height="100%">{html}</foreignObject>"#)
            }
        };
        let theme = Theme::current().name();
        let namespace = r#"xmlns="http://www.w3.org/2000/svg""#;
        let attributes = format!(r#"data-theme="{theme}" width="{width}" height="{height}""#);
        let style = format!("<style><![CDATA[{STYLE}]]></style>");
        let svg = format!("<svg {namespace} {attributes}>{style}{content}</svg>");
        let data_url = format!("data:image/svg+xml,{}", encode_uri_component(&svg));
        Ok(Svg { data_url, width, height })
    }

    /// Returns the PNG's data URL.
    async fn to_png(&self) -> Result<String, JsValue> {
        let image = HtmlImageElement::new()?;
        image.set_src(&self.data_url);
        wasm_bindgen_futures::JsFuture::from(image.decode()).await?;

        let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
        canvas.set_width(self.width * SHARPNESS);
        canvas.set_height(self.height * SHARPNESS);
        let context = canvas.get_context("2d")?.ok_or("no canvas")?;
        let context: CanvasRenderingContext2d = context.unchecked_into();
        let width = f64::from(canvas.width());
        let height = f64::from(canvas.height());
        context
            .draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
        canvas.to_data_url()
    }
}

//! Turns a lesson's Markdown into HTML. Raw HTML in it stays text, and its links lead only to pages or to the web.

use super::Lesson;
use protocol::markup::{prose, put, text};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// What the lesson shows at one time: from one `##` heading to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub heading: String,
    pub html: String,
    /// Indexes the lesson's facts.
    pub facts: std::ops::Range<usize>,
}

/// Markdown without facts or actions.
pub fn to_html(markdown: &str) -> String {
    let mut lesson = Lesson::default();
    render(markdown, &mut lesson).unwrap_or_default()
}

pub(super) fn read(body: &str, lesson: &mut Lesson) -> Result<(), String> {
    let headings = Parser::new(body).into_offset_iter().filter(|(event, _)| {
        matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }))
    });
    let starts: Vec<usize> =
        [0].into_iter().chain(headings.map(|(_, range)| range.start)).chain([body.len()]).collect();
    for part in
        starts.windows(2).map(|pair| body[pair[0]..pair[1]].trim()).filter(|part| !part.is_empty())
    {
        let (heading, rest) = part
            .strip_prefix("## ")
            .map_or(("", part), |headed| headed.split_once('\n').unwrap_or((headed, "")));
        let (first, html) = (lesson.facts.len(), render(rest, lesson)?);
        lesson.sections.push(Section {
            heading: heading.replace('`', ""),
            html,
            facts: first..lesson.facts.len(),
        });
    }
    Ok(())
}

fn fact(query: &str, lesson: &mut Lesson) -> Result<String, String> {
    lesson.facts.push(lesson.files.fact(query)?);
    Ok(format!(r#"data-fact="{}""#, lesson.facts.len() - 1))
}

fn render(markdown: &str, lesson: &mut Lesson) -> Result<String, String> {
    let (mut events, mut parser) =
        (vec![], Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter());
    while let Some((event, range)) = parser.next() {
        let mut inner = |end: TagEnd| {
            parser
                .by_ref()
                .map(|(event, _)| event)
                .take_while(|event| *event != Event::End(end))
                .collect::<Vec<_>>()
        };
        let plain = |events: Vec<Event>| {
            events
                .into_iter()
                .filter_map(|event| {
                    if let Event::Text(text) | Event::Code(text) = event {
                        Some(text.into_string())
                    } else {
                        None
                    }
                })
                .collect::<String>()
        };
        events.push(match event {
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            Event::Start(Tag::Image { .. }) => Event::Text(plain(inner(TagEnd::Image)).into()),
            Event::Code(code)
                if code.starts_with('=') && code[1..].starts_with(char::is_alphabetic) =>
            {
                Event::Html(format!("<output {}>…</output>", fact(&code[1..], lesson)?).into())
            }
            Event::Start(Tag::Link { ref dest_url, .. })
                if let Some(script) = dest_url.strip_prefix("do:") =>
            {
                let label = plain(inner(TagEnd::Link));
                lesson.links.push((script.trim().into(), label.clone()));
                Event::Html(
                    format!(
                        r#"<button class="link" data-link="{}">{}</button>"#,
                        lesson.links.len() - 1,
                        text(&label)
                    )
                    .into(),
                )
            }
            Event::Start(Tag::Link { ref dest_url, .. })
                if !["#/", "https://", "http://"]
                    .iter()
                    .any(|start| dest_url.starts_with(start)) =>
            {
                return Err(format!(
                    "The link `{}` must start with `do:`, `#/` or `https://`.",
                    &markdown[range]
                ));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))) if &*kind == "predict" => {
                Event::Html(prediction(&plain(inner(TagEnd::CodeBlock)), lesson)?.into())
            }
            other => other,
        });
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    if html.contains("](&lt;do:") {
        return Err("A `do:` link cannot be read. Keep it on one line, and inside it write `\\<` and `\\>`.".into());
    }
    Ok(html)
}

/// A question, a line `=fact`, and what to say once the answer is shown.
fn prediction(block: &str, lesson: &mut Lesson) -> Result<String, String> {
    let (question, rest) =
        block.split_once("\n=").ok_or("A `predict` block needs a line that starts with `=`.")?;
    let (query, explanation) = rest.split_once('\n').unwrap_or((rest, ""));
    let (fact, mut html) = (fact(query, lesson)?, String::new());
    put!(
        html,
        r#"<form class="predict" {fact}><p><strong>Predict:</strong> {}</p>"#,
        prose(question)
    );
    put!(
        html,
        r#"<input aria-label="Your prediction" autocomplete="off"> <button class="chip">Step to see</button> <output></output>"#
    );
    put!(html, r#"<div class="explanation">{}</div></form>"#, render(explanation, lesson)?);
    Ok(html)
}

//! Turns a lesson's Markdown into HTML.
//!
//! The parser's events are passed on to its own HTML writer, apart from these:
//!
//! - Code that starts with `=` is a fact. It becomes an `<output>` for the page to fill in.
//! - A link to `do:` becomes a button, and a `predict` block a form.
//! - A lesson may come from anyone, so raw HTML and images stay text, and other links may lead only
//!   to pages or to the web.

use crate::{Error, Files, ScriptLink};
use protocol::Fact;
use protocol::markup::{prose, put, text};
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd,
};

const ALLOWED_LINKS: [&str; 3] = ["#/", "https://", "http://"];

/// What the lesson shows at one time: from one `##` heading to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub heading: String,
    pub html: String,
    /// Indexes the lesson's facts.
    pub facts: std::ops::Range<usize>,
}

/// All that follows a lesson's header.
#[derive(Default)]
pub(crate) struct Body {
    pub sections: Vec<Section>,
    pub facts: Vec<Fact>,
    pub links: Vec<ScriptLink>,
}

/// Markdown without facts or actions. Empty if it is faulty.
pub fn to_html(markdown: &str) -> String {
    let mut renderer = Renderer { files: &Files::default(), body: Body::default() };
    renderer.render(markdown).unwrap_or_default()
}

pub(crate) fn read(markdown: &str, files: &Files) -> Result<Body, Error> {
    let mut renderer = Renderer { files, body: Body::default() };
    for part in split_at_headings(markdown) {
        renderer.add_section(part)?;
    }
    Ok(renderer.body)
}

/// The parser finds the headings, since a line of a code block may also start with `##`.
fn split_at_headings(markdown: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if let Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }) = event {
            parts.push(markdown[start..range.start].trim());
            start = range.start;
        }
    }
    parts.push(markdown[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

struct Renderer<'a> {
    files: &'a Files,
    body: Body,
}

impl Renderer<'_> {
    fn add_section(&mut self, part: &str) -> Result<(), Error> {
        let (heading, rest) = match part.strip_prefix("## ") {
            Some(headed) => split_first_line(headed),
            None => ("", part),
        };
        let first_fact = self.body.facts.len();
        let html = self.render(rest)?;
        self.body.sections.push(Section {
            heading: heading.replace('`', ""),
            html,
            facts: first_fact..self.body.facts.len(),
        });
        Ok(())
    }

    fn render(&mut self, markdown: &str) -> Result<String, Error> {
        let mut parser = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
        let mut events = Vec::new();
        while let Some((event, range)) = parser.next() {
            let rewritten = match event {
                Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
                Event::Start(Tag::Image { .. }) => {
                    Event::Text(take_text_until(&mut parser, TagEnd::Image).into())
                }
                Event::Code(ref code) if let Some(query) = as_fact(code) => {
                    let position = self.add_fact(query)?;
                    Event::Html(format!(r#"<output data-fact="{position}">…</output>"#).into())
                }
                Event::Start(Tag::Link { ref dest_url, .. }) => {
                    if let Some(script) = dest_url.strip_prefix("do:") {
                        let label = take_text_until(&mut parser, TagEnd::Link);
                        Event::Html(self.script_button(label, script)?.into())
                    } else if ALLOWED_LINKS.iter().any(|start| dest_url.starts_with(start)) {
                        event
                    } else {
                        return Err(Error::ForbiddenLink { link: markdown[range].to_owned() });
                    }
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind)))
                    if &*kind == "predict" =>
                {
                    let block = take_text_until(&mut parser, TagEnd::CodeBlock);
                    Event::Html(self.prediction_form(&block)?.into())
                }
                other => other,
            };
            events.push(rewritten);
        }
        refuse_broken_link(&plain_text(events.iter().cloned()))?;
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        Ok(html)
    }

    /// Returns its position among the lesson's facts.
    fn add_fact(&mut self, query: &str) -> Result<usize, Error> {
        self.body.facts.push(self.files.fact(query)?);
        Ok(self.body.facts.len() - 1)
    }

    fn script_button(&mut self, label: String, script: &str) -> Result<String, Error> {
        refuse_broken_link(&label)?;
        let position = self.body.links.len();
        let html =
            format!(r#"<button class="link" data-link="{position}">{}</button>"#, text(&label));
        self.body.links.push(ScriptLink { label, script: script.trim().to_owned() });
        Ok(html)
    }

    /// `block` is a question, a line `=fact`, and what to say once the answer is shown.
    fn prediction_form(&mut self, block: &str) -> Result<String, Error> {
        let (question, rest) = block.split_once("\n=").ok_or(Error::PredictionWithoutFact)?;
        let (query, explanation) = split_first_line(rest);
        let position = self.add_fact(query)?;
        let explanation = self.render(explanation)?;
        refuse_broken_link(question)?;
        let mut html = String::new();
        put!(html, r#"<form class="predict" data-fact="{position}">"#);
        put!(html, "<p><strong>Predict:</strong> {}</p>", prose(question));
        put!(html, r#"<input aria-label="Your prediction" autocomplete="off"> "#);
        put!(html, r#"<button class="chip">Step to see</button> <output></output>"#);
        put!(html, r#"<div class="explanation">{explanation}</div></form>"#);
        Ok(html)
    }
}

/// `=depth` is a fact, while `==` is only code.
fn as_fact(code: &str) -> Option<&str> {
    code.strip_prefix('=').filter(|query| query.starts_with(char::is_alphabetic))
}

/// Markdown has no syntax errors: a link that it cannot read comes out as the author's own text.
fn refuse_broken_link(shown: &str) -> Result<(), Error> {
    if shown.contains("](<do:") { Err(Error::BrokenScriptLink) } else { Ok(()) }
}

/// Consumes the rest of an element, and gives its text without any formatting.
fn take_text_until(parser: &mut OffsetIter, end: TagEnd) -> String {
    let events = parser.map(|(event, _)| event);
    plain_text(events.take_while(|event| *event != Event::End(end)))
}

fn plain_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut plain = String::new();
    for event in events {
        if let Event::Text(piece) | Event::Code(piece) = event {
            plain.push_str(&piece);
        }
    }
    plain
}

fn split_first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

#[cfg(test)]
mod tests {
    use crate::Files;
    use expect_test::{Expect, expect};

    fn check(markdown: &str, expected: Expect) {
        let mut found = String::new();
        match super::read(markdown, &Files::default()) {
            Ok(body) => {
                for section in body.sections {
                    found += &format!("{:?} {:?}\n", section.heading, section.facts);
                    found += &section.html.replace("><", ">\n<").replace("> <", ">\n<");
                }
            }
            Err(error) => found += &format!("{error}\n"),
        }
        expected.assert_eq(&found);
    }

    #[test]
    fn headings_start_sections_with_their_own_facts() {
        check(
            "`=work` and `==`\n## The `sum`\n`=depth`",
            expect![[r#"
            "" 0..1
            <p>
            <output data-fact="0">…</output> and <code>==</code>
            </p>
            "The sum" 1..2
            <p>
            <output data-fact="1">…</output>
            </p>
        "#]],
        );
    }

    #[test]
    fn a_script_becomes_a_button() {
        check(
            "[Go *on*](<do: step end>)",
            expect![[r#"
            "" 0..0
            <p>
            <button class="link" data-link="0">Go on</button>
            </p>
        "#]],
        );
    }

    #[test]
    fn a_prediction_becomes_a_form() {
        check(
            "```predict\nHow deep?\n=depth\nA tree.\n```",
            expect![[r#"
            "" 0..1
            <form class="predict" data-fact="0">
            <p>
            <strong>Predict:</strong> How deep?</p>
            <input aria-label="Your prediction" autocomplete="off">
            <button class="chip">Step to see</button>
            <output>
            </output>
            <div class="explanation">
            <p>A tree.</p>
            </div>
            </form>"#]],
        );
        check(
            "```predict\nHow deep?\n```",
            expect![[r#"
            A `predict` block needs a line that starts with `=`.
        "#]],
        );
    }

    #[test]
    fn faulty_links_are_refused() {
        check(
            "[x](file.txt)",
            expect![[r#"
            The link `[x](file.txt)` must start with `do:`, `#/` or `https://`.
        "#]],
        );
        check(
            "[x](<do: replace a<b c>)",
            expect![[r#"
            A `do:` link cannot be read. Keep it on one line, and inside it write `\<` and `\>`.
        "#]],
        );
        check(
            "[x](<do: step\nend>)",
            expect![[r#"
            A `do:` link cannot be read. Keep it on one line, and inside it write `\<` and `\>`.
        "#]],
        );
    }
}

//! A plain table, which stands in for a picture for a screen reader or the keyboard.

use protocol::markup::{does, put, text};
use protocol::{Action, Picture};

pub(crate) const MOST_ROWS: usize = 300;

pub(crate) struct Table<const COLUMNS: usize> {
    pub caption: &'static str,
    pub headings: [&'static str; COLUMNS],
    pub rows: Vec<[Entry; COLUMNS]>,
}

pub(crate) enum Entry {
    Text(String),
    Button { label: String, action: Action },
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn render(&self) -> Picture {
        let mut out = format!(r#"<table class="listed"><caption>{}</caption><tr>"#, self.caption);
        for heading in self.headings {
            put!(out, r#"<th scope="col">{heading}</th>"#);
        }
        put!(out, "</tr>");
        for row in &self.rows {
            put!(out, "<tr>");
            for entry in row {
                match entry {
                    Entry::Text(words) => put!(out, "<td>{}</td>", text(words)),
                    Entry::Button { label, action } => {
                        put!(out, "<td><button {}>{}</button></td>", does(action), text(label));
                    }
                }
            }
            put!(out, "</tr>");
        }
        Picture { markup: out + "</table>", ..Picture::default() }
    }

    /// A line for each row.
    #[cfg(test)]
    pub fn outline(&self) -> String {
        let mut out = String::new();
        for row in &self.rows {
            let entries = row.each_ref().map(|entry| match entry {
                Entry::Text(words) | Entry::Button { label: words, .. } => words.as_str(),
            });
            put!(out, "{}\n", entries.join(" | ").trim_end());
        }
        out
    }
}

//! The `key: value` fields between a file's first two `---` lines.

use crate::Error;
use base::words;
use serde::de::DeserializeOwned;

const FIELD_NAMES: [&str; 10] = [
    "title",
    "experiments",
    "views",
    "controls",
    "expect",
    "sizes",
    "random",
    "budget",
    "unordered",
    "widths",
];

pub(crate) struct Header<'a> {
    /// In the order of the file. A key may come more than once.
    pub fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    /// The field's name, which for `expect` may be followed by a file's.
    pub key: &'a str,
    pub value: &'a str,
}

impl<'a> Header<'a> {
    /// The header of `text`, and the Markdown that follows it.
    pub fn read(text: &'a str) -> Result<(Header<'a>, &'a str), Error> {
        let opened = text.trim_start().trim_start_matches("---");
        let (header, body) = opened.split_once("\n---").ok_or(Error::NoHeader)?;
        let mut fields = Vec::new();
        for line in header.lines() {
            if !line.trim().is_empty() {
                fields.push(Field::read(line)?);
            }
        }
        Ok((Header { fields }, body))
    }

    /// The value of each line with this key.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |field| field.key == key).map(|field| field.value)
    }

    /// The items between the commas of those values.
    pub fn items(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let items = self.values(key).flat_map(|value| value.split(','));
        items.map(str::trim).filter(|item| !item.is_empty())
    }

    /// Those items as variants of an enum.
    pub fn names<T: DeserializeOwned>(&self, key: &'static str) -> Result<Vec<T>, Error> {
        let read_name = |name: &str| {
            serde_json::from_value(name.into())
                .map_err(|error| Error::UnknownName { field: key, cause: error.to_string() })
        };
        self.items(key).map(read_name).collect()
    }
}

impl<'a> Field<'a> {
    fn read(line: &'a str) -> Result<Field<'a>, Error> {
        let Some((key, value)) = line.split_once(':') else {
            return Err(Error::MalformedField { line: line.to_owned() });
        };
        let name = key.split(' ').next().unwrap_or_default();
        if !FIELD_NAMES.contains(&name) {
            let suggestion = words::suggestion(name, FIELD_NAMES);
            return Err(Error::UnknownField { name: name.to_owned(), suggestion });
        }
        Ok(Field { key, value: value.trim() })
    }
}

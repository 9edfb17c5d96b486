//! The changes that the page makes to an argument.

use crate::{Argument, Error, Fill, Part, Size, Sizes, Values, number};
use base::scalar::Scalar;

/// Longer parts stay fills, since a list of them would be too slow to edit.
const MOST_LISTED: u32 = 1 << 16;

impl Part {
    fn bits(&self, sizes: &Sizes, indices: std::ops::Range<u32>) -> Result<Vec<u64>, Error> {
        let mut bytes = vec![0; indices.len() * self.scalar.size() as usize];
        self.write(sizes, indices.start, &mut bytes)?;
        Ok(bytes
            .chunks_exact(self.scalar.size() as usize)
            .map(|cell| self.scalar.read(cell))
            .collect())
    }

    fn listed(&mut self, sizes: &Sizes) -> Result<&mut Vec<serde_json::Value>, Error> {
        if let Values::Fill(_) = self.values {
            let count = self.count(sizes)?;
            if count > MOST_LISTED {
                return Err(Error::TooLongToList { most: MOST_LISTED });
            }
            self.values = Values::List(
                self.bits(sizes, 0..count)?
                    .into_iter()
                    .map(|bits| number::to_json(self.scalar, bits))
                    .collect(),
            );
        }
        let Values::List(list) = &mut self.values else {
            unreachable!("it has just become a list")
        };
        Ok(list)
    }
}

impl Argument {
    /// The part that holds value `index` of the whole argument, and its index there.
    fn locate(&self, sizes: &Sizes, mut index: u32) -> Option<(usize, u32)> {
        self.parts.iter().enumerate().find_map(|(position, part)| {
            let count = part.count(sizes).ok()?;
            if index < count {
                return Some((position, index));
            }
            index -= count;
            None
        })
    }

    pub fn value(&self, sizes: &Sizes, index: u32) -> Option<(Scalar, u64)> {
        let (position, index) = self.locate(sizes, index)?;
        Some((
            self.parts[position].scalar,
            *self.parts[position].bits(sizes, index..index + 1).ok()?.first()?,
        ))
    }

    pub fn set_value(&mut self, sizes: &Sizes, index: u32, text: &str) -> Result<(), Error> {
        let (position, index) = self.locate(sizes, index).ok_or(Error::NoSuchValue)?;
        let part = &mut self.parts[position];
        let value = number::to_json(part.scalar, number::parse(part.scalar, text)?);
        part.listed(sizes)?[index as usize] = value;
        Ok(())
    }

    /// Gives a one-part argument `len` values. A list that grows counts on from its length; a
    /// very long one becomes a fill.
    pub fn resize(&mut self, sizes: &Sizes, len: Size) -> Result<(), Error> {
        let count = len.count("length", sizes)?;
        let [part] = &mut self.parts[..] else { return Err(Error::MixedTypes) };
        match &mut part.values {
            Values::Fill(fill) => fill.len = len,
            Values::List(_) if count > MOST_LISTED => {
                part.values = Values::Fill(
                    Fill { len, fill: Some("iota".into()), modulus: None, scale: None }.into(),
                )
            }
            Values::List(list) => {
                list.extend((list.len() as u32..count).map(|index| (index % 100 + 1).into()));
                list.truncate(count as usize);
            }
        }
        Ok(())
    }

    /// Fills every part with zeros, `"iota"` or `"hash"`.
    pub fn fill(&mut self, sizes: &Sizes, fill: Option<&str>) {
        for part in &mut self.parts {
            let len = if let Values::Fill(old) = &part.values {
                old.len.clone()
            } else {
                part.count(sizes).unwrap_or(0).into()
            };
            part.values = Values::Fill(
                Fill {
                    len,
                    fill: fill.map(Into::into),
                    modulus: (fill == Some("hash")).then(|| 100.into()),
                    scale: None,
                }
                .into(),
            );
        }
    }

    /// Replaces each value with one below 100, from `random` numbers between 0 and 1.
    pub fn randomise(&mut self, sizes: &Sizes, mut random: impl FnMut() -> f64) {
        self.fill(sizes, Some("hash"));
        for list in self.parts.iter_mut().filter_map(|part| part.listed(sizes).ok()) {
            list.fill_with(|| ((random() * 100.0) as u32).into());
        }
    }
}

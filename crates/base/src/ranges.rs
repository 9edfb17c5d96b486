//! A set of offsets, kept as stretches.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges {
    /// From each stretch's start to its end. No two touch.
    ends: BTreeMap<u32, u32>,
}

impl Ranges {
    /// The stretch that starts at `offset`, or else the last before it.
    fn at_or_before(&self, offset: u32) -> Option<Range<u32>> {
        self.ends.range(..=offset).next_back().map(|(&start, &end)| start..end)
    }

    pub fn contains(&self, offset: u32) -> bool {
        self.at_or_before(offset).is_some_and(|stretch| offset < stretch.end)
    }

    pub fn covers(&self, range: Range<u32>) -> bool {
        range.is_empty() || self.at_or_before(range.start).is_some_and(|own| range.end <= own.end)
    }

    /// Its parts inside `range`, in order.
    pub fn within(&self, range: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        let first = self.at_or_before(range.start).map_or(0, |stretch| stretch.start);
        let stretches = self.ends.range(first..range.end.max(first));
        let clipped =
            move |(&start, &end): (&u32, &u32)| start.max(range.start)..end.min(range.end);
        stretches.map(clipped).filter(|part| !part.is_empty())
    }

    pub fn insert(&mut self, mut range: Range<u32>) {
        if self.covers(range.clone()) {
            return;
        }
        while let Some(touching) = self.at_or_before(range.end).filter(|own| own.end >= range.start)
        {
            self.ends.remove(&touching.start);
            range = range.start.min(touching.start)..range.end.max(touching.end);
        }
        self.ends.insert(range.start, range.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_join_where_they_touch() {
        let mut ranges = Ranges::default();
        for range in [8..12, 20..24, 0..4, 30..30] {
            ranges.insert(range);
        }
        assert_eq!(ranges.within(2..22).collect::<Vec<_>>(), [2..4, 8..12, 20..22]);
        assert!(ranges.contains(11) && !ranges.contains(12) && !ranges.covers(0..12));
        ranges.insert(4..21);
        assert!(ranges.covers(0..24) && !ranges.covers(0..25));
        assert_eq!(ranges.within(0..99).count(), 1);
    }
}

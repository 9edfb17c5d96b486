//! Hands out stretches of addresses: the smallest free one that fits, or else new ones at the top.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct FreeList {
    /// Everything from here on is free.
    top: u32,
    /// The length of each free stretch below the top, by its start. No two touch.
    by_start: BTreeMap<u32, u32>,
    /// The same stretches, as length and then start.
    by_len: BTreeSet<(u32, u32)>,
}

impl FreeList {
    pub fn starting_at(top: u32) -> FreeList {
        FreeList { top, ..FreeList::default() }
    }

    /// The start of `len` addresses that end by `limit`.
    pub fn take(&mut self, len: u32, limit: u32) -> Option<u32> {
        let Some(&(free_len, start)) = self.by_len.range((len, 0)..).next() else {
            let end = self.top.checked_add(len).filter(|&end| end <= limit)?;
            return Some(std::mem::replace(&mut self.top, end));
        };
        self.remove(start);
        if free_len > len {
            self.insert(start + len, free_len - len);
        }
        Some(start)
    }

    pub fn give_back(&mut self, mut start: u32, mut len: u32) {
        len += self.remove(start + len);
        if let Some((&before, &before_len)) = self.by_start.range(..start).next_back()
            && before + before_len == start
        {
            len += self.remove(before);
            start = before;
        }
        if start + len == self.top {
            self.top = start;
        } else {
            self.insert(start, len);
        }
    }

    fn insert(&mut self, start: u32, len: u32) {
        self.by_start.insert(start, len);
        self.by_len.insert((len, start));
    }

    /// The length of the free stretch that started there, or 0.
    fn remove(&mut self, start: u32) -> u32 {
        let len = self.by_start.remove(&start).unwrap_or(0);
        self.by_len.remove(&(len, start));
        len
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_joined_and_used_again() {
        let mut list = FreeList::starting_at(100);
        let starts = [10, 20, 30, 40].map(|len| list.take(len, 200).unwrap());
        assert_eq!(starts, [100, 110, 130, 160]);
        assert_eq!(list.take(1, 200), None);

        list.give_back(100, 10);
        list.give_back(130, 30);
        assert_eq!(list.take(31, 200), None);
        assert_eq!(list.take(25, 200), Some(130));
        list.give_back(130, 25);
        list.give_back(110, 20);
        assert_eq!(list.take(60, 200), Some(100));

        list.give_back(100, 60);
        list.give_back(160, 40);
        assert_eq!(list.take(100, 200), Some(100));
    }
}

//! What one subgroup's access costs, from its lanes' offsets.

use step::OUTSIDE;

const SECTOR_BYTES: u32 = 32;
const BANKS: u32 = 32;
const BANK_BYTES: u32 = 4;

/// The distinct aligned pieces of `size` bytes that accesses of `bytes` bytes touch, ascending.
#[inline(always)]
fn pieces<'a>(offsets: &[u32], bytes: u32, size: u32, scratch: &'a mut Vec<u32>) -> &'a [u32] {
    scratch.clear();
    if let [first, .., last] = *offsets
        && first != OUTSIDE
        && last != OUTSIDE
        && are_consecutive(offsets, bytes)
    {
        scratch.extend(first / size..(last + bytes).div_ceil(size));
        return scratch;
    }
    for &offset in offsets.iter().filter(|&&offset| offset != OUTSIDE) {
        for piece in offset / size..(offset + bytes).div_ceil(size) {
            if scratch.last() != Some(&piece) {
                scratch.push(piece);
            }
        }
    }
    scratch.sort_unstable();
    scratch.dedup();
    scratch
}

/// It looks at every pair, since a loop that cannot stop early is vectorised.
#[inline(always)]
fn are_consecutive(offsets: &[u32], bytes: u32) -> bool {
    offsets.windows(2).fold(true, |all, pair| all & (pair[1] == pair[0].wrapping_add(bytes)))
}

/// How many lanes go to an address that another has gone to.
pub(super) fn repeats(offsets: &[u32], scratch: &mut Vec<u32>) -> u64 {
    (offsets.len() - pieces(offsets, 1, 1, scratch).len()) as u64
}

/// The sectors of a buffer that the access touches.
pub fn sectors<'a>(offsets: &[u32], bytes: u32, scratch: &'a mut Vec<u32>) -> &'a [u32] {
    pieces(offsets, bytes, SECTOR_BYTES, scratch)
}

/// The passes that an access to shared memory takes, and the fewest that so many words could.
/// The words are left in `scratch`.
pub fn bank_passes(offsets: &[u32], bytes: u32, scratch: &mut Vec<u32>) -> (u32, u32) {
    let words = pieces(offsets, bytes, BANK_BYTES, scratch);
    if words.first().zip(words.last()).is_some_and(|(first, last)| last - first < BANKS) {
        return (1, 1);
    }
    let mut words_in_bank = [0; BANKS as usize];
    for word in words {
        words_in_bank[(word % BANKS) as usize] += 1;
    }
    (words_in_bank.into_iter().max().unwrap_or(0), (words.len() as u32).div_ceil(BANKS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strided(stride: u32) -> Vec<u32> {
        (0..32).map(|lane| lane * stride).collect()
    }

    #[test]
    fn sectors_grow_with_the_stride() {
        let count = |stride, bytes| sectors(&strided(stride), bytes, &mut vec![]).len();
        assert_eq!([count(0, 4), count(4, 4), count(16, 16), count(128, 4)], [1, 4, 16, 32]);
        assert_eq!(sectors(&[OUTSIDE, 30], 4, &mut vec![]), [0, 1]);
    }

    #[test]
    fn only_different_words_of_one_bank_conflict() {
        let passes = |stride, bytes| bank_passes(&strided(stride), bytes, &mut vec![]);
        assert_eq!([passes(0, 4), passes(4, 4), passes(132, 4)], [(1, 1); 3]);
        assert_eq!([passes(8, 4), passes(128, 4), passes(8, 8)], [(2, 1), (32, 1), (2, 2)]);
    }
}

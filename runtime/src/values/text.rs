//! Comparing short strings. Names and labels are too short to repay a call of `memcmp`.

use std::cmp::Ordering;

/// `a == b`, by two overlapping words where they cover the text.
#[inline(always)]
pub(crate) fn same(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            33.. => a == b,
            17.. => ends::<16>(a, b),
            8.. => ends::<8>(a, b),
            4.. => ends::<4>(a, b),
            2.. => ends::<2>(a, b),
            _ => a.first() == b.first(),
        }
}

/// An order for tables of names, in which the length settles most comparisons.
#[inline(always)]
pub(crate) fn shorter_first(a: &str, b: &str) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| if same(a, b) { Ordering::Equal } else { a.bytes().cmp(b.bytes()) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_difference_at_any_position_is_seen() {
        for length in 0..40 {
            let text = "a".repeat(length);
            assert!(super::same(&text, &text.clone()) && !super::same(&text, &"a".repeat(length + 1)));
            for at in 0..length {
                assert!(!super::same(&text, &format!("{}b{}", &text[..at], &text[at + 1..])), "{at} of {length}");
            }
        }
    }
}

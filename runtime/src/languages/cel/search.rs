//! Substring search for names, labels and images, which are too short to repay the set-up of a general searcher.

/// Up to this length, trying each position is fastest, and its quadratic worst case is harmless.
const SHORT: usize = 64;

/// The byte offset of the first `part` in `text`.
#[inline]
pub(super) fn find(text: &str, part: &str) -> Option<usize> {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    match part {
        [] => Some(0),
        [byte] if text.len() < 16 => text.iter().position(|other| other == byte),
        [byte] => memchr::memchr(*byte, text),
        _ if part.len() > text.len() => None,
        [first, ..] if text.len() <= SHORT => {
            let starts = &text[..=text.len() - part.len()];
            (0..starts.len()).find(|at| starts[*at] == *first && text[*at..].starts_with(part))
        }
        _ => find_in_long(text, part),
    }
}

#[inline(never)]
fn find_in_long(text: &[u8], part: &[u8]) -> Option<usize> {
    memchr::memmem::find(text, part)
}

/// The byte offset of each `part` in `text`, without overlaps. The empty string is at every character boundary.
#[inline]
pub(super) fn occurrences(text: &str, part: &str) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = text.get(from..)?;
        let at = from + find(rest, part)?;
        from = at + if part.is_empty() { rest.chars().next().map_or(1, char::len_utf8) } else { part.len() };
        Some(at)
    })
}

//! The text that libyaml is given. Where it would read the document otherwise than go-yaml, a marker is inserted that
//! is an ordinary character to it, and that is taken out of each scalar again.

use std::borrow::Cow;
use std::ops::Range;

/// Private-use characters, and the one way in which an escape can spell each.
const MARKERS: [(char, &str); 3] =
    [('\u{104729}', "U00104729"), ('\u{105863}', "U00105863"), ('\u{109151}', "U00109151")];

pub(super) struct Input<'a> {
    /// The file, whose offsets nodes and faults have.
    pub(super) file: &'a str,
    pub(super) range: Range<usize>,
    pub(super) text: Cow<'a, str>,
    marker: Option<char>,
    /// Where in `text` each insertion ends, and how many bytes are inserted up to there.
    insertions: Vec<(usize, usize)>,
}

impl<'a> Input<'a> {
    pub(super) fn new(file: &'a str, range: Range<usize>) -> Self {
        let own = file.get(range.clone()).unwrap_or_default();
        let mut input = Input { file, range, text: own.into(), marker: None, insertions: Vec::new() };
        let places = places(own);
        if places.is_empty() {
            return input;
        }
        // A text that holds every marker is not written in earnest, and only loses those characters.
        let is_free = |(marker, escape): &(char, &str)| !own.contains(*marker) && !own.contains(escape);
        let (marker, _) = MARKERS.into_iter().find(is_free).unwrap_or(MARKERS[0]);
        let (mut text, mut copied) = (String::with_capacity(own.len() + 5 * places.len()), 0);
        for at in places {
            text.push_str(own.get(copied..at).unwrap_or_default());
            if text.ends_with('\\') {
                text.push('\\');
            }
            text.push(marker);
            input.insertions.push((text.len(), text.len() - at));
            copied = at;
        }
        text.push_str(own.get(copied..).unwrap_or_default());
        Input { text: text.into(), marker: Some(marker), ..input }
    }

    /// The offset in the file of a byte of `text`.
    pub(super) fn offset(&self, index: u64) -> usize {
        let index = usize::try_from(index).unwrap_or(usize::MAX);
        let before = self.insertions.partition_point(|(end, _)| *end <= index);
        let inserted = self.insertions[..before].last().map_or(0, |(_, inserted)| *inserted);
        self.file.floor_char_boundary(self.range.start + (index - inserted).min(self.range.len()))
    }

    /// A scalar's value without the markers.
    pub(super) fn restore(&self, value: String) -> String {
        match self.marker {
            Some(marker) if value.contains(marker) => value.replace(&format!("\\{marker}"), "").replace(marker, ""),
            _ => value,
        }
    }
}

/// The offsets at which a marker goes, in order.
fn places(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let has_verbatim_tag = text.contains(">,");
    let place = |at| {
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        let is_needed = match (bytes[at], after.first()) {
            // To go-yaml `\'` is an escape. Within double quotes, `\\` is one that leaves a backslash to take out.
            (b'\\', Some(b'\'')) => before.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0,
            // To go-yaml the colon of `[a:, b]` is text.
            (b':', Some(b',' | b']' | b'}')) => before.last().is_some_and(|last| !b"\"' \t\r\n[]{},".contains(last)),
            // libyaml panics at a comma that ends a tag between brackets. With the marker, it refuses the tag.
            (b'!', Some(b'<')) if has_verbatim_tag => true,
            (b'!', _) => after.iter().find(|byte| !is_in_tag(**byte)) == Some(&b','),
            _ => false,
        };
        is_needed.then_some(at + 1)
    };
    memchr::memchr3_iter(b'\\', b':', b'!', bytes).filter_map(place).collect()
}

/// Of several `!` in a tag, only the last is marked.
fn is_in_tag(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_;/?:@&=+$.%~*'()".contains(&byte)
}

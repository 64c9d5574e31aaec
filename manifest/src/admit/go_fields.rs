//! Reads `go_fields.txt`, which says what Go's encoder does with each field of a built-in type when it is empty.
//!
//! A line names a type, then its fields that are not the usual `omitempty` value or pointer to a struct:
//!
//! ```text
//! FIELD*   a pointer to a scalar: its zero is kept       FIELD!   always written: a struct, or no `omitempty`
//! FIELD?   a pointer that is written as null if unset    FIELD~   `omitzero`, which came with Kubernetes 1.34
//! FIELD+   an integer of 64 bits rather than 32; it comes before any other mark
//! ```

use std::collections::HashMap;
use std::sync::LazyLock;

/// What becomes of a field that is unset or zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Empty {
    #[default]
    Dropped,
    KeptIfSet,
    Written,
    NullIfUnset,
    DroppedIfZero,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GoField {
    pub name: &'static str,
    pub empty: Empty,
    pub is_64_bits: bool,
}

static TYPES: LazyLock<HashMap<&'static str, Vec<GoField>>> = LazyLock::new(|| {
    (include_str!("go_fields.txt").lines())
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '))
        .map(|(name, fields)| (name, fields.split(' ').map(read).collect()))
        .collect()
});

/// The fields of a built-in type that have a mark, in any version of Kubernetes.
pub(super) fn of(name: &str) -> &'static [GoField] {
    TYPES.get(name).map_or(&[], Vec::as_slice)
}

fn read(word: &'static str) -> GoField {
    let empty = match word.as_bytes().last() {
        Some(b'*') => Empty::KeptIfSet,
        Some(b'!') => Empty::Written,
        Some(b'?') => Empty::NullIfUnset,
        Some(b'~') => Empty::DroppedIfZero,
        _ => Empty::Dropped,
    };
    GoField { name: word.trim_end_matches(['*', '!', '?', '~', '+']), empty, is_64_bits: word.contains('+') }
}

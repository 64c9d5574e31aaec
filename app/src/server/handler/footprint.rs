//! Estimates the memory that a review takes once it is read for a handler. Reading cannot be stopped halfway, so the
//! estimate comes first.

/// A node of a JSON map, or a struct as large as a `Container`, in a list that has room to spare.
const PER_OBJECT: usize = 1536;
/// A value or an entry in a collection that has room to spare, and the allocator's share.
const PER_MEMBER: usize = 96;

/// For one copy of the JSON, as a tree or as structs.
pub(super) fn of_copy(json: &[u8]) -> usize {
    let (mut total, mut in_string, mut bytes) = (json.len(), false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b'{' => total = total.saturating_add(PER_OBJECT),
            b'[' => total = total.saturating_add(2 * PER_MEMBER),
            b',' => total = total.saturating_add(PER_MEMBER),
            _ => {}
        }
    }
    total
}

#[cfg(test)]
mod tests {
    #[test]
    fn brackets_count_only_outside_strings() {
        assert_eq!(super::of_copy(br#""{[,\"{\\""#), 10);
        assert_eq!(super::of_copy(br#"["\\",{}]"#), 9 + 3 * super::PER_MEMBER + super::PER_OBJECT);
    }
}

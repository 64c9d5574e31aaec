//! The formats of strings that the API server checks.

pub(super) fn is_checked(_format: &str) -> bool {
    false
}

pub(super) fn is_valid(_format: &str, _text: &str) -> bool {
    true
}

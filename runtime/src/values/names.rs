//! The forms that Kubernetes demands of names and labels.

/// Whether it is a DNS subdomain, as most objects' names must be.
pub fn is_dns_subdomain(name: &str) -> bool {
    let end = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.len() <= 253 && name.split('.').all(|label| is_word(label, end, b"-"))
}

/// Whether it is a DNS label, as a namespace's name must be.
pub fn is_dns_label(name: &str) -> bool {
    name.len() <= 63 && !name.contains('.') && is_dns_subdomain(name)
}

/// Whether it is a label's key: an optional DNS subdomain and `/`, then a short name.
pub fn is_qualified_name(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').unwrap_or(("a", key));
    is_dns_subdomain(prefix) && !name.is_empty() && is_label_value(name)
}

/// Whether it is a label's value.
pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || (value.len() <= 63 && is_word(value, u8::is_ascii_alphanumeric, b"-_."))
}

/// Whether it can stand as one segment of a URL's path, which is all that some kinds ask of a name.
pub fn is_path_segment(name: &str) -> bool {
    !matches!(name, "." | "..") && !name.contains(['/', '%'])
}

/// Whether it starts and ends with an `end` byte, and holds only those and `inner` ones.
pub(crate) fn is_word(word: &str, end: impl Fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = word.as_bytes();
    bytes.first().is_some_and(&end)
        && bytes.last().is_some_and(&end)
        && bytes.iter().all(|byte| end(byte) || inner.contains(byte))
}

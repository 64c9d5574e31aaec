//! The formats that the API server demands of names.

use celadmit::__private::{is_dns_subdomain, is_label_value, is_qualified_name};

/// A format of name, and the words that describe it after "must be".
#[derive(Clone, Copy)]
pub(crate) struct NameFormat {
    pub(super) accepts: fn(&str) -> bool,
    pub(super) description: &'static str,
}

pub(super) const QUALIFIED: NameFormat = NameFormat {
    accepts: is_qualified_name,
    description: "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, after an optional \
                  prefix such as `example.com/`",
};
pub(super) const UNQUALIFIED: NameFormat = NameFormat {
    accepts: |name| !name.is_empty() && is_label_value(name),
    description: "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
};
pub(super) const IDENTIFIER: NameFormat =
    NameFormat { accepts: is_identifier, description: "a CEL identifier that is not a reserved word" };
pub(super) const API_VERSION: NameFormat = NameFormat {
    accepts: |name| match name.split_once('/') {
        Some((group, version)) => (group.is_empty() || is_dns_subdomain(group)) && is_label(version),
        None => is_label(name),
    },
    description: "a version such as `v1`, or a group and version such as `example.com/v1`",
};
pub(super) const KIND: NameFormat = NameFormat {
    accepts: |name| is_label(&name.to_ascii_lowercase()),
    description: "at most 63 letters, digits and `-`, starting with a letter and not ending with `-`",
};

/// The words that cannot be a name in CEL.
pub(crate) const RESERVED_WORDS: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

pub(crate) fn is_label(name: &str) -> bool {
    name.len() <= 63 && name.starts_with(char::is_alphabetic) && !name.contains('.') && is_dns_subdomain(name)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        && !RESERVED_WORDS.contains(&name)
}

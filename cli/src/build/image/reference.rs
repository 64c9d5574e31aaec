//! An image's name, as Docker and containerd read it.

use std::fmt;
use std::str::FromStr;

/// A name in full, with its registry and tag.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    repository: String,
    tag: String,
}

impl Reference {
    pub(super) fn tag(&self) -> &str {
        &self.tag
    }
}

impl Default for Reference {
    fn default() -> Self {
        Reference { repository: "localhost/celadmit".into(), tag: "latest".into() }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.repository, self.tag)
    }
}

impl FromStr for Reference {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.contains('@') {
            return Err("a digest comes from the image and cannot be chosen; give a tag");
        }
        let (name, tag) = text.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((text, "latest"));
        let names_registry = |(first, _): &(&str, &str)| first.contains(['.', ':']) || *first == "localhost";
        let (registry, path) = name.split_once('/').filter(names_registry).unwrap_or(("docker.io", name));
        let library = if registry == "docker.io" && !path.contains('/') { "library/" } else { "" };
        let repository = format!("{registry}/{library}{path}");
        if !is_registry(registry) || !path.split('/').all(is_component) || repository.len() > 255 {
            return Err("give a lower-case name such as example.com/policies:1");
        }
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if !tag.starts_with(is_word) || !tag.chars().all(|it| is_word(it) || ".-".contains(it)) || tag.len() > 128 {
            return Err(
                "a tag has 1 to 128 letters, digits, `_`, `.` and `-`, and starts with neither of the last two",
            );
        }
        Ok(Reference { repository, tag: tag.into() })
    }
}

fn is_registry(text: &str) -> bool {
    let (host, port) = text.split_once(':').unwrap_or((text, "443"));
    let is_label = |label: &str| label.split('-').all(|part| part.chars().all(|it| it.is_ascii_alphanumeric()));
    host.split('.').all(|label| !label.is_empty() && label.trim_matches('-') == label && is_label(label))
        && !port.is_empty()
        && port.chars().all(|it| it.is_ascii_digit())
}

/// Runs of lower-case letters and digits, with `.`, `_`, `__` or dashes between them.
fn is_component(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let is_separator = |gap: &str| matches!(gap, "." | "_" | "__") || gap.chars().all(|it| it == '-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(is_separator)
}

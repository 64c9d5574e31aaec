//! How a rule spells a property whose name is no identifier of CEL.

use crate::load::names::RESERVED_WORDS;

/// Underscores come first, since the others' escapes hold some.
const ESCAPES: [(&str, &str); 4] = [("__", "underscores"), (".", "dot"), ("-", "dash"), ("/", "slash")];

pub(crate) fn is_keyword(name: &str) -> bool {
    RESERVED_WORDS.contains(&name)
}

/// What a rule calls a property. `None` if no rule can name it.
pub(crate) fn escape(name: &str) -> Option<String> {
    if is_keyword(name) {
        return Some(format!("__{name}__"));
    }
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_.-/".contains(letter);
    let can_be_named = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_allowed);
    can_be_named.then(|| {
        ESCAPES.iter().fold(name.into(), |text: String, (plain, word)| text.replace(plain, &format!("__{word}__")))
    })
}

/// The property that a name stands for. `None` if it holds a `__word__` that is no escape.
pub(crate) fn unescape(written: &str) -> Option<String> {
    let (mut name, mut rest) = (String::new(), written);
    while let Some(letter) = rest.chars().next() {
        let word = rest.strip_prefix("__").and_then(|after| after.split('_').next()).unwrap_or_default();
        if !word.is_empty() && rest[2 + word.len()..].starts_with("__") {
            let whole = (is_keyword(word) && word.len() + 4 == written.len()).then_some(word);
            name.push_str(ESCAPES.iter().find(|escape| escape.1 == word).map(|escape| escape.0).or(whole)?);
            rest = &rest[word.len() + 4..];
        } else {
            name.push(letter);
            rest = &rest[letter.len_utf8()..];
        }
    }
    Some(name)
}

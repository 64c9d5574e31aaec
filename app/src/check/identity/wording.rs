//! Takes out of names and messages what changes while the fault stays, and compares what messages say.

use std::collections::HashSet;

use celadmit::pod_security;
use serde_json::Value;

/// kustomize ends a generated name with a hyphen and ten of these: hexadecimal digits, five of them replaced.
const HASH_DIGITS: &[u8] = b"2456789bcdfghkmt";
const HASH_LENGTH: usize = 10;
/// The API server appends five characters to a `generateName`, of which it keeps at most 58.
const SUFFIX_LENGTH: usize = 5;
const PREFIX_LENGTH: usize = 58;

/// Names that were made from a `generateName`, each with the pattern that stands for it.
#[derive(Default)]
pub(super) struct Generated(Vec<(String, String)>);

impl Generated {
    pub(super) fn learn(&mut self, object: &Value) {
        let metadata = &object["metadata"];
        if let (Some(name), Some(prefix)) = (metadata["name"].as_str(), metadata["generateName"].as_str())
            && !prefix.is_empty()
            && let Some(suffix) = name.strip_prefix(prefix.get(..PREFIX_LENGTH).unwrap_or(prefix))
            && suffix.len() == SUFFIX_LENGTH
        {
            self.0.push((name.into(), format!("{prefix}*")));
        }
    }

    /// The last name first, since a Pod's holds its Job's.
    pub(super) fn replaced(&self, text: &str) -> String {
        self.0.iter().rev().fold(text.into(), |text, (name, pattern)| text.replace(name, pattern))
    }
}

/// `settings-5f7k9h2b4m` becomes `settings-*`.
pub(super) fn without_hashes(text: &str) -> String {
    let (mut steady, mut parts) = (String::new(), text.split('-').peekable());
    steady.extend(parts.next());
    while let Some(part) = parts.next() {
        let (word, rest) = part.split_at(part.find(|it: char| !it.is_alphanumeric()).unwrap_or(part.len()));
        let is_hash = word.len() == HASH_LENGTH
            && word.bytes().all(|digit| HASH_DIGITS.contains(&digit))
            && !word.bytes().all(|digit| digit.is_ascii_digit())
            && (!rest.is_empty() || parts.peek().is_none());
        steady.extend(["-", if is_hash { "*" } else { word }, rest]);
    }
    steady
}

/// `containers[2]` becomes `containers[*]`. A list of values, as in `ports [80]`, stays.
pub(super) fn without_positions(text: &str) -> String {
    let (mut steady, mut parts) = (String::new(), text.split('['));
    steady.extend(parts.next());
    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
        let is_position = rest.len() < part.len() && rest.starts_with(']') && steady.ends_with(char::is_alphabetic);
        steady.extend(if is_position { ["[*", rest] } else { ["[", part] });
    }
    steady
}

/// Whether each word of `later` is in `earlier`, as when a list of names has become shorter.
pub(in crate::check) fn says_no_more(policy: &str, later: &str, earlier: &str) -> bool {
    /// Pod Security writes `containers "a", "b" use` and `container "a" uses`.
    fn words(text: &str, has_plurals: bool) -> impl Iterator<Item = &str> {
        (text.split(|it: char| it.is_whitespace() || ",;()[]{}<>".contains(it)))
            .map(|word| word.trim_end_matches(['.', ':']))
            .map(move |word| word.strip_suffix('s').filter(|_| has_plurals).unwrap_or(word))
            .filter(|word| !word.is_empty())
    }
    let has_plurals = policy == pod_security::NAME;
    let known = HashSet::<_>::from_iter(words(earlier, has_plurals).map(unquoted));
    words(later, has_plurals).map(unquoted).all(|word| known.contains(word))
}

/// The quotes may be around a whole list, as in `'a, b'`.
fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\'', '`'])
}

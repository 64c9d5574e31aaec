//! Gives each anchor a name of its own. Once a name is defined twice, serde_yaml resolves aliases to the wrong value.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde::de::IgnoredAny;

const NAME_LETTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
/// Telling an anchor from text that looks like one takes a parse, so the bytes parsed for that are limited.
const MAX_PROBED_BYTES: usize = 32 << 20;

/// What may be an anchor or an alias, or may stand within a string or a comment.
struct Mention<'a> {
    at: usize,
    name: &'a str,
    is_anchor: bool,
}

/// The text with every offset unchanged. The error is the offset of an anchor that is defined again too often.
pub(super) fn made_unique(text: &str) -> Result<Cow<'_, str>, usize> {
    let mentions: Vec<Mention<'_>> = mentions(text);
    let mut definitions: HashMap<&str, usize> = HashMap::new();
    for anchor in mentions.iter().filter(|mention: &&Mention<'_>| mention.is_anchor) {
        *definitions.entry(anchor.name).or_default() += 1;
    }
    let aliased: HashSet<&str> =
        mentions.iter().filter_map(|mention: &Mention<'_>| (!mention.is_anchor).then_some(mention.name)).collect();
    let is_at_risk =
        |mention: &&Mention<'_>| aliased.contains(mention.name) && definitions.get(mention.name) > Some(&1);
    let mut taken: HashSet<String> = mentions.iter().map(|mention: &Mention<'_>| mention.name.to_owned()).collect();
    let mut current: HashMap<&str, String> = HashMap::new();
    let mut renamed: Cow<'_, str> = Cow::Borrowed(text);
    for (probes, &Mention { at, name, is_anchor }) in mentions.iter().filter(is_at_risk).enumerate() {
        if probes.saturating_mul(text.len()) > MAX_PROBED_BYTES {
            return Err(at);
        }
        if !starts_token(text, at) {
            continue;
        }
        if is_anchor {
            let unique: String =
                if current.contains_key(name) { unused_name(name.len(), &taken).ok_or(at)? } else { name.to_owned() };
            taken.insert(unique.clone());
            current.insert(name, unique);
        }
        if let Some(unique) = current.get(name) {
            renamed.to_mut().replace_range(at + 1..at + 1 + name.len(), unique);
        }
    }
    Ok(renamed)
}

fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mention = |at: usize| {
        let rest: &str = text.get(at + 1..)?;
        let name: &str = rest.get(..rest.bytes().take_while(|byte: &u8| NAME_LETTERS.contains(byte)).count())?;
        let is_in_word: bool = text.get(..at)?.ends_with(|last: char| last.is_ascii_alphanumeric());
        (!name.is_empty() && !is_in_word).then(|| Mention {
            at,
            name,
            is_anchor: text.as_bytes().get(at) == Some(&b'&'),
        })
    };
    memchr::memchr2_iter(b'&', b'*', text.as_bytes()).filter_map(mention).collect()
}

/// `@` may stand in any string or comment, but can start no token.
fn starts_token(text: &str, at: usize) -> bool {
    let mut probe: String = text.to_owned();
    probe.replace_range(at..=at, "@");
    serde_yaml::from_str::<IgnoredAny>(&probe).is_err()
}

fn unused_name(length: usize, taken: &HashSet<String>) -> Option<String> {
    let spell = |number: usize| {
        let digits = std::iter::successors(Some(number), |rest: &usize| Some(rest / NAME_LETTERS.len())).take(length);
        digits.filter_map(|rest: usize| NAME_LETTERS.get(rest % NAME_LETTERS.len()).copied().map(char::from)).collect()
    };
    (0..=taken.len()).rev().map(spell).find(|name: &String| !taken.contains(name))
}

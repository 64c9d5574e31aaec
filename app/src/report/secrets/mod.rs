//! Keeps Secrets' data out of messages, which a policy or an error may have built from it.

mod computed;
mod index;
mod mutated;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use celadmit::PolicySet;
use celadmit::host::Policy;
use serde_json::Value;

pub(crate) use self::computed::{PolicyCensor, public_texts};
use self::index::Index;
use crate::offline::rego::reads_secrets;

pub(crate) const MASK: &str = "[redacted]";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const WITHHELD: &str = "[redacted: the policy's params are Secrets; --with-object shows this]";
const RECODED: &str = "[redacted: the policy hashes or decodes the data of a Secret]";
const LOOKED_UP: &str = "[redacted: the policy reads stored Secrets]";
/// Any run of this many bytes of a value is masked, so that a part of it, or an escaped form, is caught too.
const RUN: usize = 8;
/// A shorter value is masked only where it stands as a word, or little of a message would be left.
const WORD: usize = 4;

/// Knows what must not be printed about one request. The default hides nothing.
#[derive(Clone, Default)]
pub(crate) struct Censor {
    is_on: bool,
    /// Whether the request is about a Secret.
    judges_secret: bool,
    /// The keys of its data, which are not secret.
    keys: Vec<String>,
    /// Its keys, and its strings outside that data.
    public: HashSet<String>,
    values: Vec<String>,
    /// Of the values, once a diff has needed it.
    index: OnceLock<Index>,
    policies: &'static [&'static Policy],
    stored: Stored,
}

/// The values of the Secrets that Rego, or a Kyverno policy, can look up.
#[derive(Clone, Default)]
enum Stored {
    #[default]
    Shown,
    /// The messages of a rule that reads them are withheld.
    Unknown,
    Known(Arc<[String]>),
}

impl Censor {
    pub(crate) fn new<'v>(policies: &'static [&'static Policy], objects: impl Iterator<Item = &'v Value>) -> Self {
        Censor { policies, stored: Stored::Unknown, ..Censor::of(objects) }
    }

    /// One that only masks the values of the Secrets among these objects.
    pub(crate) fn of<'v>(objects: impl IntoIterator<Item = &'v Value>) -> Self {
        let secrets = Vec::from_iter(objects.into_iter().filter(|object| object["kind"] == "Secret"));
        let data = secrets.iter().flat_map(|secret| [&secret["data"], &secret["stringData"]]);
        Censor {
            is_on: true,
            judges_secret: !secrets.is_empty(),
            keys: data.filter_map(Value::as_object).flat_map(|data| data.keys().cloned()).collect(),
            public: secrets.iter().flat_map(|secret| public_texts(secret)).collect(),
            values: values(secrets.into_iter()),
            ..Censor::default()
        }
    }

    /// Lets [`of_named`](Self::of_named) know the policies.
    pub(crate) fn knowing(self, set: &PolicySet) -> Self {
        Censor { policies: set.program().policies, ..self }
    }

    /// Text that a validating policy gave in a test, as it may be printed.
    pub(crate) fn of_named(&self, policy: &str, text: &str) -> String {
        if self.is_recoded_by(policy) { RECODED.into() } else { self.mask(text) }
    }

    fn is_recoded_by(&self, name: &str) -> bool {
        self.policies.iter().any(|policy| policy.recodes && policy.name == name && self.is_read_by(policy))
    }

    /// Also masks the values of these Secrets of the cluster, in every message.
    pub(crate) fn and(mut self, stored: &[Value]) -> Self {
        self.values.extend(values(stored.iter()));
        self.index.take();
        self
    }

    /// Takes the [`values`] of all that Rego can look up.
    pub(crate) fn with_stored(self, stored: Arc<[String]>) -> Self {
        Censor { stored: Stored::Known(stored), ..self }
    }

    /// Text that a policy of the set gave, as it may be printed.
    pub(crate) fn message(&self, set: &PolicySet, policy: &str, text: &str) -> String {
        match &self.stored {
            Stored::Unknown if reads_secrets(set, policy) => return LOOKED_UP.into(),
            Stored::Known(stored) if !stored.is_empty() && reads_secrets(set, policy) => {
                return mask(self.values.iter().chain(&**stored), text);
            }
            _ => {}
        }
        let any = |test: &dyn Fn(&Policy) -> bool| self.policies.iter().any(|own| own.name == policy && test(own));
        match text {
            _ if any(&|own| own.validations.iter().any(|own| own.message == text)) => text.into(),
            _ if self.is_recoded_by(policy) => RECODED.into(),
            _ if text.starts_with("failed to configure ") && any(&|own| own.kyverno.is_none()) => self.mask(text),
            _ if any(&|own| own.param_kind == Some(("v1", "Secret"))) => WITHHELD.into(),
            _ if any(&|own| looks_up_secrets(own)) => self.looked_up(text),
            _ => self.mask(text),
        }
    }

    /// Text that a policy which looks up Secrets gave.
    fn looked_up(&self, text: &str) -> String {
        match &self.stored {
            Stored::Unknown => LOOKED_UP.into(),
            Stored::Known(stored) => mask(self.values.iter().chain(&**stored), text),
            Stored::Shown => self.mask(text),
        }
    }

    /// The message of a cause. In a Secret's, what follows the last quote is fixed advice, where a gap would give away a
    /// value such as `password`.
    pub(crate) fn cause(&self, text: &str) -> String {
        let end = if self.judges_secret { text.rfind('"').map_or(0, |at| at + 1) } else { text.len() };
        self.mask(&text[..end]) + &text[end..]
    }

    /// Whether [`mask`](Self::mask) can change a text.
    pub(crate) fn hides_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub(crate) fn mask(&self, text: &str) -> String {
        if self.values.is_empty() {
            return text.into();
        }
        mask(self.values.iter(), text)
    }

    /// As [`mask`](Self::mask), for one of many texts.
    pub(crate) fn mask_part(&self, text: &str) -> String {
        if self.values.is_empty() {
            return text.into();
        }
        self.index.get_or_init(|| Index::of(&self.values)).mask(text)
    }
}

fn looks_up_secrets(policy: &Policy) -> bool {
    policy.lookups().iter().any(|lookup| (lookup.api_version, lookup.resource) == ("v1", "secrets"))
}

/// What the Secrets among the objects hold, in each spelling.
pub(crate) fn values<'v>(objects: impl Iterator<Item = &'v Value>) -> Vec<String> {
    let mut values = Vec::new();
    for secret in objects.filter(|object| object["kind"] == "Secret") {
        // kubectl's copy of the last manifest may hold values that the Secret no longer has.
        let applied = secret["metadata"]["annotations"][LAST_APPLIED].as_str();
        let applied: Value = applied.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let mut pending = vec![&secret["data"], &secret["stringData"], &applied["data"], &applied["stringData"]];
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(members) => pending.extend(members.values()),
                Value::Array(items) => pending.extend(items),
                Value::String(text) => values.extend(spellings(text)),
                Value::Number(number) => values.push(number.to_string()),
                Value::Bool(_) | Value::Null => {}
            }
        }
    }
    values.retain(|value| !value.is_empty());
    values
}

fn mask<'v>(values: impl Iterator<Item = &'v String> + Clone, text: &str) -> String {
    let mut hidden = vec![false; text.len()];
    let runs: HashSet<_> = text.as_bytes().windows(RUN).collect();
    let secret: HashSet<_> =
        values.clone().flat_map(|value| value.as_bytes().windows(RUN)).filter(|run| runs.contains(run)).collect();
    hide_runs(&mut hidden, text, |run| secret.contains(run));
    for value in values.filter(|value| value.len() < RUN) {
        for (at, _) in text.match_indices(value.as_str()) {
            hide_word(&mut hidden, text, at..at + value.len());
        }
    }
    redacted(text, &hidden)
}

fn hide_runs(hidden: &mut [bool], text: &str, is_secret: impl Fn(&[u8]) -> bool) {
    for (at, run) in text.as_bytes().windows(RUN).enumerate() {
        if is_secret(run) {
            hidden[at..at + RUN].fill(true);
        }
    }
}

fn hide_word(hidden: &mut [bool], text: &str, word: Range<usize>) {
    let joined =
        text[..word.start].ends_with(char::is_alphanumeric) || text[word.end..].starts_with(char::is_alphanumeric);
    if word.len() >= WORD || !joined {
        hidden[word].fill(true);
    }
}

fn redacted(text: &str, hidden: &[bool]) -> String {
    let (mut masked, mut hiding) = (String::new(), false);
    for (at, letter) in text.char_indices() {
        match (hidden[at], hiding) {
            (false, _) => masked.push(letter),
            (true, false) => masked.push_str(MASK),
            (true, true) => {}
        }
        hiding = hidden[at];
    }
    masked
}

/// A value as written, encoded and decoded, each also without the line end that `echo` leaves.
fn spellings(text: &str) -> Vec<String> {
    let mut all = vec![text.into(), text.trim().into(), STANDARD.encode(text)];
    if let Ok(bytes) = STANDARD.decode(text.replace(['\r', '\n'], "")) {
        let decoded = String::from_utf8_lossy(&bytes).into_owned();
        all.extend([decoded.trim().into(), decoded]);
    }
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Censor;

    #[test]
    fn values_are_masked_in_each_spelling() {
        let secret = json!({"kind": "Secret", "data": {"a": "aHVudGVyMg=="}, "stringData": {"b": "one long\ntoken value", "c": "e"}});
        let censor = Censor::new(&[], [&secret].into_iter());
        for (text, masked) in [
            ("got aHVudGVyMg==", "got [redacted]"),
            ("got xhunter2é", "got x[redacted]é"),
            (r#"got "one long\ntoken value""#, r#"got "[redacted]\n[redacted]""#),
            ("the key is e", "the key is [redacted]"),
            ("got b25lIGxvbmcK", "got [redacted]"),
        ] {
            assert_eq!(censor.message(&celadmit::PolicySet::empty(), "policy", text), masked);
            assert_eq!(censor.mask_part(text), masked);
        }
    }
}

//! Spells a field's path with the names of list items in place of their positions: `spec.containers[name=web].image`.

use serde_json::Value;

use super::wording::without_hashes;
use crate::report::record::Seen;

/// What tells the items of a list apart, the most lasting first.
const KEYS: [&str; 7] = ["/mountPath", "/containerPort", "/port", "/name", "/metadata/name", "/host", "/key"];
/// A policy's evidence stops at 32 fields, of which it then drops some. With this many, it may have stopped.
const MANY: usize = 24;
/// Where the kinds that run containers have their Pod's `spec`.
const POD_SPECS: [&str; 3] = ["spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"];

pub(super) struct Fields<'a>(&'a Seen);

impl<'a> Fields<'a> {
    pub(super) fn of(seen: &'a Seen) -> Self {
        Fields(seen)
    }

    pub(super) fn named(&self, field: &str) -> String {
        self.follow(field).0
    }

    /// The fields of a violation, sorted. Where they do not tell which items are at fault, every item counts, so that a
    /// new one is never taken for known. `are_exact` says that they always tell.
    pub(super) fn at_fault(&self, fields: &[String], are_exact: bool) -> Vec<String> {
        let mut all = Vec::from_iter(fields.iter().map(|field| self.named(field)));
        if !are_exact {
            all.extend(fields.iter().flat_map(|field| self.items(field)));
            if !(1..MANY).contains(&fields.len()) {
                for list in ["containers", "initContainers", "ephemeralContainers"] {
                    all.extend(POD_SPECS.iter().flat_map(|spec| self.items(&format!("{spec}.{list}"))));
                }
            }
        }
        all.sort_unstable();
        all
    }

    /// If the field is a list of maps, the path of each.
    fn items(&self, field: &str) -> Vec<String> {
        let (path, value) = self.follow(field);
        let items = value.as_array().into_iter().flatten().filter(|item| item.is_object());
        items.map(|item| format!("{path}[{}]", self.label(item))).collect()
    }

    /// The path with names, and the value there, which is null if the object has none.
    fn follow(&self, field: &str) -> (String, &'a Value) {
        let (mut path, mut value, mut rest) = (String::new(), &self.0.object, field);
        while !rest.is_empty() {
            let after = match rest.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
                Some((key, after)) => {
                    match key.parse::<usize>().ok().filter(|_| !value.is_object()) {
                        Some(index) => {
                            value = &value[index];
                            path.extend(["[", &self.label(value), "]"]);
                        }
                        None => {
                            value = &value[key];
                            path.extend(["[", key, "]"]);
                        }
                    }
                    after
                }
                None => {
                    let end = rest.match_indices(['.', '[']).map(|(at, _)| at).find(|at| *at > 0);
                    let (step, after) = rest.split_at(end.unwrap_or(rest.len()));
                    value = &value[step.trim_start_matches('.')];
                    path.push_str(step);
                    after
                }
            };
            rest = after;
        }
        (path, value)
    }

    fn label(&self, item: &Value) -> String {
        let labelled = |pointer: &&str| {
            let text = match item.pointer(pointer)? {
                Value::String(text) => self.0.censor.mask_part(text),
                Value::Number(number) => number.to_string(),
                _ => return None,
            };
            Some(format!("{}={}", pointer.rsplit('/').next()?, without_hashes(&text)))
        };
        KEYS.iter().find_map(labelled).unwrap_or_else(|| "*".into())
    }
}

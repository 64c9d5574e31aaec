//! Collects who breaks a check and with what, and words that as Kubernetes does. It allocates nothing while empty.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;

use super::Violation;
use super::pod::{Pod, Setter};
use crate::languages::cel::go_quote::Quoted;

#[derive(Default)]
pub(super) struct Offenders<'a> {
    pod: bool,
    /// Of containers or volumes.
    pub names: Vec<&'a str>,
    last: Option<(&'static str, usize)>,
    /// The forbidden values.
    pub values: BTreeSet<Cow<'a, str>>,
    /// From the pod's `metadata` or `spec` on.
    pub fields: Vec<String>,
}

impl<'a> Offenders<'a> {
    /// Those of `setters` whose `securityContext` is `wrong` at a path.
    #[inline(always)]
    pub fn among(setters: &[Setter<'a>], path: &str, wrong: impl Fn(&Setter<'a>) -> bool) -> Self {
        let mut offenders = Offenders::default();
        for setter in setters.iter().filter(|setter| wrong(setter)) {
            offenders.add(setter, format_args!("securityContext.{path}"));
        }
        offenders
    }

    #[cold]
    pub fn add(&mut self, setter: &Setter<'a>, field: impl Display) -> &mut Self {
        match setter.place {
            None => {
                self.pod = true;
                self.fields.push(format!("spec.{field}"));
            }
            Some((list, position)) => {
                if self.last.replace((list, position)) != setter.place {
                    self.names.push(setter.value.str_at("name"));
                }
                self.fields.push(format!("spec.{list}[{position}].{field}"));
            }
        }
        self
    }

    /// Returns it as messages show it.
    #[cold]
    pub fn add_annotation(&mut self, key: &str, value: &str) -> String {
        self.fields.push(format!("metadata.annotations[{key}]"));
        format!("{key}={}", Quoted(value))
    }

    pub fn with(&mut self, value: impl Into<Cow<'a, str>>) {
        self.values.insert(value.into());
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Such as `pod and containers "a", "b"`. It is empty if there are only annotations.
    pub fn who(&self) -> String {
        match (self.pod, self.names.is_empty()) {
            (false, true) => String::new(),
            (true, true) => "pod".into(),
            (pod, false) => format!("{}{}", if pod { "pod and " } else { "" }, listed("container", &self.names)),
        }
    }

    /// The verb that agrees with the names.
    pub fn uses(&self) -> &'static str {
        if self.names.len() == 1 { "uses" } else { "use" }
    }

    /// The check's result.
    #[inline(always)]
    pub fn report(
        self,
        pod: &Pod<'_>,
        reason: &'static str,
        detail: impl FnOnce(&Self) -> String,
    ) -> Option<Violation> {
        if self.is_empty() {
            // It owns nothing, and dropping even an empty `BTreeSet` costs as much as most checks.
            std::mem::forget(self);
            return None;
        }
        Some(Violation {
            reason,
            detail: detail(&self),
            fields: self.fields.iter().map(|field| pod.path_to(field)).collect(),
        })
    }
}

/// The noun, in the plural unless `count` is 1.
pub(super) fn counted(noun: &str, count: usize) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `a, b`.
pub(super) fn joined(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<String>>().join(", ")
}

/// Such as `"a", "b"`. Kubernetes escapes nothing here.
pub(super) fn quoted(items: impl IntoIterator<Item: Display>) -> String {
    joined(items.into_iter().map(|item| format!("\"{item}\"")))
}

/// Such as `volumes "a", "b"`.
pub(super) fn listed(noun: &str, items: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>) -> String {
    let items = items.into_iter();
    format!("{} {}", counted(noun, items.len()), quoted(items))
}

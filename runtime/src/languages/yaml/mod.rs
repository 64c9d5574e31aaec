//! Reads YAML text as OPA and Kyverno do: YAML 1.1 by go-yaml's rules, with only the values that JSON has.

mod read;
pub(super) mod scalar;

pub(super) use read::{Unread, read};

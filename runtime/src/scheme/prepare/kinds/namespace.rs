//! A Namespace's finalizer and phase, and the label of a name that was generated.

use bumpalo::Bump;

use crate::scheme::defaults::namespace::label_with_name;
use crate::scheme::edit::{append, copy, exactly, set, text, within};
use crate::values::Value;

pub(super) fn prepare<'a>(arena: &'a Bump, namespace: &mut Value<'a>, old: Option<&Value<'a>>) {
    label_with_name(arena, namespace);
    within(arena, namespace, "spec", |spec| match old {
        Some(old) => copy(arena, spec, "finalizers", old.at("spec")),
        None if spec.at("finalizers").items().iter().any(|name| text(name) == "kubernetes") => {}
        None => append(arena, spec, "finalizers", ["kubernetes".into()]),
    });
    if old.is_none() {
        set(arena, namespace, "status", exactly(arena, [("phase", "Active".into())]));
    }
}

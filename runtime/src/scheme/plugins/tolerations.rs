//! DefaultTolerationSeconds: a pod stays five minutes on a node that is not ready or cannot be reached.

use bumpalo::Bump;

use crate::scheme::edit::{append, exactly, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>) {
    within(arena, pod, "spec", |spec| {
        let given = spec.at("tolerations").items();
        let is_missing = |key: &&str| {
            !given
                .iter()
                .any(|it| [*key, ""].contains(&it.str_at("key")) && matches!(it.str_at("effect"), "NoExecute" | ""))
        };
        let toleration = |key: &'a str| {
            let seconds = ("tolerationSeconds", Value::Int(300));
            exactly(
                arena,
                [("key", key.into()), ("operator", "Exists".into()), ("effect", "NoExecute".into()), seconds],
            )
        };
        let keys = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
        append(arena, spec, "tolerations", keys.into_iter().filter(is_missing).map(toleration));
    });
}

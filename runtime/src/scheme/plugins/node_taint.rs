//! TaintNodesByCondition: nothing is scheduled on a new node until it is ready.

use bumpalo::Bump;

use crate::scheme::edit::{append, exactly, within};
use crate::values::Value;

const NOT_READY: &str = "node.kubernetes.io/not-ready";

pub(super) fn apply<'a>(arena: &'a Bump, node: &mut Value<'a>) {
    within(arena, node, "spec", |spec| {
        let is_it = |taint: &Value<'_>| taint.str_at("key") == NOT_READY && taint.str_at("effect") == "NoSchedule";
        if !spec.at("taints").items().iter().any(is_it) {
            let taint = exactly(arena, [("key", NOT_READY.into()), ("effect", "NoSchedule".into())]);
            append(arena, spec, "taints", [taint]);
        }
    });
}

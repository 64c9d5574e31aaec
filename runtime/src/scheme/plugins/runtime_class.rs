//! RuntimeClass: a pod gets the overhead, node selector and tolerations of its class.

use bumpalo::Bump;

use super::State;
use crate::scheme::edit::{equal, fill_entries, integer, is_zero, list, set, text, within};
use crate::scheme::quantity::Quantity;
use crate::values::Value;

fn class_of<'s>(pod: &Value<'_>, state: &'s State) -> Option<&'s Value<'s>> {
    state.get("RuntimeClass", "", pod.at("spec").str_at("runtimeClassName"))
}

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>, state: &'a State) {
    let Some(class) = class_of(pod, state) else { return };
    within(arena, pod, "spec", |spec| {
        if is_zero(spec.at("overhead")) {
            fill_entries(arena, spec, "overhead", class.at("overhead").at("podFixed"));
        }
        let scheduling = class.at("scheduling");
        if scheduling.is_null() {
            return;
        }
        fill_entries(arena, spec, "nodeSelector", scheduling.at("nodeSelector"));
        let all = [spec.at("tolerations").items(), scheduling.at("tolerations").items()].concat();
        let mut merged = Vec::new();
        for (at, toleration) in all.iter().enumerate() {
            let is_redundant = merged.iter().any(|earlier| covers(earlier, toleration))
                || all.iter().skip(at + 1).any(|later| covers(later, toleration) && !equal(later, toleration));
            if !is_redundant {
                merged.push(*toleration);
            }
        }
        if !equal(&Value::List(&merged), spec.at("tolerations")) {
            set(arena, spec, "tolerations", list(arena, merged));
        }
    });
}

/// A pod has the overhead of its class, or none. `is_empty_map` tells an empty overhead from a missing one.
pub(super) fn check_overhead(pod: &Value<'_>, state: &State, is_empty_map: bool) -> Result<(), String> {
    let is_named = !pod.at("spec").str_at("runtimeClassName").is_empty();
    let Some(class) = class_of(pod, state).or((!is_named).then_some(&Value::Null)) else { return Ok(()) };
    let (given, fixed) = (pod.at("spec").at("overhead"), class.at("overhead").at("podFixed"));
    let nanos = |amount: &Value<'_>| Quantity::of(amount).map(|amount| amount.nanos);
    let is_fixed = given.entries().len() == fixed.entries().len()
        && given.entries().iter().all(|(name, amount)| nanos(amount) == nanos(fixed.at(text(name))));
    match class.at("overhead") {
        Value::Null if is_empty_map || !is_fixed => {
            Err("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead".to_owned())
        }
        _ if is_fixed => Ok(()),
        _ => Err("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead".to_owned()),
    }
}

/// A pod cannot differ from its class, as it may once a mutation names another or sets these fields.
pub(super) fn check(pod: &Value<'_>, state: &State) -> Result<(), String> {
    let Some(class) = class_of(pod, state) else { return Ok(()) };
    // An overhead that the class lacks is left to the validating phase, so the second pass may still remove it.
    if !class.at("overhead").is_null() {
        check_overhead(pod, state, false)?;
    }
    for (key, value) in class.at("scheduling").at("nodeSelector").entries() {
        let (key, wanted) = (text(key), text(value));
        let given = pod.at("spec").at("nodeSelector").str_at(key);
        if given != wanted {
            return Err(format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {wanted}; pod.spec.nodeSelector[{key}] = {given}"
            ));
        }
    }
    Ok(())
}

/// Whether `wide` tolerates all that `narrow` does, for at least as long.
fn covers(wide: &Value<'_>, narrow: &Value<'_>) -> bool {
    let exists = wide.str_at("operator") == "Exists";
    let agree = |field| wide.str_at(field) == narrow.str_at(field);
    let seconds = |toleration: &Value<'_>| integer(toleration.at("tolerationSeconds")).unwrap_or(i64::MAX);
    equal(wide, narrow)
        || (agree("key") || (wide.at("key").is_null() && exists))
            && (agree("effect") || wide.at("effect").is_null())
            && (wide.str_at("effect") != "NoExecute" || seconds(wide) >= seconds(narrow))
            && (exists || (narrow.str_at("operator") == "Equal" && agree("value")))
}

//! Priority: a pod gets the number and the preemption policy of its class.

use bumpalo::Bump;

use super::State;
use crate::scheme::edit::{copy, fill, integer, set, within};
use crate::values::Value;

const PREEMPTS: &str = "PreemptLowerPriority";

struct Class<'a> {
    /// Empty where a pod names none and there is no default one.
    name: &'a str,
    priority: i64,
    preemption: &'a str,
}

/// `None` for a class that is not known. It is taken to exist, with no priority.
fn class_of<'a>(spec: &Value<'a>, state: &'a State) -> Option<Class<'a>> {
    let name = spec.str_at("priorityClassName");
    let stored = match name {
        "" => (state.list("PriorityClass", ""))
            .filter(|class| class.is_true_at("globalDefault"))
            .min_by_key(|class| integer(class.at("value"))),
        _ => state.get("PriorityClass", "", name),
    };
    let priority = match (stored, name) {
        (Some(class), _) => {
            return Some(Class {
                name: class.at("metadata").str_at("name"),
                priority: integer(class.at("value")).unwrap_or(0),
                preemption: class.at("preemptionPolicy").as_str().unwrap_or(PREEMPTS),
            });
        }
        (None, "") => 0,
        // Every cluster has these two.
        (None, "system-cluster-critical") => 2_000_000_000,
        (None, "system-node-critical") => 2_000_001_000,
        (None, _) => return None,
    };
    Some(Class { name, priority, preemption: PREEMPTS })
}

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>, state: &'a State) {
    within(arena, pod, "spec", |spec| {
        let class = class_of(spec, state).unwrap_or(Class { name: "", priority: 0, preemption: PREEMPTS });
        if !class.name.is_empty() {
            set(arena, spec, "priorityClassName", class.name);
        }
        fill(arena, spec, "priority", class.priority);
        fill(arena, spec, "preemptionPolicy", class.preemption);
    });
}

pub(super) fn require_new_class(given: &Value<'_>, mutated: &Value<'_>, state: &State) -> Result<(), String> {
    let name = mutated.str_at("priorityClassName");
    let keeps_priority = name != given.str_at("priorityClassName") && !mutated.at("priority").is_null();
    if keeps_priority && class_of(mutated, state).is_none() {
        return Err(format!("no PriorityClass with name {name} was found"));
    }
    Ok(())
}

/// A pod cannot differ from its class, as it does once a mutation names another.
pub(super) fn check(pod: &Value<'_>, state: &State) -> Result<(), String> {
    let spec = pod.at("spec");
    let Some(class) = class_of(spec, state) else { return Ok(()) };
    let conflict = |what, given: &dyn std::fmt::Display, computed: &dyn std::fmt::Display| {
        Err(format!(
            "the {what} ({given}) must not be provided in pod spec; priority admission controller computed {computed} \
             from the given PriorityClass name"
        ))
    };
    let (priority, preemption) = (integer(spec.at("priority")).unwrap_or(0), spec.str_at("preemptionPolicy"));
    if priority != class.priority {
        return conflict("integer value of priority", &priority, &class.priority);
    }
    if preemption != class.preemption {
        return conflict("string value of PreemptionPolicy", &preemption, &class.preemption);
    }
    Ok(())
}

/// An update that leaves them out keeps them.
pub(super) fn keep<'a>(arena: &'a Bump, pod: &mut Value<'a>, old: &Value<'a>) {
    within(arena, pod, "spec", |spec| {
        for field in ["priority", "preemptionPolicy"] {
            if spec.at(field).is_null() {
                copy(arena, spec, field, old.at("spec"));
            }
        }
    });
}

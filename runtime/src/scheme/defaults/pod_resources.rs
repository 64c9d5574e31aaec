//! A Pod's requests where it gives only limits.

use std::collections::BTreeMap;

use bumpalo::Bump;

use crate::scheme::edit::{each_container, extend, fill_entries, formatted, is_map, text, within};
use crate::scheme::quantity::Quantity;
use crate::values::Value;

type Totals<'a> = BTreeMap<&'a str, Quantity>;

const HUGE_PAGES: &str = "hugepages-";
pub(in crate::scheme) const COMPUTE: [&str; 2] = ["cpu", "memory"];

pub(super) fn fill_in<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    each_container(arena, spec, |container| {
        within(arena, container, "resources", |it| fill_entries(arena, it, "requests", it.at("limits")));
    });
    let own = spec.at("resources");
    if !is_map(own.at("requests")) && !is_map(own.at("limits")) {
        return;
    }
    let (requests, limits) = (totals(spec, "requests"), totals(spec, "limits"));
    let entry = |(name, total): (&'a str, Quantity)| (Value::text(name), Value::text(formatted(arena, total)));
    let lacks = |side, name: &str| own.at(side).at(name).is_null();
    within(arena, spec, "resources", |resources| {
        let pages = (limits.into_iter())
            .filter(|(name, _)| name.starts_with(HUGE_PAGES) && lacks("requests", name) && lacks("limits", name));
        extend(arena, resources, "limits", pages.map(entry));
        let limits = resources.at("limits");
        if is_map(limits) {
            let compute = requests.into_iter().filter(|(name, _)| COMPUTE.contains(name) && lacks("requests", name));
            extend(arena, resources, "requests", compute.map(entry));
            fill_entries(arena, resources, "requests", limits);
        }
    });
}

/// The most that the containers need at one time. Sidecars run beside all that start after them.
fn totals<'a>(spec: &Value<'a>, side: &str) -> Totals<'a> {
    let amounts = |container: &Value<'a>| {
        let given = container.at("resources").at(side).entries();
        given.iter().map(|(name, amount)| (text(name), Quantity::of(amount).unwrap_or_default()))
    };
    let add = |totals: &mut Totals<'a>, container: &Value<'a>| {
        for (name, amount) in amounts(container) {
            let total = totals.entry(name).or_default();
            *total = total.plus(amount);
        }
    };
    let (mut running, mut sidecars, mut peaks) = (Totals::new(), Totals::new(), Vec::new());
    spec.at("containers").items().iter().for_each(|container| add(&mut running, container));
    for container in spec.at("initContainers").items() {
        if container.str_at("restartPolicy") == "Always" {
            add(&mut running, container);
            add(&mut sidecars, container);
        } else {
            let beside = |name| sidecars.get(name).copied().unwrap_or_default();
            peaks.extend(amounts(container).map(|(name, amount)| (name, beside(name).plus(amount))));
        }
    }
    for (name, peak) in peaks {
        let total = running.entry(name).or_default();
        *total = total.max(peak);
    }
    running
}

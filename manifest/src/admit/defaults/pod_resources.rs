//! A Pod's requests where it gives only limits, and the quality of service that follows from both.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::admit::edit::{each_container, entries, fill, fill_entries, items, within};
use crate::admit::quantity::Quantity;

type Totals = BTreeMap<String, Quantity>;

const HUGE_PAGES: &str = "hugepages-";
const COMPUTE: [&str; 2] = ["cpu", "memory"];

pub(super) fn fill_in(spec: &mut Value) {
    each_container(spec, |container| {
        within(container, "resources", |it| fill_entries(it, "requests", &it["limits"].clone()));
    });
    if !has_own_resources(spec) {
        return;
    }
    let (requests, limits) = (totals(spec, "requests"), totals(spec, "limits"));
    within(spec, "resources", |resources| {
        for (name, total) in limits {
            if name.starts_with(HUGE_PAGES) && resources["requests"][&name].is_null() {
                within(resources, "limits", |limits| fill(limits, &name, total.to_string()));
            }
        }
        let Some(limits) = resources.get("limits").cloned() else { return };
        for (name, total) in requests {
            if COMPUTE.contains(&name.as_str()) {
                within(resources, "requests", |requests| fill(requests, &name, total.to_string()));
            }
        }
        fill_entries(resources, "requests", &limits);
    });
}

fn has_own_resources(spec: &Value) -> bool {
    spec["resources"]["requests"].is_object() || spec["resources"]["limits"].is_object()
}

/// The most that the containers need at one time. Sidecars run beside all that start after them.
fn totals(spec: &Value, side: &str) -> Totals {
    let add = |totals: &mut Totals, container: &Value| {
        for (name, amount) in entries(&container["resources"][side]) {
            let total = totals.entry(name.clone()).or_default();
            *total = total.plus(Quantity::of(amount).unwrap_or_default());
        }
    };
    let (mut running, mut sidecars) = Default::default();
    let mut peaks = Vec::new();
    items(&spec["containers"]).iter().for_each(|container| add(&mut running, container));
    for container in items(&spec["initContainers"]) {
        if container["restartPolicy"] == "Always" {
            add(&mut running, container);
            add(&mut sidecars, container);
        } else {
            let mut starting = sidecars.clone();
            add(&mut starting, container);
            peaks.extend(starting);
        }
    }
    for (name, peak) in peaks {
        let total = running.entry(name).or_default();
        *total = total.max(peak);
    }
    running
}

pub(super) fn qos_class(spec: &Value) -> &'static str {
    let holders = if spec["resources"].is_object() {
        vec![spec]
    } else {
        items(&spec["containers"]).iter().chain(items(&spec["initContainers"])).collect()
    };
    let (mut asks_for_any, mut is_guaranteed) = (false, true);
    for holder in holders {
        for name in COMPUTE {
            let [request, limit] = ["requests", "limits"]
                .map(|side| Quantity::of(&holder["resources"][side][name]).unwrap_or_default().nanos);
            asks_for_any |= request > 0 || limit > 0;
            is_guaranteed &= limit > 0 && request == limit;
        }
    }
    match (asks_for_any, is_guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}

//! The warnings about a namespace's pods when its `enforce` label tightens.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use super::admit::Visit;
use super::offenders::{counted, joined};
use super::pod::Pod;
use super::{Standard, checks};
use crate::languages::cel::go_quote::Quoted;
use crate::state::Object;

const MOST_PODS: usize = 3000;
const MOST_TIME: Duration = Duration::from_secs(1);

pub(super) fn warnings<'a>(visit: &Visit<'_, 'a>, pods: &'a [Object], standard: Standard) -> Vec<String> {
    let began = Instant::now();
    // The policies come after this, and need time too.
    let half_left = visit.deadline.map(|deadline| deadline.saturating_duration_since(began) / 2);
    let allowed = half_left.unwrap_or(MOST_TIME).min(MOST_TIME);
    let pods = in_order(pods, &visit.plugin.configuration.runtime_classes);
    let mut by_reasons: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    let mut checked = 0;
    for object in pods.iter().take(MOST_PODS) {
        if checked > 0 && began.elapsed() >= allowed {
            break;
        }
        checked += 1;
        let Some(pod) = Pod::at(object.value(), &[], visit.arena) else { continue };
        let report = checks::run(&pod, standard, visit.plugin.newest);
        if !report.allowed() {
            let reasons = joined(report.violations().iter().map(|violation| violation.reason));
            by_reasons.entry(reasons).or_default().push(object.name());
        }
    }
    let mut lines: Vec<_> = by_reasons.iter().map(|(reasons, names)| line(reasons, names)).collect();
    lines.sort_unstable();
    let partial = (checked < pods.len()).then(|| {
        format!(
            "new PodSecurity enforce level only checked against the first {checked} of {} existing pods",
            pods.len()
        )
    });
    let heading = (!lines.is_empty()).then(|| {
        let name = Quoted(visit.admission.name);
        format!("existing pods in namespace {name} violate the new PodSecurity enforce level \"{standard}\"")
    });
    partial.into_iter().chain(heading).chain(lines).collect()
}

/// The pods that are not exempt. A controller's second and later pods go last, since they are like its first.
fn in_order<'a>(pods: &'a [Object], exempt: &[String]) -> Vec<&'a Object> {
    let mut controllers = HashSet::new();
    let is_judged =
        |pod: &&'a Object| !exempt.iter().any(|class| class == pod.value().at("spec").str_at("runtimeClassName"));
    let (mut first, replicas): (Vec<_>, Vec<_>) = pods.iter().filter(is_judged).partition(|pod| {
        (pod.value().at("metadata").at("ownerReferences").items().iter())
            .find(|owner| owner.is_true_at("controller"))
            .is_none_or(|controller| controllers.insert(controller.str_at("uid")))
    });
    first.extend(replicas);
    first
}

fn line(reasons: &str, names: &[&str]) -> String {
    let first = names.iter().min().copied().unwrap_or_default();
    match names.len().saturating_sub(1) {
        0 => format!("{first}: {reasons}"),
        others => format!("{first} (and {others} {}): {reasons}", counted("other pod", others)),
    }
}

//! A container's probes and lifecycle hooks.

use crate::validate::Field;

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub(super) fn check(container: &Field<'_>) {
    for hook in ["lifecycle.postStart", "lifecycle.preStop"].into_iter().filter_map(|path| container.given(path)) {
        handler(&hook, ["exec", "httpGet", "tcpSocket", "sleep"]);
    }
    for name in PROBES {
        let Some(probe) = container.given(name) else { continue };
        handler(&probe, ["exec", "httpGet", "tcpSocket", "grpc"]);
        for count in ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"]
        {
            probe.get(count).at_least(0);
        }
        let (grace, successes) = (probe.get("terminationGracePeriodSeconds"), probe.get("successThreshold"));
        grace.at_least(1);
        match name {
            "readinessProbe" if grace.is_set() => grace.invalid("a readiness probe stops no container: remove it"),
            "livenessProbe" | "startupProbe" if successes.number() != 1 => {
                successes.invalid("must be 1, except in a readiness probe");
            }
            _ => {}
        }
    }
}

/// For an init container that is no sidecar.
pub(super) fn forbid(container: &Field<'_>) {
    for name in PROBES.into_iter().chain(["lifecycle"]) {
        container.get(name).forbid("an init container may have this only as a sidecar, with restartPolicy: Always");
    }
}

/// The first of the actions counts, and the others are refused.
fn handler(handler: &Field<'_>, actions: [&str; 4]) {
    let mut given = actions.into_iter().filter(|name| handler.get(name).is_set());
    let Some(first) = given.next() else {
        return handler.required(format_args!("give one of {}", actions.join(", ")));
    };
    let action = handler.get(first);
    match first {
        "exec" => drop(action.get("command").require("give the command to run")),
        "sleep" => {}
        _ => action.get("port").port(),
    }
    action.get("scheme").one_of(&["HTTP", "HTTPS"]);
    given.for_each(|name| handler.get(name).forbidden(format_args!("may not stand beside {first}: keep one handler")));
}

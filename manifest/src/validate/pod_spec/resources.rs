//! Requests and limits.

use crate::validate::Field;
use crate::validate::forms::QUALIFIED_NAME;

const ONE: i128 = 1_000_000_000;
const HUGE_PAGES: &str = "hugepages-";

pub(super) fn check(resources: &Field<'_>) {
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    let (mut has_huge_pages, mut has_compute) = (false, false);
    for (name, amount) in limits.entries().chain(requests.entries()) {
        check_name(name, &amount);
        check_amount(name, &amount);
        has_huge_pages |= name.starts_with(HUGE_PAGES);
        has_compute |= matches!(name, "cpu" | "memory");
    }
    for (name, request) in requests.entries() {
        let limit = limits.key(name);
        if !is_extended(name) && !name.starts_with(HUGE_PAGES) {
            within_limit(&requests, name, &limit);
        } else if !limit.is_set() {
            limits.required(format_args!("{name:?} cannot be overcommitted: give it a limit equal to its request"));
        } else if request.nanos() != limit.nanos() {
            requests.invalid_text(request.text(), format_args!("must equal the {name:?} limit of {}", limit.text()));
        }
    }
    if has_huge_pages && !has_compute {
        resources.forbidden("huge pages need a request or limit of cpu or memory beside them");
    }
}

/// The resources of the pod as a whole. Which names it may have changes with the version.
pub(super) fn of_pod(resources: &Field<'_>) {
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    limits.entries().chain(requests.entries()).for_each(|(name, amount)| check_amount(name, &amount));
    requests.entries().for_each(|(name, _)| within_limit(&requests, name, &limits.key(name)));
}

fn within_limit(requests: &Field<'_>, name: &str, limit: &Field<'_>) {
    let request = requests.key(name);
    if limit.nanos().is_some_and(|limit| request.nanos() > Some(limit)) {
        requests.invalid_text(request.text(), format_args!("must be at most the {name:?} limit of {}", limit.text()));
    }
}

fn check_name(name: &str, amount: &Field<'_>) {
    if matches!(name, "cpu" | "memory" | "ephemeral-storage") {
        return;
    }
    if !(name.contains('/') || name.starts_with(HUGE_PAGES)) || (name.starts_with("requests.") && is_extended(name)) {
        let advice =
            "use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as example.com/gpu";
        return amount.invalid_text(name, advice);
    }
    amount.text_form(name, QUALIFIED_NAME);
}

fn check_amount(name: &str, amount: &Field<'_>) {
    if amount.text().starts_with('-') && amount.nanos().is_some_and(i128::is_negative) {
        amount.invalid("must be 0 or more");
    } else if is_extended(name) && amount.nanos().is_some_and(|nanos| nanos % ONE != 0) {
        amount.invalid("must be a whole number");
    }
}

/// Whether it is a device or the like, which Kubernetes itself does not define.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

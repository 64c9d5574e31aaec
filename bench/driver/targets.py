"""Holds the figures against the targets, as Markdown tables."""

from collections.abc import Callable

PEERS: list[str] = ["cel with kube-cel", "ferricel-core"]
POD_GROUPS: list[str] = ["fixtures", "workloads"]
# The measured text, and whether the target is met.
Verdict = tuple[str, bool]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def ratio(ours: float, theirs: float, unit: str) -> str:
    return f"{number(ours / theirs)}× ({number(ours)} / {number(theirs)} {unit})"


def at_most(limit: float, ours: float, theirs: float, unit: str = "µs") -> Verdict:
    return ratio(ours, theirs, unit), ours <= limit * theirs


def at_least(limit: float, theirs: float, ours: float) -> Verdict:
    return ratio(theirs, ours, "µs"), theirs >= limit * ours


def rows(figures: dict) -> list[tuple[str, str, Callable[[], Verdict]]]:
    speed, scaling, server, builds, tenfold = (
        figures.get(name, {}) for name in ("speed", "scaling", "apiserver", "builds", "tenfold-build")
    )

    def peer(name: str, subset: str) -> Verdict:
        trial: dict = figures["peers"]["peers"][name][subset]
        if not trial["policies"]:
            return "the peer runs no policy", False
        text, met = at_least(100, trial["peer_us"], trial["celadmit_us"])
        return f"{text}, {trial['policies']} policies", met

    def allocations(source: str) -> Verdict:
        return f"{speed[f'{source}_allocations']} in {speed['reviews']} requests", not speed[f"{source}_allocations"]

    def time(limit: float, variant: str) -> Verdict:
        return at_most(limit, scaling[f"{variant}_us"], scaling["base_us"])

    def memory(variant: str) -> Verdict:
        return at_most(11, scaling[f"{variant}_heap"] / 1024, scaling["base_heap"] / 1024, "KiB")

    def restricted(group: str, call: str) -> Verdict:
        found: dict = figures["pod-security"][group]
        text, met = at_most(1.5, found[f"{call}_us"], found[f"{call}_skip_us"])
        return f"{text}, {found['pods']} pods of {found['pod_bytes']:,} bytes", met

    def pod_allocations() -> Verdict:
        found: list[dict] = [figures["pod-security"][group] for group in POD_GROUPS]
        count: int = sum(group["allocations"] for group in found)
        return f"{count} for {sum(group['pods'] for group in found)} pods", not count

    return [
        ("bytes to response, against `IgnoredAny`", "at most 4×",
         lambda: at_most(4, speed["bytes_us"], speed["skip_us"])),
        ("bytes to response, against deserializing the structs", "faster",
         lambda: at_most(1, speed["bytes_us"], speed["deserialize_us"])),
        ("kube-apiserver's policy CPU, against celadmit", "at least 2,000×",
         lambda: at_least(2000, server["policies_us"], speed["bytes_us"])),
        *((f"{name}{note}, against celadmit", "at least 100×", lambda name=name, subset=subset: peer(name, subset))
          for name in PEERS for subset, note in (("all", ""), ("without_regex", " without C-0075"))),
        ("heap allocations once warm, from bytes", "0", lambda: allocations("bytes")),
        ("heap allocations once warm, from a struct", "0", lambda: allocations("struct")),
        *((f"Pod Security, {what} of {group}, against `IgnoredAny`", "at most 1.5×",
           lambda group=group, call=call: restricted(group, call))
          for call, what in (("review", "bytes to response"), ("check", "`check_json`")) for group in POD_GROUPS),
        ("Pod Security, heap allocations once warm", "0", pod_allocations),
        ("1,000 more policies on other resources", "at most 1.1×", lambda: time(1.1, "crowded")),
        ("an object 10 times larger: time", "at most 11×", lambda: time(11, "large")),
        ("an object 10 times larger: memory", "at most 11×", lambda: memory("large")),
        ("10 times the matching bindings: time", "at most 11×", lambda: time(11, "bound")),
        ("10 times the matching bindings: memory", "at most 11×", lambda: memory("bound")),
        ("release build, against a cold debug build of k8s-openapi", "at most 1×",
         lambda: at_most(1, builds["release_s"], builds["k8s_openapi_s"], "s")),
        ("release build of 10 times the policies", "linear: at most 11×",
         lambda: at_most(11, tenfold["release_s"], builds["release_s"], "s")),
        ("debug rebuild after one edit, against k8s-openapi's build", "at most 0.25×",
         lambda: at_most(0.25, builds["rebuild_s"], builds["k8s_openapi_s"], "s")),
        ("debug rebuild after one edit, against the release build", "at most 0.25×",
         lambda: at_most(0.25, builds["rebuild_s"], builds["release_s"], "s")),
    ]


def times(figures: dict) -> list[tuple[str, float]]:
    """Microseconds for one request, fastest first."""
    labels: dict[str, str] = {
        "skip_us": "serde_json, skipping only",
        "bytes_us": "celadmit, bytes to response",
        "struct_us": "celadmit, struct to decision",
        "deserialize_us": "serde_json, into structs only",
    }
    found: list[tuple[str, float]] = [(labels[key], figures["speed"][key]) for key in labels if "speed" in figures]
    for name, peer in figures.get("peers", {}).get("peers", {}).items():
        trials: dict[int, tuple[str, float]] = {
            peer[subset]["policies"]: (f"{name}, {peer[subset]['policies']} policies{note}", peer[subset]["peer_us"])
            for subset, note in (("without_regex", " (no C-0075)"), ("all", ""))
        }
        found += trials.values()
    if "apiserver" in figures:
        found.append(("kube-apiserver, policies only", figures["apiserver"]["policies_us"]))
    return sorted(found, key=lambda entry: entry[1])


def report(figures: dict) -> str:
    lines: list[str] = []
    if speed := figures.get("speed"):
        lines += [f"{speed['policies']} policies, and {speed['reviews']} reviews with a mean of "
                  f"{speed['review_bytes']:,} bytes and {speed['violations'] / speed['reviews']:.1f} violations.", ""]
    lines += ["| one request | µs |", "|---|--:|", *(f"| {what} | {number(us)} |" for what, us in times(figures))]
    lines += ["", "| measure | target | measured | verdict |", "|---|---|---|---|"]
    for measure, target, judge in rows(figures):
        try:
            text, met = judge()
            lines.append(f"| {measure} | {target} | {text} | {'met' if met else '**missed**'} |")
        except KeyError:
            lines.append(f"| {measure} | {target} | | not measured |")
    for name, peer in figures.get("peers", {}).get("peers", {}).items():
        lines += ["", f"Policies left out for {name}:" + ("\n" if peer["excluded"] else " none.")]
        lines += [f"- `{policy}`: `{' '.join(why.split())[:160]}`" for policy, why in peer["excluded"].items()]
    return "\n".join(lines)

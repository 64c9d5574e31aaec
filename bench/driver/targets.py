"""Sets out the figures of the sections that time one process, as Markdown tables."""


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header: list[str], rows: list[list]) -> str:
    """The first column holds text, and the others figures."""
    lines: list[list[str]] = [[number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    head, *body = (f"| {' | '.join(line)} |" for line in [header, *lines])
    return "\n".join([head, "|---|" + "--:|" * (len(header) - 1), *body])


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


def speed(figures: dict) -> str:
    if not (found := figures.get("speed")):
        return "One request is not measured."
    rows: list[list] = [
        [what, number(us), f"{number(us / found['bytes_us'])}×"] for what, us in times(figures | {"peers": {}})
    ]
    return "\n\n".join([
        f"{found['policies']} policies, and {found['reviews']} reviews with a mean of "
        f"{found['review_bytes']:,} bytes and {found['violations'] / found['reviews']:.1f} violations.",
        table(["one request", "µs", "relative time"], rows),
        f"Once warm, celadmit makes {found['bytes_allocations']} heap allocations in all these requests from bytes, "
        f"and {found['struct_allocations']} from structs.",
    ])


def peers(figures: dict) -> str:
    if "peers" not in figures:
        return "The other evaluators are not measured."
    rows: list[list] = []
    left_out: list[str] = []
    for name, peer in figures["peers"]["peers"].items():
        for trial, note in ((peer["all"], ""), (peer["without_regex"], ", without C-0075")):
            if trial["policies"]:
                theirs, ours = trial["peer_us"], trial["celadmit_us"]
                rows.append([name + note, trial["policies"], theirs, ours, f"{number(theirs / ours)}×"])
        left_out += [f"- {name}, `{policy}`: `` {' '.join(why.split())[:160]} ``" for policy, why in peer["excluded"].items()]
    return "\n".join([
        table(["evaluator", "policies", "its µs", "celadmit's µs", "ratio"], rows),
        "",
        "Policies that are left out on both sides:" + ("\n" if left_out else " none."),
        *left_out,
    ])


def scaling(figures: dict) -> str:
    if not (found := figures.get("scaling")):
        return "Scaling is not measured."
    variants: dict[str, str] = {
        "base": "unchanged",
        "crowded": "1,000 more policies on other resources",
        "large": "an object 10 times larger",
        "bound": "10 times the matching bindings",
    }
    return table(["workload", "µs a request", "KiB of memory"], [
        [what, found[f"{key}_us"], found[f"{key}_heap"] / 1024 if f"{key}_heap" in found else ""]
        for key, what in variants.items()
    ])


def pod_security(figures: dict) -> str:
    if "pod-security" not in figures:
        return "Pod Security is not measured."
    groups: dict[str, dict] = {name: figures["pod-security"][name] for name in ("fixtures", "workloads")}
    rows: list[list] = [
        [f"{what}, {name}", group[f"{call}_us"], group[f"{call}_skip_us"],
         f"{number(group[f'{call}_us'] / group[f'{call}_skip_us'])}×"]
        for call, what in (("review", "bytes to response"), ("check", "`check_json`")) for name, group in groups.items()
    ]
    sizes: str = ", and ".join(f"{of['pods']} {name} with a mean of {of['pod_bytes']:,} bytes" for name, of in groups.items())
    return "\n\n".join([
        f"{sizes}.",
        table(["one pod", "celadmit's µs", "µs to skip the JSON", "ratio"], rows),
        f"Once warm, celadmit makes {sum(group['allocations'] for group in groups.values())} heap allocations for all these pods.",
    ])


def builds(figures: dict) -> str:
    measured: list[dict] = [figures[name] for name in ("builds", "tenfold-build") if name in figures]
    rows: list[list] = [[f"release build of {found['policies']} policies", found["release_s"]] for found in measured]
    if found := figures.get("builds"):
        rows.append([f"debug rebuild of {found['policies']} policies after one edit", found["rebuild_s"]])
        rows.append(["for comparison, a cold debug build of k8s-openapi", found["k8s_openapi_s"]])
    return table(["build", "CPU seconds"], rows) if rows else "Builds are not measured."

"""The `crd` section: its objects, from the corpus `crd-gateway`, and its figures."""

import json
import statistics
from pathlib import Path

from .gatekeeper import documents
from .pods import cases
from .targets import number, table


def kinds(corpus: Path) -> str:
    """As `crd/src/work.rs` reads them."""
    found: dict[tuple[str, str], dict] = {}
    for file in sorted((corpus / "crd-gateway/policies").glob("*.yaml")):
        for crd in documents(file):
            group, kind = crd["spec"]["group"], crd["spec"]["names"]["kind"]
            for version in crd["spec"]["versions"]:
                found[f"{group}/{version['name']}", kind] = {
                    "group": group, "kind": kind, "schema": version["schema"]["openAPIV3Schema"], "valid": [], "invalid": [],
                }
    for suite in ("examples", "invalid"):
        for case in cases(corpus / "crd-gateway/suites" / suite):
            manifest = case["manifest"]
            of_kind = found[manifest["apiVersion"], manifest["kind"]]["valid" if case["expect"]["allowed"] else "invalid"]
            of_kind.append({"name": case["name"], "object": json.dumps(manifest, separators=(",", ":"))})
    return json.dumps([kind for kind in found.values() if kind["valid"] or kind["invalid"]])


def means(objects: list[dict]) -> dict:
    keys = ("bytes", "celadmit_us", "kube_cel_us", "skip_us")
    return {
        "objects": len(objects),
        **{key: statistics.fmean(each[key] for each in objects) for key in keys},
        "median": statistics.median(each["kube_cel_us"] / each["celadmit_us"] for each in objects),
    }


def summary(found: dict) -> dict:
    """Means for one object, over all and for each kind."""
    timed = found.pop("objects")
    names = sorted({each["kind"] for each in timed})
    by_kind = {name: means([each for each in timed if each["kind"] == name]) for name in names}
    return {"all": means(timed), "kinds": by_kind, **found}


def report(figures: dict | None) -> str:
    if not figures:
        return "Custom resources were not measured."
    overall = figures["all"]
    size, skip = overall["bytes"], overall["skip_us"]
    return "\n".join([
        f"{overall['objects']} objects, with a mean of {size:,.0f} bytes. serde_json skips one in {number(skip)} µs.",
        "",
        table(["kind", "objects", "celadmit's µs", "kube-cel's µs", "ratio", "for the median object"], [
            [name, row["objects"], row["celadmit_us"], row["kube_cel_us"],
             f"{number(row['kube_cel_us'] / row['celadmit_us'])}×", f"{number(row['median'])}×"]
            for name, row in ({"all": overall} | figures["kinds"]).items()
        ]),
        "",
        f"Of {figures['invalid']} invalid examples, celadmit refuses all and kube-cel {figures['refused']}.",
        "Examples that are left out on both sides, because kube-cel refuses them:" + ("\n" if figures["excluded"] else " none."),
        *(f"- `{entry['case']}`: `` {' '.join(entry['why'].split())[:160]} ``" for entry in figures["excluded"]),
    ])

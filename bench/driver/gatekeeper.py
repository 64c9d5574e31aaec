"""The `rego` section: its suites, from the corpus `gatekeeper`, and its figures."""

import json
import re
import statistics
from pathlib import Path

import yaml

from .pods import cases
from .targets import number, table


def documents(file: Path) -> list[dict]:
    return [document for document in yaml.safe_load_all(file.read_text()) if document]


def modules(template: dict) -> list[str]:
    """The template's Rego, and then its libs."""
    target: dict = template["spec"]["targets"][0]
    source: dict = next((code["source"] for code in target.get("code", []) if code["engine"] == "Rego"), target)
    return [source["rego"], *source.get("libs", [])]


def parameters(template: dict, constraint: dict) -> dict:
    """With their defaults, which the corpus has only at the top level."""
    given: dict | None = constraint.get("spec", {}).get("parameters")
    if given is None:
        return {}
    fields: dict = template["spec"]["crd"]["spec"]["validation"]["openAPIV3Schema"].get("properties", {})
    return {name: field["default"] for name, field in fields.items() if "default" in field} | given


def data(objects: list[dict]) -> dict:
    inventory: dict = {}
    for item in objects:
        namespace: str | None = item["metadata"].get("namespace")
        place: dict = inventory
        for key in (*(("namespace", namespace) if namespace else ("cluster",)), item["apiVersion"], item["kind"]):
            place = place.setdefault(key, {})
        place[item["metadata"]["name"]] = item
    return {"inventory": inventory} if inventory else {}


def suites(corpus: Path) -> str:
    """As `rego/src/work.rs` reads them."""
    templates: dict[str, dict] = {
        template["spec"]["crd"]["spec"]["names"]["kind"]: template
        for file in (corpus / "gatekeeper/policies").glob("*.yaml") for template in documents(file)
    }
    found: list[dict] = []
    for folder in sorted((corpus / "gatekeeper/suites").iterdir()):
        constraint, *inventory = documents(folder / "cluster.yaml")
        template: dict = templates[constraint["kind"]]
        package: str = re.search(r"^\s*package\s+(\S+)", modules(template)[0], re.MULTILINE)[1]
        found.append({
            "name": folder.name,
            "cluster": [constraint, *inventory],
            "modules": modules(template),
            "rule": f"data.{package}.violation",
            "constraint": constraint["metadata"]["name"],
            "parameters": parameters(template, constraint),
            "data": data(inventory),
            "cases": [{"name": case["name"], "review": json.dumps(case["review"], separators=(",", ":")),
                       **case["expect"]} for case in cases(folder)],
        })
    return json.dumps(found)


def summary(found: dict) -> dict:
    """Means for one request, and the spread of the suites' ratios, with each of regorus's APIs and with the fastest."""
    timed: list[dict] = found["suites"]
    count: int = sum(suite["cases"] for suite in timed)

    def against(api: str | None) -> dict:
        pairs: list[tuple[dict, float]] = [
            (suite, suite["regorus_us"][api] if api else min(suite["regorus_us"].values()))
            for suite in timed if not api or api in suite["regorus_us"]
        ]
        ratios: dict[str, float] = {suite["name"]: theirs / suite["celadmit_us"] for suite, theirs in pairs}
        size: int = sum(suite["cases"] for suite, _ in pairs)
        return {
            "cases": size,
            "regorus_us": sum(theirs for _, theirs in pairs) / size,
            "celadmit_us": sum(suite["celadmit_us"] for suite, _ in pairs) / size,
            "median": statistics.median(ratios.values()),
            "worst": min(ratios.values()),
            "worst_suite": min(ratios, key=ratios.get),
        }

    return {
        "suites": len(timed),
        "review_bytes": sum(suite["bytes"] for suite in timed) // count,
        "skip_us": sum(suite["skip_us"] for suite in timed) / count,
        "fastest": against(None),
        "apis": {api: against(api) for api in sorted({api for suite in timed for api in suite["regorus_us"]})},
        "excluded": [entry | {"why": entry["why"].split("error: ")[-1].strip()} for entry in found["excluded"]],
    }


def report(figures: dict | None) -> str:
    if not figures:
        return "Rego was not measured."
    best, skip = figures["fastest"], figures["skip_us"]
    rows: dict[str, dict] = {f"`{api}`": row for api, row in figures["apis"].items()}
    if best not in rows.values():
        rows["the fastest for each suite"] = best
    left_out: dict[tuple[str, str], list[str]] = {}
    for entry in figures["excluded"]:
        left_out.setdefault((entry["suite"], entry["why"]), []).append(f"`{entry['case'].split('/')[-1]}`")
    return "\n".join([
        f"{best['cases']} reviews in {figures['suites']} suites, with a mean of {figures['review_bytes']:,} bytes. "
        f"celadmit answers one in {number(best['celadmit_us'])} µs, and serde_json skips one in {number(skip)} µs.",
        "",
        table(["regorus's API", "reviews", "its µs", "ratio to celadmit", "in the median suite", "in the closest suite"], [
            [name, row["cases"], row["regorus_us"], f"{number(row['regorus_us'] / row['celadmit_us'])}×",
             f"{number(row['median'])}×", f"{number(row['worst'])}×, `{row['worst_suite']}`"]
            for name, row in rows.items()
        ]),
        "",
        "Cases that are left out on both sides, because regorus fails them:" + ("\n" if left_out else " none."),
        *(f"- `{suite}` ({', '.join(names)}): `{why}`" for (suite, why), names in left_out.items()),
    ])

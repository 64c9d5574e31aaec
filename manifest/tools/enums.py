#!/usr/bin/env python3
"""Prints src/schema/enums.txt: the values that a real kube-apiserver's OpenAPI documents allow for each field.

    enums.py > src/schema/enums.txt

It starts the server as tests/tools/README.md describes, with every API group and feature gate on.
"""

import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any

HEADER: str = "# From kube-apiserver's OpenAPI documents (Apache-2.0), by tools/enums.py. A line is TYPE FIELD VALUES."
# What the supported versions after the recorded 1.34 add, by the constants of kubernetes/api up to 1.37.
NEWER: dict[tuple[str, str], list[str]] = {
    ("DeviceTaint", "effect"): ["None"],
    ("DeviceToleration", "effect"): ["None"],
    ("StatefulSetUpdateStrategy", "type"): ["Recreate"],
    ("Toleration", "operator"): ["Gt", "Lt"],
}


def schemas() -> dict[str, Any]:
    sys.path.insert(0, str(Path(__file__).parents[2] / "tests/tools"))
    found: dict[str, Any] = {}
    with importlib.import_module("cluster").Cluster() as cluster:
        server = cluster.api_server("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
        for path in server.call("GET", "/openapi/v3").body["paths"]:
            found |= server.call("GET", f"/openapi/v3/{path}").body.get("components", {}).get("schemas", {})
    return found


def values(schema: dict[str, Any]) -> list[str]:
    """Those of the field, or of its elements."""
    element = schema.get("items") or schema.get("additionalProperties")
    return values(element) if isinstance(element, dict) else schema.get("enum", [])


def main() -> None:
    rows = []
    for name, schema in schemas().items():
        owner = re.sub(r"^io\.k8s\.(api|.*\.pkg\.apis)\.", "", name)
        for field, of in schema.get("properties", {}).items():
            if listed := values(of):
                newer = NEWER.get((owner.rsplit(".", 1)[-1], field), [])
                rows.append(f"{owner} {field} {json.dumps(sorted({*listed, *newer}), separators=(',', ':'))}")
    print(HEADER, *sorted(rows), sep="\n")


if __name__ == "__main__":
    main()

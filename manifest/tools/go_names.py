#!/usr/bin/env python3
"""Prints go_names.txt: the types that Go calls by a name of their own, such as `v1.PullPolicy`, which its errors show.

    go_names.py > ../runtime/src/scheme/decode/go_names.txt

It starts the server as enums.py does, sends a value of a wrong type in each field, and reads the name from the refusal.
"""

import importlib
import re
import sys
from collections import deque
from pathlib import Path
from typing import Any

HEADER: str = "# From kube-apiserver's errors, by manifest/tools/go_names.py; go_error.rs gives the format."
TABLE: Path = Path(__file__).parents[2] / "runtime/src/scheme/types/generated.txt"
PLAIN: dict[str, str] = {
    "bool": "bool",
    "bytes": "[]uint8",
    "double": "float64",
    "int": "int32",
    "int-or-string": "intstr.IntOrString",
    "quantity": "resource.Quantity",
    "string": "string",
}
# These decode themselves, and word their own errors.
SKIPPED: set[str] = {"any", "int-or-string", "microtime", "quantity", "time"}
# The keys and list positions that lead to a value.
Steps = tuple[str | int, ...]


def plain(text: str) -> str:
    """The name that the runtime derives from the table."""
    if text[0] in "[{":
        return ("[]" if text[0] == "[" else "map[string]") + plain(text[2:])
    return PLAIN.get(text) or text.split(".", 1)[-1]


def nest(steps: Steps, value: Any) -> Any:
    for step in reversed(steps):
        value = [value] if step == 0 else {step: value}
    return value


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[2] / "tests/tools"))
    types = importlib.import_module("merging").table()
    words: dict[str, list[str]] = {}
    with importlib.import_module("cluster").Cluster() as cluster:
        server = cluster.api_server("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
        waiting: deque[tuple[dict[str, str], Steps, str]] = deque()
        for api_version, kind, owner in re.findall(r"\nkind (\S+) (\S+) \S+ \S+ (\S+)", TABLE.read_text()):
            head = {"apiVersion": api_version, "kind": kind}
            if "create" in (server.resource(head) or {}).get("verbs", []):
                waiting.append((head, (), owner))
        while waiting:
            head, above, owner = waiting.popleft()
            if owner in words:
                continue
            words[owner] = []
            for field, (text, *_) in types[owner].items():
                steps: Steps = (*above, field)
                while text not in SKIPPED and steps[0] not in head:
                    body = head | nest(steps, "text" if text == "bool" else True)
                    reply = server.call("POST", server.path(head | {"metadata": {}}) + "?dryRun=All", body)
                    found = re.search(r"cannot unmarshal .* of type (\S+)$", reply.body.get("message", ""))
                    if found and found[1].replace("int64", "int32") != plain(text):
                        words[owner].append(f"{field}{'/' * (len(steps) - len(above) - 1)}={found[1]}")
                    if found and text in types:
                        waiting.append((head, steps, text))
                    if not found or text[0] not in "[{":
                        break
                    steps, text = (*steps, 0 if text[0] == "[" else "key"), text[2:]
    print(HEADER, *(" ".join([owner, *names]) for owner, names in sorted(words.items()) if names), sep="\n")


if __name__ == "__main__":
    main()

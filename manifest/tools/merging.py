#!/usr/bin/env python3
"""Prints merging.txt: how server-side apply merges each field, from a real kube-apiserver's OpenAPI documents.

    merging.py K8S_OPENAPI_SRC > ../runtime/src/scheme/types/merging.txt

It starts the server as enums.py does. A field that this server lacks is taken from another version of its group, or else from
the merge code in k8s-openapi's `src` folder, which knows patch strategies but not list types.
"""

import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any

HEADER: str = "# From kube-apiserver's OpenAPI documents (Apache-2.0), by manifest/tools/merging.py; marks.rs gives the format."
TABLES: Path = Path(__file__).parents[2] / "runtime/src/scheme/types"
Schema = dict[str, Any]


def table() -> dict[str, dict[str, list[str]]]:
    """The type and the other words of each field of each struct."""
    types = {}
    for file in ("generated.txt", "subresources.txt"):
        for section in (TABLES / file).read_text().split("\ntype ")[1:]:
            name, *lines = section.strip().split("\n")
            types[name] = {words[0]: words[1:] for words in map(str.split, lines)}
    return types


def short(name: str) -> str:
    return re.sub(r"^io\.k8s\.(api|.*\.pkg\.apis)\.", "", name)


def recorded(field: Schema, text: str, schemas: dict[str, Schema]) -> str:
    """The mark of a field whose type the table spells as `text`."""
    if text.startswith("[]"):
        merges = "merge" in field.get("x-kubernetes-patch-strategy", "")
        keys = field.get("x-kubernetes-list-map-keys") or [field.get("x-kubernetes-patch-merge-key")]
        kind = field.get("x-kubernetes-list-type", "atomic" if not merges else "map" if keys[0] else "set")
        return {"atomic": "", "set": "set", "map": "keys:" + ",".join(map(str, keys))}[kind]
    if text == "any":
        target = short(field.get("allOf", [field])[0]["$ref"].rsplit("/", 1)[-1])
        return "atomic" if target.endswith(".RawExtension") else "object" if schemas[target].get("type") else ""
    return str(field.get("x-kubernetes-map-type", ""))


def folded(name: str) -> str:
    """What a name in Go and the same name in Rust have in common."""
    return name.replace("_", "").lower()


def from_merge_code(source: Path, owner: str, fields: dict[str, list[str]], types: dict[str, Any]) -> dict[str, str]:
    group, version, name = owner.split(".")
    files = [file for file in sorted(source.glob(f"v1_*/**/{group}/{version}/*.rs")) if folded(file.stem) == folded(name)]
    code = "".join(file.read_text() for file in files)
    names, marks = {folded(field): field for field in fields}, {}
    for field in re.findall(r"merge_strategies::list::set\(&mut self\.(\w+),", code):
        marks[names[folded(field)]] = "set"
    for field, tests in re.findall(r"list::map\(\s*&mut self\.(\w+),\s*other\.\w+,\s*&\[(.*)\]", code):
        keys = {folded(key): key for key in types[fields[names[folded(field)]][0].removeprefix("[]")]}
        marks[names[folded(field)]] = "keys:" + ",".join(keys[folded(key)] for key in re.findall(r"lhs\.(\w+) ==", tests))
    for field in re.findall(r"merge_strategies::map::atomic\(&mut self\.(\w+),", code):
        marks[names[folded(field)]] = "atomic"
    for field, kind in re.findall(r"pub (\w+): .*::(\w+)>?,", code):
        if fields.get(names.get(folded(field), ""), [""])[0] == "any":
            marks[names[folded(field)]] = "atomic" if kind == "RawExtension" else "object"
    return marks


def main() -> None:
    schemas = {short(name): schema for name, schema in importlib.import_module("enums").schemas().items()}
    types = table()

    def versions(owner: str) -> list[Schema]:
        group, _, name = owner.split(".")
        others = sorted(other for other in schemas if re.fullmatch(rf"{group}\.\w+\.{name}", other))
        return [schemas[known] for known in [owner, *others] if known in schemas]

    def find(owner: str, field: str) -> Schema | None:
        return next((of["properties"][field] for of in versions(owner) if field in of.get("properties", {})), None)

    words: dict[str, set[str]] = {owner: set() for owner in types}
    for owner, fields in types.items():
        if any(schema.get("x-kubernetes-map-type") == "atomic" for schema in versions(owner)[:1]):
            words[owner].add(":atomic")
        found = {field: find(owner, field) for field in fields}
        fallback = from_merge_code(Path(sys.argv[1]), owner, fields, types) if None in found.values() else {}
        for field, (text, *_) in fields.items():
            schema = found[field]
            mark = fallback.get(field, "") if schema is None else recorded(schema, text, schemas)
            item = text.removeprefix("[]")
            # Another version of the group may have more keys.
            keys = [key for key in mark[5:].split(",") if key in types[item]] if mark.startswith("keys:") else []
            if mark:
                words[owner].add(f"{field}:keys:{','.join(keys)}" if keys else f"{field}:{mark}")
            for key in keys:
                # A field that Go always writes has its zero for a default.
                zero = {"string": "", "int": 0}.get(types[item][key][0]) if "required" in types[item][key] else None
                if (default := (find(item, key) or {"default": zero}).get("default")) is not None:
                    words[item].add(f"{key}:default:{json.dumps(default)}")
    print(HEADER, *(" ".join([owner, *sorted(marks)]) for owner, marks in sorted(words.items()) if marks), sep="\n")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Prints go_fields.txt: how Go's encoder treats each field of the built-in types, which OpenAPI does not say.

    go_fields.py CLONE:REVISION... > ../runtime/src/scheme/types/go_fields.txt

The clones are those of kubernetes/api, apimachinery, apiextensions-apiserver and kube-aggregator. Where two revisions
have a field, the first named counts: name the default Kubernetes version first, then the newer and older ones.
"""

import re
import subprocess
import sys
from pathlib import Path

HEADER: str = """\
# Derived from the struct tags of Kubernetes' API types (Apache-2.0) by manifest/tools/go_fields.py; marks.rs gives the format."""
SOURCE: re.Pattern = re.compile(r"(?:pkg/apis/)?(\w+)/(v\d\w*)/(?!zz_|generated)\w+(?<!_test)(?<!_generated)\.go")
FIELD: re.Pattern = re.compile(r'^\t(?:[A-Z]\w*\s+)?([^\s/]+)\s+`[^`]*json:"([^"]*)"', re.M)
Fields = dict[str, tuple[str, list[str]]]


def git(clone: str, *arguments: str) -> str:
    return subprocess.run(["git", "-C", clone, *arguments], check=True, capture_output=True, text=True).stdout


def read(sources: list[str]) -> tuple[dict[str, Fields], dict[str, str]]:
    """Each struct's fields, where an embedded one's name is its type after a dot, and what other types stand for."""
    structs: dict[str, Fields] = {}
    aliases: dict[str, str] = {}
    for clone, revision in (source.rsplit(":", 1) for source in sources):
        for path in git(clone, "ls-tree", "-r", "--name-only", revision).split():
            if not (match := SOURCE.fullmatch(path)):
                continue
            package: str = ".".join(match.groups())
            text: str = git(clone, "show", f"{revision}:{path}")
            for name, target in re.findall(r"^type (\w+) (?:= )?(\S+)$", text, re.M):
                aliases.setdefault(f"{package}.{name}", target)
            for name, body in re.findall(r"^type (\w+) struct \{\n(.*?)^\}", text, re.M | re.S):
                for go_type, tag in FIELD.findall(body):
                    key, *options = tag.split(",")
                    structs.setdefault(f"{package}.{name}", {}).setdefault(key or f".{go_type}", (go_type, options))
    return structs, aliases


def flatten(name: str, structs: dict[str, Fields]) -> Fields:
    """With the fields of embedded structs. What an alpha or beta version does not define, it takes from v1."""
    fields: Fields = {}
    name = name if name in structs else re.sub(r"\.v\w+\.", ".v1.", name)
    for key, field in structs.get(name, {}).items():
        inner: str = key.rsplit(".", 1)[-1]
        package: str = name.rsplit(".", 1)[0]
        fields |= flatten(f"{package}.{inner}", structs) if key.startswith(".") else {key: field}
    return fields


def marks(schema: str, go_type: str, options: list[str], underlying: str) -> str:
    is_struct: bool = schema[0] not in "[{" and ("." in schema or schema in ("time", "microtime", "quantity", "int-or-string", "any"))
    wide: str = "+" if schema.lstrip("[]{}") == "int" and "int32" not in underlying else ""
    if go_type.startswith("*"):
        return wide + ("?" if "omitempty" not in options else "" if is_struct else "*")
    if "omitzero" in options:
        return wide + ("~" if is_struct else "")
    return wide + ("!" if is_struct or "omitempty" not in options else "")


def main() -> None:
    structs, aliases = read(sys.argv[1:])
    folder: Path = Path(__file__).parents[2] / "runtime/src/scheme/types"
    print(HEADER)
    for table in ("generated.txt", "subresources.txt"):
        for section in (folder / table).read_text().split("\ntype ")[1:]:
            name, *lines = section.strip().split("\n")
            fields: Fields = flatten(name, structs)
            words: dict[str, str] = {}
            for key, schema, *_ in (line.split() for line in lines if line.startswith("  ")):
                if key in fields:
                    go_type, options = fields[key]
                    underlying: str = aliases.get(f"{name.rsplit('.', 1)[0]}.{go_type.lstrip('*[]')}", go_type)
                    words[key] = marks(schema, go_type, options, underlying)
                elif key not in ("apiVersion", "kind"):
                    print(f"not in the sources: {name}.{key}", file=sys.stderr)
            if any(words.values()):
                print(name, *(key + mark for key, mark in words.items() if mark))


if __name__ == "__main__":
    main()

"""Changes one field of a manifest at random, guided by the API server's OpenAPI schemas so that the result still decodes."""

import base64
import copy
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from cluster import ApiServer, api_root  # type: ignore[import-not-found]

Json = dict[str, Any]

NUMBERS = [-1, 0, 0, 1, 1, 2, 10, 80, 100, 101, 511, 512, 600, 1800, 1801, 3600, 3601, 30080, 65535, 65536, 86401, 2**31 - 1]
PORTS_AND_SHARES = [-1, 0, 1, 80, 65535, 65536, "", "0%", "1%", "100%", "101%", "-1%", "1.5%", "80", "http", "a--b", "HTTP", "a" * 16]
QUANTITIES = ["0", "-1", "1", "1m", "100m", "1500m", "0.5", "2", "1Ki", "2Mi", "64Mi", "1Gi", "1e3", "1000Ti"]
TEXTS = [
    "", "", " ", "a", "web", "Web", "1", "1a", "a-", "-a", "a_b", "a.b", "a.b.", "a b", "a:b", "a=b", "a%b", "é", ".", "..", "..a", ".a", "*",
    "a/b", "a/b/c", "example.com/a", "kubernetes.io/a", "/", "/a", "/a/", "/a/..", "../a", "a/../b", "/a//b", "/a%2fb", "None", "v1", "apps/v1",
    "*.example.com", "a.*.com", "10.96.0.77", "010.96.0.78", "0.0.0.0", "::1", "::ffff:10.96.0.79", "10.0.0.0/8", "10.1.2.3/16", "010.0.0.0/08",
    "0.0.0.0/0", "10.0.0.0/33", "2001:db8::/32", "::ffff:10.0.0.0/112", "{}", "null", "[]", *("a" * n for n in (15, 16, 52, 53, 63, 64, 253, 254)),
]
# What the server writes, or what names the request's path.
FIXED = {"apiVersion", "kind", "status", "metadata.namespace", "metadata.uid", "metadata.resourceVersion", "metadata.managedFields",
         "metadata.generation", "metadata.creationTimestamp", "metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"}


@dataclass
class Site:
    """A field, map entry or list item, which may be absent."""

    parent: Any
    key: str | int
    schema: Json
    path: str
    slot: str  # the same for this field in every object, such as `Container.ports[]`
    in_map: bool = False

    def is_present(self) -> bool:
        return isinstance(self.parent, list) or self.parent.get(self.key) is not None


class Changer:
    """Draws values from the schema, from lists of edge cases, and from what other manifests hold in the same field."""

    def __init__(self, server: ApiServer, random: Random, examples: list[Json]) -> None:
        self.random = random
        self.types: dict[str, Json] = {}
        self.kinds: dict[tuple[str, str], Json] = {}
        for api_version in sorted({example["apiVersion"] for example in examples}):
            self.types |= server.call("GET", f"/openapi/v3{api_root(api_version)}").body.get("components", {}).get("schemas", {})
        for name, schema in self.types.items():
            schema["name"] = name.rsplit(".", 1)[1]
            for kind in schema.get("x-kubernetes-group-version-kind", []):
                self.kinds[f"{kind['group']}/{kind['version']}".lstrip("/"), kind["kind"]] = schema
        seen: dict[str, set[str]] = defaultdict(set)
        for example in filter(self.knows, examples):
            for site in filter(Site.is_present, self.sites(example)):
                seen[site.slot].add(json.dumps(site.parent[site.key]))
        self.seen = {slot: sorted(text for text in texts if len(text) < 2000) for slot, texts in seen.items()}

    def knows(self, manifest: Json) -> bool:
        return (manifest["apiVersion"], manifest["kind"]) in self.kinds

    def resolve(self, schema: Json) -> Json:
        reference = schema.get("allOf", [schema])[0].get("$ref")
        return self.types[reference.rsplit("/", 1)[1]] if reference else schema

    def sites(self, manifest: Json) -> Iterator[Site]:
        return self.sites_below(manifest, self.kinds[manifest["apiVersion"], manifest["kind"]], "", "")

    def sites_below(self, value: object, schema: Json, path: str, slot: str) -> Iterator[Site]:
        found = []
        if isinstance(value, dict) and "properties" in schema:
            found = [Site(value, name, self.resolve(field), f"{path}.{name}".lstrip("."), f"{schema['name']}.{name}")
                     for name, field in schema["properties"].items()]
        elif isinstance(value, dict) and "additionalProperties" in schema:
            found = [Site(value, key, self.resolve(schema["additionalProperties"]), f"{path}[{key}]", f"{slot}[]", True) for key in value]
        elif isinstance(value, list) and "items" in schema:
            found = [Site(value, index, self.resolve(schema["items"]), f"{path}[{index}]", f"{slot}[]") for index in range(len(value))]
        for site in found:
            if site.path not in FIXED:
                yield site
                if site.is_present():
                    yield from self.sites_below(site.parent[site.key], site.schema, site.path, site.slot)

    def change(self, manifest: Json, keep_name: bool) -> tuple[Json, str]:
        """A copy with one change, and what the change is."""
        changed, random = copy.deepcopy(manifest), self.random
        sites = [site for site in self.sites(changed) if not (keep_name and site.path in ("metadata", "metadata.name"))]
        present = random.random() < 0.7
        sites = [site for site in sites if site.is_present() == present] or sites
        # Every object has metadata, which would crowd out the fields of small kinds.
        site = random.choices(sites, [0.25 if site.slot.startswith("ObjectMeta.") else 1 for site in sites])[0]
        draw = random.random()
        if site.is_present() and draw < 0.15 and site.path != "metadata":
            del site.parent[site.key]
            return changed, f"{site.path} is removed"
        if site.in_map and draw < 0.5:
            key = self.text(str(site.key))
            site.parent[key] = site.parent.pop(site.key)
            return changed, f"{site.path} is renamed to {key!r:.80}"
        if isinstance(site.parent, list) and draw < 0.6:
            site.parent.append(site.parent[int(site.key)] if draw < 0.35 else self.value(site.schema, site.slot))
            return changed, f"{site.path} gains the sibling {json.dumps(site.parent[-1]):.200}"
        site.parent[site.key] = self.value(site.schema, site.slot, site.parent[site.key] if site.is_present() else None)
        return changed, f"{site.path} is {json.dumps(site.parent[site.key]):.200}"

    def value(self, schema: Json, slot: str, former: object = None) -> object:
        random = self.random
        if self.seen.get(slot) and random.random() < 0.4:
            return json.loads(random.choice(self.seen[slot]))
        if "enum" in schema and random.random() < 0.7:
            return random.choice(schema["enum"])
        if "properties" in schema:
            return {name: self.value(self.resolve(field), f"{schema['name']}.{name}") for name, field in schema["properties"].items()
                    if random.random() < (0.9 if name in schema.get("required", []) else min(0.5, 1.5 / len(schema["properties"])))}
        if "additionalProperties" in schema:
            return {self.text("app"): self.value(self.resolve(schema["additionalProperties"]), f"{slot}[]") for _ in range(random.randrange(2))}
        if "items" in schema:
            return [self.value(self.resolve(schema["items"]), f"{slot}[]") for _ in range(random.choice([0, 1, 1, 2]))]
        if schema.get("format") == "byte":
            return base64.b64encode(self.text("a").encode()).decode()
        if schema.get("type") == "string":
            return self.text(former if isinstance(former, str) else "web")
        choices: dict[str, list[Any]] = {"IntOrString": PORTS_AND_SHARES, "Quantity": QUANTITIES, "integer": NUMBERS, "boolean": [True, False]}
        return random.choice(choices.get(str(schema.get("name") or schema.get("type")), [{}]))

    def text(self, former: str) -> str:
        slips = [former.upper(), former.lower(), former.capitalize(), former[1:], former[:-1], f" {former}",
                 *(former + end for end in (" ", "\n", "x", "2", ".", "-", "/", "_x", ".x"))]
        return self.random.choice(slips if self.random.random() < 0.4 else TEXTS)

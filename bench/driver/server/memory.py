"""Follows the resident memory of a `serve` that watches many namespaces, through a long load."""

import re
import sys
from pathlib import Path

from cluster import ApiServer

from .rig import BINDING, Rig, Server
from .throughput import PROTOCOLS

NAMESPACES: int = 5_000
REQUESTS: int = 1_000_000
STEPS: int = 10


def namespace(n: int) -> dict:
    labels: dict[str, str] = {
        "team": f"team-{n % 200}",
        "environment": ("production", "staging", "development")[n % 3],
        "pod-security.kubernetes.io/enforce": "privileged",
    }
    annotations: dict[str, str] = {"example.com/owner": f"team-{n % 200}@example.com"}
    metadata: dict = {"name": f"tenant-{n:04}", "labels": labels, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def select_namespaces(rig: Rig, api: ApiServer) -> None:
    """`serve` watches namespaces only if something reads them. This selector matches all, so the answers stay."""
    binding: dict = next(obj for obj in rig.objects if obj["kind"] == BINDING)
    selector: dict = {"matchExpressions": [{"key": "environment", "operator": "NotIn", "values": ["exempt"]}]}
    patch: dict = {"spec": {"matchResources": {"namespaceSelector": selector}}}
    if api.call("PATCH", api.path(binding, named=True), patch, content_type="application/merge-patch+json").status != 200:
        sys.exit("the binding could not be given a namespace selector")


def watched(server: Server) -> int:
    metrics: str = server.call("/metrics")[1].decode()
    found: re.Match | None = re.search(r'^celadmit_watched_objects\{kind="Namespace"\} (\d+)', metrics, re.MULTILINE)
    return int(found[1]) if found else 0


def megabytes(server: Server, field: str) -> float:
    status: str = Path(f"/proc/{server.process.pid}/status").read_text()
    return round(int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024 / 1e6, 2)


def measure(rig: Rig, api: ApiServer) -> dict:
    for n in range(NAMESPACES):
        api.create(namespace(n))
    select_namespaces(rig, api)
    protocols: list[str] = list(PROTOCOLS.values())
    with rig.serve(api) as server:
        resident: list[float] = [megabytes(server, "VmRSS")]
        for _ in range(STEPS):
            for protocol in protocols:
                rig.load(server, protocol, REQUESTS // STEPS // len(protocols))
            resident.append(megabytes(server, "VmRSS"))
            if (namespaces := watched(server)) < NAMESPACES:
                sys.exit(f"serve holds {namespaces} namespaces, not {NAMESPACES}")
        return {"namespaces": namespaces, "requests": REQUESTS, "resident_mb": resident,
                "peak_mb": max(*resident, megabytes(server, "VmHWM")), "anonymous_mb": megabytes(server, "RssAnon")}

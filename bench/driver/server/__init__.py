"""The `server` section: `serve` behind a real API server, beside a bare server, and under a long load."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[3] / "tests/tools"))

from cluster import ApiServer, Cluster

from . import admission, memory, throughput
from .rig import Rig


def measure(webhook: Path, wire: Path, corpus: Path) -> dict:
    with Cluster() as cluster:
        rig: Rig = Rig(cluster, webhook, wire, corpus)
        source: ApiServer = cluster.api_server(admission.WITHOUT_POLICIES)
        rig.populate(source)
        return {
            "admission": admission.measure(rig, source),
            "throughput": throughput.measure(rig, source),
            "throughput_of_few": throughput.measure(rig, source, throughput.FEW),
            "memory": memory.measure(rig, source),
        }

"""Loads `serve` and the bare server in turn. Each has one core, and the generator has another."""

import os
import sys

from cluster import ApiServer

from .rig import Rig
from .rounds import interleaved

PROTOCOLS: dict[str, str] = {"HTTP/1.1": "http/1.1", "HTTP/2": "h2"}
REQUESTS: int = 15_000
ROUNDS: int = 7
FEW: int = 5


def measure(rig: Rig, api: ApiServer, bindings: int | None = None) -> dict:
    cores: list[int] = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        sys.exit("throughput needs two cores: one for the server, and one for the load")
    with rig.serve(api, {cores[0]}, bindings) as serve, rig.bare({cores[0]}) as bare:
        return {
            name: interleaved(ROUNDS, {
                "serve": lambda: rig.load(serve, protocol, REQUESTS, {cores[-1]}),
                "bare": lambda: rig.load(bare, protocol, REQUESTS, {cores[-1]}),
            })
            for name, protocol in PROTOCOLS.items()
        }

"""Times dry-run requests to three API servers on one etcd: with the built-in policies, our webhook, and neither."""

import subprocess
import sys
import time

import yaml
from cluster import ApiServer, Reply, wait_for

from .rig import Rig, cpu_seconds, stop
from .rounds import Figures, interleaved

WITHOUT_POLICIES: str = "--disable-admission-plugins=ValidatingAdmissionPolicy"
WITHOUT_WEBHOOKS: str = "--disable-admission-plugins=ValidatingAdmissionWebhook"
ROUNDS: int = 5
# Past this many characters, the API server shortens a response's warnings and drops the rest.
WARNING_LIMIT: int = 4096


def gives(reply: Reply, expected: list[str]) -> bool:
    """Whether the request was admitted with the expected warnings, or with as much of them as fits."""
    # The recordings leave out the API server's own warnings, such as those about deprecated fields.
    given: list[str] = [warning for warning in reply.warnings if "ValidatingAdmissionPolicy" in warning]
    cut: bool = sum(map(len, reply.warnings)) >= WARNING_LIMIT or len(given) == len(expected)
    return reply.status == 201 and cut and all(any(e.startswith(w) for e in expected) for w in given)


def send(api: ApiServer, case: dict) -> Reply:
    return api.call("POST", api.path(case["manifest"]) + "?dryRun=All", case["manifest"])


def one_pass(api: ApiServer, cases: list[dict], *others: subprocess.Popen, warned: bool = True) -> Figures:
    cpu: float = sum(map(cpu_seconds, (api.process, *others)))
    start: float = time.perf_counter()
    replies: list[Reply] = [send(api, case) for case in cases]
    wall: float = time.perf_counter() - start
    cpu = sum(map(cpu_seconds, (api.process, *others))) - cpu
    for case, reply in zip(cases, replies):
        if not gives(reply, case["expect"]["warnings"] if warned else []):
            sys.exit(f"the API server's answer to {case['name']} is not the recorded one: {reply.status} {reply.warnings}")
    warnings: int = sum(len(reply.warnings) for reply in replies)
    return {"wall_us": wall / len(cases) * 1e6, "cpu_us": cpu / len(cases) * 1e6, "warnings": warnings / len(cases)}


def register(rig: Rig, api: ApiServer, port: int) -> list[dict]:
    printed: bytes = subprocess.check_output(
        [rig.webhook, "manifests", "--url", f"https://127.0.0.1:{port}", "--ca-bundle", rig.certificate])
    documents: list[dict] = [document for document in yaml.safe_load_all(printed) if document]
    return [api.create(document) for document in documents if document["kind"] == "ValidatingWebhookConfiguration"]


def measure(rig: Rig, hooked: ApiServer) -> dict:
    built_in: ApiServer = rig.cluster.api_server(WITHOUT_WEBHOOKS)
    neither: ApiServer = rig.cluster.api_server(WITHOUT_POLICIES, WITHOUT_WEBHOOKS)
    first: dict = rig.cases[0]
    with rig.serve(hooked) as server:
        registered: list[dict] = register(rig, hooked, server.port)
        for api in (hooked, built_in):
            wait_for(lambda: gives(send(api, first), first["expect"]["warnings"]), "the policies to take effect", 90)
        figures: dict = interleaved(ROUNDS, {
            "built_in": lambda: one_pass(built_in, rig.cases),
            "webhook": lambda: one_pass(hooked, rig.cases, server.process),
            "neither": lambda: one_pass(neither, rig.cases, warned=False),
        })
        for configuration in registered:
            hooked.delete(configuration)
    stop(built_in.process)
    stop(neither.process)
    return figures

"""The `mutation` section: the suite `realistic`, through celadmit and through kube-apiserver's own plugin."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from .gatekeeper import documents
from .pods import cases
from .server import ApiServer, Cluster
from .server.rig import wait_for
from .targets import number, table

FLAGS: tuple[str, str] = (
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
)
ROUNDS: int = 3
PASSES: int = 3
# The stock plugins add these to a sidecar, between the API server's two passes.
FROM_PLUGINS: frozenset[str] = frozenset({"volumeMounts"})


def measure(program: Path, corpus: Path) -> dict:
    suite = corpus / "mutation/suites/realistic"
    policies, state = documents(corpus / "mutation/policies/realistic.yaml"), documents(suite / "cluster.yaml")
    recorded = cases(suite)
    reviews = [json.dumps(case["review"], separators=(",", ":")) for case in recorded]
    work = json.dumps({"cluster": state, "reviews": reviews})
    ours = json.loads(subprocess.run([program], input=work, stdout=subprocess.PIPE, text=True, check=True).stdout)
    for case, mutated in zip(recorded, ours.pop("objects"), strict=True):
        if compared(mutated) != compared(case["expect"]["object"]):
            sys.exit(f"the object of {case['name']} is not the recorded one")
    return {
        "policies": len(policies),
        "requests": len(reviews),
        "bytes": statistics.fmean(map(len, reviews)),
        "apiserver_us": apiserver_cost(policies + state, [case["manifest"] for case in recorded]),
        **ours,
    }


def compared(obj: dict) -> object:
    """The parts of an object that the policies write, without what the API server adds after them."""

    def stable(value: object) -> object:
        if isinstance(value, dict):
            return {key: stable(inner) for key, inner in value.items() if key not in FROM_PLUGINS}
        if isinstance(value, list):
            return [stable(item) for item in value]
        return "token" if isinstance(value, str) and value.startswith("kube-api-access-") else value

    metadata = obj["metadata"]
    annotations = {key: text for key, text in metadata.get("annotations", {}).items() if "example.com/" in key}
    return stable([metadata.get("labels"), annotations, obj["spec"]])


def apiserver_cost(objects: list[dict], manifests: list[dict]) -> float:
    """The CPU microseconds for each request that an API server with the plugin spends beyond one without it."""
    with Cluster() as cluster:
        without = cluster.api_server(*FLAGS, "--disable-admission-plugins=MutatingAdmissionPolicy")
        for obj in objects:
            without.create(obj)
        for manifest in manifests:
            namespace = manifest["metadata"].get("namespace") or "default"
            account = {"name": manifest["spec"].get("serviceAccountName") or "default"}
            without.call("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts", {"metadata": account})
        mutating = cluster.api_server(*FLAGS)
        wait_for(lambda: all(is_mutated(mutating, manifest) for manifest in manifests), "the policies to load", 90)
        return statistics.median(cost(mutating, manifests) - cost(without, manifests) for _ in range(ROUNDS))


def is_mutated(server: ApiServer, manifest: dict) -> bool:
    reply = server.call("POST", server.path(manifest) + "?dryRun=All", manifest)
    return reply.status == 201 and "example.com/" in json.dumps(reply.body["metadata"])


def cost(server: ApiServer, manifests: list[dict]) -> float:
    def cpu_seconds() -> float:
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    for manifest in manifests * PASSES:
        if server.call("POST", server.path(manifest) + "?dryRun=All", manifest).status != 201:
            sys.exit("the API server refused a request of the benchmark")
    return (cpu_seconds() - before) * 1e6 / (len(manifests) * PASSES)


def report(figures: dict | None) -> str:
    if not figures:
        return "Mutation was not measured."
    ours = figures["celadmit_us"]
    return "\n".join([
        f"{figures['policies']} policies on {figures['requests']} requests, with a mean of {figures['bytes']:,.0f} bytes.",
        "",
        table(["", "CPU µs a request", "against celadmit"], [
            [name, figures[key], f"{number(figures[key] / ours)}×"]
            for name, key in (("celadmit", "celadmit_us"), ("kube-apiserver", "apiserver_us"), ("serde_json skipping the review", "skip_us"))
        ]),
    ])

#!/usr/bin/env python3
"""Records what a real API server makes of server-side applies.

    record_apply.py FOLDER

It installs FOLDER/crds.yaml, plays FOLDER/cases.yaml and writes FOLDER/recorded.jsonl.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml
from cluster import ApiServer, Cluster, Reply, program, wait_for

Object = dict[str, Any]
MANAGER = "git"
KINDS = {
    "Deployment": "apps/v1",
    "Job": "batch/v1",
    "HorizontalPodAutoscaler": "autoscaling/v2",
    "Role": "rbac.authorization.k8s.io/v1",
    "Widget": "example.com/v1",
}


def apply(server: ApiServer, manifest: Object, manager: str, subresource: str = "", query: str = "") -> Reply:
    path = f"{server.path(manifest, named=True)}{subresource}?fieldManager={manager}&force=true{query}"
    return server.call("PATCH", path, manifest, content_type="application/apply-patch+yaml")


def kubectl(server: ApiServer, manifest: Object, *flags: str) -> None:
    command = [program("kubectl"), "--kubeconfig", str(server.kubeconfig), "apply", "-f", "-", *flags]
    home = {**os.environ, "HOME": str(server.cluster.dir)}
    subprocess.run(command, input=json.dumps(manifest), text=True, check=True, stdout=subprocess.DEVNULL, env=home)


def record(server: ApiServer, name: str, case: Object) -> Object:
    def whole(part: Object) -> Object:
        header = {"apiVersion": KINDS.get(case["kind"], "v1"), "kind": case["kind"]}
        return {**header, **part, "metadata": {"name": name, **part.get("metadata", {})}}

    manifest = whole(case["manifest"])
    path = server.path(manifest, named=True)
    for step in case.get("before", []):
        manager, subresource = step.get("by", MANAGER), step.get("subresource", "")
        if "clientSide" in step:
            kubectl(server, whole(step["clientSide"]))
            continue
        if "apply" in step:
            reply = apply(server, whole(step["apply"]), manager, subresource)
        else:
            target = f"{path}{subresource}?fieldManager={manager}"
            reply = server.call("PATCH", target, step["patch"], content_type="application/merge-patch+json")
        if reply.status >= 300:
            sys.exit(f"{name}: {reply.body['message']}")
    recorded = {"name": name, "manifest": manifest}
    if "before" in case:
        recorded["old"] = server.call("GET", path).body
    if any("clientSide" in step for step in case.get("before", [])):
        # kubectl takes over a client-side apply's fields with further requests, so this is no dry run.
        kubectl(server, manifest, "--server-side", "--force-conflicts")
        reply = server.call("GET", path)
    else:
        reply = apply(server, manifest, MANAGER, query="&dryRun=All")
    if reply.status >= 300:
        return {**recorded, "refusal": reply.body["message"]}
    reply.body["metadata"].pop("managedFields", None)
    return {**recorded, "object": reply.body}


def main(folder: Path) -> None:
    with Cluster() as cluster:
        server = cluster.api_server()
        for crd in yaml.safe_load_all((folder / "crds.yaml").read_text()):
            server.create(crd)
        wait_for(lambda: server.call("GET", "/apis/example.com/v1/widgets").status == 200, "the CRD")
        wait_for(lambda: server.resource({"apiVersion": KINDS["Widget"], "kind": "Widget"}), "its discovery")
        cases = yaml.safe_load((folder / "cases.yaml").read_text())
        lines = [json.dumps(record(server, name, case), separators=(",", ":")) for name, case in cases.items()]
    (folder / "recorded.jsonl").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Sends a corpus's cases through kubectl to an API server that calls the webhook, and compares with the recording."""

import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import corpus
from cluster import Reply, wait_for
from control_plane import ControlPlane
from install import Install, Replica, labelled
from record import UNRELATED_ANNOTATION, Recorder
from replay import difference, stable

DENIAL = re.compile(r'admission webhook "([^"]+)" denied the request: (.*)', re.DOTALL)
VERBS = {"POST": "create", "PUT": "replace", "DELETE": "delete"}


def annotation_key(key: str) -> str:
    """What a webhook may call the API server's own key: it gets a name of 63 characters, and no prefix."""
    name = key.replace("/", "_")
    digest = 0x811C9DC5
    for byte in name.encode():
        digest = (digest ^ byte) * 0x01000193 & 0xFFFFFFFF
    return name if len(name) <= 63 else f"{name[:54]}-{digest:08x}"


class Kubectl:
    """Stands in for an ApiServer. The reply is the logged status, with `annotations` and what kubectl printed."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane, self.path = plane, plane.plain.path

    def call(self, method: str, path: str, body: dict | None, user: dict | None) -> Reply:
        tag, start = f"&case={uuid.uuid4().hex}", self.plane.audit.mark()
        arguments = [VERBS[method], "--raw", path + tag, *(["-f", "-", "--validate=false"] if method != "DELETE" else [])]
        if user:
            if user.get("extra"):
                raise NotImplementedError("kubectl has no flag for a user's `extra`")
            arguments += [f"--as={user['username']}", *(f"--as-group={group}" for group in user.get("groups", []))]
        done = self.plane.kubectl(self.plane.hooked, *arguments, stdin=json.dumps(body))
        try:
            event = self.plane.audit.wait(lambda event: tag[1:] in event["requestURI"], start)[-1]
        except TimeoutError:
            raise RuntimeError(f"kubectl sent nothing: {done.stderr}") from None
        status = event["responseStatus"]
        if (done.returncode == 0) != (status["code"] < 300):
            raise RuntimeError(f"kubectl exited with {done.returncode} on status {status['code']}: {done.stderr}")
        warnings = [line.removeprefix("Warning: ") for line in done.stderr.split("\n") if line.startswith("Warning: ")]
        body = {**status, "annotations": event.get("annotations", {}), "printed": done.stderr}
        return Reply(status["code"], body, warnings, event["auditID"])


class Replayer(Recorder):
    """Sets up and words each request as the recorder did, on servers that are running already."""

    def __init__(self, install: Install) -> None:
        self.install, self.plane, self.plain = install, install.plane, install.plane.plain

    def outcome(self, reply: Reply, baseline: Reply) -> dict:
        """A reply in the shape of `expect`, with its annotations as pairs: two webhook entries may give one key."""
        message = reply.body.get("message", "") if reply.status >= 300 else ""
        denial = DENIAL.fullmatch(message)
        got = {"allowed": not denial, "warnings": sorted(set(reply.warnings) - set(baseline.warnings))}
        if denial and denial[1] in self.install.webhooks and message.strip() in reply.body["printed"]:
            got |= {"code": reply.status, "reason": reply.body.get("reason"), "message": denial[2]}
        elif denial or reply.status != baseline.status:
            got["allowed"] = f"status {reply.status}: {reply.body['printed']}"
        pairs = []
        for key, value in reply.body["annotations"].items():
            webhook, _, name = key.partition("/")
            if webhook in self.install.webhooks:
                pairs.append([name, value])
            elif not UNRELATED_ANNOTATION.match(key) and value != "privileged:latest":
                pairs.append([key, value])
        return got | {"auditAnnotations": sorted(pairs)}

    def compare(self, case: dict, stored: dict | None = None) -> str | None:
        baseline = self.ask(self.plain.client(), case, stored)
        got = self.outcome(self.ask(Kubectl(self.plane), case, stored), baseline)
        pairs = sorted([annotation_key(key), value] for key, value in case["expect"]["auditAnnotations"].items())
        return difference(stable(case["expect"] | {"auditAnnotations": pairs}), stable(got))

    def compare_stored(self, case: dict) -> str | None:
        with ExitStack() as cleanup:
            path = self.plain.path(case["old"], named=True)
            stored = self.plain.call("GET", path).body
            if stored["kind"] != "Namespace":  # a namespace may be part of the suite's cluster.yaml
                stored = self.plane.create(case["old"])
                cleanup.callback(self.plane.delete, stored)
            cached = f"{path}?resourceVersion={stored['metadata']['resourceVersion']}"
            for server in (self.plain, self.plane.hooked):
                wait_for(lambda: server.call("GET", cached).status == 200, f"{path} to be cached")
            return self.compare(case, stored)

    def replay(self, suite: Path) -> list[tuple[str, str | None]]:
        """Each case's name, and how its verdict differs."""
        cases, made = corpus.read_cases(suite / "cases.jsonl"), []
        try:
            for obj in sorted(corpus.read_objects(suite / "cluster.yaml"), key=lambda obj: obj["kind"] != "Namespace"):
                self.prerequisites(obj, made)
                made.append(self.plane.create(labelled(obj) if obj["kind"] == "ValidatingAdmissionPolicyBinding" else obj))
            for case in cases:
                self.prerequisites(case.get("old") or case["manifest"], made)
            if any("Role" in obj["kind"] for obj in made):
                self.plane.settle_rbac()
            # A new replica for each suite: its readiness is the proof that it has the suite's state.
            with Replica(self.install), ThreadPoolExecutor(3) as pool:
                creates = [case for case in cases if "old" not in case]
                results = list(zip(creates, pool.map(self.compare, creates)))
                results += [(case, self.compare_stored(case)) for case in cases if "old" in case]
            return [(f"{suite.name}: {case['name']}", why) for case, why in results]
        finally:
            for obj in reversed(made):
                self.plane.delete(obj)

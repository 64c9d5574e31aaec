"""The steps of action.yml, with stand-ins for the runner, its cache, the release server and `cargo install`."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml
from project import (
    COMMAND,
    CONFIGURATION,
    DENIED,
    DIST,
    REPOSITORY,
    ProjectTest,
    example,
)

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
TARGET = "x86_64-unknown-linux-gnu"
ARCHIVE = f"celadmit-{TARGET}.tar.gz"
RELEASE = "/owner/celadmit/releases/download/v0.1.0/"
CARGO = """#!/bin/sh
echo "cargo $*"
for root; do :; done
ln -sf "$BUILT" "$root/bin/celadmit"
"""


class Releases(BaseHTTPRequestHandler):
    """Serves `server.files`, each a body or a status, behind a redirect as GitHub does."""

    def do_GET(self):
        found = self.server.files.get(self.path.removeprefix("/storage").removeprefix(RELEASE), 404)
        if isinstance(found, int):
            self.send_error(found)
            return
        is_stored = self.path.startswith("/storage")
        self.send_response(200 if is_stored else 302)
        self.send_header("Location", "/storage" + self.path)
        self.end_headers()
        self.wfile.write(found if is_stored else b"")

    def log_message(self, *_):
        pass


class ActionTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.action = self.scratch / "action"
        shutil.copytree(REPOSITORY / ".github/action", self.action / ".github/action")
        self.server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Releases))
        self.server.files = {}
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)
        self.cache = {}
        self.write("../tools/cargo", CARGO)
        (self.scratch / "tools/cargo").chmod(0o755)

    def job(self, inputs, ref="main", arch="X64"):
        """Runs the action as a runner would, and leaves its outputs in `self.outputs`."""
        self.assertLessEqual(inputs.keys(), ACTION["inputs"].keys())
        temp = Path(tempfile.mkdtemp(dir=self.scratch))
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context |= {"github.action_repository": "owner/celadmit", "github.action_ref": ref, "runner.temp": str(temp)}
        (temp / "path").write_text(f"{self.scratch}/tools\n")

        def expand(text):
            return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context.get(match[1], ""), text)

        def holds(condition):
            name, value = re.fullmatch(r"(\S+) != '(.*)'", condition).groups()
            return context.get(name, "") != value

        def run(step):
            (temp / "output").write_text("")
            outcome = self.shell(
                step["run"],
                PATH=":".join([*reversed((temp / "path").read_text().splitlines()), "/usr/bin", "/bin"]),
                BUILT=str(COMMAND),
                GITHUB_ACTION_PATH=str(self.action),
                GITHUB_OUTPUT=str(temp / "output"),
                GITHUB_PATH=str(temp / "path"),
                GITHUB_SERVER_URL=f"http://127.0.0.1:{self.server.server_port}",
                RUNNER_ARCH=arch,
                RUNNER_OS="Linux",
                RUNNER_TEMP=str(temp),
                **{name: expand(value) for name, value in step.get("env", {}).items()},
            )
            return *outcome, dict(line.split("=", 1) for line in (temp / "output").read_text().splitlines())

        def use(step):
            key, path = (expand(step["with"][name]) for name in ["key", "path"])
            if step["uses"].startswith("actions/cache/save@"):
                self.cache[key] = path
            elif key in self.cache:
                shutil.copytree(self.cache[key], path, symlinks=True, dirs_exist_ok=True)
                return 0, "", {"cache-hit": "true"}
            return 0, "", {}

        status, log = 0, ""
        for step in ACTION["runs"]["steps"]:
            if status == 0 and ("if" not in step or all(map(holds, step["if"].split(" && ")))):
                status, said, outputs = run(step) if "run" in step else use(step)
                log += said
                context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in outputs.items()}
        self.outputs = {name: expand(output["value"]) for name, output in ACTION["outputs"].items()}
        return status, log


class Installing(ActionTest):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            [wheel] = DIST.glob("*.whl")
            subprocess.run([sys.executable, REPOSITORY / ".github/release/archive.py", wheel, TARGET, folder], check=True)
            cls.archive = Path(folder, ARCHIVE).read_bytes()
        cls.digest = hashlib.sha256(cls.archive).hexdigest()
        cls.release = {ARCHIVE: cls.archive, "SHA256SUMS": f"{'0' * 64}  other\n{cls.digest}  {ARCHIVE}\n".encode()}

    def test_a_release_is_downloaded_by_tag_or_by_version(self):
        self.server.files = self.release
        for ref, inputs in [("v0.1.0", {}), ("main", {"version": "0.1.0", "sha256": self.digest.upper()})]:
            outcome = self.job(inputs | {"policies": "policies", "manifests": "manifests"}, ref)
            self.assert_gives(outcome, 0, "Using release v0.1.0", "3 objects checked")
            self.assertNotIn("cargo install", outcome[1])

    def test_a_release_that_cannot_be_verified_is_neither_run_nor_replaced(self):
        cases = [
            ({ARCHIVE: self.archive + b"x"}, {}, f"should have {self.digest}"),
            ({}, {"sha256": "1" * 64}, "should have 1111"),
            ({"SHA256SUMS": 404}, {}, "has no SHA256SUMS"),
            ({"SHA256SUMS": b""}, {}, "does not list"),
            ({ARCHIVE: 403}, {}, "HTTP status 403"),
            ({ARCHIVE: 404}, {"sha256": self.digest}, "has no release v0.1.0"),
            ({}, {"version": "0.2.0"}, "has no release v0.2.0"),
            ({}, {"version": "latest"}, "must be a release's number"),
            ({}, {"sha256": "abc"}, "must be 64 hexadecimal digits"),
        ]
        for files, inputs, message in cases:
            with self.subTest(message):
                self.server.files = self.release | files
                self.assert_gives(self.job(inputs, "v0.1.0"), 2, "::error title=celadmit::", message)
                self.assertEqual(list(self.scratch.glob("*/celadmit/bin/*")), [])

    def test_without_a_release_the_sources_are_built(self):
        self.server.files = self.release
        for ref, arch in [("main", "X64"), ("v0.2.0", "X64"), ("v0.1.0", "ARM64"), ("v0.1.0", "X86")]:
            self.cache = {}
            self.assert_gives(self.job({}, ref, arch), 0, "cargo install --locked", "nothing was checked")

    def test_a_build_is_kept_from_a_failed_job_until_the_sources_change(self):
        self.assert_gives(self.job({"policies": "missing"}), 2, "cargo install")
        outcome = self.job({"policies": "policies"})
        self.assert_gives(outcome, 0)
        self.assertNotIn("cargo install", outcome[1])
        (self.action / "Cargo.toml").write_text("")
        self.assert_gives(self.job({}), 0, "cargo install")

    def test_the_release_workflow_builds_the_targets_that_the_action_downloads(self):
        workflow = yaml.safe_load((REPOSITORY / ".github/workflows/release.yml").read_text())
        built = [entry["target"] for entry in workflow["jobs"]["build"]["strategy"]["matrix"]["include"]]
        self.assertCountEqual(re.findall(r"target=(\S+)", (self.action / ".github/action/download.sh").read_text()), built)


class Running(ActionTest):
    def setUp(self):
        super().setUp()
        self.inputs = example("OWNER/REPOSITORY")["jobs"]["admission"]["steps"][1]["with"]

    def results(self, output):
        return json.loads((self.project / self.outputs[output]).read_text())["runs"][0]["results"]

    def test_no_expression_is_spliced_into_a_script(self):
        for step in ACTION["runs"]["steps"]:
            self.assertNotIn("${{", step.get("run", ""))

    def test_the_documented_job_passes_with_its_warning(self):
        self.assert_gives(self.job(self.inputs), 0, "::warning file=manifests/worker.yaml,", " 0 failed")
        self.assertEqual(self.results("lint-sarif"), [])

    def test_a_denial_fails_the_job_with_an_annotation_and_a_sarif_result(self):
        self.write("manifests/open.yaml", DENIED)
        self.assert_gives(self.job(self.inputs), 1, "::error file=manifests/open.yaml,")
        self.assertIn("error", [result["level"] for result in self.results("check-sarif")])

    def test_a_failed_suite_fails_the_job_and_the_manifests_are_still_checked(self):
        self.replace("tests/shop.yaml", "expect: allow", "expect: deny")
        self.assert_gives(self.job(self.inputs), 1, "::error title=celadmit test::", "3 objects checked")

    def test_a_mistake_in_a_policy_is_annotated_and_leaves_no_empty_log(self):
        self.replace("policies/redundant-replicas.yaml", "spec.replicas", "spec.replicsa")
        self.assert_gives(self.job(self.inputs), 2, "::error file=policies/redundant-replicas.yaml,")
        self.assertIn("unknown-field", [result["ruleId"] for result in self.results("lint-sarif")])
        self.assertEqual(self.outputs["check-sarif"], "")

    def test_paths_and_options_are_never_read_by_a_shell(self):
        name = "-a b $(touch spliced) '*"
        self.write(f"{name}/open.yaml", DENIED)
        inputs = {"manifests": f"manifests\n\n  {name}  \n", "check-args": "--strict\n--as $(>spliced)\n"}
        self.assert_gives(self.job(self.inputs | inputs), 1, "4 objects checked")
        self.assertFalse((self.project / "spliced").exists())

    def test_pod_security_needs_no_policies(self):
        outcome = self.job({"manifests": "manifests", "check-args": "--pod-security restricted"})
        self.assert_gives(outcome, 1, "::error file=manifests/web.yaml,")

    def test_with_no_inputs_the_configuration_file_says_what_runs(self) -> None:
        self.use_configuration()
        self.assert_gives(self.job({}), 0, "::warning file=apps/worker.yaml,", " 0 failed", "3 objects checked")
        self.write("more/open.yaml", DENIED)
        self.assert_gives(self.job({"manifests": "more"}), 1, "::error file=more/open.yaml,", "1 object checked")
        self.assert_gives(self.job({"config": "none"}), 0, "nothing was checked")
        self.assert_gives(self.job({"config": "none", "manifests": "more"}), 2, "--policies")

    def test_a_configuration_file_in_a_subfolder_gives_paths_from_the_root(self) -> None:
        self.write("ci/gate.yaml", CONFIGURATION.replace("rules", "../policies").replace("test: {paths: suites}", ""))
        self.write("ci/apps/open.yaml", DENIED)
        self.assert_gives(self.job({"config": "ci/gate.yaml"}), 1, "::error file=ci/apps/open.yaml,")

    def test_a_mistake_in_the_configuration_file_fails_the_job(self) -> None:
        self.use_configuration()
        self.replace("celadmit.yaml", "policies:", "polices:")
        self.assert_gives(self.job({}), 2, "::error title=celadmit::", "celadmit.yaml:3")
        self.replace("celadmit.yaml", "polices: rules\n", "")
        self.assert_gives(self.job({}), 2, "`policies` is missing")

    def test_a_forgotten_input_is_an_error(self):
        self.assert_gives(self.job({"manifests": "manifests"}), 2, "--policies")
        self.assert_gives(self.job({"policies": "policies", "check-args": "--strict"}), 2, "not the input 'manifests'")

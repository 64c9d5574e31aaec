"""What examples/operator promises of its source: little of it touches celadmit, and its build notices a changed type.

These tests need no API server. They are here because they reuse the build that the others run.
"""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import binaries

EXAMPLE = binaries.ROOT / "examples/operator"
# What .ci/run has just built, so cargo only lists the files.
BUILD = ["cargo", "build", "--workspace", "--bins", "--features", "celadmit-cli/audit"]
BUILD_DEPENDENCIES = ("celadmit_build", "k8s_openapi", "kube", "schemars", "serde", "serde_json")
# The crates, and each variable that holds a value of theirs.
TOUCHES = re.compile(r"celadmit|\b(builder|live|admitted|refusal)\b")


class Lines(unittest.TestCase):
    def test_at_most_15_lines_touch_celadmit(self) -> None:
        files = [EXAMPLE / "Cargo.toml", *EXAMPLE.glob("*.rs"), *EXAMPLE.glob("src/**/*.rs")]
        lines = [line.strip() for file in files for line in file.read_text().splitlines()]
        code = [line for line in lines if not line.startswith(("//", "# "))]
        self.assertFalse([line for line in code if line.startswith("use celadmit")], "an import hides its uses from the count")
        touching = [line for line in code if TOUCHES.search(line)]
        self.assertIn(len(touching), range(1, 16), "\n".join(touching))


class BuildScript(unittest.TestCase):
    """Compiles and runs the example's build.rs as cargo does, with a changed copy of crd.rs and cargo's own libraries."""

    @classmethod
    def setUpClass(cls) -> None:
        done = subprocess.run([*BUILD, "--message-format=json"], cwd=binaries.ROOT, check=True, stdout=subprocess.PIPE)
        cls.libraries: dict[str, set[str]] = {}
        for message in map(json.loads, done.stdout.splitlines()):
            for file in message.get("filenames", []):
                if file.endswith(".rlib"):
                    cls.libraries.setdefault(message["target"]["name"], set()).add(file)

    def build(self, old: str = "", new: str = "") -> subprocess.CompletedProcess:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = (EXAMPLE / "src/crd.rs").read_text()
        self.assertIn(old, source)
        (folder / "src").mkdir()
        (folder / "src/crd.rs").write_text(source.replace(old, new))
        (folder / "build.rs").write_text((EXAMPLE / "build.rs").read_text())
        flags = []
        for name in BUILD_DEPENDENCIES:
            library = Path(min(self.libraries[name]))
            flags += ["--extern", f"{name}={library}", "-L", f"dependency={library.parent}"]
        subprocess.run(["rustc", "--edition=2024", folder / "build.rs", "-o", folder / "script", *flags], cwd=EXAMPLE, check=True)
        return subprocess.run([folder / "script"], cwd=EXAMPLE, check=False, capture_output=True, text=True,
                              env={**os.environ, "OUT_DIR": str(folder), "CARGO_MANIFEST_DIR": str(EXAMPLE)})

    def test_k8s_openapi_is_built_once_for_the_script_and_the_program(self) -> None:
        self.assertEqual(len(self.libraries["k8s_openapi"]), 1, "the features of its dependencies differ between the two")

    def test_the_type_as_it_is_builds_with_no_warning(self) -> None:
        done = self.build()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("cargo::warning", done.stdout)

    def test_renaming_a_field_fails_the_build_at_the_policy_and_at_the_rule(self) -> None:
        done = self.build("pub replicas:", "pub replica_count:")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, r"error\[unknown-field\]: no field `replicas`.*\n +--> policies/max-replicas.yaml:15:")
        self.assertRegex(done.stderr, r"error\[.*replicas.*\n +--> <CRD webapps.example.com>")

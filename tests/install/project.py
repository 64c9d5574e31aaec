"""A scratch copy of the shop example, and the installed wheel that the tests of this folder run on it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import yaml

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ["CELADMIT_INSTALLED"])
DIST = Path(os.environ["CELADMIT_DIST"])

DENIED = """apiVersion: v1
kind: Service
metadata: {name: open}
spec: {type: LoadBalancer, ports: [{port: 80}]}
"""

CONFIGURATION = """apiVersion: celadmit.dev/v1
kind: Configuration
policies: rules
check: {paths: apps}
test: {paths: suites}
"""


def example(containing: str) -> Any:
    """The first YAML block of docs/install.md that has this text."""
    blocks = (REPOSITORY / "docs/install.md").read_text().split("```")[1::2]
    return next(yaml.safe_load(block[4:]) for block in blocks if block.startswith("yaml") and containing in block)


class ProjectTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="install test ")))
        self.project = self.scratch / "shop"
        shutil.copytree(REPOSITORY / "examples/shop", self.project)
        self.environment = {"HOME": str(self.scratch), "PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}

    def write(self, name: str, text: str) -> None:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.project / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new))

    def use_configuration(self) -> None:
        """Moves the folders to names that only celadmit.yaml gives."""
        for old, new in [("policies", "rules"), ("manifests", "apps"), ("tests", "suites")]:
            (self.project / old).rename(self.project / new)
        self.replace("suites/shop.yaml", "../manifests/", "../apps/")
        self.write("celadmit.yaml", CONFIGURATION)

    def shell(self, script: str, **variables: str) -> tuple[int, str]:
        """Gives the status of a script that runs in the project, and both its outputs."""
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.project,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout

    def assert_gives(self, outcome: tuple[int, str], status: int, *texts: str) -> None:
        self.assertEqual(outcome[0], status, outcome[1])
        for text in texts:
            self.assertIn(text, outcome[1])

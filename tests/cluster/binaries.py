"""Finds or builds the admission binaries under test."""

import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
CORPUS = ROOT / os.environ.get("CELADMIT_CORPUS", "../shared/corpus")
OWN = Path(__file__).resolve().parent


def built_by_cargo(name: str) -> Path:
    binary = TARGET / "debug" / name
    if not binary.exists():
        raise FileNotFoundError(f"{binary} is missing: run 'cargo build --workspace --features celadmit-cli/audit'")
    return binary


def direct_audit(root: Path) -> list:
    """The `celadmit` command's own `audit` of the `policies` folder of `root`. It needs the feature `audit`."""
    return ["env", "PATH=", "HOME=", built_by_cargo("celadmit"), "audit", "--policies", root / "policies", "--allow", "all"]


@functools.cache
def build(root: Path) -> Path:
    """A server for the `policies` folder of `root`."""
    binary = TARGET / "ci" / f"{root.name}-server"
    binary.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([*build_command(root), "-o", binary], check=True)
    return binary


def build_command(root: Path) -> list:
    return [built_by_cargo("celadmit"), "build", root / "policies", "--kubernetes", "1.34", "--allow", "all", "--debug", "--server"]


@functools.cache
def image(name: str) -> Path:
    """An image of this folder's policies. It shares all but the last crate with the builds above."""
    archive = TARGET / "ci/image.tar"
    subprocess.run([*build_command(OWN), "--image", archive, "--tag", name], check=True)
    return archive

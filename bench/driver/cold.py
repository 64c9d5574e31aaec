"""The `cold` section: the first debug build of a minimal user of the macro, beside one of askama."""

import resource
import subprocess
import tempfile
from pathlib import Path

from .targets import table

WORKSPACE: Path = Path(__file__).resolve().parents[1] / "cold"
USERS: dict[str, list[str]] = {
    "celadmit's macro": ["--package", "celadmit-bench-policy"],
    "celadmit's macro, with no default features": ["--package", "celadmit-bench-policy", "--no-default-features"],
    "askama": ["--package", "celadmit-bench-template"],
}


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments], cwd=WORKSPACE, stdout=subprocess.PIPE, text=True, check=True).stdout


def crates(flags: list[str]) -> int:
    """Each version of a crate counts once, and the user's own does not."""
    lines: list[str] = cargo("tree", "--edges", "normal,build", "--prefix", "none", *flags).splitlines()
    return len({tuple(line.split()[:2]) for line in lines[1:]})


def seconds(flags: list[str]) -> float:
    """The CPU seconds that cargo and its children took."""
    with tempfile.TemporaryDirectory() as empty:
        before: float = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        cargo("build", "--quiet", "--target-dir", empty, *flags)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure() -> dict:
    cargo("fetch", "--quiet")
    return {"users": {name: {"crates": crates(flags), "cpu_s": seconds(flags)} for name, flags in USERS.items()}}


def report(found: dict | None) -> str:
    if not found:
        return "The first build is not measured."
    rows: list[list] = [[name, user["crates"], user["cpu_s"]] for name, user in found["users"].items()]
    return table(["a minimal user of", "crates", "CPU seconds"], rows)

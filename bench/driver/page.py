"""Fills the marked parts of docs/performance.md, and leaves its prose alone."""

import re
from pathlib import Path

from . import cold, command, custom_resources, gatekeeper, joins, mutation, process, rebuild, serving, targets

PAGE: Path = Path(__file__).resolve().parents[2] / "docs/performance.md"


def tables(figures: dict) -> dict[str, str]:
    return {
        "figures": targets.speed(figures),
        "peer figures": targets.peers(figures),
        "scaling figures": targets.scaling(figures),
        "Pod Security figures": targets.pod_security(figures),
        "Rego figures": gatekeeper.report(figures.get("rego")),
        "join figures": joins.report(figures.get("joins")),
        "custom resource figures": custom_resources.report(figures.get("crd")),
        "mutation figures": mutation.report(figures.get("mutation")),
        "process figures": process.report(figures.get("process")),
        "webhook figures": serving.report(figures.get("server")),
        "command figures": command.report(figures),
        "build figures": targets.builds(figures),
        "first build figures": cold.report(figures.get("cold")),
        "rebuild figures": rebuild.report(figures.get("rebuild")),
    }


def write(figures: dict) -> str:
    sections: dict[str, list[str]] = {}
    for name, section in figures.items():
        sections.setdefault(section["setting"], []).append(f"`{name}`")
    settings: str = "\n".join(f"- {', '.join(names)}: {setting}" for setting, names in sections.items())
    if versions := sorted({section["version"] for section in figures.values() if "version" in section}):
        settings += f"\n- kube-apiserver: {', '.join(versions)}"
    parts: dict[str, str] = tables(figures) | {"hardware": settings}
    text: str = PAGE.read_text()
    for mark, content in parts.items():
        start, end = f"<!-- {mark}: written by bench/run -->", f"<!-- end of {mark} -->"
        text = re.sub(f"{start}.*?{end}", lambda _: f"{start}\n{content}\n{end}", text, flags=re.DOTALL)
    return text

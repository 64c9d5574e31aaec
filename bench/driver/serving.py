"""Holds the figures of the `server` section against their targets, as Markdown tables."""

from .server.throughput import FEW
from .targets import Verdict, at_least, number

SIDES: dict[str, str] = {"built_in": "built-in policies", "webhook": "our webhook", "neither": "no policies"}
# What "flat" allows after the first step, by which the buffers and caches are warm.
GROWTH: float = 1.05


def share(sides: dict) -> Verdict:
    """By the worse of two ratios, since a generator that cannot saturate the bare server would flatter `serve`."""
    clock, cpu = (sides["bare"][key] / sides["serve"][key] for key in ("wall_us", "cpu_us"))
    return f"{clock:.0%} by the clock, {cpu:.0%} by CPU time", min(clock, cpu) >= 0.6


def verdicts(server: dict) -> list[tuple[str, str, Verdict]]:
    admission, memory = server["admission"], server["memory"]
    warm, last = memory["resident_mb"][1], memory["resident_mb"][-1]
    return [
        ("kube-apiserver with its built-in policies, against with our webhook", "at least 5×",
         at_least(5, admission["built_in"]["wall_us"], admission["webhook"]["wall_us"])),
        *((f"throughput over {protocol}, against the bare server", "at least 60%", share(sides))
          for protocol, sides in server["throughput"].items()),
        *((f"the same over {protocol}, with only {FEW} policies bound", "at least 60%", share(sides))
          for protocol, sides in server.get("throughput_of_few", {}).items()),
        (f"peak resident memory with {memory['namespaces']:,} namespaces", "under 30 MB",
         (f"{number(memory['peak_mb'])} MB", memory["peak_mb"] < 30)),
        (f"resident memory after {memory['requests']:,} requests, against after a tenth", f"flat: at most {GROWTH}×",
         (f"{last / warm:.2f}× ({number(last)} / {number(warm)} MB)", last <= GROWTH * warm)),
    ]


def report(server: dict | None) -> str:
    if not server:
        return "The webhook is not measured."
    lines: list[str] = ["| measure | target | measured | verdict |", "|---|---|---|---|"]
    for measure, target, (text, met) in verdicts(server):
        lines.append(f"| {measure} | {target} | {text} | {'met' if met else '**missed**'} |")
    lines += ["", "| kube-apiserver with | ms a request | CPU ms a request | warnings a request |", "|---|--:|--:|--:|"]
    for key, name in SIDES.items():
        side: dict = server["admission"][key]
        lines.append(f"| {name} | {number(side['wall_us'] / 1e3)} | {number(side['cpu_us'] / 1e3)} | {side['warnings']:.1f} |")
    lines += ["", "| on one core | requests a second | CPU µs a request | the generator's CPU µs |", "|---|--:|--:|--:|"]
    for protocol, sides in server["throughput"].items():
        for name, side in sides.items():
            cells: list[float] = [1e6 / side["wall_us"], side["cpu_us"], side["generator_us"]]
            lines.append(f"| {name}, {protocol} | {' | '.join(map(number, cells))} |")
    memory: dict = server["memory"]
    lines += ["", f"Resident MB before the load and after each tenth of it: {', '.join(map(number, memory['resident_mb']))}.",
              f"At the end, {number(memory['anonymous_mb'])} MB are heap and stacks; the rest is the program and its libraries."]
    return "\n".join(lines)

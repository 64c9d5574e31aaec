"""Sets out the figures of the `server` section, as Markdown tables."""

from .server.throughput import FEW
from .targets import number, table

SIDES: dict[str, str] = {"built_in": "built-in policies", "webhook": "our webhook", "neither": "no policies"}


def report(server: dict | None) -> str:
    if not server:
        return "The webhook is not measured."
    admission, memory = server["admission"], server["memory"]
    loads: dict[str, dict] = {"": server["throughput"], f", {FEW} policies bound": server.get("throughput_of_few", {})}
    return "\n\n".join([
        table(["kube-apiserver with", "ms a request", "CPU ms a request", "warnings a request"], [
            [name, admission[key]["wall_us"] / 1e3, admission[key]["cpu_us"] / 1e3, f"{admission[key]['warnings']:.1f}"]
            for key, name in SIDES.items()
        ]),
        f"The built-in policies take {number(admission['built_in']['wall_us'] / admission['webhook']['wall_us'])} "
        "times as long as the webhook.",
        table(["on one core", "requests a second", "CPU µs a request", "the generator's CPU µs"], [
            [f"{name}, {protocol}{note}", 1e6 / side["wall_us"], side["cpu_us"], side["generator_us"]]
            for note, load in loads.items() for protocol, sides in load.items() for name, side in sides.items()
        ]),
        table([f"resident memory with {memory['namespaces']:,} namespaces", "MB"], [
            ["before the load", memory["resident_mb"][0]],
            [f"after {memory['requests'] // 10:,} requests", memory["resident_mb"][1]],
            [f"after {memory['requests']:,} requests", memory["resident_mb"][-1]],
            ["of that, heap and stacks (the rest is the program and its libraries)", memory["anonymous_mb"]],
            ["at the peak", memory["peak_mb"]],
        ]),
    ])

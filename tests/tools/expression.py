"""Draws one random expression from the grammar, and objects for it to meet."""

import random
import re

from grammar import CONSTRUCTORS, FAMILIES, FORMS, GENERIC, RESULTS, VIEWS
from operands import DATA, LITERALS, TEXTS

HOLE: re.Pattern = re.compile(r"\$([a-z]+)((?:~\w:[a-z]+)*)|@([a-z]+)")
CHOICE: re.Pattern = re.compile(r"⟨([^⟨⟩]*)⟩")
ENCLOSED: re.Pattern = re.compile(r"'(?:\\.|[^'\\])*'|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")


def operand(text: str) -> str:
    """Adds parentheses if the text has an operator outside all brackets."""
    outside: str = re.sub(r"'(?:\\.|[^'\\])*'", "_", text)
    while (shorter := ENCLOSED.sub("_", outside)) != outside:
        outside = shorter
    return f"({text})" if " " in outside or outside[0] in "-!" else text


class Expression:
    """`text` is a bool if `is_bool`, and else the value as a string. It reads `variables`, and the `fields` of `object.spec`."""

    def __init__(self, rng: random.Random):
        self.rng: random.Random = rng
        self.fields: dict[str, str] = {}
        self.variables: list[dict[str, str]] = []
        kind, shown = rng.choice(RESULTS)
        self.is_bool: bool = kind == "bool"
        self.text: str = shown.replace("#", self.fill(self.form(kind), rng.choice([0, 0, 1, 1, 2, 2]), {}))

    def form(self, kind: str) -> str:
        """A form that stands for several functions is drawn more often."""
        return self.rng.choices(FORMS[kind], [1 + form.count("¦") / 3 for form in FORMS[kind]])[0]

    def early(self, values: list) -> object:
        """Leans towards the start, where the ordinary values are: one error hides the rest of an expression."""
        return values[int(len(values) * self.rng.random() ** 1.4)]

    def field(self, kind: str) -> str:
        name: str = f"{kind}{self.rng.randrange(3)}"
        self.fields[name] = kind
        return name

    def fill(self, form: str, depth: int, scope: dict[str, str]) -> str:
        while CHOICE.search(form):
            form = CHOICE.sub(lambda found: self.rng.choice(found[1].split("¦")), form)
        for family, kinds in FAMILIES.items():
            form = form.replace(family, self.rng.choice(kinds))

        def hole(found: re.Match) -> str:
            if found[3]:
                return self.field(found[3])
            bound: dict[str, str] = dict(pair.split(":") for pair in found[2].split("~")[1:])
            return self.draw(found[1], depth, scope | bound)

        return operand(HOLE.sub(hole, form))

    def draw(self, kind: str, depth: int, scope: dict[str, str]) -> str:
        rng: random.Random = self.rng
        roll: float = rng.random()
        if roll < 0.008:  # a type error, which the server may refuse
            return self.leaf(rng.choice(FAMILIES["ANY"]), scope)
        if roll < 0.016:
            return f"object.spec.{self.field('dyn')}"
        if roll < (0.2 if kind.startswith("opt") else 0.07) and len(self.variables) < 3:
            text: str = self.draw(kind, depth - 1, {})
            self.variables.append({"name": f"v{len(self.variables)}", "expression": text})
            return f"variables.{self.variables[-1]['name']}"
        if depth > 0 and roll > 0.92:
            return self.fill(rng.choice(GENERIC).replace("SELF", kind), depth - 1, scope)
        if depth > 0 and roll > 0.3 and kind in FORMS:
            return self.fill(self.form(kind), depth - 1, scope)
        return self.leaf(kind, scope)

    def leaf(self, kind: str, scope: dict[str, str]) -> str:
        rng: random.Random = self.rng
        bound: list[str] = [view.replace("#", name) for name, held in scope.items()
                            for view in (["#"] if held == kind else VIEWS.get((held, kind), []))]
        if bound and rng.random() < 0.75:
            return operand(rng.choice(bound))
        if kind in CONSTRUCTORS:
            return self.fill(rng.choice(CONSTRUCTORS[kind]), 0, scope)
        if kind not in DATA or kind in LITERALS and rng.random() < 0.35:
            return operand(self.early(LITERALS[kind]) if kind in TEXTS else rng.choice(LITERALS[kind]))
        path: str = f"object.spec.{self.field(kind)}"
        # Cost and error texts follow the overload that the checker chose, so some fields get a static type.
        return f"{kind}({path})" if kind in ("int", "double", "string") and rng.random() < 0.25 else path

    def spec(self, faults: float) -> dict[str, object]:
        """Values for the fields, of which about `faults` are missing, null or of any type."""
        spec: dict[str, object] = {}
        for name, kind in self.fields.items():
            if self.rng.random() * len(self.fields) >= faults:
                spec[name] = self.early(DATA[kind]) if kind in TEXTS else self.rng.choice(DATA[kind])
            elif (roll := self.rng.random()) > 0.25:
                spec[name] = None if roll < 0.4 else self.rng.choice(DATA["dyn"])
        return spec

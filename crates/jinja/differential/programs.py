"""Sets of templates about scopes: assignments, loops, macros, includes, imports and blocks.

They share a handful of names, so that each is set, shadowed and read in every kind of place.
"""

import random

NAMES = ["a", "b", "c"]
LOOP_PARTS = [
    *("index", "index0", "first", "last", "length", "revindex", "revindex0", "depth", "depth0"),
    *("previtem|d('^')", "nextitem|d('$')", "cycle('x', 'y')", "changed(a|d(0))"),
]
ITERABLES = ["[1, 2, 3]", "[]", "'xy'", "range(2)", "{'k': 1, 'j': 2}", "[0, 1, 2]|select"]
CONTEXTS = ["", "", " with context", " without context"]


def tag(inside: str) -> str:
    return "{% " + inside + " %}"


def show(inside: str) -> str:
    return "{{ " + inside + " }}"


class Programs:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.blocks: list[str] = []
        self.others: list[str] = []

    def templates(self) -> dict[str, str]:
        """Each template may use those made before it, so none recurses."""
        sources = {}
        for name in [*self.rng.choice([[], ["one"], ["one", "two"]]), "main"]:
            self.blocks = ["top", "side"]
            start = tag("set ns = namespace(n=0)") + tag("set log = []") + self.macro("m", 1)
            if self.others and self.rng.random() < 0.25:
                parent = tag(f"extends '{self.rng.choice(self.others)}'")
                start += parent + self.assignment() + self.block(0, set())
                sources[name] = start + self.assignment() + "dropped"
            else:
                sources[name] = start + self.body(0, set()) + show("ns.n ~ log")
            self.others.append(name)
        return sources

    def name(self) -> str:
        return self.rng.choice(NAMES)

    def value(self) -> str:
        name, digit = self.name(), self.rng.randrange(10)
        plain = [f"{digit}", f"{name}|d('-')", f"{name}|d('-') ~ {digit}", f"{name} is defined"]
        return self.rng.choice(plain * 6 + [name, "ns.n"])

    def condition(self) -> str:
        return self.rng.choice(["true", "false", f"{self.name()} is defined", "ns.n < 2"])

    def arguments(self) -> str:
        given = [self.value() for _ in range(self.rng.choice([0, 0, 1, 1, 1, 2]))]
        return ", ".join(given + self.rng.choice([[], [], [], [f"b={self.value()}"]]))

    def assignment(self) -> str:
        return tag(f"set {self.name()} = {self.value()}")

    def body(self, depth: int, inside: set[str]) -> str:
        count = self.rng.randrange(1, 6 - min(depth, 2))
        return "".join(self.statement(depth, inside) for _ in range(count))

    def macro(self, name: str, depth: int) -> str:
        parameters = self.rng.choice(["a, b=a", "a=1, b=c", "c, b='B'", "b=2, a=b", "a, b"])
        extra = self.rng.choice(["", "", "", "{{ varargs }}", "{{ kwargs }}"])
        caller = show("caller(7) if caller is defined")
        body = self.body(depth + 1, {"macro"}) + extra + caller
        return tag(f"macro {name}({parameters})") + f"({body})" + tag("endmacro")

    def block(self, depth: int, inside: set[str]) -> str:
        if not self.blocks or "macro" in inside:
            return "."
        name = self.blocks.pop(self.rng.randrange(len(self.blocks)))
        body = self.body(depth + 1, set()) + self.rng.choice([""] * 5 + [show("super()")])
        return tag(f"block {name}{self.rng.choice(['', ' scoped'])}") + body + tag("endblock")

    def loop(self, depth: int, inside: set[str]) -> str:
        name = self.name()
        head = f"for {name} in {self.rng.choice(ITERABLES)}"
        body = self.body(depth + 1, inside | {"loop"})
        match self.rng.randrange(6):
            case 0:
                head += f" if {self.rng.choice([name, f'{name} != 2', self.condition()])}"
            case 1:
                head = f"for {name}, {self.name()} in [(1, 2), 'xy']"
            case 2:
                head = f"for {name} in [[1, []], 2]{self.rng.choice(['', f' if {name}'])} recursive"
                body = show(f"loop({name}) if {name} is sequence") + body
        otherwise = self.rng.choice(["", tag("else") + self.body(depth + 1, inside)])
        return tag(head) + body + otherwise + tag("endfor")

    def other_template(self) -> str:
        if not self.others:
            return tag("include ['absent'] ignore missing")
        source, context = f"'{self.rng.choice(self.others)}'", self.rng.choice(CONTEXTS)
        match self.rng.randrange(4):
            case 0:
                use = self.rng.choice(["lib", f"lib.m({self.arguments()})", "lib.a|d('-')"])
                return tag(f"import {source} as lib{context}") + self.assignment() + show(use)
            case 1:
                names = f"m as n, {self.name()}"
                return tag(f"from {source} import {names}{context}") + show("n(1)")
            case _:
                return tag(f"include {source}{context.replace('without', 'with')}")

    def statement(self, depth: int, inside: set[str]) -> str:
        def nested(opener: str, closer: str, *more: str) -> str:
            return tag(opener) + self.body(depth + 1, inside | set(more)) + tag(closer)

        match self.rng.randrange(19 if depth < 3 else 9):
            case 0 | 1 | 2:
                return show(self.value())
            case 3 | 4:
                return self.assignment()
            case 5:
                changes = ["ns.n = ns.n + 1", f"_ = log.append({self.value()})", "a, b = 1, 2"]
                return tag("set " + self.rng.choice(changes))
            case 6:
                return show(f"loop.{self.rng.choice(LOOP_PARTS)}" if "loop" in inside else "0")
            case 7:
                return "," if "macro" in inside else show(f"m({self.arguments()})")
            case 8:
                return self.other_template()
            case 9 | 10:
                branch = self.rng.choice(["else", f"elif {self.condition()}"])
                rest = self.body(depth + 1, inside) + tag("endif")
                return nested(f"if {self.condition()}", branch) + rest
            case 11 | 12:
                return self.loop(depth, inside)
            case 13:
                return nested(f"with a = {self.value()}, b = {self.value()}", "endwith")
            case 14:
                return nested(f"set {self.name()}{self.rng.choice(['', '|upper'])}", "endset")
            case 15:
                return nested(f"filter replace('1', {self.value()})", "endfilter")
            case 16:
                return self.macro("inner", depth) + self.assignment() + show("inner(1)")
            case 17 if "macro" not in inside:
                return nested(f"call({self.name()}) m({self.arguments()})", "endcall", "macro")
            case _:
                return self.block(depth, inside)

"""Templates about the text between tags: whitespace control, raw blocks, comments, line ends."""

import random

SPACE = ["", "", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\n  ", " \n", "\xa0", "\x0c"]
SPACE += ["\x1c", "\x85", "\u2028", "\u200b"]
WORDS = ["a", "- item", "é", "{", "}", "}}", "%}", "#}", "#", "%", "'", '"', "\\", "-", "+", "{ {"]
OPENERS = ["{{", "{%", "{#", "{% raw %}", "{{ x }}", "{% endraw", "{% if %}"]
VALUES = ["1", "'}}'", '"%}"', "' a\n b '", "{'k': {'j': 1}}", "'{#'", "-1", "'a\r\nb'", "1, 2"]


def prose(rng: random.Random, extra: list[str]) -> str:
    choices = SPACE * 2 + WORDS + extra
    return "".join(rng.choice(choices) for _ in range(rng.randrange(4)))


def tag(rng: random.Random, opener: str, inside: str, closer: str) -> str:
    left = rng.choice(["", "", "", "-", "+"])
    rarely_plus = closer == "}}" or inside == "raw"
    right = rng.choice([""] * 20 + ["-"] * 8 + ["+"] * (1 if rarely_plus else 8))
    before, after = (rng.choice([" ", " ", " ", "", "\n", "\t ", "\xa0"]) for _ in range(2))
    return f"{opener}{left}{before}{inside}{after}{right}{closer}"


def piece(rng: random.Random, depth: int) -> str:
    def statement(inside: str) -> str:
        return tag(rng, "{%", inside, "%}")

    def body() -> str:
        return layout(rng, depth + 1)

    match rng.randrange(9 if depth < 2 else 4):
        case 0:
            return tag(rng, "{{", rng.choice(VALUES), "}}")
        case 1:
            return tag(rng, "{#", prose(rng, OPENERS), "#}")
        case 2:
            return statement("raw") + prose(rng, OPENERS) + statement("endraw")
        case 3:
            return statement(f"set x = {rng.choice(VALUES)}")
        case 4 | 5:
            opener = statement(rng.choice(["if true", "if false", "if 1:"]))
            branch = statement(rng.choice(["else", "elif true"]))
            return opener + body() + branch + body() + statement("endif")
        case 6:
            return statement("for x in 1, 2") + body() + statement("endfor")
        case 7:
            return statement("set x") + body() + statement("endset") + "{{ [x] }}"
        case _:
            return statement("filter upper") + body() + statement("endfilter")


def layout(rng: random.Random, depth: int = 0) -> str:
    pieces = (prose(rng, []) + piece(rng, depth) for _ in range(rng.randrange(3) + (depth == 0)))
    return "".join(pieces) + prose(rng, [])

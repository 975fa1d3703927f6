"""Templates whose attributes, arguments and variables are named like keywords."""

import random
import re

VARIABLES = ["and", "or", "if", "else", "is", "recursive", "with", "context", "as", "import", "for"]
ATTRIBUTES = [*VARIABLES, "in", "not", "true", "None", "without", "missing", "odd"]
SETTING = (
    "{% set d = {" + ", ".join(f"'{name}': {n + 3}" for n, name in enumerate(ATTRIBUTES)) + "} %}"
    "{% set ns = namespace() %}{% macro m() %}{{ kwargs }}{% endmacro %}"
) + "".join(f"{{% set {name} = {n + 2} %}}" for n, name in enumerate(VARIABLES))

PATTERNS = {
    "attribute": ATTRIBUTES,
    "variable": VARIABLES,
    "sign": ["+", "-", "+ +", "- +", "+ -"],
    "name": ["d.<attribute>", "d.<attribute>", "<variable>", "dict(<attribute>=+4)|length", "7"],
    "value": [
        *("<name>", "<name>", "<name> <sign> 7 // 2", "<name> <sign> <name> % 3", "+<name> // 2"),
        *("<name> and <sign> <value>", "<name> or <sign> <value>", "not <sign> <name>"),
        *("(<value> if <sign> <name> else <sign> <value>)", "<name> in [<value>, <value>]"),
        *("<name> not in (<value>, <name>)", "(<name> is odd <sign> 1)", "(<name> is not even)"),
        *("(<name> is divisibleby <name> <sign> 7 // 2)", "<name>|abs <sign> 7 // 2"),
    ],
    "template": [
        *("{{ <value> }}", "{{ <value> }}", "{{ <value>, <value> }}"),
        "{{ m(<attribute>=<value>) }}{{ dict(k=1, <attribute>=<value>, **{'z': 2}) }}",
        "{% if <value> %}1{% elif <value> %}2{% endif %}",
        "{% set ns.<variable> = <value> %}{{ ns }}",
        "{% for x in <name>, <name> if <value> %}{{ x }}{% endfor %}",
        "{% for x in [<name>, <name>] recursive %}{{ x }}{% endfor %}",
        "{% for x in dict(k=1, <attribute>=<name>) %}{{ x }}{% endfor %}",
        "{% for k, <variable> in [(1, <name>)] %}{{ <value> }}{% endfor %}",
        "{% macro n(k, <variable>=<value>) %}{{ <value> }}{% endmacro %}{{ n(1) }}",
    ],
}


def keyword_names(rng: random.Random) -> str:
    def fill(sort: str) -> str:
        return re.sub(r"<([a-z]+)>", lambda hole: fill(hole[1]), rng.choice(PATTERNS[sort]))

    return SETTING + fill("template")

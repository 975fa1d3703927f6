"""Templates about the grammar: a sound tag with a word or two dropped, added or swapped."""

import random

SETTING = "{% set a, b, xs = 1, 2, [3, 4] %}{% macro m(a=0, b=0) %}{{ a }}{{ b }}{% endmacro %}"
OTHERS = {"t": "{% set a, c = 5, 6 %}<{{ b is defined }}>"}
TAGS = [
    ("{{ a if b else - xs [ 0 ] }}", ""),
    ("{{ a is not in xs and not b is odd }}", ""),
    ("{{ m ( a , b = 2 ) | trim ( '1' ) }}", ""),
    ("{{ m ( * xs , ** { } ) ~ xs [ : : 1 ] }}", ""),
    ("{{ { 'k' : ( a , ) } . k + ( ) }}", ""),
    ("{{ a < b not in xs , - a + + b * 2 }}", ""),
    ("{% set c , ( d , ) = a , [ b ] %}", "{{ c }}"),
    ("{% set c | trim %}", " 1{% endset %}{{ c }}"),
    ("{% if a , b : %}", "1{% endif %}"),
    ("{% for c in xs , xs if a recursive %}", "{{ c }}{% endfor %}"),
    ("{% for c , d in [ xs ] %}", "{{ c }}{% endfor %}"),
    ("{% with c = a , d = b %}", "{{ c }}{% endwith %}"),
    ("{% macro n ( c , d = a ) %}", "{{ c }}{% endmacro %}{{ n(1) }}"),
    ("{% filter upper | trim ( ) %}", " x{% endfilter %}"),
    ("{% block c scoped %}", "1{% endblock %}"),
    ("{% include 't' ignore missing without context %}", ""),
    ("{% import 't' as c with context %}", "{{ c }}"),
    ("{% from 't' import a as d , c with context %}", "{{ c }}"),
]
WORDS = sorted({word for tag, _ in TAGS for word in tag.split()[1:-1]})


def mutant(rng: random.Random) -> dict[str, str]:
    tag, rest = rng.choice(TAGS)
    opener, *words, closer = tag.split()
    for _ in range(rng.choice([1, 1, 2])):
        at, other = rng.randrange(len(words)), rng.randrange(len(words))
        match rng.randrange(4):
            case 0:
                words[at : at + rng.choice([1, 1, 2])] = [""]
            case 1:
                words.insert(at + 1, rng.choice(WORDS))
            case 2:
                words[at] = rng.choice(WORDS)
            case _:
                words[at], words[other] = words[other], words[at]
    return {"main": SETTING + " ".join([opener, *words, closer]) + rest, **OTHERS}

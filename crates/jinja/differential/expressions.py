"""Templates of one expression: operators, filters, tests and methods on awkward values.

A pattern names its holes by sort, as in `<text>|indent(<small>)`. A hole mostly gets its sort, and
now and then any value, so that errors are compared too.
"""

import random
import re

FRAGMENTS = [
    *("a", "b", "Ab", "word", "IT'S", "x_y", "well-known", "a-b-c", "--", "2nd", "12", "-3.5", "_"),
    *(" ", " ", " ", " ", "  ", "\\n", "\\n", "\\r\\n", "\\t", "\\x0c", "\\x1c", "\\xa0", "\\x85"),
    *("\\u2028", "é", "ß", "İ", "ǆ", "ﬁ", "Σ", "ΑΣ", "ᾳ", "中", "😀", "e\\u0301", "\\u200b", "²"),
    *(
        "<b>",
        "</b>",
        "<!-- c -->",
        "&amp;",
        "&",
        "&#65;",
        "'",
        '\\"',
        "\\\\",
        "\\d",
        "\\101",
        "\\é",
    ),
    *("(", ")", "[", ".", ",", "/", "%", "{", "}", "\\0", "\\x7f", "?q=a b", "@", ":", "½"),
]
ADDRESSES = [
    *("http://", "https://", "HTTP://", "www.", "mailto:", "tel:", "example", "a", ".com", ".org"),
    *(".x", ".xn--p1ai", "@", "me@", "a.io", "/p", "?q", "#f", ":80", "1.2.3.4", "[::1]", "(", ")"),
    *("[1:2:3:4:5:6:7:8]", "<", ">", ".", ",", " ", "\\n", "-", "_", "é", "https://a.io"),
]
NUMERALS = ["1", "0", "42", " ", "-", "+", "_", ".", ".5", "e", "e3", "0x", "0b", "f"]

SORTS = {
    "small": "0 ; 1 ; 1 ; 2 ; 2 ; 3 ; 4 ; 5 ; 7 ; -1 ; -2",
    "width": "1 ; 2 ; 3 ; 5 ; 8 ; 9 ; 12 ; 20 ; 0",
    "flag": "true ; false ; True ; 1 ; 0",
    "part": "'a' ; 'b' ; ' ' ; '' ; '-' ; 'ab' ; '\\n' ; 'é' ; ', ' ; '<'",
    "key": "'id' ; 'n' ; 'id' ; 'n' ; 'when' ; 'tags.0' ; 'id,n' ; 0",
    "row": "{'id': <part>, 'n': <small>} ; {'n': <small>, 'id': <string>, 'when': <flag>}"
    " ; dict(id=<part>, n=<float>, tags=[<part>])",
    "odd": "none ; missing ; (1 if false) ; {} ; [] ; () ; range(<small>) ; {1: 2}.keys()",
    "int": "<small> ; <small> ; 10 ; 255 ; -7 ; 1_000 ; 1234567 ; 0x1F ; 0o17 ; 0b11 ; 25 ; 150",
    "float": "0.5 ; 2.5 ; -1.5 ; 0.0 ; -0.0 ; 2.675 ; 1e16 ; 1e-5 ; 0.0001 ; 1234.5678 ; 1e22"
    " ; 0.1 ; 99.995 ; 1.0 ; 2.98023223876953125e-08 ; 1E3 ; 250.0",
    "number": """<int> ; <float> ; (<number> + <number>) ; (<number> - <number>) ; -<number>
        ; <number> * <number> ; <number> / <number> ; (<number> // <number>) ; +<number>
        ; (<number> % <number>) ; (<int>|abs ** <small>) ; <number>|abs ; <number>|round
        ; <number>|round(<small>) ; <number>|round(<small>, 'ceil') ; <number>|int ; <number>|float
        ; <number>|round(method='floor', precision=<small>) ; <numeral>|int ; <numeral>|float(-1)
        ; <numeral>|int(base=16) ; <numeral>|int(7, 0) ; <text>|length ; <list>|count
        ; <text>|wordcount ; <numbers>|sum ; <rows>|sum('n', <small>) ; <numbers>|max
        ; (<text>).count(<part>) ; (<text>).find(<part>, <small>) ; (<text>).index(<part>)
        ; (<text>).rfind(<part>, <small>, <small>) ; (<list>).count(<any>) ; <numbers>|min
        ; <numbers>.index(<small>) ; (<text>).count(<part>, <small>, <small>)""",
    "text": """<string> ; <string> ; <text>|upper ; <text>|lower ; <text>|title ; <text>|capitalize
        ; <text>|trim ; <text>|trim(chars=<part>) ; <text>|center(<width>) ; <text>|reverse
        ; <text>|indent ; <text>|indent(<small>, <flag>, <flag>) ; <text>|indent(<part>, blank=true)
        ; <text>|replace(<part>, <part>) ; <text>|replace(old=<part>, new=<any>, count=<small>)
        ; <prose>|truncate(<width>) ; <prose>|truncate(<width>, <flag>, <part>, <small>)
        ; <prose>|wordwrap(<width>) ; <prose>|wordwrap(<width>, <flag>, '|', <flag>)
        ; <prose>|wordwrap(<width>, break_long_words=false) ; <text>|striptags ; <text>|e
        ; <text>|safe ; <text>|forceescape ; <any>|urlencode ; <any>|string ; <any>|tojson
        ; <any>|tojson(<small>) ; <any>|pprint ; [<prose>, {'k': <prose>, 'a': <rows>}]|pprint
        ; (<prose> * 3)|pprint ; <address>|urlize ; <address>|urlize(<width>, <flag>, <part>, 'x a')
        ; <address>|urlize(extra_schemes=['tel:']) ; <dict>|xmlattr ; <number>|filesizeformat
        ; <number>|filesizeformat(binary=true) ; <list>|join ; <list>|join(<part>)
        ; <rows>|join(d=<part>, attribute=<key>) ; (<any> ~ <any>) ; (<text> + <text>)
        ; (<text> * <small>) ; (<text>)[<small>:] ; (<text>)[:<small>] ; (<text>)[<small>]
        ; (<text>)[<small>:<small>:<small>] ; <text>|first ; <text>|last ; <texts>|max
        ; (<text>).title() ; (<text>).swapcase() ; (<text>).casefold() ; (<text>).capitalize()
        ; (<text>).strip(<part>) ; (<text>).lstrip() ; (<text>).rstrip() ; (<text>).zfill(<width>)
        ; (<text>).ljust(<width>, '.') ; (<text>).rjust(<width>) ; (<text>).center(<width>, <part>)
        ; (<text>).expandtabs(<small>) ; (<text>).removeprefix(<part>) ; (<text>).join(<texts>)
        ; (<text>).removesuffix(<part>) ; (<text>).replace(<part>, <part>, <small>)
        ; (<percent> % <number>) ; (<percent> % <any>) ; <percent>|format(<number>)
        ; ('%s and %r' % (<any>, <any>)) ; '%(id)s %(n)03d'|format(**<row>) ; ('%(id)5s' % <row>)
        ; '%*.*f'|format(<small>, <small>, <number>) ; <field>.format(<number>)
        ; <field>.format(<number>) ; <field>.format(<any>) ; ('%s<'|safe % <text>)
        ; '{1}{0!r:>{w}}{{}}'.format(<any>, <any>, w=<width>) ; '{id}'.format_map(<row>)
        ; '{0[id]}{0[n]!a}'.format(<row>) ; <string>.format(<any>) ; (<string> % <any>)""",
    "numbers": "[<small>, <small>, <number>] ; (<int>, <float>) ; range(<small>, <int>, 3)[:4]",
    "texts": """[<part>, <string>, <part>] ; ['b', 'A', 'a', 'B'] ; (<text>).split() ; [<text>]
        ; (<text>).split(<part>) ; (<text>).rsplit(<part>, <small>) ; (<text>).splitlines()
        ; (<text>).split(maxsplit=<small>) ; (<text>).rsplit(none, <small>) ; <text>|list
        ; (<text>).splitlines(true) ; (<text>).partition(<part>) ; (<text>).rpartition(<part>)""",
    "rows": "[<row>, <row>, <row>] ; [<row>] ; <rows>|sort(attribute=<key>) ; <rows>|reverse",
    "list": """<numbers> ; <texts> ; <rows> ; [<any>, <any>] ; (<any>,) ; <lazy>|list ; <lazy>|list
        ; <lazy>|list ; <list>|sort ; <texts>|sort(<flag>, <flag>) ; <dict>|dictsort
        ; <dict>|dictsort(<flag>, 'value', <flag>) ; <rows>|groupby(<key>) ; (<list> + <list>)
        ; <rows>|groupby(<key>, default=<part>, case_sensitive=<flag>) ; (<list> * <small>)
        ; (<list>)[<small>:<small>] ; (<list>)[::<small>] ; <dict>.items() ; <dict>.values()""",
    "lazy": """<list>|select ; <numbers>|reject('odd') ; <numbers>|select('>', <small>)
        ; <list>|map('string') ; <texts>|map('replace', <part>, new=<part>) ; <list>|reverse
        ; <rows>|map(attribute=<key>) ; <rows>|map(attribute=<key>, default=<any>) ; <dict>|items
        ; <rows>|selectattr(<key>) ; <rows>|rejectattr(<key>, 'in', <list>) ; <list>|unique
        ; <rows>|selectattr(<key>, 'defined') ; <rows>|unique(<flag>, <key>) ; <lazy>|select
        ; <list>|batch(<width>) ; <list>|batch(<width>, fill_with=<any>) ; <list>|slice(<small>)
        ; <list>|slice(slices=<small>, fill_with=<part>) ; <list>|select('ne', <any>)""",
    "dict": "<row> ; {<part>: <any>, <part>: <any>} ; {<number>: 1, <small>: 2} ; dict(<row>, k=1)",
    "test": """defined ; undefined ; none ; boolean ; true ; false ; integer ; float ; number ; odd
        ; even ; string ; mapping ; sequence ; iterable ; callable ; lower ; upper ; escaped
        ; filter ; test ; divisibleby <int> ; divisibleby(num=3) ; in(<list>) ; in(seq=<text>)
        ; eq(<any>) ; lt(<any>) ; ge <small> ; sameas none ; sameas(<flag>) ; odd - 1""",
    "truth": """(<any> is <test>) ; (<any> is not <test>) ; (<any> == <any>) ; (<any> < <any>)
        ; (<text> <= <text>) ; (<list> > <list>) ; (<number> != <number>) ; (not <any>)
        ; (<small> < <number> <= <number>) ; (<any> in <any>) ; (<part> not in <text>)
        ; (<text>).startswith(<part>) ; (<text>).endswith((<part>, <part>), <small>, <small>)
        ; (<text>).isalpha() ; (<text>).isalnum() ; (<text>).isdigit() ; (<text>).isdecimal()
        ; (<text>).isspace() ; (<text>).istitle() ; (<text>).islower() ; (<text>).isupper()
        ; (<text>).isprintable() ; (<text>).isnumeric() ; (<text>).isascii()""",
    "any": """<text> ; <text> ; <text> ; <text> ; <text> ; <number> ; <number> ; <list> ; <list>
        ; <dict> ; <truth> ; <truth> ; <odd> ; <other>""",
    "other": """(<any> or <any>) ; (<any> and <any>) ; (<any> if <any> else <any>) ; <list>|first
        ; (<any> if <truth>) ; <any>|default(<any>) ; <any>|d(<part>, boolean=true) ; <list>|last
        ; <lazy>|first ; (<list>)[<small>] ; <dict>.id ; <dict>[<any>] ; <dict>.get(<part>, <any>)
        ; <rows>|min(attribute=<key>) ; <dict>|attr('id') ; ((<any>).title is defined)""",
}
PATTERNS = {sort: [p.strip() for p in patterns.split(";")] for sort, patterns in SORTS.items()}
HOLE = re.compile(r"<([a-z]+)>")
LEAVES = {"any": "odd", "text": "string", "number": "int", "list": "numbers", "dict": "row"}


class Expressions:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def template(self) -> str:
        shown = self.rng.choice(["{{ %s }}", "{{ %s }}", "{{ [%s] }}", "{%% set v = %s %%}{{ v }}"])
        return shown % self.pattern(self.rng.choice(PATTERNS["any"]), self.rng.randrange(2, 5))

    def pattern(self, pattern: str, depth: int) -> str:
        return HOLE.sub(lambda hole: self.fill(hole[1], depth), pattern)

    def fill(self, sort: str, depth: int) -> str:
        if depth > 0 and sort != "test" and self.rng.random() < 0.03:
            return "(" + self.pattern("<any>", 1) + ")"
        if depth <= 0:
            sort = self.rng.choice(["string", "int", "odd"]) if sort == "any" else sort
            sort = LEAVES.get(sort, sort)
        if sort in PATTERNS:
            return self.pattern(self.rng.choice(PATTERNS[sort]), depth - 1)
        return f'"{self.literal(sort)}"'

    def literal(self, sort: str) -> str:
        def some(choices: list[str], most: int) -> str:
            return "".join(self.rng.choices(choices, k=self.rng.randrange(most + 1)))

        def maybe(*choices: str) -> str:
            return self.rng.choice(choices) if self.rng.random() < 0.4 else ""

        size = maybe("1", "6", "8", "12")
        precision = maybe(".0", ".1", ".2", ".10", ".17")
        match sort:
            case "string":
                return some(FRAGMENTS, 6)
            case "prose":
                return some(FRAGMENTS[:20] * 3 + FRAGMENTS, 25)
            case "address":
                return some(ADDRESSES, 7)
            case "numeral":
                return some(NUMERALS, 4)
            case "percent":
                kind = self.rng.choice("sraddioxXeEffFgGc%")
                return f"[%{some(list('-+ #0'), 2)}{size}{precision}{kind}]"
            case _:
                flags = maybe("<", ">", "^", "=", "*^", "0=", "é>") + maybe(*"+- ")
                flags += maybe("#", "") + maybe("0")
                kind = maybe(*"bcdoxXsn") or maybe(*"eEffFgG%")
                return f"[{{:{flags}{size}{maybe(*',_')}{precision}{kind}}}]"

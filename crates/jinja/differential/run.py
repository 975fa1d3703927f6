"""Compare render-skill-jinja with real Jinja2 on templates generated from a seed.

Run it with a Python that has Jinja2 3.1. It exits non-zero on any mismatch: other bytes, a render
where Jinja2 fails, or a failure that is not a declared refusal where Jinja2 renders.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import jinja2

from expressions import Expressions
from grammar import SETTING, mutant
from keywords import keyword_names
from layouts import layout
from programs import Programs

MANIFEST = Path(__file__).resolve().parent.parent / "Cargo.toml"


def generate(rng: random.Random) -> dict[str, str]:
    """Sources by name; `main` is the one to render."""
    family = rng.random()
    if family < 0.2:
        return {"main": layout(rng)}
    if family < 0.3:
        return mutant(rng)
    if family < 0.4:
        return {"main": keyword_names(rng)}
    if family < 0.8:
        return {"main": Expressions(rng).template()}
    return Programs(rng).templates()


def prints_undefined(sources: dict[str, str]) -> bool:
    """Whether the render takes the `repr` of an undefined value, as a printed list does."""
    with mock.patch.object(jinja2.Undefined, "__repr__", side_effect=ValueError):
        return render(sources) is None


def render(sources: dict[str, str]) -> str | None:
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(sources),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    try:
        output = environment.get_template("main").render()
        output.encode()
    except Exception:  # noqa: BLE001 (a template can raise anything)
        return None
    return output


def is_accident(template: str) -> bool:
    """Whether we may halt though Jinja2 renders: on a broken tag that happens to parse, on a
    comment that opens as the file ends, or on an undefined argument that Jinja2 does not use.
    """
    return (
        template.startswith(SETTING)
        or template.endswith(("{#", "{#-", "{#+"))
        or "(missing)" in template
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=3000)
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    rng = random.Random(options.seed)
    cases = []
    for _ in range(options.cases):
        sources = generate(rng)
        output = render(sources)
        must_fail = output is not None and prints_undefined(sources)
        template = sources.pop("main")
        may_fail = is_accident(template)
        cases.append(
            {
                "template": template,
                "files": sources,
                "output": output,
                "may_fail": may_fail,
                "must_fail": must_fail,
            }
        )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.json"
        path.write_text(json.dumps(cases), encoding="utf-8")
        cargo = ["cargo", "run", "--quiet", "--manifest-path", str(MANIFEST)]
        return subprocess.call([*cargo, "--example", "agreement", "--", str(path), "--strict"])


if __name__ == "__main__":
    sys.exit(main())

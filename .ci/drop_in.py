"""Compare render-skill with the three Python scripts of a real BMAD install."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

from bmad import fresh_install, require, run, script_arguments

RENDERED = ("bmad-build", "bmad-build-auto")
CUSTOMIZABLE_COUNT = 27
SCRIPT_CALL = re.compile(
    r"(uv run|python3?) [^`\n]*/(render_skill|resolve_customization|resolve_config)\.py"
)
OUR_CALL = re.compile(r"render-skill (?:resolve|--)[^`\n]*")


def toml(value: object) -> str:
    """An inline TOML value; JSON spells the scalars the same way."""
    if isinstance(value, dict):
        fields = (f"{toml(key)} = {toml(item)}" for key, item in value.items())
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def overriding(default: object, mark: str) -> object:
    """An override for every key: strings change, lists grow, one entry is replaced."""
    if isinstance(default, dict):
        return {key: overriding(item, mark) for key, item in default.items()}
    if isinstance(default, list) and default and isinstance(default[0], dict):
        renamed = {key: mark for key in ("id", "code") if key in default[0]}
        return [default[0] | {"name": mark}, default[0] | renamed]
    if isinstance(default, list):
        return [f"{mark}\nin {{skill-root}}"]
    return f'{mark} "é" 🧭' if isinstance(default, str) else default


class Install:
    def __init__(self, binary: Path, root: Path) -> None:
        self.binary, self.root = binary, root
        self.skills = root / ".claude/skills"
        self.customizable = sorted(
            p.parent for p in self.skills.glob("*/customize.toml")
        )

    def ours(self, *arguments: str | Path) -> bytes:
        return run(self.binary, *arguments, cwd=self.root)

    def theirs(self, script: str, *arguments: str | Path) -> bytes:
        path = self.root / "_bmad/scripts" / script
        return run(sys.executable, path, *arguments, cwd=self.root)

    def compare_renders(self) -> None:
        for name in RENDERED:
            arguments = ("--project-root", self.root, "--skill", self.skills / name)
            lines = [self.ours(*arguments), self.theirs("render_skill.py", *arguments)]
            entries = [
                re.fullmatch(rb"read and follow (.+)/workflow.md\n", x) for x in lines
            ]
            ours, theirs = (Path(os.fsdecode(match[1])) for match in entries if match)
            require(ours.parent == theirs.parent, f"{name}: the same store folder")
            require(
                snapshot(ours) == snapshot(theirs), f"{name}: the same files and values"
            )
            self.ours("diff", theirs, ours)
        self.ours("snapshots", "verify")

    def compare_resolvers(self) -> None:
        keys = ["-k", "agent", "-k", "workflow.on_complete", "-k", "no.such.key"]
        for skill in self.customizable:
            for chosen in ([], keys):
                arguments = ["-s", str(skill), "-p", str(self.root), *chosen]
                theirs = self.theirs("resolve_customization.py", *arguments)
                require(
                    self.ours("resolve", *arguments) == theirs, f"resolve {arguments}"
                )
        for options in ((), ("-k", "core", "-k", "agents", "-k", "core.user_name")):
            theirs = self.theirs("resolve_config.py", "-p", self.root, *options)
            ours = self.ours("resolve-config", "-p", self.root, *options)
            require(ours == theirs, f"resolve-config {options}")

    def override_everything(self) -> None:
        defaults = {skill.name: skill / "customize.toml" for skill in self.customizable}
        defaults["config"] = self.root / "_bmad/config.toml"
        for name, file in defaults.items():
            shipped = tomllib.loads(file.read_text(encoding="utf-8"))
            for ending, mark in ((".toml", "team"), (".user.toml", "user")):
                lines = (
                    f"{key} = {toml(overriding(v, mark))}\n"
                    for key, v in shipped.items()
                )
                path = self.root / "_bmad/custom" / f"{name}{ending}"
                path.write_text("".join(lines), encoding="utf-8")

    def markdown(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in sorted(self.skills.rglob("*.md"))}

    def run_adopted_commands(self) -> int:
        before = self.markdown()
        old_calls = sum(len(SCRIPT_CALL.findall(t.decode())) for t in before.values())
        self.ours("adopt")
        calls = 0
        for path, content in self.markdown().items():
            require(not SCRIPT_CALL.search(content.decode()), f"{path} calls no script")
            skill = self.skills / path.relative_to(self.skills).parts[0]
            placeholders = {
                "{project-root}": self.root,
                "{skill-root}": skill,
                "<install-path>": self.customizable[0],
                "<agent-or-workflow>": "workflow",
            }
            for command in OUR_CALL.findall(content.decode()):
                for placeholder, value in placeholders.items():
                    command = command.replace(placeholder, str(value))
                script = f'PATH="$0:$PATH"; {command}'
                output = run("sh", "-c", script, self.binary.parent, cwd=self.root)
                require(output.startswith((b"{", b"read and follow")), command)
                calls += 1
        require(calls == old_calls > 0, f"{old_calls} calls became {calls}")
        self.ours("check", "--strict")
        self.ours("adopt", "--undo")
        require(self.markdown() == before, "undo restores every byte")
        return calls


def snapshot(folder: Path) -> dict[str, object]:
    """A snapshot's files and resolved values, without its own hash."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    found: dict[str, object] = {"values": manifest["inputs"]["resolved_values"]}
    for name in manifest["outputs"]:
        found[name] = (
            (folder / name).read_bytes().replace(folder.name.encode(), b"HASH")
        )
    return found


def main() -> None:
    binary, scratch = script_arguments()
    real = Install(binary, fresh_install(scratch, "drop-in"))
    require(len(real.customizable) == CUSTOMIZABLE_COUNT, "the install is complete")
    real.ours("check", "--strict")
    print(f"adopt: {real.run_adopted_commands()} rewritten commands run")
    stages: dict[str, Callable[[], None]] = {
        "as installed": lambda: None,
        "with overrides": real.override_everything,
    }
    for stage, prepare in stages.items():
        prepare()
        real.compare_renders()
        real.compare_resolvers()
        skills = f"{len(RENDERED)} renders and {len(real.customizable)} resolves"
        print(f"{stage}: {skills} and the config are equal")


if __name__ == "__main__":
    main()

"""The checkout, and running programs in it."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

NAME = "render-skill"
REPOSITORY = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))
VERSION: str = MANIFEST["workspace"]["package"]["version"]
# Tools that had to be fetched stay here for the next build.
TOOLS = (
    Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")).resolve()
    / "packaging"
)


def output(*command: str | Path, cwd: Path = REPOSITORY) -> str:
    """What a command prints. If it fails, so does the build."""
    done = subprocess.run(
        command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", check=False
    )
    if done.returncode != 0:
        sys.exit(f"packaging/build: {command[0]} failed with exit {done.returncode}")
    return done.stdout


def rust_sysroot() -> Path:
    return Path(output("rustc", "--print", "sysroot").strip())


def add_to_path(folder: Path) -> None:
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"

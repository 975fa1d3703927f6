"""Real BMAD installs, and the few helpers that the scripts beside this one share.

Those scripts take BINARY SCRATCH_FOLDER, and need npm on the PATH. Each version is installed once
in the scratch folder, and each script works on a copy of its own.
"""

import shutil
import subprocess
import sys
from pathlib import Path

LATEST = "6.12.0"
INSTALLER_OPTIONS = "--modules core,bmm --tools claude-code --user-name Tester --yes"


def script_arguments() -> tuple[Path, Path]:
    """The binary and the scratch folder."""
    binary, scratch = (Path(argument).resolve() for argument in sys.argv[1:])
    return binary, scratch


def run(*command: str | Path, cwd: Path, exits: int = 0) -> bytes:
    """What a command prints on standard output, given that it exits as it should."""
    done = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if done.returncode != exits:
        output = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"exit {done.returncode}, not {exits}: {command}\n{output}")
    return done.stdout


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")


def run_installer(scratch: Path, project: Path, version: str = LATEST) -> None:
    """Installs into a project, or updates what is there."""
    package = scratch / f"package-{version}"
    if not package.exists():
        package.mkdir(parents=True)
        run(
            "npm", "install", "--prefix", package, f"bmad-method@{version}", cwd=package
        )
    command = ["npx", "bmad-method", "install", *INSTALLER_OPTIONS.split()]
    run(*command, "--directory", project, cwd=package)


def fresh_install(scratch: Path, name: str, version: str = LATEST) -> Path:
    """A copy of an untouched install, with a space in its path."""
    untouched = scratch / f"untouched-{version}"
    if not untouched.exists():
        run_installer(scratch, untouched, version)
    return Path(shutil.copytree(untouched, scratch / name / "my project"))


def skill_files(project: Path) -> dict[Path, bytes]:
    """Every file of the installed skills."""
    paths = sorted((project / ".claude/skills").rglob("*"))
    return {path: path.read_bytes() for path in paths if path.is_file()}

"""With --check, it writes nothing, and fails if a file is out of date."""

import importlib
import importlib.util
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from omabox.actions import index as action_index
from tools.generate import indexes, methods

ROOT = Path(__file__).parents[2]


def _tidied(path: str, source: str) -> str:
    """Return source with its imports sorted, and formatted as all other code is."""
    for arguments in (["check", "--select", "I,F401", "--fix-only", "--quiet"], ["format"]):
        command = [sys.executable, "-m", "ruff", *arguments, "--stdin-filename", path]
        source = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, cwd=ROOT, check=True).stdout
    return source


def _reference() -> dict[str, str]:
    # The commands can be loaded only once the indexes are up to date.
    importlib.reload(action_index)
    importlib.reload(importlib.import_module("omabox.cli.index"))
    from tools.generate.reference import reference

    return {"docs/commands.md": reference()}


def main() -> int:
    only_checks, stale = "--check" in sys.argv[1:], []
    stages: list[Callable[[], dict[str, str]]] = [indexes.of_actions, methods.modules, indexes.of_commands, _reference]
    for stage in stages:
        for path, content in stage().items():
            file = ROOT / path
            content = _tidied(path, content) if file.suffix == ".py" else content
            if file.exists() and file.read_text() == content:
                continue
            stale.append(path)
            print(f"{path} is out of date" if only_checks else f"Wrote {path}")
            if not only_checks:
                file.write_text(content)
                Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)
    return 1 if only_checks and stale else 0


sys.exit(main())

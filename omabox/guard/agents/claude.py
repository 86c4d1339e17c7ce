"""Claude Code's settings. Its `env` would take the display from Claude Code itself, so a hook sets the variables."""

import os
from pathlib import Path

from omabox.guard.agents import hooks
from omabox.guard.agents.edits import Change, Guards


def folder() -> Path:
    return Path(os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"))


def guards() -> Guards:
    words = hooks.options_in(folder() / "settings.json")
    return Guards("session" in words, "--approval" in words, "--sandbox" in words)


def changes(wanted: Guards) -> list[Change]:
    settings = folder() / "settings.json"
    entries = {"SessionStart": hooks.at_session_start()} if wanted.display else {}
    options = ["--approval"] if wanted.approval else []
    if wanted.sandbox:
        options.append("--sandbox")
    if options:
        entries["PreToolUse"] = hooks.before_commands("Bash|Monitor", options, settings, can_ask=True)
    return [hooks.change(settings, entries)]

"""Claude Code's settings. Its `env` would take the display from Claude Code itself, so a hook sets the variables."""

import os
from pathlib import Path

from omabox.guard.agents import hooks
from omabox.guard.agents.edits import Change, Guards


def folder() -> Path:
    return Path(os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"))


def _settings() -> Path:
    return folder() / "settings.json"


def guards() -> Guards:
    words = hooks.options_in(_settings())
    return Guards("session" in words, "--approval" in words, "--sandbox" in words)


def _options(wanted: Guards) -> list[str]:
    options = ["--approval"] if wanted.approval else []
    if wanted.sandbox:
        options.append("--sandbox")
    return options


def changes(wanted: Guards) -> list[Change]:
    entries = {"SessionStart": hooks.at_session_start()} if wanted.display else {}
    if options := _options(wanted):
        line = hooks.judging_line(options, _settings(), can_ask=True)
        entries["PreToolUse"] = hooks.before_commands("Bash|Monitor", line)
    return [hooks.change(_settings(), entries)]


def update_hook() -> list[Path]:
    """Rewrite a hook that an earlier version of this installation wrote, and return the changed files."""
    current = guards()
    options = _options(current)
    in_use = hooks.line_in_use(_settings(), options)
    if in_use is None or in_use == hooks.judging_line(options, _settings(), can_ask=True):
        return []
    return [change.path for change in changes(current) if change.apply()]

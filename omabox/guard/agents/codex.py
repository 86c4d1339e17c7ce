"""Codex's settings, hooks and rules."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from omabox.errors import OmaboxError
from omabox.guard import display_variables
from omabox.guard.agents import edits, hooks
from omabox.guard.agents.edits import BOM, Change, Guards
from omabox.host.caller import GUARD_MARKER
from omabox.system import folders

POLICY = "shell_environment_policy"
RULES_HEADING = "# Made by `omabox setup`, and removed by `omabox setup --remove`.\n"


def folder() -> Path:
    return Path(os.path.abspath(os.environ.get("CODEX_HOME") or Path.home() / ".codex"))


def _config() -> Path:
    return folder() / "config.toml"


def _parse(text: str) -> Any:
    import tomlkit

    try:
        document = tomlkit.parse(text.removeprefix(BOM))
    except tomlkit.exceptions.TOMLKitError as error:
        raise OmaboxError(f"{_config()} is not valid TOML: {error}", hint=edits.FIX_FILE_HINT) from None
    policy = document.get(POLICY, {})
    if not isinstance(policy, Mapping) or not isinstance(policy.get("set", {}), Mapping):
        raise OmaboxError(f"{_config()}: {POLICY}.set is not a table", hint=edits.FIX_FILE_HINT)
    return document


def _variables_in(text: str) -> Mapping[str, Any]:
    return dict(_parse(text).unwrap().get(POLICY, {}).get("set", {}))


def _with_variables(text: str, values: Mapping[str, str | None], *, prune: bool = False) -> str:
    """Return the config with these variables set. A value of None removes one, and `prune` drops an empty table."""
    import tomlkit

    document = _parse(text)
    if POLICY not in document:
        document[POLICY] = tomlkit.table(is_super_table=True)
    if "set" not in document[POLICY]:
        inline = isinstance(document[POLICY], tomlkit.items.InlineTable)
        document[POLICY]["set"] = tomlkit.inline_table() if inline else tomlkit.table()
    for name, value in values.items():
        if value is None:
            document[POLICY]["set"].pop(name, None)
        else:
            document[POLICY]["set"][name] = value
    if prune and not document[POLICY]["set"] and "#" not in tomlkit.dumps(document[POLICY]["set"]):
        del document[POLICY]["set"]
    written = edits.in_style_of(text, tomlkit.dumps(document))
    if any(_variables_in(written).get(name) != value for name, value in values.items()):
        raise OmaboxError(f"{_config()} has a layout that omabox cannot edit", hint=f"write a [{POLICY}.set] table")
    return written


def _strip(text: str, original: str) -> str:
    """Return the config without our variables, which get back the values that they had in `original`."""
    current = _variables_in(text)
    if GUARD_MARKER not in current:
        return text
    earlier = _variables_in(original)
    ours = [name for name, value in display_variables.variables().items() if current.get(name) == value]
    return _with_variables(text, {name: earlier.get(name) for name in ours}, prune=True)


def guards() -> Guards:
    variables = _variables_in(edits.read(_config()) or "")
    return Guards(GUARD_MARKER in variables, "--approval" in hooks.options_in(hooks_path()))


def hooks_path() -> Path:
    return folder() / "hooks.json"


def _hook_changes(*, approval: bool) -> list[Change]:
    if not approval:
        return [hooks.change(hooks_path(), {})]
    # Codex skips a hook that has changed until the user trusts it again, so one that works is left as it is.
    if hooks.line_in_use(hooks_path(), ["--approval"]):
        return []
    # Codex runs a command whose hook answers "ask", without asking.
    line = hooks.judging_line(["--approval"], hooks_path(), can_ask=False)
    return [hooks.change(hooks_path(), {"PreToolUse": hooks.before_commands("Bash", line)})]


def changes(wanted: Guards) -> list[Change]:
    add = (lambda text: _with_variables(text, display_variables.variables())) if wanted.display else None
    return [*_hook_changes(approval=wanted.approval), edits.plan(_config(), _strip, add)]


def rules_path() -> Path:
    return folder() / "rules/omabox.rules"


def has_rules() -> bool:
    return (edits.read(rules_path()) or "").startswith(RULES_HEADING)


def add_rules(commands: Sequence[str]) -> bool:
    """Write the rules that let these omabox commands run outside Codex's sandbox. Return whether anything changed."""
    # A pattern has no wildcard, so it cannot cover a leading option that takes a value.
    patterns = (["omabox", list(commands)], ["omabox", "--json", list(commands)])
    text = RULES_HEADING + "".join(f'prefix_rule(pattern={json.dumps(each)}, decision="allow")\n' for each in patterns)
    if os.path.lexists(rules_path()) and not has_rules():
        raise OmaboxError(f"{rules_path()} is not omabox's", hint="rename it, and run `omabox setup` again")
    if changed := edits.read(rules_path()) != text:
        folders.replace_file(rules_path(), text.encode(), 0o644)
    return changed


def remove_rules() -> bool:
    if removed := has_rules():
        rules_path().unlink()
        if not os.listdir(rules_path().parent):
            rules_path().parent.rmdir()
    return removed

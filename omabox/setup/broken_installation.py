"""What `omabox` still does when its libraries do not load, as after an upgrade of Python."""

import sys

from omabox.errors import OmaboxError, explained
from omabox.host import launcher


def _turn_guards_off(agent: str | None) -> int:
    """Do `guard off`, which uses no compiled library, so that a broken hook cannot lock the user out of an agent."""
    from omabox.guard import agents
    from omabox.host.caller import require_person

    try:
        require_person("guard off")
        for path in agents.turn_off(agent):
            print(f"Changed {path}")
    except (OmaboxError, OSError) as error:
        print(f"omabox: {explained(error)}", file=sys.stderr)
        return 1
    return 0


def explain(error: ImportError, words: list[str]) -> int:
    """Say how to repair the installation, and return the exit code for the command line `words`."""
    python = "{}.{}".format(*sys.version_info)
    problem = f"its installation does not work with Python {python}, which may have been upgraded ({error})"
    print(f"omabox: {problem}; to repair it, {launcher.repair_step()}", file=sys.stderr)
    if words[:2] == ["guard", "off"] and len(words) <= 3:
        return _turn_guards_off(words[2] if len(words) == 3 else None)
    if words[:1] == ["guard"]:
        print("omabox: until then, `omabox guard off` still works in the user's own terminal", file=sys.stderr)
    return 125 if words[:1] == ["run"] else 1

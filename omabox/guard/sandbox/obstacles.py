"""Telling the caller what the sandbox blocked, and which option would allow it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from omabox.guard.sandbox.rules import Rules
from omabox.text.escaping import one_line

MAX_LISTED = 3
# Programs routinely try these, and work just as well without them.
OPTIONAL_FILES = re.compile(r"/__pycache__(/|$)|/\.(package|global)-cache[\w-]*$|^/(proc|sys)/")
OPTIONAL_SOCKETS = re.compile(r"/run/(nscd|systemd)/|/dev/log")


def listed(things: Iterable[object]) -> str:
    names = [one_line(str(thing)) for thing in dict.fromkeys(things)]
    more = f" and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
    return ", ".join(names[:MAX_LISTED]) + more


class Obstacles:
    """Collects what the sandbox blocked. The monitor's threads add to it while the shell line runs."""

    def __init__(self) -> None:
        self._protected: set[str] = set()
        self._git_settings: set[str] = set()
        self._read_only: set[str] = set()
        self._sockets: set[str] = set()
        self._unreachable: set[str] = set()
        self._ports_reached: dict[int, bool] = {}

    def protected(self, path: str) -> None:
        if not OPTIONAL_FILES.search(path):
            self._protected.add(path)

    def git_settings(self, keys: list[str]) -> None:
        self._git_settings.update(keys)

    def read_only(self, path: str) -> None:
        if not OPTIONAL_FILES.search(path):
            self._read_only.add(path)

    def unix_socket(self, path: str) -> None:
        if not OPTIONAL_SOCKETS.match(path):
            self._sockets.add(path)

    def no_network(self, destination: str) -> None:
        self._unreachable.add(destination)

    def loopback(self, port: int, *, reached: bool) -> None:
        self._ports_reached[port] = reached or self._ports_reached.get(port, False)

    def refusals(self) -> Iterator[str]:
        """Yield notes on refused changes to protected files. These matter even if the command succeeded."""
        if self._protected:
            yield (
                f"the sandbox protects {listed(sorted(self._protected))} from changes, whatever --writable says; "
                "ask the user to make that change"
            )
        if self._git_settings:
            yield (
                f"the sandbox refused a change to {listed(sorted(self._git_settings))} in git's config; "
                "ask the user to make it, or for allowGitConfig in sandbox.json"
            )

    def possible_causes(self) -> Iterator[str]:
        """Yield notes on everything else that was blocked, which may explain a failure."""
        if paths := sorted(self._read_only):
            folder = next(place for place in Path(paths[0]).parents if os.path.isdir(place))
            yield (
                f"the sandbox does not let a command write to {listed(paths)}; if it must, ask the user for "
                f"`--writable {one_line(str(folder))}`, or for allowWrite in sandbox.json"
            )
        if self._sockets:
            yield (
                f"the sandbox connects only to Unix sockets in its own /tmp, not to {listed(sorted(self._sockets))}; "
                "if it must, ask the user for allowAllUnixSockets in sandbox.json"
            )
        if self._unreachable:
            yield (
                f"the sandbox has no way to {listed(sorted(self._unreachable))}; it reaches only the domains of "
                "`--allow-domain D`, through the HTTP proxy in $HTTPS_PROXY"
            )
        if ports := sorted(port for port, reached in self._ports_reached.items() if not reached):
            yield (
                f"nothing listens on port {listed(ports)} in the sandbox, whose servers end with their line; "
                f"`--allow-domain {ports[0]}` reaches the host's"
            )


def hidden_in(line: str, rules: Rules, variables: list[str], private_tmp: Path | None) -> Iterator[str]:
    """Yield notes on hidden paths and variables that the shell line names, since the monitor does not see reads."""
    words = re.findall(r"""[^\s'"=;|&<>()]+""", line.replace("$HOME", "~").replace("${HOME}", "~"))
    named = [Path(os.path.abspath(os.path.expanduser(word))) for word in words]
    existing = [place for place in named if os.path.exists(place)]
    if hidden := list(filter(rules.hides, existing)):
        yield f"the sandbox hides {listed(hidden)}; if it must be read, ask the user for allowRead in sandbox.json"
    if used := [name for name in variables if re.search(rf"\b{re.escape(name)}\b", line)]:
        yield (
            f"the sandbox hides the variable {listed(used)}; "
            "if it is needed, ask the user for credentials.allowEnvVars in sandbox.json"
        )
    if private_tmp:
        in_host_tmp = [place for place in existing if place.parts[1:2] == ("tmp",) and len(place.parts) > 2]
        if unseen := [place for place in in_host_tmp if not os.path.lexists(private_tmp / place.parts[2])]:
            yield f"the sandbox has a /tmp of its own, without {listed(unseen)}; `--writable /tmp` shares the host's"

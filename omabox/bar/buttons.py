"""What the buttons of the widgets and the panel do."""

from omabox import guard
from omabox.api import people
from omabox.api.client import Client
from omabox.box import lifecycle, names, registry
from omabox.errors import UsageError
from omabox.host import shot_files
from omabox.host.caller import require_person

FOR_A_BOX = ("peek", "shot", "takeover", "release", "keys", "clip-in", "clip-out", "down")
ANSWERS = ("approve", "always", "prefix", "deny")
NAMES = (*FOR_A_BOX, *ANSWERS, "stop", "resume")


def _answer(action: str, identity: str) -> None:
    if action == "deny":
        guard.deny(identity)
    elif action == "prefix":
        offered = [prefix for held in guard.approvals() if held.id == identity for prefix in held.prefixes]
        guard.approve(identity, prefixes=offered)
    else:
        guard.approve(identity, always=action == "always")


def perform(action: str, name: str | None) -> str:
    """Do what a button does to a box, or to the held command with that id. Return anything to tell the user."""
    if action not in NAMES:
        raise UsageError(f"{action!r} is not something that the bar does", hint=f"choose from {', '.join(NAMES)}")
    require_person(action)
    if action in ANSWERS:
        _answer(action, name or "")
        return ""
    if action == "stop":
        return "; ".join(guard.stop(hold=True).failed)
    if action == "resume":
        guard.resume()
        return ""
    if action == "down" and (record := registry.find(names.chosen(name))):
        lifecycle.down(record)
        return ""
    box = Client(registry.running(names.chosen(name)), lambda _: None, role="person")
    match action:
        case "peek":
            people.peek(box, focus=True)
        case "shot":
            path = shot_files.fresh_path(shot_files.default_folder(), box.name)
            shot_files.save(path, box.shot().data)
            return f"Saved {path}"
        case "takeover":
            people.takeover(box)
        case "release":
            box.release()
        case "keys":
            box.keys_to_box(not box.info.keys_to_box)
        case _:
            people.clip(box, from_box=action == "clip-out")
            return f"Copied {'from' if action == 'clip-out' else 'to'} {box.name}"
    return ""

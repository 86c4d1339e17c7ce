"""What the buttons of the widgets and the panel do."""

from omabox import guard
from omabox.api import people
from omabox.api.box import Box
from omabox.api.shots import fresh_path
from omabox.box import lifecycle, names, registry
from omabox.errors import UsageError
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
    """`name` is a box's, or a held command's id. Returns what to tell the user, if anything."""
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
    box = Box(registry.running(names.chosen(name)), lambda _: None, role="person")
    match action:
        case "peek":
            people.peek(box, focus=True)
        case "shot":
            return f"Saved {box.shot().save(fresh_path(box.name))}"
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

"""Stores what a release offered, and finds what a later omabox has lost of it.

A surface maps each subject, such as a command or a method, to its facts. A fact is a short text: `--fit`, `x at 0`,
`timeout = 10`. A later release may add subjects and facts, except that a subject may require nothing new.
"""

import json
from pathlib import Path

RELEASES = Path(__file__).parent / "releases"
# A subject's released fact, and the fact that may take its place.
DELIBERATE_CHANGES = {
    ("omabox browser snapshot", "--timeout = 5s"): "--timeout = 10s",
    ("omabox browser text", "--timeout = 5s"): "--timeout = 10s",
}


def load(release, part):
    return json.loads((RELEASES / release / f"{part}.json").read_text())


def store(release, part, surface):
    """Write one sorted line for each subject, so that a diff is easy to read."""
    lines = [f"{json.dumps(subject)}: {json.dumps(sorted(set(facts)))}" for subject, facts in sorted(surface.items())]
    (RELEASES / release).mkdir(parents=True, exist_ok=True)
    (RELEASES / release / f"{part}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _values_in(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _values_in(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _values_in(inner, f"{path}[{index}]")
    else:
        yield f"{path} = {value!r}"


def traced_values(fields, names):
    """Return a fact for each value in the named fields of a trace's step, such as `traced steps[0].combo = 'a'`."""
    return [fact for name in names for fact in _values_in(fields.get(name), f"traced {name}")]


def _is_kept(fact, current):
    if fact in current or fact.startswith("requires ") or "takes any arguments" in current:
        return True
    name, _, default = fact.partition(" = ")
    if default == "empty" and f"{name} = None" in current:
        return True
    # A keyword that has moved behind `**options` can still be given, but not by position.
    is_position = " at " in name
    return "takes any keyword" in current and name not in current and not is_position


def _describe_loss(fact, current):
    name = fact.partition(" = ")[0]
    for other in current:
        if other.startswith(f"{name} = "):
            return f"lost `{fact}`, and has `{other}`"
    return f"lost `{fact}`"


def broken(released, current):
    """Return a line for each promise of the surface `released` that the surface `current` does not keep."""
    found = []
    for subject, facts in released.items():
        if subject not in current:
            found.append(f"{subject}: is gone")
            continue
        now = sorted(set(current[subject]))
        for fact in facts:
            is_replaced = DELIBERATE_CHANGES.get((subject, fact)) in now
            if not is_replaced and not _is_kept(fact, now):
                found.append(f"{subject}: {_describe_loss(fact, now)}")
        found += [f"{subject}: now {fact}" for fact in now if fact.startswith("requires ") and fact not in facts]
    return found

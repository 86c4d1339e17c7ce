"""A step in a few words."""

import shlex

import msgspec

from omabox.trace.format import Step

# The same in most steps, and no part of what was done.
UNSAID = ("cwd", "timeout", "secret")


def _said(name: str, value: object) -> str:
    if name == "argv" and isinstance(value, list):
        return shlex.join(map(str, value))
    if name == "steps" and isinstance(value, list):
        return " ".join(step.get("combo") or repr(step.get("text")) for step in value if isinstance(step, dict))
    return f"{name}={msgspec.json.encode(value).decode()}"


def asked(step: Step) -> str:
    return " ".join(_said(name, value) for name, value in step.fields.items() if name not in UNSAID and value != {})


def ending(step: Step) -> str:
    if step.error:
        return f"failed: {step.error.text}"
    if step.ms is None:
        return "unfinished"
    status = step.result.get("exit_code") if isinstance(step.result, dict) else None
    return f"exit {status}" if status else ""


def duration(step: Step) -> str:
    if step.ms is None or step.actor == "system":
        return ""
    return f"{step.ms:.0f} ms" if step.ms < 1000 else f"{step.ms / 1000:.1f} s"

"""An action as calls of a box's methods. Most follow from the declaration."""

import os
import stat
from dataclasses import dataclass, field
from typing import Any

import msgspec

from omabox.actions.base import Action
from omabox.actions.browser import BrowserUpload
from omabox.actions.browser_tools import BrowserLoadState
from omabox.actions.commands import Run, SendSignal, StartJob, WaitJob
from omabox.actions.fields import fields_of, names_with
from omabox.actions.input import Keys, Text
from omabox.actions.meanings import JOB
from omabox.actions.transfers import PutFiles
from omabox.actions.windows import Hyprctl
from omabox.api.export.source import Code, Source
from omabox.link import archive
from omabox.trace.format import Step
from omabox.trace.store import Trace

# In bytes. More would make the test unreadable.
LARGEST_INPUT = 16 * 1024
NARROWING_FIELDS = ("role", "id", "within", "nth")


class Unwritable(Exception):
    """A step cannot be written as code. The message says why."""


def defaults_of(action: Action[Any]) -> dict[str, Any]:
    return {each.name: each.default for each in fields_of(type(action)) if not each.required}


def job_variable(job: int) -> str:
    return f"job_{job:d}"


@dataclass
class Calls:
    trace: Trace
    source: Source
    # The jobs that a call has named, and that therefore need a variable.
    used_jobs: set[int] = field(default_factory=set)
    _ids_by_pid: dict[int, int] = field(default_factory=dict)

    def of(self, action: Any, step: Step, result: dict[str, Any]) -> list[Code]:
        kind: Any = type(action)
        call, method = self.source.call, f"box.{action.names.python}"
        given = {name: getattr(action, name) for name in action.__struct_fields__}
        given = {name: value for name, value in given.items() if value != defaults_of(action).get(name, msgspec.UNSET)}
        for name in names_with(kind, JOB):
            if name in given:
                given[name] = Code(f"{self._job_variable(given[name])}.id")
        if isinstance(action, Keys):
            return self._keys(given.pop("steps"), given)
        if isinstance(action, PutFiles):
            return self._put(step, result["path"])
        if isinstance(action, Run):
            return [call(method, given.pop("argv"), **given, input=self._input(step) or None, check=True)]
        if isinstance(action, Hyprctl):
            return [call(method, *action.args)]
        if isinstance(action, BrowserUpload):
            return [call(method, given.pop("target"), *given.pop("files"), **given)]
        if isinstance(action, BrowserLoadState):
            self.source.imports.add("os")
            self.source.secrets.add("BROWSER_STATE_FILE")
            return [call(method, Code('os.environ["BROWSER_STATE_FILE"]'))]
        if isinstance(action, StartJob) and result:
            self._ids_by_pid[result["pid"]] = result["id"]
        if isinstance(action, SendSignal):
            given["pid"] = Code(f"{self._job_variable(self._ids_by_pid.get(action.pid))}.pid")
        leading = []
        for each in fields_of(kind):
            if each.name not in given or not (each.required or each.name == "target"):
                break
            leading.append(given.pop(each.name))
        # What finds the target reads best straight after it.
        narrowing = {name: given.pop(name) for name in NARROWING_FIELDS if name in given}
        line = call(method, *leading, **narrowing, **given)
        return [Code(f"assert {line}.exit_code == {result['exit_code']:d}") if isinstance(action, WaitJob) else line]

    def _job_variable(self, job: int | None) -> str:
        if job is None or job not in self._ids_by_pid.values():
            raise Unwritable("it is about a process that no step started as a job")
        self.used_jobs.add(job)
        return job_variable(job)

    def _keys(self, steps: list[Any], options: dict[str, Any]) -> list[Code]:
        calls: list[tuple[str, list[str], str | None]] = []
        for each in steps:
            if isinstance(each, Text):
                calls.append(("box.type", [each.text], each.secret or None))
            elif calls and calls[-1][0] == "box.keys":
                calls[-1][1].append(each.combo)
            else:
                calls.append(("box.keys", [each.combo], None))
        # The first call gives the focus, and the last one waits.
        first = {name: options.pop(name) for name in ("screen", "window") if name in options}
        last = {name: options.pop(name) for name in ("wait", "timeout") if name in options}
        lines = []
        for index, (method, arguments, secret) in enumerate(calls):
            keywords = options | (first if index == 0 else {}) | (last if index == len(calls) - 1 else {})
            lines.append(self.source.call(method, *arguments, secret=secret, **keywords))
        return lines

    def _input(self, step: Step) -> bytes:
        content = self.trace.file(step.input) if step.input else b""
        if content is None:
            raise Unwritable("the trace has lost its input")
        if len(content) > LARGEST_INPUT:
            raise Unwritable(f"what it sent into the box is over {LARGEST_INPUT // 1024} KiB")
        return content

    def _put(self, step: Step, dest: str) -> list[Code]:
        contents: dict[str, bytes] = {}
        commands, path = [], dest
        for record in archive.Reader().feed(self._input(step)):
            if isinstance(record, bytes):
                contents[path] += record
            elif record:
                path = os.path.normpath(os.path.join(dest, record.path.decode(errors="replace")))
                if record.kind == "link":
                    commands.append(["ln", "-sfn", record.target.decode(errors="replace"), path])
                elif record.kind == "folder":
                    commands.insert(0, ["mkdir", "-p", path])
                else:
                    contents[path] = b""
                    if record.mode & stat.S_IXUSR:
                        commands.append(["chmod", "+x", path])
        puts = [self.source.call("box.put", content, place) for place, content in contents.items()]
        return puts + [self.source.call("box.run", argv, check=True) for argv in commands]

"""What an action is. CONTRIBUTING.md shows how to add one."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import cache
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, get_args

import msgspec
from msgspec import Struct

from omabox import errors
from omabox.actions import catalog
from omabox.actions.fields import names_with
from omabox.actions.meanings import TIMEOUT
from omabox.actions.reports import Report, text_of
from omabox.errors import OmaboxError, UsageError
from omabox.system.deadlines import stretched

R = TypeVar("R")
T = TypeVar("T")

Control = Literal["agent", "requested", "person"]
Role = Literal["agent", "unmarked", "person"]

# An action that waits for nothing is stuck if it takes this long.
PROMPT_DEADLINE = stretched(30.0)


class Effect(Enum):
    """What an action does. Who may call it, whether a fork replays it and MCP's hints all follow from this."""

    # It only looks, so a fork leaves it out.
    READ = auto()
    # It changes the box, or waits for a change that later steps rely on, so a fork replays it.
    CHANGE = auto()
    # It does what a keyboard or a mouse could. It is replayed, and refused while the box waits for a person.
    INPUT = auto()
    # Input that goes to whatever is on the screen, so a fork first waits for the same windows.
    BLIND_INPUT = auto()
    # Input or a read, as its `is_input` says.
    MAYBE_INPUT = auto()
    # It concerns who has the box, or keeps something of it on the host. A fork leaves it out.
    CONTROL = auto()
    # It shows the box to a person, or stops agents. It is never held up, and does not keep a box from going idle.
    WATCH = auto()
    # Only a person may call it.
    PERSON = auto()
    # It passes between the keeper and the server, and no front end offers it.
    INTERNAL = auto()

    @property
    def may_be_replayed(self) -> bool:
        return self in (Effect.CHANGE, Effect.INPUT, Effect.BLIND_INPUT, Effect.MAYBE_INPUT)


class Handwritten(str):
    """The name of a command or a method that has work of its own to do, and so is not derived."""


class Preset(Struct, frozen=True):
    """A command that stands for an action with some of its fields set."""

    command: str
    help: str
    values: Mapping[str, Any]


class Names(Struct, frozen=True, kw_only=True):
    """An action's public names. In traces, and by default in REST, it is the class's name in snake case."""

    # Such as "browser fill". A group's own name makes it what the group does with no subcommand.
    cli: str | tuple[str | Preset, ...] = ()
    # The method of a Box, such as "browser.fill".
    python: str = ""
    # The tool and its `do`, such as "browser fill".
    mcp: str = ""
    # The last part of its route, if that is not the action's name.
    rest: str = ""

    @property
    def commands(self) -> tuple[str | Preset, ...]:
        return (self.cli,) if isinstance(self.cli, str) else self.cli

    @property
    def paths(self) -> list[str]:
        """Return the words of each command."""
        return [name.command if isinstance(name, Preset) else name for name in self.commands]

    def preset(self, path: str) -> Preset | None:
        return next((name for name in self.commands if isinstance(name, Preset) and name.command == path), None)


# An unknown field is an error, so that a box from an older omabox never ignores a new option.
class Action(Struct, Generic[R], forbid_unknown_fields=True, omit_defaults=True):
    """A typed request. `R` is the type of its result, and its docstring is its help."""

    action_name: ClassVar[str]
    names: ClassVar[Names] = Names()
    effect: ClassVar[Effect]
    # It only holds what other actions share.
    abstract: ClassVar[bool] = False
    # Its command would do nothing without an option, and so refuses that.
    needs_an_option: ClassVar[bool] = False
    # Its own result may tell of a crash, so no note about one comes before it.
    reports_crashes: ClassVar[bool] = False
    # It works on a page, so an expected text is looked for there and not in every window.
    is_on_a_page: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.action_name = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        if vars(cls).get("abstract"):
            return
        if not hasattr(cls, "effect"):
            raise TypeError(f"the action {cls.__name__} does not declare its effect")
        if other := catalog.LOADED.get(cls.action_name):
            raise TypeError(f"{other.__module__} already has an action named {cls.__name__}")
        catalog.LOADED[cls.action_name] = cls

    @classmethod
    def route_name(cls) -> str:
        return cls.names.rest or cls.action_name

    def check(self) -> None:
        """Raise UsageError if the fields do not go together. The keeper calls this, whichever front end is used."""

    def is_input(self) -> bool:
        return self.effect in (Effect.INPUT, Effect.BLIND_INPUT)

    def is_replayed(self) -> bool:
        return self.effect is Effect.CHANGE or self.is_input()

    def may_cause_something(self) -> bool:
        """Return whether it acts on the box, and does not only look or wait."""
        is_a_wait = any("wait" in command.split() for command in self.names.paths)
        return self.is_replayed() and not is_a_wait

    def needs_full_frame_rate(self) -> bool:
        """Return whether the box must not rest meanwhile. Some of the keeper's own calls last as long as the box."""
        return self.effect is not Effect.INTERNAL or self.is_input()

    def deadline(self) -> float | None:
        """Return the seconds after which the action is stuck, or None if it may take any time."""
        timeouts = [getattr(self, name) for name in names_with(type(self), TIMEOUT)]
        return None if None in timeouts else PROMPT_DEADLINE + float(sum(timeouts))

    def as_traced(self) -> Self:
        """Return what the trace may keep of the action. One that a fork replays must be kept whole."""
        return self

    def failure_in(self, result: R) -> str | None:
        """Return why the trace should show the step as failed, if its result says that it did."""
        return None

    def for_trace(self, result: R) -> object:
        """Return what the trace may keep of the result."""
        return result

    def secrets_in(self, result: R | None) -> dict[str, str]:
        """Return a name for each value that the trace must hide from now on. There is no result after a failure."""
        return {}

    def report(self, result: R) -> Report:
        """Return what the action's command prints."""
        return Report(result, text_of(result))

    def report_file(self, result: R, path: str) -> Report:
        """Return what the command prints if its result is a picture, which it writes to `path`."""
        raise NotImplementedError


class Done(Struct):
    """The result of an action with nothing to report."""


class Caller(Struct):
    # The agent process that the box should now live and die with.
    owner_pid: int | None = None
    # `unmarked` is a shell with none of an agent's variables; `person` is omabox's own window, bar or panel.
    role: Role = "unmarked"


class Envelope(Struct):
    name: str
    fields: msgspec.Raw
    caller: Caller


class Failure(Struct):
    kind: str
    problem: str
    hint: str
    detail: str

    @classmethod
    def of(cls, error: OmaboxError) -> "Failure":
        texts = (text.encode(errors="replace").decode() for text in (error.problem, error.hint, error.detail))
        # The other end knows only the kinds in `errors`, so any other travels as the one that it is a case of.
        kind = next(each for each in type(error).__mro__ if getattr(errors, each.__name__, None) is each)
        return cls(kind.__name__, *texts)

    def error(self) -> OmaboxError:
        kind = getattr(errors, self.kind, None)
        if not (isinstance(kind, type) and issubclass(kind, OmaboxError)):
            kind = OmaboxError
        return kind(self.problem, hint=self.hint, detail=self.detail)


def encode(value: object) -> bytes:
    try:
        return msgspec.msgpack.encode(value)
    except UnicodeEncodeError as error:
        # The text may be a secret.
        raise UsageError(
            f"some text is not UTF-8, at its character {error.start + 1}", hint="convert it first"
        ) from None
    except (OverflowError, TypeError) as error:
        raise UsageError(f"a value cannot be sent: {error}", hint="") from None


def decode(payload: bytes, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(payload, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise OmaboxError(f"malformed message: {error}", hint="take the box down and up again") from None


def encode_call(action: Action[Any], caller: Caller) -> bytes:
    return encode(Envelope(action.action_name, msgspec.Raw(encode(action)), caller))


def decode_call(payload: bytes) -> tuple[Action[Any], Caller]:
    envelope = decode(payload, Envelope)
    declared = catalog.action_named(envelope.name)
    if not declared:
        raise UsageError(
            f"this box does not know the action {envelope.name!r}",
            hint="if omabox was upgraded, take the box down and up again",
        )
    try:
        action = msgspec.msgpack.decode(envelope.fields, type=declared)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        problem = str(error).replace("`$.", "`")
        raise UsageError(f"bad value for {envelope.name}: {problem}", hint="") from None
    action.check()
    return action, envelope.caller


@cache
def result_type(action: type[Action[Any]]) -> Any:
    given = (get_args(base) for parent in action.__mro__ for base in vars(parent).get("__orig_bases__", ()))
    return next(filter(None, given))[0]

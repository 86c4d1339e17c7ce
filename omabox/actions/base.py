"""What an action is, and how it, its result and its failure are encoded."""

import importlib
import re
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from omabox import errors
from omabox.errors import OmaboxError, UsageError

R = TypeVar("R")
T = TypeVar("T")

Seconds = Annotated[float, Meta(ge=0, le=365 * 86400)]
ScreenIndex = Annotated[int, Meta(ge=0)]

Control = Literal["agent", "requested", "person"]
Role = Literal["agent", "unmarked", "person"]

DEFAULT_TIMEOUT = 10.0
# An action that waits for nothing is stuck if it takes this long.
PROMPT_DEADLINE = 30.0

MODULES = (
    *("commands", "desktop", "input", "network", "people", "plan", "screen", "services", "transfers", "windows"),
    *("browser", "widgets", "recording"),
)
DECLARED: dict[str, type["Action[Any]"]] = {}


# An unknown field is an error, so that a box from an older omabox never ignores a new option.
class Action(Struct, Generic[R], forbid_unknown_fields=True, omit_defaults=True):
    """A typed request. `R` is the type of its result."""

    action_name: ClassVar[str]
    # It only holds what other actions share.
    abstract: ClassVar[bool] = False
    # Passes between keeper and server only.
    internal: ClassVar[bool] = False
    person_only: ClassVar[bool] = False
    # It only copies out for a person to see, and does not keep a box from going idle.
    watches: ClassVar[bool] = False
    # It does what a hand on the keyboard or mouse could.
    drives: ClassVar[bool] = False
    # A fork does it again, as it does all input: it changes the box, or waits for a change.
    replays: ClassVar[bool] = False
    # It goes to whatever is on the screen, so a fork first waits for that.
    blind: ClassVar[bool] = False
    # What this field holds is secret if the field `secret` gives it a name. Each value of a dict is, by its key.
    secret_field: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.action_name = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        if not vars(cls).get("abstract"):
            DECLARED[cls.action_name] = cls

    def is_input(self) -> bool:
        return self.drives

    def deadline(self) -> float | None:
        """Seconds after which the action is stuck, or None if it may take any time."""
        timeout = getattr(self, "timeout", 0)
        return None if timeout is None else PROMPT_DEADLINE + timeout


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
        raise UsageError(f"a value cannot be sent: {error}", hint="check the arguments") from None


def decode(payload: bytes, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(payload, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise OmaboxError(f"malformed message: {error}", hint="take the box down and up again") from None


def encode_call(action: Action[Any], caller: Caller) -> bytes:
    return encode(Envelope(action.action_name, msgspec.Raw(encode(action)), caller))


def every_action() -> dict[str, type[Action[Any]]]:
    """Importing a module declares its actions. A command imports only those that it uses."""
    for module in MODULES:
        importlib.import_module(f"omabox.actions.{module}")
    return DECLARED


def decode_call(payload: bytes) -> tuple[Action[Any], Caller]:
    envelope = decode(payload, Envelope)
    if envelope.name not in DECLARED and envelope.name not in every_action():
        raise UsageError(
            f"this box does not know the action {envelope.name!r}",
            hint="if omabox was upgraded, take the box down and up again",
        )
    try:
        return msgspec.msgpack.decode(envelope.fields, type=DECLARED[envelope.name]), envelope.caller
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        problem = str(error).replace("`$.", "`")
        raise UsageError(f"bad value for {envelope.name}: {problem}", hint="correct it") from None


@cache
def result_type(action: type[Action[Any]]) -> Any:
    given = (get_args(base) for parent in action.__mro__ for base in vars(parent).get("__orig_bases__", ()))
    return next(filter(None, given))[0]

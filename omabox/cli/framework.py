"""Turns plain functions into typer commands that share their options and the way they report."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

import typer
from msgspec import Struct
from typer.core import TyperCommand

from omabox.cli.output import Report, show

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
BoxName = Annotated[
    str | None,
    typer.Option("-b", "--box", metavar="NAME", help="The box. Default: $OMABOX, or this session's."),
]


class From(Struct, frozen=True):
    """Marks a parameter whose value comes from `provider`. The provider's own options join the command's."""

    provider: Callable[..., Any]


class Batch(Struct):
    """The context object while a batch runs."""

    box: str | None
    # With --json, the reports are gathered here and not printed.
    reports: list[object] | None = None
    # Set while the lines are only being checked.
    checking: bool = True


def box_name(context: typer.Context, box: BoxName = None) -> str | None:
    """-b may come after the command, before it, or before the batch that it is in."""
    place: Any = context.parent
    while box is None and place:
        box, place = place.params.get("box"), place.parent
    return context.obj.box if box is None and context.obj else box


def _provider(parameter: inspect.Parameter) -> Callable[..., Any] | None:
    marks = get_args(parameter.annotation) if get_origin(parameter.annotation) is Annotated else ()
    return next((mark.provider for mark in marks if isinstance(mark, From)), None)


def _flattened(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    found: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        provider = _provider(parameter)
        found |= _flattened(provider) if provider else {name: parameter.replace(kind=parameter.KEYWORD_ONLY)}
    return found


def _invoke(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        provider = _provider(parameter)
        arguments[name] = _invoke(provider, values) if provider else values[name]
    return function(**arguments)


def _reporting(context: typer.Context, as_json: Json = False) -> None:
    """Lends its parameters to every command."""


def as_callback(function: Callable[..., Report]) -> Callable[..., None]:
    def callback(**values: Any) -> None:
        batch = values["context"].obj
        if batch and batch.checking:
            return
        if batch and batch.reports is not None:
            values["as_json"] = True
        report = _invoke(function, values)
        if batch and batch.reports is not None:
            batch.reports.append(report.data)
        else:
            show(report, values["as_json"])
        if report.exit_code:
            raise typer.Exit(report.exit_code)

    parameters = _flattened(function) | _flattened(_reporting)
    callback.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    callback.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    callback.__doc__ = function.__doc__
    return callback


class Command(Struct, frozen=True):
    function: Callable[..., Report]
    settings: dict[str, Any]
    kind: type[TyperCommand] | None

    def add_to(self, app: typer.Typer, name: str) -> None:
        app.command(name, cls=self.kind, context_settings=self.settings)(as_callback(self.function))


def command(kind: type[TyperCommand] | None = None, **settings: Any) -> Callable[[Callable[..., Report]], Command]:
    """`settings` are those of click's context."""
    return lambda function: Command(function, settings, kind)


class Group(Struct, frozen=True):
    help: str
    commands: dict[str, Command]
    # Runs when no subcommand is named.
    default: Command | None = None

    @classmethod
    def of(cls, help: str, *commands: Command) -> "Group":
        """Each is called what its function is."""
        return cls(help, {each.function.__name__.lstrip("_"): each for each in commands})

    def add_to(self, app: typer.Typer, name: str) -> None:
        group = typer.Typer(help=self.help, rich_markup_mode=None)
        run_default = self.default and as_callback(self.default.function)

        @group.callback(invoke_without_command=bool(run_default))
        def before(context: typer.Context, box: BoxName = None, as_json: Json = False) -> None:
            if as_json:
                context.default_map = {subcommand: {"as_json": True} for subcommand in self.commands}
            if run_default and not context.invoked_subcommand:
                run_default(context=context, box=box, as_json=as_json)

        for subcommand, member in self.commands.items():
            member.add_to(group, subcommand)
        app.add_typer(group, name=name)

"""The `omabox` program. A command's module is loaded only when that command runs."""

import importlib
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import omabox
from omabox.cli.framework import Batch, BoxName
from omabox.cli.output import note
from omabox.errors import OmaboxError, from_os_error

COMMANDS = {
    "boxes": ["up", "down", "ls"],
    "logs": ["log"],
    "run": ["run"],
    "jobs": ["jobs"],
    "looking": ["shot", "wait"],
    "input": ["click", "move", "drag", "pointer", "scroll", "keys", "hold"],
    "browser": ["browser"],
    "widgets": ["widget"],
    "windows": ["windows", "layers", "window", "hyprctl"],
    "desktop": ["screen", "restart-shell", "theme"],
    "transfers": ["save", "saves", "file", "clipboard", "net"],
    "services": ["secret", "notifications", "tray"],
    "people": ["peek", "handover", "takeover", "release", "keys-to-box", "clip", "bar", "panel"],
    "history": ["trace", "fork", "record"],
    "serving": ["watch", "serve", "mcp"],
    "guards": ["guard", "host", "approvals", "approve", "deny", "stop", "resume"],
    "images": ["image"],
    "batch": ["batch"],
    "setup": ["config", "doctor", "setup", "uninstall", "completion", "skill"],
}
MODULES = {name: module for module, names in COMMANDS.items() for name in names}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in MODULES and cmd_name not in self.commands:
            module = importlib.import_module(f"omabox.cli.{MODULES[cmd_name]}")
            holder = typer.Typer(rich_markup_mode=None)
            getattr(module, cmd_name.replace("-", "_")).add_to(holder, cmd_name)
            self.add_command(typer.main.get_group(holder).commands[cmd_name])
        return self.commands.get(cmd_name)


app = typer.Typer(cls=LazyGroup, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    box: BoxName = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A whole desktop for every AI agent, none of it on yours."""
    if version:
        print(f"omabox {omabox.__version__}")
        raise typer.Exit
    if not context.invoked_subcommand:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def execute(program: Any, arguments: list[str], batch: Batch | None = None) -> int:
    """Run one command line. Returns its exit code, or raises OmaboxError."""
    try:
        return int(program.main(arguments, "omabox", standalone_mode=False, obj=batch) or 0)
    except typer.TyperException as error:
        path = context.command_path if (context := getattr(error, "ctx", None)) else "omabox"
        message = error.format_message().rstrip(".")
        raise omabox.UsageError(message[:1].lower() + message[1:], hint=f"see `{path} --help`") from None
    except OSError as error:
        raise from_os_error(error) from None


def main() -> None:
    try:
        status = execute(typer.main.get_command(app), sys.argv[1:])
    except OmaboxError as error:
        note(str(error))
        status = error.exit_code
    except (KeyboardInterrupt, typer.Abort):
        status = 128 + signal.SIGINT
    sys.stdout.flush()
    # Tearing the interpreter down would take a tenth of a short command's time.
    os._exit(status)

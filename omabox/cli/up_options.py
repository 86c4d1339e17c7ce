"""The options of `up`, which `run` takes too."""

from typing import Annotated, Any, cast

import typer

from omabox.box.spec import Options
from omabox.cli.framework import From


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _gather(
    size: Annotated[str | None, _option("WxH[@HZ]", "The screen's pixels. Default: 1920x1080.")] = None,
    scale: Annotated[str | None, _option("S", "A scale that divides the size. Default: 1.")] = None,
    idle: Annotated[str | None, _option("DUR", "Go down when unused this long; 0 for never. Default: 2h.")] = None,
    layout: Annotated[str | None, _option("XKB", "The keyboard layout, such as de or 'us(dvorak)'.")] = None,
    ro_bind: Annotated[list[str] | None, _option("DIR[:DEST]", "Also see this folder, read-only.")] = None,
    overlay: Annotated[list[str] | None, _option("DIR", "Also see this folder, and discard writes to it.")] = None,
    env: Annotated[list[str] | None, _option("K=V", "Set a variable for everything in the box.")] = None,
    desktop: Annotated[str | None, _option("auto|plain", "What the box looks like.")] = None,
    render: Annotated[str | None, _option("auto|cpu", "What draws the screen.")] = None,
) -> Options:
    return cast(Options, locals())


UpOptions = Annotated[Options, From(_gather)]

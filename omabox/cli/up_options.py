"""The options of `up`, which `run` takes too."""

from typing import Annotated, Any, cast

import typer

from omabox.box.options.spec import Options
from omabox.cli.framework import From
from omabox.runtimes import OFFERS


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _gather(
    size: Annotated[
        str | None, _option("WxH[@HZ]|host", "The screen's pixels, or those of yours. Default: 1920x1080.")
    ] = None,
    scale: Annotated[str | None, _option("S", "A scale that divides the size. Default: 1.")] = None,
    screens: Annotated[str | None, _option("N", "That many screens side by side, up to 8. Default: 1.")] = None,
    idle: Annotated[str | None, _option("DUR", "Go down when unused this long; 0 for never. Default: 2h.")] = None,
    layout: Annotated[str | None, _option("XKB", "The keyboard layout, such as de or 'us(dvorak)'.")] = None,
    ro_bind: Annotated[list[str] | None, _option("DIR[:DEST]", "Also see this folder, read-only.")] = None,
    overlay: Annotated[list[str] | None, _option("DIR", "Also see this folder, and discard writes to it.")] = None,
    env: Annotated[list[str] | None, _option("K=V", "Set a variable for everything in the box.")] = None,
    interactive: Annotated[bool, typer.Option("--interactive", help="Show it as a window that you drive.")] = False,
    desktop: Annotated[str | None, _option("auto|omarchy|plain", "auto is Omarchy, if installed.")] = None,
    theme: Annotated[str | None, _option("NAME", "An Omarchy theme in place of yours.")] = None,
    plugin: Annotated[list[str] | None, _option("PATH", "Bind and enable this plugin of Omarchy 4's shell.")] = None,
    stock_bar: Annotated[bool, typer.Option("--stock-bar", help="Omarchy's own bar layout in place of yours.")] = False,
    no_shell: Annotated[bool, typer.Option("--no-shell", help="Start no bar, background or notifications.")] = False,
    xwayland: Annotated[bool, typer.Option("--xwayland", help="Run an X server for X11 apps.")] = False,
    systemd: Annotated[bool, typer.Option("--systemd", help="Run `systemd --user`.")] = False,
    from_save: Annotated[
        str | None, typer.Option("--from", metavar="SAVE", help="Start with this save's HOME.")
    ] = None,
    net: Annotated[str | None, _option("host|isolated", "Share the host's network, or reach nothing.")] = None,
    allow: Annotated[list[str] | None, _option("PORT|DOMAIN,...", "Isolate the box, but for these.")] = None,
    publish: Annotated[list[str] | None, _option("HOST:BOX", "Bring a port of the box to the host's loopback.")] = None,
    render: Annotated[str | None, _option("auto|gpu|labwc|cpu", "What draws. auto takes the first that works.")] = None,
    runtime: Annotated[str | None, _option("NAME", f"{', '.join(OFFERS)}. Default: the first.")] = None,
    image: Annotated[
        str | None, _option("NAME", "For the other runtimes: one of `omabox image`, or a registry's.")
    ] = None,
    cpus: Annotated[str | None, _option("N", "Use at most this many CPUs. Default: no limit.")] = None,
    memory: Annotated[str | None, _option("SIZE", "Use at most this much, such as 2g. Default: no limit.")] = None,
) -> Options:
    return cast(Options, locals())


UpOptions = Annotated[Options, From(_gather)]

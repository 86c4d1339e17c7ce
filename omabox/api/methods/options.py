"""The options of `Box.up`. `python -m tools.generate` writes this file from the declarations."""

import os
from collections.abc import Iterable, Mapping
from typing import TypedDict


class Options(TypedDict, total=False):
    """As `omabox up` takes them. None, or an empty list, leaves the choice to the settings."""

    # The screen's pixels, or host for those of yours.
    size: str | None
    # A scale that divides the size.
    scale: float | str | None
    # Go down when unused this long; 0 for never.
    idle: float | str | None
    # The keyboard layout, such as de or 'us(dvorak)'.
    layout: str | None
    # Also see this folder, read-only.
    ro_bind: Iterable[str | os.PathLike[str]] | None
    # Also see this folder, and discard writes to it.
    overlay: Iterable[str | os.PathLike[str]] | None
    # Set a variable for everything in the box.
    env: Mapping[str, str] | Iterable[str] | None
    # auto is Omarchy, if it is installed.
    desktop: str | None
    # What draws. auto takes the first that works.
    render: str | None
    # That many screens side by side, up to 8.
    screens: int | str | None
    # An Omarchy theme in place of yours.
    theme: str | None
    # Bind and enable this plugin of Omarchy 4's shell.
    plugin: Iterable[str | os.PathLike[str]] | None
    # Omarchy's own bar layout in place of yours.
    stock_bar: bool | None
    # The same fonts, themes, locale and time zone on any host, for baselines.
    fixed_look: bool | None
    # Start no bar, background or notifications.
    no_shell: bool | None
    # Run an X server for X11 apps.
    xwayland: bool | None
    # Run `systemd --user`.
    systemd: bool | None
    # Show it as a window that you drive.
    interactive: bool | None
    # Start with this save's HOME.
    from_save: str | None
    # Share the host's network, or reach nothing.
    net: str | None
    # Isolate the box, but for these ports and domains.
    allow: Iterable[str | int] | str | int | None
    # Bring a port of the box to the host's loopback.
    publish: Iterable[str] | str | None
    # What holds the box: bubblewrap, docker, podman, nerdctl, kubernetes, smolvm, microsandbox, e2b.
    runtime: str | None
    # For the other runtimes: one of `omabox image`, or a registry's.
    image: str | None
    # Use at most this many CPUs.
    cpus: float | str | None
    # Use at most this much memory, such as 2g.
    memory: int | str | None
    # Fake hardware: battery, bluetooth, wifi, audio, media, or all.
    fake: Iterable[str] | str | None
    # Keep no pictures of the steps in the trace.
    no_trace_pictures: bool | None

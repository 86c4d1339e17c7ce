"""Which desktop a box gets."""

import shutil
from collections.abc import Callable
from pathlib import Path

from omabox import runtimes
from omabox.box.keeper_request import KeeperRequest
from omabox.box.mounts.mount_policy import MountPolicy
from omabox.desktops import Design, PortableOptions, plain
from omabox.desktops.omarchy import Installed, find_omarchy
from omabox.errors import OmaboxError

FIRST_WITHOUT_HYPRLANG = (0, 57)


def choose_design(
    order: KeeperRequest, exposure: MountPolicy, hyprland: tuple[int, ...], notify: Callable[[str], None]
) -> Design:
    spec = order.spec
    for folder in spec.plugin:
        exposure.check(Path(folder))
    wishes = PortableOptions(
        order.name,
        spec.theme,
        spec.plugin,
        spec.stock_bar,
        spec.systemd,
        spec.runtime != runtimes.DEFAULT,
        lambda path: not exposure.objection(path),
    )
    omarchy = None if spec.desktop == "plain" else find_omarchy()
    obstacle = (
        _obstacle(omarchy, exposure, hyprland, shell=not spec.no_shell) if omarchy else "Omarchy is not installed"
    )
    if omarchy and not obstacle:
        if spec.plugin and omarchy.version != 4:
            raise OmaboxError("--plugin is for Omarchy 4's shell, and this is Omarchy 3", hint="leave it out")
        return omarchy.design(wishes)
    asked = {"--desktop omarchy": spec.desktop == "omarchy", "--theme": spec.theme, "--plugin": spec.plugin}
    if option := next(filter(asked.get, asked), None):
        reason = "the plain desktop was asked for" if spec.desktop == "plain" else obstacle
        raise OmaboxError(
            f"{option} needs Omarchy, but {reason}", hint="leave it out, or set OMARCHY_PATH to a checkout"
        )
    if omarchy:
        notify(f"the box has the plain desktop: {obstacle}")
    return plain.design(wishes)


def _obstacle(omarchy: Installed, exposure: MountPolicy, hyprland: tuple[int, ...], *, shell: bool) -> str | None:
    if objection := exposure.objection(omarchy.root):
        return f"{omarchy.root} is left out because {objection}"
    if omarchy.version == 3 and hyprland >= FIRST_WITHOUT_HYPRLANG:
        return "Hyprland 0.57 and later cannot read Omarchy 3's config"
    if shell and (missing := [program for program in omarchy.shell_programs if not shutil.which(program)]):
        return f"Omarchy {omarchy.version}'s shell needs {' and '.join(missing)}, which is not installed"
    return None

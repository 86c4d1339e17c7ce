"""Which desktop a box gets."""

import shutil
from collections.abc import Callable
from pathlib import Path

from omabox import runtimes
from omabox.box.keeper_request import KeeperRequest
from omabox.box.mounts.mount_policy import MountPolicy
from omabox.desktops import Design, PortableOptions, plain
from omabox.desktops.omarchy.installed import Installed, find_omarchy
from omabox.errors import OmaboxError

FIRST_WITHOUT_HYPRLANG = (0, 57)


def choose_design(
    request: KeeperRequest, policy: MountPolicy, hyprland: tuple[int, ...], notify: Callable[[str], None]
) -> Design:
    spec = request.spec
    for folder in spec.plugin:
        policy.check(Path(folder))
    options = PortableOptions(
        # The bar shows it, and each throwaway box has another.
        "box" if spec.fixed_look else request.name,
        spec.theme,
        spec.plugin,
        spec.stock_bar,
        spec.systemd,
        spec.runtime != runtimes.DEFAULT,
        lambda path: not policy.objection(path),
    )
    omarchy = None if spec.desktop == "plain" else find_omarchy()
    obstacle: str | None = "Omarchy is not installed"
    if omarchy:
        obstacle = _why_unusable(omarchy, policy, hyprland, shell=not spec.no_shell)
    if omarchy and not obstacle:
        if spec.plugin and omarchy.version != 4:
            raise OmaboxError("--plugin is for Omarchy 4's shell, and this is Omarchy 3", hint="leave out --plugin")
        return omarchy.design(options)
    asked = {"--desktop omarchy": spec.desktop == "omarchy", "--theme": spec.theme, "--plugin": spec.plugin}
    if needing_omarchy := [option for option, value in asked.items() if value]:
        reason = "the plain desktop was asked for" if spec.desktop == "plain" else obstacle
        raise OmaboxError(
            f"{needing_omarchy[0]} needs Omarchy, but {reason}", hint="leave it out, or set OMARCHY_PATH to a checkout"
        )
    if omarchy:
        notify(f"the box has the plain desktop: {obstacle}")
    return plain.design(options)


def _why_unusable(omarchy: Installed, policy: MountPolicy, hyprland: tuple[int, ...], *, shell: bool) -> str | None:
    if objection := policy.objection(omarchy.root):
        return f"{omarchy.root} is left out because {objection}"
    if omarchy.version == 3 and hyprland >= FIRST_WITHOUT_HYPRLANG:
        return "Hyprland 0.57 and later cannot read Omarchy 3's config"
    if shell and (missing := [program for program in omarchy.shell_programs if not shutil.which(program)]):
        return f"Omarchy {omarchy.version}'s shell needs {' and '.join(missing)}, which is not installed"
    return None

"""Having Omarchy build one of its themes."""

from pathlib import Path

from omabox.actions.plan import Theming
from omabox.actions.values import parse_theme
from omabox.errors import DesktopFailed
from omabox.session.processes import Processes


async def build_theme(theming: Theming, name: str, processes: Processes, env: dict[str, str]) -> None:
    known = sorted({theme.name for folder in theming.folders for theme in Path(folder).glob("*") if theme.is_dir()})
    wanted = parse_theme(name)
    if wanted not in known:
        raise DesktopFailed(f"there is no theme {name!r}", hint=f"choose from {', '.join(known)}")
    builder = processes.start_daemon("omarchy-theme-set", [*theming.command, wanted], env)
    if await builder.child.wait():
        failure = builder.failure()
        raise DesktopFailed(failure.problem, hint=f"check the theme {wanted}", detail=failure.detail)

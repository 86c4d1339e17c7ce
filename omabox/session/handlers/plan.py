"""The keeper's questions about the session itself."""

import re

from omabox.actions.base import Done
from omabox.actions.plan import AwaitEnd, DescribeSetting, ReadShaders, Setting, ShaderCache
from omabox.actions.windows import Window
from omabox.compositor.ipc import unreachable
from omabox.elements.portable_refs import PortableRef
from omabox.errors import OmaboxError
from omabox.link.waiting import first_of
from omabox.session.handlers.registry import handler
from omabox.session.launch import SHADERS
from omabox.session.session import Session
from omabox.system.deadlines import stretched

# A dying Hyprland closes its sockets a moment before it can be reaped.
EXIT_TIMEOUT = stretched(2.0)


@handler
async def await_end(session: Session, action: AwaitEnd) -> Done:
    vital = session.vital.values()
    exits = [daemon.child.exited for daemon in vital]
    await first_of(*exits, session.compositor.wayland.lost)
    await first_of(*exits, timeout=EXIT_TIMEOUT)
    for daemon in vital:
        if daemon.child.exited.done():
            if oom_message := session.processes.kills.news():
                raise OmaboxError(oom_message, hint="start it with a higher --memory, or run less in it")
            raise daemon.failure()
    raise unreachable("it closed the Wayland socket")


@handler
async def read_shaders(session: Session, action: ReadShaders) -> ShaderCache:
    # Mesa rebuilds its index, and a file that ends in .tmp is still being written.
    files = (path for path in SHADERS.rglob("*") if path.is_file() and path.name != "index" and path.suffix != ".tmp")
    return {str(path.relative_to(SHADERS)): path.read_bytes() for path in files}


@handler
async def describe_setting(session: Session, action: DescribeSetting) -> Setting:
    refs, redactor = session.by_name.refs, session.by_name.redactor
    portable_refs, names = {}, {}
    for ref in action.refs:
        if node := refs.node(ref):
            from omabox.session.handlers.naming_refs import description_of

            portable_refs[ref] = redactor.masked(str(PortableRef.of(ref, node)))
            names[ref] = redactor.masked(await description_of(session, ref, node))
    if not (action.with_windows or action.selector):
        return Setting([], portable_refs, names)
    scene = await session.compositor.scene()
    classes = sorted(window.app_class for window in scene.windows)
    if action.selector and (matches := scene.matches(action.selector)):
        found = matches[0]
        if not isinstance(found, Window):
            name = f"layer:{found.name}"
        elif classes.count(found.app_class) == 1:
            name = f"class:^{re.escape(found.app_class)}$"
        else:
            name = f"title:^{re.escape(redactor.masked(found.title))}$"
        portable_refs[action.selector] = name
    return Setting(classes, portable_refs, names)

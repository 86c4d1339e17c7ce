"""Starting what a look names, and gathering what there is to see."""

import contextlib
from collections.abc import Iterator

from omabox.actions.commands import Job
from omabox.actions.look import Look, Observation
from omabox.actions.problems import Problem
from omabox.actions.screen import Shot
from omabox.actions.windows import Layer, Window
from omabox.compositor.scene import Scene
from omabox.errors import BoxDied, OmaboxError, TimedOut, UsageError
from omabox.session.handlers.commands import job_control
from omabox.session.handlers.commands.appearing import Appearance, EndedEarly
from omabox.session.handlers.look import problems
from omabox.session.handlers.look.reading import read_surfaces
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.screen.shots import shot
from omabox.session.handlers.text.expecting import Expectation
from omabox.session.handlers.text.sources import on_show
from omabox.session.session import Session


@contextlib.contextmanager
def _as_a_problem(found: list[Problem]) -> Iterator[None]:
    """Turn a failure into a problem, since the rest of the look is most needed then."""
    try:
        yield
    except EndedEarly:
        pass
    except (BoxDied, UsageError):
        raise
    except OmaboxError as error:
        found.append(Problem("look", "error", str(error)))


@redacting_handler
async def look(session: Session, action: Look) -> Observation:
    own: list[Problem] = []
    expectation = Expectation(session, action.expect, bool(action.url), action.window) if action.expect else None
    if expectation:
        await expectation.begin(counts_earlier_text=bool(action.argv))
    job = await _start_app(session, action, own) if action.argv else None
    if action.url:
        from omabox.session.handlers.look.loading import load_afresh

        with _as_a_problem(own):
            await load_afresh(session, action.url, action.cwd, action.timeout)
    plugin_id = None
    if action.plugin:
        from omabox.session.handlers.look import plugin
        from omabox.session.handlers.plugins import adding

        loaded, can_be_loaded = await adding.load(session, action.plugin, action.cwd)
        plugin_id = loaded.id
        with _as_a_problem(own):
            if can_be_loaded:
                await plugin.show_plugin(session, plugin_id, own)
    if expectation and not own and not (job and job.crash):
        try:
            await expectation.wait(action.timeout)
        except TimedOut as error:
            # The rest of it lists what the windows show, as the look is about to.
            own.append(Problem("look", "error", error.problem))

    scene = await session.compositor.scene()
    chosen = None
    if action.window is not None:
        with _as_a_problem(own):
            chosen = scene.find(action.window)
    text = await read_surfaces(session, action, scene, [chosen] if chosen else _surfaces(session, scene), own)

    place = None
    if session.shell_pid and not chosen:
        from omabox.session.handlers.look import plugin

        with _as_a_problem(own):
            plugins = await plugin.plugins_of_interest(session, scene)
            text = "\n".join(filter(None, [text, plugin.text_of(session, action, plugins)]))
            place = plugin.region_of(scene, plugins, plugin_id) if plugin_id else None

    # A window may have gone while it was read.
    scene = await session.compositor.scene()
    window = action.window if chosen and len(scene.matches(action.window or "")) == 1 else None
    screen, region = action.screen, None
    if place:
        screen, region = place
    elif screen is None:
        # With a window, screen 0 stands for any.
        screen = 0 if window else scene.focused_screen
    picture = await shot(session, Shot(screen, window, region, fit=action.fit, format=action.format))
    return Observation(picture, scene.windows, text or "(no window is open)", problems.take(session, own), job)


async def _start_app(session: Session, action: Look, found: list[Problem]) -> Job:
    await job_control.end_earlier(session, action.argv)
    appearance = await Appearance.begin(session, action.timeout)
    job = job_control.start(session, action.argv, action.env, action.cwd, backtrace=action.backtrace)
    job_control.advise_if_it_needs_x11(session, job)
    change = None
    with _as_a_problem(found):
        change = await appearance.wait(job)
    return job.report(change)


def _surfaces(session: Session, scene: Scene) -> list[Window | Layer]:
    """Return the windows, those on show first, and the layers that jobs have opened."""
    shown = on_show(scene)
    desktop = {daemon.child.pid for daemon in session.daemons.values()}
    layers = [layer for layer in scene.layers if layer.pid not in desktop and layer.is_above_windows]
    return [*shown, *layers, *(window for window in scene.windows if window not in shown)]

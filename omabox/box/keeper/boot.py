"""Starting the session, on the first renderer that draws it, and stopping it."""

import asyncio
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

from omabox import runtimes
from omabox.actions.plan import START_DEADLINE, ReadShaders, Renew, Start
from omabox.box import saves
from omabox.box.blueprint import Blueprint
from omabox.box.keeper import shaders
from omabox.box.options.spec import Spec
from omabox.errors import DesktopFailed, OmaboxError, RendererFailed, TimedOut
from omabox.link.calls import answer, begin, call, outcome
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import MAX_PAYLOAD, Kind
from omabox.net import allow_list
from omabox.net.gateway import Gateway
from omabox.runtimes.instance import Instance
from omabox.runtimes.renderers import Ladder, Rung
from omabox.system.deadlines import naming_the_factor, stretched

# For a link that can be lost unnoticed, in seconds. The keeper renews the lease at this interval and gives up if
# a renewal times out. The server exits once its lease has run out.
RENEWAL_INTERVAL, RENEWAL_TIMEOUT, LEASE_LENGTH = 10.0, stretched(40.0), stretched(90.0)
# A box asks only for connections, and such a request fits in one frame. So allow no message of several frames.
LARGEST_CALL = 0


async def _keep_renewing_lease(link: Link) -> None:
    try:
        while True:
            await asyncio.sleep(RENEWAL_INTERVAL)
            await asyncio.wait_for(call(link, Renew(LEASE_LENGTH)), RENEWAL_TIMEOUT)
    except (TimeoutError, OmaboxError, ChannelClosed):
        link.end(naming_the_factor(f"the link to it was lost: it has not answered for {RENEWAL_TIMEOUT:g}s"))


class Boot:
    """Starts a box's session. The instance `first` is already running, with the first renderer in `ladder`."""

    link: Link

    def __init__(
        self,
        spec: Spec,
        blueprint: Blueprint,
        ladder: Ladder,
        first: Instance,
        start: Callable[[Rung], Instance],
        log: Path,
        notify: Callable[[str], None],
    ) -> None:
        self._spec, self._blueprint, self._ladder = spec, blueprint, ladder
        self._instance, self._start, self._log = first, start, log
        self._notify = notify
        self.gateway: Gateway | None = None
        self._how_it_stopped: str | None = None

    def connect(self) -> None:
        self.link = Link(
            self._instance.read_fd,
            self._instance.write_fd,
            self._serve,
            first_channel=1,
            preamble=self._instance.preamble,
            largest_call=LARGEST_CALL,
        )
        self._instance.supervise()
        self._how_it_stopped = None

    async def run(self) -> tuple[Rung, str, list[str]]:
        """Try each renderer in turn. Return the one that works, why it is in use, and notes for the caller."""
        rung, *later = self._ladder.rungs
        self.gateway = Gateway(self._spec.net, self._spec.allow, self._spec.deny, self._spec.publish)
        while True:
            try:
                notes = await self._start_session()
            except (OmaboxError, ChannelClosed) as error:
                if not later or isinstance(error, DesktopFailed):
                    raise
                cause = self.cause(error)
                print(f"{rung} failed: {cause}", file=sys.stderr, flush=True)
                self._ladder.failed(rung, cause.problem, is_to_blame=isinstance(cause, RendererFailed))
                self._notify(f"{rung} failed: {cause.problem}; trying {later[0]}")
                self.stop()
                rung = later.pop(0)
                self._instance = self._start(rung)
                self.connect()
            else:
                self._blueprint.desktop.files.clear()
                self.gateway.open(self.link)
                return rung, self._ladder.worked(rung), [*self._blueprint.notes, *notes]

    async def _start_session(self) -> list[str]:
        spec, blueprint = self._spec, self._blueprint
        key = f"{self._instance.shader_key}-{blueprint.desktop.name}"
        start = Start(
            desktop=blueprint.desktop,
            hyprland=self._instance.hyprland,
            screens=blueprint.screens,
            layout=spec.layout,
            env=blueprint.env,
            shell=not spec.no_shell,
            xwayland=spec.xwayland,
            systemd=spec.systemd,
            interactive=spec.interactive,
            isolated_ports=allow_list.ports_of(spec.allow) if spec.net == "isolated" else None,
            shares_network=self._instance.is_leased and spec.net == "host",
            from_save=bool(spec.from_save),
            shaders=shaders.load(key),
            fake=spec.fake,
            has_image=spec.runtime != runtimes.DEFAULT,
        )
        try:
            async with asyncio.timeout(START_DEADLINE + stretched(5.0)):
                if self._instance.is_leased:
                    await call(self.link, Renew(LEASE_LENGTH))
                    self._renewing = asyncio.ensure_future(_keep_renewing_lease(self.link))
                notes = await self._send(start)
                # None of the caller's code has run yet, so these shaders are Hyprland's own and are safe to share.
                if not start.shaders and not (spec.plugin or spec.no_shell or spec.from_save):
                    shaders.store(key, await call(self.link, ReadShaders()))
        except TimeoutError:
            problem = f"the box did not start in {START_DEADLINE:g}s"
            raise TimedOut(problem, hint=naming_the_factor("see `omabox doctor`"), detail=self._log_tail()) from None
        if self._instance.is_leased:
            from omabox.box.keeper.copies import copy_in

            await copy_in(self.link, blueprint.mounts)
        return notes

    async def _send(self, start: Start) -> list[str]:
        with await begin(self.link, start) as channel:
            if self._spec.from_save:
                # If the server refuses the save part way, its answer says why.
                with saves.reading(self._spec.from_save) as (_, file), contextlib.suppress(ChannelClosed):
                    while piece := await asyncio.to_thread(file.read, MAX_PAYLOAD):
                        await channel.send(Kind.DATA, piece)
                    await channel.send(Kind.END)
            return await outcome(channel, start)

    def stop(self) -> str:
        self.link.end()
        self._how_it_stopped = self._how_it_stopped or self._instance.stop()
        return self._how_it_stopped

    def cause(self, error: BaseException | None) -> OmaboxError:
        """Return why the box ended, given the error that ended the call to it."""
        if isinstance(error, OmaboxError):
            return error
        if error and not isinstance(error, ChannelClosed):
            return OmaboxError(f"its keeper failed: {error}", hint="see `omabox doctor`")
        stopped = self.stop()
        return OmaboxError(self.link.ended.result() or stopped, hint="see `omabox doctor`", detail=self._log_tail())

    def _log_tail(self) -> str:
        log = self._log.read_bytes()[-4096:].decode(errors="replace")
        return "\n".join(f"  {line}" for line in log.splitlines()[-12:])

    async def _serve(self, channel: Channel) -> None:
        if self.gateway:
            await answer(channel, self.gateway.egress.perform)

"""The announcer's process. It tells the person, follows the request, and takes all back once that is answered."""

import asyncio
import contextlib
import os
import signal
import socket
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import msgspec

from omabox import guard
from omabox.announcer import away
from omabox.announcer.desktop import DesktopNotification
from omabox.announcer.subjects import HandoverRequest, HeldCommand, Subject, Wording
from omabox.api import people
from omabox.api.announcing import NO_COMMAND, SOCKET, Announcement, Delivery
from omabox.bar import feed
from omabox.box import registry
from omabox.box.options import settings
from omabox.errors import OmaboxError, explained
from omabox.guard.display import real_environment
from omabox.host.caller import GUARD_MARKER, PID_VARIABLES, SESSION_VARIABLES
from omabox.host.detach import Starter
from omabox.system.deadlines import stretched
from omabox.system.descriptors import opened_folder, socket_address

# The person has answered already, so the agent has nothing to be warned of.
ALREADY_ANSWERED = Delivery(True)


def _take_persons_environment(announcement: Announcement) -> None:
    """Drop what this process inherited from an agent's shell, since from here on it acts for the person."""
    env = dict(real_environment()) | announcement.desktop
    for name in (*SESSION_VARIABLES, *PID_VARIABLES, GUARD_MARKER):
        env.pop(name, None)

    def is_trusted(entry: str) -> bool:
        places = (Path(entry), Path(os.path.realpath(entry)))
        is_agents = any(place.is_relative_to(folder) for place in places for folder in announcement.agent_folders)
        return os.path.isabs(entry) and not is_agents

    env["PATH"] = ":".join(filter(is_trusted, env.get("PATH", "").split(":"))) or os.defpath
    os.environ.clear()
    os.environ.update(env)


def _reply(caller: socket.socket, delivery: Delivery) -> None:
    with contextlib.suppress(OSError):
        caller.sendall(msgspec.json.encode(delivery) + b"\n")


class Announcer:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._notification = DesktopNotification(lambda: self._start(self._act_on_click()))
        self._link = away.Link(subject)
        self._changed = asyncio.Event()
        self._is_ending = False
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, announcement: Announcement, caller: socket.socket) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._end)
        with contextlib.ExitStack() as cleanup:
            try:
                if announcement.box:
                    listener = cleanup.enter_context(self._listen_for_repeats(announcement.box))
                    self._start(self._accept_repeats(listener))
                self._start(self._announce(announcement, caller))
                self._follow_changes()
                await self._withdraw_when_answered()
            finally:
                for task in self._tasks:
                    task.cancel()
                await asyncio.gather(*self._tasks, return_exceptions=True)
                # The listener closes only after this, so that a next announcer's notification is not taken for ours.
                await self._notification.withdraw()
        asyncio.get_running_loop().remove_signal_handler(signal.SIGTERM)
        await self._link.close()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _end(self) -> None:
        self._is_ending = True
        self._changed.set()

    def _follow_changes(self) -> None:
        loop = asyncio.get_running_loop()
        never_hung_up, _ = os.pipe()

        def follow() -> None:
            try:
                for _ in feed.follow(never_hung_up):
                    loop.call_soon_threadsafe(self._changed.set)
            finally:
                loop.call_soon_threadsafe(self._end)

        threading.Thread(target=follow, daemon=True).start()

    async def _withdraw_when_answered(self) -> None:
        while True:
            await self._changed.wait()
            self._changed.clear()
            state = self._subject.state()
            if state == "over" or self._is_ending:
                return
            if state == "attended":
                await self._notification.withdraw()

    def _listen_for_repeats(self, box: str) -> socket.socket:
        listener = socket.socket(socket.AF_UNIX)
        with opened_folder(registry.boxes_folder() / box) as folder:
            address = Path(socket_address(folder, SOCKET))
            address.unlink(missing_ok=True)
            listener.bind(str(address))
        listener.listen()
        listener.setblocking(False)
        return listener

    async def _accept_repeats(self, listener: socket.socket) -> None:
        while True:
            caller, _ = await asyncio.get_running_loop().sock_accept(listener)
            caller.settimeout(stretched(5.0))
            with caller, contextlib.suppress(OSError, msgspec.DecodeError):
                with caller.makefile("rb") as reader:
                    announcement = msgspec.json.decode(reader.readline(), type=Announcement)
                await self._announce(announcement, caller, is_repeat=True)

    async def _announce(self, announcement: Announcement, caller: socket.socket, *, is_repeat: bool = False) -> None:
        with caller:
            try:
                _reply(caller, await self._tell(announcement))
            except asyncio.CancelledError:
                # A repeat may be a new request, whose caller starts the next announcer when it gets no reply.
                if not is_repeat and self._subject.state() != "waiting":
                    _reply(caller, ALREADY_ANSWERED)
                raise
            finally:
                self._changed.set()

    async def _tell(self, announcement: Announcement) -> Delivery:
        if self._subject.state() != "waiting":
            return ALREADY_ANSWERED
        wording = self._subject.wording()
        on_desktop, by_command = await asyncio.gather(
            self._tell_on_desktop(announcement, wording), self._tell_by_command(announcement, wording)
        )
        problems = on_desktop.problems + by_command.problems
        if not on_desktop.reached_someone and not by_command.reached_someone:
            return Delivery(False, problems)
        # One way is enough, but a command that is set should work.
        return Delivery(True, [problem for problem in by_command.problems if problem != NO_COMMAND])

    async def _tell_on_desktop(self, announcement: Announcement, wording: Wording) -> Delivery:
        try:
            # Shielded, since a notification that is sent but whose id is never heard could not be withdrawn.
            await asyncio.shield(self._notification.show(announcement.bus, wording))
        except OmaboxError as error:
            return Delivery(False, [error.problem])
        return Delivery(True)

    async def _tell_by_command(self, announcement: Announcement, wording: Wording) -> Delivery:
        problems, link = [], ""
        try:
            chosen = settings.notifying()
            if not chosen.notify_command:
                return Delivery(False, [NO_COMMAND])
            try:
                link = await self._link.url(chosen)
            except OmaboxError as error:
                problems.append(f"notify_command got no link, since {error.problem}")
            await away.run_command(chosen.notify_command, chosen.notify_timeout, wording, announcement.box, link)
        except (OmaboxError, OSError) as error:
            return Delivery(False, [*problems, explained(error).problem])
        return Delivery(True, problems)

    async def _act_on_click(self) -> None:
        try:
            if self._subject.state() != "over":
                await asyncio.to_thread(self._subject.clicked)
        except (OmaboxError, OSError) as error:
            await asyncio.to_thread(people.notify_user, "omabox", str(explained(error)))


def _subject_of(announcement: Announcement) -> Subject | None:
    if announcement.box:
        return HandoverRequest(announcement.box)
    return next((HeldCommand(entry) for entry in guard.approvals() if entry.id == announcement.held), None)


def main() -> None:
    starter = Starter(Announcement)
    announcement = starter.request
    # The caller's connection is on stdin. Move it, so that no child inherits it or anything opened in its place.
    caller = starter.socket.dup()
    os.dup2(os.open(os.devnull, os.O_RDONLY), starter.socket.detach())
    try:
        _take_persons_environment(announcement)
        if subject := _subject_of(announcement):
            asyncio.new_event_loop().run_until_complete(Announcer(subject).run(announcement, caller))
        else:
            _reply(caller, ALREADY_ANSWERED)
    except Exception as error:
        _reply(caller, Delivery(False, [explained(error).problem]))

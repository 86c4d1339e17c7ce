"""Hyprland's two sockets: one for requests, one for events."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from omabox.errors import BoxDied, OmaboxError, TimedOut, UsageError
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.system.hyprland_replies import Query

T = TypeVar("T")

ANSWER_DEADLINE = stretched(15.0)
# If a request does not fit in the socket's buffer, Hyprland acts on its first part alone.
MAX_REQUEST_SIZE = 128 * 1024
LUA_RESULT = "omabox-result:"


def unresponsive() -> TimedOut:
    hint = "see `omabox log`, or end the box with `omabox down`"
    return TimedOut(f"Hyprland did not answer in {ANSWER_DEADLINE:g}s", hint=naming_the_factor(hint))


def unreachable(cause: object) -> BoxDied:
    return BoxDied(f"lost the connection to Hyprland: {cause}", hint="see `omabox ls` and `omabox log`")


class Ipc:
    def __init__(self, folder: Path) -> None:
        self.signature = folder.name
        self._folder = folder
        self.next_event = asyncio.Event()
        # Each is called with the name and the data of every event.
        self.listeners: list[Callable[[str, str], None]] = []

    async def listen(self) -> None:
        reader, self._writer = await asyncio.open_unix_connection(self._folder / ".socket2.sock", limit=2**24)
        self._listening = asyncio.create_task(self._read_events(reader))

    async def _read_events(self, reader: asyncio.StreamReader) -> None:
        while line := await reader.readline():
            event, _, data = line.decode(errors="replace").removesuffix("\n").partition(">>")
            for listener in self.listeners:
                listener(event, data)
            self.wake()

    def wake(self) -> None:
        """Make every waiting `until` run its probe again."""
        self.next_event.set()
        self.next_event = asyncio.Event()

    async def until(self, probe: Callable[[], Awaitable[T | None]]) -> T:
        """Return the first result of `probe` that is not None. It runs again after each event, with no timeout."""
        while True:
            event = self.next_event
            if (found := await probe()) is not None:
                return found
            await event.wait()

    async def request(self, command: str, flags: str = "") -> str:
        return await self.send(f"{flags}/{command}")

    async def send(self, message: str) -> str:
        if len(message.encode()) > MAX_REQUEST_SIZE:
            problem = f"the command is over Hyprland's limit of {MAX_REQUEST_SIZE >> 10} KiB"
            raise UsageError(problem, hint="put long Lua in a file, and have Hyprland `dofile` it")
        loop = asyncio.get_running_loop()
        reply = bytearray()
        try:
            async with asyncio.timeout(ANSWER_DEADLINE):
                with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as connection:
                    await loop.sock_connect(connection, str(self._folder / ".socket.sock"))
                    await loop.sock_sendall(connection, message.encode())
                    # Hyprland would wait for more after a request that fills its 1023-byte reads.
                    connection.shutdown(socket.SHUT_WR)
                    while chunk := await loop.sock_recv(connection, 65536):
                        reply += chunk
        except TimeoutError:
            raise unresponsive() from None
        except OSError as error:
            raise unreachable(error.strerror) from None
        return reply.decode(errors="replace")

    async def query(self, query: Query[T]) -> T:
        value: T = (await self.query_together(query))[0]
        return value

    async def query_together(self, *queries: Query[Any]) -> list[Any]:
        """Return the answers as of one moment. Hyprland may draw a frame between any two separate requests."""
        if not (replies := await self.send("[[BATCH]]" + ";".join(f"j/{query.command}" for query in queries))):
            raise unreachable(f"it did not answer `{queries[0].command}`")
        values = []
        for query in queries:
            value, replies = query.decode_first(replies)
            values.append(value)
        return values

    async def command(self, command: str) -> None:
        reply = (await self.request(command)).strip()
        if reply != "ok":
            raise OmaboxError(f"Hyprland refused `{command}`: {reply or 'no answer'}", hint="see `omabox log`")

    async def evaluate(self, function_body: str) -> str:
        """Run Lua code, and return the text that it returns."""
        # Hyprland 0.55 has no `repl`, and `eval` answers only with `ok` or an error. So the result comes as an error.
        reply = await self.request(f'eval error("{LUA_RESULT}" .. (function() {function_body} end)(), 0)')
        if not reply.startswith(f"error: {LUA_RESULT}"):
            raise OmaboxError(
                f"omabox's Lua failed in Hyprland: {reply.strip() or 'no answer'}",
                hint="upgrade omabox, which may be older than this Hyprland",
            )
        return reply.partition(LUA_RESULT)[2]

    async def batch(self, commands: list[str]) -> None:
        """Run several commands in one request. None may contain a semicolon."""
        replies = (await self.send("[[BATCH]]" + ";".join(f"/{command}" for command in commands))).split()
        if any(reply != "ok" for reply in replies):
            raise OmaboxError(f"Hyprland refused a change: {' '.join(replies)}", hint="see `omabox log`")

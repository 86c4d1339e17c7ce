"""Reaching a person who is away: the user's notify_command, and the link that it carries."""

import asyncio
import contextlib
import errno
import ipaddress
import os
import signal
import socket
import subprocess

from omabox.actions.values import parse_duration
from omabox.announcer.subjects import Page, Subject, Wording
from omabox.box.options.notify_settings import NotifySettings, listen_addresses
from omabox.errors import OmaboxError, describe_exit
from omabox.net import http_listener, public_url


def _listen(settings: NotifySettings) -> socket.socket:
    """Listen on the first free port of notify_listen. Each request has a port to itself."""
    host, ports = listen_addresses(settings.notify_listen or "")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise OmaboxError("notify_listen is not an address that can be listened on here", hint="") from None
    raise OmaboxError("every port of notify_listen is in use; each waiting request needs one", hint="")


def _address_of(listener: socket.socket, settings: NotifySettings) -> str:
    """Return the start of a link to the listener, or raise if the settings would give one that leads elsewhere."""
    host, port = listener.getsockname()[:2]
    if not settings.notify_url:
        if ipaddress.ip_address(host).is_unspecified:
            raise OmaboxError("notify_listen names every address, so notify_url must say which to use", hint="")
        return http_listener.url_of(listener, [])
    _, ports = listen_addresses(settings.notify_listen or "")
    has_fixed_port = len(ports) == 1 and ports[0] != 0
    if not has_fixed_port and public_url.PORT not in settings.notify_url:
        raise OmaboxError("notify_url needs {port} in it, unless notify_listen names exactly one port", hint="")
    return public_url.filled_in(settings.notify_url, port)


class Link:
    """A request's own link. It is made on first use, and is written nowhere."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._page: Page | None = None
        self._url = ""

    async def url(self, settings: NotifySettings) -> str:
        if not self._page:
            with contextlib.ExitStack() as unless_served:
                listener = unless_served.enter_context(_listen(settings))
                address = _address_of(listener, settings)
                hosts = [listener.getsockname()[0]]
                if settings.notify_url:
                    hosts.append(public_url.host_of(settings.notify_url))
                self._page = await self._subject.serve(listener, hosts)
                unless_served.pop_all()
            self._url = f"{address}/{self._page.token}"
        return self._url

    async def close(self) -> None:
        if self._page:
            await self._page.close()


async def run_command(command: str, timeout: str, wording: Wording, box: str, link: str) -> None:
    """Run notify_command, and raise if it fails. Its output may hold the link, so that is thrown away."""
    told = {"KIND": wording.kind, "TITLE": wording.title, "REASON": wording.reason, "BOX": box, "LINK": link}
    variables = {f"OMABOX_NOTIFY_{name}": value for name, value in told.items()}
    # Any user can read a command line, and the command may name a secret topic or hook.
    process = await asyncio.create_subprocess_shell(
        'eval "$OMABOX_NOTIFY_COMMAND"',
        env=os.environ | variables | {"OMABOX_NOTIFY_COMMAND": command},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        status = await asyncio.wait_for(process.wait(), parse_duration(timeout))
    except TimeoutError:
        raise OmaboxError(f"notify_command did not end in {timeout}", hint="") from None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if status:
        raise OmaboxError(f"notify_command {describe_exit(status)}", hint="")

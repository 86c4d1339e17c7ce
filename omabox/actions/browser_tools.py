"""Letting other tools use the box's Chromium, and moving its logins in and out."""

from typing import Annotated

from msgspec import Struct

from omabox.actions import storage_state
from omabox.actions.base import PROMPT_DEADLINE, Action, Done, Effect, Handwritten, Names
from omabox.actions.fields import Described, Option
from omabox.actions.meanings import SECRET, SecretName, TimeoutOption
from omabox.actions.network import Port
from omabox.actions.reports import TextResult
from omabox.errors import UsageError
from omabox.system.deadlines import stretched

# Chromium closes its pipe, and so exits, if it is sent a message of 100 MiB.
LARGEST_CDP_MESSAGE = 64 * 1024 * 1024
# The browser may have to start first.
BROWSER_DEADLINE = PROMPT_DEADLINE + stretched(60.0)
STATE_TIMEOUT = 60.0
STATE_SECRET = "BROWSER_STATE"


class CdpAddress(TextResult):
    # It holds the token. None once the address is off.
    url: str | None

    def __str__(self) -> str:
        return self.url or ""


class BrowserCdp(Action[CdpAddress]):
    """Get an address for Playwright and other CDP clients. It is its own password."""

    names = Names(cli="browser cdp", python="browser.cdp", mcp="browser cdp")
    effect = Effect.CONTROL

    port: Annotated[Port | None, Option("A port of the host's loopback. Default: a free one.")] = None
    off: Annotated[bool, Option("Disconnect every client, and end the address.")] = False

    def check(self) -> None:
        if self.off and self.port:
            raise UsageError("an address that is off has no port", hint="give only one of --off and --port")

    def deadline(self) -> float:
        return BROWSER_DEADLINE

    def for_trace(self, result: CdpAddress) -> object:
        return Done()


class CdpConnection(Action[Done]):
    """Serve one CDP client. STARTED says that the browser is ready, and then each DATA is one message."""

    effect = Effect.INTERNAL

    def is_input(self) -> bool:
        return True

    def deadline(self) -> None:
        return None


class MovedState(Struct):
    """How much of a login was saved or loaded. It holds no values."""

    cookies: int
    # The origins that have local storage.
    origins: int
    left_out: list[str]


class SavedState(MovedState):
    # The text of the storage-state file.
    state: str

    def without_values(self) -> MovedState:
        return MovedState(self.cookies, self.origins, self.left_out)


class BrowserSaveState(Action[SavedState]):
    """Save the browser's cookies and local storage, in Playwright's storage-state format. They are a secret."""

    names = Names(
        cli=Handwritten("browser state save"), python=Handwritten("browser.save_state"), mcp="browser save_state"
    )
    effect = Effect.READ

    timeout: TimeoutOption = STATE_TIMEOUT

    def deadline(self) -> float:
        return BROWSER_DEADLINE + self.timeout

    def for_trace(self, result: SavedState) -> object:
        return result.without_values()

    def secrets_in(self, result: SavedState | None) -> dict[str, str]:
        return storage_state.parse(result.state).secrets() if result else {}


class BrowserLoadState(Action[MovedState]):
    """Load cookies and local storage from Playwright's storage-state format. No site is contacted."""

    names = Names(
        cli=Handwritten("browser state load"), python=Handwritten("browser.load_state"), mcp="browser load_state"
    )
    effect = Effect.INPUT

    state: Annotated[str, SECRET, Described("The text of the storage-state file.")]
    secret: SecretName = STATE_SECRET
    timeout: TimeoutOption = STATE_TIMEOUT

    def __post_init__(self) -> None:
        self.secret = self.secret or STATE_SECRET

    def check(self) -> None:
        storage_state.parse(self.state)

    def deadline(self) -> float:
        return BROWSER_DEADLINE + self.timeout

    def secrets_in(self, result: MovedState | None) -> dict[str, str]:
        return storage_state.parse(self.state).secrets()

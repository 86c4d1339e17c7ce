"""How Chromium is started, and what a save needs of its profile."""

import json
from pathlib import Path

from omabox.actions.network import PROXY_ENV
from omabox.elements.browser.cdp import Connection
from omabox.errors import OmaboxError
from omabox.system import box_paths
from omabox.system.browsers import NO_ACCESSIBILITY_FLAG, find_browser

PROFILE = Path(box_paths.HOME, ".config/omabox-browser")
# Chromium writes cookies up to 30 s late, and session cookies never, so a save carries them in this file.
SAVED_COOKIES = PROFILE / "saved-cookies.json"
# With --enable-aggressive-domstorage-flushing, local storage is written a second after it changes.
STORAGE_DELAY = 1.5

FLAGS = [
    *("--ozone-platform=wayland", "--remote-debugging-pipe", f"--user-data-dir={PROFILE}", "--password-store=basic"),
    *("--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen", "--disable-infobars"),
    *("--hide-crash-restore-bubble", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-smooth-scrolling", "--disable-back-forward-cache", "--disable-prompt-on-repost"),
    *("--enable-aggressive-domstorage-flushing", "--disable-hang-monitor", "--allow-pre-commit-input"),
    # This tells the rest of omabox to leave the browser to CDP. Reading its prompts turns its tree on regardless.
    NO_ACCESSIBILITY_FLAG,
    # Arch's launcher adds the flags of chromium-flags.conf, where Omarchy loads extensions. The last value counts.
    "--load-extension=",
    "--disable-features=Translate,MediaRouter,OptimizationHints,PaintHolding,AutofillServerCommunication,Prerender2,"
    # With this feature on, the tasks that a click queues wait for the next frame.
    "DeferRendererTasksAfterInput",
]
# Pages are read over CDP, but the browser's own prompts only over the accessibility bus.
ENV = {"ACCESSIBILITY_ENABLED": "1"}
# Each of these would put a bubble over the page.
PREFERENCES = {
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False},
    "autofill": {"credit_card_enabled": False, "profile_enabled": False},
    "download_bubble": {"partial_view_enabled": False},
}


def command(path: str, *, has_gpu: bool, isolated: bool, has_namespaces: bool) -> list[str]:
    """Return Chromium's command line. Its stdin must be the CDP socket, which it moves to descriptors 3 and 4."""
    program = find_browser(path)
    preferences = PROFILE / "Default/Preferences"
    if not preferences.exists():
        preferences.parent.mkdir(parents=True, exist_ok=True)
        preferences.write_text(json.dumps(PREFERENCES))
    flags = list(FLAGS)
    if not has_gpu:
        flags += ["--disable-gpu", "--enable-unsafe-swiftshader"]
    if not has_namespaces:
        # Chromium's sandbox needs namespaces, which a container denies. --test-type hides the warning.
        flags += ["--no-sandbox", "--test-type"]
    if isolated:
        flags.append(f"--proxy-server={PROXY_ENV['http_proxy']}")
    return ["sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null', "sh", program, *flags, "about:blank"]


async def store_cookies(cdp: Connection) -> None:
    SAVED_COOKIES.write_text(json.dumps((await cdp.call("", "Storage.getCookies"))["cookies"]))


async def restore_cookies(cdp: Connection) -> None:
    if not SAVED_COOKIES.exists():
        return
    try:
        cookies = [c if c["expires"] > 0 else c | {"expires": None} for c in json.loads(SAVED_COOKIES.read_text())]
    except (ValueError, KeyError, TypeError):
        raise OmaboxError("the saved cookies are damaged", hint=f"remove {SAVED_COOKIES} in the box") from None
    await cdp.call("", "Storage.clearCookies")
    # Set them one by one, since a single cookie that has become invalid would fail the whole call.
    for cookie in cookies:
        cdp.send("", "Storage.setCookies", cookies=[{key: value for key, value in cookie.items() if value is not None}])
    await cdp.call("", "Storage.getCookies")
    SAVED_COOKIES.unlink()

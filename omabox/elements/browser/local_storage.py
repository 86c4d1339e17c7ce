"""Reading and setting each origin's local storage, through an empty page that stands in for the site.

Items cross as JSON inside a string, which keeps the half surrogate pairs that compressed values often hold.
"""

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from omabox.actions.storage_state import Item, Origin
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Connection, Refusal
from omabox.elements.browser.scratch_page import ScratchPage, scratch_page
from omabox.system.deadlines import stretched

WEB_ORIGIN = re.compile(r"https?://[^/?#\s\0]+")

# CDP cannot list the origins that have data, but the settings can. Any file of theirs may ask, and this one is small.
SETTINGS_FILE = "chrome://settings/strings.m.js"
LISTING_DEADLINE = stretched(20.0)
LIST_SITES = """(async () => {
  const cr = await import("chrome://resources/js/cr.js");
  const withStorage = new Promise(resolve => cr.addWebUiListener("onStorageListFetched", resolve));
  await cr.sendWithPromise("getAllSites");
  return (await withStorage).flatMap(group => group.origins);
})()"""

# An item may be named `getItem` or `length`, so these use neither the storage's own properties nor its keys as such.
READ_ITEMS = """(() => {
  const items = [];
  for (let index = 0, name; (name = Storage.prototype.key.call(localStorage, index)) !== null; index++) {
    items.push({name, value: Storage.prototype.getItem.call(localStorage, name)});
  }
  return JSON.stringify(items);
})()"""
WRITE_ITEMS = """(items => {
  for (const {name, value} of items) {
    try {
      Storage.prototype.setItem.call(localStorage, name, value);
    } catch {
      // The storage is full. Reading it back shows which items are missing.
    }
  }
})"""


class Site(Struct, rename="camel"):
    """An origin as the settings list it."""

    origin: str
    # The bytes that it stores. They leave out what has not yet been written to disk.
    usage: float = 0
    is_partitioned: bool = False


async def read_all(browser: Browser, left_out: list[str]) -> list[Origin]:
    """Return every origin that has local storage. What cannot be read is added to `left_out`."""
    found = []
    names = await _known_origins(browser, left_out)
    async with _offline_page(browser.cdp) as page:
        for name in sorted(names):
            try:
                await _become(page, name)
                if items := await _items(page):
                    found.append(Origin(name, items))
                if await page.evaluate("indexedDB.databases().then(found => found.length)"):
                    left_out.append(f"the IndexedDB of {name}")
            except Refusal as error:
                left_out.append(f"the storage of {name} ({error.problem})")
    return found


async def write_all(cdp: Connection, origins: list[Origin]) -> list[str]:
    """Set the items of each origin, and return a description of whatever is not there afterwards."""
    rejected = []
    async with _offline_page(cdp) as page:
        for origin in origins:
            try:
                await _become(page, origin.origin)
                await page.evaluate(f"{WRITE_ITEMS}({json.dumps(msgspec.to_builtins(origin.local_storage))})")
                present = {item.name: item.value for item in await _items(page)}
            except Refusal as error:
                rejected.append(f"the local storage of {origin} ({error.problem})")
                continue
            wanted = {item.name: item.value for item in origin.local_storage}
            missing = [name for name, value in wanted.items() if present.get(name) != value]
            rejected += [f"the item {name[:100]!r} of {origin} (its storage is full)" for name in missing]
    return rejected


@contextlib.asynccontextmanager
async def _offline_page(cdp: Connection) -> AsyncIterator[ScratchPage]:
    async with scratch_page(cdp, hidden=True) as page:
        await page.cut_off_from_network()
        yield page


async def _become(page: ScratchPage, origin: str) -> None:
    """Give the page this origin."""
    if not WEB_ORIGIN.fullmatch(origin.removesuffix("/")):
        raise Refusal("it is not an origin of http or https", hint="")
    if not await page.evaluate(f"URL.canParse({json.dumps(origin)})"):
        raise Refusal("it is not a valid address", hint="")
    await page.stand_in_for(origin)
    if not await page.evaluate(f"origin === new URL({json.dumps(origin)}).origin"):
        raise Refusal("Chromium goes to another origin in its place", hint="")


async def _items(page: ScratchPage) -> list[Item]:
    items = msgspec.convert(json.loads(await page.evaluate(READ_ITEMS)), list[Item])
    return sorted(items, key=lambda item: item.name)


async def _known_origins(browser: Browser, left_out: list[str]) -> set[str]:
    origins = {found[0] for page in browser.pages if (found := WEB_ORIGIN.match(page.url))}
    try:
        # In a hidden page, the settings crash the browser.
        async with asyncio.timeout(LISTING_DEADLINE), scratch_page(browser.cdp, hidden=False) as page:
            await page.go_to(SETTINGS_FILE)
            sites = msgspec.convert(await page.evaluate(LIST_SITES), list[Site])
    except (Refusal, TimeoutError, msgspec.ValidationError):
        left_out.append("the local storage of any site with no open tab, since this Chromium did not list its sites")
        return origins
    for site in sites:
        name = site.origin.removesuffix("/")
        if WEB_ORIGIN.fullmatch(name) and not site.is_partitioned:
            origins.add(name)
        elif site.is_partitioned and site.usage:
            left_out.append(f"the storage that {name} has in another site's frames")
        elif site.usage:
            left_out.append(f"the storage of {site.origin}")
    return origins

"""Reading and setting the browser's cookies, in the terms of a storage state."""

import asyncio
import time
from collections.abc import Hashable

import msgspec

from omabox.actions.storage_state import Cookie
from omabox.elements.browser.cdp import Connection, Params


async def read(cdp: Connection) -> list[Cookie]:
    return [_from_cdp(found) for found in (await cdp.call("", "Storage.getCookies"))["cookies"]]


async def write(cdp: Connection, cookies: list[Cookie]) -> list[Cookie]:
    """Set the cookies, and return those that the browser does not have afterwards."""
    # Set them one by one, since a single invalid cookie would fail the whole call.
    replies = [cdp.send("", "Storage.setCookies", cookies=[_to_cdp(cookie)]) for cookie in cookies]
    errors = await asyncio.gather(*replies, return_exceptions=True)
    present = {_essence(cookie) for cookie in await read(cdp)}
    return [
        cookie
        for cookie, error in zip(cookies, errors, strict=True)
        if isinstance(error, Exception) or _essence(cookie) not in present
    ]


def has_expired(cookie: Cookie) -> bool:
    return 0 < cookie.expires <= time.time()


def _essence(cookie: Cookie) -> Hashable:
    """Return what must be the same when a cookie is read back. Chromium may change its expiry and partition."""
    is_partitioned = bool(cookie.partition_key)
    return cookie.name, cookie.value, cookie.domain.lower(), cookie.path, cookie.http_only, is_partitioned


def _from_cdp(found: Params) -> Cookie:
    partition = found.pop("partitionKey", None)
    cookie = msgspec.convert(found, Cookie)
    if partition:
        cookie.partition_key = partition["topLevelSite"]
        cookie.has_cross_site_ancestor = partition["hasCrossSiteAncestor"]
    return cookie


def _to_cdp(cookie: Cookie) -> Params:
    params: Params = {
        "name": cookie.name,
        "value": cookie.value,
        "domain": cookie.domain,
        "path": cookie.path,
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": cookie.same_site,
    }
    if cookie.expires > 0:
        params["expires"] = cookie.expires
    if cookie.partition_key:
        # Playwright takes it to be true if the file does not say.
        is_cross_site = cookie.has_cross_site_ancestor is not False
        params["partitionKey"] = {"topLevelSite": cookie.partition_key, "hasCrossSiteAncestor": is_cross_site}
    return params

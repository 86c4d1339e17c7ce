"""The box's keyring."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from omabox.actions.base import Done
from omabox.actions.services import GetSecret, SecretInfo, Secrets, SetSecret
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.registry import handler
from omabox.session.session import Session
from omabox.system import box_paths

if TYPE_CHECKING:
    from secretstorage.collection import Collection

T = TypeVar("T")


def _with_keyring(work: Callable[["Collection"], T]) -> T:
    # These take long to load and much memory, and most boxes never need them.
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import DBusErrorResponse
    from secretstorage.collection import Collection
    from secretstorage.exceptions import SecretStorageException

    try:
        with open_dbus_connection(box_paths.BUS_ADDRESS) as connection:
            return work(Collection(connection))
    except (SecretStorageException, DBusErrorResponse) as error:
        raise OmaboxError(f"the keyring refused: {error}", hint="see `omabox log keyring`") from None


def _format_attributes(attributes: dict[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in attributes.items())


@handler
async def set_secret(session: Session, action: SetSecret) -> Done:
    def store(keyring: "Collection") -> None:
        keyring.create_item(
            action.label or _format_attributes(action.attributes), action.attributes, action.value, replace=True
        )

    await asyncio.to_thread(_with_keyring, store)
    return Done()


@handler
async def get_secret(session: Session, action: GetSecret) -> bytes:
    def look_up(keyring: "Collection") -> bytes:
        found = list(keyring.search_items(action.attributes))
        if not found:
            raise OmaboxError(f"no secret has {_format_attributes(action.attributes)}", hint="see `omabox secret list`")
        if len(found) > 1:
            listing = "\n".join(f"  {_format_attributes(item.get_attributes())}" for item in found)
            raise UsageError(
                f"{len(found)} secrets have {_format_attributes(action.attributes)}",
                hint="give more attributes",
                detail=listing,
            )
        return found[0].get_secret()

    return await asyncio.to_thread(_with_keyring, look_up)


@handler
async def secrets(session: Session, action: Secrets) -> list[SecretInfo]:
    def describe(keyring: "Collection") -> list[SecretInfo]:
        return [SecretInfo(item.get_label(), item.get_attributes()) for item in keyring.get_all_items()]

    return await asyncio.to_thread(_with_keyring, describe)

"""Giving files to a page."""

import contextlib
import os
import shutil
import tempfile

from omabox.actions.browser import LOAD_DEADLINE, BrowserUpload, Outcome
from omabox.elements.browser import following, input
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen, Page
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.browser import file_dialog
from omabox.session.handlers.browser.page_action import acting_on_page
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.transfers import place_in_box
from omabox.session.session import Session
from omabox.system.box_paths import HOME
from omabox.system.deadlines import naming_the_factor

CLOSED_TO_SCRIPTS = (f"{HOME}/.", "/etc/")


def existing_file(given: str) -> str:
    file = os.fsdecode(place_in_box(given))
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        raise OmaboxError(f"there is no file {given!r}", hint="check the path")
    return file


@redacting_handler
async def upload(session: Session, action: BrowserUpload) -> Outcome:
    files = list(map(existing_file, action.files))
    async with acting_on_page(session, action) as page_action:
        browser, page = page_action.browser, page_action.page

        async def attempt() -> Handle | None:
            """Fill the target if it is a file field. Otherwise have its chooser open, and return it."""
            handle = await page_action.find({"button"})
            following.begin(page)
            facts = await handle.run("facts")
            if facts["kind"] == "file":
                if facts["disabled"]:
                    raise handle.obstacle({"problem": "disabled"})
                await _give(await handle.related("control"), files, takes_several=facts["multiple"])
                return None
            if not await file_dialog.window_for(session, page):
                await input.click(browser, handle)
                if not await browser.until(lambda: page.chooser, following.GRACE):
                    hint = "name the page's file field or button"
                    raise OmaboxError(f"{handle.what} was clicked, and asked for no file", hint=naming_the_factor(hint))
            return handle

        if opener := await page_action.retry(attempt):
            await answer_chooser(session, page, files, opener.what)
        await file_dialog.cancel_any(session, page)
        # The chooser has been answered, and the files are effect enough.
        page.unreported.chooser = False
        page.activity.watched = []
        return await page_action.outcome(max(action.timeout, LOAD_DEADLINE))


async def answer_chooser(session: Session, page: Page, files: list[str], what: str) -> None:
    """Give files to the chooser that the page has opened, and leave no dialog behind."""
    chooser = page.chooser
    window = await file_dialog.window_for(session, page)
    try:
        if chooser and chooser.field and (frame := page.frames.get(chooser.frame)):
            await _give(await Handle.of(page, frame, chooser.field, what), files, takes_several=chooser.takes_several)
        elif not window:
            raise OmaboxError(f"{what} asked for a file, but no dialog opened", hint="see `omabox log browser`")
        elif len(files) > 1:
            raise UsageError(f"{what} opens a script's file picker, which omabox gives one file", hint="name only one")
        else:
            await file_dialog.choose(session, window, _readable_by_scripts(files[0]))
    finally:
        await file_dialog.cancel_any(session, page)


def _readable_by_scripts(file: str) -> str:
    """Return the file's path, or that of a copy if Chromium lets no script have a file from there."""
    if not file.startswith(CLOSED_TO_SCRIPTS):
        return file
    return shutil.copy(file, tempfile.mkdtemp(prefix="upload-"))


async def _give(field: Handle, files: list[str], *, takes_several: bool) -> None:
    if len(files) > 1 and not takes_several:
        raise UsageError(f"{field.what} takes one file", hint="name only one")
    with contextlib.suppress(DialogOpen):
        if field.page.chooser:
            await field.run("ignoreCancel")
        await field.page.call("DOM.setFileInputFiles", field.frame.session, files=files, objectId=field.object_id)

"""Answering a page's dialogs, and Chromium's own prompts."""

import os
import re

from omabox.actions.browser import BrowserDialog, Dialog, Download, Outcome
from omabox.actions.elements import quoted
from omabox.elements.browser import following, printing
from omabox.elements.browser.browser import DOWNLOADS
from omabox.elements.browser.own_prompts import Prompt
from omabox.elements.browser.page import Unreported
from omabox.elements.retries import comes_true
from omabox.elements.targets import normalize_name
from omabox.elements.widgets.atspi import Accessible, State
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.browser import file_dialog, uploads
from omabox.session.handlers.browser.page_action import PageAction, acting_on_page
from omabox.session.handlers.browser.prompts import ANSWER_TIMEOUT, LoginAsked
from omabox.session.handlers.input.keyboard import press_combos
from omabox.session.handlers.registry import redacting_handler, treat_as_password
from omabox.session.handlers.transfers import place_in_box
from omabox.session.handlers.windows.windows import bring_forward
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor

MAX_NAME_LENGTH = 80


@redacting_handler
async def answer_dialog(session: Session, action: BrowserDialog) -> Outcome:
    pages = session.by_name.open_browser().pages
    if waiting := [page for page in pages if page.dialog and action.tab in (None, page.number)]:
        action.tab = waiting[-1].number
    async with acting_on_page(session, action) as page_action:
        dialog = await page_action.prompts.current(page_action.page)
        if not dialog:
            hint = "see `omabox browser snapshot`; a page's own pop-up is clicked like anything else"
            raise OmaboxError("no dialog is open", hint=hint)
        if dialog.kind == "login" and action.answer == "accept":
            if action.text is None:
                raise UsageError("a login needs a password", hint=dialog.hint)
            treat_as_password(session, action)
            return await log_in(session, page_action, action.user, action.text)
        if dialog.kind == "print":
            await _answer_print(session, page_action, action)
        elif dialog.kind == "file":
            await _answer_file_dialog(session, page_action, action)
        elif dialog.kind == "certificate":
            await _answer_certificate_warning(page_action, action)
        elif page_action.page.dialog:
            await _answer_page(page_action, action, dialog)
        elif prompt := await page_action.prompts.drawn():
            label = _button_named(prompt, action.text) if action.text and prompt.dialog.buttons else None
            await page_action.prompts.press(prompt, accept=action.answer == "accept", label=label)
        return await page_action.outcome(action.timeout)


def _button_named(prompt: Prompt, name: str) -> str:
    for label in prompt.buttons:
        if normalize_name(label) == normalize_name(name):
            return label
    hint = f"choose from {', '.join(map(quoted, prompt.buttons))}"
    raise UsageError(f"the {prompt.dialog.kind} dialog has no button {quoted(name)}", hint=hint)


async def _await_navigation(page_action: PageAction) -> bool:
    page = page_action.page
    return await page_action.browser.until(
        lambda: page.activity.loading or page.unreported.navigated or page.closed, following.GRACE
    )


async def _answer_page(page_action: PageAction, action: BrowserDialog, dialog: Dialog) -> None:
    page = page_action.page
    text = {} if action.text is None else {"promptText": action.text}
    await page.send("Page.handleJavaScriptDialog", accept=action.answer == "accept", **text)
    await page_action.browser.until(lambda: page.dialog is not dialog, following.GRACE)
    if dialog.kind == "beforeunload" and action.answer == "accept":
        await _await_navigation(page_action)


async def _answer_certificate_warning(page_action: PageAction, action: BrowserDialog) -> None:
    choice = "proceed" if action.answer == "accept" else "dontProceed"
    page = page_action.page
    page.unreported = Unreported()
    await page.call("Runtime.evaluate", expression=f"certificateErrorPageController.{choice}()")
    if not await _await_navigation(page_action):
        raise OmaboxError("Chromium allows no way past this certificate warning", hint="see `omabox browser text`")


async def log_in(session: Session, page_action: PageAction, user: str | None, password: str) -> Outcome:
    """Type a login into Chromium's prompt. With no `user`, the password is written as USER:PASSWORD."""
    if user is None and ":" in password:
        user, _, password = password.partition(":")
        session.by_name.redactor.keep(password)
    if user is None or not (user + password).isprintable():
        raise UsageError("a login needs a user name and a password, each on one line", hint="add --user NAME")
    prompt = await page_action.prompts.drawn()
    if not (prompt and prompt.user_field and prompt.password_field):
        raise OmaboxError("Chromium's login prompt cannot be read", hint="install at-spi2-core, or use `omabox keys`")
    scene, page = await session.compositor.scene(), page_action.page
    windows = [window for window in scene.windows if window.pid == session.by_name.browser_pid]
    window = await bring_forward(session.compositor, max(windows, key=lambda each: each.active))

    async def fill(field: Accessible, text: str) -> None:
        async def has_focus() -> bool:
            await field.call("Component.GrabFocus")
            return State.FOCUSED in await field.state()

        async def is_filled() -> bool:
            return bool(await field.get("Text.CharacterCount") == len(text))

        if not await comes_true(has_focus, ANSWER_TIMEOUT):
            raise OmaboxError(
                "Chromium's login prompt does not take the focus", hint=naming_the_factor("look with `omabox shot`")
            )
        await press_combos(session.compositor, "ctrl+a", "BackSpace")
        if text:
            await file_dialog.type_into(session, window, text)
        if not await comes_true(is_filled, ANSWER_TIMEOUT):
            raise OmaboxError(
                "Chromium's login prompt did not take the text", hint=naming_the_factor("look with `omabox shot`")
            )

    await fill(prompt.user_field, user)
    await fill(prompt.password_field, password)
    following.begin(page)
    page.unreported = Unreported()
    # Otherwise the login is for one of the page's own requests, and no navigation follows.
    is_for_page = page.load_error is not None
    await page_action.prompts.press(prompt, accept=True)
    if is_for_page:
        await _await_navigation(page_action)
    try:
        outcome = await page_action.outcome(page_action.action.timeout)
    except LoginAsked as error:
        raise LoginAsked(f"{page.url[:500]} refused the login, and asks again", hint=error.hint) from None
    if outcome.dialog and outcome.dialog.kind == "login":
        raise LoginAsked("the server refused the login, and asks again", hint=outcome.dialog.hint)
    return outcome


async def _answer_file_dialog(session: Session, page_action: PageAction, action: BrowserDialog) -> None:
    page = page_action.page
    if not (window := await file_dialog.window_for(session, page)):
        return
    if action.answer == "dismiss":
        await file_dialog.cancel(session, window)
    elif page.chooser and page.chooser.field:
        if not action.text:
            raise UsageError("the page asks for a file", hint="add its path, or use `omabox browser upload`")
        await uploads.answer_chooser(session, page, [uploads.existing_file(action.text)], "the page")
    else:
        if action.text:
            path = os.path.normpath(os.fsdecode(place_in_box(action.text)))
        elif name := await file_dialog.suggested_name(session, window):
            DOWNLOADS.mkdir(exist_ok=True)
            path = page_action.browser.free_download_path(name)
        else:
            raise UsageError("the file dialog suggests no name", hint="add a path in the box")
        is_new = not os.path.lexists(path)
        await file_dialog.choose(session, window, path)
        if is_new:
            await _await_saved(page_action, path, may_be_empty=True)


async def _await_saved(page_action: PageAction, path: str, *, may_be_empty: bool) -> None:
    """Wait for a file that Chromium writes, and report it as a download. A script's is empty until it is closed."""

    async def is_written() -> bool:
        return os.path.isfile(path) and os.path.getsize(path) > 0

    timeout = following.GRACE if may_be_empty else page_action.action.timeout
    if not await comes_true(is_written, timeout) and not (may_be_empty and os.path.isfile(path)):
        raise OmaboxError(
            f"there is no file {path}, and Chromium has not written one", hint="see `omabox browser console`"
        )
    download = Download(page_action.page.url[:500], path, "done")
    page_action.browser.downloads[path] = download
    page_action.browser.new_downloads.append(download)


async def _answer_print(session: Session, page_action: PageAction, action: BrowserDialog) -> None:
    browser = page_action.browser
    if action.answer == "dismiss" or not browser.printing:
        await printing.cancel(browser)
        return
    title = next(tab.title for tab in await browser.tabs() if tab.id == page_action.page.number)
    name = re.sub(r"[^\w .-]+", "_", title).strip()[:MAX_NAME_LENGTH] or "page"
    path = os.fsdecode(place_in_box(action.text)) if action.text else browser.free_download_path(f"{name}.pdf")
    if not path.lower().endswith(".pdf") or os.path.lexists(path):
        raise UsageError(f"the page cannot be saved as {path!r}", hint="give the path of a new file that ends in .pdf")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    await printing.press_save(browser)
    if not (window := await file_dialog.await_window(session)):
        raise OmaboxError(
            "Chromium did not ask where to save the PDF", hint=naming_the_factor("look with `omabox shot`")
        )
    await file_dialog.choose(session, window, path)
    await _await_saved(page_action, path, may_be_empty=False)
    await browser.until(lambda: not browser.printing, ANSWER_TIMEOUT)

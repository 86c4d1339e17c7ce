"""Buttons, links, tabs, menus and trees."""

import time

from benchmarks.miniwob.page import GaveUp, Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import inside, named, of_role
from omabox import OmaboxError


@solves("click-test")
def click_the_only_button(page: Page) -> None:
    page.click("", role="button")


@solves("click-button", "unicode-test")
def click_a_named_button(page: Page) -> None:
    (name,) = page.instruction('"(.*)"')
    # The page tells "ok" from "Ok", and may show either twice.
    page.click(named(page.elements("button"), name)[0])


def push(page: Page, name: str) -> None:
    """Click a button, or use the keyboard if another button lies on top of it."""
    try:
        page.click(name, timeout=0)
    except OmaboxError:
        page.press("Enter", target=name)


@solves("click-test-2", "click-test-transfer")
def click_one_of_two_buttons(page: Page) -> None:
    (name,) = page.instruction(r"button (\w+)")
    push(page, name)


@solves("click-button-sequence")
def click_two_buttons(page: Page) -> None:
    for name in page.instruction(r"button (\w+), then click button (\w+)"):
        push(page, name)


@solves("button-delay")
def click_two_buttons_with_a_delay(page: Page) -> None:
    first, seconds, second = page.instruction(r"button (\w+), wait (\d+) seconds, then click button (\w+)")
    started = time.monotonic()
    push(page, first)
    # The pause is the task. The second click takes about as long to arrive as the first did.
    time.sleep(max(0, started + int(seconds) - time.monotonic()))
    push(page, second)


@solves("click-dialog")
def close_a_dialog(page: Page) -> None:
    page.click("Close")


@solves("click-dialog-2")
def click_in_a_dialog(page: Page) -> None:
    (label,) = page.instruction('"(.*)"')
    page.click("Close" if label == "x" else label, role="button")


@solves("click-widget")
def click_a_kind_of_widget(page: Page) -> None:
    (kind,) = page.instruction('"(.*)"')
    if kind not in ("text", "textarea"):
        page.click("", role=kind, nth=0)
        return
    wants_many_lines = kind == "textarea"
    page.click(next(field for field in page.elements("textbox") if ("multiline" in field.states) == wants_many_lines))


@solves("focus-text", "focus-text-2")
def focus_a_field(page: Page) -> None:
    (number,) = page.instruction(r"Focus into the (\d?)")
    page.click("", role="textbox", nth=int(number or 1) - 1)


def click_link_if_shown(page: Page, name: str) -> bool:
    """Click a word that is styled as a link, and return whether there was one."""
    links = named(page.elements("clickable"), name)
    if links:
        page.click(links[0])
    return bool(links)


@solves(
    *("click-link", "click-collapsible-2", "click-collapsible-2-nodelay"),
    *("click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard"),
)
def find_a_link(page: Page) -> None:
    (name,) = page.instruction('"(.*)"')
    if click_link_if_shown(page, name):
        return
    for tab in page.elements("tab"):
        if "selected" in tab.states:
            continue
        page.click(tab)
        page.wait_still()
        if click_link_if_shown(page, name):
            return
    raise GaveUp(f"no tab shows the link {name!r}")


@solves("click-tab")
def click_a_tab(page: Page) -> None:
    (name,) = page.instruction(r"(Tab #\d)")
    page.click(name, role="link")


@solves("click-collapsible", "click-collapsible-nodelay")
def expand_a_section(page: Page) -> None:
    page.click("", role="tab", nth=0)
    page.wait_still()
    page.click("Submit", role="button")


@solves("click-menu")
def follow_a_menu_path(page: Page) -> None:
    (path,) = page.instruction("Select (.*)")
    *parents, leaf = path.split(">")
    for parent in parents:
        page.hover(parent, role="menuitem")
    page.click(leaf, role="menuitem")


@solves("click-menu-2")
def find_a_menu_item(page: Page) -> None:
    (label,) = page.instruction('(?:labeled "(.*)"|with the)')
    icon = page.elements()[1]
    page.click("Menu")
    page.hover("Playback", role="menuitem")
    page.wait_for(lambda: len(page.elements("menu")) == 2, "the submenu")
    if label:
        page.click(label, role="menuitem")
        return
    elements = page.elements()
    for item in of_role(elements, "menuitem"):
        if icon.hint and any(part.hint == icon.hint for part in [item, *inside(elements, item)]):
            page.click(item)
            return
    raise GaveUp(f"no item has the icon {icon}")


@solves("click-pie", "click-pie-nodelay")
def click_in_a_pie_menu(page: Page) -> None:
    (label,) = page.instruction('"(.*)"')
    page.click("+")
    page.wait_still()
    page.click(named(page.elements(), label)[0])


@solves("navigate-tree")
def find_a_file(page: Page) -> None:
    (name,) = page.instruction('"(.*)"')
    while not named(elements := page.elements(), name):
        closed = [element for element in elements if "expandable" in (element.hint or "").split()]
        if not closed:
            raise GaveUp(f"no folder holds {name!r}")
        page.click(closed[0])
    page.click(name, nth=0)

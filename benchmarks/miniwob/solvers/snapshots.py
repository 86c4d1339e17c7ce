"""Finding one's way in the elements of a snapshot."""

from collections.abc import Callable

from omabox.actions.elements import Element


def named(elements: list[Element], name: str) -> list[Element]:
    """Return the elements that have exactly this name and can be acted on."""
    return [element for element in elements if element.name == name and element.ref]


def of_role(elements: list[Element], role: str) -> list[Element]:
    return [element for element in elements if element.role == role]


def following(elements: list[Element], start: Element) -> list[Element]:
    """Return the elements that come after `start`."""
    position = next(index for index, element in enumerate(elements) if element is start)
    return elements[position + 1 :]


def inside(elements: list[Element], parent: Element) -> list[Element]:
    """Return the descendants of `parent`."""
    descendants = []
    for element in following(elements, parent):
        if element.depth <= parent.depth:
            break
        descendants.append(element)
    return descendants


def sections(elements: list[Element], starts_one: Callable[[Element], bool]) -> list[list[Element]]:
    """Split the elements before each one that starts a section, and drop those before the first."""
    found: list[list[Element]] = []
    for element in elements:
        if starts_one(element):
            found.append([])
        if found:
            found[-1].append(element)
    return found

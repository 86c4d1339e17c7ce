"""What a page's markup says of an element that the accessibility tree leaves without a name or a state."""

import re
from pathlib import PurePosixPath

from omabox.elements.browser.documents import Document

# Icon fonts put their pictures in Unicode's private use areas.
GLYPHS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
# The class prefixes of icon sets, and the words that say only that something is an icon.
ICON_CLASS = re.compile(
    r"(?:fa|bi|mdi|ti|ri|ph|pi|bx|la|ion|ql|lucide|feather|octicon|codicon|anticon|glyphicon)-(.+)"
    r"|(?:.*[-_])?icons?[-_]+(.+)|(.+)[-_]icon"
)
FILLER_WORDS = {
    *("icon", "icons", "svg", "img", "image", "btn", "button", "ui", "js", "is", "has", "clickable", "solid"),
    *("regular", "light", "fw", "xs", "sm", "md", "lg", "xl", "default", "root", "wrapper", "container", "corner"),
    *("all", "state", "widget", "outline", "outlined", "primary", "secondary", "small", "large", "css", "sc"),
    *("stroke", "fill", "even", "thin"),
}
# Classes that only lay out or colour, as Tailwind's and Bootstrap's do.
UTILITY_CLASS = re.compile(
    r".*[:\[/].*|-?([mp][xytrblse]?|[wh]|d|size|min|max|text|bg|border|rounded|gap|items|justify|inline|cursor|opacity"
    r"|shadow|transition|fill|stroke|shrink|ring|font|top|left|right|bottom|z)-.+|flex|block|relative|absolute|rounded"
    r"|border|ui-(corner|state|widget|helper).*"
)
STATE_CLASSES = {
    **dict.fromkeys(["selected", "active", "current"], "selected"),
    **dict.fromkeys(["expanded", "collapsable", "collapsible"], "expanded"),
    **dict.fromkeys(["collapsed", "expandable"], "collapsed"),
    "checked": "checked",
    "disabled": "disabled",
}
STATE_CLASS = re.compile(rf"(?:^|\s)(?:is-|ui-|ql-|Mui-|\S+--)?({'|'.join(STATE_CLASSES)})(?=\s|$)")
BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*(#\w+|[a-z]+\s*(?:;|$)|(?:rgb|hsl)a?\([^)]*\))")
SHAPES = {"circle", "ellipse", "rect", "polygon", "path", "line", "polyline"}
# An icon is usually the element itself, or very near the top of what is in it.
MAX_PARTS = 6
MAX_WORDS = 5


def without_glyphs(name: str) -> str:
    return " ".join((name if name.isascii() else GLYPHS.sub(" ", name)).split())


def _words(text: str) -> list[str]:
    """Split an identifier into words. Those that say nothing are left out, as are generated ones such as `x7f3k2`."""
    kept = [part for part in re.split(r"[\W_]+", text) if not re.search(r"\d[a-zA-Z]", part)]
    words = re.findall(r"[A-Z]?[^\W\dA-Z]+|[A-Z]+(?![a-z])|\d+", " ".join(kept))
    return [word.lower() for word in words if word.lower() not in FILLER_WORDS]


def _file_stem(address: str | None) -> str:
    if not address or address.startswith(("data:", "blob:", "javascript:")):
        return ""
    return PurePosixPath(re.split("[?#]", address)[0]).stem


def _classes(document: Document, index: int) -> list[str]:
    return (document.attribute(index, "class") or "").split()


def icon_name(document: Document, index: int) -> str:
    """Return the name of the icon or the colour that an element plainly is, or an empty string."""
    tag = document.tag(index)
    if tag in SHAPES and (fill := document.attribute(index, "fill")) not in (None, "none", "currentColor"):
        return f"{fill} {tag}"
    colour = BACKGROUND.search(document.attribute(index, "style") or "")
    if colour and tag not in ("INPUT", "IMG") and not document.child_elements(index):
        return colour[1].strip(" ;")
    sources = [document.attribute(index, name) or "" for name in ("data-icon", "icon", "data-lucide")]
    if tag == "use":
        sources.append(
            (document.attribute(index, "href") or document.attribute(index, "xlink:href") or "").split("#")[-1]
        )
    for found in filter(None, map(ICON_CLASS.fullmatch, _classes(document, index))):
        sources.append(next(filter(None, found.groups())))
    if tag == "IMG":
        sources.append(_file_stem(document.attribute(index, "src")))
    return " ".join(next(filter(None, map(_words, sources)), [])[:MAX_WORDS])


def hint_for(document: Document, index: int) -> str:
    """Return a few words for an element with no name: its icon's name, or else what its own markup calls it."""
    parts = [index, *document.descendants(index)[:MAX_PARTS]]
    if icon := next(filter(None, (icon_name(document, part) for part in parts)), ""):
        return icon
    for part in parts:
        classes = [each for each in _classes(document, part) if not UTILITY_CLASS.fullmatch(each)]
        sources = [
            *(document.attribute(part, name) or "" for name in ("data-testid", "data-action", "name")),
            STATE_CLASS.sub("", " ".join(classes)),
            document.attribute(part, "id") or "",
            _file_stem(document.attribute(part, "href")),
        ]
        if words := next(filter(None, map(_words, sources)), None):
            return " ".join(list(dict.fromkeys(words))[:MAX_WORDS])
    return ""


def states_in_markup(document: Document, index: int) -> list[str]:
    """Return the states that an element's classes and attributes show, of which the accessibility tree says nothing."""
    states = [STATE_CLASSES[word] for word in STATE_CLASS.findall(document.attribute(index, "class") or "")]
    if document.attribute(index, "aria-current") not in (None, "", "false"):
        states.append("current")
    if (order := document.attribute(index, "aria-sort")) in ("ascending", "descending"):
        states.append(order)
    return states

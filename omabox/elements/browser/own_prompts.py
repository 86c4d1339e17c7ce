"""The prompts that Chromium draws over a page, such as for a permission or a login.

The DevTools protocol says nothing of them, so they are read from the accessibility bus, and answered there.
"""

from dataclasses import dataclass, field

from omabox.actions.browser import Dialog
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import ATSPI, DAEMON, ROOT, Accessible, AtSpi, State, for_each

BUTTON, ENTRY, HEADING, STATIC = 43, 79, 83, 116
# A window's name has this as soon as a page asks for a permission. The prompt follows after an animation.
PERMISSION_ASKED = "Permission requested"
MAX_PARTS = 300


@dataclass
class Prompt:
    root: Accessible
    is_modal: bool
    texts: list[str] = field(default_factory=list)
    buttons: dict[str, Accessible] = field(default_factory=dict)
    close_button: Accessible | None = None
    user_field: Accessible | None = None
    password_field: Accessible | None = None

    @property
    def dialog(self) -> Dialog:
        message = " ".join(dict.fromkeys(self.texts))[:2000]
        if self.user_field and self.password_field:
            return Dialog("login", message)
        return Dialog("browser" if self.is_modal else "permission", message, list(self.buttons))

    def button_for(self, *, accept: bool) -> Accessible:
        buttons = list(self.buttons.values())
        # Two buttons stand side by side, with the one that accepts last. More are stacked, with that one first.
        if len(buttons) > 2:
            buttons.reverse()
        return buttons[-1] if accept else self.close_button or buttons[0]


class OwnPrompts:
    def __init__(self, bus: AtSpi, pid: int) -> None:
        self._bus, self._pid = bus, pid
        self._root: Accessible | None = None
        self._kinds: dict[Accessible, int] = {}
        self.is_permission_asked = False

    async def _find_root(self) -> Accessible | None:
        for app in await Accessible(self._bus, f"{ATSPI}.Registry", ROOT).children():
            if await self._bus.call(*DAEMON, "GetConnectionUnixProcessID", "s", app.app) == self._pid:
                # Chromium shows its widgets only to a program that has asked for attributes, as a screen reader does.
                await app.attributes()
                return app
        return None

    async def current(self) -> Prompt | None:
        self._root = self._root or await self._find_root()
        if not self._root:
            return None
        self.is_permission_asked = False
        if len(self._kinds) > MAX_PARTS:
            self._kinds.clear()
        prompts = await for_each(self._prompt_in, await self._root.children())
        return next(filter(None, reversed(prompts)), None)

    async def _kind(self, accessible: Accessible) -> int:
        if not self._kinds.get(accessible):
            self._kinds[accessible] = await accessible.kind()
        return self._kinds[accessible]

    async def _prompt_in(self, top: Accessible) -> Prompt | None:
        """Return the prompt in a child of the app: a bubble is one itself, and a modal dialog fills a window."""
        kind = await self._kind(top)
        if kind in (roles.ALERT, roles.DIALOG):
            return await _read(top, is_modal=False)
        if kind != roles.FRAME or not (name := await top.name()):
            return None
        self.is_permission_asked |= PERMISSION_ASKED in name
        contents = await top.child(0)
        if contents and await self._kind(contents) in (roles.ALERT, roles.DIALOG):
            return await _read(contents, is_modal=True)
        return None


async def _read(root: Accessible, *, is_modal: bool) -> Prompt | None:
    prompt, pending = Prompt(root, is_modal), [root]
    for _ in range(MAX_PARTS):
        if not pending:
            break
        part = pending.pop()
        kind = await part.kind()
        if kind == roles.WEB_DOCUMENT or State.SHOWING not in await part.state():
            continue
        name = await part.name()
        if kind == BUTTON and (await part.attributes()).get("class") == "MdTextButton":
            prompt.buttons[name] = part
        elif kind == BUTTON and not prompt.buttons and not prompt.close_button:
            prompt.close_button = part
        elif kind == ENTRY:
            prompt.user_field = prompt.user_field or part
        elif kind == roles.PASSWORD:
            prompt.password_field = part
        elif kind in (HEADING, STATIC, roles.LABEL) and name:
            prompt.texts.append(name)
        else:
            pending += reversed(await part.children())
    # A bubble that asks nothing, such as the one that shows the zoom, has no such buttons.
    return prompt if len(prompt.buttons) >= (1 if is_modal else 2) else None

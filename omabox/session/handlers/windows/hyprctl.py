"""`hyprctl`'s command line, sent straight to Hyprland's socket."""

import re

from omabox.actions.windows import HYPRCTL_FLAGS, Hyprctl, Reply
from omabox.compositor.screens import list_screens
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.registry import handler
from omabox.session.session import Session

# These commands answer `ok` on success. Anything else is an error, though hyprctl itself would exit with 0.
OK_COMMANDS = {
    "dispatch",
    "eval",
    "keyword",
    "reload",
    "output",
    "setcursor",
    "switchxkblayout",
    "notify",
    "seterror",
    "dismissnotify",
    "setprop",
}
REFUSAL = re.compile(r"(unknown request|no such option|error:|window not found|prop not found)", re.IGNORECASE)


@handler
async def hyprctl(session: Session, action: Hyprctl) -> Reply:
    flags, commands = "".join(HYPRCTL_FLAGS.get(word, "") for word in action.args), action.commands
    if not commands or commands[0].startswith("-"):
        raise UsageError(
            f"{' '.join(commands)[:80]!r} is not a Hyprland command", hint="try `omabox hyprctl clients -j`"
        )
    replies = []
    for command in commands:
        reply = await session.compositor.ipc.request(command, flags)
        if REFUSAL.match(reply) or (command.split()[0] in OK_COMMANDS and reply.strip() != "ok"):
            raise OmaboxError(
                f"Hyprland refused `{command}`: {reply.strip()}",
                hint=session.compositor.dialect.example,
            )
        replies.append(reply)
        if command.split()[0] in ("eval", "repl", "keyword"):
            session.compositor.capture.expect_unseen_change(await list_screens(session.compositor.ipc))
    return Reply("\n\n".join(replies))

"""The key binding by which foot hands over the text that it shows."""

from omabox.system import box_paths

CONFIG = ".config/foot/foot.ini"
SYSTEM_CONFIG = "/etc/xdg/foot/foot.ini"
# Every layout has this key. It has no escape sequence, so the program in a terminal never gets it.
KEY_NAME, KEY_CODE = "XF86Finance", 227
# While the server waits for a terminal's text, there is a named pipe at this path followed by foot's pid.
PIPE_PREFIX = f"{box_paths.PRIVATE}/foot-"
# foot allows several such bindings, so this one replaces none of the user's.
BINDING = f"pipe-visible=[sh -c 'test -p {PIPE_PREFIX}$PPID && exec cat > {PIPE_PREFIX}$PPID'] {KEY_NAME}"


def with_binding(config: bytes) -> bytes:
    return config + f"\n# For `omabox text`.\n[key-bindings]\n{BINDING}\n".encode()

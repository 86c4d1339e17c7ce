"""AT-SPI's role numbers, mapped to the role names that pages use. The toolkits' own names for them differ."""

ALERT = 2
COMBO_BOX = 11
DIALOG = 16
DIRECTORY_PANE = 17
FILLER = 20
FRAME = 23
INTERNAL_FRAME = 28
LABEL = 29
LAYERED_PANE = 30
LIST = 31
MENU = 33
PAGE_TAB = 37
PANEL = 39
PASSWORD = 40
POPUP_MENU = 41
SCROLL_BAR = 48
SCROLL_PANE = 49
SEPARATOR = 50
TABLE = 55
TOOLBAR = 63
TOOLTIP = 64
TREE = 65
TREE_TABLE = 66
VIEWPORT = 68
WINDOW = 69
SPREADSHEET = 92
TEXT_DOCUMENT = 94
WEB_DOCUMENT = 95
LIST_BOX = 98

ROLES = {
    2: "alert",
    6: "canvas",
    7: "checkbox",
    8: "menuitemcheckbox",
    10: "columnheader",
    11: "combobox",
    15: "slider",
    16: "dialog",
    18: "canvas",
    19: "dialog",
    23: "window",
    26: "image",
    27: "image",
    29: "text",
    31: "list",
    32: "listitem",
    33: "menu",
    34: "menubar",
    35: "menuitem",
    37: "tab",
    38: "tablist",
    40: "textbox",
    41: "menu",
    42: "progressbar",
    43: "button",
    44: "radio",
    45: "menuitemradio",
    47: "rowheader",
    51: "slider",
    52: "spinbutton",
    54: "status",
    55: "table",
    56: "cell",
    57: "columnheader",
    58: "rowheader",
    60: "textbox",
    61: "textbox",
    62: "togglebutton",
    63: "toolbar",
    64: "tooltip",
    65: "tree",
    66: "tree",
    69: "window",
    73: "text",
    79: "textbox",
    81: "text",
    83: "heading",
    88: "link",
    90: "row",
    91: "treeitem",
    95: "document",
    98: "list",
    102: "status",
    103: "meter",
    116: "text",
    129: "button",
    130: "switch",
}
INTERACTIVE = {
    *("button", "togglebutton", "checkbox", "radio", "switch", "combobox", "textbox", "spinbutton", "slider", "link"),
    *("menuitem", "menuitemcheckbox", "menuitemradio", "tab", "listitem", "treeitem", "cell", "columnheader"),
}
NUMERIC = {"slider", "spinbutton", "progressbar", "meter"}
POPUPS = {WINDOW, POPUP_MENU, MENU, TOOLTIP, FILLER}
LEFT_OUT = {SCROLL_BAR, SEPARATOR}
MENUS = {MENU, POPUP_MENU}
MENU_ENTRIES = {kind for kind, role in ROLES.items() if role.startswith("menuitem")} | {MENU}
BUTTONS = {kind for kind, role in ROLES.items() if role in ("button", "togglebutton")}
# GTK 3's icon view is a layered pane.
LISTS = {LIST, LIST_BOX, TABLE, TREE, TREE_TABLE, LAYERED_PANE}
# These roles clip their descendants: what lies outside one is scrolled out of view.
CLIPPING = {SCROLL_PANE, DIRECTORY_PANE, VIEWPORT, INTERNAL_FRAME, WEB_DOCUMENT, *LISTS}

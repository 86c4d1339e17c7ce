"""AT-SPI's role numbers, mapped to the role names that pages use. The toolkits' own names for them differ."""

COMBO_BOX, LABEL, MENU, MENU_BAR, PASSWORD, POPUP_MENU, SCROLL_BAR, SCROLL_PANE = 11, 29, 33, 34, 40, 41, 48, 49
ALERT, DIALOG, FILLER, MENU_ITEM, SEPARATOR, TOOLTIP, WINDOW = 2, 16, 20, 35, 50, 64, 69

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
# These roles clip their descendants: what lies outside one is scrolled out of view.
CLIPPING = {SCROLL_PANE, 68, 31, 55, 65, 66}

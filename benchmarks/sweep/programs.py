"""The programs that are swept. The list was fixed before any result was seen."""

from dataclasses import dataclass

QT_EXAMPLES = "/usr/lib/x86_64-linux-gnu/qt5/examples/widgets"
FACTORY_PAGES = ("Page 1", "Page 2", "Page 3")
GTK3_DEMOS = (
    *("assistant", "builder", "button_box", "combobox", "dialog", "editable_cells", "entry_buffer", "expander"),
    *("headerbar", "infobar", "list_store", "menus", "pickers", "search_entry", "sizegroup", "spinbutton", "stack"),
)
GTK4_DEMOS = (
    *("assistant", "builder", "combobox", "dialog", "dropdown", "editable_cells", "expander", "headerbar", "infobar"),
    *("listbox_controls", "password_entry", "pickers", "scale", "search_entry", "sizegroup", "spinbutton", "stack"),
)
QT_PROGRAMS = (
    "gallery/gallery",
    "dialogs/extension/extension",
    "dialogs/tabdialog/tabdialog",
    "itemviews/basicsortfiltermodel/basicsortfiltermodel",
    "layouts/basiclayouts/basiclayouts",
    "widgets/calculator/calculator",
    "widgets/calendarwidget/calendarwidget",
    "widgets/groupbox/groupbox",
    "widgets/lineedits/lineedits",
    "widgets/sliders/sliders",
    "widgets/spinboxes/spinboxes",
    "widgets/styles/styles",
)


@dataclass(frozen=True)
class Program:
    toolkit: str
    name: str
    argv: tuple[str, ...]
    # Every tab leads to a page. So do the controls with these names.
    page_names: tuple[str, ...] = ()
    # Whether each row of its first list leads to a page.
    has_sidebar: bool = False
    # The name of a demo in the list that `--list` prints.
    demo: str | None = None


def _gtk(toolkit: str, demos: tuple[str, ...]) -> list[Program]:
    factory = f"{toolkit}-widget-factory"
    return [
        Program(toolkit, factory, (factory,), page_names=FACTORY_PAGES),
        *(Program(toolkit, f"{toolkit}-{demo}", (f"{toolkit}-demo", f"--run={demo}"), demo=demo) for demo in demos),
    ]


PROGRAMS = (
    *_gtk("gtk3", GTK3_DEMOS),
    *_gtk("gtk4", GTK4_DEMOS),
    Program("libadwaita", "adwaita-1-demo", ("adwaita-1-demo",), has_sidebar=True),
    *(Program("qt5", f"qt5-{path.rpartition('/')[2]}", (f"{QT_EXAMPLES}/{path}",)) for path in QT_PROGRAMS),
)

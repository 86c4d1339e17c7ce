"""The look of `up --fixed-look`: the plain desktop, with every setting that a host could otherwise decide."""

import glob

from omabox.actions.plan import Hidden
from omabox.desktops import Design

ENV = {
    # With OpenGL, the picture would depend on Mesa's version and on the processor.
    "GSK_RENDERER": "cairo",
    # Of the platform themes that are built into Qt, only this one can stop the caret's blinking.
    "QT_QPA_PLATFORMTHEME": "kde",
    "KDE_SESSION_VERSION": "5",
    "QT_STYLE_OVERRIDE": "Fusion",
    "XCURSOR_THEME": "Adwaita",
    "XCURSOR_SIZE": "24",
}
# Where Plasma is installed, its plugin would take the place of that theme.
PLASMA_PLUGINS = [f"/usr/{lib}/qt*/plugins/platformthemes/KDEPlasmaPlatformTheme*" for lib in ("lib*", "lib/*")]

# GTK on Wayland reads these. A distribution may have changed their defaults, as Ubuntu does.
INTERFACE_SETTINGS = {
    "gtk-theme": "Adwaita",
    "icon-theme": "Adwaita",
    "cursor-theme": "Adwaita",
    "accent-color": "blue",
    "font-name": "DejaVu Sans 10",
    "document-font-name": "DejaVu Sans 10",
    "monospace-font-name": "DejaVu Sans Mono 10",
    "font-antialiasing": "grayscale",
    "font-hinting": "slight",
    "font-rendering": "manual",
    "text-scaling-factor": "1.0",
    "clock-format": "24h",
    "enable-animations": "false",
    "cursor-blink": "false",
}
WINDOW_BUTTONS = "appmenu:close"
# GTK on X11 reads these.
GTK_SETTINGS = f"""[Settings]
gtk-theme-name=Adwaita
gtk-icon-theme-name=Adwaita
gtk-cursor-theme-name=Adwaita
gtk-font-name=DejaVu Sans 10
gtk-xft-antialias=1
gtk-xft-hinting=1
gtk-xft-hintstyle=hintslight
gtk-xft-rgba=none
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-decoration-layout={WINDOW_BUTTONS}
"""
QT_SETTINGS = """[General]
font=DejaVu Sans,10
fixed=DejaVu Sans Mono,10

[Icons]
Theme=Adwaita

[KDE]
widgetStyle=Fusion
CursorBlinkRate=0
SingleClick=false
AnimationDurationFactor=0
"""
FILES = {
    ".config/gtk-3.0/settings.ini": GTK_SETTINGS,
    ".config/gtk-4.0/settings.ini": GTK_SETTINGS,
    ".config/kdeglobals": QT_SETTINGS,
}


def fix_look(design: Design, *, imaged: bool) -> None:
    """Add the toolkits' settings to a design. The fonts are chosen in the box, by `session/fixed_fonts.py`."""
    desktop = design.desktop
    desktop.has_fixed_fonts = True
    desktop.env |= ENV
    desktop.files |= {place: text.encode() for place, text in FILES.items()}
    desktop.own_places += FILES
    # Each has a command of its own, since an older system lacks some of the keys.
    desktop.setup += [["gsettings", "set", "org.gnome.desktop.interface", *each] for each in INTERFACE_SETTINGS.items()]
    desktop.setup.append(["gsettings", "set", "org.gnome.desktop.wm.preferences", "button-layout", WINDOW_BUTTONS])
    if not imaged:
        design.mounts += [Hidden(path, folder=False) for pattern in PLASMA_PLUGINS for path in glob.glob(pattern)]

"""The fonts of a box with a fixed look: a few named files, and none of the system's fontconfig."""

import os
from pathlib import Path
from typing import NamedTuple

from omabox.errors import DesktopFailed
from omabox.system import box_paths

SYSTEM_FONTS = "/usr/share/fonts"
FOLDER = Path(box_paths.PRIVATE, "fonts")


class FontPackage(NamedTuple):
    name: str
    files: list[str]


# Other styles are in a package that a system may lack, so they are always made from these.
DEJAVU = [f"DejaVu{family}{weight}.ttf" for family in ("Sans", "SansMono", "Serif") for weight in ("", "-Bold")]
ON_DEBIAN = [
    FontPackage("fonts-dejavu-core", DEJAVU),
    FontPackage("fonts-noto-color-emoji", ["NotoColorEmoji.ttf"]),
    FontPackage("fonts-droid-fallback", ["DroidSansFallbackFull.ttf"]),
]
ON_ARCH = [
    FontPackage("ttf-dejavu", DEJAVU),
    FontPackage("noto-fonts-emoji", ["NotoColorEmoji.ttf"]),
    FontPackage("noto-fonts-cjk", ["NotoSansCJK-Regular.ttc"]),
]
# The names that each font answers to. Any other name gets DejaVu Sans.
ALIASES = {
    "DejaVu Sans": ["sans-serif", "sans", "sans serif", "system-ui", "Arial", "Helvetica"],
    "DejaVu Sans Mono": ["monospace", "mono", "JetBrains Mono", "Courier", "Courier New"],
    "DejaVu Serif": ["serif", "Times", "Times New Roman"],
    "Noto Color Emoji": ["emoji"],
}
ALIAS = '<alias binding="same"><family>{name}</family><prefer><family>{font}</family></prefer></alias>'
CONFIG = """<?xml version="1.0"?>
<fontconfig>
  <dir>{folder}</dir>
  <cachedir>{cache}</cachedir>
  {aliases}
  <match target="pattern">
    <edit name="family" mode="append_last"><string>DejaVu Sans</string></edit>
  </match>
  <match target="font">
    <edit name="antialias"><bool>true</bool></edit>
    <edit name="hinting"><bool>true</bool></edit>
    <edit name="hintstyle"><const>hintslight</const></edit>
    <edit name="autohint"><bool>false</bool></edit>
    <edit name="rgba"><const>none</const></edit>
  </match>
  <!-- Italics are upright letters that lean. -->
  <match target="font">
    <test name="slant"><const>roman</const></test>
    <test target="pattern" name="slant" compare="not_eq"><const>roman</const></test>
    <edit name="matrix">
      <times>
        <name>matrix</name>
        <matrix><double>1</double><double>0.2</double><double>0</double><double>1</double></matrix>
      </times>
    </edit>
    <edit name="slant"><const>oblique</const></edit>
  </match>
  <!-- Emoji are pictures of one size, which are scaled to that of the text. -->
  <match target="font">
    <test name="outline"><bool>false</bool></test>
    <edit name="pixelsizefixupfactor">
      <divide><name target="pattern">pixelsize</name><name target="font">pixelsize</name></divide>
    </edit>
    <edit name="matrix">
      <times>
        <name>matrix</name>
        <matrix>
          <name>pixelsizefixupfactor</name><double>0</double><double>0</double><name>pixelsizefixupfactor</name>
        </matrix>
      </times>
    </edit>
    <edit name="size"><divide><name>size</name><name>pixelsizefixupfactor</name></divide></edit>
  </match>
</fontconfig>
"""


def install_fonts(*, has_image: bool) -> dict[str, str]:
    """Link the fonts into a folder of their own, and return the variable that makes apps use only those."""
    packages = ON_ARCH if os.path.exists("/etc/arch-release") else ON_DEBIAN
    installed = {name: Path(folder, name) for folder, _, names in sorted(os.walk(SYSTEM_FONTS)) for name in names}
    if missing := [package.name for package in packages if not installed.keys() >= set(package.files)]:
        raise _lacking(missing, has_image)
    FOLDER.mkdir()
    for package in packages:
        for name in package.files:
            (FOLDER / name).symlink_to(installed[name])
    aliases = [ALIAS.format(name=name, font=font) for font, names in ALIASES.items() for name in names]
    config = FOLDER.with_suffix(".conf")
    config.write_text(CONFIG.format(folder=FOLDER, cache=f"{FOLDER}-cache", aliases="\n  ".join(aliases)))
    return {"FONTCONFIG_FILE": str(config)}


def _lacking(packages: list[str], has_image: bool) -> DesktopFailed:
    needs = f"--fixed-look needs the fonts of {', '.join(packages)}"
    if has_image:
        return DesktopFailed(f"{needs}, which the image lacks", hint="make one with `omabox image build`")
    return DesktopFailed(f"{needs}, which this system lacks", hint=f"install {' '.join(packages)}")

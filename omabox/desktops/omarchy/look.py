"""Copying what makes a desktop look like the user's, and nothing else of their HOME."""

import os
import re
import stat
from pathlib import Path

from omabox.actions.plan import Desktop
from omabox.desktops import PortableOptions
from omabox.errors import OmaboxError

# Under ~/.config, in both versions.
COMMON = ("foot", "alacritty", "kitty", "ghostty", "xdg-terminals.list", "fontconfig/fonts.conf", "starship.toml")
SECRET_NAME = re.compile(r"token|secret|credential|password|api[-_]?key|\.env$|^\.env|\.pem$|\.key$|^\.git$", re.I)
IMAGE_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|BM|RIFF....WEBP", re.DOTALL)
LARGEST_FILE = 32 * 1024 * 1024
LARGEST_TOTAL = 96 * 1024 * 1024


class Look:
    """Copies files into a desktop's HOME, from the user's HOME (`own`) or from Omarchy's defaults (`stock`)."""

    def __init__(self, desktop: Desktop, root: Path, options: PortableOptions) -> None:
        self._desktop, self._root, self._options = desktop, root, options
        self._total = 0

    def own_or_stock(self, *names: str) -> None:
        for name in names:
            if not self.own(f".config/{name}"):
                self.stock(name)

    def own(self, place: str) -> bool:
        return self._copy(Path.home() / place, place, dotfiles=True)

    def stock(self, name: str) -> bool:
        return self._copy(self._root / "config" / name, f".config/{name}")

    def theme(self, current: str) -> bool:
        """Copy the theme in use and its current background. Return False if there is no theme."""
        folder = Path.home() / current
        if not self._copy(folder / "theme", f"{current}/theme", skip="backgrounds"):
            return False
        self._copy(folder / "theme.name", f"{current}/theme.name")
        picture = Path(os.path.realpath(folder / "background"))
        if os.path.isfile(picture) and self._options.permitted(picture) and os.access(picture, os.R_OK):
            with picture.open("rb") as file:
                is_image = IMAGE_SIGNATURE.match(file.read(12))
            place = f"{current}/theme/backgrounds/current{picture.suffix}"
            if is_image and self._copy(picture, place):
                self._desktop.links[f"{current}/background"] = place
        return True

    def _copy(self, source: Path, place: str, *, dotfiles: bool = False, skip: str = "", depth: int = 0) -> bool:
        try:
            found = source.lstat()
        except OSError:
            return False
        if stat.S_ISLNK(found.st_mode):
            # A dotfile manager's symlink leads to a file of the same name. Any other symlink could lead to a secret.
            target = Path(os.path.realpath(source))
            follows = dotfiles and target.name == source.name and self._options.permitted(target)
            return follows and not target.is_symlink() and self._copy(target, place, dotfiles=True, depth=depth + 1)
        if not os.access(source, os.R_OK) or depth > 16:
            return False
        if stat.S_ISDIR(found.st_mode):
            for name in os.listdir(source):
                if name != skip and name.isprintable() and not SECRET_NAME.search(name):
                    self._copy(source / name, f"{place}/{name}", dotfiles=dotfiles, depth=depth + 1)
            return True
        if not stat.S_ISREG(found.st_mode) or found.st_size > LARGEST_FILE:
            return False
        self._total += found.st_size
        if self._total > LARGEST_TOTAL:
            raise OmaboxError(
                f"your theme and settings pass {LARGEST_TOTAL >> 20} MiB at {source}",
                hint="move large files out of there, or use --desktop plain",
            )
        self._desktop.files[place] = source.read_bytes()
        if found.st_mode & stat.S_IXUSR:
            self._desktop.executables.append(place)
        return True

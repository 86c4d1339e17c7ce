"""Finding a Hyprland on the host, and building the library that lets it run in a box."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import omabox
from omabox.actions.plan import Bind, Device, Hyprland, Mount
from omabox.errors import OmaboxError
from omabox.runtimes.renderers import Rung
from omabox.system import box_paths, folders

OLDEST, NEWEST_TESTED = (0, 55), (0, 57)
LIBRARY_FOLDER = Path(omabox.__file__).parent / "compositor"
# Nested in labwc, Hyprland has a parent compositor and does not run headless.
LIBRARY_SOURCES = {
    "cpu": ["preload.c", "resting.c", "lean_textures.c", "quick_draws.c", "surfaces.c"],
    "gpu": ["preload.c", "surfaces.c"],
    "labwc": ["surfaces.c"],
}
LIBRARY_IN_BOX = f"{box_paths.TOOLS}/preload.so"
PRIVATE_IN_BOX = f"{box_paths.TOOLS}/hyprland"
MESA_VENDOR = "/usr/share/glvnd/egl_vendor.d/50_mesa.json"
INSTALL_HINT = "run `omabox setup`, which unpacks a private one without root"


@dataclass(frozen=True)
class Installation:
    # Holds bin/Hyprland. A private one also has every library that Hyprland needs.
    prefix: Path
    private: bool

    @property
    def program(self) -> Path:
        return self.prefix / "bin/Hyprland"

    @property
    def fingerprint(self) -> str:
        found = self.program.stat()
        return f"{zlib.crc32(f'{self.program} {found.st_size} {found.st_mtime_ns}'.encode()):08x}"

    def command(self, program: str, prefix: str, *loader_options: str) -> list[str]:
        """Return the command that runs one of its programs from `prefix`.

        Libraries are named by loader options and not by variables, so that the program's children do not inherit them.
        """
        if not self.private:
            through_loader = [str(loader_for(self.program)), *loader_options] if loader_options else []
            return [*through_loader, f"{prefix}/bin/{program}"]
        loader = self._loader()
        search = ["--library-path", f"{prefix}/{loader.parent}"]
        return [f"{prefix}/{loader}", *search, *loader_options, f"{prefix}/bin/{program}"]

    def version(self) -> tuple[int, ...]:
        """Return Hyprland's version, or () if it does not run. Asking is slow, so the answer is cached."""
        cache_file = folders.cache() / f"version-{self.fingerprint}"
        if not cache_file.exists():
            asked = subprocess.run(
                [*self.command("Hyprland", str(self.prefix)), "--version"],
                env={"XDG_RUNTIME_DIR": str(folders.runtime())},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
            if not (found := re.search(rb"Hyprland v?(\d+\.\d+\.\d+)", asked.stdout)):
                return ()
            folders.replace_file(cache_file, found[1])
        return tuple(map(int, cache_file.read_text().split(".")))

    def in_box(self, rung: Rung) -> tuple[list[Mount], Hyprland]:
        mounts: list[Mount] = [Bind(str(build_library(rung.renderer)), LIBRARY_IN_BOX)]
        prefix, env, helpers = str(self.prefix), {}, {}
        if rung.node:
            mounts += map(Device, (rung.node.path, *rung.node.companions))
            env["OMABOX_RENDER_NODE"] = rung.node.path
        if self.private:
            prefix = PRIVATE_IN_BOX
            mounts.append(Bind(str(self.prefix), prefix))
            present = (name for name in ("hyprctl", "Xwayland") if (self.prefix / "bin" / name).exists())
            helpers = {name: self.command(name, prefix) for name in present}
            env["GBM_BACKENDS_PATH"] = f"{prefix}/{self._loader().parent}/gbm"
            env["__EGL_VENDOR_LIBRARY_DIRS"] = f"{prefix}/share/glvnd/egl_vendor.d"
            # The keymaps that the server's keyboard uses too.
            env["XKB_CONFIG_ROOT"] = "/usr/share/X11/xkb"
        elif not rung.node and os.path.exists(MESA_VENDOR):
            # If NVIDIA's EGL is installed too, it might otherwise be picked for the software display.
            env["__EGL_VENDOR_LIBRARY_FILENAMES"] = MESA_VENDOR
        command = self.command("Hyprland", prefix, "--preload", LIBRARY_IN_BOX)
        return mounts, Hyprland(rung.renderer, command, helpers, env)

    def _loader(self) -> Path:
        return next(self.prefix.glob("lib/*-linux-gnu/ld-linux*.so.?")).relative_to(self.prefix)


def _architecture(program: Path) -> bytes:
    """Return the bytes of an ELF file's header that give its word size and its processor."""
    with program.open("rb") as file:
        header = file.read(20)
    return header[4:5] + header[18:20]


def loader_for(program: Path, places: Sequence[Path] = (Path("/lib64"), Path("/lib"))) -> Path:
    """Return the system's dynamic loader for a program. A 32-bit one may lie beside it, as on Arch."""
    for loader in (found for place in places for found in sorted(place.glob("ld-linux*.so.?"))):
        if loader.exists() and _architecture(loader) == _architecture(program):
            return loader
    raise OmaboxError(f"no loader in /lib64 or /lib can run {program}", hint="see `omabox doctor`")


def _candidates() -> list[Installation]:
    if chosen := os.environ.get("OMABOX_HYPRLAND"):
        return [Installation(Path(chosen, "usr"), private=Path(chosen) != Path("/"))]
    native = [Installation(Path(prefix), private=False) for prefix in ("/usr/local", "/usr")]
    # Not sys.prefix, which is the system's under the keeper's `python -S`.
    environment = Path(sys.executable).parent.parent
    # The second is beside the environment that install.sh made, whatever HOME is now.
    private = (folders.data() / "hyprland/usr", environment.parent / "hyprland/usr")
    return [*native, *(Installation(prefix, private=True) for prefix in private)]


def find_hyprland() -> Installation:
    present = [candidate for candidate in _candidates() if candidate.program.is_file()]
    for candidate in present:
        if candidate.version() >= OLDEST:
            return candidate
    if present:
        version = ".".join(map(str, present[0].version()))
        problem = f"is version {version}, and a box needs 0.55 or later" if version else "does not run"
        raise OmaboxError(f"{present[0].program} {problem}", hint=INSTALL_HINT)
    raise OmaboxError("there is no Hyprland on this machine", hint=INSTALL_HINT)


def library_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(LIBRARY_FOLDER.glob("*.[ch]")))


def build_library(renderer: str = "cpu") -> Path:
    sources = [LIBRARY_FOLDER / name for name in LIBRARY_SOURCES[renderer]]
    library = folders.cache() / f"preload-{renderer}-{zlib.crc32(library_source()):08x}.so"
    if library.exists():
        return library
    if not (compiler := shutil.which("cc") or shutil.which("gcc")):
        raise OmaboxError("there is no C compiler to build omabox's small library", hint="install gcc")
    library.parent.mkdir(parents=True, exist_ok=True)
    fresh = library.with_suffix(f".{os.getpid()}")
    built = subprocess.run(
        [compiler, "-O2", "-shared", "-fPIC", f"-DON_{renderer.upper()}", "-o", fresh, *sources, "-ldl"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if built.returncode:
        detail = built.stderr.decode(errors="replace")
        raise OmaboxError("omabox's small library did not compile", hint="install libc's headers", detail=detail)
    # The first to be built stays: bubblewrap cannot mount a file that was replaced after it opened it.
    with contextlib.suppress(FileExistsError):
        os.link(fresh, library)
    fresh.unlink()
    return library

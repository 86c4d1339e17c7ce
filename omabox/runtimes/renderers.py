"""Which ways of drawing a box to try, in order, and which have failed here before."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from omabox.actions.plan import Renderer
from omabox.errors import OmaboxError
from omabox.system import folders

# NVIDIA cannot draw to a headless output, and virtio-gpu often has a node but cannot draw at all.
TRIED_LAST = ("nvidia", "virtio_gpu", "virtio-pci")


@dataclass(frozen=True)
class Node:
    path: str
    driver: str
    # Other devices that its driver needs.
    companions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rung:
    """One way to draw a box: a renderer, and the GPU's render node if it uses one."""

    renderer: Renderer
    node: Node | None = None

    def __str__(self) -> str:
        return self.renderer + (f" on {self.node.path} ({self.node.driver})" if self.node else "")


def render_nodes() -> list[Node]:
    chosen = os.environ.get("OMABOX_RENDER_NODE")
    if not chosen and not any(Path("/dev/dri").glob("renderD*")):
        return []
    import pyudev

    nodes = []
    for device in pyudev.Context().list_devices(subsystem="drm", sys_name="renderD*"):
        if device.device_node and os.access(device.device_node, os.R_OK | os.W_OK):
            driver = device.parent.driver or "unknown"
            companions = _nvidia_devices(device.parent.sys_name) if driver == "nvidia" else ()
            nodes.append(Node(device.device_node, driver, companions))
    if chosen:
        nodes = [node for node in nodes if node.path == os.path.realpath(chosen)]
    return sorted(
        nodes, key=lambda node: (TRIED_LAST.index(node.driver) if node.driver in TRIED_LAST else -1, node.path)
    )


def _nvidia_devices(pci_address: str) -> tuple[str, ...]:
    devices = ["/dev/nvidiactl"]
    with contextlib.suppress(OSError):
        information = Path("/proc/driver/nvidia/gpus", pci_address, "information").read_text()
        devices += [f"/dev/nvidia{minor}" for minor in re.findall(r"Device Minor:\s*(\d+)", information)]
    return tuple(filter(os.path.exists, devices))


def _cache_file() -> Path:
    return folders.cache() / "failed-renderers.json"


def forget_failures() -> None:
    _cache_file().unlink(missing_ok=True)


class Ladder:
    """The renderers to try for one box, in order.

    Those that failed before are skipped, until the kernel or Hyprland's fingerprint, `hyprland`, changes.
    """

    def __init__(self, wanted: str, hyprland: str, nodes: list[Node], *, has_labwc: bool) -> None:
        self._system_key = f"{hyprland} {os.uname().release}"
        self._failed_now: dict[str, str] = {}
        self._wanted = wanted
        renderers: list[Renderer] = ["gpu", "labwc"] if has_labwc else ["gpu"]
        every = [*(Rung(renderer, node) for renderer in renderers for node in nodes), Rung("cpu")]
        self.rungs = [rung for rung in every if wanted in ("auto", rung.renderer)]
        if not self.rungs:
            missing = "labwc is not installed" if nodes else "there is no render node in /dev/dri that you may use"
            raise OmaboxError(f"cannot use the {wanted} renderer: {missing}", hint="use --render auto or cpu")
        self._skip_reasons = [] if nodes or wanted != "auto" else ["there is no usable render node"]
        if nodes and wanted == "auto":
            known = self._known_failures()
            self._skip_reasons += [f"{rung} failed: {known[str(rung)]}" for rung in self.rungs if str(rung) in known]
            self.rungs = [rung for rung in self.rungs if str(rung) not in known]

    def failed(self, rung: Rung, problem: str, *, is_to_blame: bool) -> None:
        """Note a failure. If the cause may lie elsewhere, it is remembered only once another rung has worked."""
        self._failed_now[str(rung)] = problem
        self._skip_reasons.append(f"{rung} failed: {problem}")
        if is_to_blame:
            self._remember({str(rung): problem})

    def worked(self, rung: Rung) -> str:
        """Record that this rung works, and return why it is the one in use."""
        if self._failed_now:
            self._remember(self._failed_now)
        reasons = list(self._skip_reasons)
        if rung.node or not reasons:
            reasons.append(f"{rung} drew a frame" if self._wanted == "auto" else f"{rung} was asked for")
        return "; ".join(reasons)

    def _remember(self, failures: dict[str, str]) -> None:
        with contextlib.suppress(OSError):
            folders.replace_file(
                _cache_file(), msgspec.json.encode({self._system_key: self._known_failures() | failures})
            )

    def _known_failures(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(_cache_file().read_bytes(), type=dict[str, dict[str, str]]).get(
                self._system_key, {}
            )
        except (OSError, msgspec.DecodeError):
            return {}

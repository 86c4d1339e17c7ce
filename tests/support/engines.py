"""Real container engines, with their sockets and data in a temporary folder, and the image for them."""

import contextlib
import os
import subprocess
import tempfile
import zlib
from pathlib import Path

from harness import OMABOX, eventually

from omabox.runtimes import images
from omabox.system import folders


def built_image(env):
    """The folder that holds it. It takes minutes, so it is kept until its recipe changes."""
    kept = Path(f"/var/tmp/omabox-tests-{os.getuid()}/images")
    data = kept / f"{zlib.crc32(Path(images.__file__).read_bytes()):08x}"
    if not (data / "omabox/images/default.json").exists():
        folders.remove_tree(kept)
        command = [*OMABOX, "image", "build", "--package", "python3-gi,gir1.2-gtk-3.0"]
        done = subprocess.run(
            command, env=env | {"XDG_DATA_HOME": str(data)}, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0 and "set up 100 packages" in done.stderr, done.stderr
    return data / "omabox/images"


@contextlib.contextmanager
def scratch():
    root = Path(tempfile.mkdtemp(prefix="omabox-", dir="/var/tmp"))
    root.chmod(0o755)
    try:
        yield root
    finally:
        places = [line.split()[1] for line in Path("/proc/mounts").read_text().splitlines()]
        for place in sorted((place for place in places if Path(place).is_relative_to(root)), reverse=True):
            subprocess.run(["umount", "--lazy", place], check=False)
        folders.remove_tree(root)


@contextlib.contextmanager
def daemon(command, log, env):
    with log.open("w") as file, subprocess.Popen(list(map(str, command)), env=env, stdout=file, stderr=file) as running:
        try:
            yield running
        finally:
            running.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                running.wait(20)
            running.kill()


def succeeds(command, env):
    return subprocess.run(command, env=env, capture_output=True, check=False).returncode == 0


@contextlib.contextmanager
def dockerd(root, env):
    """Yields the variables that lead to it. It changes nothing in the machine's network."""
    own = {"DOCKER_HOST": f"unix://{root}/docker.sock"}
    (config := root / "daemon.json").write_text("{}")
    places = [
        f"--data-root={root}/docker",
        f"--exec-root={root}/run",
        f"--pidfile={root}/pid",
        f"--config-file={config}",
    ]
    network = ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
    env = env | {"PATH": f"{env['PATH']}:/usr/sbin"}
    with daemon(["dockerd", "--host", own["DOCKER_HOST"], *places, *network], log := root / "log", env) as running:
        eventually(lambda: succeeds(["docker", "ps"], env | own) or running.poll() is not None)
        assert running.poll() is None, log.read_text()
        yield own


def podman(root):
    (storage := root / "storage.conf").write_text(
        f'[storage]\ndriver = "overlay"\ngraphroot = "{root}/graph"\nrunroot = "{root}/run"\n'
    )
    (config := root / "containers.conf").write_text(
        f'[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n'
        f'[network]\nnetwork_config_dir = "{root}/networks"\n'
        f'[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "{root}/tmp"\n'
    )
    return {"CONTAINERS_STORAGE_CONF": str(storage), "CONTAINERS_CONF": str(config)}

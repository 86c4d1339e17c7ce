"""Fixtures that put each runtime, or a stand-in for it, within a test user's reach."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import engines
import pytest
from cluster import cluster
from e2b_cloud import KEY, Cloud
from servers import serving

from omabox.runtimes import OFFERS

WITH_A_CLUSTER = bool(os.environ.get("OMABOX_TEST_KUBERNETES"))
# tests/microsandbox gives these: the real msb's own folder, and one with a built image.
MICROSANDBOX_HOME = os.environ.get("OMABOX_TEST_MICROSANDBOX")
GIVEN_IMAGES = os.environ.get("OMABOX_TEST_IMAGES")
STAND_INS = ["nerdctl", "smolvm", "e2b"] if MICROSANDBOX_HOME else ["nerdctl", "smolvm", "microsandbox", "e2b"]
REAL = [name for name in OFFERS if name not in STAND_INS]
LISTINGS = {"podman": ["podman", "ps", "-aq"], "kubernetes": ["kubectl", "get", "pods", "-oname"]}
STAND_IN_PROGRAMS = {"nerdctl": "nerdctl", "smolvm": "smolvm"}
if MICROSANDBOX_HOME:
    LISTINGS["microsandbox"] = ["msb", "list", "--quiet"]
else:
    STAND_IN_PROGRAMS["microsandbox"] = "msb"


@pytest.fixture(scope="session")
def image_folder(base_env):
    if GIVEN_IMAGES:
        return Path(GIVEN_IMAGES)
    if os.getuid():
        pytest.skip("the engines need root")
    return engines.built_image(base_env)


@pytest.fixture(scope="session")
def docker_env(base_env):
    with engines.scratch() as root, engines.dockerd(root, base_env) as env:
        yield env


@pytest.fixture(scope="session")
def podman_env():
    with engines.scratch() as root:
        yield engines.podman(root)


@pytest.fixture(scope="session")
def kubernetes_env(base_env, image_folder):
    with engines.scratch() as root, cluster(root, base_env, image_folder / "default.tar") as env:
        yield env


@pytest.fixture(scope="session")
def microsandbox_env():
    """All tests share msb's folder, so that the image is loaded once."""
    return {"MSB_HOME": MICROSANDBOX_HOME}


@contextlib.contextmanager
def e2b_cloud(env, image_folder):
    with serving(Cloud) as server:
        server.env, server.commands = env, {}
        server.image = json.loads((image_folder / "default.json").read_text())["reference"]
        if not engines.succeeds(["docker", "image", "inspect", server.image], env):
            assert engines.succeeds(["docker", "load", "--input", image_folder / "default.tar"], env)
        urls = dict.fromkeys(["E2B_API_URL", "E2B_SANDBOX_URL"], f"http://127.0.0.1:{server.port}")
        yield urls | {"E2B_API_KEY": KEY, "E2B_HTTP_VERSION": "1.1"}


@pytest.fixture(params=list(OFFERS))
def runtime(request, host):
    """The runtime's name. `host.running()` lists what it still holds."""
    name = request.param
    if name == "kubernetes" and not WITH_A_CLUSTER:
        pytest.skip("tests/kubernetes runs this, on a cluster of its own")
    host.running = list
    with contextlib.ExitStack() as stack:
        if name != "bubblewrap":
            image_folder = request.getfixturevalue("image_folder")
            (host.home / ".local/share/omabox").mkdir(parents=True)
            (host.home / ".local/share/omabox/images").symlink_to(image_folder)
            host.env |= request.getfixturevalue(f"{name if name in LISTINGS else 'docker'}_env")
            host.running = lambda: subprocess.check_output(
                LISTINGS.get(name, ["docker", "ps", "-aq"]), env=host.env
            ).split()
        if program := STAND_IN_PROGRAMS.get(name):
            line = f'exec {sys.executable} -IS {Path(__file__).with_name("stand_ins.py")} {program} "$@"'
            host.env["PATH"] = (
                f"{host.write(f'bin/{program}', f'#!/bin/sh{os.linesep}{line}', 0o755).parent}:{host.env['PATH']}"
            )
        if name == "microsandbox" and MICROSANDBOX_HOME:
            # A second CPU only slows a machine that runs inside an emulated one.
            with (host.home / ".config/omabox/config.toml").open("a") as config:
                config.write("cpus = 1\n")
        if name == "e2b":
            host.env |= stack.enter_context(e2b_cloud(host.env, image_folder))
        yield name
        host("down", "--all")

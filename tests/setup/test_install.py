"""omabox installed outside the checkout, as a user would, and removed again."""

import os
import subprocess
import sys
from functools import partial

import pytest
from harness import MACHINE, PYTHON, WAIT, copy_of_source, succeed

COMPLETING = "source ~/.local/share/bash-completion/completions/omabox; COMP_WORDS=(omabox browser sna) COMP_CWORD=2"


def test_the_hyprland_beside_the_environment_is_found_from_another_home(host):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", host.root / "venv"], check=True)
    (host.root / "hyprland").symlink_to(host.env.pop("OMABOX_HYPRLAND"))
    up = host.spawn([host.root / "venv/bin/python", "-m", "omabox", "up"], {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert (up.wait(), host.sh("echo running")) == (0, "running\n")


@pytest.mark.timeout(900)
def test_from_a_wheel_and_from_a_git_url(host):
    run = partial(succeed, cwd=host.work)
    source, programs = copy_of_source(host.root / "source"), host.home / ".local/bin"
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm source"):
        run("git", "-C", source, *words.split(), env=host.env)
    places = {"UV_TOOL_DIR": host.root / "uv", "PIPX_HOME": host.root / "pipx", "PIPX_MAN_DIR": host.root / "man"}
    installing = (
        MACHINE
        | {name: str(place) for name, place in places.items()}
        | dict.fromkeys(["UV_TOOL_BIN_DIR", "PIPX_BIN_DIR"], str(programs))
    )
    run("uv", "build", "--wheel", "--python", PYTHON, "--out-dir", host.root / "dist", source, env=installing)
    (wheel,) = (host.root / "dist").glob("*.whl")
    user = {
        name: value
        for name, value in host.env.items()
        if name not in ("PYTHONPATH", "OMABOX_HYPRLAND", "XDG_CACHE_HOME")
    }
    user |= {"PATH": f"{programs}:/usr/sbin:/usr/bin"} | {
        name: value for name, value in MACHINE.items() if name.lower().endswith("_proxy")
    }

    for tool, package in ((["uv", "tool"], wheel), (["pipx"], f"git+file://{source}")):
        run(*tool, "install", "--python", PYTHON, package, env=installing)
        run("omabox", "setup", "--yes", env=user)
        job = [
            "up --size 800x600",
            f"run -d --wait {' '.join(WAIT)} -- foot sh -c 'head -n1 > ~/typed'",
            "keys -t installed Return",
            f"wait window foot --gone {' '.join(WAIT)}",
            "browser open data:text/html,<button>Go</button>",
            "browser click Go",
            "shot -o shot.png",
            "trace --html",
            "watch",
            "save kept --force",
            "file get typed -",
        ]
        assert run("omabox", "batch", "-", input="\n".join(job), env=user).endswith("installed\n")
        assert (
            run("bash", "-c", f"{COMPLETING}; _omabox_completion omabox; echo ${{COMPREPLY[@]}}", env=user)
            == "snapshot\n"
        )
        if tool == ["pipx"]:
            run("omabox", "uninstall", "--yes", env=user)
        else:
            run("omabox", "down", env=user)
        run(*tool, "uninstall", "omabox", env=installing)

    left = {path.relative_to(host.home).parts[:4] for path in host.home.rglob("*") if not path.is_dir()}
    assert {"/".join(parts) for parts in left} == {
        ".config/omabox/config.toml",
        ".local/share/omabox/saves",
        ".local/state/omabox/traces",
    }

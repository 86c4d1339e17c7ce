import shutil
import subprocess

import pytest

pytestmark = pytest.mark.second_pass


def test_the_repo_is_read_only_at_its_own_path(host):
    repo = host.repo(host.home / "code/my app")
    (host.home / ".gitconfig").write_text(
        '[user]\nname = A \\"B\\" C\nemail = a@example.org\n[github]\ntoken = s3cret\n'
    )
    host.cwd = repo / "sub"
    host.cwd.mkdir()
    host("up")
    assert host.sh("pwd; cat ../file.txt; git log --format=%s") == f"{host.cwd}\ntracked\nfirst\n"
    assert "Read-only" in host("run", "touch", "new", code=1).stderr
    assert host.sh("git config --global --list") == 'user.name=A "B" C\nuser.email=a@example.org\n'
    assert host.sh(f"ls -A '{host.home}'") == "code\n"
    assert host("-b", "my-app", "run", "pwd", cwd=host.home).stdout == "/home/box\n"


def test_git_works_in_a_worktree(host):
    main = host.repo(host.root / "main")
    subprocess.run(["git", "worktree", "add", "-q", host.root / "feature"], cwd=main, check=True)
    host.cwd = host.root / "feature"
    assert host("up").stdout == "feature\n"
    assert host.sh("git status --short --branch") == "## feature\n"
    assert host.sh(f"ls -A {main}") == ".git\n"


def test_a_home_that_is_a_repo_is_left_out(host):
    host.cwd = host.repo(host.home)
    assert "no repo" in host("up").stderr
    assert host.json("ls")[0]["repo"] is None
    host.sh(f"test ! -e {host.home}/file.txt")


def test_binds_overlays_and_variables(host):
    for name in ("same", "moved", "scratch"):
        (host.root / name).mkdir()
        (host.root / name / "f").write_text(name)
    host("up", "--ro-bind", "../same", "--ro-bind", "../moved:/mnt/data", "--overlay", "../scratch", "--env", "A=b=c d")
    assert host.sh(f"cat {host.root}/same/f /mnt/data/f; printenv A") == "samemovedb=c d\n"
    assert host.sh(f"cd {host.root}/scratch; echo new > f; cat f") == "new\n"
    assert (host.root / "scratch/f").read_text() == "scratch"
    assert "Read-only" in host("run", "touch", "/mnt/data/f", code=1).stderr


@pytest.mark.no_box
def test_binds_that_would_expose_the_host_are_refused(host):
    for secret in (".ssh", ".config/gh", ".local/share/keyrings"):
        (host.home / secret).mkdir(parents=True)
    (host.work / "innocent").symlink_to(host.home / ".ssh")
    (host.root / "dotfiles/gnupg").mkdir(parents=True)
    (host.home / ".gnupg").symlink_to(host.root / "dotfiles/gnupg")
    sources = [host.home, host.root, "/", "~/.ssh", "~/.config", "~/.local/share/keyrings", "innocent", "../dotfiles"]
    for source in [*sources, host.runtime, "/run", "/dev", "/dev/null", "/proc/self", "/sys", "/tmp"]:
        assert "may not have" in host("up", "--ro-bind", f"{source}:/mnt/x", code=1).stderr
    assert "may not have" in host("up", "--overlay", host.home, code=1).stderr
    for dest in ("/", "/usr", "/etc/x", "/home", "/run/box/x", "/mnt/../proc"):
        assert "own system" in host("up", "--ro-bind", f"{host.work}:{dest}", code=1).stderr
    assert "no file or folder" in host("up", "--ro-bind", "missing", code=1).stderr
    assert host.leftovers() == []


@pytest.mark.parametrize("activation", ["shims", "paths"])
def test_mises_tools_resolve_as_on_the_host(host, activation):
    data = host.home / ".local/share/mise"
    for version in ("20.0.0", "22.0.0"):
        (node := data / f"installs/node/{version}/bin/node").parent.mkdir(parents=True)
        node.write_text(f"#!/bin/sh\necho v{version}\n")
        node.chmod(0o755)
    host.cwd = host.repo(host.root / "app")
    (host.cwd / ".tool-versions").write_text("node 20.0.0\n")
    host.env["MISE_OFFLINE"] = "1"
    subprocess.run([shutil.which("mise"), "reshim"], env=host.env, cwd=host.cwd, check=True)
    leading = data / ("shims" if activation == "shims" else "installs/node/20.0.0/bin")
    host.env["PATH"] = f"{leading}:{host.env['PATH']}"
    on_the_host = subprocess.run(["node"], env=host.env, cwd=host.cwd, capture_output=True, text=True, check=True)
    host("up")
    assert host.sh("node") == on_the_host.stdout == "v20.0.0\n"

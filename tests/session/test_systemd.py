import os

import pytest
from harness import WAIT

from omabox.runtimes.cgroups import own_cgroup

SERVICE = "[Service]\nExecStart=/usr/bin/foot --title unit sleep 1000\n"


cgroup = own_cgroup()
HAS_CGROUP = bool(cgroup and os.access(cgroup, os.W_OK))


@pytest.mark.second_pass
@pytest.mark.skipif(HAS_CGROUP, reason="this user can have a cgroup")
def test_without_a_cgroup_it_is_refused(host):
    assert "cgroup" in host("up", "--systemd", code=1).stderr
    assert host.leftovers() == []


@pytest.mark.core
@pytest.mark.skipif(not HAS_CGROUP, reason="this user may not write to its cgroup")
def test_a_user_manager_runs_where_a_cgroup_can_be_had(host):
    name = host("up", f"systemd{os.getpid()}", "--systemd").stdout.strip()
    assert list(cgroup.glob(f"omabox-{name}-*"))
    assert host.sh("systemd-run --user --quiet --wait --pipe printenv WAYLAND_DISPLAY") == "wayland-1\n"
    host.sh("mkdir -p ~/.config/systemd/user; cat > ~/.config/systemd/user/app.service", input=SERVICE)
    host.sh("systemctl --user daemon-reload && systemctl --user start app")
    host.window("unit")
    assert host.sh("systemctl --user is-active app") == "active\n"
    host.sh("systemctl --user stop app")
    host("wait", "window", "unit", "--gone", *WAIT)
    assert host.sh("printf s | secret-tool store --label=t a b; secret-tool lookup a b") == "s"
    host("down")
    assert (list(cgroup.glob(f"omabox-{name}-*")), host.leftovers()) == ([], [])

import re
import shlex
import subprocess

import pytest

from omabox.cli import outline

PLACES = [".agents", ".claude", ".codex", ".pi/agent"]


def outside_omaboxs_folders(host):
    return {path for path in host.home.rglob("*") if not path.is_relative_to(host.home / ".local")}


@pytest.mark.no_box
def test_setup_links_a_valid_skill_and_remove_undoes_it(host):
    host.write(".claude/skills/mine/SKILL.md", "Mine.")
    (host.home / ".hermes").mkdir()
    before = outside_omaboxs_folders(host)
    assert len([path for path in host.json("setup")["changed"] if "/skills/" in path]) == 5
    assert host.json("setup")["changed"] == []
    for place in [*PLACES, ".hermes"]:
        assert (host.home / place / "skills/omabox/SKILL.md").read_text() == host("skill").stdout
    subprocess.run(["agentskills", "validate", host.home / ".claude/skills/omabox"], check=True)
    host("setup", "--remove")
    assert outside_omaboxs_folders(host) == before


@pytest.mark.no_box
def test_a_skill_of_that_name_that_is_not_ours_stays(host):
    theirs = host.write(".codex/skills/omabox/SKILL.md", "Theirs.")
    assert "left as it is" in host("setup").stderr
    host("setup", "--remove")
    assert theirs.read_text() == "Theirs."


def test_every_command_in_the_skill_works(host):
    guide = host("skill").stdout
    lines = [line for block in re.findall(r"```sh\n(.*?)```", guide, re.DOTALL) for line in block.splitlines()]
    assert len(lines) > 10
    for line in lines:
        host(*shlex.split(line)[1:])
    # Those in the prose have placeholders, so only their names and options can be checked.
    mentions = re.findall(r"`omabox ([a-z][^`]*)`", guide)
    assert len(mentions) > 5
    for mention in mentions:
        words = [word for word in mention.split()[:2] if re.fullmatch("[a-z][a-z-]*", word)]
        assert words[0] in outline.names()
        described = host(*words, "--help").stdout
        assert set(re.findall(r"--[a-z-]+", mention)) <= set(re.findall(r"--[a-z-]+", described))

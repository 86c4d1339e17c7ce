import pytest
from harness import WAIT, Exits, eventually

AGENT = {"CLAUDE_CODE_SESSION_ID": "agent-0001"}


def control(host):
    return host.json("ls")[0]["control"]


@pytest.mark.second_pass
def test_a_whole_handover(host, desktop):
    host("up", "--size", "800x600", env=AGENT)
    app = host.app("gtk3")
    asking = host.start("handover", "Sign in <b>now</b> & \\n then", env=AGENT)
    told = desktop.json("wait", "notification", "Sign in", *WAIT)
    assert told["body"].startswith("Sign in &lt;b&gt;now&lt;/b&gt; &amp; \\n then")
    assert (control(host), host.json("bar")["class"]) == ("requested", "requested")
    for refused in (["keys", "a"], ["click", 1, 1], ["window", "close", "probe"], ["hyprctl", "dispatch", "x"]):
        host(*refused, env=AGENT, code=75)
    host("shot", env=AGENT)
    for persons in (["takeover"], ["release"], ["keys-to-box", "on"], ["bar", "--do", "release"]):
        assert "for a person" in host(*persons, env=AGENT, code=1).stderr

    host("takeover")
    assert desktop.window("class:omabox-interactive")["active"]
    for refused in (
        ["shot"],
        ["run", "true"],
        ["clipboard", "get"],
        ["windows"],
        ["save", "s"],
        ["down"],
        ["handover", "--cancel"],
    ):
        host(*refused, env=AGENT, code=75)
    assert host.json("ls", env=AGENT)[0]["control"] == "person"
    host("shot")
    desktop("keys", "-t", "hunter2", "Return")
    assert app.expect("text") == ["hunter2"]
    desktop("window", "close", "active", *WAIT)
    assert (control(host), asking.poll()) == ("person", None)

    host("release")
    assert asking.wait() == 0
    host("keys", "-t", "agent again", "Return", env=AGENT)
    assert app.expect("text") == ["agent again"]


def test_a_takeover_turns_a_peek_into_input_and_a_release_turns_it_back(host, desktop):
    host("up", env=AGENT)
    app = host.app("gtk3")
    host("peek")
    host("takeover")
    desktop.window("title:you have control")
    assert [window["active"] for window in desktop.json("windows")] == [True]
    desktop("keys", "-t", "mine", "Return")
    assert app.expect("text") == ["mine"]
    host("release")
    desktop("wait", "window", "title:you have control", "--gone", *WAIT)
    desktop("keys", "-t", "ignored")
    host("keys", "-t", "agent", "Return", env=AGENT)
    assert app.expect("text") == ["agent"]


@pytest.mark.parametrize("env", [AGENT, {}], ids=["marked", "unmarked"])
def test_a_takeover_cuts_a_long_keys_short(host, env):
    host("up", "--size", "640x480", env=env)
    app = host.app("qt")
    typing = host.start("keys", *["shift+a"] * 10000, env=env)
    app.expect("key", "Key_A")
    host("takeover", "--no-window")
    assert ("cut short" in typing.communicate()[1], typing.returncode) == (True, 75)
    host("shot", env=env, code=75)
    host("release")
    host("keys", "F7", "Return", env=env)
    assert app.expect("key", "Key_F7") == [""]
    assert 0 < len(app.expect("text")[0]) < 10000


def test_a_request_outlasts_its_timeout_until_released_or_cancelled(omabox):
    done = omabox("handover", "Pay", "--timeout", "100ms", code=124)
    assert "omabox takeover -b default" in done.stderr
    assert omabox.json("ls")[0].items() >= {"control": "requested", "request": "Pay"}.items()
    omabox("wait", "control", "--timeout", "100ms", code=124)
    waiting = omabox.start("wait", "control", *WAIT)
    omabox("release")
    assert waiting.wait() == 0
    asking = omabox.start("handover", "Again")
    eventually(lambda: control(omabox), "requested")
    omabox("handover", "--cancel")
    assert (asking.wait(), control(omabox)) == (1, "agent")
    assert "already" in omabox("release", code=1).stderr
    asking = omabox.start("handover", "Last")
    eventually(lambda: control(omabox), "requested")
    omabox("down")
    assert "taken down" in asking.communicate()[1]


def test_a_box_that_a_person_has_outlasts_idleness_and_its_agent(host):
    agent = host.spawn(["sleep", "1000"])
    host("up", "--idle", "4s", env=AGENT | {"CLAUDE_PID": str(agent.pid)})
    host("takeover", "--no-window")
    pids = host.processes()
    agent.kill()
    assert Exits([host.json("ls")[0]["pid"]]).survivors(timeout=6)
    exits = Exits(pids)
    host("release")
    assert exits.survivors() == []

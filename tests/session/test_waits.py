import pytest
from harness import WAIT

pytestmark = pytest.mark.shares_box

SPINNER = "i=0; while :; do i=$((i+1)); printf '\\r%s' $i$i$i; sleep 0.02; done"


def test_still_ignores_a_blinking_caret(omabox):
    omabox.app("gtk4")
    omabox("wait", "still", "--quiet", "1500ms", "--timeout", "8s")
    assert "did not change" in omabox("wait", "change", "--timeout", "1500ms", code=124).stderr


def test_a_moving_screen_is_not_still_but_the_rest_of_it_is(omabox):
    omabox("run", "-d", "--", "foot", "sh", "-c", SPINNER)
    omabox.window("foot")
    assert omabox.json("wait", "change", *WAIT)["region"]["y"] < 100
    assert "kept changing at" in omabox("wait", "still", "--quiet", "1500ms", "--timeout", "2s", code=124).stderr
    omabox("wait", "still", "-g", "0,400 1280x400", *WAIT)


@pytest.mark.own_box
def test_window_and_layer_come_and_go(omabox):
    waiting = omabox.start("wait", "window", "class:^foot$", *WAIT)
    omabox("run", "-d", "--", "foot")
    assert "foot" in waiting.communicate()[0]
    assert "foot" in omabox("wait", "window", "foot", "--gone", "--timeout", "100ms", code=124).stderr
    omabox("jobs", "stop", 1)
    omabox("wait", "window", "foot", "--gone", *WAIT)
    assert omabox.json("wait", "layer", "waybar", "--timeout", "0")[0]["size"] == [1280, 30]
    assert "waybar" in omabox("wait", "layer", "nothing", "--timeout", "100ms", code=124).stderr


def test_cmd_waits_for_success_and_shows_the_last_failure(omabox):
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "echo >> /tmp/tries; [ $(wc -l < /tmp/tries) = 4 ]")
    error = omabox("wait", "cmd", "--timeout", "200ms", "--", "sh", "-c", "echo not yet; exit 3", code=124).stderr
    assert "status 3" in error
    assert "\n  not yet" in error
    assert "not found" in omabox("wait", "cmd", "--", "no-such-program", code=1).stderr


@pytest.mark.own_box
def test_a_wait_hears_that_its_box_went_down(omabox):
    waiting = omabox.start("run", "--", "sh", "-c", "echo started; sleep 1000")
    assert waiting.stdout.readline() == "started\n"
    omabox("down")
    assert "was taken down" in waiting.communicate()[1]
    assert waiting.returncode == 125

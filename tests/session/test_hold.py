"""`--hold`, for apps that poll their input."""

import subprocess

import pytest
from harness import App
from toolkit_apps import SYSTEM_PYTHON

from omabox import Box

pytestmark = pytest.mark.shares_box


@pytest.fixture
def game(omabox):
    app = App(omabox.start("run", "--", SYSTEM_PYTHON, omabox.put("polling_game.py"), stderr=subprocess.STDOUT))
    omabox.window("title:^game$")
    omabox.settle()
    return app


def test_a_game_sees_every_held_click_and_key(omabox, game):
    for _ in range(9):
        Box.get().click(100, 100, window="title:^game$", hold="150ms")
        game.expect("button", "up")
    omabox("keys", *["space"] * 9, "--hold", "150ms")
    for _ in range(9):
        game.expect("space", "up")
    assert game.seen == [["button", "down"], ["button", "up"]] * 9 + [["space", "down"], ["space", "up"]] * 9


@pytest.mark.parametrize(
    ("name", "command"), [("button", ["click", 100, 100, "--window", "title:^game$"]), ("space", ["keys", "space"])]
)
def test_a_hold_ends_with_its_caller(omabox, game, name, command):
    holding = omabox.start(*command, "--hold", "5m")
    game.expect(name, "down")
    holding.kill()
    game.expect(name, "up")


def test_what_cannot_be_held_is_refused(omabox):
    assert "cannot be a double" in omabox("click", 1, 1, "--double", "--hold", "1s", code=2).stderr
    assert "text cannot be held" in omabox("keys", "-t", "wasd", "--hold", "1s", code=2).stderr

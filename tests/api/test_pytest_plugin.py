"""The fixtures, and what a failure looks like."""

import re
import shutil

import pytest
from harness import APPS, ROOT
from PIL import Image
from suites import CONFTEST, run_pytest

SHARING = """
import pytest
from omabox import expect

pytestmark = pytest.mark.box(size="640x480")

@pytest.fixture
def app(module_box):
    module_box.start(["/usr/bin/python3", "faulty.py"], wait=True, replace=True, timeout=60)
    return module_box.widget

def test_crash_at_the_last_step(app):
    app.get("Boom").click()

def test_after_that_crash(app, module_box):
    assert len(module_box.jobs()) == 2

@pytest.mark.allow_crashes
def test_allowed_crash(app):
    app.get("Boom").click()

def test_awaited_crash(app, module_box):
    app.get("Boom").click()
    assert module_box.wait_job(4).exit_code == 139

def test_wrong_text(app):
    expect(app.get("Redy")).to_be_visible(timeout=0)

def test_wrong_click(module_box):
    module_box.widget.get("Safe").click(timeout=0)

@pytest.mark.box(size="800x600")
def test_own_mark(module_box):
    pass

@pytest.mark.box(from_save="nothing")
def test_no_such_save(box):
    pass
"""
FROM_A_SAVE = """
import os
import pytest

@pytest.mark.parametrize("attempt", range(2))
def test_it_starts_from_the_save(box, attempt):
    assert (box.read_file("note"), box.shot().size) == (b"kept", (640, 480))
    box.put(b"changed", "note")
    open(os.environ["PYTEST_XDIST_WORKER"], "w").write(box.name)
"""
OPTIONS = """
import pytest

@pytest.fixture(scope="session")
def box_options():
    return {"from_save": "signed-in", "size": "640x480"}
"""


def reports_in(output):
    """Return what pytest has printed about each test that failed."""
    parts = re.split(r"^_+ (?:ERROR at setup of )?(test_\w+) _+$", output.partition("warnings summary")[0], flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_a_module_shares_a_box_and_each_failure_explains_itself(host):
    shutil.copy(APPS / "faulty.py", host.repo(host.work))
    host.write(host.work / "test_app.py", SHARING)
    output = run_pytest(host, "-W", "ignore")
    assert "4 failed, 3 passed, 1 error" in output, output
    reports = reports_in(output)
    assert "died of SIGSEGV" in reports["test_crash_at_the_last_step"]
    assert "about to read address 0" in reports["test_crash_at_the_last_step"]
    assert 'expected the element named "Redy" to be visible' in reports["test_wrong_text"]
    assert re.search(r'these come near:\nE +text "Ready"', reports["test_wrong_text"])
    assert re.search(r'these come near:\nE +button "Save"', reports["test_wrong_click"])
    assert "cannot change the box that its module shares" in reports["test_own_mark"]
    assert "the box did not start: there is no save" in reports["test_no_such_save"]
    assert not re.search(r"omabox/\S+\.py|contextlib", output)

    (kept,) = host.work.glob("omabox-failures/test_crash_at_the_last_step-*")
    assert str(kept / "screen-0.png") in output
    assert Image.open(kept / "screen-0.png").size == (640, 480)
    assert "about to read address 0" in (kept / "job-1.log").read_text()
    assert "Boom" in (kept / "trace.html").read_text()
    assert host.leftovers() == []


@pytest.mark.second_pass
def test_workers_start_boxes_from_one_save(host):
    with host.up() as first:
        first.put(b"kept", "note")
        first.save("signed-in")
    host.write(host.work / "test_app.py", FROM_A_SAVE)
    host.write(host.work / "conftest.py", OPTIONS)
    output = run_pytest(host, "--numprocesses", "2")
    assert "2 passed" in output, output
    assert (host.work / "gw0").read_text() != (host.work / "gw1").read_text()
    assert host.leftovers() == []


def test_the_example_passes_and_its_baseline_is_updated_by_one_flag(host):
    shutil.copytree(ROOT / "examples/shop", host.repo(host.work), dirs_exist_ok=True)
    host.write(host.work / "conftest.py", CONFTEST)
    output = run_pytest(host, env={"CI": "true"})
    assert "3 passed" in output, output

    baseline = host.work / "baselines/test_shop/cart.txt"
    committed = baseline.read_text()
    baseline.unlink()
    output = run_pytest(host, "-k", "looks", "--omabox-update", env={"CI": "true"})
    assert "1 passed" in output, output
    assert baseline.read_text() == committed

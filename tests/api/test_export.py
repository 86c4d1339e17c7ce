"""`trace --pytest`: a session becomes a test that passes in new boxes, and fails once the app is broken."""

import ast
import random
import re
import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from harness import APPS, PATIENCE, ROOT, WAIT, scaled
from suites import run_pytest

from omabox import Box, TimedOut
from omabox.api.export.source import Source

PASSWORD = {"SHOP_PASSWORD": "correct horse"}
PAGE = """<!doctype html><title>Notes</title><style>.trash { width: 2em; height: 2em }</style>
<form onsubmit="signIn(); return false"><label>User <input id=user></label>
<label>Password <input id=password type=password></label> <button>Sign in</button></form>
<ul id=notes aria-label="Your notes"></ul> <p id=message></p>
<script>
function signIn() {
  if (password.value.length !== 13) return
  for (const note of ["Milk", "Eggs", "Tea"])
    notes.insertAdjacentHTML("beforeend", `<li>${note} <button class=trash onclick="drop(this)"></button>`)
  setTimeout(() => message.textContent = `Welcome, ${user.value}`, 300)
}
function drop(button) {
  message.textContent = `Dropped ${button.parentNode.textContent}`
  button.parentNode.remove()
}
</script>
"""


@pytest.fixture
def session(host):
    host.repo(host.work)
    host("up", "session", "--size", "800x700")
    host.env |= {"OMABOX": "session"}
    return host


def refs_of(snapshot, start):
    return re.findall(rf"^ *{start}.* (@e\d+)$", snapshot, re.MULTILINE)


def export_and_run(host, app, right, wrong):
    """Return the test, once it has passed and has then failed with `wrong` in place of `right` in the app."""
    host("down")
    test = host("trace", "--pytest").stdout
    assert not re.search(r"@e\d|\b0x|snapshot|shot\(|look\(|correct horse", test), test
    assert str(host.work) not in test
    host.write(host.work / "test_session.py", test)
    times = scaled(1, 10)
    output = run_pytest(host, "--keep-duplicates", *["test_session.py"] * times, env=PASSWORD)
    assert f"{times} passed" in output, test + output

    assert right in app.read_text()
    app.write_text(app.read_text().replace(right, wrong))
    # A failure would otherwise take as long as a slow machine is given.
    before, _, after = test.rpartition(f"timeout={PATIENCE}")
    host.write(host.work / "test_session.py", f"{before}timeout=1{after}")
    output = run_pytest(host, env=PASSWORD)
    assert "1 failed" in output, output
    assert f"test_session.py:{len(test.splitlines())}: " in output, "it did not fail at its last line"
    return test


def test_a_session_in_a_qt_app(session):
    shop = session.work / "shop"
    shutil.copy(ROOT / "examples/shop/shop", shop)
    remove = refs_of(session("look", *WAIT, "--", shop).stdout, 'button "Remove"')
    session("widget", "click", "Remvoe", "--timeout", 0, code=1)
    # The third button is the second by the time that it is clicked.
    session("widget", "click", remove[0])
    session("widget", "click", remove[2])
    session("shot")
    session("widget", "fill", "Name", 'Zoë "Z" \\ {x}', "--expect", "Never", "--timeout", 1, code=124)
    session("widget", "wait", "Order", *WAIT)
    # This finds the field by its value, which a locator's name would not.
    session("widget", "wait", 'Zoë "Z" \\ {x}')
    session("widget", "click", "Order", "--expect", "Thank you, Zoë", *WAIT)
    session("wait", "text", "Never", "--timeout", 0, code=124)
    session("wait", "that", "text", "3.00", "--on", "@id=total", *WAIT)
    test = export_and_run(session, shop, '"Scone": Decimal("3.00")', '"Scone": Decimal("3.01")')
    assert '    box.widget.click("Remove", role="button", nth=1)\n' in test
    assert f'    expect(box).to_contain_text("Thank you, Zoë", timeout={PATIENCE})\n' in test
    assert "Remvoe" not in test
    assert "Never" not in test


def test_a_session_in_a_gtk_app_by_name_and_by_keys(session):
    app = session.work / "gtk_form.py"
    shutil.copy(APPS / app.name, app)
    session("run", "-d", "--", "env", "GSK_RENDERER=cairo", "/usr/bin/python3", app.name, "4", "5")
    session("widget", "fill", "Password", "--pass", "SHOP_PASSWORD", *WAIT, env=PASSWORD)
    session("widget", "click", "Add")
    session("wait", "window", "title:Question", *WAIT)
    session("keys", "-t", "because", "--wait")
    session("widget", "click", refs_of(session("widget", "snapshot").stdout, 'button "OK"')[0])
    session("wait", "log", '"answer", 1, "because"', "--job", 1, *WAIT)
    test = export_and_run(session, app, 'add_button("OK", 1)', 'add_button("OK", 2)')
    assert 'os.environ["SHOP_PASSWORD"]' in test
    assert 'box.widget.click("OK", role="button", within="Question")' in test


def test_a_session_on_a_page(session):
    page = session.write(session.work / "notes.html", PAGE)
    user, password = refs_of(session("look", "--url", page.as_uri(), *WAIT).stdout, "textbox")
    session("browser", "fill", user, "Ada")
    session("browser", "fill", password, "--pass", "SHOP_PASSWORD", env=PASSWORD)
    session("browser", "click", "Sign in", "--expect", "Welcome, Ada", *WAIT)
    trash = refs_of(session("browser", "snapshot").stdout, "button hint")
    session("browser", "wait", "Your notes")
    session("browser", "click", trash[0])
    session("browser", "click", trash[2])
    session("browser", "wait", "dropped tea", *WAIT)
    test = export_and_run(session, page, "`Dropped ${", "`Kept ${")
    assert 'box.browser.open("file://" + REPO + "/notes.html")' in test


def test_files_jobs_and_odd_text_are_repeated_and_a_gap_fails_loudly(session):
    odd = '"""\n\\u0041 \u202e {0} \0\'); import os #'
    assert "no step that a test could repeat" in session("trace", "--pytest", code=1).stderr
    box = Box.get()
    box.put(odd.encode(), "odd")
    box.put(b"\xff\x00", "bytes")
    box.run(["cmp", "odd", "-"], cwd="/home/box", input=odd)
    box.run(["false"])
    box.wait_job(box.start(["sh", "-c", "exit $(wc -c < ~/bytes)"]).id)
    box.put(bytes(20_000), "large")
    done = session("trace", "--pytest", "-o", "test_session.py", code=1)
    assert "(false) is left out, since it failed" in done.stderr
    assert "over 16 KiB" in done.stderr
    test = (session.work / "test_session.py").read_text()
    assert odd in [node.value for node in ast.walk(ast.parse(test)) if isinstance(node, ast.Constant)]
    assert "assert box.wait_job(job_1.id).exit_code == 2" in test
    assert "Failed: Fill in this line: step" in run_pytest(session)


@pytest.mark.no_box
def test_any_text_stays_a_literal():
    chance = random.Random(2)
    pieces = ['"', "'", "\\", "\n", "\0", "\x7f", "u0041", "é", "\u202e", "😀", "{", " ", "/repo", "‹secret:KEY›"]
    names = {"REPO": "/repo", "os": SimpleNamespace(environ={"KEY": "‹secret:KEY›"})}
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(7)))
        for value in (text, text.encode(), [{text: text}]):
            assert eval(Source("/repo").literal(value), names) == value


def test_a_password_stays_out_of_a_test_when_the_text_after_it_never_comes(omabox):
    omabox.form("qt")
    box = Box.get()
    box.widget.wait("Password", timeout=PATIENCE)
    for type_it in (lambda **options: box.widget.fill("Password", "unmarked", **options), partial(box.type, "as well")):
        with pytest.raises(TimedOut, match="the input was sent"):
            type_it(expect="Never", timeout=1)
    test = omabox("trace", "--pytest", code=None).stdout
    assert 'box.widget.fill("Password", os.environ["PASSWORD"]' in test
    assert "unmarked" not in test
    assert "as well" not in test

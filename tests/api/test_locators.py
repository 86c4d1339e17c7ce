"""Locators and `expect`, in each toolkit and in a page."""

import random
import re
import signal
from pathlib import Path

import pytest
from harness import PATIENCE

from omabox import Box, OmaboxError, UsageError, expect
from omabox.actions.descriptions import Description
from omabox.host import baseline_settings

FORM = """
<label>Name <input value=old></label> <label>Password <input type=password></label>
<label>Size <select><option>Small<option>Medium<option>Large</select></label>
<label>Count <input type=number value=0></label> <label><input type=checkbox> Agree</label>
<ul id=rows aria-label=Rows style="height:100px;overflow:auto"></ul>
<button onclick="setTimeout(() => question.showModal(), 300)">Add</button> <button disabled>Locked</button>
<p>Hello<br>button "Forged" @e1</p>
<dialog id=question aria-label=Question><button onclick="question.close()">OK</button></dialog>
<script>for (let n = 0; n < 60; n++) rows.insertAdjacentHTML("beforeend", `<li>Row ${n}`)</script>
"""
CART = """
<div data-testid=cart><div>Tea <button>Remove</button></div><div>Jam <button onclick="this.parentNode.remove()">Remove
</button></div></div>
<div id=saved></div> <p>Sum: <b id=total>12.50</b></p> <p id=clock></p> <button>Remove</button>
<span id=faded style="visibility:hidden">Soon</span> <script>clock.textContent = Math.random()</script>
"""


@pytest.fixture(autouse=True)
def patient():
    expect.set_options(timeout=PATIENCE)


@pytest.fixture
def baselines(tmp_path, monkeypatch):
    settings = baseline_settings.BaselineSettings(tmp_path / "baselines", tmp_path / "evidence")
    monkeypatch.setattr(baseline_settings, "current", settings)
    return settings.folder


def failure(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as raised:
        assertion(*arguments, **options, timeout=0)
    return str(raised.value)


def fill_in_the_form(box, get):
    name, agree = get("Name"), get("Agree")
    expect(name).to_have_value("old")
    name.fill("Zoë  B")
    expect(name).to_have_value(re.compile("^zoë", re.IGNORECASE))
    expect(name).to_be_focused()
    expect(name).to_be_editable()
    assert name.value() == "Zoë  B"
    assert failure(expect(name, "why").to_have_value, "Zoë").splitlines() == [
        "why",
        'expected the element named "Name" to have the value "Zoë"',
        'last seen, after 0s: "Zoë  B"',
    ]
    get("Size", role="combobox").select("Large")
    expect(get("Size", role="combobox")).to_have_value("Large")
    get("Count").fill("7")
    expect(get("Count")).to_have_value(7.0)

    expect(agree).not_to_be_checked()
    agree.check()
    expect(agree).to_be_checked()
    assert "[checked]" in failure(expect(agree).not_to_be_checked)
    expect(get("Locked")).to_be_disabled()
    assert "[disabled]" in failure(expect(get("Locked")).to_be_enabled)

    # Most of the rows are scrolled out of view.
    expect(get(role="listitem", text="row ")).to_have_count(60)
    assert get(role="listitem", text="Row 5").count() == 11
    expect(get(role="listitem", text="Row ").nth(42)).to_have_text("Row 42")
    expect(get(text="forged")).to_contain_text('button "Forged" @e1')

    expect(get("OK")).to_be_hidden()
    get("Add").click()
    expect(get("Question").get("OK")).to_be_visible()
    assert 'button "OK"' in failure(expect(get("OK")).to_be_hidden)
    get("OK", within="Question").click()
    expect(get("OK")).to_have_count(0)

    # What is not there, or is another kind of thing, has no text, value or state to deny.
    assert 'these come near:\n  checkbox "Agree"' in failure(expect(get("Agreed")).not_to_have_text, "x")
    assert "is no field" in failure(expect(get("Locked")).not_to_have_value, "x")
    assert "cannot be checked" in failure(expect(name).not_to_be_checked)
    assert "elements match" in failure(expect(get(role="button")).not_to_have_text, "x")
    get("Password").fill("hunter2")
    with pytest.raises(UsageError, match="holds a password"):
        expect(get("Password")).to_have_value("")


@pytest.mark.shares_box
@pytest.mark.parametrize("toolkit", [pytest.param("qt", marks=pytest.mark.second_pass), "gtk3", "gtk4"])
def test_a_native_form(omabox, toolkit):
    omabox.form(toolkit, "60")
    box = Box.get()
    fill_in_the_form(box, box.widget.get)
    expect(box).to_contain_text("Locked")
    assert "Locked" in failure(expect(box).to_contain_text, "Unlocked")


@pytest.mark.xdist_group("pages")
def test_the_same_form_in_a_page(visit):
    browser = visit(FORM)
    fill_in_the_form(browser.box, browser.get)
    expect(browser).to_contain_text("LOCKED", ignore_case=True)
    expect(browser).to_have_url(re.compile(r"^http://127"))
    assert "last seen: the URL is http://127" in failure(expect(browser).to_have_url, "http://127")


@pytest.mark.xdist_group("pages")
def test_ids_and_containers_in_a_page(visit):
    get = visit(CART).get
    cart = get(id="cart")
    expect(get(id="total")).to_have_text("12.50")
    assert 'these ids come near:\n  "total"' in failure(expect(get(id="totl")).to_be_visible)
    expect(cart.get("Remove")).to_have_count(2)
    # An empty container does not borrow what is beside it.
    expect(get(id="saved").get("Remove")).to_have_count(0)
    expect(get(id="faded")).to_be_hidden()
    cart.get("Remove", nth=1).click()
    expect(cart).to_have_text("Tea Remove")


@pytest.mark.xdist_group("pages")
def test_a_tree_baseline(visit, baselines, monkeypatch):
    browser = visit(CART)
    file, options = baselines / "cart.txt", {"mask": [browser.get(id="clock")]}
    monkeypatch.setenv("CI", "true")
    with pytest.raises(AssertionError, match="is missing, and CI is set"):
        expect(browser).to_match_tree("cart", **options)
    assert not file.exists()
    monkeypatch.delenv("CI")
    with pytest.warns(UserWarning, match="nothing was compared"):
        expect(browser).to_match_tree("cart", **options)
    written = file.read_text()
    assert "  text [masked]\n" in written

    file.write_bytes(b"\xef\xbb\xbf\r\n" + written.replace("\n", "  \r\n\r\n").encode())
    expect(visit(CART)).to_match_tree("cart", **options)
    problem = failure(expect(visit(CART.replace("Jam", "Ham"))).to_match_tree, "cart", **options)
    assert '\n-  text "Jam"\n+  text "Ham"\n' in problem
    assert (baselines.parent / "evidence/cart-actual.txt").read_text() == written.replace("Jam", "Ham")
    assert "no line of its own" in failure(expect(browser).to_match_tree, "cart", mask=[browser.get(id="total")])

    monkeypatch.setattr(baseline_settings, "current", baseline_settings.current._replace(update=True))
    with pytest.warns(UserWarning, match="wrote the baseline"):
        expect(browser).to_match_tree("cart", **options, timeout=1)
    assert file.read_text() == written.replace("Jam", "Ham")
    with pytest.raises(UsageError, match="not a name"):
        expect(browser).to_match_tree("../cart")


@pytest.mark.xdist_group("pages")
@pytest.mark.filterwarnings("ignore:omabox. wrote")
def test_baselines_of_a_page_and_of_an_element(visit, baselines, page_host):
    browser = visit(CART)
    clock, cart = browser.get(id="clock"), browser.get(id="cart")
    expect(browser).to_match_screenshot("page", mask=[clock])
    expect(cart).to_match_screenshot("cart")
    tree = ("shot", "--compare", baselines / "page.txt", "--mask", "clock")
    page_host(*tree)

    visit(CART)
    expect(browser).to_match_screenshot("page", mask=[clock])
    assert page_host(*tree).stdout == ""
    assert "the picture differs from page.png" in failure(expect(browser).to_match_screenshot, "page")

    visit(CART.replace("Jam", "Jan"))
    browser.box.wait_still()
    problem = failure(expect(cart).to_match_screenshot, "cart")
    for kind in ("expected", "actual", "diff"):
        assert f"{kind}: {baselines.parent}/evidence/cart-{kind}.png" in problem
    assert '+  text "Jan"' in Path(page_host(*tree, "--timeout", 0, code=1).stdout.strip()).read_text()


@pytest.mark.shares_box
def test_absence_is_not_taken_on_trust(omabox):
    box = Box.get()
    with pytest.raises(OmaboxError, match="no page is open"):
        expect(box.browser.get("Error")).to_be_hidden()
    omabox.form("qt")
    expect(box.widget.get("Save")).to_be_visible()
    box.run(["kill", f"-{signal.SIGSTOP}", str(box.windows()[0].pid)], check=True)
    assert "does not answer" in failure(expect(box.widget.get("Save")).to_be_hidden)


@pytest.mark.shares_box
def test_the_command_line_has_the_same_assertions(omabox):
    omabox.form("qt")
    omabox("widget", "fill", "@role=textbox name=Name", "Ada")
    assert omabox("wait", "that", "value", "Ada", "--on", "Name").stdout == "Ada\n"
    assert omabox("wait", "that", "count", "--read", "--on", "@role=textbox").stdout == "3\n"
    done = omabox("wait", "that", "state", "enabled", "--not", "--on", "Save", "--timeout", 0, code=124)
    assert 'expected the element named "Save" not to be enabled' in done.stderr
    for words, problem in {
        ("text", "--on", "Name"): "needs what is expected",
        ("visible",): "needs a target",
        ("count", "-1", "--on", "Name"): "is not a count",
        ("text", "(", "--regex", "--on", "Name"): "not a regular expression",
        ("visible", "--on", "@role=button colour=red"): "is malformed",
        ("visible", "--on", "@nth=1"): "has no name, role, text or id",
    }.items():
        assert problem in omabox("wait", "that", *words, code=2).stderr


@pytest.mark.no_box
def test_a_locator_refuses_mistakes_at_once():
    widget = Box.__new__(Box).widget
    for mistake in ({}, {"name": re.compile("a")}, {"name": "a", "nth": -1}, {"text": " "}):
        with pytest.raises(UsageError):
            widget.get(**mistake)
    with pytest.raises(TypeError, match="neither true nor false"):
        assert widget.get("Save")
    with pytest.raises(UsageError, match="locator"):
        expect("Save")


@pytest.mark.no_box
def test_any_description_survives_being_written_as_a_target():
    chance = random.Random(1)
    pieces = ["a", " ", '"', "\\", "=", "@id=", "name=", "\n", "é", "\u202e", "1", "nth="]

    def text():
        return "x" + "".join(chance.choices(pieces, k=chance.randrange(6)))

    for _ in range(2000):
        inner = Description(text(), id=text())
        outer = Description(text()[1:], "button", text(), nth=chance.randrange(3), within=str(inner))
        assert Description.parse(str(outer)) == outer
        assert Description.parse(outer.within) == inner
        try:
            Description.parse(f"@name={text()[1:]}")
        except UsageError as error:
            assert error.hint

"""Input to pages either does what was asked, or says that it did not."""

import os
import subprocess

import pytest
from harness import PATIENCE
from pages import AT_ONCE, lines, node_modules

from omabox import OmaboxError, UsageError

pytestmark = pytest.mark.xdist_group("pages")

SVG = b'<svg xmlns="http://www.w3.org/2000/svg"'
TOGGLE_OPTION = "event.target.ariaSelected = event.target.ariaSelected != 'true'"
CODE = 'def f(x):\n    if x:\n        return [{"é": (1,\n2)}]\n' + "".join(f"line_{n} = {n}\n" for n in range(200))
EDITORS = {
    "monaco": """import * as monaco from "monaco-editor"
        const editor = monaco.editor.create(place, {value: "old", language: "python", ariaLabel: "Code"})
        window.held = () => editor.getValue()""",
    "codemirror": """import {EditorView, basicSetup} from "codemirror"
        const named = EditorView.contentAttributes.of({"aria-label": "Code"})
        const view = new EditorView({doc: "old", extensions: [basicSetup, named], parent: place})
        window.held = () => view.state.doc.toString()""",
    "codemirror5": """import CodeMirror from "codemirror5"
        import "codemirror5/lib/codemirror.css"
        const editor = CodeMirror(place, {value: "old", lineNumbers: true, screenReaderLabel: "Code"})
        window.held = () => editor.getValue()""",
}


def bundled(site, folder, source):
    """Serve a script with the npm packages that it imports, and return the tags that load it."""
    (folder / "app.js").write_text(source)
    build = ["esbuild", "app.js", "--bundle", "--outdir=out", "--loader:.ttf=dataurl", "--log-level=error"]
    subprocess.run(build, cwd=folder, env=os.environ | {"NODE_PATH": str(node_modules())}, check=True)
    site.pages |= {f"/{file.name}": file.read_bytes() for file in (folder / "out").iterdir()}
    return "<meta charset=utf-8><link rel=stylesheet href=/app.css><script src=/app.js></script>"


def test_a_click_reaches_its_target_wherever_that_is(visit, site):
    site.pages["/old"] = "<button onclick=\"parent.log.push('quirks')\">No doctype</button>"
    site.pages["/sealed"] = "<label><input type=checkbox>Sandboxed</label><input aria-label=Sealed>"
    for name in ("off", "on"):
        site.pages[f"/{name}.svg"] = SVG + b' width="20" height="20"/>'
    browser = visit("""<style>#more { content: url(/off.svg) } #more:hover { content: url(/on.svg) }
        .icon::before { content: "\\f07b" }
        td::before { content: ""; display: inline-block; width: 14px; height: 14px; cursor: pointer }</style>
        <iframe src=/old></iframe><iframe src=/sealed sandbox></iframe>
        <p><span id=more role=button aria-label=More onclick=note('more')></span>
        <p><button class=icon onclick=note('reports')> Reports</button><p>Reports
        <table><tr onclick="event.offsetX < 16 && note('twisty')"><td>A long thread</table>
        <ul role=tree onclick="note(event.target.closest('li').id)"><li role=treeitem aria-label=Folder id=folder>Folder
          <ul role=group><li role=treeitem id=a>A<li role=treeitem id=b>B<li role=treeitem id=c>C</ul></ul>
        <input aria-label=Name onblur="error.hidden = false"><p id=error hidden style=height:80px>Too short</p>
        <p><button onclick=note('send')>Send</button>
        <button onmousedown="cover.hidden = false; note('opened')">Opens on press</button>
        <div id=cover hidden style="position:fixed;inset:0"></div>""")
    twisty = [each.ref for each in browser.snapshot().elements if each.role == "clickable"][-1]
    for target in ("No doctype", "More", "Reports", twisty, "Folder", "Name", "Send", "Opens on press"):
        browser.click(target)
    assert browser.eval("log") == ["quirks", "more", "reports", "twisty", "folder", "send", "opened"]
    browser.eval("cover.remove()")
    browser.check("Sandboxed")
    browser.fill("Sealed", "a")
    browser.type("Sealed", "b")
    assert browser.text("Sealed") == "ab"
    assert 'checkbox "Sandboxed" [checked]' in lines(browser)


def test_a_click_that_would_go_elsewhere_fails_and_clicks_nothing(visit):
    browser = visit("""<div style=height:300px onclick=note('behind')>
        <button onmousedown="this.style.marginTop = '100px'">Slips</button>
        <button onmouseover="this.style.translate = `0 ${flees = !window.flees ? 99 : 0}px`">Flees</button></div>
        <button onmousedown="this.replaceWith(this.cloneNode(true))" onclick=note('redrawn')>Redrawn</button>""")
    with pytest.raises(OmaboxError, match="before the click was complete"):
        browser.click("Slips")
    with pytest.raises(OmaboxError, match="before the click was complete"):
        browser.click("Redrawn")
    with pytest.raises(OmaboxError, match="moves away"):
        browser.click("Flees", **AT_ONCE)
    assert browser.eval("log") == []


def test_an_action_with_no_effect_says_so(visit, page_host):
    browser = visit("""<button>Dead</button><button onclick="this.title += 1">Live</button><input aria-label=Field>
        <button onclick="requestAnimationFrame(() => this.title = 1)">Next frame</button>
        <button onclick="host.shadowRoot.append(1)">Shadow</button><button onclick="fetch('/')">Request</button>
        <div id=host><template shadowrootmode=open></template></div><p>Card<p>Bin
        <div style=height:30px;overflow:auto onscroll="this.title += 1"><button style=margin-top:99px>Low</button>""")
    assert browser.click("Low").no_effect
    assert "no effect" in page_host("browser", "click", "Dead").stderr
    for name in ("Live", "Next frame", "Shadow", "Request", "Field"):
        assert not browser.click(name).no_effect, name
    assert not browser.press("a").no_effect
    assert browser.press("F9").no_effect
    assert browser.scroll("down").no_effect
    assert browser.drag("Card", "Bin").no_effect


def test_the_wheel_finds_a_pages_only_scroller(visit):
    browser = visit("""<body style="margin:0;height:100vh;overflow:hidden;display:flex">
        <div id=rows style=width:200px;overflow:auto><div style=height:5000px></div></div><main>Pick a row</main>""")
    assert not browser.scroll("down", 3000).no_effect
    assert browser.eval("rows.scrollTop") == 3000
    assert [browser.scroll("up", 9000).no_effect for _ in range(2)] == [False, True]


def test_keys_go_to_their_target_or_nowhere(visit):
    browser = visit("""<input aria-label=City id=city value=Oslo>
        <input aria-label=Refuses onfocus="setTimeout(() => city.focus())">
        <input aria-label=Gives-up oninput=city.focus()><input aria-label=Fixed readonly>
        <input aria-label=Digits onkeydown="return /\\d/.test(event.key)">
        <input aria-label=Town onkeyup="note(this.value)">
        <p style=position:relative><input aria-label=Covered><span style=position:absolute;inset:0>Hint</span>
        <input type=email aria-label=Mail value=zoe>""")
    for send in (browser.type, browser.fill):
        with pytest.raises(OmaboxError, match=r"does not take the focus.*City"):
            send("Refuses", "abcd", **AT_ONCE)
        with pytest.raises(OmaboxError, match="read-only"):
            send("Fixed", "abcd", **AT_ONCE)
    with pytest.raises(OmaboxError, match=r"moved the focus.*City.*held back"):
        browser.type("Gives-up", "abcd")
    with pytest.raises(OmaboxError, match='holds "1"'):
        browser.type("Digits", "a1")
    browser.fill("Town", "Os")
    browser.fill("Covered", "a")
    browser.press("b", target="Covered")
    browser.type("Mail", "@example.org")
    assert [browser.text(name) for name in ("City", "Covered", "Mail")] == ["Oslo", "ab", "zoe@example.org"]
    assert browser.eval("log") == ["Os"]


def test_a_dialog_that_cuts_typing_short_leaves_later_keys_alone(visit):
    browser = visit("""<input aria-label=Warns oninput="alert('Careful'); other.focus()"><input id=other>
        <input aria-label=Tags oninput="if (this.value.endsWith(',')) { this.before(this.value); this.value = '' }">""")
    assert browser.fill("Warns", "a").dialog.kind == "alert"
    browser.dialog("accept")
    browser.press("b")
    assert browser.text(id="other") == "b"
    browser.type("Tags", "red,")
    browser.type("Tags", "green,blue")
    assert (browser.text(), browser.text("Tags")) == ("red,green,", "blue")


def test_a_dialog_in_a_new_tab_does_not_hold_up_the_click_that_opened_it(visit, site):
    site.page("<script>onload = () => alert('Hello')</script>", "/popup")
    browser = visit("<button onclick=window.open('/popup')>Open</button>")
    assert browser.click("Open").dialog.message == "Hello"
    browser.dialog("accept")
    browser.close()


def test_a_code_is_spread_over_its_boxes(visit):
    onward = "setTimeout(() => this.nextElementSibling?.focus())"
    browser = visit("<p>" + "".join(f'<input aria-label=D{n} maxlength=1 oninput="{onward}">' for n in range(3)))
    for send, code in ((browser.fill, "123"), (browser.type, "456")):
        send("D0", code)
        assert [browser.text(f"D{n}") for n in range(3)] == list(code)
    with pytest.raises(OmaboxError, match='holds "123"'):
        browser.fill("D0", "1234")


@pytest.mark.parametrize("editor", EDITORS)
def test_real_code_editors_are_filled_and_read_back(visit, site, tmp_path, editor):
    browser = visit("<div id=place style=height:400px></div>" + bundled(site, tmp_path, EDITORS[editor]))
    browser.fill("Code", CODE, timeout=PATIENCE)
    assert browser.eval("held()") == CODE
    browser.fill("Code", "a = 1\n  b")
    browser.type("Code", " = 2;")
    browser.press("Backspace", target="Code")
    browser.wait("b = 2", timeout=PATIENCE)
    assert browser.eval("held()") == "a = 1\n  b = 2" == browser.text("Code")
    assert 'textbox "Code" value="a = 1\\n  b = 2"' in browser.snapshot().text
    browser.fill("Code", "")
    assert browser.eval("held()") == ""


def test_a_selection_is_reached_from_any_other(visit):
    browser = visit(f"""<ul role=listbox aria-label=Toppings aria-multiselectable=true onclick="{TOGGLE_OPTION}">
          <li role=option aria-selected=true>Olives<li role=option aria-selected=false>Onion<li role=option>Ham</ul>
        <ul role=listbox aria-label=Size onclick="{TOGGLE_OPTION}"><li role=option aria-selected=true>Large</ul>
        <ul role=listbox aria-label=Broken><li role=option aria-selected=false>Never</ul>
        <input role=combobox aria-label=Fruit aria-expanded=false id=fruit onkeydown="fruits.hidden = false">
        <ul role=listbox id=fruits hidden onclick="fruit.value = event.target.innerText; this.hidden = true">
          <li role=option>Fig</ul>
        <input role=combobox aria-label=State aria-controls=states id=state value=Texas aria-expanded=true
          oninput="states.firstChild.innerText = this.value == 'Ohio' ? 'Ohio' : 'Texas'">
        <div role=grid id=states onclick="note(event.target.innerText)"><div role=gridcell>Texas</div></div>
        <div onclick="dead.hidden = false">Plain</div><div id=dead hidden><p>Nothing</div>
        <select aria-label=Stubborn onchange="fetch('/').then(() => this.value = 'A')"><option>A<option>B</select>""")

    def chosen():
        return [each.name for each in browser.snapshot(within="Toppings").elements if "selected" in each.states]

    for names in (["Olives"], ["Onion", "Ham"], ["Olives", "Ham"]):
        browser.select("Toppings", names)
        assert chosen() == names
    browser.select("Size", "Large")
    assert 'option "Large" [selected]' in lines(browser)
    browser.select("Fruit", "Fig")
    assert browser.text("Fruit") == "Fig"
    browser.select("State", "Ohio")
    with pytest.raises(OmaboxError, match='no option "Utah"'):
        browser.select("State", "Utah", **AT_ONCE)
    assert (browser.eval("log"), browser.text("State")) == (["Ohio"], "Ohio")
    with pytest.raises(OmaboxError, match="nothing changed"):
        browser.select("Plain", "Nothing")
    with pytest.raises(OmaboxError, match="does not show it as chosen"):
        browser.select("Broken", "Never")
    with pytest.raises(OmaboxError, match='changed combobox "Stubborn" to "A"'):
        browser.select("Stubborn", "B")


def test_a_list_that_hides_its_page_is_closed_and_tags_count_as_chosen(visit):
    browser = visit(f"""<script>show = on => {{ box.ariaExpanded = page.ariaHidden = on; list.hidden = !on }}
          onkeydown = event => event.key == "Escape" && show(false)</script>
        <div id=page><button role=combobox id=box aria-label=Many onclick=show(true)>None</button></div>
        <ul role=listbox id=list hidden aria-multiselectable=true onclick="{TOGGLE_OPTION}"><li role=option>Ham</ul>
        <div><span>Fig</span><input role=combobox aria-label=Tags></div>""")
    browser.select("Many", "Ham")
    assert browser.eval("[list.hidden, list.firstChild.ariaSelected]") == [True, "true"]
    browser.select("Tags", "Fig", **AT_ONCE)


def test_a_box_is_checked_from_any_state(visit):
    cycle = "this.ariaChecked = {false: 'mixed', mixed: 'true', true: 'false'}[this.ariaChecked]"
    browser = visit(f"""<div role=checkbox aria-checked=mixed onclick="{cycle}">Three</div>
        <label><input type=checkbox id=some>Some</label><script>some.indeterminate = true</script>
        <label><input type=checkbox onchange="fetch('/').then(() => this.checked = false)">Refused</label>
        <p onclick="this.innerHTML = '<input type=checkbox aria-label=Redrawn>'">
          <input type=checkbox aria-label=Redrawn>""")
    for off in (True, False):
        for name in ("Three", "Some"):
            browser.check(name, off=off)
            assert f'checkbox "{name}"' + ("" if off else " [checked]") in lines(browser)
    for name in ("Refused", "Redrawn"):
        with pytest.raises(OmaboxError, match="still off"):
            browser.check(name)


def test_fill_sets_sliders_of_either_kind(visit):
    step = "{ArrowUp: 5, ArrowDown: -5, PageUp: 50, PageDown: -50}[event.key] ?? 0"
    browser = visit(f"""<div role=slider tabindex=0 aria-label=Heat aria-valuenow=0 aria-valuemin=0 aria-valuemax=500
          onkeydown="this.ariaValueNow = Math.max(0, Math.min(500, +this.ariaValueNow + ({step})))">o</div>
        <input type=range aria-label=Native step=0.5>""")
    for number in ("235", "500", "15"):
        browser.fill("Heat", number)
        assert f'slider "Heat" value="{number}"' in lines(browser)
    for number, problem in (("17", "went to 15"), ("501", "from 0 to 500"), ("hot", "write a number")):
        with pytest.raises(OmaboxError, match=problem):
            browser.fill("Heat", number)
    browser.fill("Native", "2.50")
    assert browser.text("Native") == "2.5"


def test_a_real_sortable_list_takes_a_drop_on_either_side(visit, site, tmp_path):
    script = 'import Sortable from "sortablejs"; window.sortable = Sortable.create(list)'
    browser = visit("<ul id=list style=line-height:40px><li>A<li>B<li>C<li>D</ul>" + bundled(site, tmp_path, script))
    assert not browser.drag("A", "C", side="after").no_effect
    assert browser.text().split() == list("BCAD")
    browser.drag("D", "B", side="before")
    assert browser.text().split() == list("DBCA")
    browser.eval("sortable.option('disabled', true)")
    with pytest.raises(OmaboxError, match="not just after"):
        browser.drag("D", "A", side="after")


def test_a_range_of_text_is_selected(visit):
    browser = visit("""<p>One <b>two</b>
          three (two)</p><textarea aria-label=Note onmouseup=log.push(1)>alpha beta</textarea>
        <div contenteditable aria-label=Doc>red fox</div>
        <p style=user-select:none>Protected""")
    browser.select_text("e two thr")
    assert browser.eval("String(getSelection())") == "e two thr"
    with pytest.raises(UsageError, match="2 times"):
        browser.select_text("two")
    browser.select_text("two", occurrence=1)
    assert browser.eval("getSelection().anchorNode.data.includes('(two)')") is True
    browser.select_text("beta", target="Note")
    assert browser.eval("log") == [1]
    browser.press("x")
    browser.select_text("fox", target="Doc")
    browser.press("ctrl+b")
    assert (browser.text("Note"), browser.eval("e => e.innerHTML", target="Doc")) == ("alpha x", "red <b>fox</b>")
    for text, problem in (("Protected", "does not let"), ("Absent", "does not show")):
        with pytest.raises(OmaboxError, match=problem):
            browser.select_text(text, **AT_ONCE)


def test_a_target_is_narrowed_by_its_container_its_number_or_its_id(visit, page_host):
    def delete(who):
        return f"<button onclick=note('{who}')>Delete</button>"

    browser = visit(f"""<table><tr><td>Ann<td>{delete("ann")}<tr><td>Bob<td>{delete("bob")}<tr><td>Cy<td></table>
        <div class=card><h3>Pears</h3><p>{delete("pears")}</div><div class=card><h3>Plums</h3><p>Sold out</div>
        <form aria-label=Other>{delete("other").replace("<button", "<button type=button")}</form>
        <span data-testid=plain onclick=note('plain')>x</span><input id=nameless><b id=total>12</b>""")
    for options in ({"within": "Bob"}, {"within": "Pears"}, {"within": "Other"}, {"nth": 0}):
        browser.click("Delete", **options)
    page_host("browser", "click", "--id", "plain")
    browser.click(role="button", nth=1)
    assert browser.eval("log") == ["bob", "pears", "other", "ann", "plain", "bob"]
    browser.fill("", "text", id="nameless")
    assert [browser.text(id="nameless"), browser.text(id="total")] == ["text", "12"]
    for options in ({"within": "Cy"}, {"within": "Plums"}, {"nth": 4}, {"id": "plain"}):
        with pytest.raises(OmaboxError, match=r"there is no"):
            browser.click("Delete", **options, **AT_ONCE)
    assert "no target" in page_host("browser", "click", "--nth", "1", code=2).stderr


def test_a_viewport_gives_a_phones_layout(visit, page_host):
    browser = visit("""<meta name=viewport content=width=device-width><button onclick=note('menu')>Menu</button>
        <style>@media (min-width: 500px) { button { display: none } }</style>""")
    try:
        page_host("browser", "viewport", "390x844", "--mobile")
        assert browser.eval("[innerWidth, innerHeight, matchMedia('(pointer: coarse)').matches]") == [390, 844, True]
        assert browser.shot().image().size == (390, 844)
        browser.click("Menu")
        # With no viewport tag, a phone draws a wide page small.
        visit("<button style=margin:700px onclick=note('far')>Far</button>").click("Far")
        assert browser.eval("log") == ["far"]
    finally:
        browser.viewport()
    assert browser.eval("innerWidth") > 1000
    assert "390x844" in page_host("browser", "viewport", "phone", code=2).stderr


def test_no_page_breaks_the_scripts_that_examine_it(visit, site):
    names = "id parentNode matches closest children localName innerText getRootNode labels focus classList shadowRoot"
    fields = "".join(f"<input name={name} aria-label={name}>" for name in names.split())
    site.pages["/drawing.svg"] = SVG + b'><a href="#x"><text y="20">Go</text></a></svg>'
    browser = visit(f"""<script>for (const name of ['matches', 'closest', 'focus']) Element.prototype[name] = null;
          Array.prototype.find = JSON.stringify = window.requestAnimationFrame = null</script>
        <form aria-label=Form>{fields}<button type=button onclick=note('in')>Inside</button></form>
        <img name=body><img name=documentElement><p id=omaboxCall><p id=click><iframe name=innerWidth></iframe>
        <svg role=button aria-label=Shape width=40 height=40 onclick=note('svg')><circle r=20 /></svg>
        <math onclick=note('math')><mi>Formula</mi></math><video controls aria-label=Film></video>""")
    for name in ("Inside", "Shape", "Formula", "Form", "Test"):
        browser.click(name)
    browser.fill("matches", "a")
    browser.fill("Form", "b")
    browser.press("c", target="Form")
    browser.scroll("down", target="Form")
    browser.drag("Inside", "Form")
    browser.select_text("Inside", target="Form")
    assert (browser.text("id"), browser.eval("log.slice(0, 3).join()")) == ("bc", "in,svg,math")
    for refused in (browser.check, lambda name: browser.select(name, "x", **AT_ONCE)):
        with pytest.raises(OmaboxError, match=r"not a check box|no option"):
            refused("Form")
    browser.open(f"http://127.0.0.1:{site.port}/drawing.svg")
    assert browser.click("Go").url.endswith("#x")

"""A snapshot of a page has what a person sees, and nothing that they cannot."""

import pytest
from pages import lines

pytestmark = pytest.mark.xdist_group("pages")


def test_what_cannot_be_seen_is_left_out(visit):
    browser = visit("""<button>Shown</button>
        <div hidden><label for=a>Street</label><input id=a><table><tr><td onclick=1>1</table></div>
        <div style=visibility:hidden onclick=1>Invisible</div>
        <div style=height:0;overflow:hidden><a href=#>Folded</a><input aria-label=Inside>
          <p style=position:fixed;bottom:0>Escapes</div>
        <div aria-hidden=true><input class=behind><button onclick=1></button></div>
        <input aria-label=Trap style=position:absolute;left:-9999px><p style=font-size:0>Tiny
        <p style=position:absolute;width:1px;height:1px;overflow:hidden>For readers</p>
        <style>.row button { opacity: 0 } .row:is(:hover, :focus-within) button { opacity: 1 }</style>
        <div class=row>Row <button onclick=note('edit')>Edit</button></div>
        <div id=list style=height:30px;overflow:auto><p>Scrolled<p style=margin-top:900px>End</div>
        <script>list.scrollTop = 999</script>""")
    seen = ['button "Shown"', 'text "Escapes"', 'text "Row"', "group [scrollable]", 'text "Scrolled"', 'text "End"']
    assert lines(browser) == seen
    assert browser.text().split() == ["Shown", "Escapes", "Row", "Scrolled", "End"]
    browser.click("Edit")
    assert browser.eval("log") == ["edit"]
    assert 'button "Edit"' in lines(browser)


def test_a_containers_label_does_not_hide_what_it_happens_to_spell(visit):
    browser = visit("<section aria-label='Room 12'><p>Room 12<p>2</section>")
    assert lines(browser) == ['region "Room 12"', 'text "2"']


def test_find_brings_the_row_of_a_table_with_no_headers(visit):
    browser = visit("""<table><tr><td>Ann<td>Oslo<td><button>Remove</button>
        <tr><td>Bob<td>Lima<td><button>Invite</button></table><p>Two people""")
    found = [element.name for element in browser.snapshot(find="Lima").elements[1:]]
    assert list(dict.fromkeys(found)) == ["Bob", "Lima", "Invite"]


def test_values_are_as_they_are_displayed(visit):
    browser = visit("""<input type=number aria-label=Price value=1.50><input type=number aria-label=Big value=123456789>
        <div role=slider aria-label=Day aria-valuenow=2 aria-valuetext=Tuesday tabindex=0>o</div>
        <div role=spinbutton aria-label=Sum aria-valuenow=12345678.9 tabindex=0>o</div>
        <select aria-label=Land><option value=no>Norway</select><textarea aria-label=Note>a</textarea>
        <input role=spinbutton aria-label=Empty><iframe id=frame></iframe>
        <script>frame.contentDocument.designMode = "on"; frame.contentDocument.body.append("Dear all")</script>""")
    assert lines(browser, interactive=True) == [
        'spinbutton "Price" value="1.50"',
        'spinbutton "Big" value="123456789"',
        'slider "Day" value="Tuesday"',
        'spinbutton "Sum" value="12345678.9"',
        'combobox "Land" value="Norway" [collapsed]',
        'textbox "Note" value="a" [multiline]',
        'spinbutton "Empty"',
        'textbox value="Dear all"',
    ]


def test_a_control_has_its_state_however_it_is_styled(visit):
    browser = visit("""<label><input type=checkbox hidden checked>Hidden</label>
        <input type=radio id=r style=display:none><label for=r>Apart</label>
        <label><input type=checkbox checked style=opacity:0;position:absolute>Clear</label>
        <label><input type=checkbox style=position:absolute;left:-999px>Away</label>
        <div class="tab is-active" onclick=1>By class</div><a href=# aria-current=page>Here</a>
        <button class=active aria-pressed=false>Said</button><button aria-haspopup=menu>Menu</button>""")
    browser.check("Apart")
    browser.check("Away")
    assert lines(browser) == [
        'checkbox "Hidden" [checked]',
        'radio "Apart" [checked]',
        'checkbox "Clear" [checked]',
        'checkbox "Away" [checked]',
        'clickable "By class" [selected]',
        'link "Here" [current]',
        'button "Said"',
        'button "Menu" [collapsed]',
    ]


def test_an_icon_with_no_name_has_a_hint_that_names_it(visit):
    browser = visit("""<style>span, i { display: inline-block; width: 20px; height: 20px }
          .fa::before { content: "\\f07b" } .trash { cursor: pointer }</style>
        <span class=trash onclick=note('trash')></span>
        <button class="btn p-2"><i class="fa fa-lg fa-pen-square" aria-hidden=true></i></button>
        <button><svg width=9 height=9><use href="/sprite.svg#icon-close" /></svg></button>
        <a href=#><img src=/img/shoppingCart.png?v=2 width=9 height=9></a>
        <button><i class="fa fa-save"></i> Save</button><button class="css-1x7f3k2" data-testid=send-mail></button>
        <p>Paid <i class="fa fa-check"></i><p><span style="background: olive"></span>
        <svg width=20 height=20><circle r=9 fill=red onclick=1 /></svg>""")
    assert lines(browser) == [
        'clickable hint="trash"',
        'button hint="pen square"',
        'button hint="close"',
        'link hint="shopping cart"',
        'button "Save"',
        'button hint="send mail"',
        'text "Paid"',
        'image hint="check"',
        'image hint="olive"',
        'graphics-symbol hint="red circle"',
    ]
    browser.click("trash")
    assert browser.eval("log") == ["trash"]

"""Whole jobs in apps that we did not write, by name alone. Each is judged by the file or the state that results."""

import io
import shutil
import subprocess
import zipfile

import pytest
from harness import CHROMIUM, PATIENCE, App, eventually

from omabox import OmaboxError

pytestmark = pytest.mark.real_job

NO_TIPS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"""


@pytest.fixture
def box(host):
    return host.up(size="1280x800", net="isolated")


@pytest.fixture
def x11_box(host):
    return host.up(size="1280x800", net="isolated", xwayland=True)


def shell(box, line):
    return box.run(["sh", "-c", f"cd; {line}"]).stdout


def start_reporting(host, *command):
    return App(host.start("run", "--", *command, stderr=subprocess.STDOUT))


def start_office(box, program):
    # Otherwise the tip of the day may open at any moment.
    shell(box, "mkdir -p .config/libreoffice/4/user")
    box.put(NO_TIPS.encode(), ".config/libreoffice/4/user/registrymodifications.xcu")
    box.start([program, "--norestore", "--nologo"])


def test_calc_saves_a_formula_as_xlsx(host, box):
    start_office(box, "localc")
    for cell, text in {"A1": "12", "A2": "30", "B300": "Apple", "B301": "App", "A3": "=SUM(A1:A2)"}.items():
        box.widget.fill(cell, text, timeout=PATIENCE)
    assert [box.widget.read(cell).value for cell in ("A3", "B301")] == ["42", "App"]
    cells = [each.name for each in box.widget.snapshot().elements if each.role == "cell"]
    assert "A3" in cells
    assert "B300" not in cells
    box.widget.menu(["File", "Save As"])
    box.widget.fill("Name", "sums", timeout=PATIENCE)
    box.widget.select("", "Excel 2007-365 (.xlsx)", role="combobox", window="Save")
    box.widget.click("Save")
    box.widget.click("Use Excel 2007-365 Format", timeout=PATIENCE)
    box.wait_window("title:^sums.xlsx", timeout=PATIENCE)
    saved = zipfile.ZipFile(io.BytesIO(host("file", "get", "sums.xlsx", "-", text=False).stdout))
    assert b">SUM(A1:A2)</f><v>42</v>" in saved.read("xl/worksheets/sheet1.xml")


@pytest.mark.long
def test_writer_exports_a_pdf(box):
    start_office(box, "lowriter")
    box.widget.fill("Untitled 1 - LibreOffice Document", "Dear reader\nThe order is ready", timeout=PATIENCE)
    box.widget.menu(["File", "Export As", "Export Directly as PDF"])
    box.widget.fill("Name", "letter", timeout=PATIENCE)
    box.widget.click("Export")
    eventually(lambda: shell(box, "pdftotext letter.pdf -").strip(), "Dear reader\nThe order is ready")


@pytest.mark.long
def test_keepassxc_makes_a_database_with_an_entry(box):
    box.start(["keepassxc"])
    widget = box.widget
    widget.click("Create new database", timeout=PATIENCE)
    widget.fill("Database name field", "Vault", timeout=PATIENCE)
    widget.click("Continue")
    widget.fill("Decryption time in seconds", "1")
    widget.click("Continue")
    for field in ("Password field", "Repeat password field"):
        widget.fill(field, "correct horse", timeout=PATIENCE)
    widget.click("Done")
    widget.fill("File name", "vault.kdbx", timeout=PATIENCE)
    widget.click("Save")
    widget.menu(["Entries", "New Entry"], timeout=PATIENCE)
    for field, text in {"Title field": "Example", "Username field": "ada", "Password field": "hunter two"}.items():
        widget.fill(field, text)
    widget.click("OK")
    show = "echo correct horse | keepassxc-cli show -q -a Title -a UserName -a Password vault.kdbx Example"
    eventually(lambda: shell(box, show), "Example\nada\nhunter two\n")


def test_mousepad_opens_replaces_and_saves(box):
    shell(box, "echo one cat, two cats > pets.txt")
    box.start(["mousepad"])
    widget = box.widget
    widget.menu(["File", "Open"], timeout=PATIENCE)
    widget.click("Home", timeout=PATIENCE)
    widget.click("pets.txt")
    widget.click("Open")
    box.wait_window("pets.txt", timeout=PATIENCE)
    widget.menu(["Search", "Find and Replace"])
    widget.fill("Search for", "cat", timeout=PATIENCE)
    widget.fill("Replace with", "dog")
    widget.check("Replace all in")
    widget.click("Replace All")
    widget.click("Close", window="Find and Replace")
    widget.menu(["File", "Save"])
    eventually(lambda: shell(box, "cat pets.txt"), "one dog, two dogs\n")


def test_thunar_renames_files_in_its_icon_view_and_far_down_its_list(box):
    shell(box, "mkdir notes; cd notes; touch draft.txt $(seq -f page%g.txt 300)")
    box.start(["thunar", "/home/box/notes"])
    widget = box.widget

    def rename(name):
        widget.fill("Enter the new name", name, timeout=PATIENCE)
        widget.click("Rename")
        eventually(lambda: name in shell(box, "ls notes").split())

    widget.click("draft.txt", "right", timeout=PATIENCE)
    widget.click("Rename")
    rename("final.txt")
    widget.menu(["View", "List View"])
    widget.click("page250.txt")
    widget.menu(["Edit", "Rename"])
    rename("chapter.txt")
    expected = {"final.txt", "chapter.txt", *(f"page{number}.txt" for number in range(1, 301) if number != 250)}
    assert set(shell(box, "ls notes").split()) == expected


def send_the_order(box):
    widget = box.widget
    widget.fill("Name", "Ada", timeout=PATIENCE)
    assert "See the terms first." in str(box.text())
    widget.fill("City", "Leeds")
    widget.select("Country", "Peru")
    widget.check("Agree")
    widget.click("Send", id="submit-order")
    box.wait_window("title:^Ada Leeds Peru on", timeout=PATIENCE)


def test_firefox_sends_a_form_and_its_other_tabs_are_out_of_reach(host):
    # Browsers mix device pixels with logical ones, which shows only on a scaled screen.
    box = host.up(size="1280x800", scale=1.25, net="isolated")
    behind = box.put(b"<title>Behind</title><button>Keep</button>", "behind.html").path
    box.start([shutil.which("firefox-esr") or "firefox", behind, host.put("order.html")])
    box.widget.wait("Keep", timeout=PATIENCE)
    box.widget.click("Order", role="tab", timeout=PATIENCE)
    box.widget.wait("Keep", gone=True, timeout=PATIENCE)
    with pytest.raises(OmaboxError, match="no element named"):
        box.widget.click("Keep", timeout=0)
    send_the_order(box)


@pytest.mark.parametrize("scale", [1, 1.25])
def test_a_chromium_app_sends_a_form(host, scale):
    box = host.up(size="1280x800", scale=scale, net="isolated")
    box.start([*CHROMIUM, f"--app=file://{host.put('order.html')}"])
    send_the_order(box)


def test_webkitgtk_sends_a_form(host, box):
    box.start(["/usr/bin/python3", host.put("webkit_view.py"), f"file://{host.put('order.html')}"])
    send_the_order(box)


@pytest.mark.parametrize("platform", ["wayland", "xcb"])
def test_kcalc_takes_each_digit(x11_box, platform):
    x11_box.start(["kcalc", "-platform", platform])
    x11_box.widget.menu(["Settings", "Science Mode"], timeout=PATIENCE)
    x11_box.widget.wait("Mod", timeout=PATIENCE)
    for digit in "789456123":
        x11_box.widget.click(digit, role="button")
    x11_box.keys("ctrl+c")
    eventually(lambda: shell(x11_box, "wl-paste -n").replace(",", ""), "789456123")


def test_a_swing_form_is_saved(host, x11_box):
    app, widget = start_reporting(host, "java", host.put("SwingForm.java")), x11_box.widget
    widget.fill("Name", "Ada", timeout=PATIENCE)
    widget.fill("Password", "hunter two")
    widget.select("Size", "Large")
    widget.fill("Volume", "7")
    widget.check("Agree")
    widget.click("Row 150")
    widget.menu(["File", "Recent", "notes.txt"])
    assert app.expect("menu") == ["notes.txt"]
    widget.click("Save")
    assert app.expect("saved") == ["Ada", "hunter two", "Large", "7", "true", "Row 150"]


def test_a_qt_quick_form_is_saved(host, box):
    app = start_reporting(host, "/usr/lib/qt6/bin/qml", host.put("form.qml"))
    box.widget.fill("Name", "Ada", timeout=PATIENCE)
    box.widget.select("Size", "Large")
    box.widget.check("Agree")
    box.widget.click("Save")
    assert app.expect("saved") == ["Ada", "Large", True]


def test_a_tk_form_is_approved(host, x11_box):
    app = start_reporting(host, "/usr/bin/python3", host.put("tk_form.py"), "dark")
    x11_box.wait_text("Order 4711", timeout=PATIENCE)
    x11_box.widget.click("Leeds", double=True)
    x11_box.type("York\tYO1 7HH")
    x11_box.widget.click("7")
    x11_box.widget.click("Approve")
    assert [app.expect("pressed"), app.expect("pressed")] == [["7"], ["Approve"]]
    assert app.expect("address") == ["York", "YO1 7HH"]


def test_htop_finds_a_process_and_ends_it(box):
    shell(box, "cp /bin/sleep stray-sleeper")
    stray = box.start(["/home/box/stray-sleeper", "600"])
    box.start(["foot", "htop"])
    box.wait_text("F3Search", timeout=PATIENCE)
    box.type("/stray-sleeper")
    box.wait_text("Search: stray-sleeper", timeout=PATIENCE)
    box.keys("Return")
    box.widget.click("Kill", window="foot", timeout=PATIENCE)
    box.wait_text("Send signal", timeout=PATIENCE)
    box.keys("Return")
    assert box.wait_job(stray.id, timeout=PATIENCE).exit_code == 143

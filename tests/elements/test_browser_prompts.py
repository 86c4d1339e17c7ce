"""Chromium's own prompts are reported and answered as a page's dialogs are, and its PDFs are read."""

import shutil
import ssl
import subprocess

import pytest
from harness import PATIENCE
from servers import Pages, serving

from omabox import OmaboxError
from omabox.system import box_paths

pytestmark = pytest.mark.xdist_group("pages")


def test_a_page_is_printed_to_a_pdf_that_can_be_read(visit, page_host, site):
    browser = visit("<p>Invoice total 4217<p><button onclick=\"print(); note('after')\">Print</button>")
    assert browser.click("Print").dialog.kind == "print"
    with pytest.raises(OmaboxError, match="waits on its print dialog"):
        browser.click("Print")
    assert browser.dialog("dismiss").dialog is None
    assert browser.eval("log") == ["after"]
    browser.click("Print")
    (saved,) = browser.dialog("accept").downloads
    site.pages["/invoice.pdf"] = page_host("file", "get", saved.path, "-", text=False).stdout
    browser.click("Print")
    visit("<a href=/invoice.pdf>Report</a><iframe src=/invoice.pdf></iframe>")
    browser.wait("Invoice total 4217", timeout=PATIENCE)
    browser.click("Report")
    assert "Invoice total 4217" in browser.text()
    assert "Zoom" not in browser.text()


def test_a_login_is_asked_for_and_stays_secret(visit, page_host, site):
    url, password = site.page("Welcome", "/private"), {"WORD": "made-up word"}
    assert "asks for a login" in page_host("browser", "open", url, code=1).stderr
    answer = ("browser", "dialog", "accept", "--user", "tester", "--pass", "WORD")
    assert "refused the login" in page_host(*answer, env={"WORD": "wrong word"}, code=1).stderr
    page_host("browser", "open", url, "--user", "tester", "--pass", "WORD", env=password)
    assert page_host("browser", "text").stdout == "Welcome\n"
    # This is another origin, so its login is not yet known.
    other = url.replace("127.0.0.1", "localhost")
    with pytest.raises(OmaboxError, match="asks for a login"):
        visit(f"<a href={other}>Enter</a>").click("Enter")
    page_host.box.browser.dialog("accept", "tester:made-up word")
    assert page_host.box.browser.text() == "Welcome"
    assert "made-up word" not in page_host("trace", "--json").stdout


def test_a_permission_and_any_other_prompt_is_answered(visit):
    browser = visit("""<button onclick="Notification.requestPermission().then(got => out.append(got))">Notify</button>
        <button onclick="navigator.geolocation.getCurrentPosition(() => 0, e => out.append(' error ' + e.code))">Locate
        </button><a href=made-up:call>Call</a><p id=out>""")
    assert browser.click("Locate").dialog.kind == "permission"
    browser.dialog("dismiss")
    browser.wait("error 1", timeout=PATIENCE)
    asked = browser.click("Notify").dialog
    assert ("notifications" in asked.message, asked.buttons) == (True, ["Block", "Allow"])
    assert browser.snapshot().elements[0].states == ("permission",)
    browser.dialog("accept")
    browser.wait("granted", timeout=PATIENCE)
    assert browser.click("Call").dialog.kind == "browser"
    with pytest.raises(OmaboxError, match="waits on its browser dialog"):
        browser.click("Notify")
    assert browser.dialog("dismiss").dialog is None


@pytest.fixture(params=["the portal's dialog", "Chromium's dialog"])
def either_dialog(request, page_host, visit):
    """Without a session bus Chromium finds no portal, as in a container."""
    if request.param == "the portal's dialog":
        yield
        return
    box, shim = page_host.box, f"{box_paths.SHIMS}/chromium"
    launcher = f'#!/bin/sh\nDBUS_SESSION_BUS_ADDRESS=disabled: exec {shutil.which("chromium")} "$@"\n'
    box.run(["install", "/dev/stdin", shim], input=launcher, check=True)
    visit("").close()
    yield
    box.run(["rm", shim], check=True)
    box.browser.close()


def test_file_pickers_take_and_save_files_and_none_is_left_open(either_dialog, visit, page_host):
    # A new box's HOME has only dot files, which the dialog then offers to complete.
    page_host.box.run(["rm", "-rf", "/home/box/Downloads"], check=True)
    browser = visit("""<p id=out></p>
        <button onclick="showOpenFilePicker().then(async ([file]) => out.append(await (await file.getFile()).text()))"
          >Open</button>
        <button onclick="showSaveFilePicker({suggestedName: 'a.txt'}).then(file => file.createWritable())
          .then(async to => { await to.write('written'); await to.close() }, error => out.append(error.name))"
          >Save</button>
        <label>Plain <input type=file id=plain oncancel="log.push('cancel')"></label>""")
    file = page_host.write("note é.txt", "contents")
    browser.upload("Open", file)
    browser.wait("contents", timeout=PATIENCE)
    assert browser.click("Save").dialog.kind == "file"
    (saved,) = browser.dialog("accept").downloads
    assert (saved.path, page_host("file", "get", saved.path, "-").stdout) == ("/home/box/Downloads/a.txt", "written")
    browser.click("Save")
    with pytest.raises(OmaboxError, match="would replace it"):
        browser.dialog("accept", saved.path)
    browser.dialog("dismiss")
    browser.wait("AbortError", timeout=PATIENCE)
    assert browser.click("Plain").file_chooser
    browser.upload("Plain", file)
    assert len(page_host.box.windows()) == 1
    assert browser.eval("[plain.files[0].name, log]") == ["note é.txt", []]


def test_a_certificate_warning_can_be_passed(visit, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(Pages, tls=tls) as server:
        server.pages = {"/": "Secure"}
        browser = visit(f"<a href=https://localhost:{server.port}>Enter</a>")
        for answer, text in (("dismiss", "Enter"), ("accept", "Secure")):
            with pytest.raises(OmaboxError, match="certificate warning"):
                browser.click("Enter")
            assert browser.snapshot().elements[0].states == ("certificate",)
            browser.dialog(answer)
            assert browser.text() == text

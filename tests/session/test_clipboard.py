import io
import random

import pytest
from harness import WAIT
from PIL import Image


def test_text_goes_to_and_from_an_app(omabox):
    assert "empty" in omabox("clipboard", "get", code=1).stderr
    app = omabox.app("gtk3")
    omabox("clipboard", "set", input="crème 🙂")
    assert omabox("clipboard", "get").stdout == "crème 🙂"
    omabox("keys", "ctrl+v", "--wait", *WAIT)
    omabox("keys", "-t", "!", "ctrl+a", "ctrl+c", "Return")
    assert app.expect("text") == ["crème 🙂!"]
    assert omabox.json("clipboard", "get")["text"] == "crème 🙂!"


@pytest.mark.shares_box
def test_images_by_mime_type(omabox):
    Image.frombytes("RGB", (1000, 1000), random.Random(9).randbytes(3_000_000)).save(picture := io.BytesIO(), "PNG")
    omabox("clipboard", "set", input=picture.getvalue(), text=False)
    assert omabox("run", "wl-paste", "-t", "image/png", text=False).stdout == picture.getvalue()
    assert "image/png" in omabox("clipboard", "get", "--type", "text/plain", code=1).stderr
    omabox("run", "wl-copy", "-t", "image/jpeg", input=b"\xff\xd8\xffdata", text=False)
    assert omabox.json("clipboard", "get", "-o", "out.jpg")["type"] == "image/jpeg"
    assert (omabox.work / "out.jpg").read_bytes() == b"\xff\xd8\xffdata"
    assert "64 MiB" in omabox("clipboard", "set", input="x" * (2**26 + 1), code=1).stderr


@pytest.mark.shares_box
def test_primary_and_sensitive(omabox):
    omabox("clipboard", "set", "--pass", "PIN", env={"PIN": "1234"})
    omabox("clipboard", "set", "--primary", "selected")
    assert omabox.sh("wl-paste -n -p; wl-paste -n") == "selected1234"
    assert "x-kde-passwordManagerHint" in omabox.json("clipboard", "types")


@pytest.mark.shares_box
def test_a_stopped_owner_times_out_and_holds_up_nothing(omabox):
    omabox.sh("wl-copy text; pkill -STOP -x wl-copy")
    waiting = omabox.start("clipboard", "get", "--timeout", "3s")
    assert omabox.shot().size == (1280, 800)
    assert waiting.wait() == 124

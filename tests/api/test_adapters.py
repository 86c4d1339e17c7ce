"""The computer-use adapters, with the vendors' own types, and the pytest plugin."""

import base64
import io

import pytest
from PIL import Image

from omabox import Box, OmaboxError

PAGE = """<body style=margin:0;height:9000px><textarea id=field style="position:fixed;inset:0;resize:none"></textarea>
<script>log = []
for (const kind of ["mousedown", "mouseup", "wheel", "keydown"]) addEventListener(kind, e => {
  log.push([kind, e.key ?? e.button, e.detail, e.shiftKey, e.clientX, Math.sign(e.deltaY)])
  e.button > 0 && e.preventDefault() })
oncontextmenu = () => false</script>"""


@pytest.fixture
def page(host, site):
    box = Box.up(size="1600x1000", url=site.page(PAGE))
    box.wait_still()

    def events(kind, count):
        box.browser.wait(script=f"log.filter(event => event[0] == '{kind}').length >= {count}")
        return [event[1:] for event in box.browser.eval("log.splice(0)") if event[0] == kind]

    return box, events, box.windows()[0].at[0]


def size_of(encoded):
    return Image.open(io.BytesIO(base64.b64decode(encoded))).size


def test_anthropics_tool(page):
    from anthropic.types.beta import BetaToolUseBlock

    box, events, left = page
    computer = box.computer(fit=800)

    def use(name, **fields):
        block = BetaToolUseBlock(id="t", type="tool_use", name=name, input=fields, toolset_name="computer")
        result = computer.anthropic(block)
        assert (result["tool_use_id"], result["toolset_name"], result.get("is_error")) == ("t", "computer", None), (
            result
        )
        return result["content"][0]

    assert size_of(use("screenshot")["source"]["data"]) == computer.size == (800, 500)
    assert size_of(use("zoom", region=[0, 0, 100, 50])["source"]["data"]) == (800, 400)
    use("triple_click", coordinate=[200, 300], text="shift")
    assert events("mouseup", 3)[-1][:4] == [0, 3, True, 401 - left]
    use("right_click")
    assert events("mouseup", 1)[0][0] == 2
    use("mouse_move", coordinate=[300, 300])
    assert use("cursor_position")["text"] == "X=300,Y=300"
    use("left_mouse_down")
    use("mouse_move", coordinate=[350, 300])
    use("left_mouse_up")
    use("left_click_drag", start_coordinate=[100, 300], coordinate=[150, 310])
    assert [event[3] + left for event in events("mouseup", 2)] == [701, 301]
    use("scroll", scroll_direction="down", scroll_amount=1, coordinate=[200, 300])
    assert events("wheel", 1)[0][4] == 1
    use("type", text="abcd")
    use("key", text="BACKSPACE", repeat=2)
    use("wait", duration=0)
    use("hold_key", text="x", duration=1)
    box.browser.wait(script="/^abxx+$/.test(field.value)")
    for bad in ({"action": "left_click", "coordinate": [900, 1]}, {"action": "type"}, {"action": "dance"}):
        assert computer.anthropic({"id": "t", "name": "computer", "input": bad})["is_error"]


def test_openais_tool(page):
    from openai.types.responses import ResponseComputerToolCall

    box, events, left = page
    computer = box.computer(fit=800)

    def use(*actions):
        call = {"id": "i", "call_id": "c", "pending_safety_checks": [], "status": "completed", "type": "computer_call"}
        answer = computer.openai(ResponseComputerToolCall(**call, actions=list(actions)))
        assert (answer["call_id"], size_of(answer["output"]["image_url"].partition(",")[2])) == ("c", (800, 500))

    use(*({"type": "click", "x": 200, "y": 300, "button": button} for button in ("left", "wheel", "forward")))
    assert [(event[0], event[3] + left) for event in events("mousedown", 3)] == [(0, 401), (1, 401), (4, 401)]
    use({"type": "drag", "path": [{"x": x, "y": 300} for x in (100, 300, 250)]}, {"type": "move", "x": 9, "y": 9})
    assert events("mouseup", 1)[0][3] + left == 501
    use({"type": "scroll", "x": 200, "y": 300, "scroll_x": 0, "scroll_y": -120})
    assert events("wheel", 1)[0][4] == -1
    use({"type": "type", "text": "old"}, {"type": "keypress", "keys": ["CTRL", "A"]}, {"type": "type", "text": "new"})
    use({"type": "keypress", "keys": ["ARROWLEFT"]}, {"type": "keypress", "keys": ["SPACE"]})
    assert box.browser.eval("field.value") == "ne w"
    with pytest.raises(OmaboxError, match="outside"):
        use({"type": "double_click", "x": 800, "y": 0})

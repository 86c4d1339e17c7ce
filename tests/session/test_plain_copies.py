"""The library copies a finished frame to the screen, where Hyprland would draw it. No picture may differ for that."""

import pytest
from harness import eventually
from PIL import ImageChops

pytestmark = pytest.mark.second_pass

# It has the same inputs as Hyprland's own shader that changes nothing.
SHADER = """#version 300 es
precision highp float;
in vec2 v_texcoord;
uniform sampler2D tex;
layout(location = 0) out vec4 fragColor;
void main() {
    vec4 colour = texture(tex, v_texcoord);
    fragColor = vec4(1.0 - colour.rgb, colour.a);
}
"""
COLOURED_WORDS = r"for n in $(seq 200); do printf '\033[38;5;%sm%s ' $n $n; done; exec cat"


def picture_of(box):
    return box.shot().image().convert("RGB")


def configure(box, settings):
    box.hyprctl("eval", f"hl.config({settings})")
    # The next shot is made by screencopy, which has a picture of its own. Later ones are of the screen's buffer.
    box.shot()


@pytest.mark.parametrize(("size", "scale"), [("1001x701", 1), ("1200x900", 1.5)])
def test_a_copied_frame_equals_one_that_a_screen_shader_has_drawn(host, size, scale):
    box = host.up(size=size, scale=scale)
    box.start(["foot", "sh", "-c", COLOURED_WORDS], wait=True)
    # Each of these changes a small part, which is copied alone.
    for word in ("one ", "two\n", "three"):
        box.type(word, wait=True)
    copied = picture_of(box)
    assert len(copied.getcolors(2**24)) > 200

    box.run(["sh", "-c", "cat > /tmp/inverting.frag"], input=SHADER, check=True)
    configure(box, '{decoration = {screen_shader = "/tmp/inverting.frag"}}')
    eventually(lambda: ImageChops.difference(ImageChops.invert(picture_of(box)), copied).getbbox() is None)


def test_a_zoomed_screen_is_drawn_zoomed(host):
    box = host.up(size="640x480")
    box.move(0, 0)

    def height_of_the_bar():
        picture = picture_of(box)
        return next(y for y in range(1, 480) if picture.getpixel((250, y)) != picture.getpixel((250, 0)))

    height = height_of_the_bar()
    configure(box, "{cursor = {zoom_factor = 2, zoom_disable_aa = true}}")
    eventually(height_of_the_bar, 2 * height)

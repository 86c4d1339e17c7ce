"""The library draws in a quicker way what lands pixel for pixel. No picture may differ for that."""

import pytest
from harness import eventually
from PIL import Image, ImageChops

pytestmark = pytest.mark.second_pass

# It has the same inputs as Hyprland's own shader that changes nothing.
SHADER = """#version 300 es
precision highp float;
in vec2 v_texcoord;
uniform sampler2D tex;
layout(location = 0) out vec4 fragColor;
void main() {
    fragColor = %s;
}
"""
INVERTING = "vec4(1.0 - texture(tex, v_texcoord).rgb, 1.0)"
# It reads halfway between each pixel and the one to its right, on a screen that is 640 wide.
BLURRING = "0.0 * texture(tex, v_texcoord) + texture(tex, v_texcoord + vec2(0.5 / 640.0, 0.0))"
COLOURED_WORDS = r"for n in $(seq 200); do printf '\033[38;5;%sm%s ' $n $n; done; exec cat"


def picture_of(box):
    return box.shot().image().convert("RGB")


def configure(box, settings):
    box.hyprctl("eval", f"hl.config({settings})")
    # The next shot is made by screencopy, which has a picture of its own. Later ones are of the screen's buffer.
    box.shot()


def set_screen_shader(box, colour):
    box.run(["sh", "-c", "cat > /tmp/screen.frag"], input=SHADER % colour, check=True)
    configure(box, '{decoration = {screen_shader = "/tmp/screen.frag"}}')


@pytest.mark.parametrize(("size", "scale"), [("1001x701", 1), ("1200x900", 1.5)])
def test_a_copied_frame_equals_one_that_a_screen_shader_has_drawn(host, size, scale):
    box = host.up(size=size, scale=scale)
    box.start(["foot", "sh", "-c", COLOURED_WORDS], wait=True)
    # Each of these changes a small part, which is copied alone.
    for word in ("one ", "two\n", "three"):
        box.type(word, wait=True)
    copied = picture_of(box)
    assert len(copied.getcolors(2**24)) > 200

    set_screen_shader(box, INVERTING)
    eventually(lambda: ImageChops.difference(ImageChops.invert(picture_of(box)), copied).getbbox() is None)


def test_a_shader_that_reads_between_pixels_gets_them_blended(host):
    box = host.up(size="640x480")
    plain = picture_of(box)
    blended = Image.blend(plain, ImageChops.offset(plain, -1, 0), 0.5)
    set_screen_shader(box, BLURRING)

    def largest_difference(expected):
        return max(high for _, high in ImageChops.difference(picture_of(box), expected).getextrema())

    eventually(lambda: largest_difference(blended) <= 2)
    assert largest_difference(plain) > 50


@pytest.mark.parametrize(("scale", "is_scaled"), [(1, False), (2, False), (1.5, True)])
def test_a_window_is_smoothed_only_if_it_is_scaled(host, scale, is_scaled):
    box = host.up(size="1200x1500", scale=scale)
    # GTK 3 draws only at whole scales, so at 1.5 Hyprland shrinks its picture.
    host.form("gtk3", "3")
    box.wait_window("title:form")
    save = box.widget.read("Save").rect
    box.wait_still()
    usual = picture_of(box).crop(save.corners)
    box.hyprctl("eval", 'hl.window_rule({match = {class = ".*"}, nearest_neighbor = true})')
    configure(box, "{debug = {damage_tracking = 0}}")
    box.wait_still()
    assert (picture_of(box).crop(save.corners) != usual) == is_scaled


def test_a_zoomed_screen_is_drawn_zoomed(host):
    box = host.up(size="640x480")
    box.move(0, 0)

    def height_of_the_bar():
        picture = picture_of(box)
        return next(y for y in range(1, 480) if picture.getpixel((250, y)) != picture.getpixel((250, 0)))

    height = height_of_the_bar()
    configure(box, "{cursor = {zoom_factor = 2, zoom_disable_aa = true}}")
    eventually(height_of_the_bar, 2 * height)

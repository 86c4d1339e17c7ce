"""With --fixed-look, one baseline holds in any box. tests/soak tries it in 50."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import small_omarchy as small
from harness import PATIENCE, scaled
from steady_picture import OPTIONS, check_that_it_holds_until_a_letter_changes, show

from omabox import Box, OmaboxError
from omabox.session import fixed_fonts

pytestmark = pytest.mark.timeout(scaled(180, 1800))


def vary_the_time_zone(host):
    host.env["TZ"] = "Asia/Tokyo"


def vary_the_locale(host):
    # This spelling is the only other locale that every system has.
    host.env |= {"LANG": "C.utf8", "LC_TIME": "C.utf8", "LANGUAGE": "de"}


def vary_fontconfig(host):
    rule = '<match target="font"><edit name="antialias"><bool>false</bool></edit></match>'
    host.write(".config/fontconfig/fonts.conf", f"<fontconfig>{rule}</fontconfig>")


def vary_the_fonts(host):
    """Give the user a font of their own that takes the place of the system's: a serif one, under another's name."""
    serif = next(Path(fixed_fonts.SYSTEM_FONTS).rglob("DejaVuSerif.ttf"))
    (host.home / ".local/share/fonts").mkdir(parents=True)
    shutil.copy(serif, host.home / ".local/share/fonts/mine.ttf")
    renaming = """<match target="scan"><test name="file" compare="contains"><string>mine.ttf</string></test>
        <edit name="family" mode="assign_replace"><string>Mine</string></edit></match>"""
    preferring = '<match><edit name="family" mode="prepend_first" binding="strong"><string>Mine</string></edit></match>'
    earlier = host.home / ".config/fontconfig/fonts.conf"
    start = earlier.read_text().removesuffix("</fontconfig>") if earlier.exists() else "<fontconfig>"
    host.write(earlier, f"{start}{renaming}{preferring}</fontconfig>")


def vary_the_theme(host):
    small.theme(host, host.home / ".local/state/omarchy/current/theme", small.COLOURS["mine"])


def vary_the_settings(host):
    host("config", "scale", "2")


VARIATIONS = [vary_the_time_zone, vary_the_locale, vary_fontconfig, vary_the_fonts, vary_the_theme, vary_the_settings]


def in_a_new_box(name, work, **options):
    with Box.up(name, ro_bind=small.quickshell_binds()[1:], **OPTIONS, **options) as box:
        return work(show(box))


def check_against_a_varied_host(host, variations, count):
    """Take a baseline with the option and one without. Then vary the host, and try them in new boxes."""
    small.four(host)
    own, fixed = host.work / "own.png", host.work / "fixed.png"
    with host.acting(), ThreadPoolExecutor() as pool:
        written = [
            pool.submit(in_a_new_box, "own", lambda box: box.compare_shot(own)),
            pool.submit(in_a_new_box, "fixed", lambda box: box.compare_shot(fixed), fixed_look=True),
        ]
    assert [each.result().outcome for each in written] == ["written", "written"]
    for vary in variations:
        vary(host)
    check = partial(check_that_it_holds_until_a_letter_changes, baseline=fixed)
    # The boxes are each other's load.
    with host.acting(), ThreadPoolExecutor(4) as pool:
        varied = pool.submit(
            in_a_new_box, "own", lambda box: box.compare_shot(own, timeout=0 if variations else PATIENCE)
        )
        list(pool.map(lambda number: in_a_new_box(f"box{number}", check, fixed_look=True), range(count)))
    assert varied.result().outcome == ("differs" if variations else "matched")


def test_one_baseline_holds_in_new_boxes_on_another_host_and_one_letter_fails_it(host):
    check_against_a_varied_host(host, VARIATIONS, scaled(3, 50))


@pytest.mark.long
@pytest.mark.parametrize("vary", [None, *VARIATIONS])
def test_each_variation_alone_changes_the_picture_unless_the_look_is_fixed(host, vary):
    check_against_a_varied_host(host, [vary] if vary else [], 1)


@pytest.mark.no_box
def test_what_a_fixed_look_cannot_have_is_named(host, monkeypatch):
    assert "--theme is for Omarchy's" in host("up", "--fixed-look", "--theme", "rose", code=2).stderr
    for font in Path(fixed_fonts.SYSTEM_FONTS).rglob("*.tt[fc]"):
        if "Emoji" not in font.name:
            (host.work / font.name).touch()
    monkeypatch.setattr(fixed_fonts, "SYSTEM_FONTS", str(host.work))
    with pytest.raises(OmaboxError, match=r"needs the fonts of [\w-]*emoji, which this system lacks; install"):
        fixed_fonts.install_fonts(has_image=False)

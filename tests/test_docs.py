import re
from pathlib import Path

import pytest

from omabox.cli.reference import reference

pytestmark = pytest.mark.no_box

ROOT = Path(__file__).parent.parent


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "run python -m omabox.cli.reference"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = list((ROOT / "docs").glob("*.md"))
    for page in [ROOT / "README.md", *pages]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    for page in pages:
        assert f"(docs/{page.name})" in (ROOT / "README.md").read_text()

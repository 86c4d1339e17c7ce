import re
import subprocess
import sys

import pytest
from harness import ROOT

pytestmark = pytest.mark.no_box

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# What the examples leave out.
PRELUDE = """from typing import Any
import pytest
from omabox import Box
box: Box
tool_use: Any
computer_call: Any
"""


def test_the_generated_files_are_current():
    done = subprocess.run([sys.executable, "-m", "tools.generate", "--check"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, f"{done.stdout}{done.stderr}run python -m tools.generate"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
    for page in PAGES[1:]:
        assert f"({page.relative_to(ROOT)})" in PAGES[0].read_text()


def test_mypy_accepts_every_example_and_rejects_a_misspelt_keyword(tmp_path):
    examples = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]
    assert len(examples) >= 8
    for number, code in enumerate(examples):
        # CONTRIBUTING.md's handler imports its declaration, which is the example before it.
        code = code.replace("omabox.actions.lines", f"example_{number - 1}")
        prelude = "" if "import " in code else PRELUDE
        (tmp_path / f"example_{number}.py").write_text(prelude + code)
    slips = ["box.click(1, 2, dubble=True)", "box.browser.fill('a', 'b', rol='c')", "Box.up(sizee='1x1')"]
    slips += ["box.type('a', wate=True)", "box.click('1', 2)"]
    (tmp_path / "slips.py").write_text(PRELUDE + "\n".join(slips))
    command = [sys.executable, "-m", "mypy", "--no-error-summary", *map(str, tmp_path.glob("*.py"))]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    errors = re.findall(r"(\w+\.py):(\d+): error", report)
    first_slip = PRELUDE.count("\n") + 1
    assert errors == [("slips.py", str(first_slip + offset)) for offset in range(len(slips))], report

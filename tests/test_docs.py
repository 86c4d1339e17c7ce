"""Checks the docs without running their examples: links, command lines, types and generated files."""

import re
import shlex
import subprocess
import sys

import pytest
import tree_sitter
import tree_sitter_bash
from doc_pages import PAGES, blocks_of, prose_of
from harness import ROOT

from omabox.cli import program
from omabox.cli.invocation import Batch
from omabox.errors import UsageError

pytestmark = pytest.mark.no_box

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


def anchors_of(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading_that_exist():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name} links to {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    for page in PAGES[1:]:
        assert f"({page.relative_to(ROOT)})" in PAGES[0].read_text()


def descendants(node):
    yield node
    for child in node.children:
        yield from descendants(child)


def word_of(node):
    """Return an argument without its quotes. One that the shell expands becomes "1", which suits most parameters."""
    if any(part.type.endswith(("expansion", "substitution")) for part in descendants(node)):
        return "1"
    return "".join(shlex.split(node.text.decode()))


def omabox_lines(script):
    """Yield the arguments of each call of omabox in a shell script, even within a pipeline or a substitution."""
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    for node in descendants(parser.parse(script.encode()).root_node):
        if node.type == "command" and node.child_by_field_name("name").text == b"omabox":
            yield [word_of(argument) for argument in node.children_by_field_name("argument")]


def usage_errors(script):
    """Parse each call of omabox as a batch does before it runs, and return what is wrong with them."""
    errors = []
    for arguments in omabox_lines(script):
        try:
            program.execute(arguments, Batch(box_name=None, checking=True))
        except UsageError as error:
            errors.append(f"omabox {shlex.join(arguments)}: {error}")
    return errors


# Parsing carries out an option such as --install-completion, so this needs a temporary HOME.
@pytest.mark.usefixtures("host")
def test_every_command_line_parses():
    scripts = [block.code for page in PAGES for block in blocks_of(page) if block.language == "sh"]
    assert sum(len(list(omabox_lines(script))) for script in scripts) > 100
    assert [error for script in scripts for error in usage_errors(script)] == []


@pytest.mark.parametrize(
    "script",
    ["omabox upp", "A=$(omabox shot --fitt 8)", "true | omabox click 1 \\\n  two", "A=b omabox save  # no name"],
)
def test_a_wrong_command_line_is_found(script):
    assert len(usage_errors(script)) == 1


def test_mypy_accepts_every_example_and_rejects_a_misspelt_keyword(tmp_path):
    examples = [block.code for page in PAGES for block in blocks_of(page) if block.language == "python"]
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

"""Runs the docs' examples as a reader would. "Examples in the docs" in docs/testing.md has the convention."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from doc_pages import PAGES, blocks_of
from harness import OMABOX, PATIENCE, ROOT, WAIT, succeed

# The trap goes on the script's first line, so that the script's line numbers are the page's.
STRICT = """set -euo pipefail; trap 'echo "line $LINENO exited with $?: $BASH_COMMAND" >&2' ERR"""
# A command of a console block, with any continuation lines, and then what it prints.
TRANSCRIPT = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def examples_of(page):
    """Return the blocks to run. The README and the contributors' guide open with installing, which is not run."""
    blocks = blocks_of(page)
    first = next((block for block in blocks if block.language in ("sh", "python")), None)
    runs_first = first and page.parent.name == "docs" and not first.marker.startswith("not run: ")
    return [block for block in blocks if block.marker == "run" or (runs_first and block is first)]


class Script:
    """A page's examples as one shell script, so that a later block has the boxes and variables of an earlier one."""

    def __init__(self, page, folder):
        self.folder = folder
        self.lines = [STRICT]
        # What the page says that a command prints, by the file that gets its output.
        self.promised = {}
        adders = {"sh": self._add_sh, "python": self._add_python, "console": self._add_console}
        for block in examples_of(page):
            adders[block.language](block)

    def _put(self, line, code):
        self.lines += [""] * (line - 1 - len(self.lines))
        self.lines += code.splitlines()

    def _add_sh(self, block):
        self._put(block.line, block.code)

    def _add_python(self, block):
        file = self.folder / f"line_{block.line}.py"
        file.write_text(block.code)
        is_a_test = re.search("^def test_", block.code, re.MULTILINE)
        program = [sys.executable, "-m", "pytest", "-q"] if is_a_test else [sys.executable]
        self._put(block.line, shlex.join([*program, str(file)]))

    def _add_console(self, block):
        for found in TRANSCRIPT.finditer(block.code):
            line = block.line + block.code.count("\n", 0, found.start())
            output = self.folder / f"line_{line}.out"
            self.promised[output] = found["output"]
            # A command that is shown with its output may be an example of an error.
            on_failure = "|| true" if found["output"].strip() else ""
            self._put(line, f"eval {shlex.quote(found['command'])} &> {output} {on_failure}")


def is_shown_in(promised, printed):
    """Return whether each promised line was printed, in order. An ellipsis stands for any text."""
    remaining = iter(printed.splitlines())
    for line in promised.splitlines():
        if line.strip() in ("", "…"):
            continue
        pattern = ".*".join(map(re.escape, line.split("…")))
        if not any(re.fullmatch(pattern, candidate) for candidate in remaining):
            return False
    return True


def set_up_as_a_reader(host):
    """Give the user a repo with the examples in it, the `omabox` command, and the tests' packages from npm."""
    succeed("git", "init", "-q", host.work, env=host.env)
    shutil.copytree(ROOT / "examples", host.work / "examples")
    programs = host.root / "bin"
    # A busy machine needs longer than the default timeouts. An example's own --timeout comes later, and so wins.
    host.write(programs / "omabox", f'#!/bin/sh\nexec {shlex.join([*OMABOX, *WAIT])} "$@"\n', mode=0o755)
    host.write(programs / "sudo", "#!/bin/sh\necho 'an example that runs may not use sudo' >&2; exit 1\n", mode=0o755)
    host.env["PATH"] = f"{programs}:{host.env['PATH']}"
    if playwright := shutil.which("playwright-core"):
        host.env["NODE_PATH"] = str(Path(playwright).parents[1])


def run_examples(host, page):
    set_up_as_a_reader(host)
    script = Script(page, host.root)
    source = host.write(host.root / "examples.sh", "\n".join(script.lines) + "\n")
    log = host.root / "examples.log"
    with log.open("w") as output:
        shell = host.spawn(["bash", source], stdout=output, stderr=output, start_new_session=True)
    try:
        status = shell.wait(timeout=2.5 * PATIENCE)
    except subprocess.TimeoutExpired:
        status = "a timeout"
    finally:
        # End whatever an example left in the background.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    for file, promised in script.promised.items():
        if file.exists():
            printed = file.read_text()
            assert is_shown_in(promised, printed), f"{page.name}, {file.stem} printed:\n{printed}"
    assert status == 0, f"{page.name} ended with {status}:\n{log.read_text()}"


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=lambda page: page.stem)
def test_the_examples_run(host, page):
    run_examples(host, page)


@pytest.mark.no_box
def test_each_marker_is_well_formed_and_stands_right_before_a_block():
    for page in PAGES:
        written = re.findall(r"^<!-- *((?:not )?run\b.*?) *-->", page.read_text(), re.MULTILINE)
        in_effect = [block.marker for block in blocks_of(page) if re.fullmatch("run|not run: .+", block.marker)]
        assert written == in_effect, page.name


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# Page\n\n```sh\nfalse\ntrue\n```\n", "line 4 exited with 1: false"),
        ("```python\nraise SystemExit(3)\n```\n", "line 2 exited with 3"),
        ("```sh\nn=4\n```\n```sh\nexit 9\n```\n<!-- run -->\n```sh\nexit $n\n```\n", "ended with 4"),
        ("<!-- not run: why -->\n```sh\nexit 9\n```\n<!-- run -->\n```sh\nsudo true\n```\n", "may not use sudo"),
        ("<!-- run -->\n```console\n$ echo one two\none …\n$ echo three\nfour\n```\n", "line_5 printed:\nthree"),
    ],
)
def test_a_wrong_example_fails(host, text, complaint):
    page = host.write("docs/page.md", text)
    with pytest.raises(AssertionError) as failure:
        run_examples(host, page)
    assert complaint in re.sub(r"\n +", "\n", str(failure.value))

"""The worked example of CONTRIBUTING.md, added to a copy of the project."""

import re
import shutil
import subprocess
import sys

from clients import Rest, mcp_client, on_stdio
from harness import ROOT

THROUGH_PYTHON = """
from omabox import Box, OmaboxError

box = Box.get("new")
print(box.count_lines("notes.txt").lines, box.count_lines(path="notes.txt", skip_blank=True).lines)
try:
    box.count_lines("nothing")
except OmaboxError as error:
    print(error.hint)
"""


def project_with_the_example(copy):
    for folder in ("omabox", "tools", "share", "docs"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    guide = (ROOT / "CONTRIBUTING.md").read_text()
    files = re.findall(r"`(omabox/\S+\.py)`[^`]*```python\n(.*?)```", guide, re.DOTALL)
    assert [path for path, _ in files] == ["omabox/actions/lines.py", "omabox/session/handlers/lines.py"]
    for path, source in files:
        (copy / path).write_text(source)


def test_a_declaration_and_a_handler_reach_all_four_front_ends(host):
    copy = host.root / "project"
    project_with_the_example(copy)
    host.env["PYTHONPATH"] = str(copy)
    subprocess.run([sys.executable, "-m", "tools.generate"], cwd=copy, env=host.env, check=True)
    assert "file lines PATH" in (copy / "docs/commands.md").read_text()
    host("up", "new", "--no-shell")
    host("file", "put", "-b", "new", "-", "notes.txt", input="one\n\nthree\n")

    assert host("file", "lines", "-b", "new", "notes.txt").stdout == "3\n"
    # With -b here, the line goes through typer and not through the keeper's parser.
    assert host.json("file", "-b", "new", "lines", "notes.txt", "--skip-blank") == {"lines": 2}
    assert "Leave out blank lines." in host("file", "lines", "--help").stdout
    assert "see `omabox file ls`" in host("file", "lines", "-b", "new", "nothing", code=1).stderr
    assert host("guard", "check", "omabox file lines /etc/passwd").stdout == "allowed\n"

    python = host.spawn([sys.executable, "-c", THROUGH_PYTHON], stdout=subprocess.PIPE)
    assert python.communicate()[0] == "3 2\nsee `box.list_files()`\n"

    rest = Rest(host)
    assert rest("POST", "/boxes/new/count_lines", {"path": "notes.txt", "skip_blank": True}) == {"lines": 2}
    refusal = rest("POST", "/boxes/new/count_lines", {"path": "nothing"}, status=409)
    assert refusal["error"]["hint"] == "see `POST /boxes/{name}/list_files`"
    schema = rest("GET", "/openapi.json")["components"]["schemas"]["CountLines"]
    assert schema["properties"]["path"]["description"] == "The file, from the box's HOME."

    with mcp_client(on_stdio(host, "-b", "new")) as call:
        assert call("files", do="count_lines", path="notes.txt") == '{"lines":3}'
        assert "see `files do=list_files`" in call("files", do="count_lines", path="nothing", fails=True)
        assert "skip_blank: Leave out blank lines." in call("files", do="help")

    steps = [step for step in host.json("trace", "-b", "new") if step["kind"] == "count_lines"]
    assert steps[0]["fields"] == {"path": "notes.txt"}
    assert [step["kind"] for step in host.json("fork", "-b", "new", "--dry-run")] == ["put_files"]

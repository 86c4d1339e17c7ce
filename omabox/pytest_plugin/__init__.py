"""The pytest plugin: fixtures that give boxes, and failures that explain themselves.

Every run of pytest loads this, so it imports the rest of omabox only once a test asks for a box.
"""

import contextlib
import re
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

import pytest

import omabox
from omabox.errors import InternalError, OmaboxError
from omabox.host import baseline_settings

if TYPE_CHECKING:
    from omabox.api.box import Box
    from omabox.pytest_plugin.boxes import BoxInUse

BOXES = pytest.StashKey[list["BoxInUse"]]()
PACKAGE = Path(omabox.__file__).parent


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("omabox")
    about = "where a failed test's screenshot, logs and trace go (default: omabox-failures)"
    group.addoption("--omabox-failures", default="omabox-failures", metavar="DIR", help=about)
    group.addoption("--omabox-update", action="store_true", help="write each baseline that is missing or differs")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "box(**options): the options of `omabox up` for the box fixtures")
    config.addinivalue_line("markers", "allow_crashes: a job that crashes in the box does not fail the test")
    config.stash[BOXES] = []


@pytest.fixture(scope="session")
def box_options() -> dict[str, Any]:
    """The options of `omabox up` for every box. Override it in conftest.py; the mark `box` goes before it."""
    return {}


@pytest.fixture
def box(request: pytest.FixtureRequest, box_options: dict[str, Any]) -> "Iterator[Box]":
    """A box that ends with the test. It may write to the repo, and the writes are discarded."""
    yield from _box_for(request, box_options)


@pytest.fixture(scope="module")
def module_box(request: pytest.FixtureRequest, box_options: dict[str, Any]) -> "Iterator[Box]":
    """A box that the module's tests use in turn. Its options are those of the module's mark `box`."""
    yield from _box_for(request, box_options)


def _box_for(request: pytest.FixtureRequest, options: dict[str, Any]) -> "Iterator[Box]":
    from omabox.api.box import Box
    from omabox.pytest_plugin.boxes import BoxInUse

    for mark in reversed(list(request.node.iter_markers("box"))):
        options = options | mark.kwargs
    try:
        fresh = Box.throwaway(**options)
    except OmaboxError as error:
        raise pytest.fail.Exception(f"the box did not start: {error}", pytrace=False) from None
    with fresh:
        in_use = BoxInUse(fresh)
        request.config.stash[BOXES].append(in_use)
        yield fresh
        request.config.stash[BOXES].remove(in_use)


def _evidence_folder(item: pytest.Item) -> Path:
    safe_name = re.sub(r"[^A-Za-z0-9_.-]+", "-", item.name)[:100].strip("-")
    name = f"{safe_name}-{zlib.crc32(item.nodeid.encode()):08x}"
    return item.config.invocation_params.dir / str(item.config.getoption("--omabox-failures")) / name


def _boxes_of(item: pytest.Item) -> list["BoxInUse"]:
    """Return the boxes that a test has asked for, itself or through a fixture. Its own comes first."""
    names = {"box", "module_box"}.intersection(getattr(item, "fixturenames", ()))
    return item.config.stash[BOXES][::-1][: len(names)]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    folder = item.path.parent / "baselines" / item.path.stem
    update = item.config.getoption("--omabox-update")
    baseline_settings.current = baseline_settings.BaselineSettings(folder, _evidence_folder(item), update)
    for in_use in item.config.stash[BOXES]:
        in_use.begin_test()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    _check_marks(item)
    try:
        yield
        for in_use in _boxes_of(item):
            in_use.let_apps_react()
    finally:
        crashes = "\n".join(crash for in_use in _boxes_of(item) for crash in in_use.new_crashes())
        item.add_report_section("call", "crashes", crashes)
    if crashes and not item.get_closest_marker("allow_crashes"):
        advice = "if that is meant, wait for the job with `box.wait_job`, or mark the test `allow_crashes`"
        pytest.fail(f"{crashes}\n{advice}", pytrace=False)


def _check_marks(item: pytest.Item) -> None:
    names = getattr(item, "fixturenames", ())
    has_own_mark = any(not isinstance(node, pytest.Module) for node, _ in item.iter_markers_with_node("box"))
    if has_own_mark and "module_box" in names and "box" not in names:
        advice = "mark the module, with `pytestmark = pytest.mark.box(...)`, or use the fixture `box`"
        pytest.fail(f"one test's mark cannot change the box that its module shares; {advice}", pytrace=False)


def _is_ours(entry: TracebackType) -> bool:
    source = entry.tb_frame.f_code.co_filename
    return Path(source).is_relative_to(PACKAGE) or source == contextlib.__file__


def _hide_our_frames(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    """End a failure's traceback at the line that called omabox, unless omabox is at fault."""
    error = excinfo.value
    if not isinstance(error, OmaboxError | AssertionError) or isinstance(error, InternalError):
        return
    entry = caller = excinfo.tb
    while entry.tb_next:
        entry = entry.tb_next
        if not _is_ours(entry):
            caller = entry
    if caller is not entry:
        caller.tb_next = None
        error.__suppress_context__ = True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if call.excinfo and not item.config.getoption("fulltrace", False):
        _hide_our_frames(call.excinfo)
    report = yield
    for index, in_use in enumerate(_boxes_of(item) if report.failed else []):
        folder = _evidence_folder(item) / ("module-box" if index else "")
        try:
            report.sections.append(("omabox", "\n".join(map(str, in_use.keep_evidence(folder)))))
        except OSError as error:
            report.sections.append(("omabox", f"nothing could be kept: {error}"))
    return report

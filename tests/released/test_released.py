"""What a release offered to programs keeps working in every later one. recorder.py says how to record a release."""

import cli_surface
import promises
import pytest
import recorder
import server_surface

each_release = pytest.mark.parametrize("release", sorted(folder.name for folder in promises.RELEASES.iterdir()))


def assert_kept(release, part, current):
    __tracebackhide__ = True
    released = promises.load(release, part)
    assert released
    broken = promises.broken(released, current)
    assert not broken, "\n".join([f"promises of release {release} are broken:", *broken])


@each_release
@pytest.mark.no_box
def test_commands_keep_their_flags_and_defaults(host, release):
    assert_kept(release, "help", cli_surface.helps(host, promises.load(release, "help")))


@each_release
@pytest.mark.no_box
def test_commands_keep_their_arguments_and_up_its_settings(host, release):
    assert_kept(release, "arguments", cli_surface.arguments(host))


@each_release
def test_commands_keep_their_exit_codes_and_json_keys(host, release):
    assert_kept(release, "results", cli_surface.results(host))


@each_release
def test_python_keeps_its_names_and_parameters(host, release):
    assert_kept(release, "python", recorder.observe_python(host, "python"))


@each_release
def test_python_calls_keep_their_results_and_errors(host, release):
    assert_kept(release, "calls", recorder.observe_calls(host))


@each_release
@pytest.mark.no_box
def test_actions_keep_their_fields(host, release):
    assert_kept(release, "actions", recorder.observe_python(host, "actions"))


@each_release
@pytest.mark.no_box
def test_routes_keep_their_keys_and_defaults(host, release):
    assert_kept(release, "routes", server_surface.routes(host))


@each_release
def test_errors_keep_their_statuses(host, release):
    assert_kept(release, "statuses", server_surface.statuses(host))


@each_release
@pytest.mark.no_box
def test_tools_keep_their_verbs_and_fields(host, release):
    assert_kept(release, "tools", server_surface.tools(host))


@each_release
def test_tools_keep_the_form_of_their_replies(host, release):
    assert_kept(release, "replies", server_surface.replies(host))


@pytest.mark.no_box
def test_a_changed_omabox_is_reported(host):
    changes = "from omabox.actions import input\ndel input.Drag\ninput.Click = input.Scroll\n"
    folder = host.write("changes/sitecustomize.py", changes).parent
    host.env["PYTHONPATH"] = f"{folder}:{host.env['PYTHONPATH']}"
    broken = promises.broken(promises.load("e108029", "actions"), recorder.observe_python(host, "actions"))
    assert "input.Drag: is gone" in broken
    assert "input.Click: lost `x at 0`" in broken
    assert "input.Click: now requires direction" in broken


@pytest.mark.no_box
@pytest.mark.parametrize(
    ("released", "current", "reported"),
    [
        (["--fit VALUE"], ["--fit"], ["lost `--fit VALUE`"]),
        (["timeout = 10"], ["timeout = 5"], ["lost `timeout = 10`, and has `timeout = 5`"]),
        (["x at 0"], ["x at 1"], ["lost `x at 0`"]),
        (["x at 0"], ["takes any keyword"], ["lost `x at 0`"]),
        (["x = 1"], ["x", "x = 2", "takes any keyword"], ["lost `x = 1`, and has `x = 2`"]),
        (["x = None"], ["x = empty"], ["lost `x = None`, and has `x = empty`"]),
        (["x"], ["x", "requires x"], ["now requires x"]),
        (["x"], ["x", "x at 0", "y"], []),
        (["x", "requires x"], ["x", "x = 1"], []),
        (["x = empty"], ["x = None"], []),
        (["x", "x = 1"], ["takes any keyword"], []),
        (["x at 0"], ["takes any arguments"], []),
    ],
)
def test_a_loss_or_a_change_is_reported_and_an_addition_is_not(released, current, reported):
    assert promises.broken({"it": released}, {"it": current, "new": []}) == [f"it: {line}" for line in reported]


@pytest.mark.no_box
def test_a_deliberate_change_allows_one_value_for_one_subject():
    released = {"omabox browser text": ["--timeout = 5s"], "omabox browser click": ["--timeout = 5s"]}
    longer = {command: ["--timeout = 10s"] for command in released}
    assert promises.broken(released, longer) == [
        "omabox browser click: lost `--timeout = 5s`, and has `--timeout = 10s`"
    ]
    much_longer = {command: ["--timeout = 20s"] for command in released}
    assert len(promises.broken(released, much_longer)) == 2

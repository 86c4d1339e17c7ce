import json
import os
import subprocess

import pytest
from clients import Rest
from harness import PATIENCE, WAIT, eventually, scaled

BOX = "/boxes/default"


@pytest.mark.no_box
def test_only_its_own_callers_get_in_and_every_error_has_one_shape(host):
    rest = Rest(host)
    refusals = [
        rest("GET", "/boxes", token="wrong", status=401),
        rest("GET", "/openapi.json", token="", status=401),
        rest("POST", "/mcp", {}, token="", status=401),
        rest("GET", "/boxes", None, "-H", "Host: rebound.example", status=403),
        rest("GET", "/boxes", None, "-H", "Origin: http://localhost:1", status=403),
        rest("GET", "/nothing", status=404),
        rest("PATCH", "/boxes", status=405),
        rest("POST", f"{BOX}/windows", {}, status=404),
        rest("POST", "/boxes", {"size": "huge"}, status=400),
        rest("POST", "/boxes", {"colour": 1}, status=400),
        rest("POST", "/boxes", {"theme": "x" * 17_000_000}, status=413),
    ]
    assert {tuple(each["error"]) for each in refusals} == {("kind", "problem", "hint", "detail", "exit_code")}
    assert rest("GET", "/boxes", None, "-H", f"Origin: {rest.url}") == []
    assert rest.url.startswith("http://127.0.0.1:")
    assert "cannot listen" in host("serve", "--port", rest.url.rpartition(":")[2], code=1).stderr
    assert "for a person" in host("serve", "--person", env={"OMABOX_SESSION": "x"}, code=1).stderr


def test_the_agents_token_cannot_do_what_a_person_may(omabox):
    rest = Rest(omabox, "--person")
    for action, body in {"takeover": {}, "release": {}, "keys_to_box": {}, "watch": {"control": True}}.items():
        rest("POST", f"{BOX}/{action}", body, status=403)
    rest("POST", f"{BOX}/takeover", token=rest.person_token)
    assert rest("POST", f"{BOX}/shot", status=423)["error"]["exit_code"] == 75
    rest("DELETE", BOX, status=423)
    rest("POST", f"{BOX}/release", token=rest.person_token)
    assert rest.raw("GET", f"{BOX}/screen.png")[1].startswith(b"\x89PNG")
    rest("DELETE", BOX)
    assert [step["actor"] for step in rest("GET", f"{BOX}/trace") if step["kind"] == "release"] == ["agent", "person"]


def test_files_stream_and_a_caller_that_leaves_takes_its_call_along(omabox):
    rest, content = Rest(omabox), os.urandom(30_000_000)
    assert json.loads(rest.raw("PUT", f"{BOX}/file?path=a%20%C3%A9", "-T", "-", input=content)[1])["bytes"] == len(
        content
    )
    assert rest.raw("GET", f"{BOX}/file?path=a%20%C3%A9") == (200, content)
    assert "No such file" in rest("GET", f"{BOX}/file?path=none", status=409)["error"]["problem"]
    assert "8 MiB" in rest("POST", f"{BOX}/read_file", {"path": "a é"}, status=400)["error"]["problem"]
    assert rest("POST", f"{BOX}/run", {"argv": ["printf", "a\\377"]})["stdout"] == "a\ufffd"

    def curl(*words, **options):
        return omabox.spawn(
            ["curl", "-s", "--noproxy", "*", "-H", f"Authorization: Bearer {rest.token}", *words], **options
        )

    sleeping = curl("-d", '{"argv": ["sleep", "999"]}', f"{rest.url}{BOX}/run")
    sending = curl("-T", "-", f"{rest.url}{BOX}/file?path=part", stdin=subprocess.PIPE)
    sending.stdin.write("x" * 1_000_000)
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", "pgrep -x sleep && ls ~/.omabox-*")
    sleeping.kill()
    sending.kill()
    eventually(lambda: omabox.sh("pgrep -x sleep; ls ~/part ~/.omabox-*; true"), "")


@pytest.mark.timeout(600)
def test_schemathesis_finds_no_server_error(host):
    import schemathesis
    from hypothesis import HealthCheck, Phase, given, settings
    from schemathesis.core import NOT_SET

    # Made-up commands and URLs stay in a box with no network.
    host("up", "--size", "640x480", "--net", "isolated")
    rest = Rest(host)
    headers = {"Authorization": f"Bearer {rest.token}"}
    schema = schemathesis.openapi.from_dict(rest("GET", "/openapi.json"))
    schema.validate()
    statuses = []

    def try_out(operation):
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(
            max_examples=scaled(3, 25),
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=modes[0] | modes[1])
        def check(case):
            name = operation.definition.raw["operationId"]
            if "name" in (case.path_parameters or {}) and name not in ("down", "fork"):
                case.path_parameters["name"] = "default"
            if "application/json" in str(operation.definition.raw.get("requestBody")) and case.body is NOT_SET:
                case.body, case.media_type = {}, "application/json"
            if isinstance(case.body, dict):
                takes = schema.raw_schema["components"]["schemas"]
                kind = operation.definition.raw["requestBody"]["content"]["application/json"]["schema"]["$ref"]
                case.body |= dict.fromkeys(
                    {"timeout", "quiet", "seconds"} & takes[kind.split("/")[-1]]["properties"].keys(), 0.2
                )
                # No more boxes are started.
                case.body |= {"size": "0x0"} if name == "up" else {}
                # No made-up port of this machine is listened on.
                case.body |= {"port": None} if name == "browser_cdp" else {}
            response = case.call(base_url=rest.url, headers=headers, timeout=PATIENCE)
            checks = [schemathesis.checks.not_a_server_error, schemathesis.checks.response_schema_conformance]
            case.validate_response(response, checks=checks)
            statuses.append(response.status_code)
            if name == "handover":
                host("handover", "--cancel", code=None)

        check()

    for result in schema.get_all_operations():
        try_out(result.ok())
    assert statuses.count(200) > 50 and statuses.count(400) > 20
    assert "Traceback" not in host("log", "box").stdout

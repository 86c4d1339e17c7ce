"""Observes the command line from outside: its help, the arguments that it accepts and what it answers."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness import APPS, PATIENCE
from promises import traced_values
from servers import Pages, serving

# A command with its required arguments, and in brackets the optional ones. With no box, none of them does any work.
ARGUMENTS = """
down [one two]; log [hyprland]; jobs log 1; jobs wait 1; jobs stop 1
wait window foot; wait layer bar; wait tray mail; wait notification done; wait cmd -- test [-e file]
click 1 2 [right]; move 1 2; drag 1 2 3 4; pointer down [right]; pointer up [right]; scroll down [2]
keys a [b c]; hold shift 1s
browser open about:blank; browser text [Name]; browser click Name [right]; browser fill Name text
browser type Name text; browser select Name one [two]; browser check Name; browser upload Name one [two]
browser hover Name; browser press a [b]; browser drag Name Other; browser scroll down [200]; browser wait Done
browser dialog accept [text]; browser eval 1; browser shot [Name]; browser switch 1; browser close [1]
widget click Name [right]; widget fill Name text; widget check Name; widget select Name one; widget menu File [Open]
widget read Name; widget wait Name
window focus foot; window close foot; window move foot 1 2; window resize foot 100 200; hyprctl getoption [name]
screen set 1 --scale=2; screen rm 1; theme set nord; save kept; saves rm kept
file put one two; file get one two; file ls [folder]; clipboard set [text]; net allow 8000 [8001]
secret set a=1 [b=2]; secret get a=1 [b=2]; notifications invoke 1 [retry]; notifications dismiss 1
tray click mail [right]; tray menu mail [File Open]; handover why; keys-to-box [off]; trace [page.html]
guard on [claude]; guard off [claude]; guard check true; guard run --timeout=0 true; guard confine true
guard exec -- true [word]; guard hook session; host -- true [word]; approve 1; deny 1; image rm absent; batch -
config [idle]; config idle 1h; completion bash; completion zsh; completion fish
"""

PAGE = """<input aria-label=Name><select aria-label=Size><option>Small<option>Large</select>
<input type=checkbox aria-label=Agree><input type=file aria-label=Attachment><a href=/a.csv>Export</a>
<div style=height:4000px></div><script>console.warn('low')</script>"""

# Each runs with --json, in this order and in one box. After `#` come the fields of the step that the trace then ends
# with, whose values show which argument went where.
SESSION = """
up default --size 1280x800
ls
config
config idle
wait layer waybar {wait}
layers
run -- true
run -- sh -c 'exit 7'
run -- sh -c 'kill -TERM $$'
run -- /etc/passwd
run -- no-such-program
run --env-file absent -- true
run --timeout 100ms -- sleep 60
run -d -- sh -c 'echo done; exit 3'
jobs wait 1
jobs log 1
run -d -- foot
wait window foot {wait}
jobs
windows
window focus foot
window move foot 30 40 # window x y
window resize foot 500 400 # window width height
window focus absent
wait still {wait}
wait change -g '0,750 9x9' --timeout 100ms
wait window absent --timeout 0
wait cmd -- true
wait control
shot
shot --window foot --fit 200 -o small.png
click 110 120 middle # x y button
click left top
move 130 140 # x y
drag 150 160 170 180 # x1 y1 x2 y2
scroll down 2 # direction notches
pointer
pointer down
pointer up
keys a -t b c # steps
hold shift 50ms # combo seconds
window close foot
run -d -- sleep 600
jobs stop 3
log
log box
hyprctl cursorpos
screen add --size 640x480
screen set 1 --size 800x600
screen list
screen
screen rm 1
clipboard set copied
clipboard get
clipboard get -o copied.txt
clipboard types
secret set site --pass LANG
secret get site
secret list
secret get absent
run -- notify-send -t 0 Built
wait notification Built {wait}
notifications
notifications dismiss 1
run -d -- sh -c 'notify-send -t 0 -A retry=Retry Failed'
wait notification Failed {wait}
notifications invoke 2 retry # id action
file put copied.txt inside.txt
file get inside.txt outside.txt
file ls
save kept
saves
saves rm kept
file put {apps}/tray_probe.py tray.py
run -d -- /usr/bin/python3 tray.py
wait tray unread {wait}
tray
tray list
tray menu postbox
tray menu postbox Recent letter.txt # item path
tray click postbox middle # item button
file put {apps}/qt_form.py form.py
run -d -- /usr/bin/python3 form.py
widget wait Save {wait}
widget snapshot
widget fill Name Zoe {wait} # target text
widget read Name
widget select Size Large {wait} # target option
widget check Agree {wait}
widget click Save left {wait} # target
jobs stop 6
browser open {url} {wait}
browser snapshot
browser text
browser eval 1+1
browser fill Name Zoe # target text
browser type Name Ann # target text
browser select Size Large # target options
browser check Agree
browser upload Attachment inside.txt # target files
browser hover Name
browser press End Home # keys
browser drag Name Agree # target onto
browser click Export left # target
browser wait Export
browser scroll down 200 # direction pixels
browser tabs
browser shot
browser console
browser requests
browser downloads
browser click Absent --timeout 0
trace
trace --list
fork --dry-run --up-to 1
approvals
takeover --no-window
shot --fit 100
release
down
windows -b absent
no-such-command
"""
AFTER_THE_BOX = SESSION.partition("\ndown\n")[2].splitlines()
# The keys below these depend on the step or on the secret, and are no part of the command's format.
OPAQUE_KEYS = {"fields", "result", "attributes"}
WRONG_USAGE = 2
# An entry of a help text is an indented line, with the lines after it that are indented further.
HELP_ENTRY = re.compile(r"^( +)(\S.*(?:\n\1 +\S.*)*)", re.MULTILINE)
FLAG = re.compile(r"--?\w[\w-]*")
STATED_DEFAULT = re.compile(r"\bdefault: ([^\s;\])]+)[;\])]")


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


def command_line(host, env=None):
    """Return a function that runs omabox with some words, as the host's user."""
    script = Path(__file__).with_name("forking_cli.py")
    process = host.spawn([sys.executable, script], env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(*words, input=""):
        print(json.dumps([words, input]), file=process.stdin, flush=True)
        finished = Finished(*json.loads(process.stdout.readline()))
        assert "Traceback" not in finished.stderr, finished.stderr
        return finished

    return run


def listed_commands(host):
    """Return every command that the help leads to, such as `omabox window move`. Only the recorder needs this."""
    run, commands = command_line(host), ["omabox"]
    for command in commands:
        text = run(*command.split()[1:], "--help").stdout
        for listing in re.findall(r"^(?!Options|Arguments|Usage)\w.*:\n((?:  .*\n)+)", text, re.MULTILINE):
            commands += [f"{command} {name}" for name in re.findall(r"^  ([a-z][\w-]*) ", listing, re.MULTILINE)]
    return commands


def _facts_of_help(text):
    for _, entry in HELP_ENTRY.findall(text):
        stated = STATED_DEFAULT.search(" ".join(entry.split()))
        default = stated[1] if stated else None
        # The flags and their placeholder end where the description begins.
        heading = re.split(r"  |\n", entry)[0]
        words = re.split("[ ,/=]+", heading)
        flags = [word for word in words if FLAG.fullmatch(word)]
        if words[0] not in flags:
            if default:
                yield f"an argument defaults to {default}"
            continue
        for flag in flags:
            yield flag if words == flags else f"{flag} VALUE"
            if default:
                yield f"{flag} = {default}"
            if not flag.startswith("--"):
                yield from (f"{flag} is {long}" for long in flags if long.startswith("--"))


def helps(host, commands):
    """Return the flags of those commands that exist, and their defaults."""
    run, surface = command_line(host), {}
    for command in commands:
        finished = run(*command.split()[1:], "--help")
        if finished.status == 0:
            surface[command] = list(_facts_of_help(finished.stdout))
    return surface


def arguments(host):
    """Return the lines of ARGUMENTS that are not refused as wrong usage, and the defaults of `up`."""
    # With no programs to find, nothing reaches a container engine or an agent.
    run = command_line(host, {"PATH": str(host.work)})
    (host.home / ".config/omabox/config.toml").unlink()
    settings = json.loads(run("config", "--json").stdout)
    surface = {"the settings of up": [f"{name} = {json.dumps(value)}" for name, value in settings.items()]}
    for example in re.split("; |\n", ARGUMENTS.strip()):
        shortest = example.partition(" [")[0]
        longest = example.replace("[", "").replace("]", "")
        for line in sorted({shortest, longest}):
            is_refused = run(*line.split(), input="ls\n").status == WRONG_USAGE
            surface[f"omabox {line}"] = [] if is_refused else ["is accepted"]
    return surface


def keys_in(document, path=""):
    """Yield the path of each key in a JSON document, such as `[].size.width`."""
    if isinstance(document, list):
        yield f"{path}[]"
        for item in document:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(document, dict):
        for key, value in document.items():
            yield f"{path}.{key}"
            if key not in OPAQUE_KEYS:
                yield from keys_in(value, f"{path}.{key}")


def facts_of_output(text):
    try:
        document = json.loads(text)
    except ValueError:
        return []
    return ["is JSON", *keys_in(document)]


def _with_json(words):
    # `hyprctl` passes on all that follows its first argument.
    if words[0] == "hyprctl":
        return ["hyprctl", "--json", *words[1:]]
    end = words.index("--") if "--" in words else len(words)
    return [*words[:end], "--json", *words[end:]]


def _is_alive(run):
    return [box["state"] for box in json.loads(run("ls", "--json").stdout)] == ["up"]


def _death_report(run, line, finished):
    logs = [run("log", name).stdout[-2000:] for name in ("box", "hyprland")]
    return "\n".join([f"the box had ended by `omabox {line}`: {finished.stderr}", *logs])


def results(host):
    """Return the exit code and the JSON keys of each line of SESSION."""
    run, surface = command_line(host), {}
    with serving(Pages) as site:
        site.pages = {"/": PAGE, "/a.csv": "1,2"}
        values = {
            "wait": f"--timeout {PATIENCE}s",
            "url": f"http://127.0.0.1:{site.port}/",
            "apps": shlex.quote(str(APPS)),
        }
        for entry in SESSION.strip().splitlines():
            line, _, traced = entry.partition(" # ")
            finished = run(*_with_json(shlex.split(line.format(**values))))
            assert finished.status == 0 or _is_alive(run) or line in AFTER_THE_BOX, _death_report(run, line, finished)
            facts = [f"exit code = {finished.status}", *facts_of_output(finished.stdout)]
            if traced:
                step = json.loads(run("trace", "--json").stdout)[-1]
                facts += traced_values(step["fields"], traced.split())
            surface[f"omabox {line}"] = facts
    return surface

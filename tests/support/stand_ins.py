"""What cannot run here, as programs that take the vendor's documented options and start a real box with docker.

stand_ins.py nerdctl|smolvm|msb ARGUMENTS...
"""

import argparse
import json
import os
import re
import select
import subprocess
import sys
import tarfile
import threading

# As in a virtual machine, the server starts as root, and is not process 1.
AS_A_GUEST = ["sh", "-c", '"$@"; exit', "sh"]


def parser(*, flags=(), options=(), lists=(), positionals=()):
    made = argparse.ArgumentParser(allow_abbrev=False)
    for names, kind in ((flags, "store_true"), (options, "store"), (lists, "append")):
        for name in names:
            made.add_argument(name, action=kind)
    for name in positionals:
        made.add_argument(name, nargs=argparse.REMAINDER if name == "command" else None)
    return made


def docker(*arguments):
    os.execvp("docker", ["docker", *arguments])


def machine(cpus, memory, volumes, *, has_network):
    """Its network, if it has one, is taken for its own."""
    limits = [f"--cpus={int(cpus)}", f"--memory={int(memory)}m", "--shm-size=1g", "--log-driver=none"]
    return [*limits, f"--network={'host' if has_network else 'none'}", *(f"--volume={each}" for each in volumes or ())]


def nerdctl(verb, *rest):
    if verb == "run":
        options = ["--name", "--user", "--network", "--hostname", "--cpus", "--memory", "--memory-swap", "--shm-size"]
        lists = ["--cap-drop", "--security-opt", "--add-host", "--label", "--mount", "--tmpfs"]
        known = parser(
            flags=["--interactive", "--rm"],
            options=[*options, "--log-driver", "--pull"],
            lists=lists,
            positionals=["image", "command"],
        )
        known.parse_args(rest)
    else:
        assert (verb, rest[0]) in {("info", "--format"), ("image", "inspect"), ("load", "--input"), ("rm", "--force")}
    docker(verb, *rest)


def smolvm(*words):
    if words == ("--version",):
        return print("smolvm, a stand-in")
    assert words[:2] == ("machine", "run")
    known = parser(flags=["--interactive", "--net"], options=["--image", "--cpus", "--mem"], lists=["--volume"])
    given = known.parse_args(words[2 : words.index("--")])
    with tarfile.open(given.image) as archive:
        (reference,) = json.load(archive.extractfile("manifest.json"))[0]["RepoTags"]
    if subprocess.run(["docker", "image", "inspect", reference], capture_output=True, check=False).returncode:
        subprocess.run(["docker", "load", "--input", given.image], stdout=subprocess.DEVNULL, check=True)
    options = [*machine(given.cpus, given.mem, given.volume, has_network=given.net), *["-i"] * given.interactive]
    command = ["docker", "run", "--rm", *options, reference, *AS_A_GUEST, *words[words.index("--") + 1 :]]
    guest = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
    threading.Thread(target=forward_as_old_smolvm_does, args=[guest.stdin], daemon=True).start()
    return sys.exit(guest.wait())


def forward_as_old_smolvm_does(guest):
    """It passes on 4 KiB each time that stdin is ready, from a buffer of 8 KiB that `poll` cannot see."""
    buffered = b""
    with guest:
        while select.select([0], [], []) and (buffered := buffered or os.read(0, 8192)):
            guest.write(buffered[:4096])
            buffered = buffered[4096:]


def msb(verb, *rest):
    if verb == "create":
        options = ["--name", "--cpus", "--memory", "--pull", "--max-duration", "--hostname"]
        given = parser(
            flags=["--quiet", "--no-net"], options=options, lists=["--volume"], positionals=["image"]
        ).parse_args(rest)
        # Docker cannot give a folder another owner.
        volumes = [re.sub(r"[:,]uid=\d+,gid=\d+$", "", volume) for volume in given.volume or ()]
        made = machine(given.cpus, given.memory.removesuffix("M"), volumes, has_network=not given.no_net)
        docker("run", "--detach", "--name", given.name, *made, given.image, "sleep", "infinity")
    elif verb == "exec":
        given = parser(flags=["--quiet", "--stream"], positionals=["name"]).parse_args(rest[: rest.index("--")])
        docker("exec", *["-i"] * given.stream, given.name, *rest[rest.index("--") + 1 :])
    elif verb == "remove":
        given = parser(flags=["--quiet", "--force"], positionals=["name"]).parse_args(rest)
        docker("rm", *["--force"] * given.force, given.name)
    elif verb == "load":
        docker("load", "--input", parser(flags=["--quiet"], options=["--input"]).parse_args(rest).input)
    else:
        docker(*{"image": ["image", *rest], "doctor": ["version"]}[verb])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

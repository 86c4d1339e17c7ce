"""A box as a pod, through the user's kubectl. Run as a program, this waits for a pod to start."""

import json
import subprocess
import sys
from typing import Any

from omabox.runtimes import images, payload
from omabox.runtimes.imaged import Commands, Site, Wanted, ask, own_module, program
from omabox.system import box_paths

LABELS = {"app.kubernetes.io/name": "omabox"}
DEADLINE = 24 * 3600
REQUESTS = {"cpu": "250m", "memory": "512Mi"}
# The pod's own process. It ends when the server does, or if none has come in five minutes.
WAITER = """import os, signal
signal.signal(signal.SIGALRM, lambda *_: os._exit(1))
signal.alarm(300)
os.mkfifo("/run/lifeline")
line = open("/run/lifeline")
signal.alarm(0)
line.read()
"""
# The pod exists a moment before its lifeline does.
ONCE_READY = ["sh", "-c", 'until [ -p /run/lifeline ]; do sleep 0.02; done; exec "$@"', "sh"]
STATUS = "{.status.phase}|{.status.containerStatuses[0].state.waiting.reason}|{.status..message}"
NO_IMAGE = ("ErrImage", "ImagePull", "InvalidImage")


def _kubectl() -> str:
    return program("kubectl", "install it, or use another --runtime")


def check(runtime: str) -> str:
    hint = "check your kubeconfig, its context and its namespace"
    context = ask([_kubectl(), "config", "current-context"], "kubectl has no context", hint).strip()
    ask([_kubectl(), "auth", "can-i", "create", "pods", "--subresource=exec"], "the cluster will not run a box", hint)
    return f"context {context}"


def _pod(wanted: Wanted, site: Site) -> dict[str, Any]:
    image = images.find(wanted.image)
    limits = {"cpu": f"{wanted.cpus:g}"} if wanted.cpus else {}
    limits |= {"memory": f"{wanted.memory}Mi"} if wanted.memory else {}
    places = {"shm": "/dev/shm"} | {f"copy-{index}": place for index, place in enumerate(site.copies)}
    spread = {"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}
    container = {
        "name": "box",
        "image": image.reference,
        "imagePullPolicy": "Never" if image.path else "IfNotPresent",
        "command": ["/usr/bin/python3", "-I", "-S", "-c", WAITER],
        "resources": {"requests": REQUESTS | limits, "limits": limits},
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": name, "mountPath": place} for name, place in places.items()],
    }
    user = {"runAsNonRoot": True, "runAsUser": box_paths.UID, "runAsGroup": box_paths.UID}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": site.label, "labels": LABELS | {"app.kubernetes.io/instance": site.box.rstrip("_.-")}},
        "spec": {
            "containers": [container],
            "volumes": [{"name": name, "emptyDir": {"medium": "Memory"} if name == "shm" else {}} for name in places],
            "securityContext": user | {"seccompProfile": {"type": "RuntimeDefault"}},
            "topologySpreadConstraints": [spread | {"labelSelector": {"matchLabels": LABELS}}],
            "hostname": box_paths.HOSTNAME,
            "restartPolicy": "Never",
            "activeDeadlineSeconds": DEADLINE,
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
        },
    }


def commands(wanted: Wanted, site: Site) -> Commands:
    (manifest := site.folder / "pod.json").write_text(json.dumps(_pod(wanted, site)))
    kubectl = [_kubectl(), "--context", check(wanted.runtime).removeprefix("context ")]
    # Pinned, so that a later change of either in the kubeconfig strands no pod.
    namespace = ask(
        [*kubectl, "config", "view", "--minify", "--output=jsonpath={..namespace}"], "kubectl failed", "run it"
    )
    kubectl += ["--namespace", namespace] if namespace else []
    ours = ",".join(map("=".join, LABELS.items()))
    finished = [
        "--selector",
        ours,
        "--field-selector",
        "status.phase!=Running,status.phase!=Pending,status.phase!=Unknown",
    ]
    return Commands(
        [*kubectl, "exec", "--stdin", site.label, "--", *ONCE_READY, *payload.SERVER],
        before=[
            [*kubectl, "create", "--validate=false", "--filename", str(manifest)],
            ["sh", "-c", '"$@" >/dev/null 2>&1 &', "sh", *kubectl, "delete", "pods", "--wait=false", *finished],
            own_module(__name__, *kubectl, "get", "pod", site.label),
        ],
        removal=[*kubectl, "delete", "pod", site.label, "--wait=false", "--ignore-not-found"],
    )


def _await_running(get: list[str]) -> str | None:
    """Returns why it never will be."""
    command = [*get, "--watch", "--request-timeout=170s", f'--output=jsonpath={STATUS}{{"\\n"}}']
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watching:
        try:
            reason = message = ""
            for line in watching.stdout or ():
                phase, reason, message = [*line.strip().split("|", 2), "", ""][:3]
                if reason.startswith(NO_IMAGE):
                    return f"the cluster lacks the image ({reason}): push it to a registry, and name it with --image"
                if phase == "Running":
                    return None
                if phase in ("Failed", "Succeeded") or reason.endswith("Error"):
                    break
            return f"the pod did not start: {reason} {message}"
        finally:
            watching.kill()


if __name__ == "__main__":
    sys.exit(_await_running(sys.argv[1:]))

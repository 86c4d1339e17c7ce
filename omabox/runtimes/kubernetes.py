"""A box as a pod, through the user's kubectl. Run as a program, this waits for a pod to start."""

import json
import subprocess
import sys
from typing import Any

from omabox.runtimes import images, payload
from omabox.runtimes.imaged import Commands, Site, Wanted, ask, own_module, program
from omabox.system import box_paths
from omabox.system.deadlines import stretched

LABELS = {"app.kubernetes.io/name": "omabox"}
DEADLINE = 24 * 3600
REQUESTS = {"cpu": "250m", "memory": "512Mi"}
# The pod's main process. It ends when the server closes the FIFO, or if no server opens it in time.
POD_MAIN_SCRIPT = f"""import os, signal
signal.signal(signal.SIGALRM, lambda *_: os._exit(1))
signal.alarm({round(stretched(300))})
os.mkfifo("/run/lifeline")
line = open("/run/lifeline")
signal.alarm(0)
line.read()
"""
# The pod is running a moment before its FIFO exists.
ONCE_READY = ["sh", "-c", 'until [ -p /run/lifeline ]; do sleep 0.02; done; exec "$@"', "sh"]
STATUS = "{.status.phase}|{.status.containerStatuses[0].state.waiting.reason}|{.status..message}"
NO_IMAGE = ("ErrImage", "ImagePull", "InvalidImage")
CONFIG_HINT = "check your kubeconfig, its context and its namespace"


def _kubectl() -> str:
    return program("kubectl", "install it, or use another --runtime")


def _usable_context() -> str:
    """Return kubectl's current context, or raise if a box cannot run there."""
    context = ask([_kubectl(), "config", "current-context"], "kubectl has no context", CONFIG_HINT).strip()
    can_exec = [_kubectl(), "auth", "can-i", "create", "pods", "--subresource=exec"]
    ask(can_exec, "the cluster will not run a box", CONFIG_HINT)
    return context


def check(runtime: str) -> str:
    return f"context {_usable_context()}"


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
        "command": ["/usr/bin/python3", "-I", "-S", "-c", POD_MAIN_SCRIPT],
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
    manifest = site.folder / "pod.json"
    manifest.write_text(json.dumps(_pod(wanted, site)))
    # The context and the namespace are pinned, so that a later change to the kubeconfig leaves no pod behind.
    kubectl = [_kubectl(), "--context", _usable_context()]
    namespace = ask(
        [*kubectl, "config", "view", "--minify", "--output=jsonpath={..namespace}"], "kubectl failed", CONFIG_HINT
    )
    kubectl += ["--namespace", namespace] if namespace else []
    our_pods = ",".join(f"{name}={value}" for name, value in LABELS.items())
    ended = "status.phase!=Running,status.phase!=Pending,status.phase!=Unknown"
    finished = ["--selector", our_pods, "--field-selector", ended]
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
    """Wait until the pod is running and return None, or return why it never will be."""
    command = [*get, "--watch", f"--request-timeout={round(stretched(170))}s", f'--output=jsonpath={STATUS}{{"\\n"}}']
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

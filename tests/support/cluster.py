"""A real Kubernetes of one node, on its own containerd, listening on loopback. Its pods reach no network."""

import contextlib
import io
import json
import secrets
import shutil
import subprocess
import tarfile

from engines import daemon, succeeds
from harness import eventually
from servers import free_port

from omabox.runtimes.images import write_archive

NAMESPACE = "agents"
CONTAINERD = """version = 2
root = "{root}/containerd"
state = "{root}/state"
grpc.address = "{root}/containerd.sock"
plugins."io.containerd.internal.v1.opt".path = "{root}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
restrict_oom_score_adj = true
netns_mounts_under_state_dir = true
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{root}/cni" }}
"""


def write(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document))
    return path


def pause_image(root):
    """Every pod needs one, and there is no registry to pull it from."""
    source = b"#include <unistd.h>\nint main(void) { for (;;) pause(); }"
    subprocess.run(["cc", "-static", "-xc", "-o", root / "pause", "-"], input=source, check=True)
    with tarfile.open(layer := root / "layer.tar", "w") as tar:
        (member := tarfile.TarInfo("pause")).size, member.mode = (root / "pause").stat().st_size, 0o755
        tar.addfile(member, io.BytesIO((root / "pause").read_bytes()))
    return write_archive(layer, root / "pause.tar", "pause", ["/pause"])


@contextlib.contextmanager
def cluster(root, env, archive):
    """Yields the variables that lead to it."""
    etcd, peer, api, kubelet = (free_port() for _ in range(4))
    token, key = secrets.token_hex(), root / "accounts.key"
    subprocess.run(["openssl", "genrsa", "-out", key], capture_output=True, check=True)
    server = {"server": f"https://127.0.0.1:{api}", "insecure-skip-tls-verify": True}
    kubeconfig = write(root / "kubeconfig", {
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": NAMESPACE}}],
    })  # fmt: skip
    env = env | (own := {"KUBECONFIG": str(kubeconfig)}) | {"HOME": str(root), "PATH": f"{env['PATH']}:/usr/sbin"}
    network = [
        {"type": "ptp", "ipam": {"type": "host-local", "subnet": "192.0.2.0/24", "dataDir": f"{root}/addresses"}}
    ]
    write(root / "cni/pods.conflist", {"cniVersion": "0.4.0", "name": "pods", "plugins": network})
    node = write(root / "kubelet.json", {
        "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
        "address": "127.0.0.1", "port": kubelet, "readOnlyPort": 0, "healthzPort": 0,
        "authentication": {"anonymous": {"enabled": False}, "webhook": {"enabled": False},
                           "x509": {"clientCAFile": f"{root}/client.crt"}},
        "authorization": {"mode": "AlwaysAllow"},
        "containerRuntimeEndpoint": f"unix://{root}/containerd.sock", "podLogsDir": f"{root}/logs",
        "volumePluginDir": f"{root}/plugins", "cgroupDriver": "cgroupfs", "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [], "failSwapOn": False, "makeIPTablesUtilChains": False, "oomScoreAdj": 0,
        "evictionHard": {"memory.available": "100Mi"}, "imageGCHighThresholdPercent": 100,
    })  # fmt: skip
    certificate = ["openssl", "req", "-x509", "-key", key, "-subj", "/CN=apiserver", "-out", root / "client.crt"]
    subprocess.run(certificate, capture_output=True, check=True)
    config = write(root / "containerd.toml", CONTAINERD.format(root=root, pause=pause_image(root)))
    commands = [
        ["containerd", "--config", config],
        ["etcd", f"--data-dir={root}/etcd", f"--listen-peer-urls=http://127.0.0.1:{peer}", "--unsafe-no-fsync",
         *(f"--{way}-client-urls=http://127.0.0.1:{etcd}" for way in ("listen", "advertise"))],
        ["kube-apiserver", f"--etcd-servers=http://127.0.0.1:{etcd}", "--bind-address=127.0.0.1",
         f"--secure-port={api}", "--authorization-mode=RBAC", "--service-account-issuer=test",
         "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--cert-dir={root}/certificates",
         f"--token-auth-file={write(root / 'tokens', f'{token},test,test,system:masters')}",
         f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
         "--service-cluster-ip-range=198.51.100.0/24", "--kubelet-preferred-address-types=Hostname",
         f"--kubelet-client-certificate={root}/client.crt", f"--kubelet-client-key={key}"],
        ["kube-controller-manager", f"--kubeconfig={kubeconfig}", "--secure-port=0", "--leader-elect=false",
         f"--flex-volume-plugin-dir={root}/plugins"],
        ["kube-scheduler", f"--kubeconfig={kubeconfig}", "--secure-port=0", "--leader-elect=false"],
        ["kubelet", f"--config={node}", f"--kubeconfig={kubeconfig}", f"--root-dir={root}/kubelet",
         f"--cert-dir={root}/certificates", "--hostname-override=localhost"],
    ]  # fmt: skip

    def kubectl(*arguments):
        return succeeds(["kubectl", *arguments], env)

    with contextlib.ExitStack() as stack:
        for command in commands:
            assert shutil.which(command[0], path=env["PATH"]), f"{command[0]} is missing; use tests/kubernetes"
            stack.enter_context(daemon(command, root / f"{command[0]}.log", env))
            if command[0] == "kube-apiserver":
                eventually(lambda: kubectl("get", "--raw=/readyz"))
        for image in (root / "pause.tar", archive):
            importing = ["ctr", f"--address={root}/containerd.sock", "--namespace=k8s.io", "images", "import", image]
            subprocess.run(importing, env=env, capture_output=True, check=True)
        assert kubectl("create", "namespace", NAMESPACE)
        # The strictest of Kubernetes' standards for pods.
        assert kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")
        eventually(
            lambda: (
                kubectl("wait", "--for=condition=Ready", "node/localhost") and kubectl("get", "serviceaccount/default")
            )
        )
        stack.callback(eventually, lambda: not subprocess.check_output([*importing[:3], "tasks", "ls", "-q"], env=env))
        stack.callback(kubectl, "delete", "pods", "--all")
        yield own

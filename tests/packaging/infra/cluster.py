"""A real Kubernetes API server, on etcd. It has no nodes or controllers, so it admits objects and runs none."""

import json
import os
import secrets
from contextlib import ExitStack, asynccontextmanager

from tests.integration.test_tls import self_signed
from tests.packaging.infra.tools import outcome, tool
from tests.platforms import programs
from tests.support.harness import until


@asynccontextmanager
async def api_server(folder):
    """Gives the environment in which `kubectl` reaches it."""
    with ExitStack() as ports:
        store, peers, address = (f"127.0.0.1:{programs.free_port(ports)}" for _ in range(3))
        env = _credentials(folder, address) | {"PATH": f"{(await tool('kubectl')).parent}:{os.defpath}"}
        etcd = (
            f"--listen-client-urls=http://{store}",
            f"--advertise-client-urls=http://{store}",
            f"--listen-peer-urls=http://{peers}",
            f"--initial-advertise-peer-urls=http://{peers}",
            f"--initial-cluster=default=http://{peers}",
        )
        server = (
            f"--etcd-servers=http://{store}",
            f"--secure-port={address.partition(':')[2]}",
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *("--tls-cert-file=cert", "--tls-private-key-file=key", "--token-auth-file=tokens"),
            *("--service-account-key-file=cert", "--service-account-signing-key-file=key"),
            *("--service-account-issuer=test", "--service-cluster-ip-range=10.0.0.0/24"),
        )

        async def is_ready():
            return (await outcome("kubectl", "get", "--raw=/readyz", env=env))[0] == 0

        async with (
            programs.running(await tool("etcd"), *etcd, log=folder / "etcd.log", ready="ready to serve client"),
            programs.running(await tool("kube-apiserver"), *server, log=folder / "api.log", ready="Serving securely"),
        ):
            await until(is_ready, 120)
            yield env


def _credentials(folder, address):
    token, (cert, key) = secrets.token_hex(16), self_signed()
    (folder / "cert").write_bytes(cert)
    (folder / "key").write_bytes(key)
    (folder / "tokens").write_text(f"{token},test,test,system:masters\n")
    config = {
        "clusters": [{"name": "test", "cluster": {"server": f"https://{address}", "certificate-authority": "cert"}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))
    return {"KUBECONFIG": str(folder / "config"), "HOME": str(folder)}

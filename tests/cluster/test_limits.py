"""An overloaded webhook is left to its failurePolicy at once, and an API server may be its own CA."""

import json
import subprocess
import unittest

import binaries
import control_plane
from cluster import wait_for
from install import Install, Replica

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {}}
STALLED = b"POST /validate?timeout=30s HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{"


class Limits(unittest.TestCase):
    def test_the_api_server_does_not_send_a_refused_review_again(self) -> None:
        plane = control_plane.shared()
        install = self.enterContext(Install(plane, binaries.built_by_cargo("webhook"), SETTINGS))
        replica = self.enterContext(Replica(install, "--max-requests", "1", "--read-timeout", "60"))
        holder = replica.connect()
        self.addCleanup(holder.close)
        holder.sock.sendall(STALLED)

        def metrics() -> list[str]:
            return replica.call("GET", "/metrics")[1].decode().splitlines()

        wait_for(lambda: "celadmit_requests_in_flight 1" in metrics(), "the stalled request")
        reply = plane.hooked.call("POST", plane.plain.path(SETTINGS) + "?dryRun=All", SETTINGS)
        self.assertEqual(reply.status, 500)
        self.assertIn("failed calling webhook", reply.body["message"])
        self.assertIn('celadmit_handler_requests_total{handler="valid-json",outcome="overloaded"} 1', metrics())

    def test_a_self_signed_api_server_is_trusted_as_by_kubectl(self) -> None:
        plane = control_plane.shared()
        cert, key, kubeconfig = (plane.cluster.dir / f"own.{name}" for name in ("crt", "key", "kubeconfig"))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=own",
                        "-addext", "subjectAltName=DNS:own.example.com", "-keyout", key, "-out", cert],
                       check=True, capture_output=True)
        # The test's own client connects by address, and so still gets the usual certificate.
        server = plane.cluster.api_server(f"--tls-sni-cert-key={cert},{key}")
        self.addCleanup(server.stop)
        settings = json.loads(server.kubeconfig.read_text())
        settings["clusters"][0]["cluster"] |= {"certificate-authority": str(cert), "tls-server-name": "own.example.com"}
        kubeconfig.write_text(json.dumps(settings))
        self.assertEqual(plane.kubectl(server, "get", "namespace", "default", f"--kubeconfig={kubeconfig}").returncode, 0)
        self.addCleanup(plane.delete, plane.create({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "own"},
                                                    "template": {"spec": {"containers": [{"name": "a", "image": "a"}]}}}))
        done = subprocess.run([binaries.built_by_cargo("webhook"), "audit", "--kubeconfig", kubeconfig,
                               "--pod-security", "restricted"], check=False, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("allowPrivilegeEscalation", done.stdout)

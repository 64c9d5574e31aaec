"""The image of `celadmit build --image`, as skopeo and umoci read it, serves from its own root as a Pod would."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import binaries
import yaml
from cluster import program
from install import Replica
from limits import ALLOWED, LimitsCase, config_map, through

NAME = "example.com/admit:1"


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=300).stdout


def write(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


class Container:
    """An unpacked image. It has no /proc, /dev or /sys."""

    def __init__(self, archive: Path, folder: Path) -> None:
        output(program("skopeo"), "--insecure-policy", "copy", f"oci-archive:{archive}:1", f"oci:{folder}/layout:1")
        output(program("umoci"), "unpack", "--rootless", "--image", f"{folder}/layout:1", folder / "bundle")
        self.root = folder / "bundle/rootfs"
        self.config = json.loads(output(program("skopeo"), "inspect", "--config", f"oci:{folder}/layout:1"))["config"]

    def command(self, *arguments: str, **environment: str) -> list[str]:
        user, group = self.config["User"].split(":")
        if os.geteuid() == 0:
            enter = [program("chroot"), f"--userspec={user}:{group}", f"--groups={group}", str(self.root)]
        else:
            enter = [program("unshare"), f"--map-user={user}", f"--map-group={group}", f"--root={self.root}"]
        variables = [f"{name}={value}" for name, value in environment.items()]
        return ["env", "-i", *variables, *enter, *self.config["Entrypoint"], *arguments]


class Serving(LimitsCase):
    def setUp(self) -> None:
        self.addCleanup(os.umask, os.umask(0o022))
        self.container = Container(binaries.image(NAME), Path(self.enterContext(tempfile.TemporaryDirectory())))

    def test_it_serves_with_the_printed_arguments(self) -> None:
        root, cluster = self.container.root, self.plane.cluster.dir
        printed = yaml.safe_load_all(output(*self.container.command("manifests", "--image", NAME)))
        pod = next(obj for obj in printed if obj and obj["kind"] == "Deployment")["spec"]["template"]["spec"]
        [container] = pod["containers"]
        self.assertEqual(self.container.config["User"], "{runAsUser}:{runAsGroup}".format(**pod["securityContext"]))
        self.assertEqual(list(self.container.config["ExposedPorts"]), [f"{it['containerPort']}/tcp" for it in container["ports"]])
        self.assertNotIn("command", container)

        # What the kubelet would mount. The API server goes by a name, which the static C library must resolve.
        [mount] = container["volumeMounts"]
        write(root / mount["mountPath"].lstrip("/"), {name: (cluster / name).read_text() for name in ("tls.crt", "tls.key")})
        token = json.loads(self.install.kubeconfig.read_text())["users"][0]["user"]["token"]
        write(root / "var/run/secrets/kubernetes.io/serviceaccount",
              {"token": token, "ca.crt": (cluster / "ca.crt").read_text(), "namespace": "celadmit-system"})
        write(root / "etc", {"hosts": "127.0.0.1 localhost\n"})
        # A Pod has a network of its own, and this process must keep to loopback.
        arguments = container["args"]
        arguments[arguments.index("--listen") + 1] = f"127.0.0.1:{self.install.port}"
        command = self.container.command(*arguments, KUBERNETES_SERVICE_HOST="localhost",
                                         KUBERNETES_SERVICE_PORT=str(self.plane.hooked.port))

        self.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "limit"}, "data": {"max": "3"}})
        with Replica(self.install, command=command) as replica:
            self.assertEqual(Path(f"/proc/{replica.process.pid}/root").readlink(), root.resolve())
            for probe in ("livenessProbe", "readinessProbe"):
                self.assertEqual(replica.status(container[probe]["httpGet"]["path"]), 200)
            self.bind("image", "by-config-map", "limit")
            self.becomes(config_map("image", 4), "over 3")
            self.assertEqual(through(self.plane.hooked, config_map("image", 3)), ALLOWED)

    def test_its_user_has_a_temporary_folder(self) -> None:
        write(self.container.root, {"sample.json": json.dumps(config_map("none", 0))})
        self.assertIn("<testsuites", output(*self.container.command("check", "--format", "junit", "/sample.json")))


class Archive(unittest.TestCase):
    def test_it_is_also_an_archive_of_docker_save(self) -> None:
        archive = binaries.image(NAME)
        as_oci, as_docker = (json.loads(output(program("skopeo"), "inspect", "--config", source))
                             for source in (f"oci-archive:{archive}", f"docker-archive:{archive}:{NAME}"))
        self.assertEqual(as_docker, as_oci)
        machine = {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine]
        self.assertEqual((as_oci["os"], as_oci["architecture"]), ("linux", machine))

    def test_another_folder_cache_home_and_umask_give_the_same_bytes(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(binaries.OWN / "policies", folder / "policies")
        # The downloaded crates under another path, as another user has them.
        (folder / "cargo").symlink_to(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        elsewhere = {"CELADMIT_CACHE_DIR": str(folder / "cache"), "CARGO_HOME": str(folder / "cargo"), "TZ": "Asia/Tokyo"}
        subprocess.run([*binaries.build_command(Path()), "--image", "again.tar", "--tag", NAME],
                       cwd=folder, env=os.environ | elsewhere, umask=0o077, check=True)
        first, second = binaries.image(NAME), folder / "again.tar"
        with tarfile.open(first) as one, tarfile.open(second) as other:
            self.assertEqual(one.getnames(), other.getnames())
        self.assertTrue(first.read_bytes() == second.read_bytes())

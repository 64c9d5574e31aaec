"""Under load, no request is lost across a certificate change, a SIGTERM or an API server restart."""

import functools
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Callable

import binaries
import corpus
from cluster import free_port, wait_for
from install import Replica
from limits import ALLOWED, LimitsCase, config_map, straight, through
from load import Load
from service import Service


def sender(ask: Callable[[dict], str], check: str = "load") -> Callable[[int], tuple[str, str]]:
    """Alternates between an object that the param allows and one that it does not."""
    return lambda number: (ask(config_map(check, 3 + number % 2)), "over 3" if number % 2 else ALLOWED)


def mount(volume: Path, certificate: bytes, key: bytes) -> None:
    """Replaces both files at once, as the kubelet updates a Secret's volume."""
    version = Path(tempfile.mkdtemp(dir=volume))
    (volume / "..next").symlink_to(version)
    for name, content in (("tls.crt", certificate), ("tls.key", key)):
        (version / name).write_bytes(content)
        if not (volume / name).is_symlink():
            (volume / name).symlink_to(f"..data/{name}")
    (volume / "..next").replace(volume / "..data")


def presented(replica: Replica) -> str:
    with closing(replica.connect()) as connection:
        return connection.sock.getpeercert()["subject"][0][0][1]


class Disruption(LimitsCase):
    def setUp(self) -> None:
        self.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "limit"}, "data": {"max": "3"}})
        self.bind("load", "by-config-map", "limit")

    def through_api_server(self, count: int) -> list[Callable[[int], tuple[str, str]]]:
        return [sender(functools.partial(through, self.plane.hooked.client())) for _ in range(count)]

    def test_a_certificate_changes_with_bad_ones_in_between(self) -> None:
        cluster = self.plane.cluster
        first, second = ([file.read_bytes() for file in cluster.issue(name)] for name in ("first", "second"))
        volume = Path(tempfile.mkdtemp(dir=cluster.dir))
        mount(volume, *first)
        # The API server keeps its connection, so one more sender shakes hands for every request.
        with (Replica(self.install, tls=volume) as replica,
              Load([*self.through_api_server(3), sender(functools.partial(straight, replica))]) as load):
            def complaints() -> int:
                return sum("certificate" in line and "warn" in line.lower() for line in replica.log.read_text().split("\n"))

            for what, files in (("a cut certificate", (second[0][:300], second[1])), ("another's key", (second[0], first[1]))):
                before = complaints()
                mount(volume, *files)
                wait_for(lambda: complaints() > before, f"a warning about {what}")
                load.advance()
                self.assertEqual(presented(replica), "first", what)
            mount(volume, *second)
            wait_for(lambda: presented(replica) == "second", "the new certificate")
            load.advance()

    def test_replicas_are_replaced_one_by_one_on_sigterm(self) -> None:
        service = self.enterContext(Service(self.install.port))

        def add_replica() -> Replica:
            replica = self.enterContext(Replica(self.install, "--shutdown-grace", "5", port=free_port()))
            service.replicas.append(replica)
            wait_for(lambda: replica in service.ready, "the Service to take the replica")
            return replica

        old = add_replica()
        with Load(self.through_api_server(4)) as load:
            for _ in range(2):
                new = add_replica()
                self.assertGreater(service.connections[old], 0, "the replica to be stopped carries no load")
                old.process.terminate()
                wait_for(lambda: old.status("/readyz") != 200, "the replica to turn unready")
                self.assertEqual(straight(old, config_map("load", 4)), "over 3", "it accepts during the grace period")
                self.assertEqual(old.process.wait(120), 0)
                load.advance()
                old = new

    def test_the_api_server_restarts(self) -> None:
        hooked = self.plane.hooked
        # A server that is starting does not list custom kinds yet, which must not cost the replica their params.
        self.create(*corpus.read_objects(binaries.OWN / "policies" / "crd.yaml"))
        self.plane.create({"apiVersion": "tests.example.com/v1", "kind": "Limit", "metadata": {"name": "limit"}, "max": 3})
        self.bind("custom", "by-limit", "limit")
        doomed = self.bind("doomed", "fixed")
        with (Replica(self.install) as replica,
              Load([sender(functools.partial(straight, replica), check) for check in ("load", "custom")]) as load):
            hooked.stop()
            try:
                load.advance(100)
                self.assertEqual(replica.status("/readyz"), 200)
                self.bind("meanwhile", "fixed")
                self.plane.delete(doomed)
                self.assertEqual(straight(replica, config_map("doomed", 6)), "over 5")
            finally:
                hooked.start()
            self.becomes(config_map("meanwhile", 6), "over 5")
            self.assertEqual(through(hooked, config_map("doomed", 6)), ALLOWED)
            self.bind("afterwards", "fixed")
            self.becomes(config_map("afterwards", 6), "over 5")
            with Load(self.through_api_server(2)):
                load.advance()

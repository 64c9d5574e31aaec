"""What the wheel and the source archive hold."""

import email
import subprocess
import tarfile
import tomllib
import zipfile

from project import DIST, REPOSITORY, ProjectTest

VERSION = tomllib.loads((REPOSITORY / "Cargo.toml").read_text())["workspace"]["package"]["version"]


class Packages(ProjectTest):
    def test_the_wheel_suits_any_python_and_has_cargos_version_and_the_licence(self):
        [wheel] = DIST.glob("celadmit-*-py3-none-*.whl")
        with zipfile.ZipFile(wheel) as files:
            by_name = {name.rpartition("/")[2]: name for name in files.namelist()}
            metadata = email.message_from_bytes(files.read(by_name["METADATA"]))
            self.assertEqual(files.read(by_name["LICENSE"]), (REPOSITORY / "LICENSE").read_bytes())
        self.assertEqual([metadata["Version"], metadata["License-Expression"]], [VERSION, "Apache-2.0"])

    def test_the_installed_command_has_audit(self):
        self.assert_gives(self.shell("celadmit --version; celadmit audit --help"), 0, VERSION, "--policies")

    def test_the_source_archive_has_the_commands_crates_and_a_lock_file_that_fits(self):
        [archive] = DIST.glob("celadmit-*.tar.gz")
        with tarfile.open(archive) as files:
            packed = {name.partition("/")[2] for name in files.getnames()}
        self.assert_gives(self.shell('tar -xzf "$ARCHIVE" --strip-components 1', ARCHIVE=str(archive)), 0)
        crates = tomllib.loads((self.project / "Cargo.toml").read_text())["workspace"]["members"]
        self.assertIn("cli", crates)
        status, listed = self.shell(f'git -C "$FROM" ls-files {" ".join(crates)}', FROM=str(REPOSITORY))
        self.assertEqual(status, 0, listed)
        needed = {name for name in listed.splitlines() if name.split("/")[1] != "tests"}
        self.assertEqual(needed - packed, set())
        metadata = ["cargo", "metadata", "--locked", "--format-version=1"]
        subprocess.run(metadata, cwd=self.project, check=True, stdout=subprocess.DEVNULL)

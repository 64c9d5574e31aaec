"""The hooks under the real pre-commit, with `language: system` so that it builds nothing."""

import shutil
import sys

import yaml
from project import DENIED, REPOSITORY, ProjectTest, example

COMMIT = "git add --all && git -c user.name=test -c user.email=test@example.invalid commit --quiet --message Change"


class Hooks(ProjectTest):
    def configure(self, hooks):
        source = self.scratch / "celadmit"
        source.mkdir()
        shutil.copy(REPOSITORY / ".pre-commit-hooks.yaml", source)
        _, revision = self.shell(f"cd ../celadmit; git init --quiet; {COMMIT}; git rev-parse HEAD")
        hooks = [hook | {"language": "system"} for hook in hooks]
        config = {"repos": [{"repo": str(source), "rev": revision.strip(), "hooks": hooks}]}
        self.write(".pre-commit-config.yaml", yaml.safe_dump(config))
        self.assert_gives(self.shell('git init --quiet; "$PYTHON" -m pre_commit install', PYTHON=sys.executable), 0)
        self.assertEqual(self.commit(), ["Passed"] * len(hooks))

    def commit(self):
        """Commits everything, and gives what pre-commit said of each hook."""
        status, self.said = self.shell(COMMIT)
        lines = [line for line in self.said.splitlines() if line.startswith("celadmit ") and "..." in line]
        results = [line.replace(")", ".").rpartition(".")[2] for line in lines]
        self.assertEqual(status != 0, "Failed" in results, self.said)
        return results

    def with_defaults(self):
        self.configure([{"id": f"celadmit-{name}"} for name in ["lint", "test", "check"]])

    def test_the_documented_configuration_stops_a_denied_manifest(self):
        self.configure(example("repos:")["repos"][0]["hooks"])
        self.write("manifests/open.yml", DENIED)
        self.assertEqual(self.commit(), ["Passed", "Passed", "Failed"])
        self.assertIn("denied: manifests/open.yml:", self.said)

    def test_a_changed_policy_is_tried_on_manifests_that_did_not_change(self):
        self.with_defaults()
        self.replace("policies/redundant-replicas.yaml", "[Warn]", "[Deny]")
        self.assertEqual(self.commit(), ["Passed", "Failed", "Failed"])
        self.assertIn("denied: manifests/worker.yaml:", self.said)

    def test_the_default_hooks_follow_the_configuration_file(self) -> None:
        self.use_configuration()
        self.with_defaults()
        self.write("apps/open.yml", DENIED)
        self.assertEqual(self.commit(), ["Passed", "Passed", "Failed"])
        self.assertIn("denied: apps/open.yml:", self.said)
        self.replace("celadmit.yaml", "policies: rules\n", "")
        self.assertEqual(self.commit(), ["Failed"] * 3)

    def test_rego_and_json_start_the_hooks_and_other_files_do_not(self):
        self.with_defaults()
        self.write("notes.md", "Notes\n")
        self.assertEqual(self.commit(), ["Skipped"] * 3)
        self.write("package.json", "{}\n")
        self.assertEqual(self.commit(), ["Passed"] * 3)
        self.write("policies/broken.rego", "package kubernetes.admission\ndeny[msg] {\n")
        self.assertEqual(self.commit(), ["Failed"] * 3)

    def test_check_can_take_the_staged_files_alone(self):
        self.configure(example("pass_filenames"))
        self.write("manifests/open to all.yaml", DENIED)
        self.assertEqual(self.commit(), ["Failed"])
        self.assertIn("1 object checked", self.said)

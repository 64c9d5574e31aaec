"""The script of the GitLab job in docs/install.md, with celadmit already installed."""

from xml.etree import ElementTree

from project import DENIED, ProjectTest, example


class GitLab(ProjectTest):
    def test_the_job_fails_on_a_denial_and_reports_it(self):
        job = example("CI_PROJECT_DIR")["admission"]
        for status, failures in [(0, 0), (1, 1)]:
            self.assert_gives(self.shell("\n".join(job["script"]), CI_PROJECT_DIR=str(self.project)), status)
            report = ElementTree.parse(self.project / job["artifacts"]["reports"]["junit"])
            self.assertEqual(len(report.findall(".//testcase")), 3 + failures)
            self.assertEqual(len(report.findall(".//testcase/failure")), failures)
            self.write("manifests/open.yaml", DENIED)

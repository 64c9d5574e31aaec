//! Follows the tutorials and the README's example as a reader would.
//!
//! A `yaml` block with a `title` is saved under that name. In a `console` block each `$` line is run, and must print the
//! lines below it, in order, among others. It must exit 0, unless the next command is `echo $?`.
//!
//! No step has cargo in reach, so one that needs it fails. `CELADMIT_INSTALLED` names a command to run in place of
//! this crate's, such as the wheel's.
#![cfg(test)]
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// The programs that a reader needs besides celadmit.
const TOOLS: [&str; 4] = ["cp", "rm", "sed", "sh"];
/// Those that only the ignored tests need, from `KUBEBUILDER_ASSETS`.
const RENDERERS: [&str; 2] = ["helm", "kustomize"];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder that holds celadmit, [`TOOLS`] and [`RENDERERS`], and no other program.
fn programs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let celadmit = env::var_os("CELADMIT_INSTALLED").unwrap_or_else(|| env!("CARGO_BIN_EXE_celadmit").into());
    symlink(fs::canonicalize(celadmit).unwrap(), folder.path().join("celadmit")).unwrap();
    let path = env::var_os("PATH").unwrap();
    for tool in TOOLS {
        let found = env::split_paths(&path).map(|place| place.join(tool)).find(|file| file.is_file());
        symlink(found.unwrap(), folder.path().join(tool)).unwrap();
    }
    if let Some(assets) = env::var_os("KUBEBUILDER_ASSETS") {
        for tool in RENDERERS {
            symlink(Path::new(&assets).join(tool), folder.path().join(tool)).unwrap();
        }
    }
    folder
}

/// Gives the status of a shell command, and both its outputs as a terminal would mix them.
fn shell(folder: &Path, command: &str) -> (i32, String) {
    let programs = programs();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{command}")])
        .current_dir(folder)
        .env_clear()
        .env("PATH", programs.path())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// Each fenced block's info string and text.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

fn assert_shows(command: &str, said: &str, shown: &str) {
    let mut lines = said.lines();
    for wanted in shown.lines().filter(|line| !line.is_empty() && *line != "...") {
        assert!(lines.any(|line| line.trim_end() == wanted), "`{command}` did not print\n{wanted}\nbut\n{said}");
    }
}

fn follow_session(folder: &Path, session: &str) {
    let session = format!("\n{session}");
    let mut steps = session.split("\n$ ").skip(1).map(|step| step.split_once('\n').unwrap_or((step, ""))).peekable();
    while let Some((command, shown)) = steps.next() {
        let expected = steps.next_if(|step| step.0 == "echo $?").map_or(0, |step| step.1.trim().parse().unwrap());
        let (status, said) = shell(folder, command);
        assert_eq!(status, expected, "`{command}` printed\n{said}");
        assert_shows(command, &said, shown);
    }
}

fn follow_page(folder: &Path, page: &str) {
    let page = fs::read_to_string(repository().join(page)).unwrap();
    let mut sessions = 0;
    for (info, text) in blocks(&page) {
        if let Some((_, title)) = info.split_once(" title=") {
            let path = folder.join(title.trim_matches('"'));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        } else if info == "console" {
            follow_session(folder, text);
            sessions += 1;
        }
    }
    assert!(sessions > 5, "only {sessions} sessions were found");
}

#[test]
fn the_first_policy_works_as_written() {
    follow_page(tempfile::tempdir().unwrap().path(), "docs/first-policy.md");
}

#[test]
#[ignore = "needs helm and kustomize in KUBEBUILDER_ASSETS"]
fn the_tutorial_works_as_written() {
    let folder = tempfile::tempdir().unwrap();
    let example = repository().join("examples/gitops");
    let copy = format!("$ cp -r '{}/.' . && rm celadmit.yaml baseline.yaml", example.display());
    follow_session(folder.path(), &copy);
    follow_page(folder.path(), "docs/tutorial.md");
}

#[test]
#[ignore = "needs helm and kustomize in KUBEBUILDER_ASSETS"]
fn one_command_gates_the_gitops_example() {
    follow_session(
        &repository().join("examples/gitops"),
        "$ celadmit check\n10 objects checked: 10 passed, 0 denied; 2 known violations\n\
         $ celadmit check --unset baseline\n10 objects checked: 8 passed, 2 denied\n$ echo $?\n1",
    );
}

#[test]
fn the_readmes_example_prints_what_it_shows() {
    let page = fs::read_to_string(repository().join("README.md")).unwrap();
    let blocks = blocks(&page);
    let command = blocks[0].1.lines().next().unwrap().replace("cargo run -p celadmit-cli --", "celadmit");
    let (status, said) = shell(repository(), &command);
    assert_eq!(status, 0, "{said}");
    assert_shows(&command, &said, blocks[1].1);
    follow_session(
        repository(),
        "$ celadmit test --policies examples/shop/policies examples/shop/tests --min-coverage 100",
    );
}

#[test]
fn the_sidecar_example_passes_its_suite() {
    follow_session(
        repository(),
        "$ celadmit test --policies examples/sidecar/policies examples/sidecar/tests --min-coverage 100",
    );
}

//! celadmit as its users get it: from a git URL or from packages, with the checkout out of reach.
//!
//! Each test compiles the compiler again, so they are ignored by default. They share one target folder and one cache.
#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// Two installs into one target folder would overwrite each other's `celadmit`.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside").join(name)
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).env("CARGO_TARGET_DIR", shared("target")).env("CARGO_INCREMENTAL", "0");
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

/// Commits the checkout's files, as they are now, to a new repository in `folder`.
fn repository(folder: &Path) -> PathBuf {
    let repository = folder.join("repository");
    let listed = run(Command::new("git").args(["ls-files", "-z", "-co", "--exclude-standard"]).current_dir(checkout()));
    for name in listed.split('\0').filter(|name| checkout().join(name).is_file()) {
        fs::create_dir_all(repository.join(name).parent().unwrap()).unwrap();
        fs::copy(checkout().join(name), repository.join(name)).unwrap();
    }
    for step in [&["init"][..], &["add", "."], &["commit", "--no-gpg-sign", "--message", "Snapshot"]] {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        run(Command::new("git").args(identity).args(step).current_dir(&repository));
    }
    repository
}

fn url(repository: &Path) -> String {
    format!("file://{}", repository.display())
}

fn assert_builds_a_working_binary(root: &Path) {
    let example = checkout().join("examples/admission-binary");
    let binary = root.join("admit");
    let cache = shared("cache");
    // A binary left by an earlier test would prove nothing about this installation.
    if cache.exists() {
        fs::remove_dir_all(cache.join("celadmit-builds/binaries")).unwrap();
    }
    let build = || {
        let mut command = Command::new(root.join("bin/celadmit"));
        command.args(["build", "--debug"]).arg(example.join("policies")).arg("-o").arg(&binary);
        let output = command.env("CELADMIT_CACHE_DIR", &cache).current_dir(root).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{said}");
        said.contains("Compiling")
    };
    assert_eq!([build(), build()], [true, false], "only the first build runs cargo");
    let review = fs::File::open(example.join("reviews/denied.json")).unwrap();
    assert!(run(Command::new(&binary).arg("review").stdin(review)).contains("untrusted images"));
}

#[test]
#[ignore = "compiles the compiler again"]
fn installed_from_git_it_builds_after_the_repository_is_gone() {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir().unwrap();
    let repository = repository(folder.path());
    let install = ["install", "--debug", "--locked", "--root", ".", "--git", &url(&repository), "celadmit-cli"];
    run(cargo(folder.path()).args(install));
    fs::remove_dir_all(repository).unwrap();
    assert_builds_a_working_binary(folder.path());
}

#[test]
#[ignore = "compiles the compiler again"]
fn installed_from_packages_it_builds_after_they_are_gone() {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir().unwrap();
    let (repository, packages) = (repository(folder.path()), folder.path().join("packages"));
    run(cargo(&repository).args(["package", "--workspace", "--no-verify"]));
    fs::remove_dir_all(repository).unwrap();
    fs::create_dir(&packages).unwrap();
    let unpack = |name| {
        let package = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = shared("target").join(format!("package/{package}.crate"));
        run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&packages));
        packages.join(package)
    };
    let mut install = cargo(folder.path());
    install.args(["install", "--debug", "--root", ".", "--path"]).arg(unpack("celadmit-cli"));
    for sibling in ["celadmit", "celadmit-app", "celadmit-build", "celadmit-kube", "celadmit-manifest"] {
        install.arg("--config").arg(format!("patch.crates-io.{sibling}.path={:?}", unpack(sibling)));
    }
    run(&mut install);
    fs::remove_dir_all(&packages).unwrap();
    assert_builds_a_working_binary(folder.path());
}

const USER_MAIN: &str = r#"
use k8s_openapi::api::core::v1::ConfigMap;

fn main() {
    let mut object = ConfigMap::default();
    object.metadata.name = Some("settings".to_owned());
    object.metadata.namespace = Some("shop".to_owned());
    for set in [celadmit_macros::policies!("for-macro"), celadmit::include_policies!()] {
        print!("{} ", set.validate(&celadmit::Request::create(&object)).unwrap().allowed());
    }
}
"#;

const USER_BUILD: &str = r#"fn main() { celadmit_build::Builder::new().path("for-script").compile().unwrap() }"#;

fn forbid_name(policy: &str, name: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {policy}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}}]
  validations: [{{expression: object.metadata.name != '{name}'}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {policy}}}
spec: {{policyName: {policy}, validationActions: [Deny]}}
"
    )
}

#[test]
#[ignore = "compiles the compiler again"]
fn a_new_crate_depends_on_it_by_git_and_follows_edits() {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::tempdir().unwrap();
    let (url, user) = (url(&repository(folder.path())), folder.path().join("user"));
    let write = |name, text: &str| {
        fs::create_dir_all(user.join(name).parent().unwrap()).unwrap();
        fs::write(user.join(name), text).unwrap();
    };
    let manifest = |version| {
        format!(
            "[package]\nname = 'user'\nedition = '2021'\n[workspace]\n\
             [dependencies]\nceladmit.git = '{url}'\nceladmit-macros.git = '{url}'\n\
             k8s-openapi = {{ version = '0.29', features = ['{version}'] }}\n\
             [build-dependencies]\nceladmit-build.git = '{url}'\n"
        )
    };
    let verdicts = || run(cargo(&user).args(["run", "--quiet"]));
    write("Cargo.toml", &manifest("earliest"));
    write("src/main.rs", USER_MAIN);
    write("build.rs", USER_BUILD);
    write("for-macro/a.yaml", &forbid_name("a", "other"));
    write("for-script/a.yaml", &forbid_name("a", "other"));
    assert_eq!(verdicts(), "true true ");

    write("for-macro/a.yaml", &forbid_name("a", "settings"));
    assert_eq!(verdicts(), "false true ", "the macro notices an edit");

    write("for-script/b.yaml", &forbid_name("b", "settings"));
    assert_eq!(verdicts(), "false false ", "the build script notices a new file");

    // `hostnameOverride` is new in 1.34, the default, so only a script that follows k8s-openapi refuses it.
    let newer = forbid_name("c", "other").replace("configmaps", "pods");
    write("for-script/c.yaml", &newer.replace("metadata.name", "spec.hostnameOverride"));
    let said = String::from_utf8(cargo(&user).arg("build").output().unwrap().stderr).unwrap();
    assert!(said.contains("error[unknown-field]"), "{said}");

    write("Cargo.toml", &manifest("latest"));
    assert_eq!(verdicts(), "false false ");
}

/// What each published crate takes with it to a registry.
#[test]
fn each_package_has_its_readme_licence_and_metadata() {
    let cargo = |arguments: &[&str]| run(cargo(checkout()).args(arguments).arg("--locked"));
    let metadata: serde_json::Value =
        serde_json::from_str(&cargo(&["metadata", "--no-deps", "--format-version=1"])).unwrap();
    let published =
        Vec::from_iter(metadata["packages"].as_array().unwrap().iter().filter(|package| package["publish"].is_null()));
    assert_eq!(published.len(), 7);
    for package in published {
        let name = package["name"].as_str().unwrap();
        let files = cargo(&["package", "--list", "--allow-dirty", "--package", name]);
        assert!(["README.md", "LICENSE"].iter().all(|file| files.lines().any(|line| line == *file)), "{name}");
        let licence = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("LICENSE");
        assert!(fs::read(licence).unwrap() == fs::read(checkout().join("LICENSE")).unwrap(), "{name}");
        assert!(package["keywords"][0].is_string() && package["categories"][0].is_string(), "{name}");
        assert_eq!(package["metadata"]["docs"]["rs"]["all-features"], true, "{name}");
    }
}

//! A signal to a command that is building ends its cargo, and what cargo has started. Scripts stand in for both.
#![cfg(test)]
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command};

/// A build holds the pipe open in cargo and in a child of cargo's, which says so once it runs.
const CARGO: &str = r#"#!/bin/sh
[ "$1" = build ] || exit 0
exec 3>"$PIPE"
(echo started >&3; sleep 60; echo survived >&3) &
wait
"#;

fn building(folder: &Path, shell: &str) -> (Child, BufReader<fs::File>) {
    for (name, script) in [("cargo", CARGO), ("rustc", "#!/bin/sh\n")] {
        fs::write(folder.join(name), script).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let pipe = folder.join("pipe");
    assert!(pipe.exists() || Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let child = Command::new("sh")
        .args(["-c", &format!("{shell} exec \"$0\" build -o admit"), env!("CARGO_BIN_EXE_celadmit")])
        .current_dir(folder)
        .env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()))
        .env("CELADMIT_CACHE_DIR", "cache")
        .env("PIPE", &pipe)
        .env_remove("RUSTC")
        .spawn()
        .unwrap();
    let mut pipe = BufReader::new(fs::File::open(pipe).unwrap());
    pipe.read_line(&mut String::new()).unwrap();
    (child, pipe)
}

fn send(signal: i32, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

/// Whether this test was itself started with the signal ignored, as a shell's background job is with SIGINT.
fn is_ignored(signal: i32) -> bool {
    Command::new("sh").args(["-c", &format!("kill -{signal} $$")]).status().unwrap().success()
}

#[test]
fn a_signal_ends_the_whole_build_and_frees_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("", &[15][..]),
        ("", &[2, 15]),
        ("", &[1, 15]),
        #[cfg(target_os = "linux")]
        ("trap '' HUP;", &[1, 15]),
    ];
    for (shell, signals) in cases {
        let (mut child, mut pipe) = building(folder.path(), shell);
        let ignored = |signal| is_ignored(signal) || (signal == 1 && !shell.is_empty());
        let (before, from) = signals.split_at(signals.iter().position(|signal| !ignored(*signal)).unwrap());
        before.iter().chain(&from[..1]).for_each(|signal| send(*signal, &child));
        assert_eq!(child.wait().unwrap().signal(), Some(from[0]), "{shell} {signals:?}");
        let mut rest = String::new();
        pipe.read_to_string(&mut rest).unwrap();
        assert_eq!(rest, "", "{shell} {signals:?}");
    }
}

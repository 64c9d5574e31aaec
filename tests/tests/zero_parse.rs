//! What the examples link: no parser of YAML or CEL, and no part of the compiler.
#![cfg(test)]

use std::process::Command;

/// The parsers among the crates that `package` links.
fn parsers(package: &str) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges", "normal,no-proc-macro", "--prefix", "none", "--package", package])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    let names: Vec<&str> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"celadmit"), "{tree}");
    let parses = |name: &&str| {
        ["yaml", "antlr", "saphyr"].iter().any(|part| name.contains(part))
            || ["cel", "cel-parser", "celadmit-build", "celadmit-manifest"].contains(name)
    };
    names.into_iter().filter(parses).map(str::to_owned).collect()
}

#[test]
fn the_examples_link_no_parser() {
    for example in ["typed-structs", "admission-binary"] {
        assert_eq!(parsers(example), [""; 0], "{example}");
    }
}

#[test]
fn the_check_sees_the_compilers_parsers() {
    let found = parsers("celadmit-cli");
    assert!(found.iter().any(|name| name == "cel") && found.iter().any(|name| name.contains("yaml")), "{found:?}");
}

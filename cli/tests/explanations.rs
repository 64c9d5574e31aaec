//! Each code's explanation is true, and is what the docs say. After a deliberate change, run with
//! `CELADMIT_BLESS=1 INSTA_UPDATE=always` and read the diff.
#![cfg(test)]

use std::{env, fs};

use celadmit_build::driver::{self, Input, Options};
use celadmit_build::{Code, Diagnostic};

/// The example, and the example with its fix applied.
fn example_and_fixed(code: Code) -> (String, String) {
    let text = code.explanation().replace("\r\n", "\n");
    let blocks: Vec<_> = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let [example, fix] = blocks[..] else { panic!("{code} needs an example and a fix") };
    let without = |sign: char| -> String {
        fix.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect()
    };
    assert_eq!(example.matches(&without('+')).count(), 1, "the fix of {code} must apply in one place");
    (example.to_owned(), example.replace(&without('+'), &without('-')))
}

fn lint(code: Code, example: &str) -> Vec<Diagnostic> {
    let input = match code {
        // This example is a call that names a path.
        Code::Unreadable => Input::Path(format!("tests/{}", example.split('"').nth(1).unwrap()).into()),
        _ => Input::Inline { name: "example.yaml".into(), text: example.into() },
    };
    driver::lint(&[input], &Options::default()).diagnostics
}

fn render(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(Diagnostic::render).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn each_example_draws_its_code_alone_and_its_fix_draws_none() {
    let mut wrong = Vec::new();
    for &code in Code::ALL {
        let (example, fixed) = example_and_fixed(code);
        let (before, after) = (lint(code, &example), lint(code, &fixed));
        if !before.iter().map(|found| found.code).eq([code]) {
            wrong.push(format!("the example of {code} gives:\n{}", render(&before)));
        }
        if !after.is_empty() {
            wrong.push(format!("the fix of {code} gives:\n{}", render(&after)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn each_code_renders_as_pinned() {
    for &code in Code::ALL {
        insta::assert_snapshot!(code.name(), render(&lint(code, &example_and_fixed(code).0)));
    }
}

#[test]
fn the_docs_hold_each_explanation() {
    const HEADING: &str = "\n## Codes\n";
    let path = "../docs/diagnostics.md";
    let page = fs::read_to_string(path).unwrap();
    let mut expected = format!("{}{HEADING}", page.split_once(HEADING).unwrap().0);
    expected += "\n| code | severity | can be allowed | meaning |\n|---|---|---|---|\n";
    for code in Code::ALL {
        let allowed = if code.is_allowable() { "yes" } else { "no" };
        expected += &format!("| [`{code}`](#{code}) | {} | {allowed} | {} |\n", code.severity(), code.summary());
    }
    for code in Code::ALL {
        expected += &format!("\n### {code}\n\n{}\n\n{}", code.summary(), code.explanation());
    }
    if env::var_os("CELADMIT_BLESS").is_some() {
        fs::write(path, &expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "{path} is stale: run this test with CELADMIT_BLESS=1");
}

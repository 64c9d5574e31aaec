//! Calls with the answers that OPA 1.15.1 gave. Their arguments are JSON, in which `{"set": [member]}` stands for a set
//! and `{"pairs": [[key, value]]}` for an object with any keys.

mod limits;

use std::vec::Vec;

use super::*;
use crate::languages::rego::{Shown, collect};
use crate::values::Scratch;

fn revived<'a>(cx: &Context<'a>, value: &Value<'a>) -> Value<'a> {
    let all = |items: &[Value<'a>]| items.iter().map(|item| revived(cx, item)).collect::<Vec<_>>();
    let entries: Vec<_> = match (value, value.entries()) {
        (Value::List(items), _) => return collect::array(cx, &all(items)),
        (_, [(Value::Str("set", _), members)]) => return collect::set(cx, &all(members.items())),
        (_, [(Value::Str("pairs", _), pairs)]) => {
            all(pairs.items()).iter().map(|pair| (pair.items()[0], pair.items()[1])).collect()
        }
        (Value::Map(_), entries) => entries.iter().map(|(key, value)| (*key, revived(cx, value))).collect(),
        _ => return *value,
    };
    collect::object(cx, &entries)
}

fn call<'a>(cx: &Context<'a>, question: &str) -> Option<Value<'a>> {
    let (name, arguments) = question.strip_suffix(')').unwrap().split_once('(').unwrap();
    let arguments = json::unmarshal(cx, &Value::text(cx.print(format_args!("[{arguments}]")))).unwrap();
    (table::find(name).unwrap().call)(cx, revived(cx, &arguments).items())
}

fn answers() -> String {
    std::fs::read_to_string("src/languages/rego/builtins/tests/answers.txt").unwrap()
}

#[test]
fn answers_are_opa_s() {
    assert_eq!(answers().lines().count(), 2408);
    let mut wrong = Vec::new();
    for line in answers().lines() {
        let (question, expected) = line.split_once(" => ").unwrap();
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        let answer = call(&cx, question).map_or("undefined".into(), |value| Shown(&value).to_string());
        if cx.halt.get().is_some() {
            wrong.push(format!("{line}, not an error"));
        } else if answer != expected {
            wrong.push(format!("{line}, not {answer}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_function_has_an_answer_that_is_defined() {
    let answers = answers();
    let defined: Vec<_> = answers.lines().filter(|line| !line.ends_with("=> undefined")).collect();
    // The clock has no answer to record.
    for name in table::BUILTINS.iter().map(|row| row.name).filter(|name| *name != table::CLOCK) {
        assert!(defined.iter().any(|line| line.split('(').next() == Some(name)), "{name}");
    }
}

#[test]
fn what_cannot_be_evaluated_ends_the_evaluation() {
    for question in [
        r#"replace("é", "", "a")"#,
        r#"base64.decode("/w==")"#,
        r#"urlquery.decode_object("a=%ff")"#,
        r#"net.cidr_expand("10.0.0.0/8")"#,
        r#"net.cidr_expand("::/0")"#,
        r#"glob.match("{a", [], "a")"#,
        r#"units.parse("1e99999")"#,
        "numbers.range(0, 9223372036854775807)",
        "numbers.range(0, 1e30)",
        "bits.lsh(1, 1000000000)",
        r#"yaml.unmarshal("[!a, b]")"#,
        r#"yaml.unmarshal("!!binary /w==")"#,
        r#"yaml.unmarshal("!a[ b")"#,
        r#"yaml.unmarshal("{a:}")"#,
        r#"yaml.unmarshal("a: 1\n\ufeffb: 2")"#,
        r#"yaml.unmarshal("[]: 1")"#,
        r#"yaml.unmarshal("{ } @")"#,
        r#"yaml.unmarshal("|\n a\u2028")"#,
        r#"yaml.unmarshal("\"\\ufdd1\\'\"")"#,
        &format!(r#"yaml.unmarshal("{}: 1")"#, "é".repeat(600)),
        &format!(r#"yaml.unmarshal("a: 1\n---\n{}\u0001")"#, "b".repeat(3000)),
        r#"yaml.marshal("\u0085")"#,
    ] {
        let scratch = Scratch::new();
        let cx = Context::detached(&scratch);
        assert!(call(&cx, question).is_none() && cx.halt.get().is_some(), "{question}");
    }
}

//! `string.format`.

use super::{context, show};
use crate::languages::cel::string_format::format;
use crate::values::{Map, Value};

#[test]
fn clauses_show_their_arguments_as_the_api_server_does() {
    let cx = &context();
    let items = [Value::Null, Value::List(&[]), Value::Double(0.5), Value::Double(f64::INFINITY), Value::Bytes(b"\n")];
    let entries = [(Value::Int(2), Value::Duration(1)), (Value::Int(10), Value::List(&[])), ("k".into(), "\"".into())];
    for (template, arg, want) in [
        ("%%%s%%", "ñ".into(), "%ñ%"),
        ("%s", Value::Double(1e21), "1e+21"),
        ("%s", Value::List(&items), r#"[null, [], 0.500000, "+Inf", b"\n"]"#),
        ("%s", Value::Map(Map::build(cx.arena(), &entries)), r#"{"k":"\"", 10:[], 2:duration("0.000000001s")}"#),
        ("%.4d", Value::Int(-7), "-7"),
        ("%b", Value::Int(-5), "-101"),
        ("%b", Value::Bool(false), "0"),
        ("%o", Value::Uint(64), "100"),
        ("%x", Value::Int(-255), "-ff"),
        ("%X", "\nñ".into(), "0AC3B1"),
        ("%f", Value::Double(-7654321.5), "-7,654,321.500000"),
        ("%.0f", Value::Double(100.5), "100"),
        ("%.1f", Value::Double(-0.01), "-0.0"),
        ("%.1f", Value::Double(-0.0), "0.0"),
        ("%.258f", Value::Double(0.5), "0.50"),
        ("%.32768f", Value::Double(0.1), "0.1"),
        ("%.999999999999f", Value::Double(0.1), "%!(NOVERB)"),
        ("%e", Value::Double(-0.025), "-2.500000×10⁻⁰²"),
        ("%.15e", Value::Double(9.9999999e99), " 1.000000×10¹⁰⁰"),
        ("%e", "Infinity".into(), "     ∞"),
    ] {
        assert_eq!(show(format(cx, template, &[arg])), want, "{template}");
    }
}

#[test]
fn bad_templates_and_arguments_are_errors() {
    let cx = &context();
    let optionals = [Value::Optional(None)];
    for (template, arg, want) in [
        ("%s%", Value::Null, "index 1 out of range"),
        ("%", Value::Null, "unexpected end of string"),
        ("%.2", Value::Null, "could not find end of precision specifier"),
        ("%.9223372036854775808f", Value::Null, "parsing \"9223372036854775808\": value out of range"),
        ("%é", Value::Null, "unrecognized formatting clause \"Ã\""),
        ("%f", Value::Int(1), "fixed-point clause can only be used on doubles, was given int"),
        ("%s", Value::List(&optionals), "error during formatting: no formatting function for optional_type"),
    ] {
        let got = show(format(cx, template, &[arg]));
        assert!(got.starts_with('!') && got.ends_with(want), "{template}: {got}");
    }
}

#[test]
fn depth_does_not_exhaust_the_stack() {
    let cx = &context();
    let nested = (0..50_000).fold(Value::Int(1), |inner, _| Value::List(std::slice::from_ref(cx.keep(inner))));
    assert_eq!(format(cx, "%s", &[nested]).unwrap(), "[".repeat(50_000) + "1" + &"]".repeat(50_000));
}

//! Quantities.

use super::{context, show};
use crate::languages::cel::quantity::*;
use crate::values::{Fault, Opaque, Value};

fn payload<'a>(result: Result<Value<'a>, Fault<'a>>) -> &'a Quantity<'a> {
    let Ok(Value::Opaque(Opaque::Quantity(quantity))) = result else { unreachable!("{result:?}") };
    quantity
}

#[test]
fn the_form_decides_what_is_an_integer() {
    let cx = &context();
    for (text, integer, float) in [
        ("128Mi", Some(134_217_728), 134_217_728.0),
        ("-2.5k", Some(-2500), -2500.0),
        ("Ki", Some(0), 0.0),
        ("3000m", None, 3.0),
        ("2.5Ki", None, 2560.0),
        ("2Pi", None, 2_251_799_813_685_248.0),
        ("-0.01n", None, -1e-9),
        ("-9Ei", None, i64::MIN as f64),
        ("1e999999999", None, f64::INFINITY),
        ("1e-999999999", None, 1e-9),
    ] {
        let q = payload(quantity(cx, text));
        assert_eq!(as_integer(cx, q).ok(), integer, "{text}");
        let got = as_approximate_float(cx, q).unwrap();
        assert!(got == float || (got / float - 1.0).abs() < 1e-15, "{text}: {got}");
    }
}

#[test]
fn bad_text_names_its_fault() {
    let cx = &context();
    for (text, want) in
        [("", "must match"), ("1MB", "must match"), ("1KK", "suffix"), ("1e+", "suffix"), ("Ei", "numeric")]
    {
        assert!(show(quantity(cx, text)).contains(want), "{text}");
        assert!(!is_quantity(cx, text).unwrap(), "{text}");
    }
}

#[test]
fn order_holds_across_forms_and_exponents() {
    let cx = &context();
    let rising = [
        "-1e999999999",
        "-1.5Gi",
        "-1",
        "-0.1n",
        "0",
        "1n",
        "500m",
        "0.5Ki",
        "513",
        "1G",
        "1Gi",
        "1.5Gi",
        "8Ei",
        "10E",
        "1e999999998",
        "1.0000000000000000001e999999998",
        "1e999999999",
    ];
    for (i, a) in rising.iter().enumerate() {
        for (j, b) in rising.iter().enumerate() {
            let order = compare_to(cx, payload(quantity(cx, a)), payload(quantity(cx, b)));
            assert_eq!(order.unwrap(), i.cmp(&j) as i64, "{a} {b}");
        }
    }
}

#[test]
fn sums_are_exact_or_an_error() {
    let cx = &context();
    let q = |text| payload(quantity(cx, text));
    for (a, b, sum) in [("1", "250m", "1.25"), ("9E", "9E", "18E"), ("0.5Ki", "-1k", "-488"), ("0.5Ki", "-512", "0")] {
        assert_eq!(compare_to(cx, payload(add(cx, q(a), q(b))), q(sum)).unwrap(), 0, "{a} + {b}");
        assert_eq!(compare_to(cx, payload(sub(cx, q(sum), q(b))), q(a)).unwrap(), 0, "{sum} - {b}");
    }
    assert!(show(add_int(cx, q("1e999999999"), 1)).contains("digits"));
}

#[test]
fn the_api_server_s_side_effects_show() {
    let cx = &context();
    let (scaled, decimal) = (payload(quantity(cx, "1Ki")), payload(quantity(cx, "0.5Ki")));
    let sum = add_int(cx, scaled, 0).unwrap();
    assert_eq!(show(sum.equals(&quantity(cx, "1024").unwrap())), "true");
    assert_eq!(show(quantity(cx, "1024").unwrap().equals(&sum)), "!no such overload");
    add(cx, decimal, decimal).unwrap();
    assert!(is_integer(cx, scaled).unwrap());
    assert_eq!(compare_to(cx, scaled, decimal).unwrap(), 0);
    assert!(!is_integer(cx, scaled).unwrap());
}

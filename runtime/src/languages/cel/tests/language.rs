//! Operators, conversions, time and optionals.

use super::{context, show};
use crate::languages::cel::{arithmetic, comparison, containers, conversions, cost, optional, time};
use crate::values::Value::{self, Bool, Double, Duration, Int, List, Null, Uint};

#[test]
fn operators_give_results_and_each_spelling_of_error() {
    let cx = &context();
    let text = Value::text("né");
    for (got, want) in [
        (show(arithmetic::add(cx, &text, &text)), "néné"),
        (show(containers::size(cx, &arithmetic::add(cx, &text, &text).unwrap())), "4"),
        (show(arithmetic::add(cx, &List(&[Int(1)]), &List(&[Int(2)]))), "[1, 2]"),
        (show(arithmetic::add(cx, &Int(i64::MAX), &Int(1))), "!integer overflow"),
        (show(arithmetic::add(cx, &Int(1), &Double(1.0))), "!no such overload"),
        (show(arithmetic::add(cx, &Null, &Int(1))), "!no such overload: _+_"),
        (show(arithmetic::subtract(cx, &Uint(0), &Uint(1))), "!unsigned integer overflow"),
        (show(arithmetic::subtract(cx, &text, &text)), "!no such overload"),
        (show(arithmetic::divide(cx, &Int(1), &Int(0))), "!division by zero"),
        (show(arithmetic::remainder(cx, &Int(i64::MIN), &Int(-1))), "!integer overflow"),
        (show(arithmetic::remainder(cx, &Double(1.0), &Double(1.0))), "!no such overload: _%_"),
        (show(arithmetic::negate(cx, &Bool(true))), "!no such overload"),
        (show(arithmetic::negate(cx, &Uint(1))), "!no such overload: -_"),
        (show(comparison::less(cx, &Int(-1), &Uint(0))), "true"),
        (show(comparison::greater(cx, &Int(1), &Double(f64::NAN))), "!NaN values cannot be ordered"),
        (show(comparison::less_or_equal(cx, &List(&[]), &Int(1))), "!no such overload: _<=_"),
        (show(containers::is_in(cx, &Double(2.0), &List(&[Null, Int(2)]))), "true"),
        (show(containers::is_in(cx, &text, &text)), "!no such overload"),
        (show(containers::size(cx, &Null)), "!no such overload: size"),
        (show(containers::size(cx, &Duration(1))), "!no such overload"),
        (show(optional::of_non_zero_value(cx, &Double(-0.0))), "optional.none()"),
        (show(optional::value(cx, None)), "!optional.none() dereference"),
        (show(optional::unwrap(cx, &[Value::Optional(None), Value::Optional(Some(&Int(1)))])), "[1]"),
        (show(optional::unwrap(cx, &[Value::Optional(None), Int(1)])), "!value 1 is not optional"),
    ] {
        assert_eq!(got, want);
    }
}

#[test]
fn doubles_are_read_as_go_reads_them() {
    let cx = &context();
    for (text, want) in [
        ("2_5.0", Some(25.0)),
        ("-0x1.8p1", Some(-3.0)),
        ("0x_Ap0", Some(10.0)),
        ("0x1p-1074", Some(5e-324)),
        ("0x1p-1075", Some(0.0)),
        ("0x1.00000000000008p0", Some(1.0)),
        ("0x1.000000000000080000001p0", Some(1.0 + f64::EPSILON)),
        ("-Infinity", Some(f64::NEG_INFINITY)),
        ("0x1p1024", None),
        ("0x10", None),
        ("2e308", None),
        ("+nan", None),
        ("+-1", None),
        ("1__0", None),
        ("_1", None),
    ] {
        assert_eq!(conversions::string_to_double(cx, text).ok(), want, "{text}");
    }
}

#[test]
fn times_are_read_and_written_as_in_go() {
    let cx = &context();
    for (text, want) in [
        ("2000-02-29T7:00:00,250+05:30", Some("2000-02-29T07:00:00.25+05:30")),
        ("0001-01-01T00:00:00-00:00", Some("0001-01-01T00:00:00Z")),
        ("9999-12-31T23:59:59.9999999999Z", Some("9999-12-31T23:59:59.999999999Z")),
        ("1900-02-29T00:00:00Z", None),
        ("2000-01-01T00:00:00.Z", None),
        ("2000-01-01T00:00:00", None),
        ("0001-01-01T00:00:00+00:01", None),
    ] {
        assert_eq!(time::string_to_timestamp(cx, text).and_then(|t| time::timestamp_to_string(cx, t)).ok(), want);
    }
    for (text, want) in [
        ("-1m1.5s", Some(-61_500_000_000)),
        ("-9223372036854775808ns", Some(i64::MIN)),
        ("9223372036854775808ns", None),
        ("1.2.3s", None),
        (".s", None),
        ("1s2", None),
    ] {
        let got = time::string_to_duration(cx, text).ok().map(|duration| format!("{duration:?}"));
        assert_eq!(got, want.map(|nanos| format!("{:?}", Duration(nanos))), "{text}");
    }
}

#[test]
fn every_date_reads_back_from_its_text() {
    let cx = &context();
    for seconds in (time::FIRST_SECOND..253_402_300_800).step_by(86_400 * 97 + 61) {
        let text = time::timestamp_to_string(cx, time::int_to_timestamp(cx, seconds).unwrap()).unwrap();
        assert_eq!(time::string_to_timestamp(cx, text).unwrap().seconds, seconds, "{text}");
    }
    assert_eq!(time::string_to_timestamp(cx, "2001-09-09T01:46:40Z").unwrap().seconds, 1_000_000_000);
}

#[test]
fn costs_follow_sizes() {
    let (long, short) = (Value::text("ééééééééééééééééééééé"), Value::text("abcde"));
    let nested = [long, List(&[Int(1), Null])];
    for (got, want) in [
        (cost::scan(&[&long], &Null), 3),
        (cost::scan(&[&Value::Optional(Some(&long))], &Null), 3),
        (cost::library_scan(&[&Value::Optional(Some(&long))], &Null), 1),
        (cost::rebuild(&[&long], &Null), 5),
        (cost::join(&[&Null], &long), 5),
        (cost::equal(&[&long, &Value::text("")], &Null), 0),
        (cost::matches(&[&long, &short], &Null), 6),
        (cost::traversal(&[&short], &Null), 0),
        (cost::traversal(&[&List(&nested)], &Null), 6),
    ] {
        assert_eq!(got, want);
    }
}

//! The list library, and the sets and lists extensions.

use super::{context, show};
use crate::languages::cel::{list_extensions as ext, lists, sets};
use crate::values::Value::{self, Double, Int, List, Null, Uint};

#[test]
fn aggregates_skip_what_cannot_be_ordered_and_fail_on_what_has_no_order() {
    let cx = &context();
    let text = Value::text("a");
    for (got, want) in [
        (show(lists::is_sorted(cx, &[Int(1), Double(1.5), Uint(2)])), "true"),
        (show(lists::is_sorted(cx, &[Int(2), text, Int(1)])), "true"),
        (show(lists::is_sorted(cx, &[Int(2), Int(1), Null])), "false"),
        (show(lists::is_sorted(cx, &[Int(1), Null])), "!no such overload"),
        (show(lists::min(cx, &[Int(2), text, Double(1.5)])), "1.5"),
        (show(lists::max(cx, &[Int(2), Double(f64::NAN), Int(3)])), "3"),
        (show(lists::max(cx, &[Int(2), Null])), "!no such overload"),
        (show(lists::min_bool(cx, &[Value::Bool(true), Int(0), Value::Bool(false)])), "false"),
        (show(lists::max_bool(cx, &[Value::Bool(false), Value::Bool(true)])), "true"),
        (show(lists::min(cx, &[])), "!min called on empty list"),
        (show(lists::sum_uints(cx, &[Uint(1), Uint(2)])), "3"),
        (show(lists::sum_doubles(cx, &[])), "0"),
        (show(lists::sum_ints(cx, &[Int(1), Double(1.0)])), "!no such overload"),
        (show(lists::sum_ints(cx, &[Int(i64::MAX), Int(1)])), "!integer overflow"),
    ] {
        assert_eq!(got, want);
    }
}

#[test]
fn short_and_indexed_lists_agree_that_numbers_are_equal_across_types() {
    for count in [3, 200] {
        let cx = &context();
        let nest = |value| List(std::slice::from_ref(cx.keep(value)));
        let ints: Vec<_> = (0..count).flat_map(|n| [Int(-n), nest(Int(n))]).collect();
        let doubles: Vec<_> = (0..count).rev().flat_map(|n| [Double(-(n as f64)), nest(Uint(n as u64))]).collect();
        let others: Vec<_> = (0..count).flat_map(|n| [Double(n as f64 + 0.5), Double(f64::NAN)]).collect();
        assert_eq!(show(sets::equivalent(cx, &ints, &doubles)), "true");
        assert_eq!(show(sets::contains(cx, &ints[1..], &doubles)), "false");
        assert_eq!(show(sets::intersects(cx, &ints, &others)), "false");
        assert_eq!(show(sets::contains(cx, &others, &others)), "false");
        assert_eq!(show(ext::distinct(cx, &[&ints[..], &doubles].concat()[..ints.len() + 6])), show(Ok(List(&ints))));
    }
}

#[test]
fn work_that_is_priced_over_the_limit_is_left_undone() {
    let cx = &context();
    let long = vec![Int(0); 1000];
    for got in [show(sets::contains(cx, &long, &long)), show(ext::distinct(cx, &long)), show(ext::range(cx, i64::MAX))]
    {
        assert_eq!(got, "!operation cancelled: actual cost limit exceeded");
    }
    assert_eq!(show(sets::contains(cx, &long, &long[1..])), "true");
}

#[test]
fn flatten_takes_any_depth() {
    let cx = &context();
    let deep = (0..100_000).fold(Int(7), |inner, _| List(std::slice::from_ref(cx.keep(inner))));
    assert_eq!(show(ext::flatten_to(cx, &deep, &Int(100_000))), "[7]");
}

#[test]
fn sorting_orders_short_and_long_lists_and_survives_nan() {
    let cx = &context();
    for count in [0, 1, 12, 13, 500] {
        let shuffled = cx.arena().alloc_slice_fill_with(count, |n| Int((n * 7 % count) as i64));
        assert_eq!(show(ext::sort(cx, &List(shuffled))), show(ext::range(cx, count as i64)));
        let odd = cx.arena().alloc_slice_fill_with(count, |n| Double(if n % 3 == 0 { f64::NAN } else { -(n as f64) }));
        assert_eq!(ext::sort(cx, &List(odd)).unwrap().len(), count);
    }
}

//! Calls with the answers that OPA 1.15.1 gave. Their arguments are JSON.

use super::*;
use crate::context::Scratch;
use crate::rego::Shown;

fn call<'a>(cx: &Context<'a>, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    match (name, arguments) {
        ("count", [a]) => aggregates::count(cx, a),
        ("sum", [a]) => aggregates::sum(cx, a),
        ("product", [a]) => aggregates::product(cx, a),
        ("max", [a]) => aggregates::max(cx, a),
        ("min", [a]) => aggregates::min(cx, a),
        ("sort", [a]) => aggregates::sort(cx, a),
        ("all", [a]) => aggregates::all(cx, a),
        ("any", [a]) => aggregates::any(cx, a),
        ("array.concat", [a, b]) => arrays::concat(cx, a, b),
        ("array.flatten", [a]) => arrays::flatten(cx, a),
        ("array.reverse", [a]) => arrays::reverse(cx, a),
        ("array.slice", [a, b, c]) => arrays::slice(cx, a, b, c),
        ("base64.encode", [a]) => base64::encode(cx, a),
        ("base64.decode", [a]) => base64::decode(cx, a),
        ("base64.is_valid", [a]) => base64::is_valid(cx, a),
        ("base64url.encode", [a]) => base64::url_encode(cx, a),
        ("base64url.encode_no_pad", [a]) => base64::url_encode_no_pad(cx, a),
        ("base64url.decode", [a]) => base64::url_decode(cx, a),
        ("net.cidr_is_valid", [a]) => cidr::is_valid(cx, a),
        ("net.cidr_contains", [a, b]) => cidr::contains(cx, a, b),
        ("net.cidr_overlap", [a, b]) => cidr::contains(cx, a, b),
        ("net.cidr_intersects", [a, b]) => cidr::intersects(cx, a, b),
        ("glob.match", [a, b, c]) => glob::matches(cx, a, b, c),
        ("hex.encode", [a]) => hex::encode(cx, a),
        ("hex.decode", [a]) => hex::decode(cx, a),
        ("urlquery.encode", [a]) => hex::query_encode(cx, a),
        ("urlquery.decode", [a]) => hex::query_decode(cx, a),
        ("json.marshal", [a]) => json::marshal(cx, a),
        ("json.is_valid", [a]) => json::is_valid(cx, a),
        ("json.unmarshal", [a]) => json::unmarshal(cx, a),
        ("abs", [a]) => numbers::abs(cx, a),
        ("round", [a]) => numbers::round(cx, a),
        ("ceil", [a]) => numbers::ceil(cx, a),
        ("floor", [a]) => numbers::floor(cx, a),
        ("format_int", [a, b]) => numbers::format_int(cx, a, b),
        ("bits.negate", [a]) => numbers::bits_negate(cx, a),
        ("bits.and", [a, b]) => numbers::bits_and(cx, a, b),
        ("bits.or", [a, b]) => numbers::bits_or(cx, a, b),
        ("bits.xor", [a, b]) => numbers::bits_xor(cx, a, b),
        ("object.get", [a, b, c]) => objects::get(cx, a, b, c),
        ("object.keys", [a]) => objects::keys(cx, a),
        ("object.filter", [a, b]) => objects::filter(cx, a, b),
        ("object.remove", [a, b]) => objects::remove(cx, a, b),
        ("object.union", [a, b]) => objects::union(cx, a, b),
        ("object.union_n", [a]) => objects::union_n(cx, a),
        ("object.subset", [a, b]) => objects::subset(cx, a, b),
        ("equal", [a, b]) => operators::equal(cx, a, b),
        ("neq", [a, b]) => operators::neq(cx, a, b),
        ("lt", [a, b]) => operators::lt(cx, a, b),
        ("lte", [a, b]) => operators::lte(cx, a, b),
        ("gt", [a, b]) => operators::gt(cx, a, b),
        ("gte", [a, b]) => operators::gte(cx, a, b),
        ("plus", [a, b]) => operators::plus(cx, a, b),
        ("minus", [a, b]) => operators::minus(cx, a, b),
        ("mul", [a, b]) => operators::mul(cx, a, b),
        ("div", [a, b]) => operators::div(cx, a, b),
        ("rem", [a, b]) => operators::rem(cx, a, b),
        ("json.filter", [a, b]) => paths::filter(cx, a, b),
        ("json.remove", [a, b]) => paths::remove(cx, a, b),
        ("json.patch", [a, b]) => paths::patch(cx, a, b),
        ("regex.match", [a, b]) => regex::matches(cx, a, b),
        ("re_match", [a, b]) => regex::matches(cx, a, b),
        ("regex.is_valid", [a]) => regex::is_valid(cx, a),
        ("regex.split", [a, b]) => regex::split(cx, a, b),
        ("regex.find_n", [a, b, c]) => regex::find_n(cx, a, b, c),
        ("regex.find_all_string_submatch_n", [a, b, c]) => regex::find_all_string_submatch_n(cx, a, b, c),
        ("regex.replace", [a, b, c]) => regex::replace(cx, a, b, c),
        ("regex.template_match", [a, b, c, d]) => regex::template_match(cx, a, b, c, d),
        ("semver.is_valid", [a]) => semver::is_valid(cx, a),
        ("semver.compare", [a, b]) => semver::compare(cx, a, b),
        ("sprintf", [a, b]) => sprintf::sprintf(cx, a, b),
        ("startswith", [a, b]) => strings::startswith(cx, a, b),
        ("endswith", [a, b]) => strings::endswith(cx, a, b),
        ("contains", [a, b]) => strings::contains(cx, a, b),
        ("trim", [a, b]) => strings::trim(cx, a, b),
        ("trim_left", [a, b]) => strings::trim_left(cx, a, b),
        ("trim_right", [a, b]) => strings::trim_right(cx, a, b),
        ("trim_prefix", [a, b]) => strings::trim_prefix(cx, a, b),
        ("trim_suffix", [a, b]) => strings::trim_suffix(cx, a, b),
        ("strings.any_prefix_match", [a, b]) => strings::any_prefix_match(cx, a, b),
        ("strings.any_suffix_match", [a, b]) => strings::any_suffix_match(cx, a, b),
        ("trim_space", [a]) => strings::trim_space(cx, a),
        ("lower", [a]) => strings::lower(cx, a),
        ("upper", [a]) => strings::upper(cx, a),
        ("concat", [a, b]) => strings::concat(cx, a, b),
        ("split", [a, b]) => strings::split(cx, a, b),
        ("replace", [a, b, c]) => strings::replace(cx, a, b, c),
        ("strings.replace_n", [a, b]) => strings::replace_n(cx, a, b),
        ("substring", [a, b, c]) => strings::substring(cx, a, b, c),
        ("indexof", [a, b]) => strings::indexof(cx, a, b),
        ("indexof_n", [a, b]) => strings::indexof_n(cx, a, b),
        ("strings.count", [a, b]) => strings::count(cx, a, b),
        ("strings.reverse", [a]) => strings::reverse(cx, a),
        ("is_null", [a]) => types::is_null(cx, a),
        ("is_boolean", [a]) => types::is_boolean(cx, a),
        ("is_number", [a]) => types::is_number(cx, a),
        ("is_string", [a]) => types::is_string(cx, a),
        ("is_array", [a]) => types::is_array(cx, a),
        ("is_object", [a]) => types::is_object(cx, a),
        ("is_set", [a]) => types::is_set(cx, a),
        ("cast_null", [a]) => types::cast_null(cx, a),
        ("cast_boolean", [a]) => types::cast_boolean(cx, a),
        ("cast_string", [a]) => types::cast_string(cx, a),
        ("cast_object", [a]) => types::cast_object(cx, a),
        ("cast_array", [a]) => types::cast_array(cx, a),
        ("cast_set", [a]) => types::cast_set(cx, a),
        ("type_name", [a]) => types::type_name(cx, a),
        ("to_number", [a]) => types::to_number(cx, a),
        ("units.parse", [a]) => units::parse(cx, a),
        ("units.parse_bytes", [a]) => units::parse_bytes(cx, a),
        _ => cx.fail("no such function"),
    }
}

#[test]
fn answers_are_opa_s() {
    let mut wrong = std::vec::Vec::new();
    for line in include_str!("answers.txt").lines() {
        let (question, expected) = line.split_once(") => ").unwrap();
        let (name, arguments) = question.split_once('(').unwrap();
        let (scratch, arguments) = (Scratch::new(), format!("[{arguments}]"));
        let cx = Context::detached(&scratch);
        let arguments = json::unmarshal(&cx, &Value::text(&arguments)).unwrap();
        let answer = call(&cx, name, arguments.items()).map_or("undefined".into(), |value| Shown(&value).to_string());
        if answer != expected || cx.halt.get().is_some() {
            wrong.push(format!("{line}, not {answer}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn bytes_that_are_no_text_end_the_evaluation() {
    let scratch = Scratch::new();
    let cx = Context::detached(&scratch);
    assert!(strings::replace(&cx, &"é".into(), &"".into(), &"a".into()).is_none());
    assert!(cx.halt.get().is_some());
}

//! Every built-in function, in a form that can be both printed and called. Generated code calls the functions directly,
//! so a binary links only those that its rules use.

use super::*;

/// How much a built-in looks at of arguments that are collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Only their type, and its result holds no part of them.
    Type,
    /// Anything.
    Whole,
}

/// One row of the table.
#[derive(Debug)]
pub struct Builtin {
    /// As Rego has it.
    pub name: &'static str,
    /// How many arguments it takes.
    pub arity: usize,
    /// That of its function, below this module's parent.
    pub path: &'static str,
    /// That function. `None` is undefined.
    pub call: for<'a> fn(&Context<'a>, &[Value<'a>]) -> Option<Value<'a>>,
    /// What a read plan must keep of its arguments.
    pub reading: Reading,
}

macro_rules! row {
    ($name:expr, $module:ident::$function:ident($($argument:ident),*), $reading:ident) => {
        Builtin {
            name: $name,
            arity: <[&str]>::len(&[$(stringify!($argument)),*]),
            path: concat!(stringify!($module), "::", stringify!($function)),
            call: |cx, arguments| {
                let [$($argument),*] = arguments else { return None };
                $module::$function(cx, $($argument),*)
            },
            reading: Reading::$reading,
        }
    };
}

/// The one built-in whose result does not follow from its arguments, and which `with` can replace.
pub const CLOCK: &str = "time.now_ns";

/// The table.
pub static BUILTINS: &[Builtin] = &[
    row!("count", aggregates::count(a), Whole),
    row!("sum", aggregates::sum(a), Whole),
    row!("product", aggregates::product(a), Whole),
    row!("max", aggregates::max(a), Whole),
    row!("min", aggregates::min(a), Whole),
    row!("sort", aggregates::sort(a), Whole),
    row!("all", aggregates::all(a), Whole),
    row!("any", aggregates::any(a), Whole),
    row!("array.concat", arrays::concat(a, b), Whole),
    row!("array.flatten", arrays::flatten(a), Whole),
    row!("array.reverse", arrays::reverse(a), Whole),
    row!("array.slice", arrays::slice(a, b, c), Whole),
    row!("base64.encode", base64::encode(a), Whole),
    row!("base64.decode", base64::decode(a), Whole),
    row!("base64.is_valid", base64::is_valid(a), Whole),
    row!("base64url.encode", base64::url_encode(a), Whole),
    row!("base64url.encode_no_pad", base64::url_encode_no_pad(a), Whole),
    row!("base64url.decode", base64::url_decode(a), Whole),
    row!("net.cidr_is_valid", cidr::is_valid(a), Whole),
    row!("net.cidr_contains", cidr::contains(a, b), Whole),
    row!("net.cidr_overlap", cidr::contains(a, b), Whole),
    row!("net.cidr_intersects", cidr::intersects(a, b), Whole),
    row!("net.cidr_contains_matches", cidr::contains_matches(a, b), Whole),
    row!("net.cidr_expand", cidr::expand(a), Whole),
    row!("net.cidr_merge", cidr::merge(a), Whole),
    row!("glob.match", glob::matches(a, b, c), Whole),
    row!("glob.quote_meta", glob::quote_meta(a), Whole),
    row!("hex.encode", hex::encode(a), Whole),
    row!("hex.decode", hex::decode(a), Whole),
    row!("urlquery.encode", query::encode(a), Whole),
    row!("urlquery.decode", query::decode(a), Whole),
    row!("urlquery.encode_object", query::encode_object(a), Whole),
    row!("urlquery.decode_object", query::decode_object(a), Whole),
    row!("json.marshal", json::marshal(a), Whole),
    row!("json.marshal_with_options", json::marshal_with_options(a, b), Whole),
    row!("json.is_valid", json::is_valid(a), Whole),
    row!("json.unmarshal", json::unmarshal(a), Whole),
    row!("abs", numbers::abs(a), Type),
    row!("round", numbers::round(a), Type),
    row!("ceil", numbers::ceil(a), Type),
    row!("floor", numbers::floor(a), Type),
    row!("numbers.range", numbers::range(a, b), Whole),
    row!("numbers.range_step", numbers::range_step(a, b, c), Whole),
    row!("format_int", numbers::format_int(a, b), Type),
    row!("bits.negate", numbers::bits_negate(a), Whole),
    row!("bits.lsh", numbers::bits_lsh(a, b), Whole),
    row!("bits.rsh", numbers::bits_rsh(a, b), Whole),
    row!("bits.and", numbers::bits_and(a, b), Whole),
    row!("bits.or", numbers::bits_or(a, b), Whole),
    row!("bits.xor", numbers::bits_xor(a, b), Whole),
    row!("object.get", objects::get(a, b, c), Whole),
    row!("object.keys", objects::keys(a), Whole),
    row!("object.filter", objects::filter(a, b), Whole),
    row!("object.remove", objects::remove(a, b), Whole),
    row!("object.union", objects::union(a, b), Whole),
    row!("object.union_n", objects::union_n(a), Whole),
    row!("object.subset", objects::subset(a, b), Whole),
    row!("walk", objects::walk(a), Whole),
    row!("equal", operators::equal(a, b), Whole),
    row!("neq", operators::neq(a, b), Whole),
    row!("lt", operators::lt(a, b), Whole),
    row!("lte", operators::lte(a, b), Whole),
    row!("gt", operators::gt(a, b), Whole),
    row!("gte", operators::gte(a, b), Whole),
    row!("plus", operators::plus(a, b), Type),
    row!("minus", operators::minus(a, b), Whole),
    row!("mul", operators::mul(a, b), Type),
    row!("div", operators::div(a, b), Type),
    row!("rem", operators::rem(a, b), Type),
    row!("internal.member_2", operators::member(a, b), Whole),
    row!("internal.member_3", operators::member_at(a, b, c), Whole),
    row!("json.filter", paths::filter(a, b), Whole),
    row!("json.remove", paths::remove(a, b), Whole),
    row!("json.patch", paths::patch(a, b), Whole),
    row!("regex.match", regex::matches(a, b), Type),
    row!("re_match", regex::matches(a, b), Type),
    row!("regex.is_valid", regex::is_valid(a), Type),
    row!("regex.split", regex::split(a, b), Whole),
    row!("regex.find_n", regex::find_n(a, b, c), Whole),
    row!("regex.find_all_string_submatch_n", regex::find_all_string_submatch_n(a, b, c), Whole),
    row!("regex.replace", regex::replace(a, b, c), Whole),
    row!("regex.template_match", regex::template_match(a, b, c, d), Whole),
    row!("regex.globs_match", overlap::globs_match(a, b), Whole),
    row!("semver.is_valid", semver::is_valid(a), Whole),
    row!("semver.compare", semver::compare(a, b), Whole),
    row!("set_diff", sets::difference(a, b), Whole),
    row!("and", sets::and(a, b), Whole),
    row!("or", sets::or(a, b), Whole),
    row!("intersection", sets::intersection(a), Whole),
    row!("union", sets::union(a), Whole),
    row!("sprintf", sprintf::sprintf(a, b), Whole),
    row!("startswith", strings::startswith(a, b), Type),
    row!("endswith", strings::endswith(a, b), Type),
    row!("contains", strings::contains(a, b), Type),
    row!("trim", strings::trim(a, b), Type),
    row!("trim_left", strings::trim_left(a, b), Type),
    row!("trim_right", strings::trim_right(a, b), Type),
    row!("trim_prefix", strings::trim_prefix(a, b), Type),
    row!("trim_suffix", strings::trim_suffix(a, b), Type),
    row!("strings.any_prefix_match", strings::any_prefix_match(a, b), Whole),
    row!("strings.any_suffix_match", strings::any_suffix_match(a, b), Whole),
    row!("trim_space", strings::trim_space(a), Type),
    row!("lower", strings::lower(a), Type),
    row!("upper", strings::upper(a), Type),
    row!("concat", strings::concat(a, b), Whole),
    row!("split", strings::split(a, b), Type),
    row!("replace", strings::replace(a, b, c), Type),
    row!("strings.replace_n", strings::replace_n(a, b), Whole),
    row!("substring", strings::substring(a, b, c), Type),
    row!("indexof", strings::indexof(a, b), Type),
    row!("indexof_n", strings::indexof_n(a, b), Type),
    row!("strings.count", strings::count(a, b), Type),
    row!("strings.reverse", strings::reverse(a), Type),
    row!("internal.template_string", strings::template_string(a), Whole),
    row!("trace", strings::trace(a), Type),
    row!("is_null", types::is_null(a), Type),
    row!("is_boolean", types::is_boolean(a), Type),
    row!("is_number", types::is_number(a), Type),
    row!("is_string", types::is_string(a), Type),
    row!("is_array", types::is_array(a), Type),
    row!("is_object", types::is_object(a), Type),
    row!("is_set", types::is_set(a), Type),
    row!("cast_null", types::cast_null(a), Whole),
    row!("cast_boolean", types::cast_boolean(a), Whole),
    row!("cast_string", types::cast_string(a), Whole),
    row!("cast_object", types::cast_object(a), Whole),
    row!("cast_array", types::cast_array(a), Whole),
    row!("cast_set", types::cast_set(a), Whole),
    row!("type_name", types::type_name(a), Type),
    row!("to_number", types::to_number(a), Type),
    row!("units.parse", units::parse(a), Type),
    row!("units.parse_bytes", units::parse_bytes(a), Type),
    row!("crypto.md5", crypto::md5(a), Type),
    row!("crypto.sha1", crypto::sha1(a), Type),
    row!("crypto.sha256", crypto::sha256(a), Type),
    row!("crypto.hmac.md5", crypto::hmac_md5(a, b), Type),
    row!("crypto.hmac.sha1", crypto::hmac_sha1(a, b), Type),
    row!("crypto.hmac.sha256", crypto::hmac_sha256(a, b), Type),
    row!("crypto.hmac.sha512", crypto::hmac_sha512(a, b), Type),
    row!("crypto.hmac.equal", crypto::hmac_equal(a, b), Type),
    row!("graph.reachable", graph::reachable(a, b), Whole),
    row!(CLOCK, time::now_ns(), Whole),
    row!("time.parse_ns", time::parse_ns(a, b), Type),
    row!("time.parse_rfc3339_ns", time::parse_rfc3339_ns(a), Type),
    row!("time.parse_duration_ns", time::parse_duration_ns(a), Type),
    row!("time.format", time::format(a), Whole),
    row!("time.date", time::date(a), Whole),
    row!("time.clock", time::clock(a), Whole),
    row!("time.weekday", time::weekday(a), Whole),
    row!("time.add_date", time::add_date(a, b, c, d), Whole),
    row!("time.diff", time::diff(a, b), Whole),
    row!("yaml.marshal", yaml::marshal(a), Whole),
    row!("yaml.unmarshal", yaml::unmarshal(a), Type),
    row!("yaml.is_valid", yaml::is_valid(a), Type),
];

/// The built-in of this name.
pub fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name == name)
}

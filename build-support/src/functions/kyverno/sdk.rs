//! The small libraries of Kyverno's SDK. Those whose functions had no namespace before Kyverno 1.18 keep both names.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::typed;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("gzip.compress(dyn) -> bytes", typed!(kyverno::gzip::compress)),
    row("gzip.decompress(bytes) -> string", typed!(kyverno::gzip::decompress)),
    row("md5(string) -> string", typed!(kyverno::hash::md5)),
    row("sha1(string) -> string", typed!(kyverno::hash::sha1)),
    row("sha256(string) -> string", typed!(kyverno::hash::sha256)),
    row("hash.md5(string) -> string", typed!(kyverno::hash::md5)),
    row("hash.sha1(string) -> string", typed!(kyverno::hash::sha1)),
    row("hash.sha256(string) -> string", typed!(kyverno::hash::sha256)),
    row("json.marshal(dyn) -> string", typed!(kyverno::json::marshal)),
    row("json.unmarshal(dyn) -> dyn", typed!(kyverno::json::unmarshal)),
    row("math.round(double, int) -> double", typed!(kyverno::round::to_places)),
    row("time.now() -> timestamp", typed!(kyverno::time::now)),
    row("time.toCron(timestamp) -> string", typed!(kyverno::time::to_cron)),
    row("time.truncate(timestamp, duration) -> timestamp", typed!(kyverno::time::truncate)),
    row("listObjToMap(list(dyn), list(dyn), string, string) -> map(dyn, dyn)", typed!(kyverno::transform::list_to_map)),
    row("transform.listObjToMap(list(dyn), list(dyn), string, string) -> map(dyn, dyn)", typed!(kyverno::transform::list_to_map)),
    row("parseServiceAccount(string) -> ServiceAccount", typed!(kyverno::user::parse_service_account)),
    row("user.parseServiceAccount(string) -> ServiceAccount", typed!(kyverno::user::parse_service_account)),
    row("x509.decode(string) -> dyn", typed!(kyverno::x509::decode)),
    row("yaml.parse(string) -> dyn", typed!(kyverno::yaml::parse)),
];

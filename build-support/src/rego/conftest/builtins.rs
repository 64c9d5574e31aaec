//! The built-ins that only conftest's rules can call. They run in the compiler's own process, and are never emitted.

use std::fs::File;
use std::path::Path;

use celadmit::__private::rego::builtins::{json, yaml};
use celadmit::__private::{Context, Value, rego};
use celadmit_manifest::document;

use crate::rego::builtins::{Builtin, Reading};

type Call = for<'a> fn(&Context<'a>, &[Value<'a>]) -> Option<Value<'a>>;

const fn row(name: &'static str, arity: usize, call: Call) -> Builtin {
    Builtin { name, arity, path: "", call, reading: Reading::Whole }
}

/// Those that read files take the folder of the calling module as a first argument, which is not written.
static BUILTINS: [Builtin; 4] = [
    row("parse_config", 2, |cx, arguments| parse(cx, arguments.first()?.as_str()?, arguments.get(1)?.as_str()?)),
    row("parse_config_file", 2, |cx, arguments| parse_file(cx, &path(arguments.first()?, arguments.get(1)?)?)),
    row("parse_combined_config_files", 2, parse_combined),
    row("opa.runtime", 0, runtime),
];

macro_rules! lacking {
    ($($name:literal $arity:literal),*) => {
        &[$(row($name, $arity, |cx, _| cx.fail(concat!("celadmit lacks the built-in ", $name)))),*]
    };
}

/// Only an enforced rule is refused for one of these, so that the rest of its library can be used.
static LACKING: &[Builtin] = lacking!(
    "crypto.parse_private_keys" 1, "crypto.x509.parse_and_verify_certificates" 1,
    "crypto.x509.parse_and_verify_certificates_with_options" 2, "crypto.x509.parse_certificate_request" 1,
    "crypto.x509.parse_certificates" 1, "crypto.x509.parse_keypair" 2, "crypto.x509.parse_rsa_private_key" 1,
    "graph.reachable_paths" 2, "graphql.is_valid" 2, "graphql.parse" 2, "graphql.parse_and_verify" 2,
    "graphql.parse_query" 1, "graphql.parse_schema" 1, "graphql.schema_is_valid" 1, "http.send" 1, "io.jwt.decode" 1,
    "io.jwt.decode_verify" 2, "io.jwt.encode_sign" 3, "io.jwt.encode_sign_raw" 3, "io.jwt.verify_eddsa" 2,
    "io.jwt.verify_es256" 2, "io.jwt.verify_es384" 2, "io.jwt.verify_es512" 2, "io.jwt.verify_hs256" 2,
    "io.jwt.verify_hs384" 2, "io.jwt.verify_hs512" 2, "io.jwt.verify_ps256" 2, "io.jwt.verify_ps384" 2,
    "io.jwt.verify_ps512" 2, "io.jwt.verify_rs256" 2, "io.jwt.verify_rs384" 2, "io.jwt.verify_rs512" 2,
    "json.match_schema" 2, "json.verify_schema" 1, "net.lookup_ip_addr" 1, "providers.aws.sign_req" 3, "rand.intn" 2,
    "rego.parse_module" 2, "strings.render_template" 2, "uuid.parse" 1, "uuid.rfc4122" 1
);

pub(super) fn is_lacking(name: &str) -> bool {
    LACKING.iter().any(|builtin| builtin.name == name)
}

/// With whether it takes the module's folder.
pub(in crate::rego) fn find(name: &str) -> Option<(&'static Builtin, bool)> {
    BUILTINS.iter().chain(LACKING).find(|builtin| builtin.name == name).map(|builtin| (builtin, name.contains("_file")))
}

fn text<'a>(cx: &Context<'a>, text: &str) -> Value<'a> {
    Value::text(cx.arena().alloc_str(text))
}

fn parse<'a>(cx: &Context<'a>, parser: &str, written: &'a str) -> Option<Value<'a>> {
    let separator = if written.contains("\r\n") { "\r\n---\r\n" } else { "\n---\n" };
    let one = |part| yaml::unmarshal(cx, &Value::text(part));
    match parser {
        "json" => json::unmarshal(cx, &Value::text(written)),
        "yaml" | "yml" if !written.contains(separator) => one(written),
        "yaml" | "yml" => Some(rego::array(cx, &written.split(separator).map(one).collect::<Option<Vec<_>>>()?)),
        _ => cx.fail("of conftest's parsers, celadmit has only `yaml` and `json`"),
    }
}

fn path(folder: &Value<'_>, name: &Value<'_>) -> Option<String> {
    Some(Path::new(folder.as_str()?).join(name.as_str()?.trim_start_matches("./")).display().to_string())
}

fn parse_file<'a>(cx: &Context<'a>, path: &str) -> Option<Value<'a>> {
    let path = Path::new(path);
    // Opening a named pipe would wait for ever.
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= document::MAX_FILE_BYTES as u64)?;
    let written = File::open(path).and_then(document::read_to_string).ok()?;
    parse(cx, &path.extension().unwrap_or_default().to_str()?.to_lowercase(), cx.arena().alloc_str(&written))
}

fn parse_combined<'a>(cx: &Context<'a>, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let [folder, names] = arguments else { return None };
    let mut paths: Vec<_> = names.items().iter().map(|name| path(folder, name)).collect::<Option<_>>()?;
    paths.sort();
    let mut all = Vec::new();
    for path in &paths {
        let whole = [parse_file(cx, path)?];
        for part in if let [Value::List(parts)] = whole { parts } else { &whole[..] } {
            all.push(rego::object(cx, &[(Value::text("path"), text(cx, path)), (Value::text("contents"), *part)]));
        }
    }
    Some(rego::array(cx, &all))
}

fn runtime<'a>(cx: &Context<'a>, _: &[Value<'a>]) -> Option<Value<'a>> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| Some((text(cx, name.to_str()?), text(cx, value.to_str()?))));
    Some(rego::object(cx, &[(Value::text("env"), rego::object(cx, &Vec::from_iter(variables)))]))
}

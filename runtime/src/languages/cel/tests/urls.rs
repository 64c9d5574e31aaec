//! URLs.

use super::{context, show};
use crate::languages::cel::url::*;
use crate::languages::context::Context;
use crate::values::{Opaque, Value};

fn parsed<'a>(cx: &Context<'a>, text: &'a str) -> &'a Url<'a> {
    let Ok(Value::Opaque(Opaque::Url(url))) = url(cx, text) else { unreachable!("{text}") };
    url
}

#[test]
fn a_url_has_go_s_parts_and_spelling() {
    let cx = &context();
    for (text, parts, spelt) in [
        ("FTP://%61:b:c@H:21/x y?#é", "ftp|H:21|H|21|/x%20y", "ftp://a:b%3Ac@H:21/x%20y?#%C3%A9"),
        ("a://[fe80::2%25lo]:1/%7e", "a|[fe80::2%lo]:1|fe80::2%lo|1|/%7e", "a://[fe80::2%25lo]:1/%7e"),
        ("a://dropped[::2]", "a|[::2]|::2||", "a://[::2]"),
        ("//%C3%B1/(a)", "|ñ|ñ||/(a)", "//%C3%B1/(a)"),
        ("///(a) ", "||||///%28a%29%20", "///%28a%29%20"),
        ("tel:%zz?a", "tel||||", "tel:%zz?a"),
        ("a://", "a||||", "a:"),
    ] {
        let url = parsed(cx, text);
        assert_eq!([scheme, host, hostname, port, escaped_path].map(|part| part(cx, url).unwrap()).join("|"), parts);
        assert_eq!(url.to_string(), spelt);
    }
}

#[test]
fn a_malformed_url_is_reported_as_go_reports_it() {
    let cx = &context();
    for (text, passes_is_url, ending) in [
        ("a/b", false, r#""a/b": invalid URI for request"#),
        ("/\x7f", false, r#""/\x7f": net/url: invalid control character in URL"#),
        ("/%aé", false, r#"invalid URL escape "%a\xc3""#),
        ("a://u%:p@h", false, r#"invalid URL escape "%""#),
        ("a://[10.0.0.1]", false, "invalid IP-literal"),
        ("a://[h]", false, r#"invalid host: ParseAddr("h"): unable to parse IP"#),
        ("a://]h[", false, r#"invalid port "h[" after host"#),
        ("//h h#f", true, r#"parse "//h h": invalid character " " in host name"#),
        ("/?#%", true, r#"parse "/?#%": invalid URL escape "%""#),
    ] {
        assert_eq!(is_url(cx, text).unwrap(), passes_is_url, "{text}");
        let shown = show(url(cx, text));
        assert!(shown.starts_with("!URL parse error") && shown.ends_with(ending), "{shown}");
    }
}

#[test]
fn a_query_groups_its_well_formed_pairs() {
    let cx = &context();
    for (text, shown) in [
        ("/?x=2&y&%78=1+%2B", "{x: [2, 1 +], y: []}"),
        ("/?x=1;y=2&z=%&&w=%ff%fe", "{w: [\u{fffd}\u{fffd}]}"),
        ("/?%ff&%fe", "!a query whose keys differ only in bytes that are not UTF-8 cannot be evaluated"),
    ] {
        assert_eq!(show(query(cx, parsed(cx, text))), shown);
    }
}

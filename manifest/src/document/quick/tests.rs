//! Whatever the quick parser accepts, the full parsers read to the same values and offsets.

use serde_json::Value;

use super::parse;
use crate::document::origin::Syntax;
use crate::document::tree::{Node, Shape};
use crate::document::{json, yaml};

const SAMPLES: [&str; 9] = [
    "# note\nkind: Pod\nspec:\n  c:\n  - name: a # b\n    args:\n      - -x\n      - --y=z:1\n    e:\n\n  - - 1\n    -\n  p: ~\n",
    "a: [1, 0644, 0.5, 2.0, 500m, yes, 'n', \"é\", {b: c, \"d\":e}, [], {},]\nf: {\n  g: h, # i\n}\n",
    "a: |\n  b\n\n   c\n  # d\ne: >-\n\n  f\n  g\n\n  h\n   i\n  j\nk:\n- |+\n l\n\n- m\n",
    "a: b c\n  d\n\n  - e\nf:\n  g\n  h\n",
    "'a': 'b ''c''\n  d\n\n  e'\n\"f\": \"g\\n\\\"\\u00e9\\x41\\\n  \\ h \n i\"\n",
    "a:\r\n  b: 'c\r\n   d'\r\n  e: |\r\n    f\r\n\r\n    g\r\n  h: i\r\n   j\r\n",
    "- 1e3\n- -7\n- +1_0\n- 0x1f\n- .5\n- 1.2.3\n- 18446744073709551615\n- 0o17\n- 0b11\n- True\n- null\n",
    "a: http://b/c#d\ne f: g[0], {h}\n",
    "{\"a\": [1, -20, true, null, {\"b\":\"c\\u00e9\\n\"}],\n \"d\": {}}",
];

const FRAGMENTS: [&str; 46] = [
    " ", "  ", "\n", "\n ", "\n  ", "\r\n", "\r", "\t", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", "[", "]",
    "{", "}", ",", "|", ">", "+", "?", "&a ", "*", "!", "a", "a: ", "0", "9", ".", "e", "_", "é", "\u{85}", "\u{a0}",
    "...", "<<: ", ".inf", "%", "", "\\'", "\\/",
];

fn outline(node: &Node) -> String {
    let inner: Vec<_> = match &node.shape {
        // An empty value is shown by its key, so its own offset is not used.
        Shape::Scalar(Value::Null) => return "null".to_owned(),
        Shape::Scalar(value) => return format!("{value}@{:?}", node.at),
        Shape::List(items) => return format!("{:?}", items.iter().map(outline).collect::<Vec<_>>()),
        Shape::Map(fields) => (fields.entries.iter())
            .map(|(key, entry)| format!("{key}@{:?}: {}", entry.key_at, outline(&entry.node)))
            .chain(fields.repeated.iter().cloned())
            .collect(),
    };
    format!("{{{}}}@{:?}", inner.join(", "), node.at)
}

/// Returns whether the quick parser took the text as YAML.
fn compare(text: &str) -> bool {
    let all = 0..text.len();
    if let Some((quick, _)) = parse::<Value>(text, all.clone(), Syntax::Json) {
        let full = json::parse(text, all.clone()).ok().map(|node| node.into_value(&mut String::new(), &mut Vec::new()));
        assert_eq!(Some(quick), full, "{text:?}");
    }
    let Some((quick, _)) = parse::<Node>(text, all.clone(), Syntax::Yaml) else {
        return false;
    };
    let full = yaml::parse(text, all).map(|node| outline(&node)).map_err(|fault| fault.kind.to_string());
    assert_eq!(Ok(outline(&quick)), full, "{text:?}");
    true
}

#[test]
fn the_usual_forms_need_no_full_parser() {
    for sample in SAMPLES {
        assert!(compare(sample), "{sample:?}");
    }
}

#[test]
fn edited_samples_are_read_alike_or_given_up() {
    let rounds = std::env::var("CELADMIT_YAML_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let mut seed: u64 = 1;
    let mut below = |limit| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    let mut taken = 0;
    for _ in 0..rounds {
        let mut text = SAMPLES[below(SAMPLES.len())].to_owned();
        for _ in 0..=below(4) {
            let start = text.floor_char_boundary(below(text.len() + 1));
            let end = text.floor_char_boundary(start + [0, 0, 0, 1, 1, 2, 5, 40][below(8)]);
            text.replace_range(start..end, FRAGMENTS[below(FRAGMENTS.len())]);
        }
        taken += usize::from(compare(&text));
    }
    assert!(taken > rounds / 10, "{taken}");
}

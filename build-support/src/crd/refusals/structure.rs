//! Checks that a schema is structural: it gives each value a type, and `allOf` and its like only restrict values.

use std::collections::HashMap;

use celadmit::__private::library::regex;
use celadmit_manifest::document::type_in_words;
use serde_json::Value;

use super::findings::{Findings, Owner, items};
use super::keywords::{self, EMBEDDED, INT_OR_STRING, LIST_TYPE, MAP_KEYS, MAP_TYPE, PRESERVE, VALIDATIONS, has};
use super::lists;
use crate::diagnostic::Site;

const UNDER_JUNCTOR: &str = "cannot stand under `allOf`, `anyOf`, `oneOf` or `not`";
/// The keywords of which that is true.
const STRUCTURAL: [&str; 13] = [
    "additionalProperties",
    "default",
    "description",
    "nullable",
    "title",
    "type",
    EMBEDDED,
    INT_OR_STRING,
    LIST_TYPE,
    MAP_KEYS,
    MAP_TYPE,
    PRESERVE,
    VALIDATIONS,
];

pub(crate) fn check(root: &Value, site: &Site, findings: &mut Findings<'_>) {
    Checker { findings, patterns: HashMap::new() }.schema(root, site, Purpose::Structure);
}

/// The schemas of the properties, the items and the map's values.
pub(crate) fn children<'v>(schema: &'v Value, site: &Site) -> Vec<(&'v Value, Site)> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let elements = ["items", "additionalProperties"].into_iter().filter(|keyword| schema[keyword].is_object());
    (properties.map(|(name, property)| (property, site.child("properties").child(name))))
        .chain(elements.map(|keyword| (&schema[keyword], site.child(keyword))))
        .collect()
}

/// The schemas under `allOf`, `anyOf`, `oneOf` and `not`, each with that keyword, and in that order.
pub(super) fn branches<'v>(schema: &'v Value, site: &Site) -> Vec<(&'static str, &'v Value, Site)> {
    let mut branches = Vec::new();
    for junctor in ["allOf", "anyOf", "oneOf"].into_iter().filter(|junctor| has(schema, junctor)) {
        branches.extend(items(&schema[junctor], &site.child(junctor)).map(|(branch, site)| (junctor, branch, site)));
    }
    branches.extend(schema["not"].is_object().then(|| ("not", &schema["not"], site.child("not"))));
    branches
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// It says what a value is.
    Structure,
    /// Under a junctor, it only restricts a value.
    Restriction,
    /// A restriction that is the first under a structure's `allOf`. Like the structure, it may spell out int-or-string.
    FirstOfAll,
}

struct Checker<'c, 'd> {
    findings: &'c mut Findings<'d>,
    /// Compiling is slow, and a schema tends to repeat its patterns.
    patterns: HashMap<&'c str, Result<(), String>>,
}

impl<'c> Checker<'c, '_> {
    fn schema(&mut self, schema: &'c Value, site: &Site, purpose: Purpose) {
        if !schema.is_object() && !schema.is_null() {
            let rule = format!("must be a schema, not {}", type_in_words(schema));
            return self.findings.refuse(site, &rule, "for example, `{type: string}`");
        }
        for (keyword, value) in schema.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let is_misplaced = purpose != Purpose::Structure && STRUCTURAL.contains(&keyword.as_str());
            if is_misplaced && has(schema, keyword) && (keyword != "additionalProperties" || value != false) {
                let help = "move it to the schema of the same value outside them, or remove it";
                self.findings.refuse(&site.child(keyword), UNDER_JUNCTOR, help);
            } else {
                keywords::check(schema, keyword, site, self.findings);
            }
        }
        self.pattern(schema, site);
        let others = &schema["additionalProperties"];
        if has(schema, "properties") && (others == false || (others.is_object() && purpose == Purpose::Structure)) {
            let help = "remove one of them; fields that `properties` lacks are pruned anyway";
            self.findings.refuse(&site.child("additionalProperties"), "cannot stand beside `properties`", help);
        }
        if purpose == Purpose::Structure {
            self.structure(schema, site);
            lists::check(schema, site, self.findings);
        } else if schema["properties"].get("metadata").is_some() {
            let help = "restrict it outside them, or with a rule";
            self.findings.refuse(&site.child("properties.metadata"), UNDER_JUNCTOR, help);
        }
        self.parts(schema, site, purpose);
    }

    fn parts(&mut self, schema: &'c Value, site: &Site, purpose: Purpose) {
        let is_structure = purpose == Purpose::Structure;
        for (child, site) in children(schema, site) {
            self.schema(child, &site, if is_structure { purpose } else { Purpose::Restriction });
        }
        let is_exempt = purpose != Purpose::Restriction && spells_int_or_string(&schema["anyOf"]);
        for (index, (junctor, branch, site)) in branches(schema, site).into_iter().enumerate() {
            match junctor {
                "anyOf" if is_exempt => {}
                "allOf" if index == 0 && is_structure => self.schema(branch, &site, Purpose::FirstOfAll),
                _ => self.schema(branch, &site, Purpose::Restriction),
            }
        }
    }

    fn pattern(&mut self, schema: &'c Value, site: &Site) {
        let Some(pattern) = schema["pattern"].as_str() else { return };
        if let Err(why) = self.patterns.entry(pattern).or_insert_with(|| regex::validate(pattern)) {
            let rule = format!("must be a regular expression: {}", why.trim_start_matches("error parsing regexp: "));
            let help = "Kubernetes uses RE2's syntax, which has no look-around and no back-references";
            self.findings.refuse(&site.child("pattern"), &rule, help);
        }
    }

    fn structure(&mut self, schema: &Value, site: &Site) {
        let (own_type, is_set) = (&schema["type"], |keyword| schema[keyword] == true);
        let is_legacy = self.findings.owner == Owner::LegacyTemplate;
        let preserves = is_set(PRESERVE) || (is_legacy && (!has(schema, "type") || own_type == "object"));
        if !has(schema, "type") && !preserves && !is_set(INT_OR_STRING) && !is_set(EMBEDDED) {
            let help = format!("add a `type`, such as `object`, or `{PRESERVE}: true`");
            self.findings.refuse(site, "needs a `type`", &help);
        }
        let mut refuse = |keyword, rule: &str, help: &str| self.findings.refuse(&site.child(keyword), rule, help);
        if own_type == "array" && !is_legacy && !schema["items"].is_object() && !schema["items"].is_array() {
            refuse("items", "must be a schema where `type` is `array`", "for example, `items: {type: string}`");
        }
        if is_set(INT_OR_STRING) && (preserves || is_set(EMBEDDED)) {
            let help = match is_legacy {
                true => "a legacy schema keeps unknown fields; set `legacySchema: false`".to_owned(),
                false => format!("remove it, or remove `{}`", if preserves { PRESERVE } else { EMBEDDED }),
            };
            refuse(INT_OR_STRING, "cannot be true where unknown fields are kept, or in a resource", &help);
        }
        if is_set(EMBEDDED) {
            if own_type != "object" {
                refuse(EMBEDDED, "needs `type: object`", "set that type");
            }
            if has(schema, "additionalProperties") {
                refuse(
                    "additionalProperties",
                    "cannot stand in an embedded resource",
                    &format!("use `{PRESERVE}: true`"),
                );
            } else if !preserves && !has(schema, "properties") {
                let help = format!("declare the resource's fields, or keep them all with `{PRESERVE}: true`");
                refuse(EMBEDDED, "needs `properties`", &help);
            }
        }
    }
}

/// Whether it is `[{type: integer}, {type: string}]`, the one way to name a type under a junctor.
fn spells_int_or_string(any_of: &Value) -> bool {
    let is_only = |branch: &Value, name: &str| branch["type"] == name && keywords::given(branch).eq(["type"]);
    matches!(any_of.as_array().map(Vec::as_slice), Some([a, b]) if is_only(a, "integer") && is_only(b, "string"))
}

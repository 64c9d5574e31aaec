//! The CRDs that custom resources are validated by. Each is read or compiled when the first object of its kind is met.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use celadmit::PolicySet;
use celadmit::validation::Definition;
use celadmit_manifest::document::Document;
use serde_json::Value;

/// Makes code of the rules of a CRD that was not compiled in. It gives the definition, and the CRD's first error.
#[doc(hidden)]
#[derive(Clone)]
pub struct CrdCompiler(Arc<Compile>);

type Compile = dyn Fn(&Document) -> (Option<Definition>, Option<String>) + Send + Sync;

impl CrdCompiler {
    /// One that calls this function, at most once for each CRD.
    pub fn new(compile: impl Fn(&Document) -> (Option<Definition>, Option<String>) + Send + Sync + 'static) -> Self {
        CrdCompiler(Arc::new(compile))
    }
}

/// Clones share what has been compiled.
#[derive(Clone)]
pub(crate) struct Definitions {
    pub(crate) compiler: Option<CrdCompiler>,
    policies: PolicySet,
    /// The CRDs that were compiled in.
    compiled_in: Arc<OnceLock<ByKind<Value>>>,
    /// Those that were given later, which win.
    learnt: ByKind<Document>,
}

/// By group and kind.
type ByKind<T> = BTreeMap<(String, String), Arc<(T, OnceLock<Crd>)>>;

/// A CRD that is ready for use.
pub(crate) struct Crd {
    pub(crate) name: String,
    /// Or why it cannot be read.
    pub(crate) definition: Result<Definition, String>,
    pub(crate) rules: Rules,
}

/// What became of a CRD's rules.
pub(crate) enum Rules {
    Compiled,
    /// The compiler gave this error first, and may have left rules out.
    Faulty(String),
    /// The CRD was compiled in for its types alone.
    TypesOnly,
    /// The CRD came at run time, to a program with no compiler.
    Learnt,
}

impl Definitions {
    pub(super) fn new(policies: &PolicySet) -> Self {
        Definitions { compiler: None, policies: policies.clone(), compiled_in: Arc::default(), learnt: ByKind::new() }
    }

    pub(super) fn learn(&mut self, crd: &Document) {
        self.learnt.insert(key(&crd.value), Arc::new((crd.clone(), OnceLock::new())));
    }

    pub(super) fn find(&self, group: &str, kind: &str) -> Option<&Crd> {
        let key = (group.to_owned(), kind.to_owned());
        let embedded = self.compiled_in().get(&key).map(|entry| &**entry);
        let Some((document, ready)) = self.learnt.get(&key).map(|entry| &**entry) else {
            return embedded.map(|(json, ready)| ready.get_or_init(|| self.of_embedded(json)));
        };
        Some(ready.get_or_init(|| match (&self.compiler, embedded) {
            (Some(CrdCompiler(compile)), _) => {
                let (definition, error) = compile(document);
                self.ready(&document.value, definition, error.map_or(Rules::Compiled, Rules::Faulty))
            }
            // A folder of manifests often holds the very CRD that the binary was built from.
            (None, Some((json, _))) if validates_alike(json, &document.value) => self.of_embedded(json),
            (None, _) => self.ready(&document.value, None, Rules::Learnt),
        }))
    }

    /// The CRD of a kind, as it was given.
    pub(super) fn json(&self, group: &str, kind: &str) -> Option<&Value> {
        let key = (group.to_owned(), kind.to_owned());
        self.learnt.get(&key).map(|entry| &entry.0.value).or_else(|| Some(&self.compiled_in().get(&key)?.0))
    }

    fn compiled_in(&self) -> &ByKind<Value> {
        self.compiled_in.get_or_init(|| {
            let crds = self.policies.program().definitions.iter().flat_map(|json| serde_json::from_str(json));
            crds.map(|crd: Value| (key(&crd), Arc::new((crd, OnceLock::new())))).collect()
        })
    }

    fn of_embedded(&self, crd: &Value) -> Crd {
        let (group, kind) = key(crd);
        match self.policies.definition(&group, &kind) {
            Some(compiled) => self.ready(crd, Some(compiled.clone()), Rules::Compiled),
            None => self.ready(crd, None, Rules::TypesOnly),
        }
    }

    /// With no compiled definition, the schema alone is read.
    fn ready(&self, crd: &Value, compiled: Option<Definition>, rules: Rules) -> Crd {
        let minor = self.policies.program().minor;
        let definition =
            compiled.map_or_else(|| Definition::read_for(crd, minor).map_err(|error| error.to_string()), Ok);
        Crd { name: crd["metadata"]["name"].as_str().unwrap_or_default().into(), definition, rules }
    }
}

fn key(crd: &Value) -> (String, String) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["kind"]))
}

fn validates_alike(embedded: &Value, given: &Value) -> bool {
    ["scope", "versions"].iter().all(|key| is_stripped(&embedded["spec"][key], &given["spec"][key]))
}

/// Whether `embedded` is `given` less its descriptions, which the compiler leaves out.
fn is_stripped(embedded: &Value, given: &Value) -> bool {
    match (embedded, given) {
        (Value::Array(own), Value::Array(given)) => {
            own.len() == given.len() && own.iter().zip(given).all(|(own, given)| is_stripped(own, given))
        }
        (Value::Object(own), Value::Object(given)) => {
            own.keys().all(|key| given.contains_key(key))
                && given.iter().all(|(key, value)| match own.get(key) {
                    Some(own) if key == "default" => own == value,
                    Some(own) => is_stripped(own, value),
                    None => key == "description" && value.is_string(),
                })
        }
        _ => embedded == given,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_descriptions_may_differ() {
        let embedded = json!([{"maximum": 3, "default": {}}]);
        for (given, expected) in [
            (json!([{"maximum": 3, "default": {}, "description": "Few."}]), true),
            (json!([{"maximum": 4, "default": {}}]), false),
            (json!([{"default": {}}]), false),
            (json!([{"maximum": 3, "default": {}, "minimum": 1}]), false),
            (json!([{"maximum": 3, "default": {"description": "data"}}]), false),
            (json!([{"maximum": 3, "default": {}}, {}]), false),
        ] {
            assert_eq!(super::is_stripped(&embedded, &given), expected, "{given}");
        }
    }
}

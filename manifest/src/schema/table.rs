//! Builds the built-in kinds and types from the rows of the runtime's table, `runtime/src/scheme/types/table.rs`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use celadmit::__private::scheme::table::{self, kind_rows};

use super::kind::split_api_version;
use super::{Field, Kind, Object, Origin, Subresource, Type, Version, enums, presence};

const VERSIONS: usize = (Version::NEWEST.minor() - Version::OLDEST.minor() + 1) as usize;

/// What is built into one version of Kubernetes.
pub(super) struct Table {
    version: Version,
    pub kinds: Vec<Kind>,
    /// The type of an object whose kind has no schema.
    pub schemaless: Type,
    /// By name and view.
    types: HashMap<(&'static str, Option<&'static str>), Definition>,
}

/// The lines under a `type`, read on first use: a policy touches few of the types.
struct Definition {
    lines: &'static table::Definition,
    fields: OnceLock<Vec<Field>>,
}

impl Table {
    pub fn of(version: Version) -> &'static Table {
        static TABLES: [OnceLock<Table>; VERSIONS] = [const { OnceLock::new() }; VERSIONS];
        TABLES[usize::from(version.minor() - Version::OLDEST.minor())].get_or_init(|| Table::read(version))
    }

    /// The fields of a type; none if this version lacks it.
    pub fn fields(&self, name: &'static str, view: Option<&'static str>) -> &[Field] {
        let Some(definition) = self.types.get(&(name, view)) else { return &[] };
        definition.fields.get_or_init(|| {
            let mut fields: Vec<_> = (definition.lines.rows(self.version.minor()))
                .filter_map(|row| match row[..] {
                    [name, schema] => Some(Field::new(name, self.read_type(schema), false)),
                    [name, schema, "required"] => Some(Field::new(name, self.read_type(schema), true)),
                    _ => None,
                })
                .collect();
            if let (None, Some(namespaced)) = (view, self.scope_of(name)) {
                presence::apply_to_whole(namespaced, &mut fields);
            }
            presence::apply(name, view, &mut fields);
            enums::apply(name, &mut fields);
            fields
        })
    }

    /// Whether objects of this type live in a namespace, if it is the type of a kind or a subresource.
    fn scope_of(&self, name: &str) -> Option<bool> {
        let is_it = |schema: &Type| matches!(schema, Type::Object(object) if object.name() == Some(name));
        let has_it = |kind: &&Kind| {
            is_it(&kind.schema) || kind.subresources.iter().any(|subresource| is_it(&subresource.schema))
        };
        self.kinds.iter().find(has_it).map(|kind| kind.namespaced)
    }

    fn read(version: Version) -> Table {
        let unread =
            |lines: &'static table::Definition| ((lines.name, None), Definition { lines, fields: OnceLock::new() });
        let mut table = Table {
            version,
            kinds: Vec::new(),
            schemaless: schemaless(version),
            types: table::Definition::all().iter().map(unread).collect(),
        };
        for row in kind_rows(version.minor()) {
            table.add_row(&row);
        }
        for (name, view) in presence::views() {
            if let Some(&Definition { lines, .. }) = table.types.get(&(name, None)) {
                table.types.insert((name, Some(view)), Definition { lines, fields: OnceLock::new() });
            }
        }
        table
    }

    fn add_row(&mut self, row: &[&'static str]) {
        match *row {
            ["kind", api_version, kind, resource, scope, schema] => {
                let (group, version) = split_api_version(api_version);
                self.kinds.push(Kind {
                    group: group.to_owned(),
                    version: version.to_owned(),
                    kind: kind.to_owned(),
                    resource: resource.to_owned(),
                    namespaced: scope == "namespaced",
                    origin: Origin::BuiltIn,
                    subresources: Vec::new(),
                    openapi: None,
                    schema: self.read_type(schema),
                });
            }
            ["subresource", parent, name] => {
                for kind in self.kinds_of(parent) {
                    kind.subresources.push(Subresource::of_whole(name, kind));
                }
            }
            ["subresource", parent, name, api_version, kind, schema] => {
                let subresource = Subresource::new(name, split_api_version(api_version), kind, self.read_type(schema));
                for kind in self.kinds_of(parent) {
                    kind.subresources.push(subresource.clone());
                }
            }
            _ => {}
        }
    }

    /// Every version of `GROUP/RESOURCE`.
    fn kinds_of(&mut self, parent: &'static str) -> impl Iterator<Item = &mut Kind> {
        let (group, resource) = parent.split_once('/').unwrap_or(("", parent));
        self.kinds.iter_mut().filter(move |kind| kind.resource == resource && kind.group == group)
    }

    fn read_type(&self, text: &'static str) -> Type {
        if let Some(element) = text.strip_prefix("[]") {
            return Type::List(Arc::new(self.read_type(element)));
        }
        if let Some(value) = text.strip_prefix("{}") {
            return Type::Map(Arc::new(self.read_type(value)));
        }
        match text {
            "any" => Type::Any,
            "bool" => Type::Bool,
            "int" => Type::Int,
            "double" => Type::Double,
            "string" => Type::String,
            "bytes" => Type::Bytes,
            "time" => Type::Time,
            "microtime" => Type::MicroTime,
            "quantity" => Type::Quantity,
            "int-or-string" => Type::IntOrString,
            name => Type::Object(Object::built_in(name, self.version)),
        }
    }
}

fn schemaless(version: Version) -> Type {
    let mut fields = vec![
        Field::new("apiVersion", Type::String, true),
        Field::new("kind", Type::String, true),
        Field::new("metadata", Type::Object(Object::built_in("meta.v1.ObjectMeta", version)), true),
    ];
    presence::apply_to_whole(false, &mut fields);
    Type::Object(Object::custom(fields, true))
}

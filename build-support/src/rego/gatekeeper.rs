//! Compiles each template's Rego, and checks constraints with the runtime's own reader.

use celadmit::__private::rego::{self, CONSTRAINTS, Criteria, Read, Schema, Slips, Unknown};
use celadmit::__private::{Context, Operation, Problem, Value};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::OpenApi;

use super::fields::{self, Host};
use super::source::{ModuleError, Source};
use super::unit::Unit;
use super::{operations, refusals};
use crate::check::objects::decode;
use crate::diagnostic::{Code, Diagnostics, Site, did_you_mean};
use crate::load::{self, Loaded, TemplateCode};

pub(super) struct Template<'a> {
    pub source: &'a load::Template,
    pub schema: Schema<'a>,
    pub operations: Vec<Operation>,
    /// Whether the build allows `gatekeeper-refuses`.
    pub allows_refusals: bool,
    pub engine: Engine<'a>,
}

pub(super) enum Engine<'a> {
    /// With its rule `violation`.
    Rego(Unit<'a>, usize),
    /// Its position among the policies.
    Cel(usize),
}

/// The templates, and the objects to embed.
pub(super) fn check<'a>(
    cx: &Context<'a>,
    loaded: &'a Loaded,
    diagnostics: &mut Diagnostics,
) -> (Vec<Template<'a>>, Vec<&'a Value<'a>>) {
    let mut embedded = Vec::new();
    let mut templates = Vec::new();
    for source in &loaded.templates {
        let value = decode(&source.schema, &source.document, cx.arena(), diagnostics).unwrap_or(&Value::Null);
        let has_pattern = source.schema.to_string().contains(r#""pattern":""#);
        let schema = Schema { value, prunes: source.prunes, matches: has_pattern.then_some(rego::matches_pattern) };
        refusals::template::check(source, cx.arena(), diagnostics);
        let mut constraints =
            loaded.gatekeeper.iter().filter(|object| is_constraint(object) && object.kind() == source.kind).peekable();
        if constraints.peek().is_none() && !source.is_for_tests {
            let message = format!("template `{}` has no constraint", source.document.name());
            let help = format!(
                "it checks nothing until there is a {}, here or at run time; `check --bind-unbound` tries it without one",
                source.kind
            );
            diagnostics.push(
                Site::new(&source.document, "metadata.name").diagnostic(Code::MissingBinding, message).with_help(help),
            );
        }
        let (values, criteria): (Vec<&'a Value<'a>>, Vec<Criteria<'a>>) =
            constraints.filter_map(|document| constraint(cx, document, schema, diagnostics)).unzip();
        embedded.extend(values);
        let compiled = engine(cx, loaded, source, diagnostics);
        if let Some((Engine::Rego(unit, entry), _)) = &compiled {
            let parameters = OpenApi::read(&source.schema).filter(|_| source.prunes);
            let host = Host::Gatekeeper(parameters.as_deref(), &criteria);
            fields::check(unit, *entry, host, &loaded.schemas, diagnostics);
        }
        templates.extend(compiled.map(|(engine, named)| Template {
            source,
            schema,
            operations: source.operations.clone().unwrap_or(named),
            allows_refusals: diagnostics.allows(Code::GatekeeperRefuses),
            engine,
        }));
    }
    for document in &loaded.gatekeeper {
        let kinds = loaded.templates.iter().map(|template| template.kind.as_str());
        if !is_constraint(document) {
            refusals::config::check(document, diagnostics);
            embedded.extend(decode(&document.value, document, cx.arena(), diagnostics));
        } else if !kinds.clone().any(|kind| kind == document.kind())
            && !loaded.params.iter().any(|param| param.kind() == document.kind())
        {
            let message =
                format!("constraint `{}` is a {}, and no template here defines that", document.name(), document.kind());
            let help = did_you_mean(document.kind(), kinds)
                .unwrap_or_else(|| "the constraint has no effect; add its template's file to the inputs".into());
            diagnostics.push(Site::new(document, "kind").diagnostic(Code::MissingPolicy, message).with_help(help));
        }
    }
    templates.sort_by_key(|template| &template.source.kind);
    (templates, embedded)
}

fn is_constraint(document: &Document) -> bool {
    document.api_version().split('/').next() == Some(CONSTRAINTS)
}

fn constraint<'a>(
    cx: &Context<'a>,
    document: &Document,
    schema: Schema<'a>,
    diagnostics: &mut Diagnostics,
) -> Option<(&'a Value<'a>, Criteria<'a>)> {
    let value = decode(&document.value, document, cx.arena(), diagnostics)?;
    let Read { constraint, problems, .. } = rego::read_constraint(value, schema, cx.arena());
    let Slips { mut refused, accepted } = rego::find_slips(value);
    refused.extend(rego::find_refusals(value, schema, cx.arena()));
    for (code, all) in
        [(Code::InvalidField, problems), (Code::GatekeeperRefuses, refused), (Code::GatekeeperPitfall, accepted)]
    {
        for Problem { field, message } in &all {
            diagnostics.push(Site::new(document, field).diagnostic(code, format!("`{field}` {message}")));
        }
    }
    for Unknown { field, name, known } in rego::unknown_parameters(value, schema) {
        let message = format!("the template's schema has no `{field}`");
        let help = did_you_mean(name, known).unwrap_or_else(|| "remove it, or add it to `openAPIV3Schema`".into());
        diagnostics.push(Site::new(document, field).key_diagnostic(Code::GatekeeperRefuses, message).with_help(help));
    }
    Some((value, constraint.criteria))
}

/// With the operations that its code is for.
fn engine<'a>(
    cx: &Context<'a>,
    loaded: &Loaded,
    template: &load::Template,
    diagnostics: &mut Diagnostics,
) -> Option<(Engine<'a>, Vec<Operation>)> {
    let (modules, is_v1) = match template.code.as_ref()? {
        TemplateCode::Rego { modules, is_v1 } => (modules, *is_v1),
        TemplateCode::Cel(position) => {
            return Some((Engine::Cel(*position), operations::of_cel(&loaded.policies[*position])));
        }
    };
    let sources = modules.iter().map(|module| (Source::Field(module.text.clone(), module.site.clone()), is_v1));
    let unit = Unit::compile(cx, sources.collect(), "inventory", None, diagnostics)?;
    refusals::modules::check(&unit.sources, is_v1, diagnostics);
    let Some(entry) = unit.find(&[&unit.packages.first()?[..], &["violation".into()]].concat()) else {
        let mistake = ModuleError::new(Code::InvalidField, &(0..1), "the template's Rego has no rule `violation`");
        diagnostics.push(unit.sources.first()?.diagnostic(mistake));
        return None;
    };
    let named = operations::of_rego(&unit, entry);
    Some((Engine::Rego(unit, entry), named))
}

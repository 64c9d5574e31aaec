//! Static types, overloads and refusals, as the API server gives them.

use super::{Checked, Environment, Refusal, Section, check};
use crate::parse::ast::ExprKind;
use crate::parse::{ExprError, expression};

fn check_in(source: &str, section: Section, environment: &Environment) -> Result<Checked, Refusal> {
    check(expression(source).unwrap(), section, environment)
}

fn checked(source: &str) -> Checked {
    check_in(source, Section::Variable, &Environment::new(34, true)).expect(source)
}

fn mistake(source: &str, section: Section, environment: &Environment) -> ExprError {
    match check_in(source, section, environment) {
        Err(Refusal::ExprError(mistake)) => mistake,
        other => panic!("{source}: {other:?}"),
    }
}

fn with_variables(variables: &[(&str, &str)]) -> Environment {
    let mut environment = Environment::new(34, false);
    variables.iter().for_each(|(name, _)| environment.announce(name));
    for (name, source) in variables {
        let value = check_in(source, Section::Variable, &environment).ok();
        environment.define(name, value.as_ref());
    }
    environment
}

#[test]
fn types_are_inferred() {
    for (source, expected) in [
        ("object.spec.replicas + 1", "int"),
        ("object.a + params.b", "dyn"),
        ("object.a + [1]", "list(int)"),
        ("[] + [1]", "list(int)"),
        ("[[], [1]]", "list(list(int))"),
        ("{}", "map(dyn, dyn)"),
        ("true ? 1 : object.a", "dyn"),
        ("true ? duration('1s') : null", "duration"),
        ("request.userInfo.extra['k'][0]", "string"),
        ("request.?userInfo.groups[0]", "optional(string)"),
        ("object.?a.orValue('')", "dyn"),
        ("object.a[?'k']", "dyn"),
        ("[?request.?name]", "list(string)"),
        ("namespaceObject.status.conditions.map(c, c.lastTransitionTime)", "list(timestamp)"),
        ("namespaceObject.metadata.labels.filter(k, k != '')", "list(string)"),
        ("['a'].transformMap(i, v, v)", "map(int, string)"),
        ("{'a': 1}.transformMapEntry(k, v, {v: k})", "map(int, string)"),
        ("[1].map(object, ['a'].map(object, object))", "list(list(string))"),
        ("request.?name.optMap(n, size(n))", "optional(int)"),
        ("request.?name.optFlatMap(n, object.a)", "dyn"),
        ("type(1) == google.protobuf.Duration", "bool"),
        ("[dyn(1), dyn('a')]", "list(dyn)"),
    ] {
        let checked = checked(source);
        assert_eq!(checked.type_of(&checked.expr).to_string(), expected, "{source}");
    }
}

#[test]
fn a_call_keeps_each_overload_that_fits() {
    for (source, count) in [("'a' + object.a", 1), ("'a' in object.a", 2), ("'a' in ['a']", 1), ("size(object)", 4)] {
        let checked = checked(source);
        assert_eq!(checked.overloads[&checked.expr.id].len(), count, "{source}");
    }
}

#[test]
fn qualified_names_are_resolved_in_the_tree() {
    for (source, name) in [(".object", "object"), ("authorizer.requestResource", "authorizer.requestResource")] {
        assert_eq!(checked(source).expr.kind, ExprKind::Ident(name.to_owned()));
    }
    let call = checked("optional.of(1)").expr.kind;
    assert!(matches!(call, ExprKind::Call { function, target: None, .. } if function == "optional.of"));
}

#[test]
fn a_mistake_is_underlined_and_explained() {
    for (source, underlined, words) in [
        ("objcet.a", "objcet", "did you mean `object`?"),
        ("params.a", "params", "spec.paramKind"),
        ("request.userinfo", "userinfo", "did you mean `userInfo`?"),
        ("request.uid", "uid", "no field `uid`"),
        ("request.name.size", "size", "`size(...)`"),
        ("request.name.startswith('a')", "startswith", "did you mean `startsWith`?"),
        ("math.abs(1)", "math.abs", "function `math.abs`"),
        ("regex.replace('a', 'b', 'c')", "regex.replace", "function `regex.replace`"),
        ("[1].all(true)", "all", "list.all(x, expression)"),
        ("[1].all(x, true) && x", "x", "unknown name `x`"),
        ("size(1)", "size", "no function `size(int)`"),
        ("1 == 1.0", "==", "`int` and `double`"),
        ("request.name == null", "==", "has(...)"),
        ("true && 1", "1", "must be a `bool`"),
        ("true ? 'a' : null", "null", "differ in type"),
        ("['a']['0']", "'0'", "cannot index"),
        ("'abc'.all(c, true)", "'abc'", "list or a map"),
        ("[1].map(x, x, x)", "x", "a filter"),
        ("[1].transformMapEntry(i, v, v + 1)", "v + 1", "must yield a map"),
        ("'a'.optMap(x, x)", "'a'", "only an optional"),
        ("[object.a, 'b']", "'b'", "the first is `dyn`"),
        ("{'a': 1, 2: 1}", "2", "keys"),
        ("[?1]", "1", "must be an optional"),
        ("[?object.a]", "object.a", "must be an optional"),
        ("[[]].all(x, x == [x])", "==", "cannot be applied"),
    ] {
        let ExprError { span, message, help } = mistake(source, Section::Variable, &Environment::new(34, false));
        let text = format!("{message} {}", help.unwrap_or_default());
        assert_eq!(&source[span], underlined, "{source}: {text}");
        assert!(text.contains(words), "{source}: {text}");
    }
}

#[test]
fn each_place_has_its_names_and_result() {
    let environment = with_variables(&[("on", "true")]);
    for (source, section, accepted) in [
        ("variables.on", Section::Validation, true),
        ("variables.on", Section::MatchCondition, false),
        ("object.on", Section::Validation, false),
        ("authorizer != null", Section::MatchCondition, true),
        ("string(authorizer != null)", Section::AuditAnnotation, true),
        ("string(authorizer != null)", Section::Message, false),
        ("request.name", Section::Message, true),
        ("object.name", Section::Message, false),
        ("null", Section::Message, false),
        ("null", Section::AuditAnnotation, true),
    ] {
        assert_eq!(check_in(source, section, &environment).is_ok(), accepted, "{source} as {section:?}");
    }
}

#[test]
fn a_variable_keeps_only_scalar_list_and_map_types() {
    for (value, expected) in [
        ("{'a': [1]}", "map(string, list(int))"),
        ("request.?name", "dyn"),
        ("[quantity('1')]", "list(dyn)"),
        ("request.userInfo", "dyn"),
    ] {
        let checked = check_in("variables.v", Section::Variable, &with_variables(&[("v", value)])).unwrap();
        assert_eq!(checked.type_of(&checked.expr).to_string(), expected, "{value}");
    }
}

#[test]
fn a_variable_sees_only_those_before_it() {
    let mut environment = with_variables(&[("first", "1")]);
    environment.announce("second");
    assert!(mistake("variables.second", Section::Variable, &environment).message.contains("not defined yet"));
}

#[test]
fn using_a_refused_variable_is_no_second_mistake() {
    let environment = with_variables(&[("broken", "1 + 'a'")]);
    assert_eq!(check_in("variables.broken", Section::Validation, &environment).unwrap_err(), Refusal::AlreadyReported);
}

#[test]
fn a_type_that_keeps_doubling_is_refused() {
    let source = format!("[1]{}", ".map(x, {x: x})".repeat(14));
    assert!(mistake(&source, Section::Variable, &Environment::new(34, false)).message.contains("too large"));
}

#[test]
fn the_lists_extension_needs_1_35() {
    for (source, expected) in [
        ("[2, 1].sort()", "list(int)"),
        ("['a'].sortBy(x, size(x))", "list(string)"),
        ("[[1]].flatten()", "list(int)"),
        ("lists.range(2)", "list(int)"),
    ] {
        let refusal = format!("{:?}", mistake(source, Section::Variable, &Environment::new(34, true)));
        assert!(refusal.contains("--kubernetes 1.35"), "{refusal}");
        let checked = check_in(source, Section::Variable, &Environment::new(35, true)).expect(source);
        assert_eq!(checked.type_of(&checked.expr).to_string(), expected, "{source}");
    }
    for (source, expected) in [("{1: 2}.sortBy(k, k)", "only a list"), ("[1].sortBy(x, [x])", "a sort key")] {
        let refusal = format!("{:?}", mistake(source, Section::Variable, &Environment::new(35, true)));
        assert!(refusal.contains(expected), "{refusal}");
    }
}

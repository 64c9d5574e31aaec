//! `authorizer`: builds an access check step by step, and puts it to the cluster.

use std::collections::BTreeMap;

use crate::languages::context::Context;
pub use crate::values::opaque::{Answer, Question};
use crate::values::{
    AccessCheck, Admission, Authorization, Fault, Lookup, Need, Opaque, Test, Value, is_dns_label, is_dns_subdomain,
};

type Built<'a> = Result<Value<'a>, Fault<'a>>;

/// `authorizer`.
pub fn authorizer<'a>(cx: &Context<'a>) -> &'a Value<'a> {
    named(cx, "authorizer", |_| Opaque::Authorizer(cx.arena().alloc(Question::default())))
}

/// `authorizer.requestResource`.
pub fn request_resource<'a>(cx: &Context<'a>) -> &'a Value<'a> {
    named(cx, "authorizer.requestResource", |admission| {
        let Admission { request_resource, subresource, namespace, name, .. } = *admission;
        let (group, resource) = (request_resource.group, request_resource.name);
        Opaque::ResourceCheck(cx.arena().alloc(Question {
            group,
            resource,
            subresource,
            namespace,
            name,
            ..Question::default()
        }))
    })
}

/// Messages and audit annotations run without an authorizer, and so do the variables that they use.
fn named<'a>(cx: &Context<'a>, name: &str, make: impl FnOnce(&Admission<'a>) -> Opaque<'a>) -> &'a Value<'a> {
    cx.keep(match cx.inputs.authorizer.get() {
        Some((_, admission)) => cx.opaque(make(admission)),
        None => Value::Error(cx.fault(format_args!("no such attribute(s): {name}"))),
    })
}

/// `authorizer.serviceAccount(namespace, name)`.
pub fn service_account<'a>(cx: &Context<'a>, _: &Question<'a>, namespace: &'a str, name: &'a str) -> Built<'a> {
    if !is_dns_subdomain(name) {
        return Err(cx.fault(format_args!("Invalid service account name")));
    }
    if !is_dns_label(namespace) {
        return Err(cx.fault(format_args!("Invalid service account namespace")));
    }
    Ok(cx.opaque(Opaque::Authorizer(
        cx.arena().alloc(Question { service_account: Some((namespace, name)), ..Question::default() }),
    )))
}

/// `authorizer.path(path)`.
pub fn path<'a>(cx: &Context<'a>, question: &Question<'a>, path: &'a str) -> Built<'a> {
    if path.trim().is_empty() {
        return Err(cx.fault(format_args!("path must not be empty")));
    }
    Ok(cx.opaque(Opaque::PathCheck(cx.arena().alloc(Question { path: Some(path), ..*question }))))
}

/// `authorizer.group(group)`.
pub fn group<'a>(cx: &Context<'a>, question: &Question<'a>, group: &'a str) -> Built<'a> {
    Ok(cx.opaque(Opaque::GroupCheck(cx.arena().alloc(Question { group, ..*question }))))
}

/// `.resource(resource)`.
pub fn resource<'a>(cx: &Context<'a>, question: &Question<'a>, resource: &'a str) -> Built<'a> {
    if resource.trim().is_empty() {
        return Err(cx.fault(format_args!("resource must not be empty")));
    }
    Ok(cx.opaque(Opaque::ResourceCheck(cx.arena().alloc(Question { resource, ..*question }))))
}

macro_rules! narrowings {
    ($($field:ident),*) => {$(
        /// Narrows a resource check.
        pub fn $field<'a>(cx: &Context<'a>, question: &Question<'a>, $field: &'a str) -> Built<'a> {
            Ok(cx.opaque(Opaque::ResourceCheck(cx.arena().alloc(Question { $field, ..*question }))))
        }
    )*};
}

narrowings!(subresource, namespace, name, field_selector, label_selector);

/// `.check(verb)`.
pub fn check<'a>(cx: &Context<'a>, question: &Question<'a>, verb: &str) -> Built<'a> {
    // An expression that is already over its limit asks nothing: its result is discarded.
    let Some((authorize, admission)) = cx.inputs.authorizer.get().filter(|_| !cx.stopped()) else {
        return Err(Fault::NO_SUCH_OVERLOAD);
    };
    let check = access_check(question, verb, admission.user);
    let Authorization { allowed, reason, error }: Authorization = match authorize(&check) {
        Lookup::Found(authorization) => authorization,
        Lookup::Absent => Authorization::default(),
        Lookup::Failed(why) => Authorization { error: Some(why), ..Authorization::default() },
        Lookup::Pending => return Err(cx.wait_for(Need::Authorization(Box::new(check)))),
    };
    let keep = |text: String| -> &'a str { cx.arena().alloc_str(&text) };
    Ok(cx.opaque(Opaque::Decision(Answer { allowed, reason: keep(reason), error: error.map(keep) })))
}

fn access_check(question: &Question<'_>, verb: &str, user: &Value<'_>) -> AccessCheck {
    let texts = |list: &Value<'_>| list.items().iter().filter_map(Value::as_str).map(String::from).collect();
    let asked = AccessCheck {
        verb: verb.into(),
        path: question.path.map(String::from),
        group: question.group.into(),
        resource: question.resource.into(),
        subresource: question.subresource.into(),
        namespace: question.namespace.into(),
        name: question.name.into(),
        field_selector: question.field_selector.into(),
        label_selector: question.label_selector.into(),
        ..AccessCheck::default()
    };
    // The API server leaves `system:authenticated` out of such an account's groups.
    if let Some((namespace, name)) = question.service_account {
        let groups = vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}")];
        return AccessCheck { user: format!("system:serviceaccount:{namespace}:{name}"), groups, ..asked };
    }
    let extra: BTreeMap<_, _> = (user.at("extra").entries().iter())
        .filter_map(|(key, values)| Some((key.as_str()?.into(), texts(values))))
        .collect();
    AccessCheck {
        user: user.str_at("username").into(),
        uid: user.str_at("uid").into(),
        groups: texts(user.at("groups")),
        extra,
        ..asked
    }
}

/// `.allowed()`.
pub fn allowed<'a>(_: &Context<'a>, answer: &Answer<'a>) -> Test<'a> {
    Ok(answer.allowed)
}

/// `.reason()`.
pub fn reason<'a>(_: &Context<'a>, answer: &Answer<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(answer.reason)
}

/// `.errored()`.
pub fn errored<'a>(_: &Context<'a>, answer: &Answer<'a>) -> Test<'a> {
    Ok(answer.error.is_some())
}

/// `.error()`.
pub fn error<'a>(_: &Context<'a>, answer: &Answer<'a>) -> Result<&'a str, Fault<'a>> {
    Ok(answer.error.unwrap_or_default())
}

/// What `check` costs: so much that an expression can make two.
pub fn check_cost(_: &[&Value<'_>], _: &Value<'_>) -> u64 {
    350_000
}

/// What a selector costs: a list, a scan, and a list and a struct for each requirement that it could hold.
pub fn selector_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    let length: u64 = args.get(1).and_then(|selector| selector.size()).unwrap_or(1) as u64;
    10 + length.div_ceil(10) + length.div_ceil(2) * (10 + 40)
}

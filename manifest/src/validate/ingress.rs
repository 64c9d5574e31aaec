//! An Ingress: its hosts, paths and backends.

use serde_json::Value;

use super::Field;
use super::addresses::parse_ip;
use super::forms::{self, DNS_SUBDOMAIN, Form, PATH_SEGMENT};

const CLASS: &str = "kubernetes.io/ingress.class";

const WILDCARD_HOST: Form = Form {
    test: |host| host.len() <= 253 && host.strip_prefix("*.").is_some_and(DNS_SUBDOMAIN.test),
    advice: "a wildcard is '*.' before a DNS name in lower case, such as *.example.com",
};

const ABSOLUTE_PATH: Form = Form { test: |path| path.starts_with('/'), advice: "start the path with '/'" };

const CLEAN_PATH: Form = Form {
    test: |path| {
        !["//", "%2f", "%2F"].iter().any(|sequence| path.contains(sequence))
            && !path.split('/').skip(1).any(|segment| matches!(segment, "." | ".."))
    },
    advice: "an Exact or Prefix path holds no '//' or '%2F', and no segment '.' or '..'",
};

pub(super) fn check(ingress: &Field<'_>, old: Option<&Value>) {
    let spec = ingress.get("spec");
    match spec.given("defaultBackend") {
        Some(default) => backend(&default),
        None if spec.get("rules").is_empty() => spec.invalid("give `rules` or a `defaultBackend`"),
        None => {}
    }
    spec.each("rules", rule);
    spec.each("tls", |tls| tls.each("hosts", host));

    let class = spec.get("ingressClassName");
    class.form(DNS_SUBDOMAIN);
    let annotation = &ingress.value["metadata"]["annotations"][CLASS];
    if old.is_none() && class.is_set() && annotation.is_string() && annotation != class.value {
        let annotations = ingress.get("annotations");
        annotations
            .get(CLASS)
            .with(annotation)
            .invalid("it differs from `spec.ingressClassName`: remove the annotation");
    }
}

fn host(host: &Field<'_>) {
    host.form(if host.text().contains('*') { WILDCARD_HOST } else { DNS_SUBDOMAIN });
}

fn rule(rule: &Field<'_>) {
    match rule.given("host") {
        Some(name) if parse_ip(name.text()).is_some() => {
            name.invalid("must be a DNS name, not an IP address: leave `host` out to match every request");
        }
        Some(name) => host(&name),
        None => {}
    }
    if let Some(http) = rule.given("http") {
        http.get("paths").require("give at least one path");
        http.each("paths", http_path);
    }
}

fn http_path(entry: &Field<'_>) {
    let (path, path_type) = (entry.get("path"), entry.get("pathType"));
    match path_type.value.as_str() {
        None => return path_type.required("give one of Exact, ImplementationSpecific, Prefix"),
        Some("Exact" | "Prefix") => {
            path.text_form(path.text(), ABSOLUTE_PATH);
            path.form(CLEAN_PATH);
        }
        Some("ImplementationSpecific") => path.form(ABSOLUTE_PATH),
        Some(_) => path_type.unsupported(&["Exact", "ImplementationSpecific", "Prefix"]),
    }
    backend(&entry.get("backend"));
}

fn backend(backend: &Field<'_>) {
    match (backend.given("service"), backend.given("resource")) {
        (Some(_), Some(_)) => backend.invalid("give either `service` or `resource`, not both"),
        (None, None) => backend.invalid("give a `service` with a `name` and a `port`, or a `resource`"),
        (None, Some(resource)) => {
            resource.get("apiGroup").form(DNS_SUBDOMAIN);
            resource.get("kind").require_form(PATH_SEGMENT);
            resource.get("name").require_form(PATH_SEGMENT);
        }
        (Some(service), None) => {
            service.get("name").require_form(forms::service_name(&service));
            match (service.given("port.name"), service.given("port.number")) {
                (Some(_), Some(_)) => {
                    backend.invalid("give the Service's port either a `name` or a `number`, not both")
                }
                (None, None) => backend.required("give `service.port.number` or `service.port.name`"),
                (Some(port), None) | (None, Some(port)) => port.port(),
            }
        }
    }
}

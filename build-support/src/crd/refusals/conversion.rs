//! A CRD's `spec.conversion`: the webhook that converts between its versions.

use std::collections::BTreeSet;

use celadmit::__private::library::url;
use celadmit::__private::{Context, is_dns_subdomain};
use celadmit::Scratch;
use serde_json::Value;

use super::findings::{Findings, items, text};
use super::names::check_label;
use crate::diagnostic::Site;

pub(super) fn check(conversion: &Value, site: &Site, findings: &mut Findings<'_>) {
    let (webhook, webhook_site) = (&conversion["webhook"], site.child("webhook"));
    let reviews = &webhook["conversionReviewVersions"];
    if conversion.is_object() && conversion["strategy"].is_null() {
        findings.refuse(&site.child("strategy"), "is required", "set it to `None` or `Webhook`");
    } else if conversion["strategy"] != "Webhook" {
        if !webhook["clientConfig"].is_null() || !reviews[0].is_null() {
            findings.refuse(&webhook_site, "needs `strategy: Webhook`", "set that strategy, or remove the webhook");
        }
    } else if webhook.is_null() {
        let help = "give it a `clientConfig` and `conversionReviewVersions: [v1]`";
        findings.warn(&webhook_site, "is required where the strategy is `Webhook`", help);
    } else {
        check_client(&webhook["clientConfig"], &webhook_site.child("clientConfig"), findings);
        check_reviews(reviews, &webhook_site.child("conversionReviewVersions"), findings);
    }
}

fn check_client(client: &Value, site: &Site, findings: &mut Findings<'_>) {
    if client["url"].is_null() == client["service"].is_null() {
        findings.refuse(site, "needs either `url` or `service`", "give one of them, and not both");
    } else if let Some(written) = client["url"].as_str() {
        let has_part_after = |mark| written.split_once(mark).is_some_and(|(_, rest)| !matches!(rest, "" | "#"));
        let is_plain =
            |(scheme, authority): (&str, &str)| scheme.eq_ignore_ascii_case("https") && !authority.contains('@');
        if !parse_url(written).is_some_and(is_plain) || has_part_after('?') || has_part_after('#') {
            let help = "use the form `https://host[:port][/path]`, with no user, query or fragment";
            findings.refuse(&site.child("url"), "is no URL that a webhook can have", help);
        }
    } else if client["service"].is_object() {
        check_service(&client["service"], &site.child("service"), findings);
    }
}

/// The scheme and the authority of a URL that has both.
pub(super) fn parse_url(written: &str) -> Option<(&str, &str)> {
    let scratch = Scratch::new();
    let (scheme, rest) = written.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let is_url = url::is_url(&Context::detached(&scratch), written.split('#').next()?).unwrap_or(false);
    (is_url && !authority.is_empty() && !scheme.contains('/')).then_some((scheme, authority))
}

fn check_service(service: &Value, site: &Site, findings: &mut Findings<'_>) {
    for key in ["name", "namespace"].into_iter().filter(|key| text(&service[key]) == Some("")) {
        findings.refuse(&site.child(key), "is required", &format!("give the {key} of the webhook's Service"));
    }
    if service["port"].as_i64().is_some_and(|port| !(1..=65535).contains(&port)) {
        findings.refuse(&site.child("port"), "must be from 1 to 65535", "leave it out to use 443");
    }
    let path = service["path"].as_str().unwrap_or_default();
    let has_valid_steps = |steps: &str| steps.strip_suffix('/').unwrap_or(steps).split('/').all(is_dns_subdomain);
    if !matches!(path, "" | "/") && !path.strip_prefix('/').is_some_and(has_valid_steps) {
        let help = "start with `/`, and use lower-case letters, digits, `-` and `.` between slashes";
        findings.refuse(&site.child("path"), &format!("cannot be `{path}`"), help);
    }
}

fn check_reviews(reviews: &Value, site: &Site, findings: &mut Findings<'_>) {
    let mut seen = BTreeSet::new();
    for (version, site) in items(reviews, site) {
        check_label(version, &site, findings);
        if !seen.insert(version.as_str()) {
            findings.refuse(&site, "is listed twice", "remove one");
        }
    }
    if !seen.contains(&Some("v1")) && !seen.contains(&Some("v1beta1")) {
        findings.refuse(site, "must list `v1` or `v1beta1`", "these are versions of ConversionReview, not of the CRD");
    }
}

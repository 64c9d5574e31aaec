//! Finds the name that a misspelt one was meant to be.

/// "did you mean `x`?" for the closest of `candidates`, if at most a third of `written` differs from it, case aside.
pub(crate) fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let (lower, limit) = (written.to_lowercase(), written.len() / 3);
    let length = written.chars().count();
    let (distance, closest) = (candidates.into_iter())
        .filter(|name| name.chars().count().abs_diff(length) <= limit)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .min()?;
    (distance <= limit).then(|| format!("did you mean `{closest}`?"))
}

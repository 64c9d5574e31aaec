//! Finds the name that a misspelt one was meant to be.

/// "did you mean `x`?" for the closest of `candidates`, if one is close.
pub(crate) fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = written.to_lowercase();
    let (distance, closest) =
        candidates.into_iter().map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name)).min()?;
    (distance <= written.len() / 3).then(|| format!("did you mean `{closest}`?"))
}

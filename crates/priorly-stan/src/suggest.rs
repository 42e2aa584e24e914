//! "Did you mean …?"

/// Suggests the candidate that `name` is most likely a slip for, if any is near enough.
pub fn suggest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let distance =
        |candidate: &S| strsim::osa_distance(&name.to_lowercase(), &candidate.as_ref().to_lowercase());
    let (distance, nearest) = candidates
        .into_iter()
        .map(|candidate| (distance(&candidate), candidate))
        .min_by_key(|pair| pair.0)?;
    (distance <= (name.len() + 1) / 3).then(|| format!("did you mean `{}`?", nearest.as_ref()))
}

//! Near misses, for "did you mean".

/// Edit distance is quadratic, and nobody mistypes a name this long.
const LONGEST_NAME: usize = 200;

/// The candidate that `given` is most likely a slip for: other case or separators, or at most
/// two edits (one, for a short name).
pub fn closest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('-', "_");
    let wanted = plain(given);
    let allowed = match wanted.chars().count() {
        0..=2 => 0,
        3..=5 => 1,
        6..=LONGEST_NAME => 2,
        _ => return None,
    };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != given && candidate.len().abs_diff(given.len()) <= 8)
        .map(|candidate| (strsim::osa_distance(&wanted, &plain(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The question that offers a near miss.
pub fn did_you_mean(name: impl std::fmt::Display) -> String {
    format!("did you mean `{name}`?")
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn offers_slips_but_not_other_words() {
        let keys = ["route", "review", "on_complete"];
        assert_eq!(closest("rout", keys), Some("route"));
        assert_eq!(closest("On-Compelte", keys), Some("on_complete"));
        assert_eq!(closest("root", keys), None);
        assert_eq!(closest("route", keys), None);
    }
}

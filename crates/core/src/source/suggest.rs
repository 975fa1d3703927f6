//! Near misses, for "did you mean".

/// Edit distance is quadratic, and nobody mistypes a name this long.
const LONGEST_NAME: usize = 200;

/// The candidate that `given` is most likely a slip for: other case or separators, or at most
/// two edits (one, for a short name).
pub fn closest<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('-', "_");
    let wanted = plain(given);
    let length = wanted.chars().count();
    let allowed = match length {
        0..=2 => 0,
        3..=5 => 1,
        6..=LONGEST_NAME => 2,
        _ => return None,
    };
    // An edit adds one letter at most and drops one at most, which rules most names out cheaply.
    let used = letters(given);
    let may_be_near = |other: u32| {
        (other & !used).count_ones().max((used & !other).count_ones()) as usize <= allowed
    };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != given && candidate.len().abs_diff(given.len()) <= 8)
        .filter(|candidate| may_be_near(letters(candidate)))
        .map(|candidate| (plain(candidate), candidate))
        .filter(|(other, _)| other.chars().count().abs_diff(length) <= allowed)
        .map(|(other, candidate)| (edit_distance(&wanted, &other), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The letters from a to z that a name has, a bit for each.
fn letters(name: &str) -> u32 {
    let letters = name.bytes().filter(u8::is_ascii_alphabetic);
    letters.fold(0, |bits, letter| bits | 1 << (letter.to_ascii_lowercase() - b'a'))
}

/// A shared start, such as a folder, adds nothing to the distance but the time that it takes.
fn edit_distance(a: &str, b: &str) -> usize {
    let shared =
        a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    strsim::osa_distance(&a[shared..], &b[shared..])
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
        assert_eq!(closest("rabiew", keys), Some("review"));
        assert_eq!(closest("root", keys), None);
        assert_eq!(closest("route", keys), None);
    }
}

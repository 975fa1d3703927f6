//! `urlize`, which turns addresses in text into HTML links.

use std::collections::BTreeSet;

use minijinja::Value;

use crate::arguments::Arguments;
use crate::error::{Result, invalid};
use crate::limits::{self, Buffer};
use crate::python::{is_decimal, is_space, is_word};
use crate::value::{access, iterate, print};

pub(super) fn urlize(value: &Value, arguments: Arguments) -> Result<Value> {
    let [longest, nofollow, target, rel, schemes] =
        arguments.bind(["trim_url_limit", "nofollow", "target", "rel", "extra_schemes"])?;
    let rel = if rel.flag_or(false)? { rel.text()? } else { "" };
    limits::charge_steps(rel.len())?;
    let mut relations: BTreeSet<&str> =
        rel.split(is_space).filter(|word| !word.is_empty()).collect();
    relations.insert("noopener");
    relations.extend(nofollow.flag_or(false)?.then_some("nofollow"));
    let relations = print::escape_html(&Vec::from_iter(relations).join(" "))?;
    let mut attributes = format!(" rel=\"{relations}\"");
    if target.flag_or(false)? {
        attributes += &format!(" target=\"{}\"", print::escaped(target.required()?)?);
    }
    let schemes = schemes.optional().map(iterate::collect).transpose()?.unwrap_or_default();
    let schemes = schemes.iter().map(|scheme| scheme.as_str().filter(|scheme| is_scheme(scheme)));
    let schemes = schemes
        .collect::<Option<_>>()
        .ok_or_else(|| invalid("each extra scheme must look like `tel:` or `ftp://`"))?;
    let linker = Linker { attributes, longest: longest.optional_int()?, schemes };

    let text = print::escaped(value)?;
    limits::charge_parse(2 * text.len())?;
    let mut out = Buffer::default();
    for chunk in text.split_inclusive(is_space) {
        limits::charge_steps(4 + linker.schemes.len())?;
        let word = chunk.trim_end_matches(is_space);
        let (start, end) = without_punctuation(word);
        out.push(&chunk[..start])?;
        linker.write(&word[start..end], &mut out)?;
        out.push(&chunk[end..])?;
    }
    Ok(out.into())
}

struct Linker<'a> {
    attributes: String,
    longest: Option<i64>,
    schemes: Vec<&'a str>,
}

impl Linker<'_> {
    fn write(&self, word: &str, out: &mut Buffer) -> Result<()> {
        let mut link = |prefix, attributes, label: &str| {
            ["<a href=\"", prefix, word, "\"", attributes, ">", label, "</a>"]
                .into_iter()
                .try_for_each(|part| out.push(part))
        };
        if is_web_address(word) {
            let has_scheme = word.starts_with("https://") || word.starts_with("http://");
            link(if has_scheme { "" } else { "https://" }, &self.attributes, &self.shortened(word))
        } else if let Some(address) = word.strip_prefix("mailto:").filter(|rest| is_email(rest)) {
            link("", "", address)
        } else if is_email(word)
            && !word.starts_with("www.")
            && !word.starts_with('@')
            && !word.contains(':')
        {
            link("mailto:", "", word)
        } else if self
            .schemes
            .iter()
            .any(|scheme| word.len() > scheme.len() && word.starts_with(scheme))
        {
            link("", &self.attributes, word)
        } else {
            out.push(word)
        }
    }

    fn shortened(&self, address: &str) -> String {
        let length = address.chars().count() as i64;
        match self.longest.filter(|&longest| length > longest) {
            Some(longest) => {
                let kept = if longest < 0 { (length + longest).max(0) } else { longest };
                format!("{}...", access::chars(address, 0, kept as usize))
            }
            None => address.to_owned(),
        }
    }
}

/// Where a word starts and ends without the brackets and stops around it. A closing bracket stays
/// if the word holds its partner.
fn without_punctuation(word: &str) -> (usize, usize) {
    let mut core = word;
    while let Some(rest) = core.strip_prefix(['(', '<']).or_else(|| core.strip_prefix("&lt;")) {
        core = rest;
    }
    let start = word.len() - core.len();
    while let Some(rest) =
        core.strip_suffix([')', '>', '.', ',']).or_else(|| core.strip_suffix("&gt;"))
    {
        core = rest;
    }
    let mut end = start + core.len();
    for (opener, closer) in [("(", ")"), ("<", ">"), ("&lt;", "&gt;")] {
        let opened = word[start..end].matches(opener).count();
        if opened > word[start..end].matches(closer).count() {
            let last = word[end..].match_indices(closer).take(opened).last();
            end += last.map_or(0, |(at, _)| at + closer.len());
        }
    }
    (start, end)
}

/// Whether `text` has a number of characters in `lengths`, all of which pass `test`.
fn consists(
    text: &str,
    lengths: impl std::ops::RangeBounds<usize>,
    test: fn(char) -> bool,
) -> bool {
    text.chars().all(test) && lengths.contains(&text.chars().count())
}

fn is_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(name, slashes)| {
        consists(name, 2.., |c| is_word(c) || ".+-".contains(c))
            && matches!(slashes, "" | "/" | "//")
    })
}

fn is_email(word: &str) -> bool {
    let Some((user, domain)) = word.rsplit_once('@') else { return false };
    !user.is_empty()
        && domain.starts_with(is_word)
        && consists(domain, .., |c| is_word(c) || c == '.' || c == '-')
        && domain.rsplit_once('.').is_some_and(|(_, last)| consists(last, 1.., is_word))
}

fn is_web_address(word: &str) -> bool {
    // Matching without regard to case, Python takes these four for ASCII letters.
    let fold = |c: char| match c {
        'İ' | 'ı' => 'i',
        'ſ' => 's',
        '\u{212a}' => 'k',
        _ => c.to_ascii_lowercase(),
    };
    let word: String = word.chars().map(fold).collect();
    let after_scheme = word.strip_prefix("https://").or_else(|| word.strip_prefix("http://"));
    let authority = after_scheme.unwrap_or(&word).split(['/', '?', '#']).next().unwrap_or_default();
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if consists(port, 1..=5, is_decimal) => host,
        _ => authority,
    };
    match (after_scheme, host.strip_prefix("www.")) {
        (Some(_), _) => is_domain(host) || is_ipv4(host) || is_ipv6(host),
        (None, Some(rest)) if is_domain(rest) => true,
        (None, _) => host.rsplit_once('.').is_some_and(|(labels, last)| {
            matches!(last, "com" | "edu" | "gov" | "info" | "int" | "mil" | "net" | "org")
                && labels.split('.').all(|label| consists(label, 2..=63, is_label_character))
        }),
    }
}

fn is_label_character(c: char) -> bool {
    is_word(c) || c == '%' || c == '-'
}

fn is_domain(host: &str) -> bool {
    let mut labels = host.rsplit('.');
    let last = labels.next().unwrap_or_default();
    let is_encoded = |rest| consists(rest, 2..=59, |c| is_word(c) || c == '%');
    (consists(last, 2..=63, |c| c.is_ascii_lowercase())
        || last.strip_prefix("xn--").is_some_and(is_encoded))
        && labels.all(|label| consists(label, 1.., is_label_character))
}

fn is_ipv4(host: &str) -> bool {
    host.split('.').count() == 4 && host.split('.').all(|part| consists(part, 1..=3, is_decimal))
}

/// As loose as Jinja2: two groups with their colons, then up to six whose colons are optional.
fn is_ipv6(host: &str) -> bool {
    let Some(inside) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return false;
    };
    let is_digit: fn(char) -> bool = |c| is_decimal(c) || c.is_ascii_hexdigit();
    let [first, second, rest] = inside.splitn(3, ':').collect::<Vec<_>>()[..] else { return false };
    let groups = rest.split_terminator(':').map(|part| part.chars().count().div_ceil(4).max(1));
    [first, second].iter().all(|group| consists(group, ..=4, is_digit))
        && rest.chars().all(|c| c == ':' || is_digit(c))
        && groups.sum::<usize>() <= 6
}

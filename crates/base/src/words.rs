//! Phrases that messages and sentences share.

/// "1 lane", "3 lanes".
pub fn count(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(n), if n == 1 { "" } else { "s" })
}

/// 1,048,576.
pub fn grouped(n: u64) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", grouped(n / 1000), n % 1000) }
}

/// "a", "a and b", "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// "`a`, `b` and `c`".
pub fn code_list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    list(&items.into_iter().map(|item| format!("`{item}`")).collect::<Vec<_>>())
}

/// Ascending numbers, shortly: "0 and 1", "0–7", "0, 2, … 14", "1, 4–6 and 9".
pub fn numbers(sorted: &[u32]) -> String {
    const MOST_RUNS: usize = 5;
    if let [first, second, _, .., _, last] = *sorted
        && second - first > 1
        && sorted.windows(2).all(|pair| pair[1] - pair[0] == second - first)
    {
        return format!("{first}, {second}, … {last}");
    }
    let runs: Vec<&[u32]> = sorted.chunk_by(|a, b| a + 1 == *b).collect();
    let mut items = vec![];
    for run in runs.iter().take(MOST_RUNS) {
        match run {
            [first, _, .., last] => items.push(format!("{first}–{last}")),
            _ => items.extend(run.iter().map(u32::to_string)),
        }
    }
    if runs.len() > MOST_RUNS {
        items
            .push(format!("{} more", runs[MOST_RUNS..].iter().map(|run| run.len()).sum::<usize>()));
    }
    list(&items)
}

/// "lane 3", "lanes 0–7".
pub fn lanes(sorted: &[u32]) -> String {
    format!("{} {}", if sorted.len() == 1 { "lane" } else { "lanes" }, numbers(sorted))
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &str| {
        strsim::damerau_levenshtein(&word.to_lowercase(), &candidate.to_lowercase())
    };
    let candidates = candidates.into_iter().filter(|&candidate| candidate != word);
    candidates
        .min_by_key(|candidate| distance(candidate))
        .filter(|best| distance(best) <= (word.len() / 3).min(3))
}

/// Displays as " Did you mean `x`?", or as nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suggestion(pub Option<String>);

impl std::fmt::Display for Suggestion {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Some(best) => write!(out, " Did you mean `{best}`?"),
            None => Ok(()),
        }
    }
}

pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Suggestion {
    Suggestion(nearest(word, candidates).map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_abbreviated() {
        assert_eq!(numbers(&[0, 1]), "0 and 1");
        assert_eq!(numbers(&[0, 1, 2, 3]), "0–3");
        assert_eq!(numbers(&[0, 2, 4, 6, 8]), "0, 2, … 8");
        assert_eq!(numbers(&[1, 4, 5, 6, 9]), "1, 4–6 and 9");
        assert_eq!(numbers(&[0, 2, 5, 9, 14, 20, 21]), "0, 2, 5, 9, 14 and 2 more");
    }
}

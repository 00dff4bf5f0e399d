//! What the name of a column or an array suggests that it holds.
//!
//! Ignoring one that was meant as part of the problem would certify the answer to another problem.

use rmdp_core::sets::Family;

use crate::table::key;

/// Something that would change the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Bound,
    Radius,
    Count,
    Duration,
    Rate,
    Discount,
    Ending,
    Start,
    Step,
}

/// The words that suggest each meaning. The first meaning that fits is taken.
const WORDS: [(Meaning, &str); 9] = [
    (Meaning::Bound, "lower upper lb ub bound bounds ci lcl ucl lci uci lwr upr"),
    (Meaning::Radius, "radius radii eps epsilon budget ambiguity uncertainty"),
    (
        Meaning::Count,
        "count counts n nobs freq frequency frequencies weight weights wt visits samples occurrences",
    ),
    (
        Meaning::Duration,
        "duration durations sojourn dwell elapsed dt tau delay deltat deltatime timedelta holdingtime \
         sojourntime waitingtime servicetime transitiontime",
    ),
    (Meaning::Rate, "rate rates intensity hazard lambda"),
    (Meaning::Discount, "discount discounts discounting discountfactor gamma beta"),
    (
        Meaning::Ending,
        "terminated terminate terminates termination terminations terminal terminals done dones absorbing \
         absorbed end ends ended ending final finished stop truncated timeout timeouts salvage",
    ),
    (Meaning::Start, "initial init start starts"),
    (
        Meaning::Step,
        "step steps timestep timesteps time times t period periods stage epoch horizon cycle age year years \
         quarter month months week weeks day days hour hours minutes seconds",
    ),
];

/// The two ends of a range, in words that mean little alone.
const ENDS: [[&str; 2]; 5] =
    [["low", "high"], ["lo", "hi"], ["lb", "ub"], ["min", "max"], ["minimum", "maximum"]];

/// A word this long is hardly a typo away from another word.
const DISTINCT_LENGTH: usize = 8;

impl Meaning {
    /// What `name` suggests, if anything, beside the `others` of its file.
    pub fn of<'a>(name: &str, others: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (words, key) = (words(name), key(name));
        if words.last().is_some_and(|last| is_among(last, "name label note notes comment description stamp"))
        {
            return None;
        }
        if is_bound(&key, &others.map(crate::table::key).collect::<Vec<_>>()) {
            return Some(Self::Bound);
        }
        if is_radius(&key) {
            return Some(Self::Radius);
        }
        let matches = |known: &str| {
            let misspelt = known.len() >= DISTINCT_LENGTH && strsim::osa_distance(&key, known) <= 1;
            key == known || misspelt || words.iter().any(|word| word == known)
        };
        WORDS.into_iter().find(|(_, known)| known.split_whitespace().any(matches)).map(|(meaning, _)| meaning)
    }

    /// What such a column looks like.
    pub fn description(self) -> &'static str {
        match self {
            Self::Bound | Self::Radius => "part of a set",
            Self::Count => "a count or a weight",
            Self::Duration => "a duration",
            Self::Rate => "a rate",
            Self::Discount => "a discount",
            Self::Ending => "the end of an episode",
            Self::Start => "a start",
            Self::Step => "a step or a time",
        }
    }
}

/// The lower-case words of `name`, which punctuation, digits or a capital set apart.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (after_lower_case && letter.is_uppercase()) {
            words.push(String::new());
        }
        after_lower_case = letter.is_lowercase();
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether `word` is one of the words of `list`.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn is_bound(key: &str, others: &[String]) -> bool {
    let is_end = |[own, opposite]: [&str; 2]| match key.strip_prefix(own).or(key.strip_suffix(own)) {
        Some("p" | "prob" | "probability" | "ci") => true,
        Some(_) => others.contains(&key.replace(own, opposite)),
        None => false,
    };
    let resembles = |bound: &str| {
        key.starts_with(bound)
            || key.ends_with(bound) && key.starts_with(['p', 'c'])
            || key.starts_with(&bound[..1]) && strsim::osa_distance(key, bound) <= 1
    };
    ENDS.into_iter().any(|[low, high]| is_end([low, high]) || is_end([high, low]))
        || ["lower", "upper"].into_iter().any(resembles)
}

fn is_radius(key: &str) -> bool {
    let of_set = |set: &str| {
        matches!(key.strip_prefix(set), Some("" | "r" | "rad" | "budget" | "eps" | "epsilon"))
            || strsim::osa_distance(key, &format!("{set}radius")) <= 2
    };
    key.contains("radius") || Family::ALL.map(Family::name).into_iter().chain(["l1"]).any(of_set)
}

//! The short texts of options: built-in models, sets and slacks.

#![no_main]

use rmdp::SetOptions;
use rmdp::policy_conditioned::parse_slack;
use rmdp_envs::Builtin;

/// A model of any size that fits the machine is legal, so only those with small counts are built.
fn is_small(text: &str) -> bool {
    text.split(|letter: char| !letter.is_ascii_digit())
        .all(|digits| digits.parse().is_ok_and(|n: u8| n < 40) || digits.is_empty())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = parse_slack(text);
    let _ = SetOptions { choice: text.parse().ok(), ..SetOptions::default() }.check();
    if let Ok(builtin) = text.parse::<Builtin>()
        && is_small(text)
        && !matches!(builtin, Builtin::Perishable(shop) if shop.state_count().is_ok_and(|count| count > 2000))
    {
        let _ = (builtin.model(0), builtin.featured());
    }
});

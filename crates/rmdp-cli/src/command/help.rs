//! The parts of `--help` that follow the options.

use rmdp_envs::Builtin;

pub const OVERVIEW: &str = "\
Examples:
  rmdp solve frozenlake --discount 0.95 --set kl:0.1 --out policy.csv
  rmdp evaluate frozenlake --policy policy.csv --discount 0.95 --set kl:0.3
  rmdp convert inventory inventory.csv

Exit status:
  0 done, 1 bad input, 2 bad usage, 3 stopped early (the best result and its bound are printed)";

pub const SETS: &str = "\
The distributions q that nature may put in place of each nominal row p

  contamination:R  (1 - R) p + R m, for any distribution m
  tv:R             total variation at most R; l1:B is tv:B/2
  chi2:R           chi-square divergence at most R
  kl:R             Kullback-Leibler divergence at most R
  wasserstein:R    Wasserstein distance at most R
  linf:R           each probability within R of p
  cvar:A           q at most p / A, for A in (0, 1]
  interval         between the file's 'lower' and 'upper' columns
  nominal          p alone

The default is the set that the file carries, or else nominal.";

/// The long help of the MODEL argument.
pub fn model() -> String {
    let width = Builtin::EXAMPLES.iter().map(|(name, _)| name.len()).fold(0, usize::max);
    let builtins: String =
        Builtin::EXAMPLES.iter().map(|(name, about)| format!("\n  {name:width$}  {about}")).collect();
    format!(
        "A file, - for standard input, or a built-in model\n\n\
         A CSV file has the columns state, action, next_state, probability, and cost or reward. \
         Built-in models include:\n{builtins}"
    )
}

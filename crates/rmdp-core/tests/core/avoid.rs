//! What each set says of the outcomes that nature can rule out, against its own support function.

use rmdp_core::sets::*;

use crate::case::{Case, KINDS};

/// A set that has only a support function, as a user's may.
struct Plain(Box<dyn UncertaintySet>);

impl UncertaintySet for Plain {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        self.0.support(row, scratch, distribution)
    }

    fn prepare(&self, values: &[f64], repriced: usize) -> Prepared {
        self.0.prepare(values, repriced)
    }
}

/// Short rows, each with the listed outcomes to avoid.
fn cases() -> impl Iterator<Item = (Case, Vec<bool>)> {
    let rows = |kind| (1..6).flat_map(move |length| (0..60).map(move |seed| (kind, length, seed)));
    KINDS.into_iter().flat_map(rows).map(|(kind, length, seed)| {
        (
            Case::random(kind, length, seed),
            (0..length).map(|index| (seed & seed >> 1) >> index & 1 == 1).collect(),
        )
    })
}

/// The largest expectation of `outcomes` on the listed states, and of `elsewhere` on the others.
fn largest(case: &Case, outcomes: Vec<f64>, elsewhere: f64) -> f64 {
    Case { outcomes, values: vec![elsewhere; case.values.len()], ..case.clone() }.solve().value
}

#[test]
fn outcomes_can_be_avoided_just_if_their_least_probability_is_zero() {
    for (case, forbidden) in cases() {
        let (len, zeros) = (forbidden.len(), vec![0.0; case.values.len()]);
        let least = -largest(&case, forbidden.iter().map(|&out| -f64::from(out)).collect(), 0.0);
        for set in [case.set(), Box::new(Plain(case.set()))] {
            let (sweep, mut possible) = (Sweep::new(&*set, &zeros, len), vec![false; len]);
            let row = sweep.row(0, &case.targets, &case.nominal, &zeros[..len]);
            let avoids =
                set.avoid(&row, &Forbidden { listed: &forbidden, unlisted: &|_| false }, &mut possible);
            assert_eq!(avoids.is_some(), least < 1e-13, "{case:?}, {forbidden:?}");
            for index in (0..len).filter(|_| avoids.is_some()) {
                let outcome = |other: usize| if forbidden[other] { -1e6 } else { f64::from(other == index) };
                let most = largest(&case, (0..len).map(outcome).collect(), 0.0);
                assert_eq!(possible[index], most > 1e-8, "outcome {index} of {case:?}, {forbidden:?}");
            }
        }
    }
}

#[test]
fn the_best_on_a_face_is_the_limit_of_a_growing_penalty() {
    let mut answered = 0;
    for (case, forbidden) in cases() {
        let (row, mut reply) =
            (Row::new(&case.targets, &case.nominal, &case.outcomes), Distribution::default());
        if let Some(worst) =
            case.set().support_avoiding(&row, &forbidden, &mut Scratch::default(), &mut reply)
        {
            let penalized = case.outcomes.iter().zip(&forbidden).map(|(&z, &out)| if out { -1e6 } else { z });
            assert!((worst.value - largest(&case, penalized.collect(), 0.0)).abs() < 1e-7, "{case:?}");
            assert!(reply.listed.iter().zip(&forbidden).all(|(&q, &out)| !out || q == 0.0));
            answered += usize::from(forbidden.contains(&true));
        }
    }
    assert!(answered > 30);
}

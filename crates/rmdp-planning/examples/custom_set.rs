//! Defines an uncertainty set outside the library, and solves with it.

use rmdp_core::sets::{Distribution, Extent, Row, Scratch, Worst};
use rmdp_core::{ModelBuilder, Objective, UncertaintySet};
use rmdp_planning::{Criterion, Problem, Solver};

/// Nature draws the next state twice from the nominal row, and with probability `malice` keeps
/// the worse draw in place of the first.
///
/// The worse of two draws is at most `z` with probability `F(z)²`, where `F` is the nominal
/// distribution function of the outcomes.
pub struct SecondDraw {
    /// Between 0, the nominal row, and 1.
    pub malice: f64,
}

impl UncertaintySet for SecondDraw {
    fn support(
        &self,
        row: &Row<'_>,
        scratch: &mut Scratch,
        distribution: Option<&mut Distribution>,
    ) -> Worst {
        let Scratch { indices: rising, numbers: q, .. } = scratch;
        rising.clear();
        rising.extend(0..row.outcomes.len());
        rising.sort_unstable_by(|&a, &b| row.outcomes[a].total_cmp(&row.outcomes[b]));
        q.resize(rising.len(), 0.0);
        let mut below = 0.0;
        for &i in rising.iter() {
            let p = row.nominal[i];
            q[i] = (1.0 - self.malice) * p + self.malice * p * (2.0 * below + p);
            below += p;
        }
        if let Some(distribution) = distribution {
            distribution.assign(q.iter().copied());
        }
        Worst::exact(q.iter().zip(row.outcomes).map(|(q, z)| q * z).sum())
    }

    // Optional. Nature may always keep the first draw, which lets the solver skip actions.
    fn extent(&self) -> Extent {
        Extent::AroundNominal
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The shortcut costs 1 and fails half the time. The road costs 2.2 and always arrives.
    let mut builder = ModelBuilder::new(["away", "home"], ["shortcut", "road"], Objective::Minimize)?;
    builder.transition(0, 0, 0, 0.5, 1.0)?.transition(0, 0, 1, 0.5, 1.0)?.transition(0, 1, 1, 1.0, 2.2)?;
    let model = builder.build()?;

    for (malice, expected) in [(0.0, 1.0 / 0.55), (0.2, 1.0 / 0.505), (1.0, 2.2)] {
        let set = SecondDraw { malice };
        let solution =
            Solver::new().solve(&Problem::new(&model, &set, Criterion::Discounted { discount: 0.9 })?)?;
        let action = model.actions().get(solution.policy.action(0).ok_or("no action")?);
        println!("malice {malice}: take the {action}, at a worst-case cost of {:.4}", solution.values[0]);
        assert!((solution.values[0] - expected).abs() < 1e-7);
    }
    Ok(())
}

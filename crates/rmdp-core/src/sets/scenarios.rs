//! A few candidate distributions for each pair.

use super::{Distribution, Extent, Forbidden, Row, Scratch, SetError, Support, UncertaintySet, Worst};
use crate::model::SUM_TOLERANCE;
use crate::{Model, kernel};

/// The mixtures of finitely many candidate rows `q₁ … qₖ`, so that `σ(z) = maxᵢ qᵢ·z`.
///
/// Nature chooses for each pair on its own, and pairs may differ in their number of candidates.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenarios {
    probabilities: Vec<f64>,
    /// Where each pair's candidates start in `probabilities`.
    starts: Vec<usize>,
    row_starts: Vec<usize>,
    extent: Extent,
}

impl Scenarios {
    /// `counts[i]` candidates for pair `i` of `model`. `probabilities` holds them pair after pair,
    /// each with one entry for every successor that the pair lists.
    ///
    /// A candidate is rescaled if it sums to within [`SUM_TOLERANCE`] of 1.
    ///
    /// # Errors
    /// If the lengths do not fit the model, a pair has no candidate, or one is not a distribution.
    pub fn new(model: &Model, counts: &[usize], mut probabilities: Vec<f64>) -> Result<Self, SetError> {
        if counts.len() != model.pair_count() {
            let (given, needed) = (counts.len(), model.pair_count());
            return Err(SetError::Length { what: "counts of scenarios", given, needed });
        }
        let mut starts = vec![0_usize];
        for (pair, &count) in counts.iter().enumerate() {
            if count == 0 {
                return Err(SetError::NoScenario { place: model.place(pair) });
            }
            starts.push(starts[pair].saturating_add(count.saturating_mul(model.transitions(pair).len())));
        }
        let (given, needed) = (probabilities.len(), starts[counts.len()]);
        if given != needed {
            return Err(SetError::Length { what: "probabilities", given, needed });
        }
        let mut around = true;
        for (pair, &count) in counts.iter().enumerate() {
            let nominal = model.probabilities(pair);
            let candidates = &mut probabilities[starts[pair]..starts[pair + 1]];
            for (scenario, candidate) in candidates.chunks_exact_mut(nominal.len()).enumerate() {
                if !rescale(candidate) {
                    return Err(SetError::Scenario { place: model.place(pair), scenario });
                }
            }
            let rounding = (count + nominal.len()) as f64 * f64::EPSILON;
            around &= nominal.iter().enumerate().all(|(i, &p)| {
                let total: f64 = candidates[i..].iter().step_by(nominal.len()).sum();
                (total / count as f64 - p).abs() <= rounding * p
            });
        }
        let extent = if around { Extent::AroundNominal } else { Extent::Unknown };
        Ok(Self { probabilities, starts, row_starts: model.parts().row_starts.clone(), extent })
    }

    /// The candidates of `pair`, each over the successors that the pair lists.
    #[inline]
    pub fn candidates(&self, pair: usize) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        let width = self.row_starts[pair + 1] - self.row_starts[pair];
        self.probabilities[self.starts[pair]..self.starts[pair + 1]].chunks_exact(width)
    }

    /// The most candidates of any pair.
    pub fn most(&self) -> usize {
        (0..self.starts.len() - 1).map(|pair| self.candidates(pair).len()).max().unwrap_or(0)
    }

    /// Every pair's candidates, as [`new`](Self::new) takes them.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }
}

/// Makes `candidate` sum to 1. False if it is not nearly a distribution.
fn rescale(candidate: &mut [f64]) -> bool {
    let sum: f64 = candidate.iter().sum();
    let rounding = candidate.len() as f64 * f64::EPSILON;
    let valid = candidate.iter().all(|&q| q >= 0.0) && (sum - 1.0).abs() <= SUM_TOLERANCE + rounding;
    // Leaving a rescaled candidate alone lets a saved set load with the same bits.
    if valid && (sum - 1.0).abs() > rounding / 2.0 {
        candidate.iter_mut().for_each(|q| *q /= sum);
    }
    valid
}

impl UncertaintySet for Scenarios {
    fn support(&self, row: &Row<'_>, _: &mut Scratch, distribution: Option<&mut Distribution>) -> Worst {
        let values = self.candidates(row.pair).map(|q| (kernel::dot(q, row.outcomes), q));
        let (value, worst) = values.max_by(|a, b| a.0.total_cmp(&b.0)).expect("every pair has a candidate");
        if let Some(distribution) = distribution {
            distribution.assign(worst.iter().copied());
        }
        Worst::exact(value)
    }

    fn check(&self, model: &Model) -> Result<(), SetError> {
        if self.row_starts == model.parts().row_starts { Ok(()) } else { Err(SetError::OtherModel) }
    }

    fn avoid(&self, row: &Row<'_>, forbidden: &Forbidden<'_>, possible: &mut [bool]) -> Option<Support> {
        possible.fill(false);
        for candidate in self.candidates(row.pair).filter(|candidate| forbidden.split(candidate).1 == 0.0) {
            possible.iter_mut().zip(candidate).for_each(|(possible, &q)| *possible |= q > 0.0);
        }
        possible.contains(&true).then_some(Support::Listed)
    }

    fn allowed_support(&self) -> Support {
        Support::Listed
    }

    fn extent(&self) -> Extent {
        self.extent
    }
}

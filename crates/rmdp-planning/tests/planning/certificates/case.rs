//! Small random problems, ordinary or extreme.

use rand::seq::IndexedRandom;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::sets::*;
use rmdp_core::{Model, ModelBuilder, Objective, UncertaintySet};
use rmdp_planning::{Criterion, Nature};

use super::oracle::{Oracle, Polytope};
use crate::support::NATURES;

pub struct Case {
    pub model: Model,
    pub criterion: Criterion,
    pub nature: Nature,
    pub set: Box<dyn UncertaintySet>,
    /// A polytope within the set and one around it, or one alone that is the set.
    pub polytopes: Vec<Polytope>,
    /// The least positive nominal probability.
    pub rarest: f64,
    name: String,
}

struct Draw {
    rng: ChaCha8Rng,
    extreme: bool,
}

impl Case {
    pub fn new(seed: u64, extreme: bool) -> Self {
        let mut draw = Draw { rng: ChaCha8Rng::seed_from_u64(seed), extreme };
        let states = draw.rng.random_range(1..=if extreme { 3 } else { 5 });
        let objective = draw.pick(&[Objective::Minimize, Objective::Maximize]);
        let criterion = draw.criterion(states, objective);
        let model = draw.model(states, objective, &criterion);
        let (name, set, polytopes) = draw.set(&model, &criterion);
        let rarest = model.parts().probabilities.iter().copied().filter(|&p| p > 0.0).fold(1.0, f64::min);
        Self { nature: draw.pick(&NATURES), model, criterion, set, polytopes, rarest, name }
    }

    pub fn oracles(&self) -> Vec<Oracle<'_>> {
        // Radii and bounds go down to 10⁻²⁰.
        let rarity = 70 + -self.rarest.log2() as usize;
        let oracle = |set| Oracle::new(&self.model, set, &self.criterion, self.nature, rarity);
        self.polytopes.iter().map(oracle).collect()
    }

    pub fn describe(&self) -> String {
        let Self { model, criterion, nature, name, .. } = self;
        let row = |pair| format!("\n  {}: {:?}", model.place(pair), model.row(pair).collect::<Vec<_>>());
        let rows: String = (0..model.pair_count()).map(row).collect();
        format!(
            "{criterion:?}, {nature:?}, {:?}, {name}, {} states{rows}",
            model.objective(),
            model.state_count()
        )
    }
}

impl Draw {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn criterion(&mut self, states: usize, objective: Objective) -> Criterion {
        let discount = match self.extreme {
            true => self.pick(&[0.0, 1e-300, 0.9, 1.0 - 1e-12]),
            false => self.pick(&[0.3, 0.9, 0.99, 0.9999]),
        };
        let (target, horizon) = (vec![states - 1], self.rng.random_range(0..5));
        let reach = |horizon| Criterion::Reach { target: target.clone(), avoid: vec![], objective, horizon };
        match self.rng.random_range(0..10) {
            0..3 => Criterion::Discounted { discount },
            3 => Criterion::FiniteHorizon { horizon, discount: self.pick(&[discount, 1.0]) },
            4 | 5 => Criterion::AVERAGE,
            6 => reach(None),
            7 => reach(self.pick(&[None, Some(horizon)])),
            8 => Criterion::Until { target },
            _ => Criterion::Total,
        }
    }

    fn model(&mut self, states: usize, objective: Objective, criterion: &Criterion) -> Model {
        let mut builder = ModelBuilder::new(states, 3, objective).unwrap();
        let least = match criterion {
            Criterion::Until { .. } => 1,
            Criterion::Total => 0,
            _ => -3,
        };
        let scales = match self.extreme {
            true => self.pick(&[
                &[1e-300][..],
                &[1e300],
                &[1.0],
                &[1e-300, 1.0, 1e300],
                &[1.0, 1e17],
                &[1e-9, 1.0],
            ]),
            false => self.pick(&[&[1.0][..], &[0.37], &[1e-3, 1.0, 1e3]]),
        };
        let (tied, repriced) = (self.rng.random_bool(0.15), self.rng.random_bool(0.4));
        let rare = if self.extreme { self.pick(&[0.0, 1e-300, 1e-17, 1e-9]) } else { 0.0 };
        for state in 0..states {
            let terminal = state > 0 && self.rng.random_bool(0.2);
            for action in 0..if terminal { 0 } else { self.rng.random_range(1..=3) } {
                let mut payoff = None;
                let width = self.rng.random_range(1..=states);
                let mut left = 16;
                for (index, next) in sample(&mut self.rng, states, width).into_iter().enumerate() {
                    let share = if index + 1 == width { left } else { self.rng.random_range(0..=left) };
                    left -= share;
                    let p = if share == 0 || self.extreme && index + 1 < width && self.rng.random() {
                        left += share;
                        rare
                    } else {
                        f64::from(share) / 16.0
                    };
                    if payoff.is_none() || repriced {
                        let amount = f64::from(self.rng.random_range(least..5)) * self.pick(scales);
                        payoff = Some(if tied { scales[0] } else { amount });
                    }
                    // Without a discount, a row that just balances a radius must do so exactly.
                    let inexact =
                        matches!(criterion, Criterion::Discounted { .. } | Criterion::FiniteHorizon { .. });
                    let weight = if inexact && !tied { p * self.rng.random_range(0.5..2.0) } else { p };
                    builder.transition(state, action, next, weight, payoff.unwrap()).unwrap();
                }
            }
        }
        builder.normalize();
        builder.build().unwrap()
    }

    fn set(
        &mut self,
        model: &Model,
        criterion: &Criterion,
    ) -> (String, Box<dyn UncertaintySet>, Vec<Polytope>) {
        let kind = self.rng.random_range(0..if self.extreme { 11 } else { 7 });
        let radius: f64 = match self.extreme {
            true => self.pick(&[0.0, 1e-20, 0.0731, 0.3117, 40.0, 1e308]),
            false => self.pick(&[0.0, 0.0625, 0.0731, 0.125, 0.3117, 0.5]),
        };
        let support = self.pick(&[Support::Full, Support::Listed]);
        let around = |widest| match radius {
            0.0 => vec![Polytope::Cvar(1.0)],
            1e308 => vec![widest],
            _ => vec![Polytope::Cvar(1.0), widest],
        };
        // A quarter of the radius is affordable for each of three actions, or over a distance of two.
        let between_balls =
            || [radius / 4.0, radius].map(|radius| Polytope::TotalVariation(radius, support)).into();
        let (share, shares) = (radius.min(1.0), !criterion.is_stopping() && self.rng.random());
        let (set, polytopes): (Box<dyn UncertaintySet>, _) = match kind {
            0 | 1 => (
                Box::new(TotalVariation::new(radius).unwrap().with_support(support)),
                vec![Polytope::TotalVariation(radius, support)],
            ),
            2 | 3 => {
                let floor = if self.extreme { self.pick(&[0.0, 1e-20]) } else { 0.0 };
                let nominal = model.parts().probabilities.iter();
                let bounds = nominal.map(|&p| {
                    let [below, above] = [(); 2].map(|()| self.pick(&[1.0, 0.5, 0.25]) * (share + 0.0078125));
                    ((p - below).max(p.min(floor)), (p + above).min(1.0))
                });
                let (lower, upper) = bounds.unzip();
                let set = Interval::new(model, lower, upper).unwrap();
                (Box::new(set.clone()), vec![Polytope::Interval(set)])
            }
            4 => (
                Box::new(Contamination::new(share).unwrap().with_support(support)),
                vec![Polytope::Contamination(share, support)],
            ),
            5 => (Box::new(LInfinity::new(radius).unwrap()), vec![Polytope::LInfinity(radius)]),
            6 => {
                let level = (1.0 - radius).max(1e-308);
                (Box::new(Cvar::new(level).unwrap()), vec![Polytope::Cvar(level)])
            }
            7 if shares => {
                (Box::new(SRectangular::kullback_leibler(radius).unwrap()), around(Polytope::Cvar(0.0)))
            }
            7 => (Box::new(KullbackLeibler::new(radius).unwrap()), around(Polytope::Cvar(0.0))),
            8 if shares => (Box::new(SRectangular::chi_square(radius).unwrap()), around(Polytope::Cvar(0.0))),
            8 => (Box::new(ChiSquare::new(radius).unwrap()), around(Polytope::Cvar(0.0))),
            9 if shares => {
                (Box::new(SRectangular::total_variation(radius, support).unwrap()), between_balls())
            }
            _ => (
                Box::new(Wasserstein::new(radius, model.geometry().unwrap()).unwrap().with_support(support)),
                between_balls(),
            ),
        };
        let shown = match &polytopes[..] {
            [Polytope::Interval(set)] => format!("from {:?} to {:?}", set.lower(), set.upper()),
            _ => format!("{polytopes:?}"),
        };
        (format!("set {kind} (shared: {shares}) of radius {radius:?}, {shown}"), set, polytopes)
    }
}

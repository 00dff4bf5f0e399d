//! Random rows, and every set built around them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::model::{Geometry, Metric};
use rmdp_core::sets::*;
use rmdp_core::{ModelBuilder, Objective};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Nominal,
    Contamination,
    TotalVariation,
    ChiSquare,
    KullbackLeibler,
    LInfinity,
    Cvar,
    Interval,
    Wasserstein,
}

pub const KINDS: [Kind; 9] = {
    use Kind::*;
    [
        Nominal,
        Contamination,
        TotalVariation,
        ChiSquare,
        KullbackLeibler,
        LInfinity,
        Cvar,
        Interval,
        Wasserstein,
    ]
};

#[derive(Clone, Debug)]
pub struct Case {
    pub kind: Kind,
    pub radius: f64,
    pub support: Support,
    pub order: f64,
    pub geometry: Geometry,
    pub targets: Vec<u32>,
    pub nominal: Vec<f64>,
    pub outcomes: Vec<f64>,
    pub values: Vec<f64>,
}

impl Case {
    /// A row with ties, zero probabilities, coincident points and repriced successors, or without.
    pub fn random(kind: Kind, length: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed * 1000 + length as u64);
        let (states, dimension) = (length + rng.random_range(0..12), rng.random_range(1..4));
        let (ties, repriced) = (rng.random_bool(0.4), rng.random_bool(0.4));
        let mut draw = || {
            let x: f64 = rng.random_range(-2.0..2.0);
            if ties { x.round() } else { x }
        };
        let points = (0..states * dimension).map(|_| draw()).collect();
        let values: Vec<f64> = (0..states).map(|_| draw()).collect();
        let mut targets: Vec<u32> = (0..states as u32).collect();
        while targets.len() > length {
            targets.remove(rng.random_range(0..targets.len()));
        }
        let mut shift = || if repriced { f64::from(rng.random_range(-2..3)) } else { 0.0 };
        let outcomes = targets.iter().map(|&state| values[state as usize] + shift()).collect();
        let mut weights: Vec<f64> = (0..length).map(|_| rng.random_range(-0.2..1.0_f64).max(0.0)).collect();
        weights[rng.random_range(0..length)] = 0.5;
        let metric = if rng.random() { Metric::Euclidean } else { Metric::Manhattan };
        Self {
            kind,
            radius: [0.01, 0.1, 0.4, 0.9][rng.random_range(0..4)],
            support: if rng.random() { Support::Full } else { Support::Listed },
            order: [1.0, 1.5, 2.0][rng.random_range(0..3)],
            geometry: Geometry::new(dimension, points, metric).unwrap(),
            targets,
            nominal: normalized(&weights),
            outcomes,
            values,
        }
    }

    /// The bounds on one probability, for the three sets that are boxes.
    pub fn bounds(&self, p: f64) -> (f64, f64) {
        let r = self.radius;
        match self.kind {
            Kind::LInfinity => ((p - r).max(0.0), p + r),
            Kind::Cvar => (0.0, p * (1.0 + r)),
            Kind::Interval => (p / (1.0 + r), (p + r / 8.0).min(1.0)),
            _ => (p, p),
        }
    }

    pub fn set(&self) -> Box<dyn UncertaintySet> {
        let (r, support) = (self.radius, self.support);
        match self.kind {
            Kind::Nominal => Box::new(Nominal),
            Kind::Contamination => Box::new(Contamination::new(r.min(1.0)).unwrap().with_support(support)),
            Kind::TotalVariation => Box::new(TotalVariation::new(r.min(1.0)).unwrap().with_support(support)),
            Kind::ChiSquare => Box::new(ChiSquare::new(r).unwrap()),
            Kind::KullbackLeibler => Box::new(KullbackLeibler::new(r).unwrap()),
            Kind::LInfinity => Box::new(LInfinity::new(r.min(1.0)).unwrap()),
            Kind::Cvar => Box::new(Cvar::new(1.0 / (1.0 + r)).unwrap()),
            Kind::Interval => {
                let mut builder = ModelBuilder::new(self.values.len(), 1, Objective::Minimize).unwrap();
                for (&target, &p) in self.targets.iter().zip(&self.nominal) {
                    builder.transition(0, 0, target as usize, p, 0.0).unwrap();
                }
                let (lower, upper) = self.nominal.iter().map(|&p| self.bounds(p)).unzip();
                Box::new(Interval::new(&builder.build().unwrap(), lower, upper).unwrap())
            }
            Kind::Wasserstein => {
                let set = Wasserstein::new(r, self.geometry.clone()).unwrap();
                Box::new(set.with_order(self.order).unwrap().with_support(support))
            }
        }
    }

    /// `(state, p, z)` for the listed successors, then for the other states that nature can reach.
    pub fn reachable(&self) -> Vec<(usize, f64, f64)> {
        let roams = matches!(self.kind, Kind::Contamination | Kind::TotalVariation | Kind::Wasserstein);
        let others = if roams && self.support == Support::Full { self.values.len() } else { 0 };
        let listed =
            (0..self.targets.len()).map(|i| (self.targets[i] as usize, self.nominal[i], self.outcomes[i]));
        let unlisted = (0..others).filter(|&state| self.targets.binary_search(&(state as u32)).is_err());
        listed.chain(unlisted.map(|state| (state, 0.0, self.values[state]))).collect()
    }

    pub fn solve_with(
        &self,
        set: &dyn UncertaintySet,
        scratch: &mut Scratch,
        q: Option<&mut Distribution>,
    ) -> Worst {
        let listed = self.targets.iter().zip(&self.outcomes);
        let repriced = listed.filter(|&(&state, &z)| z != self.values[state as usize]).count();
        let sweep = Sweep::new(set, &self.values, repriced);
        set.support(&sweep.row(0, &self.targets, &self.nominal, &self.outcomes), scratch, q)
    }

    pub fn solve(&self) -> Worst {
        self.solve_with(&*self.set(), &mut Scratch::default(), None)
    }

    pub fn mapped(&self, map: impl Fn(f64) -> f64) -> Self {
        let all = |numbers: &[f64]| numbers.iter().map(|&z| map(z)).collect();
        Self { outcomes: all(&self.outcomes), values: all(&self.values), ..self.clone() }
    }

    /// The rounding that planners allow a support function.
    pub fn rounding(&self) -> f64 {
        let size = self.outcomes.iter().chain(&self.values).fold(0.0, |size, z| z.abs().max(size));
        (self.targets.len() + 8) as f64 * f64::EPSILON * size
    }
}

pub fn normalized(weights: &[f64]) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

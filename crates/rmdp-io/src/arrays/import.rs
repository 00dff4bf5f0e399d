//! From dense arrays to a model.

use ndarray::{ArrayView1, ArrayView2, ArrayView3, ArrayViewD, s};
use rmdp_core::memory::ensure_fits;
use rmdp_core::{Model, ModelBuilder, ModelError};

use super::{ArrayError, ArrayOptions};

/// The builder's entry, and the model's.
const BYTES_PER_TRANSITION: f64 = 52.0;

/// A model from `P[a, s, t]`, with `R[s]`, `R[s, a]` or `R[a, s, t]`. A reward of −∞, or a cost of ∞,
/// that an action can incur marks it as one that the state lacks.
///
/// # Errors
/// If the shapes disagree, a row is not a distribution, another payoff is not finite, or a state has
/// no action.
pub fn from_mdptoolbox(
    p: ArrayView3<'_, f64>,
    r: ArrayViewD<'_, f64>,
    options: &ArrayOptions<'_>,
) -> Result<Model, ArrayError> {
    let (actions, states, successors) = p.dim();
    require(successors == states && !p.is_empty(), "P", p.shape(), "[actions, states, states]".into())?;
    let (per_state, per_pair) = ([states], [states, actions]);
    let fits = [&per_state[..], &per_pair, p.shape()].contains(&r.shape());
    require(fits, "R", r.shape(), format!("{per_state:?}, {per_pair:?} or {:?}", p.shape()))?;
    let mut rows = Rows::new(states, actions, p.iter(), options)?;
    for (state, action) in ndarray::indices((states, actions)) {
        let payoff = |target| match r.ndim() {
            1 => r[[state]],
            2 => r[[state, action]],
            _ => r[[action, state, target]],
        };
        let (row, forbidden) = (p.slice(s![action, state, ..]), |target| {
            options.objective.signed(payoff(target)) == f64::INFINITY
        });
        // An action that is lacking often has a row of zeros.
        let lacking =
            (0..states).all(forbidden) || (0..states).any(|target| row[target] != 0.0 && forbidden(target));
        if !lacking {
            rows.add(state, action, row, payoff)?;
        }
    }
    rows.finish()
}

/// A model from `Q[s, a, t]` and `R[s, a]`. A reward of −∞, or a cost of ∞, marks an action that
/// the state lacks, whose row is not read.
///
/// # Errors
/// As [`from_mdptoolbox`].
pub fn from_quantecon(
    q: ArrayView3<'_, f64>,
    r: ArrayView2<'_, f64>,
    options: &ArrayOptions<'_>,
) -> Result<Model, ArrayError> {
    let (states, actions, successors) = q.dim();
    require(successors == states && !q.is_empty(), "Q", q.shape(), "[states, actions, states]".into())?;
    require(r.dim() == (states, actions), "R", r.shape(), format!("{:?}", [states, actions]))?;
    let mut rows = Rows::new(states, actions, q.iter(), options)?;
    for ((state, action), &payoff) in r.indexed_iter() {
        if options.objective.signed(payoff) != f64::INFINITY {
            rows.add(state, action, q.slice(s![state, action, ..]), |_| payoff)?;
        }
    }
    rows.finish()
}

/// A model from `Q[i, t]` and `R[i]`, where pair `i` is `(s_indices[i], a_indices[i])`, in any
/// order.
///
/// # Errors
/// As [`from_quantecon`], or if a pair is repeated or out of range.
pub fn from_quantecon_pairs(
    q: ArrayView2<'_, f64>,
    r: ArrayView1<'_, f64>,
    s_indices: &[usize],
    a_indices: &[usize],
    options: &ArrayOptions<'_>,
) -> Result<Model, ArrayError> {
    let (count, states) = q.dim();
    require(!q.is_empty(), "Q", q.shape(), "[pairs, states]".into())?;
    for (array, length) in [("R", r.len()), ("s_indices", s_indices.len()), ("a_indices", a_indices.len())] {
        require(length == count, array, &[length], format!("[{count}]"))?;
    }
    let mut pairs: Vec<_> = (0..count).map(|i| ((s_indices[i], a_indices[i]), i)).collect();
    pairs.sort_unstable();
    if let Some(&[((state, action), _), _]) = pairs.windows(2).find(|both| both[0].0 == both[1].0) {
        return Err(ArrayError::RepeatedPair { state, action });
    }
    let actions = a_indices.iter().max().map_or(0, |last| last.saturating_add(1));
    let mut rows = Rows::new(states, actions, q.iter(), options)?;
    for ((state, action), i) in pairs {
        if options.objective.signed(r[i]) != f64::INFINITY {
            rows.add(state, action, q.row(i), |_| r[i])?;
        }
    }
    rows.finish()
}

fn require(fits: bool, array: &'static str, shape: &[usize], expected: String) -> Result<(), ArrayError> {
    if fits { Ok(()) } else { Err(ArrayError::Shape { array, shape: shape.to_vec(), expected }) }
}

/// Collects dense rows.
struct Rows {
    builder: ModelBuilder,
    terminal: Vec<bool>,
}

impl Rows {
    fn new<'a>(
        states: usize,
        actions: usize,
        probabilities: impl Iterator<Item = &'a f64>,
        options: &ArrayOptions<'_>,
    ) -> Result<Self, ArrayError> {
        let listed = probabilities.filter(|&&p| p != 0.0).count();
        ensure_fits("the model", BYTES_PER_TRANSITION * listed as f64)?;
        let mut builder = ModelBuilder::new(states, actions, options.objective)?;
        if options.normalize {
            builder.normalize();
        }
        let mut terminal = vec![false; states];
        for &index in options.terminal {
            *terminal.get_mut(index).ok_or(ModelError::OutOfRange {
                kind: "state",
                index,
                count: states,
            })? = true;
        }
        Ok(Self { builder, terminal })
    }

    fn add(
        &mut self,
        state: usize,
        action: usize,
        row: ArrayView1<'_, f64>,
        payoff: impl Fn(usize) -> f64,
    ) -> Result<(), ModelError> {
        if self.terminal.get(state) == Some(&true) {
            return Ok(());
        }
        // A row of zeros is kept, so that its sum is refused instead of its action vanishing.
        if row.iter().all(|&p| p == 0.0) {
            self.builder.transition(state, action, 0, 0.0, 0.0)?;
        }
        for (target, &p) in row.iter().enumerate().filter(|(_, p)| **p != 0.0) {
            self.builder.transition(state, action, target, p, payoff(target))?;
        }
        Ok(())
    }

    fn finish(self) -> Result<Model, ArrayError> {
        let model = self.builder.build()?;
        match (0..model.state_count()).find(|&state| model.is_terminal(state) && !self.terminal[state]) {
            Some(state) => Err(ArrayError::NoAction { state }),
            None => Ok(model),
        }
    }
}

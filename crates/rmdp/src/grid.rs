//! States that lie in a plane, for a heat map.

use std::collections::HashMap;

use rmdp_core::model::Geometry;
use rmdp_core::{Model, Names};

/// A grid of more than this many cells for each state would be mostly empty.
const SPARSEST: usize = 8;

/// A cell of its own for each state that has two coordinates, or a name such as `(3, worn)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The distinct first coordinates, which are the rows, and the second ones. Numbers ascend.
    pub labels: [Vec<String>; 2],
    /// Each state's row and column. A few states, such as one named `failed`, may lack them.
    pub cells: Vec<Option<[usize; 2]>>,
    /// How many of those have actions.
    pub left_out: usize,
}

impl Grid {
    /// The grid of `model`, if its states make one.
    pub fn of(model: &Model) -> Option<Self> {
        Self::new(model.states(), model.parts().geometry.as_ref(), |state| model.is_terminal(state))
    }

    /// The same from the parts of a model that it depends on.
    pub fn new(
        states: &Names,
        geometry: Option<&Geometry>,
        is_terminal: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let points: Vec<Option<[String; 2]>> = match (geometry, states) {
            (Some(geometry), _) if geometry.dimension() == 2 => {
                let point = |state| Some([0, 1].map(|axis| (geometry.point(state)[axis] + 0.0).to_string()));
                (0..states.len()).map(point).collect()
            }
            (_, Names::Listed(names)) => names.iter().map(|name| pair_in(name)).collect(),
            _ => return None,
        };
        let is_left_out = |&state: &usize| points[state].is_none() && !is_terminal(state);
        let left_out = (0..states.len()).filter(is_left_out).count();
        (left_out < points.iter().flatten().count()).then_some(())?;
        let labels = [0, 1].map(|axis| distinct(points.iter().flatten().map(|point| &point[axis])));
        let (rows, columns) = (labels[0].len(), labels[1].len());
        (rows.checked_mul(columns)? <= SPARSEST * states.len() && rows.min(columns) > 1).then_some(())?;
        let places = labels.each_ref().map(|own| own.iter().zip(0..).collect::<HashMap<_, usize>>());
        let (mut cells, mut is_taken) = (vec![None; points.len()], vec![false; rows * columns]);
        // A terminal twin lies where its state does, and gives way to it.
        for ends in [false, true] {
            for state in (0..points.len()).filter(|&state| is_terminal(state) == ends) {
                let cell = points[state].as_ref().map(|point| [0, 1].map(|axis| places[axis][&point[axis]]));
                cells[state] = cell
                    .filter(|[row, column]| !std::mem::replace(&mut is_taken[row * columns + column], true));
                (ends || points[state].is_none() || cells[state].is_some()).then_some(())?;
            }
        }
        Some(Self { labels, cells, left_out })
    }
}

fn pair_in(name: &str) -> Option<[String; 2]> {
    let (first, second) = name.strip_prefix(['(', '['])?.strip_suffix([')', ']'])?.split_once(',')?;
    let parts = [first, second].map(|part| part.trim().trim_matches(['\'', '"']).to_owned());
    parts.iter().all(|part| !part.is_empty() && !part.contains([',', '(', ')'])).then_some(parts)
}

/// In order of first appearance, unless all are numbers.
fn distinct<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let mut labels: Vec<String> = labels.filter(|&label| seen.insert(label)).cloned().collect();
    let number = |label: &String| label.parse::<f64>().unwrap_or(f64::NAN);
    if !labels.iter().any(|label| number(label).is_nan()) {
        labels.sort_by(|a, b| number(a).total_cmp(&number(b)));
    }
    labels
}

#[cfg(test)]
mod tests {
    use rmdp_core::{ModelBuilder, Objective};

    use super::*;

    /// The last state is terminal.
    fn grid<const N: usize>(names: [&str; N]) -> Option<Grid> {
        let mut builder = ModelBuilder::new(names, 1, Objective::Minimize).unwrap();
        (0..N - 1).for_each(|state| _ = builder.transition(state, 0, N - 1, 1.0, 0.0).unwrap());
        Grid::of(&builder.build().unwrap())
    }

    #[test]
    fn numbers_ascend_and_words_keep_their_order() {
        let grid = grid(["(10, 'worn')", "(9, 'good')", "(9, 'worn')", "done"]).unwrap();
        assert_eq!(grid.labels, [["9", "10"], ["worn", "good"]]);
        assert_eq!(grid.cells, [Some([1, 0]), Some([0, 1]), Some([0, 0]), None]);
    }

    #[test]
    fn a_few_states_may_be_left_out_but_none_may_share_a_cell() {
        assert_eq!(grid(["(0, 0)", "(1, 1)", "start", "done"]).unwrap().left_out, 1);
        assert_eq!(grid(["(0, 0)", "(1, 1)", "(0,0)", "done"]), None);
        assert_eq!(grid(["(0, 0, 0)", "(1, 1, 1)", "done"]), None);
    }
}

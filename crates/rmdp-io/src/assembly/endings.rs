//! Transitions after which nothing is paid.
//!
//! A flag belongs to the transition, and the state that it enters may have rows of its own. Such a
//! transition goes to a terminal twin of that state.

use rmdp_core::Names;

use super::Assembly;
use crate::error::Fault;
use crate::model_file::ending_of;

impl Assembly {
    /// Leads every terminated transition to a terminal state, adding twins to `states`. Returns the
    /// states that such transitions enter, ascending.
    pub(super) fn resolve_endings(&mut self, states: &mut Names) -> Result<Vec<usize>, Fault> {
        if self.terminated.is_empty() {
            return Ok(Vec::new());
        }
        let mut flagged = vec![false; self.targets.len()];
        self.terminated.iter().for_each(|&row| flagged[row] = true);

        // A state whose every row is a terminated loop that pays nothing is terminal, as a lake's holes are.
        let mut acts = vec![false; states.len()];
        for (index, run) in self.runs.iter().enumerate() {
            let is_idle =
                |row: usize| flagged[row] && self.targets[row] == run.pair.0 && self.cost(index, row) == 0.0;
            acts[run.pair.0 as usize] |= !run.rows.clone().all(is_idle);
        }
        let kept = (0..self.runs.len()).filter(|&run| acts[self.runs[run].pair.0 as usize]);
        self.rearrange(kept.map(|run| (run, self.details(run))).collect::<Vec<_>>().into_iter())?;

        let (mut goes_on, mut ends) = (acts, vec![false; states.len()]);
        let rows = || self.runs.iter().flat_map(|run| run.rows.clone());
        for row in rows() {
            (if flagged[row] { &mut ends } else { &mut goes_on })[self.targets[row] as usize] = true;
        }
        let twinned: Vec<_> = (0..states.len()).filter(|&state| ends[state] && goes_on[state]).collect();
        for row in rows().filter(|&row| flagged[row]) {
            if let Ok(twin) = twinned.binary_search(&(self.targets[row] as usize)) {
                self.targets[row] = u32::try_from(states.len() + twin)
                    .map_err(|_| Fault::whole("there are too many states"))?;
            }
        }
        let own = (0..states.len()).filter(|&state| ends[state] && !goes_on[state]);
        let endings = own.chain(states.len()..states.len() + twinned.len()).collect();
        if !twinned.is_empty() {
            let twins = twinned.iter().map(|&state| ending_of(&states.get(state)));
            *states = states.iter().map(String::from).chain(twins).collect::<Vec<_>>().into();
        }
        Ok(endings)
    }
}

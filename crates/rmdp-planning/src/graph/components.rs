//! Directed graphs, and their strongly connected components.

/// The component of a node that is in none.
pub(crate) const NO_COMPONENT: u32 = u32::MAX;

/// A list of nodes for each of some nodes, in compressed form.
#[derive(Clone, Debug)]
pub(crate) struct Adjacency {
    starts: Vec<usize>,
    targets: Vec<u32>,
}

/// Counts the entries of each list, and then places them.
pub(crate) struct Grouping {
    starts: Vec<usize>,
    targets: Vec<u32>,
    is_counting: bool,
}

impl Grouping {
    #[inline(always)]
    pub fn add(&mut self, list: usize, entry: u32) {
        if self.is_counting {
            self.starts[list + 2] += 1;
        } else {
            self.targets[self.starts[list + 1]] = entry;
            self.starts[list + 1] += 1;
        }
    }
}

impl Default for Adjacency {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

impl<I: IntoIterator<Item = u32>> FromIterator<I> for Adjacency {
    fn from_iter<T: IntoIterator<Item = I>>(lists: T) -> Self {
        let mut adjacency = Self::default();
        lists.into_iter().for_each(|list| adjacency.push(list));
        adjacency
    }
}

impl Adjacency {
    /// The lists that hold each `(list, entry)` that `entries` shows, in that order. It is called twice.
    #[inline]
    pub fn grouped(lists: usize, entries: impl Fn(&mut Grouping)) -> Self {
        let mut grouping = Grouping { starts: vec![0; lists + 2], targets: Vec::new(), is_counting: true };
        entries(&mut grouping);
        (2..lists + 2).for_each(|list| grouping.starts[list] += grouping.starts[list - 1]);
        (grouping.targets, grouping.is_counting) = (vec![0; grouping.starts[lists + 1]], false);
        entries(&mut grouping);
        let Grouping { mut starts, targets, .. } = grouping;
        starts.pop();
        Self { starts, targets }
    }

    /// For each node, the other nodes that have it among their `successors`, once each.
    pub fn reversed<'a>(nodes: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        Self::grouped(nodes, |lists| {
            let mut latest: Vec<u32> = (0..nodes as u32).collect();
            for node in 0..nodes as u32 {
                latest[node as usize] = node;
                for &target in successors(node as usize) {
                    if std::mem::replace(&mut latest[target as usize], node) != node {
                        lists.add(target as usize, node);
                    }
                }
            }
        })
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.targets.extend(list);
        self.starts.push(self.targets.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node]..self.starts[node + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|node| self.of(node))
    }
}

/// A partition of some nodes.
#[derive(Clone, Debug)]
pub(crate) struct Components {
    /// Each node's component, or [`NO_COMPONENT`].
    pub ids: Vec<u32>,
    /// Each component's nodes, ascending.
    pub members: Adjacency,
}

impl Components {
    /// The partition in which each node has the given id, below `count`.
    pub fn with_ids(ids: Vec<u32>, count: usize) -> Self {
        let members = Adjacency::grouped(count, |lists| {
            (0..)
                .zip(&ids)
                .filter(|&(_, &id)| id != NO_COMPONENT)
                .for_each(|(node, &id)| lists.add(id as usize, node));
        });
        Self { ids, members }
    }

    /// The strongly connected components among the `included` nodes, in reverse topological order: no edge
    /// leads to a later one.
    ///
    /// Tarjan's algorithm, with an explicit stack so that a long path cannot overflow the call stack.
    pub fn new<'a>(
        nodes: usize,
        included: impl Fn(usize) -> bool,
        successors: impl Fn(usize) -> &'a [u32],
    ) -> Self {
        const UNSEEN: u32 = u32::MAX;
        const CLOSED: u32 = u32::MAX - 1;
        // A node's place on the stack of open nodes.
        let mut places: Vec<u32> =
            (0..nodes).map(|node| if included(node) { UNSEEN } else { CLOSED }).collect();
        let (mut ids, mut count) = (vec![NO_COMPONENT; nodes], 0);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in 0..nodes {
            if places[root] != UNSEEN {
                continue;
            }
            let (mut own, mut earliest, mut edges) = (0, 0, successors(root).iter());
            places[root] = 0;
            open.push(root as u32);
            loop {
                if let Some(&target) = edges.next() {
                    if places[target as usize] != UNSEEN {
                        earliest = earliest.min(places[target as usize]);
                        continue;
                    }
                    path.push((own, earliest, edges));
                    (own, earliest, edges) =
                        (open.len() as u32, open.len() as u32, successors(target as usize).iter());
                    places[target as usize] = own;
                    open.push(target);
                    continue;
                }
                if earliest == own {
                    open.drain(own as usize..)
                        .for_each(|node| (ids[node as usize], places[node as usize]) = (count, CLOSED));
                    count += 1;
                }
                let Some(parent) = path.pop() else { break };
                (own, earliest, edges) = (parent.0, earliest.min(parent.1), parent.2);
            }
        }
        Self::with_ids(ids, count as usize)
    }

    /// The components that no edge leaves: the recurrent classes of a Markov chain.
    pub fn closed(graph: &Adjacency) -> Vec<Vec<usize>> {
        let Self { ids, members } = Self::new(graph.len(), |_| true, |node| graph.of(node));
        let stays = |&node: &u32| {
            graph.of(node as usize).iter().all(|&next| ids[next as usize] == ids[node as usize])
        };
        let closed = members.iter().filter(|members| members.iter().all(stays));
        closed.map(|members| members.iter().map(|&node| node as usize).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn components_are_the_classes_of_mutual_reach_in_reverse_topological_order() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for nodes in (1..12).cycle().take(300) {
            let list = |_| {
                (0..rng.random_range(0..3)).map(|_| rng.random_range(0..nodes as u32)).collect::<Vec<_>>()
            };
            let graph: Adjacency = (0..nodes).map(list).collect();
            let edge = |from: usize, to: usize| from == to || graph.of(from).contains(&(to as u32));
            let mut reach: Vec<Vec<bool>> =
                (0..nodes).map(|from| (0..nodes).map(|to| edge(from, to)).collect()).collect();
            let pairs = || (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to)));
            for (via, (from, to)) in (0..nodes).flat_map(|via| pairs().map(move |pair| (via, pair))) {
                reach[from][to] |= reach[from][via] && reach[via][to];
            }
            let ids = Components::new(nodes, |_| true, |node| graph.of(node)).ids;
            let reversed = Adjacency::reversed(nodes, |node| graph.of(node));
            for (from, to) in pairs() {
                assert_eq!(ids[from] == ids[to], reach[from][to] && reach[to][from]);
                assert!(!reach[from][to] || ids[to] <= ids[from]);
                let listed = reversed.of(to).iter().filter(|&&source| source as usize == from).count();
                assert_eq!(listed, usize::from(from != to && edge(from, to)));
            }
        }
    }

    #[test]
    fn a_path_of_a_million_nodes_ends_in_one_closed_class() {
        let graph: Adjacency = (1..=1_000_000).map(|next| [next.min(999_999)]).collect();
        assert_eq!(Components::closed(&graph), [[999_999]]);
    }
}

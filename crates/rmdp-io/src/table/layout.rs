//! What each column of a [plain](super::plain) row holds.

use super::header::Header;

/// How many cells at the start of a row usually repeat those above: the state and the action.
pub(super) const LEADING_CELLS: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Role {
    Label(usize),
    Number(usize),
    /// A cell that few rows fill. Those are not plain.
    Blank,
    Ignored,
}

/// Which columns hold a row's `L` labels and `N` numbers.
pub(crate) struct Layout<const L: usize, const N: usize> {
    pub(super) separator: u8,
    pub(super) roles: Vec<Role>,
    /// The columns of the id and the number that vary within a [run](super::runs), and the others that count.
    pub(super) varying_columns: Option<[usize; 2]>,
    pub(super) steady_columns: Vec<usize>,
    /// The column of that id, if a line of text has the number right after it.
    pub(super) varying: Option<usize>,
}

impl<const L: usize, const N: usize> Layout<L, N> {
    /// The columns must all differ. A row is not plain if it fills any of the `rare` ones. A run's rows differ in
    /// the `varying` label and number.
    pub fn new(
        header: &Header,
        labels: [Option<usize>; L],
        numbers: [Option<usize>; N],
        rare: &[usize],
        [label, number]: [usize; 2],
    ) -> Self {
        let role = |column| {
            let label = labels.iter().position(|&at| at == Some(column)).map(Role::Label);
            let number = numbers.iter().position(|&at| at == Some(column)).map(Role::Number);
            label.or(number).unwrap_or(if rare.contains(&column) { Role::Blank } else { Role::Ignored })
        };
        let varying =
            labels[label].filter(|&column| column >= LEADING_CELLS && numbers[number] == Some(column + 1));
        let roles: Vec<_> = (0..header.width()).map(role).collect();
        let varying_columns = labels[label].zip(numbers[number]).map(<[usize; 2]>::from);
        let is_steady = |column: &usize| {
            !matches!(roles[*column], Role::Ignored)
                && !varying_columns.is_some_and(|own| own.contains(column))
        };
        let steady_columns = (0..header.width()).filter(is_steady).collect();
        Self { separator: header.separator(), roles, varying_columns, steady_columns, varying }
    }
}

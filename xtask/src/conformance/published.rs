//! Results from the tests of PRISM (commit 9486c77) and Storm (commit 829f82a), for initial states.

const INFINITY: f64 = f64::INFINITY;

/// Options of `rmdp solve`, and the value that they must give.
type Results = &'static [(&'static str, f64)];

const ROBOT: Results = &[
    ("--rewards time --until goal1 --minimize", INFINITY),
    ("--rewards time --until goal1 --maximize", INFINITY),
    ("--rewards time --until goal2 --minimize", 19.0 / 15.0),
    ("--rewards time --until goal2 --maximize", INFINITY),
    ("--rewards time --until goal1,goal2 --minimize", 1.2),
    ("--rewards time --until goal1,goal2 --maximize", 3.5),
];

pub const VALUES: &[(&str, Results)] = &[
    ("prism/robot.tra", ROBOT),
    ("prism/robot.pexp", ROBOT),
    ("prism/dice.exact.tra", &[("--reach six", 1.0 / 6.0), ("--until end", 11.0 / 3.0)]),
    (
        "storm/imdp/tiny-01.drn",
        &[
            ("--reach target --maximize", 0.4),
            ("--reach target --maximize --optimistic", 0.5),
            ("--reach target --minimize", 0.5),
            ("--reach target --minimize --optimistic", 0.4),
        ],
    ),
    (
        "storm/imdp/tiny-03.drn",
        &[
            ("--reach target --maximize", 0.4),
            ("--reach target --maximize --optimistic", 0.6),
            ("--reach target --minimize", 0.5),
            ("--reach target --minimize --optimistic", 0.3),
            ("--reach target --horizon 3 --maximize", 0.4),
            ("--reach target --horizon 3 --maximize --optimistic", 0.6),
            ("--reach target --horizon 3 --minimize", 0.5),
            ("--reach target --horizon 3 --minimize --optimistic", 0.3),
        ],
    ),
    // In a chain only nature chooses, and it opposes the direction given.
    ("storm/idtmc/tiny-01.drn", &[("--reach target --maximize", 0.3), ("--reach target --minimize", 0.5)]),
    ("storm/idtmc/tiny-03.drn", &[("--until target --maximize", 6.5), ("--until target --minimize", 8.5)]),
    (
        "storm/explicit/two_dice.tra",
        &[
            ("--reach two --minimize", 1.0 / 36.0),
            ("--reach two --maximize", 1.0 / 36.0),
            ("--reach three --minimize", 2.0 / 36.0),
            ("--reach three --maximize", 2.0 / 36.0),
            ("--reach four --minimize", 3.0 / 36.0),
            ("--reach four --maximize", 3.0 / 36.0),
            ("--until done --rewards flip.state --minimize", 22.0 / 3.0),
            ("--until done --rewards flip.state --maximize", 22.0 / 3.0),
            ("--until done --rewards flip.trans --minimize", 22.0 / 3.0),
            ("--until done --rewards flip.trans --maximize", 22.0 / 3.0),
            ("--until done --rewards flip --minimize", 44.0 / 3.0),
            ("--until done --rewards flip --maximize", 44.0 / 3.0),
        ],
    ),
];

/// JSON pointers into `rmdp info`, and the number found there or the length of the list.
pub const COUNTS: &[(&str, &[(&str, u64)])] = &[
    ("prism/robot.tra", &[("/states", 6), ("/reward_structures", 3)]),
    ("prism/robot.pexp", &[("/states", 6), ("/reward_structures", 3)]),
    ("prism/irobot.tra", &[("/states", 6)]),
    ("prism/dice.exact.tra", &[("/states", 13)]),
    ("storm/imdp/brp-16-2.drn", &[("/states", 613)]),
    (
        "storm/mdp/two_dice.drn",
        &[
            ("/states", 169),
            ("/pairs", 254),
            ("/transitions", 436),
            ("/labels/six", 5),
            ("/labels/eleven", 2),
        ],
    ),
    ("intervalmdp-jl/multiObj_robotIMDP.txt", &[("/states", 207), ("/actions", 4), ("/labels/goal", 1)]),
    ("craam/riverswim_mdp.csv", &[("/states", 6), ("/actions", 2)]),
    ("craam/simple_mdp.csv", &[("/states", 5), ("/actions", 1)]),
    ("craam/small_oneaction.csv", &[("/states", 2)]),
];

/// A model, and the `.tra` that PRISM exports after importing it, beside its `.lab`.
pub const EXPORT: [&str; 2] = ["prism/mdp-deadlocks.tra", "prism/mdp-deadlocks-fixed.tra"];

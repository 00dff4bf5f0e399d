//! Named models as short texts, such as `frozenlake:8x8,slip=0.2`.

use std::str::FromStr;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_core::Model;

use crate::settings::{Settings, dimensions};
use crate::{
    Acrobot, AcrobotPhysics, CartPole, EnvError, FeaturedModel, FrozenLake, Garnet, Gridworld,
    InvasiveSpecies, Inventory, MachineReplacement, MountainCar, MountainCarPhysics, Pendulum,
    PendulumPhysics, Perishable, Physics, RecyclingRobot, SlipperyGrid,
};

/// Any of the named models, as read from `NAME` or `NAME:SHAPE,KEY=VALUE,…`.
#[derive(Clone, Debug, PartialEq)]
pub enum Builtin {
    /// `cartpole`, with the fields of [`Physics`] as keys, spelt with hyphens. It has no table.
    CartPole(CartPole),
    /// `garnet:STATESxACTIONSxSUCCESSORS`.
    Garnet(Garnet),
    /// `frozenlake`, with the shape `4x4`, `8x8` or rows between slashes, and the key `slip`.
    FrozenLake(FrozenLake),
    /// `gridworld`, with the shape `NxN` and the key `noise`.
    Gridworld(Gridworld),
    /// `invasive-species`, with the key `treat`.
    InvasiveSpecies(InvasiveSpecies),
    /// `inventory`, with its fields as keys, spelt with hyphens.
    Inventory(Inventory),
    /// `machine-replacement`, with its fields as keys, spelt with hyphens.
    MachineReplacement(MachineReplacement),
    /// `recycling-robot`, with its fields as keys, spelt with hyphens.
    RecyclingRobot(RecyclingRobot),
    /// `grid:ROWSxCOLUMNS`, with `goal=ROWxCOLUMN` and the key `slip`.
    SlipperyGrid(SlipperyGrid),
    /// `acrobot`, with the fields of [`AcrobotPhysics`] as keys, spelt with hyphens. It has no table.
    Acrobot(Acrobot),
    /// `mountaincar`, with the fields of [`MountainCarPhysics`] as keys. It has no table.
    MountainCar(MountainCar),
    /// `pendulum`, with the fields of [`PendulumPhysics`] as keys, spelt with hyphens. It has no table.
    Pendulum(Pendulum),
    /// `perishable`, with its fields as keys, spelt with hyphens. Its rows can be generated.
    Perishable(Perishable),
}

type Reader = fn(&mut Settings<'_>) -> Result<Builtin, EnvError>;

const READERS: [(&str, Reader); 13] = [
    ("acrobot", acrobot),
    ("cartpole", cart_pole),
    ("frozenlake", frozen_lake),
    ("garnet", garnet),
    ("grid", slippery_grid),
    ("gridworld", gridworld),
    ("invasive-species", invasive_species),
    ("inventory", inventory),
    ("machine-replacement", machine_replacement),
    ("mountaincar", mountain_car),
    ("pendulum", pendulum),
    ("perishable", perishable),
    ("recycling-robot", recycling_robot),
];

impl Builtin {
    /// Texts that name a model, each with a line of description, for a help page.
    pub const EXAMPLES: &[(&str, &str)] = &[
        ("acrobot", "Gymnasium's Acrobot; for learn only"),
        ("cartpole:length=0.8", "Gymnasium's CartPole with a longer pole; for learn only"),
        ("frozenlake", "Gymnasium's slippery 4x4 lake"),
        ("frozenlake:8x8", "Gymnasium's slippery 8x8 lake"),
        ("frozenlake:SFF/FHG,slip=0.2", "a lake with your own map and slip rate"),
        ("garnet:1000x8x16", "a random model: states x actions x successors"),
        ("grid:200x200,goal=100x100", "a slippery walk to a goal, costing 1 a step"),
        ("gridworld:16x16", "a noisy walk between corners, with features"),
        ("invasive-species", "treat a growing population or wait, with features"),
        ("inventory", "a shop that orders stock against random demand"),
        ("inventory:capacity=40,price=8", "the same with other settings"),
        ("machine-replacement", "keep or replace a machine that wears out"),
        ("mountaincar", "Gymnasium's MountainCar; for learn only"),
        ("pendulum:torques=9", "Gymnasium's Pendulum with a few torques; for learn only"),
        ("perishable:life=3", "a shop whose stock expires; solved without being stored"),
        ("recycling-robot", "search, wait or recharge on one battery"),
    ];

    /// Whether `text`, up to any colon, is the name of a built-in model.
    pub fn is_name(text: &str) -> bool {
        reader(split(text).0).is_some()
    }

    /// Whether the model depends on the seed.
    pub fn is_random(&self) -> bool {
        matches!(self, Self::Garnet(_))
    }

    /// Whether it has a [`model`](Self::model), and is not only a simulator.
    pub fn has_table(&self) -> bool {
        !matches!(self, Self::CartPole(_) | Self::Acrobot(_) | Self::MountainCar(_) | Self::Pendulum(_))
    }

    /// The transition table. A random model is drawn from ChaCha8 with this `seed`.
    ///
    /// # Errors
    /// If a parameter is out of range, the table would not fit in memory, or there is no table.
    pub fn model(&self, seed: u64) -> Result<Model, EnvError> {
        match self {
            Self::CartPole(_) | Self::Acrobot(_) | Self::MountainCar(_) | Self::Pendulum(_) => {
                Err(EnvError::NoTable)
            }
            Self::Garnet(garnet) => garnet.model(&mut ChaCha8Rng::seed_from_u64(seed)),
            Self::FrozenLake(lake) => lake.model(),
            Self::Gridworld(grid) => grid.model(),
            Self::InvasiveSpecies(species) => species.model(),
            Self::Inventory(inventory) => inventory.model(),
            Self::MachineReplacement(machine) => machine.model(),
            Self::Perishable(shop) => shop.model(),
            Self::RecyclingRobot(robot) => robot.model(),
            Self::SlipperyGrid(grid) => grid.model(),
        }
    }

    /// The transition table with its features, reference policy and horizon.
    ///
    /// # Errors
    /// As [`model`](Self::model), or if the model has no features.
    pub fn featured(&self) -> Result<FeaturedModel, EnvError> {
        match self {
            Self::Gridworld(grid) => grid.featured(),
            Self::InvasiveSpecies(species) => species.featured(),
            _ => Err(EnvError::NoFeatures),
        }
    }
}

impl FromStr for Builtin {
    type Err = EnvError;

    fn from_str(text: &str) -> Result<Self, EnvError> {
        let (name, settings) = split(text);
        let read = reader(name).ok_or_else(|| EnvError::UnknownModel {
            name: name.to_owned(),
            known: READERS.map(|(name, _)| name).into(),
        })?;
        let mut settings = Settings::new(settings);
        let builtin = read(&mut settings)?;
        settings.finish()?;
        Ok(builtin)
    }
}

fn split(text: &str) -> (&str, &str) {
    text.split_once(':').unwrap_or((text, ""))
}

fn reader(name: &str) -> Option<Reader> {
    READERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, reader)| reader)
}

fn cart_pole(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = Physics::default();
    let physics = Physics {
        gravity: settings.number("gravity")?.unwrap_or(default.gravity),
        cart_mass: settings.number("cart-mass")?.unwrap_or(default.cart_mass),
        pole_mass: settings.number("pole-mass")?.unwrap_or(default.pole_mass),
        length: settings.number("length")?.unwrap_or(default.length),
        force: settings.number("force")?.unwrap_or(default.force),
        time_step: settings.number("time-step")?.unwrap_or(default.time_step),
    };
    CartPole::new(physics).map(Builtin::CartPole)
}

fn acrobot(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = AcrobotPhysics::default();
    let physics = AcrobotPhysics {
        gravity: settings.number("gravity")?.unwrap_or(default.gravity),
        upper_mass: settings.number("upper-mass")?.unwrap_or(default.upper_mass),
        lower_mass: settings.number("lower-mass")?.unwrap_or(default.lower_mass),
        length: settings.number("length")?.unwrap_or(default.length),
        torque: settings.number("torque")?.unwrap_or(default.torque),
    };
    Acrobot::new(physics).map(Builtin::Acrobot)
}

fn mountain_car(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = MountainCarPhysics::default();
    let physics = MountainCarPhysics {
        force: settings.number("force")?.unwrap_or(default.force),
        gravity: settings.number("gravity")?.unwrap_or(default.gravity),
    };
    MountainCar::new(physics).map(Builtin::MountainCar)
}

fn pendulum(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = PendulumPhysics::default();
    let physics = PendulumPhysics {
        gravity: settings.number("gravity")?.unwrap_or(default.gravity),
        mass: settings.number("mass")?.unwrap_or(default.mass),
        length: settings.number("length")?.unwrap_or(default.length),
        torque: settings.number("torque")?.unwrap_or(default.torque),
        torques: settings.count("torques")?.unwrap_or(default.torques),
        time_step: settings.number("time-step")?.unwrap_or(default.time_step),
    };
    Pendulum::new(physics).map(Builtin::Pendulum)
}

fn frozen_lake(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let mut lake = match settings.shape("one map") {
        None | Some("4x4" | "4X4") => FrozenLake::four_by_four(),
        Some("8x8" | "8X8") => FrozenLake::eight_by_eight(),
        Some(size) if size.starts_with(|letter: char| letter.is_ascii_digit()) => {
            return Err(EnvError::parameter("the map", "4x4, 8x8 or rows such as SFF/FHG", size));
        }
        Some(map) => FrozenLake::from_map(map.split_terminator('/'))?,
    };
    if let Some(slip) = settings.number("slip")? {
        lake = lake.with_slip(slip)?;
    }
    Ok(Builtin::FrozenLake(lake))
}

fn garnet(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let size = settings.shape("one size").unwrap_or_default();
    let [states, actions, successors] =
        dimensions("the size", "STATESxACTIONSxSUCCESSORS, as in garnet:1000x8x16", size)?;
    Garnet::new(states, actions, successors).map(Builtin::Garnet)
}

fn slippery_grid(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let size = settings.shape("one size").unwrap_or_default();
    let [rows, columns] = dimensions("the size", "ROWSxCOLUMNS, as in grid:20x30", size)?;
    let mut grid = SlipperyGrid::new(rows, columns)?;
    if let Some(goal) = settings.text("goal")? {
        let [row, column] = dimensions("goal", "ROWxCOLUMN, as in goal=0x5", goal)?;
        grid = grid.with_goal(row, column)?;
    }
    if let Some(slip) = settings.number("slip")? {
        grid = grid.with_slip(slip)?;
    }
    Ok(Builtin::SlipperyGrid(grid))
}

fn gridworld(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    const SQUARE: &str = "square, as in gridworld:16x16";
    let mut grid = Gridworld::default();
    if let Some(size) = settings.shape("one size") {
        let [rows, columns] = dimensions("the size", SQUARE, size)?;
        if rows != columns {
            return Err(EnvError::parameter("the size", SQUARE, size));
        }
        grid.size = rows;
    }
    grid.noise = settings.number("noise")?.unwrap_or(grid.noise);
    Ok(Builtin::Gridworld(grid))
}

fn invasive_species(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let treat = settings.number("treat")?.unwrap_or(InvasiveSpecies::default().treat);
    Ok(Builtin::InvasiveSpecies(InvasiveSpecies { treat }))
}

fn inventory(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = Inventory::default();
    Ok(Builtin::Inventory(Inventory {
        capacity: settings.count("capacity")?.unwrap_or(default.capacity),
        max_order: settings.count("max-order")?.unwrap_or(default.max_order),
        max_demand: settings.count("max-demand")?.unwrap_or(default.max_demand),
        order_cost: settings.number("order-cost")?.unwrap_or(default.order_cost),
        holding_cost: settings.number("holding-cost")?.unwrap_or(default.holding_cost),
        shortage_cost: settings.number("shortage-cost")?.unwrap_or(default.shortage_cost),
        price: settings.number("price")?.unwrap_or(default.price),
    }))
}

fn perishable(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = Perishable::default();
    Ok(Builtin::Perishable(Perishable {
        life: settings.count("life")?.unwrap_or(default.life),
        max_order: settings.count("max-order")?.unwrap_or(default.max_order),
        order_cost: settings.number("order-cost")?.unwrap_or(default.order_cost),
        shortage_cost: settings.number("shortage-cost")?.unwrap_or(default.shortage_cost),
        waste_cost: settings.number("waste-cost")?.unwrap_or(default.waste_cost),
        holding_cost: settings.number("holding-cost")?.unwrap_or(default.holding_cost),
    }))
}

fn machine_replacement(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = MachineReplacement::default();
    Ok(Builtin::MachineReplacement(MachineReplacement {
        levels: settings.count("levels")?.unwrap_or(default.levels),
        wear: settings.number("wear")?.unwrap_or(default.wear),
        running_cost: settings.number("running-cost")?.unwrap_or(default.running_cost),
        breakdown_cost: settings.number("breakdown-cost")?.unwrap_or(default.breakdown_cost),
        replacement_cost: settings.number("replacement-cost")?.unwrap_or(default.replacement_cost),
    }))
}

fn recycling_robot(settings: &mut Settings<'_>) -> Result<Builtin, EnvError> {
    let default = RecyclingRobot::default();
    Ok(Builtin::RecyclingRobot(RecyclingRobot {
        stay_high: settings.number("stay-high")?.unwrap_or(default.stay_high),
        stay_low: settings.number("stay-low")?.unwrap_or(default.stay_low),
    }))
}

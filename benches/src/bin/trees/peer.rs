//! The tree of `scenes/villager.lua`, without its walks, in `bonsai-bt`.
//!
//! Its villagers think as often as npcsim's and are spread over the ticks in the same way. Their
//! needs are worked out only when read, and their actions are Rust.

use bonsai_bt::Behavior::{
    self, Action, AlwaysSucceed, Select, Sequence, Wait, WaitForever, While,
};
use bonsai_bt::{ActionArgs, BT, Event, RUNNING, Status, UpdateArgs};
use npcsim::Vec2;

/// Each need's rate, and the seconds that it takes.
const NEEDS: [(f64, f64); 5] =
    [(0.02, 3.0), (0.011, 5.5), (0.017, 2.75), (0.013, 4.0), (0.008, 6.5)];
const GREETING_DISTANCE: f32 = 64.0;
const GREETING_SECONDS: f64 = 2.0;
/// At the default rates: 60 ticks and 20 thoughts a second.
const TICKS_A_THOUGHT: usize = 3;
const TICK: f64 = 1.0 / 60.0;

#[derive(Clone, Copy)]
enum Act {
    /// These two run for as long as the player is so, and then fail.
    WhileNear,
    WhileFar,
    /// The crate has no utility node, so this chooses and `IsChosen` finds the branch.
    Choose,
    IsChosen(usize),
    Satisfy(usize),
}

struct Villager {
    at: Vec2,
    /// For each need, the time at which it was, or would have been, 0.
    sated_at: [f64; 5],
    chosen: usize,
}

pub struct Village {
    villagers: Vec<BT<Act, Villager>>,
    tick: usize,
    /// How many needs have been seen to.
    pub satisfied: u64,
}

fn tree() -> Behavior<Act> {
    let branch = |(index, (_, seconds)): (usize, (f64, f64))| {
        Sequence(vec![Action(Act::IsChosen(index)), Wait(seconds), Action(Act::Satisfy(index))])
    };
    let utility =
        vec![Action(Act::Choose), Select(NEEDS.into_iter().enumerate().map(branch).collect())];
    let greet = While(Box::new(Action(Act::WhileNear)), vec![Wait(GREETING_SECONDS)]);
    let live = While(Box::new(Action(Act::WhileFar)), utility);
    While(Box::new(WaitForever), vec![AlwaysSucceed(Box::new(Select(vec![greet, live])))])
}

impl Village {
    /// From each villager's position and needs.
    pub fn new(villagers: impl Iterator<Item = (Vec2, [f64; 5])>) -> Self {
        let villager = |(at, needs): (Vec2, [f64; 5])| {
            let sated_at = std::array::from_fn(|index| -needs[index] / NEEDS[index].0);
            BT::new(tree(), Villager { at, sated_at, chosen: 0 })
        };
        Self { villagers: villagers.map(villager).collect(), tick: 0, satisfied: 0 }
    }

    pub fn step(&mut self, player: Vec2) {
        self.tick += 1;
        let time = self.tick as f64 * TICK;
        let event: Event = UpdateArgs { dt: TICKS_A_THOUGHT as f64 * TICK }.into();
        let mut act = |args: ActionArgs<'_, Event, Act>, it: &mut Villager| {
            let is_near = || it.at.distance_squared(player) < GREETING_DISTANCE * GREETING_DISTANCE;
            let need = |index: usize| ((time - it.sated_at[index]) * NEEDS[index].0).min(1.0);
            match *args.action {
                Act::WhileNear if is_near() => return RUNNING,
                Act::WhileFar if !is_near() => return RUNNING,
                Act::IsChosen(index) if index == it.chosen => {}
                Act::WhileNear | Act::WhileFar | Act::IsChosen(_) => {
                    return (Status::Failure, args.dt);
                }
                Act::Choose => {
                    it.chosen =
                        (1..NEEDS.len()).fold(0, |a, b| if need(b) > need(a) { b } else { a })
                }
                Act::Satisfy(index) => {
                    it.sated_at[index] = time;
                    self.satisfied += 1;
                }
            }
            (Status::Success, args.dt)
        };
        let due = self.villagers.iter_mut().skip(self.tick % TICKS_A_THOUGHT);
        for villager in due.step_by(TICKS_A_THOUGHT) {
            villager.tick(&event, &mut act);
        }
    }
}

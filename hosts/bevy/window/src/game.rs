//! The game's rules, which need no window: steal the coins, and keep away from the watchman.

use bevy_app::{App, AppExit, FixedUpdate, Last, Startup};
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_npcsim::npcsim::Checkpoint;
use bevy_npcsim::prelude::*;

const ROWS: &str = "
####################
#P...#a......b#....#
#....#........#.ww.#
#.......####....ww.#
#....#..####..#....#
#1...#d......c#....#
###.###########.####
#..................#
#........2.......3.#
####################";

/// What the player asks for. The two actions last until a tick has carried them out.
#[derive(Resource, Default)]
pub struct Controls {
    pub direction: Vec2,
    pub whistle: bool,
    /// Goes back to the last coin, as being caught does.
    pub rewind: bool,
}

/// The game's own state, which it rolls back along with the simulation.
#[derive(Resource, Clone, Copy, Default)]
pub struct Coins(pub u32);

#[derive(Resource)]
struct LastCoin(Checkpoint, Coins);

/// It must come after whatever ends the app.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exit;

/// The recording goes to the program's first argument when the app exits.
pub fn plugin(app: &mut App) {
    app.add_plugins(NpcsimPlugin)
        .init_resource::<Controls>()
        .init_resource::<Coins>()
        .add_game_function("coins", coins)
        .add_systems(Startup, start)
        .add_systems(FixedUpdate, (steer.before(SimSystems::Step), score.after(SimSystems::Step)))
        .add_systems(Last, save_recording.run_if(on_message::<AppExit>).in_set(Exit));
}

pub fn start(world: &mut World) -> Result {
    let round: Vec<Value> = ["a", "b", "c", "d"].map(Value::from).into();
    let mice = BodySpec::npc("w").id("mouse").param("roam", true).param("timid", true);
    let coin = |at| BodySpec { solid: false, radius: 6.0, ..BodySpec::npc(at).behaviour("coin") };
    let scenario = Scenario::builder()
        .rows(ROWS)
        .script("watchman", include_str!("watchman.lua"))
        .script("coin", include_str!("coin.lua"))
        .player(BodySpec::player("P"))
        .npc(BodySpec::npc("a").id("watchman").behaviour("watchman").param("waypoints", round))
        .npc(BodySpec { count: Some(5), radius: 4.0, ..mice });
    let scenario = ["1", "2", "3"].into_iter().fold(scenario, |level, at| level.npc(coin(at)));
    Sim::start(world, &scenario.build()?)?;

    let mut sim = world.resource_mut::<Sim>();
    sim.record()?;
    let checkpoint = sim.ask().checkpoint()?;
    world.insert_resource(LastCoin(checkpoint, Coins(0)));
    Ok(())
}

fn coins(_arguments: In<Vec<Value>>, coins: Res<Coins>) -> Result<Value, String> {
    Ok(coins.0.into())
}

fn steer(mut controls: ResMut<Controls>, sim: Res<Sim>, mut inputs: MessageWriter<SimInput>) {
    inputs.write(SimInput(Input::Move { who: Who::Player, direction: to_map(controls.direction) }));
    if std::mem::take(&mut controls.whistle)
        && let Some(player) = sim.ask().body("player")
    {
        let at = player.position.into();
        inputs.write(SimInput(Input::Noise { at, range: 400.0, data: Value::Nil }));
    }
}

fn score(
    mut events: MessageReader<SimEvent>,
    mut controls: ResMut<Controls>,
    mut sim: ResMut<Sim>,
    mut coins: ResMut<Coins>,
    mut last: ResMut<LastCoin>,
) -> Result {
    for event in events.read() {
        match event.kind() {
            EventKind::Script { name: "caught", .. } => controls.rewind = true,
            EventKind::Script { name: "taken", .. } => {
                coins.0 += 1;
                *last = LastCoin(sim.ask().checkpoint()?, *coins);
            }
            _ => {}
        }
    }
    if std::mem::take(&mut controls.rewind) {
        sim.restore(&last.0)?;
        *coins = last.1;
    }
    Ok(())
}

fn save_recording(mut sim: ResMut<Sim>) -> Result {
    let path = std::env::args_os().nth(1).unwrap_or("game.replay".into());
    Ok(std::fs::write(path, sim.finish_recording()?)?)
}

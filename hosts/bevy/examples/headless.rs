//! Plays the game of `window/` with no window, and records it in the file of the first argument.

#[path = "../window/src/game.rs"]
mod game;

use bevy_app::{App, AppExit};
use bevy_math::Vec2;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use game::{Coins, Controls};

fn main() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, game::plugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let mut play = |frames, controls| {
        app.insert_resource(controls);
        (0..frames).for_each(|_| app.update());
        app.world().resource::<Coins>().0
    };
    let walk = |direction| Controls { direction, ..Controls::default() };

    assert_eq!(play(60, walk(Vec2::NEG_Y)), 1, "the first coin is taken");
    play(30, Controls { whistle: true, ..walk(Vec2::Y) });
    assert_eq!(play(1, Controls { rewind: true, ..Controls::default() }), 1, "and is kept");
    play(60, Controls { whistle: true, ..walk(Vec2::X) });

    app.world_mut().write_message(AppExit::Success);
    app.update();
}

//! Arrows move, Space whistles, Backspace goes back to the last coin, and Escape quits.
//!
//! `npcsim-bevy-window [FILE]` records the game there, or in `game.replay`.

mod game;

use bevy::prelude::*;
use bevy::window::ExitSystems;
use bevy_npcsim::prelude::*;
use game::{Coins, Controls};

fn main() -> AppExit {
    let window = Window { resolution: (640, 320).into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(game::plugin)
        .insert_resource(ClearColor(Color::srgb(0.11, 0.12, 0.15)))
        .configure_sets(Last, game::Exit.after(ExitSystems))
        .add_systems(Startup, draw_map.after(game::start))
        .add_systems(Update, (read_keys, dress, tint, show_coins.run_if(resource_changed::<Coins>)))
        .run()
}

fn draw_map(mut commands: Commands, sim: Res<Sim>) {
    let sim = sim.ask();
    let (grid, at) =
        (sim.grid(), |point| Transform::from_translation(from_map(point).extend(-1.0)));
    commands.spawn((Camera2d, Msaa::Off, at(grid.bounds().centre())));
    let wall = Sprite::from_color(Color::srgb(0.3, 0.33, 0.4), Vec2::splat(grid.cell_size() - 1.0));
    for cell in grid.cells().filter(|cell| grid.tile(*cell).is_solid()) {
        commands.spawn((wall.clone(), at(grid.centre(cell))));
    }
}

fn dress(mut commands: Commands, bodies: Query<(Entity, &Body), Added<Body>>) {
    for (entity, body) in bodies {
        let sprite = Sprite::from_color(Color::NONE, Vec2::splat(2.0 * body.radius));
        commands.entity(entity).insert((sprite, BehaviourState::default()));
    }
}

fn tint(bodies: Query<(&Body, &BehaviourState, &mut Sprite), Changed<BehaviourState>>) {
    for (body, state, mut sprite) in bodies {
        sprite.color = match (body.group.as_str(), state.0.as_str()) {
            ("player", _) => Color::srgb(0.3, 0.7, 1.0),
            ("mouse", _) => Color::srgb(0.7, 0.7, 0.7),
            ("watchman", "patrol") => Color::srgb(0.4, 0.8, 0.4),
            ("watchman", _) => Color::srgb(1.0, 0.3, 0.25),
            _ => Color::srgb(1.0, 0.85, 0.2),
        };
    }
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut controls: ResMut<Controls>,
    mut exit: MessageWriter<AppExit>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    controls.direction.x = axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
    controls.direction.y = axis(KeyCode::ArrowDown, KeyCode::ArrowUp);
    controls.whistle |= keys.just_pressed(KeyCode::Space);
    controls.rewind |= keys.just_pressed(KeyCode::Backspace);
    if keys.just_pressed(KeyCode::Escape) {
        exit.write(AppExit::Success);
    }
}

fn show_coins(coins: Res<Coins>, mut window: Single<&mut Window>) {
    window.title = format!("Coins: {} of 3", coins.0);
}

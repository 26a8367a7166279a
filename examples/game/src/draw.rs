//! Draws the simulation with plain shapes.

use macroquad::prelude::*;
use npcsim::Simulation;
use npcsim::map::TileKind;

pub fn world(sim: &mut Simulation, blend: f32) {
    clear_background(Color::from_hex(0x1c1f26));
    for cell in sim.grid().cells() {
        let colour = match sim.grid().tile(cell).kind {
            TileKind::Wall => Color::from_hex(0x4a5264),
            TileKind::ClosedDoor => BROWN,
            _ => Color::from_hex(0x262a33),
        };
        let rect = sim.grid().rect(cell);
        draw_rectangle(rect.min.x, rect.min.y, rect.size().x, rect.size().y, colour);
    }
    draw_poly(crate::level::GOLD[0], crate::level::GOLD[1], 4, 9.0, 0.0, GOLD);
    for body in sim.drawing_order() {
        let at = body.previous.lerp(body.position, blend);
        let nose = at + body.heading.unit() * (body.radius + 4.0);
        let colour = match body.state {
            "" => SKYBLUE,
            "chase" | "gloat" => RED,
            "look" => ORANGE,
            _ => LIGHTGRAY,
        };
        draw_circle(at.x, at.y, body.radius, colour);
        draw_line(at.x, at.y, nose.x, nose.y, 2.0, colour);
        if body.group != "mouse" {
            draw_text(body.state, at.x - 20.0, at.y - 14.0, 16.0, colour);
        }
    }
}

pub fn status(message: &str) {
    let keys = "Arrows: move   Space: whistle   E: open the door   Esc: quit";
    draw_text(message, 8.0, screen_height() - 28.0, 20.0, WHITE);
    draw_text(keys, 8.0, screen_height() - 8.0, 16.0, GRAY);
}

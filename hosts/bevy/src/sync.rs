//! Copies bodies into components.

use bevy_ecs::prelude::*;
use bevy_math::Vec3Swizzles;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use crate::components::{BehaviourState, Body, Health, Motion, Reported, Row, from_map};
use crate::sim::Sim;

type Simulated = (With<Body>, Without<Reported>);

pub(crate) fn interpolate(
    mut sim: ResMut<Sim>,
    time: Res<Time<Fixed>>,
    mut bodies: Query<(&mut Row, &mut Transform), Simulated>,
) {
    let blend = if sim.is_playing() { time.overstep_fraction() } else { 1.0 };
    let (handles, points) = sim.bypass_change_detection().points(blend);
    bodies.iter_mut().for_each(|(mut row, mut transform)| {
        if handles.get(row.index as usize) != Some(&row.handle) {
            let Ok(index) = handles.binary_search(&row.handle) else { return };
            row.index = index as u32;
        }
        let point = from_map(points[row.index as usize]);
        if transform.translation.xy() != point {
            transform.translation = point.extend(transform.translation.z);
        }
    });
}

type Details<'a> = AnyOf<(&'a mut Motion, &'a mut BehaviourState, &'a mut Health)>;

/// Fills in the components that the game has asked for.
pub(crate) fn fill_details(sim: Res<Sim>, entities: Query<(&Body, Details)>) {
    let sim = sim.ask();
    for (body, (motion, state, health)) in entities {
        let Some(body) = sim.body(body.handle) else { continue };
        if let Some(mut motion) = motion {
            let (velocity, heading) = (from_map(body.velocity), from_map(body.heading));
            let (facing, status) = (body.facing, body.status);
            motion.set_if_neq(Motion { velocity, heading, facing, status });
        }
        if let Some(mut state) = state.filter(|state| state.0 != body.state) {
            state.0 = body.state.into();
        }
        if let Some(mut health) = health {
            health.set_if_neq(Health(body.health));
        }
    }
}

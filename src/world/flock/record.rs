//! Flocks into a save's records, and back.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::activity::{Activity, ActivityGoal, ActivityKind, ActivityProgress, Formation};
use super::member::{Member, MemberState};
use super::plan::FlockPlan;
use super::state::{DurableState, Flock, KnownTarget};
use crate::save::{ArgumentRecord, FlockRecord, TaskRecord};
use crate::world::{Serial, World};

/// Its parties, their corridors and each member's place on them.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactFlock<'a> {
    plan: Cow<'a, FlockPlan>,
    members: Vec<MemberState>,
}

impl<'a> ExactFlock<'a> {
    pub(super) fn of(flock: &'a Flock) -> Self {
        let (members, _, plan) = flock.parts();
        Self { plan: Cow::Borrowed(plan), members: members.iter().map(Member::state).collect() }
    }
}

pub(super) fn record(flock: &Flock) -> FlockRecord {
    let DurableState { leader, election, election_delay, target, ref activity, progress } =
        *flock.parts().1;
    FlockRecord {
        serial: flock.actor().serial.0,
        members: flock.members().map(|member| member.serial.0).collect(),
        leader: leader.map(|serial| serial.0),
        election,
        election_delay,
        target: target.map(|it| it.who.0),
        target_at: target.map(|it| it.at.into()).unwrap_or_default(),
        target_tick: target.map_or(0, |it| it.tick),
        task: activity.as_ref().map(record_activity),
        progress: progress.name().into(),
    }
}

/// Every kind of activity with this radius, by its name in a save.
fn kinds(radius: f32) -> [(&'static str, ActivityKind); 6] {
    [
        ("herd", ActivityKind::Herd),
        ("line", ActivityKind::Formation(Formation::Line)),
        ("column", ActivityKind::Formation(Formation::Column)),
        ("wedge", ActivityKind::Formation(Formation::Wedge)),
        ("surround", ActivityKind::Surround { radius }),
        ("search", ActivityKind::Search { radius }),
    ]
}

fn record_activity(
    &Activity { goal, kind, speed, flank, gather, ref breachers }: &Activity,
) -> TaskRecord {
    let radius = match kind {
        ActivityKind::Surround { radius } | ActivityKind::Search { radius } => radius,
        ActivityKind::Herd | ActivityKind::Formation(_) => 0.0,
    };
    let shape =
        kinds(radius).into_iter().find(|(_, it)| *it == kind).map_or("", |(name, _)| name).into();
    let goal = Some(match goal {
        ActivityGoal::Point(point) => ArgumentRecord::Point(point.into()),
        ActivityGoal::Body(serial) => ArgumentRecord::Body(serial.0),
    });
    let breachers = breachers.iter().map(|serial| serial.0).collect();
    TaskRecord { goal, shape, radius, speed, flank, gather, breachers }
}

/// `None` if it is damaged.
pub(super) fn restore(
    world: &World,
    record: FlockRecord,
    exact: Option<ExactFlock<'_>>,
) -> Option<Flock> {
    let FlockRecord { serial, members, leader, election, election_delay, .. } = record;
    let actor = world.roster.by_serial(Serial(serial)).filter(|actor| actor.slot.is_none())?;
    (members.is_sorted() && leader.is_none_or(|leader| members.contains(&leader))).then_some(())?;
    let member = |serial| Member::new(world.roster.by_serial(Serial(serial))?, world);
    let target = |who| KnownTarget {
        who: Serial(who),
        at: record.target_at.into(),
        tick: record.target_tick,
    };
    let stages =
        [ActivityProgress::Starting, ActivityProgress::Running, ActivityProgress::Complete];
    let durable = DurableState {
        leader: leader.map(Serial),
        election,
        election_delay,
        target: record.target.map(target),
        activity: match record.task {
            Some(activity) => Some(restore_activity(activity)?),
            None => None,
        },
        progress: stages.into_iter().find(|stage| stage.name() == record.progress)?,
    };
    let mut members: Vec<Member> = members.into_iter().map(member).collect::<Option<_>>()?;
    let mut plan = FlockPlan::default();
    if let Some(exact) = exact {
        plan = exact.plan.into_owned();
        plan.restore().then_some(())?;
        members.iter_mut().zip(exact.members).for_each(|(it, saved)| it.restore(saved));
    }
    Some(Flock::from_parts(actor, members, durable, plan))
}

fn restore_activity(
    TaskRecord { goal, shape, radius, speed, flank, gather, breachers }: TaskRecord,
) -> Option<Activity> {
    let goal = match goal? {
        ArgumentRecord::Point(point) => ActivityGoal::Point(point.into()),
        ArgumentRecord::Body(serial) => ActivityGoal::Body(Serial(serial)),
        ArgumentRecord::Number(_) => return None,
    };
    let (_, kind) = kinds(radius).into_iter().find(|(name, _)| *name == shape)?;
    Some(Activity {
        goal,
        kind,
        speed,
        flank,
        gather,
        breachers: breachers.into_iter().map(Serial).collect(),
    })
}

//! Flocks into a save's records, and back.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::herd::Footing;
use super::organise::Plan;
use super::task::{Formation, Manner, Progress, Task, TaskGoal};
use super::{Facts, Flock, Flocks, Member, Quarry};
use crate::save::{ArgumentRecord, FlockRecord, TaskRecord};
use crate::world::{Serial, World};

/// Its parties, their courses and each member's place on them.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactFlock<'a> {
    plan: Cow<'a, Plan>,
    footings: Vec<Footing>,
}

impl Flocks {
    pub fn record(&self) -> Vec<FlockRecord> {
        self.all().iter().map(record).collect()
    }

    pub fn exact(&self) -> Vec<ExactFlock<'_>> {
        let footings = |flock: &Flock| flock.members.iter().map(|member| member.footing).collect();
        self.all()
            .iter()
            .map(|it| ExactFlock { plan: Cow::Borrowed(&it.plan), footings: footings(it) })
            .collect()
    }

    /// Once every actor is back. With no exact part, flocks plan afresh. `None` if it is damaged.
    pub fn restore(
        &mut self,
        world: &World,
        records: Vec<FlockRecord>,
        exact: Vec<ExactFlock<'_>>,
    ) -> Option<()> {
        let mut exact = exact.into_iter();
        for record in records {
            let mut flock = restore(world, record)?;
            if let Some(ExactFlock { plan, footings }) = exact.next() {
                flock.plan = plan.into_owned();
                flock.plan.restore().then_some(())?;
                flock.members.iter_mut().zip(footings).for_each(|(it, saved)| it.footing = saved);
            }
            self.push(flock)?;
        }
        Some(())
    }
}

fn record(flock: &Flock) -> FlockRecord {
    let Facts { leader, election, election_delay, quarry, ref task, progress } = flock.facts;
    FlockRecord {
        serial: flock.actor.serial.0,
        members: flock.members().map(|member| member.serial.0).collect(),
        leader: leader.map(|serial| serial.0),
        election,
        election_delay,
        target: quarry.map(|it| it.who.0),
        target_at: quarry.map(|it| it.at.into()).unwrap_or_default(),
        target_tick: quarry.map_or(0, |it| it.tick),
        task: task.as_ref().map(record_task),
        progress: progress.name().into(),
    }
}

/// Every manner with this radius, by its name in a save.
fn manners(radius: f32) -> [(&'static str, Manner); 6] {
    [
        ("herd", Manner::Herd),
        ("line", Manner::Formation(Formation::Line)),
        ("column", Manner::Formation(Formation::Column)),
        ("wedge", Manner::Formation(Formation::Wedge)),
        ("surround", Manner::Surround { radius }),
        ("search", Manner::Search { radius }),
    ]
}

fn record_task(&Task { goal, manner, speed, flank, gather, ref breachers }: &Task) -> TaskRecord {
    let radius = match manner {
        Manner::Surround { radius } | Manner::Search { radius } => radius,
        Manner::Herd | Manner::Formation(_) => 0.0,
    };
    let shape = manners(radius)
        .into_iter()
        .find(|(_, it)| *it == manner)
        .map_or("", |(name, _)| name)
        .into();
    let goal = Some(match goal {
        TaskGoal::Point(point) => ArgumentRecord::Point(point.into()),
        TaskGoal::Body(serial) => ArgumentRecord::Body(serial.0),
    });
    let breachers = breachers.iter().map(|serial| serial.0).collect();
    TaskRecord { goal, shape, radius, speed, flank, gather, breachers }
}

fn restore(world: &World, record: FlockRecord) -> Option<Flock> {
    let FlockRecord { serial, members, leader, election, election_delay, .. } = record;
    let actor = world.roster.by_serial(Serial(serial)).filter(|actor| actor.slot.is_none())?;
    (members.is_sorted() && leader.is_none_or(|leader| members.contains(&leader))).then_some(())?;
    let member = |serial| Member::new(world.roster.by_serial(Serial(serial))?, world);
    let quarry =
        |who| Quarry { who: Serial(who), at: record.target_at.into(), tick: record.target_tick };
    let stages = [Progress::Starting, Progress::Running, Progress::Complete];
    let facts = Facts {
        leader: leader.map(Serial),
        election,
        election_delay,
        quarry: record.target.map(quarry),
        task: match record.task {
            Some(task) => Some(restore_task(task)?),
            None => None,
        },
        progress: stages.into_iter().find(|stage| stage.name() == record.progress)?,
    };
    Some(Flock {
        actor,
        members: members.into_iter().map(member).collect::<Option<_>>()?,
        facts,
        plan: Plan::default(),
    })
}

fn restore_task(
    TaskRecord { goal, shape, radius, speed, flank, gather, breachers }: TaskRecord,
) -> Option<Task> {
    let goal = match goal? {
        ArgumentRecord::Point(point) => TaskGoal::Point(point.into()),
        ArgumentRecord::Body(serial) => TaskGoal::Body(Serial(serial)),
        ArgumentRecord::Number(_) => return None,
    };
    let (_, manner) = manners(radius).into_iter().find(|(name, _)| *name == shape)?;
    Some(Task {
        goal,
        manner,
        speed,
        flank,
        gather,
        breachers: breachers.into_iter().map(Serial).collect(),
    })
}

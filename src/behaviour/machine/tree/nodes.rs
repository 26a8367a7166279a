//! The rule of each node that has children.

use smallvec::SmallVec;

use super::pass::Pass;
use super::pass::Status::{self, Failure, Running, Success};
use super::steps;
use crate::behaviour::conditions::{Operand, Validity};
use crate::behaviour::definition::{NodeId, NodeKind, Score};
use crate::behaviour::progress::{Awaits, NodeProgress};
use crate::source::Result;

/// Starts a node, or goes on with it. `is_open`: [`opens`] has just said so.
pub(super) fn run(pass: &mut Pass<'_, '_, '_>, id: NodeId, is_open: bool) -> Result<Status> {
    let node = pass.tree.node(id);
    let children = &node.children[..];
    let status = match &node.kind {
        NodeKind::Steps => sequence(pass, id, children, false)?,
        NodeKind::Sequence => sequence(pass, id, children, true)?,
        NodeKind::Selector => selector(pass, id, children)?,
        NodeKind::Parallel => parallel(pass, id, children)?,
        NodeKind::Utility(scores) => utility(pass, id, children, scores)?,
        NodeKind::Random(weights) => random(pass, id, children, weights)?,
        NodeKind::Loop => repeat(pass, id, children[0], None)?,
        NodeKind::Times(count) => repeat(pass, id, children[0], Some((count, Success)))?,
        NodeKind::Retry(count) => repeat(pass, id, children[0], Some((count, Failure)))?,
        NodeKind::Timeout(seconds) => timeout(pass, id, children[0], seconds)?,
        NodeKind::Guard(_) | NodeKind::Cooldown(_) if !is_open && !opens(pass, id)? => Failure,
        NodeKind::Guard(_) => pass_on(pass, id, children[0], true)?,
        NodeKind::Cooldown(seconds) => cooldown(pass, id, children[0], seconds)?,
        NodeKind::Named(_) => pass_on(pass, id, children[0], is_open)?,
        NodeKind::Invert => match pass_on(pass, id, children[0], false)? {
            Running => Running,
            ended => Status::of(ended == Failure),
        },
        NodeKind::Condition(condition) => Status::of(pass.test(id, condition)?),
        NodeKind::Wait(_)
        | NodeKind::Await(_)
        | NodeKind::Until(_)
        | NodeKind::Follow(..)
        | NodeKind::Call(..) => steps::run(pass, id)?,
    };
    if status != Running {
        pass.end(id);
    }
    Ok(status)
}

/// Whether the guards and the cooldowns at the head of a branch let it start or go on.
fn opens(pass: &mut Pass<'_, '_, '_>, mut id: NodeId) -> Result<bool> {
    let was_open = pass.progress.get(id).is_some();
    loop {
        let node = pass.tree.node(id);
        match &node.kind {
            NodeKind::Guard(condition) if !pass.guard_holds(id, condition, was_open)? => {
                return Ok(false);
            }
            NodeKind::Cooldown(_) => {
                if let Some(end) = pass.progress.cooling_until(id, pass.tick) {
                    pass.watch(Validity::until(end));
                    return Ok(false);
                }
            }
            NodeKind::Guard(_) | NodeKind::Named(_) => {}
            _ => return Ok(true),
        }
        id = node.children[0];
    }
}

fn pass_on(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    child: NodeId,
    is_open: bool,
) -> Result<Status> {
    if pass.progress.get(id).is_none() {
        pass.progress.put(NodeProgress::new(id, Awaits::Child));
    }
    run(pass, child, is_open)
}

fn has_ended(pass: &Pass<'_, '_, '_>, child: NodeId) -> bool {
    pass.progress.get(child).is_some_and(|it| it.awaits == Awaits::Parent)
}

fn note_ended(pass: &mut Pass<'_, '_, '_>, child: NodeId) {
    pass.progress.put(NodeProgress::new(child, Awaits::Parent));
}

fn sequence(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    children: &[NodeId],
    can_fail: bool,
) -> Result<Status> {
    for (index, &child) in children.iter().enumerate().skip(pass.progress.child(id).unwrap_or(0)) {
        pass.progress.put(NodeProgress::at_child(id, index));
        match run(pass, child, false)? {
            Running => return Ok(Running),
            Failure if can_fail => return Ok(Failure),
            Success | Failure => {}
        }
    }
    Ok(Success)
}

fn selector(pass: &mut Pass<'_, '_, '_>, id: NodeId, children: &[NodeId]) -> Result<Status> {
    let current = pass.progress.child(id).unwrap_or(0).min(children.len());
    let interrupting = interruption(pass, &children[..current])?;
    if let Some((index, &interrupted)) = interrupting.zip(children.get(current)) {
        pass.end(interrupted);
        pass.progress.forget(children[index], interrupted, pass.tick);
    }
    for (index, &child) in children.iter().enumerate().skip(interrupting.unwrap_or(current)) {
        let is_guarded = pass.tree.node(child).is_guarded;
        if is_guarded && interrupting != Some(index) && !opens(pass, child)? {
            if pass.progress.get(child).is_some() {
                pass.end(child);
            }
            continue;
        }
        pass.progress.put(NodeProgress::at_child(id, index));
        match run(pass, child, is_guarded)? {
            Failure if is_guarded => {
                note_ended(pass, child);
                // Its failure may have started a cooldown, which closes it.
                pass.watch(Validity::THIS_TICK);
            }
            Failure => {}
            status => return Ok(status),
        }
    }
    Ok(Failure)
}

/// The first of a selector's earlier branches that has come to be open. One that failed while it
/// was open must close first, or it would interrupt at every thought.
fn interruption(pass: &mut Pass<'_, '_, '_>, earlier: &[NodeId]) -> Result<Option<usize>> {
    let tree = pass.tree;
    for (index, &child) in earlier.iter().enumerate().filter(|(_, it)| tree.node(**it).is_guarded) {
        match (has_ended(pass, child), opens(pass, child)?) {
            (false, true) => return Ok(Some(index)),
            (true, false) => {
                pass.progress.forget(child, child, pass.tick);
                pass.watch(Validity::THIS_TICK);
            }
            _ => {}
        }
    }
    Ok(None)
}

fn parallel(pass: &mut Pass<'_, '_, '_>, id: NodeId, children: &[NodeId]) -> Result<Status> {
    pass.progress.put(NodeProgress::new(id, Awaits::Child));
    let mut status = Success;
    for &child in children {
        if has_ended(pass, child) {
            continue;
        }
        match run(pass, child, false)? {
            Failure => return Ok(Failure),
            Success => note_ended(pass, child),
            Running if pass.switch.is_some() => return Ok(Running),
            Running => status = Running,
        }
    }
    Ok(status)
}

fn utility(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    children: &[NodeId],
    scores: &[Score],
) -> Result<Status> {
    if let Some(&child) = pass.progress.child(id).and_then(|index| children.get(index)) {
        match run(pass, child, false)? {
            Failure => note_ended(pass, child),
            status => return Ok(status),
        }
    }
    let mut untried = SmallVec::<[(usize, f64); 8]>::new();
    for (index, score) in scores.iter().enumerate() {
        if !has_ended(pass, children[index]) {
            untried.push((index, pass.score(id, score)? + 0.0));
        }
    }
    // The sort is stable, so of equal scores the earlier goes first.
    untried.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (index, score) in untried {
        pass.progress
            .put(NodeProgress { score: score as f32, ..NodeProgress::at_child(id, index) });
        match run(pass, children[index], false)? {
            Failure => note_ended(pass, children[index]),
            status => return Ok(status),
        }
    }
    Ok(Failure)
}

fn random(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    children: &[NodeId],
    weights: &[Score],
) -> Result<Status> {
    if pass.progress.get(id).is_none() {
        let (mut total, mut bounds) = (0.0, SmallVec::<[(usize, f64); 8]>::new());
        for (index, weight) in weights.iter().enumerate() {
            let weight = pass.score(id, weight)?;
            if weight > 0.0 {
                total += weight;
                bounds.push((index, total));
            }
        }
        let Some(last) = bounds.last() else { return Ok(Failure) };
        let world = &mut pass.mind.runner.state.world;
        let roll = total * world.roll(pass.mind.actor, |dice, stream| dice.fraction(stream));
        let &(index, _) = bounds.iter().find(|(_, bound)| roll < *bound).unwrap_or(last);
        pass.progress.put(NodeProgress::at_child(id, index));
    }
    let chosen = pass.progress.child(id).and_then(|index| children.get(index));
    chosen.map_or(Ok(Failure), |&child| run(pass, child, false))
}

/// `limit` has the most rounds, and the result on which it goes round again. With none, it always does.
fn repeat(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    child: NodeId,
    limit: Option<(&Operand, Status)>,
) -> Result<Status> {
    let (most, repeats_on) = match limit {
        Some((count, status)) => (pass.number(id, count)?.floor(), Some(status)),
        None => (f64::INFINITY, None),
    };
    let round = |count, tick, awaits| NodeProgress { count, tick, ..NodeProgress::new(id, awaits) };
    let (mut count, mut began) = match pass.progress.get(id).cloned() {
        None if most < 1.0 => return Ok(repeats_on.unwrap_or(Success)),
        None => (0, pass.tick),
        Some(it) if it.awaits != Awaits::Thought => (it.count, it.tick),
        Some(it) if pass.awaits_thought(it.tick) => return Ok(Running),
        Some(it) => (it.count, pass.tick),
    };
    loop {
        pass.progress.put(round(count, began, Awaits::Child));
        let status = run(pass, child, false)?;
        count = count.saturating_add(1);
        if status == Running
            || repeats_on.is_some_and(|it| it != status)
            || f64::from(count) >= most
        {
            return Ok(status);
        }
        if std::mem::replace(&mut began, pass.tick) == pass.tick {
            pass.progress.put(round(count, pass.tick, Awaits::Thought));
            pass.watch(Validity::THIS_TICK);
            return Ok(Running);
        }
    }
}

fn timeout(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    child: NodeId,
    seconds: &Operand,
) -> Result<Status> {
    match pass.progress.get(id) {
        None => pass.set_timer(id, pass.number(id, seconds)?)?,
        Some(it) if it.awaits == Awaits::Nothing => return Ok(Failure),
        Some(_) => {}
    }
    run(pass, child, false)
}

fn cooldown(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    child: NodeId,
    seconds: &Operand,
) -> Result<Status> {
    let (is_new, steps_before) = (pass.progress.get(id).is_none(), pass.steps_begun());
    let status = run(pass, child, true)?;
    // A child that was only turned away by its conditions has not run.
    if is_new && (status != Failure || pass.steps_begun() != steps_before) {
        let count = pass.mind.runner.state.world.time.ticks(pass.number(id, seconds)?);
        pass.progress
            .put(NodeProgress { count, ..NodeProgress::new(id, Awaits::ChildThenCooldown) });
    }
    Ok(status)
}

//! One pass over a tree: what its nodes can ask and do.

use crate::behaviour::branch::{self, Branches};
use crate::behaviour::conditions::{Operand, Validity};
use crate::behaviour::context::Callback;
use crate::behaviour::definition::{Condition, NodeId, Score, Tree};
use crate::behaviour::machine::active::{ActiveMind, Extra, Switch};
use crate::behaviour::machine::evaluator::Evaluator;
use crate::behaviour::progress::{Awaits, NodeProgress, TreeProgress};
use crate::source::Result;
use crate::value::{Name, Problem, Value};
use crate::world::{Owner, Owners};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Running,
    Success,
    Failure,
}

impl Status {
    pub fn of(succeeds: bool) -> Self {
        if succeeds { Self::Success } else { Self::Failure }
    }
}

pub(super) struct Pass<'p, 'r, 'a> {
    pub mind: &'p mut ActiveMind<'r, 'a>,
    pub tree: &'r Tree,
    pub progress: TreeProgress,
    pub tick: u32,
    /// A step has named a state. It counts as running, and no other node runs after it.
    pub switch: Option<Switch>,
    depth: u8,
    is_thought: bool,
    /// How long a later pass would find nothing to do, but for timers, walks and events.
    validity: Validity,
    polls: bool,
    steps_begun: u32,
    /// What each condition that came to hold in this pass found, if the tree has names to report.
    findings: Vec<(NodeId, Name)>,
}

impl<'p, 'r, 'a> Pass<'p, 'r, 'a> {
    pub fn new(
        mind: &'p mut ActiveMind<'r, 'a>,
        tree: &'r Tree,
        progress: TreeProgress,
        is_thought: bool,
    ) -> Self {
        Self {
            tick: mind.runner.state.world.time.tick(),
            depth: mind.behaviour.state(progress.state).depth(),
            mind,
            tree,
            progress,
            switch: None,
            is_thought,
            validity: Validity::CONSTANT,
            polls: false,
            steps_begun: 0,
            findings: Vec::new(),
        }
    }

    pub fn finish(mut self) -> (TreeProgress, Validity, Option<Switch>) {
        // A switch cuts the pass short, maybe before it has come to a guard.
        self.progress.polls = self.polls || (self.switch.is_some() && self.progress.polls);
        (self.progress, self.validity, self.switch)
    }

    /// Asks for another pass on the first thought after `validity` runs out.
    pub fn watch(&mut self, validity: Validity) {
        self.validity = self.validity.and(validity);
        self.polls = true;
    }

    /// Whether a node that has waited for a thought since the tick `since` must wait on.
    pub fn awaits_thought(&mut self, since: u32) -> bool {
        let waits = !self.is_thought || self.tick <= since;
        if waits {
            self.watch(Validity::THIS_TICK);
        }
        waits
    }

    /// A node ends or is interrupted, with all that is under it.
    #[inline]
    pub fn end(&mut self, id: NodeId) {
        let node = self.tree.node(id);
        self.progress.forget(id, node.last, self.tick);
        if node.owner == id {
            let owners = Owners::branches(self.depth, id, node.last);
            self.mind.runner.state.cancel_owned(self.mind.actor, owners);
        }
    }

    pub fn set_timer(&mut self, id: NodeId, seconds: f64) -> Result<()> {
        let (sim, owner) = (&mut **self.mind.runner.state, Owner { depth: self.depth, branch: id });
        sim.timers.wake_tree(&mut sim.world, self.mind.actor, seconds, owner)?;
        self.progress.put(NodeProgress::new(id, Awaits::Timer));
        Ok(())
    }

    pub fn callback(&self, id: NodeId, repeats: bool) -> Callback {
        let owner = Some(Owner { depth: self.depth, branch: self.tree.node(id).owner });
        Callback { owner, ..self.mind.callback(None, repeats) }
    }

    pub fn number(&self, id: NodeId, operand: &Operand) -> Result<f64> {
        self.mind.number(operand, self.tree.node(id).site.as_ref())
    }

    pub fn score(&mut self, id: NodeId, score: &Score) -> Result<f64> {
        let function = match score {
            Score::Operand(operand) => return self.number(id, operand),
            Score::Lua(function, _) => function,
        };
        match self.mind.call(self.callback(id, true), function, Extra::None)?.0 {
            mlua::Value::Nil | mlua::Value::Boolean(false) => Ok(0.0),
            mlua::Value::Integer(whole) => Ok(whole as f64),
            mlua::Value::Number(number) if number.is_finite() => Ok(number),
            other => {
                let found = other.as_number().map_or(other.type_name().into(), |it| it.to_string());
                let message = format!("a score or a weight must be a finite number, not {found}");
                Err(self.mind.blame(function, "tree", Problem::new(message)))
            }
        }
    }

    /// Whether a node's condition holds now.
    pub fn test(&mut self, id: NodeId, condition: &Condition) -> Result<bool> {
        Ok(self.evaluate(id, condition, false)?.0)
    }

    /// The same for a guard's, which is then watched. `held`: it held when it was last tried.
    pub fn guard_holds(&mut self, id: NodeId, condition: &Condition, held: bool) -> Result<bool> {
        let (holds, validity) = self.evaluate(id, condition, held)?;
        self.watch(validity);
        Ok(holds)
    }

    fn evaluate(
        &mut self,
        id: NodeId,
        condition: &Condition,
        held: bool,
    ) -> Result<(bool, Validity)> {
        let mut evaluator = Evaluator::new(true, None);
        let holds = evaluator.holds(self.mind, Some(condition), held, Some(self.depth.into()))?;
        if holds && !held && self.tree.has_names {
            self.findings.push((id, evaluator.explain(self.mind, None)));
        }
        Ok((holds, evaluator.validity()))
    }

    pub fn steps_begun(&self) -> u32 {
        self.steps_begun
    }

    /// Call as a step begins. A named branch is reported with its first step, and not before, so
    /// that one whose conditions fail makes no noise.
    #[inline]
    pub fn begin_step(&mut self, id: NodeId) {
        self.steps_begun += 1;
        if self.tree.has_names {
            self.report_branch(id);
        }
    }

    fn report_branch(&mut self, step: NodeId) {
        let tree = self.tree;
        let names = || tree.ancestry(step).filter(|id| tree.node(*id).is_named());
        let Some(named) = names().next().filter(|id| self.progress.child(*id) == Some(0)) else {
            return;
        };
        if self.progress.shown.replace(named) != Some(named) {
            self.show_branch(named);
        }
        for id in names() {
            self.progress.put(NodeProgress::at_child(id, 1));
            tree.node(id).reached.set();
        }
    }

    fn show_branch(&mut self, named: NodeId) {
        let (tree, behaviour) = (self.tree, self.mind.behaviour);
        let branches = Branches { tree, progress: &self.progress, params: &behaviour.params };
        let words = |cause| match self.findings.iter().rfind(|(node, _)| *node == cause) {
            Some((_, finding)) => Some(finding.to_string()),
            None => branches.reason(cause),
        };
        let why: Vec<String> = branches.causes(named).into_iter().filter_map(words).collect();
        let data = Value::table([
            ("state", behaviour.state(self.progress.state).name.clone().into()),
            ("name", branch::full_name(tree, named).into()),
            ("why", why.join(", ").into()),
        ]);
        self.mind.runner.state.world.show(Some(self.mind.actor), "branch", data);
    }
}

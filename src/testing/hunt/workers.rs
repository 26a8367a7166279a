//! Plays a round of episodes on several threads, each with a simulation of its own.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::Scope;

use super::archive::Archive;
use super::checkpoints::Checkpoints;
use super::episode::{Episode, Outcome, Setting, Task};
use super::run::Run;
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result};
use crate::testing::coverage::Coverage;

/// In bytes: a main thread's, for scripts that nest deeply.
const STACK: usize = 8 << 20;

/// The archive does not change while a round is played.
struct Round {
    archive: Arc<Archive>,
    tasks: Mutex<Vec<Task>>,
}

type Played = Result<(Vec<Outcome>, Coverage)>;

struct Worker {
    run: Run,
    checkpoints: Checkpoints,
}

impl Worker {
    fn new(scenario: &Scenario) -> Result<Self> {
        Ok(Self { run: Run::new(scenario)?, checkpoints: Checkpoints::default() })
    }

    /// Takes tasks until there are none.
    fn play(&mut self, round: &Round, setting: &Setting<'_>) -> Played {
        let (mut outcomes, mut coverage) = (Vec::new(), Coverage::default());
        while let Some(task) = self.take(round) {
            if self.checkpoints.go_to(&task.from, &mut self.run, setting.stop)? {
                let given = (setting, &*round.archive, &task);
                outcomes.push(Episode::play(given, &mut self.run, &mut self.checkpoints));
                // Now, since a rollback drops a behaviour that was loaded in mid-run.
                coverage.add(self.run.sim().outlines());
            }
        }
        Ok((outcomes, coverage))
    }

    /// It prefers a task for which it has the checkpoint.
    fn take(&self, round: &Round) -> Option<Task> {
        let mut tasks = round.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        match tasks.iter().position(|task| self.checkpoints.has(&task.from)) {
            Some(index) => Some(tasks.swap_remove(index)),
            None => tasks.pop(),
        }
    }
}

/// The calling thread's worker, and those of the others, which end when this is dropped.
pub(super) struct Workers<'a> {
    own: Worker,
    others: Vec<(Sender<Arc<Round>>, Receiver<Played>)>,
    setting: &'a Setting<'a>,
    pub coverage: Coverage,
}

impl<'a> Workers<'a> {
    pub fn start(
        scope: &'a Scope<'a, '_>,
        threads: usize,
        scenario: &'a Scenario,
        setting: &'a Setting<'a>,
    ) -> Result<Self> {
        let spawn = |_| {
            let ((ask, rounds), (answer, answers)) = (channel::<Arc<Round>>(), channel());
            let work = move || {
                let mut worker = Worker::new(scenario);
                for round in rounds {
                    let worker = worker.as_mut().map_err(|error| error.clone());
                    let played = worker.and_then(|worker| worker.play(&round, setting));
                    // The archive can be changed only once nobody holds it.
                    drop(round);
                    _ = answer.send(played);
                }
            };
            let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
            thread.ok().map(|_| (ask, answers))
        };
        // If the system gives fewer threads, the hunt is only slower.
        let others = (1..threads).map_while(spawn).collect();
        Ok(Self { own: Worker::new(scenario)?, others, setting, coverage: Coverage::default() })
    }

    /// Gives the outcomes in the order of the tasks.
    pub fn play(&mut self, archive: &Arc<Archive>, tasks: Vec<Task>) -> Result<Vec<Outcome>> {
        let helpers = &self.others[..self.others.len().min(tasks.len().saturating_sub(1))];
        let round = Arc::new(Round { archive: archive.clone(), tasks: Mutex::new(tasks) });
        helpers.iter().for_each(|(ask, _)| _ = ask.send(round.clone()));
        let (mut outcomes, coverage) = self.own.play(&round, self.setting)?;
        self.coverage.merge(coverage);
        for (_, answers) in helpers {
            let lost = |_| Diagnostic::new("a panic has stopped one of the hunt's threads");
            let (more, coverage) = answers.recv().map_err(lost)??;
            outcomes.extend(more);
            self.coverage.merge(coverage);
        }
        outcomes.sort_by_key(|outcome| outcome.number);
        Ok(outcomes)
    }
}

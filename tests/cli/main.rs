//! The command line and the testing library, as a user meets them: in temporary projects.

mod check;
mod events;
mod graph;
mod hunt;
mod init;
mod outputs;
mod planted;
mod project;
mod run;
mod shipped;
mod snapshots;
mod test;
mod verdicts;
mod watchdogs;

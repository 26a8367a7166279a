//! The command line and the testing library, as a user meets them: in temporary projects.

mod check;
mod events;
mod graph;
mod init;
mod outputs;
mod project;
mod run;
mod shipped;
mod snapshots;
mod test;

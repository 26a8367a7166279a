//! The Lua sandbox, its API and state machines.

mod sandbox;

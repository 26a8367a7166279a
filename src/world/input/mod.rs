//! Inputs, and the description of a body to spawn.

//! Snapshots, expectations and sweeps.

//! A Lua whose results depend on its inputs alone.

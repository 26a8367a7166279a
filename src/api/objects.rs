//! `world:objects`.

use super::call::{Call, Reply};
use crate::lua::Returned;
use crate::map::MapObject;
use crate::value::Value;

/// What making one value of a table costs, in Lua instructions.
const VALUE_COST: usize = 8;

/// A new list each time, so a script may change it.
pub(super) fn objects(call: &mut Call<'_>, (): ()) -> Reply {
    let class = if call.is_nil(2) { None } else { Some(call.name(2)?) };
    let all = call.state.world.map.objects();
    let chosen = all.iter().filter(|object| class.as_ref().is_none_or(|class| object.is(class)));
    let list = Value::List(chosen.map(MapObject::to_value).collect());
    call.charge(all.len() + VALUE_COST * list.size())?;
    call.push_value(&list).map(Returned::from)
}

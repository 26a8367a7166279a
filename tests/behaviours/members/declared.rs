//! Reads `types/`, and judges a Lua value by it.

use std::collections::BTreeMap;

/// Shows values, and says whether one is of a LuaCATS type. `ALIASES` and `CLASSES` come before it.
const INSPECTOR: &str = r#"
local function is_body(value)
  return type(value) == 'userdata' and select(2, pcall(function() return value.exists end)) == true
end

local function show(value)
  if is_body(value) then return value.id end
  if type(value) == 'string' then return "'" .. value .. "'" end
  if type(value) == 'number' then return (('%.2f'):format(value + 0.0):gsub('%.?0*$', '')) end
  if type(value) == 'function' then return 'function' end
  if type(value) ~= 'table' and type(value) ~= 'userdata' then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = (type(key) == 'string' and key .. '=' or '') .. show(item)
  end
  local is_point = type(value) == 'table' and value.x and value.x == value[1] and value.y == value[2]
  return (is_point and '(%s)' or '{%s}'):format(table.concat(parts, ', '))
end

local function split(text, separator)
  local parts, depth = { '' }, 0
  for c in text:gmatch('.') do
    depth = depth + (c:find('[({<]') and 1 or c:find('[)}>]') and -1 or 0)
    if c == separator and depth == 0 then parts[#parts + 1] = '' else parts[#parts] = parts[#parts] .. c end
  end
  return parts
end

local function fits(value, kind)
  local function all(items, test)
    for key, item in pairs(items) do if not test(item, key) then return false end end
    return true
  end
  local function has(field, key)
    if key:sub(1, 1) ~= '[' then return fits(value[key], field) end
    return all(value, function(item, own) return not fits(own, key:sub(2, -2)) or fits(item, field) end)
  end
  local choices = split(kind, '|')
  if kind:find('^fun%(') then return type(value) == 'function' end
  if #choices > 1 then return not all(choices, function(choice) return not fits(value, choice) end) end
  if kind:find('%?$') then return value == nil or fits(value, kind:sub(1, -2)) end
  if kind:find('%[%]$') then
    return type(value) == 'table' and all(value, function(item, key) return fits(key, 'integer') and fits(item, kind:sub(1, -3)) end)
  end
  if kind:find('^%(') then return fits(value, kind:sub(2, -2)) end
  if kind:find('^"') then return value == kind:sub(2, -2) end
  if kind:find('^{') then
    return type(value) == 'table' and all(split(kind:sub(2, -2), ','), function(pair)
      local key, field = pair:match('^ *(.-): (.-) *$')
      return has(field, key)
    end)
  end
  if kind:find('^table<') then return (pcall(pairs, value)) end
  if kind == 'npcsim.Npc' then return is_body(value) end
  if kind == 'npcsim.Flock' then return is_body(value) and pcall(function() return value.size end) end
  if ALIASES[kind] then return fits(value, ALIASES[kind]) end
  if CLASSES[kind] then return type(value) == 'table' and all(CLASSES[kind], has) end
  if kind == 'integer' then return math.type(value) == 'integer' end
  return kind == 'any' or type(value) == kind
end

local function report(kinds, ...)
  local shown = {}
  for index = 1, select('#', ...) do shown[index] = show((select(index, ...))) end
  local text = #shown > 0 and table.concat(shown, ', ') or '-'
  for index = 1, kinds and math.max(#kinds, #shown) or 0 do
    if not (kinds[index] and fits((select(index, ...)), kinds[index])) then
      text = ('%s, but value %d is declared as %s'):format(text, index, kinds[index] or 'absent')
    end
  end
  print(text)
end"#;

/// What the files in `types/` say.
#[derive(Default)]
pub struct Declared {
    aliases: BTreeMap<&'static str, &'static str>,
    /// Each class's fields with their types, inherited ones first.
    classes: BTreeMap<&'static str, Vec<(&'static str, &'static str)>>,
    /// By `Class.name`: whether it is a function, and the types of what it gives.
    pub members: BTreeMap<String, (bool, Vec<&'static str>)>,
}

/// A type, without the name or the comment that follows it.
fn leading_type(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from("({<".contains(c)) - i32::from(")}>".contains(c));
        c == ' ' && depth == 0
    });
    &text[..end.unwrap_or(text.len())]
}

impl Declared {
    pub fn read() -> Self {
        let text = [
            include_str!("../../../types/npcsim.lua"),
            include_str!("../../../types/behaviour.lua"),
            include_str!("../../../types/world.lua"),
            include_str!("../../../types/flock.lua"),
        ];
        let (mut all, mut class, mut returns) = (Self::default(), "", Vec::new());
        let member = |class: &str, name| format!("{}.{name}", class.trim_start_matches("npcsim."));
        for (word, rest) in text.into_iter().flat_map(str::lines).flat_map(|it| it.split_once(' '))
        {
            let (name, after) = rest.split_once(' ').unwrap_or((rest, ""));
            match word {
                "---@alias" => _ = all.aliases.insert(name, leading_type(after)),
                "---@class" => {
                    class = name.trim_end_matches(':');
                    let inherited = all.classes.get(after).cloned().unwrap_or_default();
                    all.classes.entry(class).or_insert(inherited);
                }
                "---@field" => {
                    all.classes.entry(class).or_default().push((name, leading_type(after)));
                    all.members.insert(member(class, name), (false, vec![leading_type(after)]));
                }
                "---@return" => returns.push(leading_type(rest)),
                "function" => {
                    let name = name.split([':', '.', '(']).nth(1).unwrap();
                    all.members.insert(member(class, name), (true, std::mem::take(&mut returns)));
                }
                _ => {}
            }
        }
        all
    }

    pub fn as_lua(&self) -> String {
        let pair = |(key, kind): (&str, &str)| format!("[{key:?}] = {kind:?}, ");
        let aliases: String = self.aliases.clone().into_iter().map(pair).collect();
        let class = |(name, fields): (_, &Vec<_>)| {
            format!("[{name:?}] = {{ {} }}, ", fields.iter().copied().map(pair).collect::<String>())
        };
        let classes: String = self.classes.iter().map(class).collect();
        format!("local ALIASES, CLASSES = {{ {aliases} }}, {{ {classes} }}\n{INSPECTOR}")
    }

    /// Arguments for `report`. The types apply if `lua` ends by using the member.
    pub fn judged(&self, member: &str, lua: &str) -> Option<String> {
        let ((is_function, kinds), name) = (&self.members[member], member.split_once('.')?.1);
        let last = lua.rsplit(" or ").next()?.rsplit(" and ").next()?;
        let uses = match is_function {
            true => last.split('(').next()?.ends_with(&format!(":{name}")),
            false => last.ends_with(&format!(".{name}")),
        };
        let kinds: String = kinds.iter().map(|kind| format!("{kind:?}, ")).collect();
        // `or` and `and` would cut a call's values down to one.
        let before = lua[..lua.len() - last.len()].trim_end().trim_end_matches("or");
        let before = if before.is_empty() { "nil" } else { before.trim_end_matches("and") };
        uses.then(|| format!("{{ {kinds} }}, select(2, ({before}), {last})"))
    }
}

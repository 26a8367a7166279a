//! Properties as plain data, with what a `.tiled-project` file says about their classes.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use tiled::{Properties, PropertyValue};

use crate::map::formats::json::parse_json;
use crate::map::formats::limits::{MAX_FOLDERS_UP, MAX_NESTING};
use crate::source::{Diagnostic, Result, Sources, join};
use crate::value::{Name, Problem, Table, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a project")]
struct ProjectFile {
    #[serde(default)]
    property_types: Vec<Class>,
}

/// An enum is read as a class with no members.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Class {
    name: Name,
    #[serde(default)]
    members: Vec<Member>,
    /// What may have this class, such as `tile`. Before Tiled 1.9, anything.
    use_as: Option<Vec<Name>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Member {
    name: Name,
    #[serde(rename = "type", default)]
    kind: Name,
    #[serde(alias = "propertytype", default)]
    property_type: Name,
    #[serde(default)]
    value: Value,
}

/// The classes of a project. Without a file, there are none.
#[derive(Default)]
pub(super) struct Project {
    classes: BTreeMap<Name, Class>,
    /// Each class's default values, and how deeply they nest.
    defaults: BTreeMap<Name, (Table, usize)>,
}

impl Project {
    /// Several files in one folder are read as one, if they agree.
    fn read(sources: &Sources, paths: &[String]) -> Result<Self> {
        let mut project = Self::default();
        for path in paths {
            let in_file = |diagnostic: Diagnostic| diagnostic.in_file(sources.display(path));
            let file: ProjectFile =
                parse_json(&sources.text(path)?, "Tiled").map_err(|error| error.map(in_file))?;
            let mut classes = BTreeMap::new();
            for mut class in file.property_types {
                class.members.sort_by(|a, b| a.name.cmp(&b.name));
                if project.classes.get(&class.name).is_some_and(|other| *other != class) {
                    let name = class.name;
                    let message = format!("another project in this folder has another `{name}`");
                    let help = "choose one with `project` in [map], or `--project`";
                    return Err(in_file(Diagnostic::new(message).help(help)).into());
                }
                classes.insert(class.name.clone(), class);
            }
            let names: Vec<Name> = classes.keys().cloned().collect();
            project.classes.extend(classes);
            names
                .iter()
                .try_for_each(|name| project.prepare(name, 0).map(drop))
                .map_err(|problem| in_file(problem.into()))?;
        }
        Ok(project)
    }

    /// Works out a class's defaults, after those of its members, and gives how deeply they nest.
    fn prepare(&mut self, name: &Name, above: usize) -> Result<usize, Problem> {
        let known = self.defaults.get(name).map(|(_, depth)| *depth);
        if above + known.unwrap_or(0) > MAX_NESTING {
            let message =
                format!("the class `{name}` holds itself, or nests over {MAX_NESTING} deep");
            return Err(Problem::new(message));
        }
        let (Some(class), None) = (self.classes.get(name), known) else {
            return Ok(known.unwrap_or(0));
        };
        let nested = class.members.iter().filter(|member| member.kind == "class");
        let mut depth = 0;
        for inner in nested.map(|member| member.property_type.clone()).collect::<Vec<_>>() {
            depth = depth.max(1 + self.prepare(&inner, above + 1)?);
        }
        let default = |it: &Member| {
            (it.name.clone(), self.typed(&it.kind, &it.property_type, None, &it.value))
        };
        let defaults = self.classes[name].members.iter().map(default).collect();
        self.defaults.insert(name.clone(), (defaults, depth));
        Ok(depth)
    }

    /// The defaults of a class, if that `sort` of thing may have it, overridden by each of `own`.
    pub fn properties(&self, sort: &str, class: &str, own: &[&Properties]) -> Table {
        let fits =
            |class: &&Class| class.use_as.as_ref().is_none_or(|all| all.contains(&sort.into()));
        let defaults = self.classes.get(class).filter(fits).map(|_| self.defaults_of(class));
        let mut all = defaults.unwrap_or_default();
        for properties in own.iter().filter(|properties| !properties.is_empty()) {
            let own =
                sorted(properties).map(|(name, it)| (name.into(), self.value(it, all.get(name))));
            all = overridden(&all, own);
        }
        all
    }

    fn defaults_of(&self, class: &str) -> Table {
        self.defaults.get(class).map(|(defaults, _)| defaults.clone()).unwrap_or_default()
    }

    /// A property, whose members that are not written come from what it `inherits` or its class.
    fn value(&self, property: &PropertyValue, inherits: Option<&Value>) -> Value {
        match property {
            PropertyValue::ClassValue { property_type, .. } => {
                self.typed("class", property_type, inherits, &self.as_written(property))
            }
            _ => self.as_written(property),
        }
    }

    fn as_written(&self, property: &PropertyValue) -> Value {
        match property {
            PropertyValue::BoolValue(flag) => (*flag).into(),
            PropertyValue::IntValue(number) => (*number).into(),
            PropertyValue::StringValue(text) => text.as_str().into(),
            // `files` sends a number this way if 32 bits would cut it.
            PropertyValue::FileValue(digits) => {
                let whole = digits.parse().map(Value::Int);
                whole.or(digits.parse().map(Value::Float)).unwrap_or_default()
            }
            PropertyValue::FloatValue(_) | PropertyValue::ColorValue(_) => Value::Nil,
            PropertyValue::ObjectValue(id) => reference((*id).into()),
            PropertyValue::ListValue(items) => {
                Value::List(items.iter().map(|item| self.value(item, None)).collect())
            }
            PropertyValue::ClassValue { properties, .. } => {
                Value::table(sorted(properties).map(|(name, it)| (name, self.as_written(it))))
            }
        }
    }

    /// A value as its declared type means it. JSON does not write the types of a class's members.
    fn typed(&self, kind: &str, class: &str, inherits: Option<&Value>, value: &Value) -> Value {
        match (kind, value) {
            ("object", Value::Int(id)) => reference(*id),
            ("float", Value::Int(number)) => Value::Float(*number as f64),
            ("list", Value::List(items)) => {
                let item = |item: &Value| {
                    let text = |key| item.get(key).and_then(Value::as_str).unwrap_or_default();
                    let value = item.get("value").filter(|_| !text("type").is_empty());
                    self.typed(text("type"), text("propertytype"), None, value.unwrap_or(item))
                };
                Value::List(items.iter().map(item).collect())
            }
            ("class", _) => {
                let base = inherits.and_then(Value::as_table).cloned();
                let base = base.unwrap_or_else(|| self.defaults_of(class));
                let members = self.classes.get(class).map_or(&[][..], |class| &class.members);
                let given =
                    value.as_table().into_iter().flat_map(Table::iter).map(|(name, value)| {
                        let found = members.binary_search_by(|member| member.name.cmp(name));
                        let typed = found.ok().map(|index| &members[index]).map(|member| {
                            self.typed(&member.kind, &member.property_type, base.get(name), value)
                        });
                        (name.clone(), typed.unwrap_or_else(|| value.clone()))
                    });
                overridden(&base, given).into()
            }
            _ => value.clone(),
        }
    }
}

/// In order of their names. The crate's own order differs from run to run.
fn sorted(properties: &Properties) -> impl Iterator<Item = (&str, &PropertyValue)> {
    let pairs = properties.iter().map(|(name, value)| (name.as_str(), value));
    pairs.collect::<BTreeMap<_, _>>().into_iter()
}

fn overridden(base: &Table, own: impl Iterator<Item = (Name, Value)>) -> Table {
    base.iter().map(|(name, value)| (name.clone(), value.clone())).chain(own).collect()
}

fn reference(id: i64) -> Value {
    if id == 0 { Value::Nil } else { Value::Body(id.to_string().into()) }
}

/// Finds the project of each map.
pub(super) struct Projects<'a> {
    sources: &'a Sources,
    named: Option<&'a str>,
    by_folder: BTreeMap<String, Rc<Project>>,
}

impl<'a> Projects<'a> {
    pub fn new(sources: &'a Sources, named: Option<&'a str>) -> Self {
        Self { sources, named, by_folder: BTreeMap::new() }
    }

    /// The one that was named, or else the nearest in or above the map's folder.
    pub fn of(&mut self, map: &str) -> Result<Rc<Project>> {
        let folder = join(map, "");
        if let Some(known) = self.by_folder.get(&folder) {
            return Ok(known.clone());
        }
        let paths = self.named.map_or_else(|| self.nearest(map), |path| vec![path.into()]);
        let project = Rc::new(Project::read(self.sources, &paths)?);
        self.by_folder.insert(folder, project.clone());
        Ok(project)
    }

    fn nearest(&self, map: &str) -> Vec<String> {
        let mut found = (0..MAX_FOLDERS_UP).map(|up| {
            let beside = join(map, &("../".repeat(up) + "file"));
            let names = self.sources.file_names(&beside).into_iter();
            let names =
                names.filter(|name| name.ends_with(".tiled-project") && !name.starts_with('.'));
            names.map(|name| join(&beside, &name)).collect::<Vec<_>>()
        });
        found.find(|paths| !paths.is_empty()).unwrap_or_default()
    }
}

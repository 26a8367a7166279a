//! Scenarios made in code. The builder writes TOML into memory, so that its scenario is checked,
//! recorded and replayed exactly as one from a file.

use super::Scenario;
use crate::map::{Grid, MapOptions, Place, pack_grid};
use crate::source::{Diagnostic, Result, Sources};
use crate::value::{Name, Table, Value};
use crate::world::input::{BodySpec, FlockSpec, Input};

/// The name that the scenario has in errors and recordings.
const FILE: &str = "<builder>.toml";

/// The name that a grid given directly has in errors and recordings.
const GRID_FILE: &str = "<builder>.npcgrid";

/// Makes a [`Scenario`] with no files. Most methods stand for the TOML key of the same name.
///
/// ```
/// use npcsim::{BodySpec, Input, Scenario, Who};
///
/// let scenario = Scenario::builder()
///     .rows("#######\n#P..a.#\n#######")
///     .duration(5.0)
///     .player(BodySpec::player("P"))
///     .npc(BodySpec::npc("a").id("guard").param("hostile", true))
///     .input(1.0, Input::WalkTo { who: Who::Player, to: "a".into() })
///     .build()?;
/// assert_eq!(scenario.ticks(), Some(300));
/// # Ok::<(), npcsim::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ScenarioBuilder {
    sources: Sources,
    scripts: Vec<(String, String)>,
    seed: u64,
    settings: Table,
    map: Table,
    legend: Table,
    grid: Option<Grid>,
    places: Vec<(Name, Place)>,
    players: Vec<Value>,
    npcs: Vec<Value>,
    flocks: Vec<Value>,
    links: Vec<Value>,
    prepared: Vec<Value>,
    inputs: Vec<Value>,
}

impl Scenario {
    /// Starts a scenario in code.
    pub fn builder() -> ScenarioBuilder {
        ScenarioBuilder::default()
    }
}

impl ScenarioBuilder {
    /// Where scripts and map files come from. Without it there are only the built-in scripts.
    pub fn sources(self, sources: Sources) -> Self {
        Self { sources, ..self }
    }

    /// Adds the Lua text of a behaviour or a module.
    pub fn script(mut self, name: &str, lua: impl Into<String>) -> Self {
        self.scripts.push((format!("{}.lua", name.replace('.', "/")), lua.into()));
        self
    }

    /// The seed of every random stream.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Seconds of game time. A game that steps for as long as it likes needs none.
    pub fn duration(self, seconds: f64) -> Self {
        self.setting("duration", seconds)
    }

    /// Ticks a second.
    pub fn tick_rate(self, rate: u32) -> Self {
        self.setting("tick_rate", rate)
    }

    /// How often each NPC thinks in a second.
    pub fn think_rate(self, rate: f64) -> Self {
        self.setting("think_rate", rate)
    }

    /// Makes it a side view, with this pull in px/s².
    pub fn gravity(self, gravity: f32) -> Self {
        self.setting("gravity", gravity)
    }

    /// NPCs farther than this from the player sleep.
    pub fn sleep_distance(self, distance: f32) -> Self {
        self.setting("sleep_distance", distance)
    }

    /// A script's error freezes that NPC alone: `on_script_error = "freeze"`.
    pub fn freeze_on_error(self) -> Self {
        self.setting("on_script_error", "freeze")
    }

    /// The map, as rows of ASCII tiles.
    pub fn rows(mut self, rows: &str) -> Self {
        self.map.insert("rows", rows);
        self
    }

    /// The side of an ASCII tile, in px.
    pub fn tile_size(mut self, size: f32) -> Self {
        self.map.insert("tile_size", size);
        self
    }

    /// Gives a character a tile: a table such as `{ cost = 3 }`.
    pub fn legend(mut self, symbol: char, tile: impl Into<Value>) -> Self {
        self.legend.insert(symbol.to_string(), tile);
        self
    }

    /// The map, as a copy of a grid. It replaces any earlier grid or [`map_file`](Self::map_file).
    pub fn grid(self, grid: &Grid) -> Self {
        Self { grid: Some(grid.clone()), ..self.map_file(GRID_FILE, &MapOptions::default()) }
    }

    /// Names a point, a tile or an area of the [`grid`](Self::grid), or a place named earlier.
    pub fn place(mut self, name: &str, place: impl Into<Place>) -> Self {
        self.places.push((name.into(), place.into()));
        self
    }

    /// The map, as a Tiled, LDtk or Moving AI file among the [sources](Self::sources).
    pub fn map_file(self, path: &str, options: &MapOptions) -> Self {
        self.files(path.into(), options)
    }

    /// The map, as rooms that are laid apart. See [`Map::load_rooms`](crate::map::Map::load_rooms).
    pub fn map_rooms(self, paths: &[&str], options: &MapOptions) -> Self {
        self.files(Value::List(paths.iter().map(|&path| path.into()).collect()), options)
    }

    fn files(mut self, file: Value, options: &MapOptions) -> Self {
        options
            .legend
            .iter()
            .for_each(|(name, tile)| self.legend.insert(name.clone(), tile.clone()));
        let solid = |name: &String| match options.footprints.get(name) {
            Some(part) => {
                let numbers =
                    [part.min.x, part.min.y, part.size().x, part.size().y].map(Value::from);
                Value::table([
                    ("layer", name.as_str().into()),
                    ("footprint", Value::List(numbers.into())),
                ])
            }
            None => name.as_str().into(),
        };
        let list =
            |names: &Vec<String>| Value::List(names.iter().cloned().map(Value::from).collect());
        let keys = [
            ("file", Some(file)),
            ("project", options.project.as_deref().map(Value::from)),
            ("layers", options.layers.as_ref().map(list)),
            (
                "solid_layers",
                options
                    .solid_layers
                    .as_ref()
                    .map(|all| Value::List(all.iter().map(solid).collect())),
            ),
            ("cell_size", options.cell_size.map(Value::from)),
            ("tile_size", options.tile_size.map(Value::from)),
        ];
        for (key, value) in keys.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            self.map.insert(key, value);
        }
        Self { grid: None, ..self }
    }

    /// Adds a player, in place of any that has the same id.
    pub fn player(mut self, player: BodySpec) -> Self {
        let player = Value::from(player.to_table());
        self.players.retain(|other| other.get("id") != player.get("id"));
        self.players.push(player);
        self
    }

    /// Adds an NPC, or a group.
    pub fn npc(mut self, npc: BodySpec) -> Self {
        self.npcs.push(npc.to_table().into());
        self
    }

    /// Has loading build the pathfinder's tables for a body like this one, which comes later.
    pub fn prepare(mut self, body: &BodySpec) -> Self {
        self.prepared.push(body.definition().to_table().into());
        self
    }

    /// The director: a behaviour with no body, whose id is `world`.
    pub fn director(self, behaviour: &str, params: Table) -> Self {
        let keys = [("behaviour", behaviour.into()), ("params", params.into())];
        self.setting("director", Value::table(keys))
    }

    /// Adds a flock.
    pub fn flock(mut self, flock: FlockSpec) -> Self {
        self.flocks.push(flock.to_value());
        self
    }

    /// Adds a link.
    pub fn link(mut self, link: crate::map::Link) -> Self {
        self.links.push(link.to_value());
        self
    }

    /// Adds an input to the timeline, so many seconds in.
    pub fn input(mut self, time: f64, input: Input) -> Self {
        let mut keys = input.to_value().as_table().cloned().unwrap_or_default();
        keys.insert("time", time);
        self.inputs.push(keys.into());
        self
    }

    /// Checks it and loads its map.
    ///
    /// # Errors
    /// As for [`Scenario::load`], with the lines of the TOML that the builder wrote.
    pub fn build(self) -> Result<Scenario> {
        let Self { mut sources, scripts, seed, mut settings, mut map, .. } = self;
        if let Some(grid) = &self.grid {
            sources = sources.with(GRID_FILE, pack_grid(grid, &self.places)?);
        } else if let Some((name, _)) = self.places.first() {
            return Err(Diagnostic::new(format!("the place `{name}` needs a `grid`"))
                .help("`rows` are named by their letters, and a Tiled map by its objects")
                .into());
        }
        map.insert("legend", self.legend);
        settings.insert("map", map);
        for (key, tables) in [
            ("player", self.players),
            ("npc", self.npcs),
            ("flock", self.flocks),
            ("link", self.links),
            ("prepare", self.prepared),
            ("input", self.inputs),
        ] {
            settings.insert(key, tables);
        }
        let text = toml::to_string(&settings).map_err(|error| {
            Diagnostic::new(format!("a scenario cannot hold this data: {error}"))
                .help("leave out any `Value::Nil`")
        })?;
        let sources = scripts.iter().fold(sources, |all, (path, lua)| all.with(path, lua));
        // TOML's integers are signed, so the seed is kept out of the text.
        Ok(Scenario::from_sources(sources.with(FILE, text), FILE)?.with_seed(seed))
    }

    fn setting(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key, value);
        self
    }
}

//! Small files of each editor, and ways to look at what is read from them.

use npcsim::map::{Cell, Map, MapOptions, Tile};
use npcsim::{Result, Scenario, Simulation, Sources, Value, Vec2};
use serde_json::{Value as Json, json};

pub type Files<'a> = [(&'a str, &'a str)];

pub fn sources(files: &Files<'_>) -> Sources {
    files.iter().fold(Sources::new(), |sources, (path, text)| sources.with(path, text))
}

/// Loads the first file.
pub fn load(files: &Files<'_>, options: &MapOptions) -> Result<Map> {
    Map::load(&sources(files), files[0].0, options)
}

#[track_caller]
pub fn read(tmx: &str) -> Map {
    load(&[("m.tmx", tmx)], &MapOptions::default()).unwrap()
}

pub fn cells_of(size: f32) -> MapOptions {
    MapOptions { cell_size: Some(size), ..MapOptions::default() }
}

pub fn solid(layers: &[&str]) -> MapOptions {
    let names = layers.iter().map(|name| name.to_string()).collect();
    MapOptions { solid_layers: Some(names), ..MapOptions::default() }
}

pub fn picture(map: &Map) -> String {
    map.grid().rows().join(" ")
}

pub fn tile(map: &Map, x: i32, y: i32) -> Tile {
    map.grid().tile(Cell::new(x, y))
}

pub fn under(map: &Map, at: Vec2) -> Tile {
    map.grid().tile(map.grid().cell_at(at))
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, saying: &[&str]) {
    let error = result.err().expect("it was read").to_string();
    assert!(saying.iter().all(|words| error.contains(words)), "{error}");
}

pub fn start(toml: &str, files: &Files<'_>) -> Result<Simulation> {
    Simulation::new(&Scenario::from_sources(sources(files).with("s.toml", toml), "s.toml")?)
}

/// A behaviour that runs some Lua as it starts.
pub fn doing(params: &str, lua: &str) -> String {
    format!(
        "return {{ params = {{ {params} }}, states = {{ a = {{ enter = function(npc) {lua} end }} }} }}"
    )
}

/// The data of the last step's events of this name.
pub fn emitted(sim: &Simulation, name: &str) -> Vec<Value> {
    sim.events().iter().filter(|event| event.name == name).map(|it| it.data.clone()).collect()
}

/// Properties from `name=value` or `name:type=value`, with `;` between them.
pub fn properties(list: &str) -> String {
    let one = |entry: &str| {
        let (name, value) = entry.trim().split_once('=').unwrap();
        let (name, kind) = name.split_once(':').unwrap_or((name, "string"));
        format!(r#"<property name="{name}" type="{kind}" value="{value}"/>"#)
    };
    format!("<properties>{}</properties>", list.split(';').map(one).collect::<String>())
}

/// Tiles of 32 px, of which the first collides.
pub fn tileset(more: &str) -> String {
    let first = format!("<tile id='0'>{}</tile>", properties("collides:bool=true"));
    format!("<tileset firstgid='1' name='t' tilewidth='32' tileheight='32'>{first}{more}</tileset>")
}

/// A layer from rows of digits with spaces between them.
pub fn layer(attributes: &str, rows: &str) -> String {
    let (height, gids) = (rows.split(' ').count(), rows.replace(' ', ""));
    let csv = gids.chars().map(String::from).collect::<Vec<_>>().join(",");
    let size = format!("width='{}' height='{height}'", gids.len() / height);
    format!("<layer {attributes} {size}><data encoding='csv'>{csv}</data></layer>")
}

pub fn things(objects: &str) -> String {
    format!("<objectgroup name='Things'>{objects}</objectgroup>")
}

pub fn tmx(width: usize, height: usize, body: &str) -> String {
    format!("<map width='{width}' height='{height}' tilewidth='32' tileheight='32'>{body}</map>")
}

/// A map of 3 x 2 tiles whose top left one is a wall.
pub fn room(objects: &str) -> String {
    tmx(3, 2, &(tileset("") + &layer("name='Level'", "100 000") + &things(objects)))
}

/// An LDtk level of 16 px tiles, from rows of digits with spaces between them.
pub fn level(name: &str, [x, y]: [i32; 2], rows: &str, entities: Json) -> Json {
    let values: Vec<u32> = rows.chars().filter_map(|digit| digit.to_digit(10)).collect();
    let height = rows.split(' ').count();
    let width = values.len() / height;
    let layer = |name: &str, sort: &str, uid: u32, values: &[u32], entities: Json| {
        json!({ "__identifier": name, "__type": sort, "__cWid": width, "__cHei": height, "__gridSize": 16,
                "layerDefUid": uid, "intGridCsv": values, "entityInstances": entities })
    };
    json!({ "identifier": name, "worldX": x, "worldY": y, "pxWid": 16 * width, "pxHei": 16 * height,
            "layerInstances": [layer("Actors", "Entities", 2, &[], entities),
                               layer("Ground", "IntGrid", 1, &values, json!([]))] })
}

/// The values of its layer `Ground` are 1 `walls`, 2 `dirt`, 3 `ladder`, 4 `water`, 5 `One_way`,
/// and 6 with no name.
pub fn project(layout: &str, levels: Json) -> Json {
    let names = [(3, "ladder"), (1, "walls"), (2, "dirt"), (4, "water"), (5, "One_way")];
    let mut values =
        Vec::from(names.map(|(value, name)| json!({ "value": value, "identifier": name })));
    values.push(json!({ "value": 6, "identifier": null }));
    json!({ "jsonVersion": "1.5.3", "worldLayout": layout, "levels": levels, "defs": { "layers": [
        { "uid": 2, "identifier": "Actors" }, { "uid": 1, "identifier": "Ground", "intGridValues": values }] } })
}

/// An entity of 16 px that stands on `px`. A field is its name, its type and its value.
pub fn entity(name: &str, iid: &str, px: [i32; 2], fields: &[(&str, &str, Json)]) -> Json {
    let field = |(name, sort, value): &(&str, &str, Json)| json!({ "__identifier": name, "__type": sort, "__value": value });
    json!({ "__identifier": name, "iid": iid, "px": px, "width": 16, "height": 16, "__pivot": [0.5, 1],
            "fieldInstances": fields.iter().map(field).collect::<Vec<_>>() })
}

//! Times loading a map of 1024 x 1024 tiles beside parsing its file alone, which makes no grid: with
//! the `tiled` crate, or for LDtk with `serde_json`.
//!
//! It exits with 1 if a target is missed.

use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use base64::Engine;
use npcsim::Sources;
use npcsim::map::{Map, MapOptions};

const SIDE: u32 = 1024;
/// The most that loading may take, as a multiple of the parser's time.
const TARGET: f64 = 2.0;
const RUNS: usize = 7;

/// Tile 1 is a wall by a property, 2 by a collision shape, and 3 has a cost.
const XML_TILESET: &str = r#"<tileset firstgid="1" tilewidth="32" tileheight="32" tilecount="256" columns="16">
<image source="tiles.png" width="512" height="512"/>
<tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
<tile id="1"><objectgroup><object x="4" y="4" width="24" height="24"><ellipse/></object></objectgroup></tile>
<tile id="2"><properties><property name="cost" type="int" value="2"/></properties></tile>
</tileset>"#;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Fallible<ExitCode> {
    // Ground everywhere, and something on a quarter of it.
    let noise = |index: u32| (index.wrapping_mul(2_654_435_761) >> 9).wrapping_mul(index | 1) >> 12;
    let ground: Vec<u32> = (0..SIDE * SIDE).map(|index| 10 + noise(index) % 8).collect();
    let thing = |index| [1, 2, 3].get(noise(index + 7) as usize % 12).copied().unwrap_or(0);
    let layers = [ground, (0..SIDE * SIDE).map(thing).collect()];

    let csv = tmx(&layers, |gids| Ok(format!("<data encoding=\"csv\">{}</data>", commas(gids))))?;
    let zlib = tmx(&layers, |gids| {
        let mut packer =
            flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
        packer.write_all(&gids.iter().flat_map(|gid| gid.to_le_bytes()).collect::<Vec<_>>())?;
        let text = base64::engine::general_purpose::STANDARD.encode(packer.finish()?);
        Ok(format!("<data encoding=\"base64\" compression=\"zlib\">{text}</data>"))
    })?;

    let turned = |attributes| csv.replace(r#"orientation="orthogonal""#, attributes);
    let isometric = turned(r#"orientation="isometric""#);
    let staggered = turned(r#"orientation="staggered" staggeraxis="y""#);
    let hexagonal = turned(r#"orientation="hexagonal" staggeraxis="y" hexsidelength="16""#);
    let (json, project) = (tmj(&layers), ldtk(&layers));
    let usual = MapOptions::default();
    // So many staggered tiles fit the largest grid only with two cells to a tile.
    let coarse = MapOptions { cell_size: Some(16.0), ..MapOptions::default() };

    println!("{:<10}{:>10}{:>12}{:>8}{:>8}", "format", "parser ms", "npcsim ms", "ratio", "target");
    let mut verdict = ExitCode::SUCCESS;
    // The crate reads no JSON, so that is set against the same map in CSV.
    for (format, files, ours, theirs, options) in [
        ("csv", &["a.tmx"][..], &csv, &csv, &usual),
        ("zlib", &["a.tmx"], &zlib, &zlib, &usual),
        ("json", &["a.tmj"], &json, &csv, &usual),
        ("isometric", &["a.tmx"], &isometric, &isometric, &usual),
        ("staggered", &["a.tmx"], &staggered, &staggered, &coarse),
        ("hexagonal", &["a.tmx"], &hexagonal, &hexagonal, &coarse),
        ("two rooms", &["a.tmx", "b.tmx"], &csv, &csv, &usual),
        ("ldtk", &["a.ldtk"], &project, &project, &usual),
    ] {
        let tileset = Sources::new().with("tiles.tsx", XML_TILESET);
        let sources = files.iter().fold(tileset, |sources, file| sources.with(file, ours));
        let ours = least_time(|| Ok(Map::load_rooms(&sources, files, options)?))?;
        let theirs = least_time(|| files.iter().try_for_each(|file| parse(file, theirs)))?;
        let ratio = ours / theirs;
        let outcome = if ratio > TARGET { "MISSED" } else { "met" };
        println!("{format:<10}{theirs:>10.1}{ours:>12.1}{ratio:>8.2}{TARGET:>8.2}  {outcome}");
        if ratio > TARGET {
            verdict = ExitCode::FAILURE;
        }
    }
    Ok(verdict)
}

fn parse(file: &str, text: &str) -> Fallible<()> {
    if file.ends_with(".ldtk") {
        black_box(serde_json::from_str::<serde_json::Value>(text)?);
    } else {
        let read = |_: &Path| io::Result::Ok(text.as_bytes());
        black_box(tiled::Loader::with_reader(read).load_tmx_map(file)?);
    }
    Ok(())
}

/// In milliseconds.
fn least_time<T>(work: impl Fn() -> Fallible<T>) -> Fallible<f64> {
    (0..RUNS).try_fold(f64::MAX, |least, _| {
        let start = Instant::now();
        black_box(work()?);
        Ok(least.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

fn commas(gids: &[u32]) -> String {
    gids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

fn tmx(layers: &[Vec<u32>], data: impl Fn(&[u32]) -> Fallible<String>) -> Fallible<String> {
    let size = format!(r#"width="{SIDE}" height="{SIDE}""#);
    let layer = |gids: &Vec<u32>| Ok(format!("<layer {size}>{}</layer>", data(gids)?));
    let layers = layers.iter().map(layer).collect::<Fallible<String>>()?;
    let head = r#"version="1.10" orientation="orthogonal" tilewidth="32" tileheight="32""#;
    Ok(format!("<map {head} {size}>{XML_TILESET}{layers}</map>"))
}

fn tmj(layers: &[Vec<u32>]) -> String {
    let size = format!(r#""width": {SIDE}, "height": {SIDE}"#);
    let layer = |gids: &Vec<u32>| format!(r#"{{ {size}, "data": [{}] }}"#, commas(gids));
    let layers = layers.iter().map(layer).collect::<Vec<_>>().join(",");
    let tilesets = r#""tilesets": [{ "firstgid": 1, "source": "tiles.tsx" }]"#;
    format!(r#"{{ {size}, "tilewidth": 32, "tileheight": 32, {tilesets}, "layers": [{layers}] }}"#)
}

/// One level, with an IntGrid layer for each. Values 1 to 3 are a wall, a ladder and water.
fn ldtk(layers: &[Vec<u32>]) -> String {
    use serde_json::json;
    let values = [(1, "walls"), (2, "ladder"), (3, "water")]
        .map(|(value, name)| json!({ "value": value, "identifier": name }));
    let layer = |values: &Vec<u32>| {
        json!({ "__identifier": "Level", "__type": "IntGrid", "__cWid": SIDE, "__cHei": SIDE,
                "__gridSize": 16, "layerDefUid": 1, "intGridCsv": values })
    };
    let level = json!({ "identifier": "A", "worldX": 0, "worldY": 0, "pxWid": 16 * SIDE,
        "pxHei": 16 * SIDE, "layerInstances": layers.iter().map(layer).collect::<Vec<_>>() });
    let defs = json!({ "layers": [{ "uid": 1, "identifier": "Level", "intGridValues": values }] });
    json!({ "worldLayout": "Free", "defs": defs, "levels": [level] }).to_string()
}

//! Any text in place of one of a map's files is refused, or gives a map.

#![no_main]

use npcsim::map::{Map, MapOptions};
use npcsim::{Rect, Sources};
use npcsim_fuzz::{seed, shown};

/// Each file's name, its usual text, and the file to load in order to reach it.
const FILES: [(&str, &str, &str); 6] = [
    ("room.tmx", include_str!("../../seeds/maps/room.tmx"), "room.tmx"),
    ("room.tmj", include_str!("../../seeds/maps/room.tmj"), "room.tmj"),
    ("game.tiled-project", include_str!("../../seeds/maps/game.tiled-project"), "room.tmj"),
    ("rooms.world", include_str!("../../seeds/maps/rooms.world"), "rooms.world"),
    ("caves.ldtk", include_str!("../../seeds/maps/caves.ldtk"), "caves.ldtk"),
    ("deep.ldtkl", include_str!("../../seeds/maps/deep.ldtkl"), "caves.ldtk"),
];

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let usual = (0..).zip(FILES).map(|(index, (_, text, _))| (index, text.to_owned()));
    let projected = ["isometric", "staggered", "hexagonal"]
        .map(|orientation| (0, FILES[0].1.replace("orthogonal", orientation)));
    usual.chain(projected).map(|(index, text)| [&[index, 0], text.as_bytes()].concat())
}

// The first byte chooses the file, and the second how it is read.
libfuzzer_sys::fuzz_target!(init: seed(seeds()), |input: &[u8]| {
    let [file, way, text @ ..] = input else { return };
    let (name, _, root) = FILES[usize::from(*file) % FILES.len()];
    let sources = FILES.iter().fold(Sources::new(), |all, (name, text, _)| all.with(name, text));
    let sources = sources.with(name, text);
    let cell_size = (way & 1 != 0).then_some(5.0);
    let mut options = MapOptions { cell_size, ..MapOptions::default() };
    if way & 2 != 0 {
        options.solid_layers = Some(vec!["Things".into()]);
        options.footprints.insert("Things".into(), Rect::new(0.0, 0.75, 1.0, 0.25));
    }
    let map = match way & 4 {
        0 => Map::load(&sources, root, &options),
        _ => Map::load_rooms(&sources.with("copy.tmx", text), &[root, "copy.tmx"], &options),
    };
    let Ok(map) = shown(map) else { return };
    for object in map.objects() {
        assert!(object.at.is_finite(), "{object:?}");
        map.projection().tile_centre(map.projection().tile_at(object.at));
    }
});

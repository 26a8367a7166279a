//! Lists of rooms, their objects as scripts and hosts see them, and links.

use npcsim::map::{Link, Map, MapOptions};
use npcsim::{Simulation, Vec2};

use crate::support::*;

fn door(class: &str, list: &str) -> String {
    format!(
        "<object id='1' name='door' type='{class}' x='64' y='32' width='32' height='32'>{}</object>",
        properties(list)
    )
}

#[test]
fn a_list_of_rooms_is_laid_apart_and_each_keeps_its_names() {
    let (names, text) =
        (Vec::from_iter((0..40).map(|n| format!("r{n}.tmx"))), room(&door("", "a=b")));
    let files = Vec::from_iter(names.iter().map(|name| (&**name, &*text)));
    let paths = Vec::from_iter(names.iter().map(String::as_str));
    let map = Map::load_rooms(&sources(&files), &paths, &MapOptions::default()).unwrap();
    assert_eq!(picture(&map).matches('.').count(), 40 * 5);
    assert!(map.grid().width().max(map.grid().height()) < 160);
    for (index, (room, door)) in map.rooms().iter().zip(map.objects()).enumerate() {
        assert_eq!((door.at - room.origin, &door.room), (Vec2::new(80.0, 48.0), &room.name));
        assert!(!under(&map, door.at).is_solid());
        assert!(under(&map, door.at + Vec2::new(32.0, 0.0)).is_solid());
        assert!(
            map.rooms()[..index].iter().all(|other| other.origin.distance(room.origin) > 512.0)
        );
    }
    let twice = Map::load_rooms(&sources(&files), &["r1.tmx", "./r1.tmx"], &MapOptions::default());
    assert_refused(twice, &["listed twice", "r1.tmx"]);
    assert_refused(start("map.file = []", &[]), &["0 rooms", "s.toml:1"]);
}

#[test]
fn rooms_of_both_editors_mix() {
    let cave = entity("Mouth", "m", [24, 16], &[]);
    let cave = project(
        "Free",
        serde_json::json!([level("Cave", [-80, 48], "10", serde_json::json!([cave]))]),
    );
    let toml = "map.file = ['a/inn.tmx', 'b/inn.tmx', 'w.ldtk']\nnpc = [{ id = 'm', at = 'Cave/Mouth', radius = 4 }, { id = 'd', at = 'b/inn/door' }]";
    let inn = room(&door("", "a=b"));
    let sim =
        start(toml, &[("a/inn.tmx", &inn), ("b/inn.tmx", &inn), ("w.ldtk", &cave.to_string())])
            .unwrap();
    let rooms = sim.scenario().map().rooms();
    assert_eq!(sim.grid().cell_size(), 16.0);
    assert_eq!(sim.body("d").unwrap().position - rooms[1].origin, Vec2::new(80.0, 48.0));
    assert_eq!(sim.body("m").unwrap().position - rooms[2].origin, Vec2::new(24.0, 8.0));
}

#[test]
fn a_script_reads_the_objects_also_after_a_resume_and_a_restore() {
    let spot = "<object id='2' name='spot' x='48' y='16'/><object id='3' type='rail' x='8' y='40'><polyline points='0,0 8,0'/></object>";
    let [street, shop] = ["shop", "street"]
        .map(|other| room(&(door("Warp", &format!("leads_to={other}/door")) + spot)));
    let probe = r#"return { states = { a = { update = function(npc)
        local warp, rail = world:objects("warp")[1], world:objects("rail")[1]
        local there = world:point(warp.properties.leads_to)
        npc:emit("seen", { warp.name, warp.place, warp.class, warp.room, warp.at.x, warp.area, rail.points[2].x,
            #world:objects(), #world:objects("none"), there.x == world:objects("warp")[2].at.x })
        warp.properties.leads_to = "changed"
    end } } }"#;
    let toml = "map.file = ['street.tmx', 'shop.tmx']\nnpc = [{ id = 'n', at = 'street/spot', behaviour = 'probe', think_rate = 60 }]";
    let mut sim =
        start(toml, &[("street.tmx", &street), ("shop.tmx", &shop), ("probe.lua", probe)]).unwrap();
    let check = |sim: &mut Simulation| {
        sim.step(&[]).unwrap();
        let wanted = r#"["door", "door_1", "Warp", "street", 80.0, { area = [64.0, 32.0, 32.0, 32.0] }, 16.0, 6, 0, true]"#;
        assert_eq!(emitted(sim, "seen")[0].to_string(), wanted);
        sim.checksum()
    };
    check(&mut sim);
    let (save, checkpoint) = (sim.save().unwrap(), sim.checkpoint().unwrap());
    let next = check(&mut sim);
    assert_eq!(check(&mut Simulation::resume(sim.scenario(), &save).unwrap().0), next);
    sim.restore(&checkpoint).unwrap();
    assert_eq!(check(&mut sim), next);
}

#[test]
fn an_object_of_the_class_link_is_a_link() {
    let rooms = |list: &str| {
        let pad = "<object id='2' name='pad' x='48' y='16'/>";
        let (street, shop) =
            (room(&(door("link", "kind=unused") + pad)), room(&(door("link", list) + pad)));
        let files = sources(&[("street.tmx", &street), ("shop.tmx", &shop)]);
        Map::load_rooms(&files, &["street.tmx", "shop.tmx"], &MapOptions::default())
    };
    let map = rooms("to=street/door; both_ways=false; seconds=1.5; kind=stairs").unwrap();
    let [street_door, _, shop_door, shop_pad] = [0, 1, 2, 3].map(|index| map.objects()[index].at);
    let wanted = Link {
        both_ways: false,
        seconds: 1.5,
        kind: "stairs".into(),
        ..Link::new(shop_door, street_door)
    };
    assert_eq!(map.links(), [wanted]);
    assert_eq!(under(&map, shop_door).kind_name(), "floor");
    for own_room in ["to=pad", "To:object=2"] {
        assert_eq!(rooms(own_room).unwrap().links(), [Link::new(shop_door, shop_pad)]);
    }
    assert_refused(
        rooms("to=stret/door"),
        &["did you mean `street/door`", "object 1 (`door_2`)", "shop.tmx"],
    );
    assert_refused(rooms("to=pad; seconds=soon"), &["`seconds` is a number"]);
}

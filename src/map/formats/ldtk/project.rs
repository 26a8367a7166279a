//! A project's levels as rooms.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::level::{LdtkRoom, Shared};
use super::schema::{LayerType, Layout, Level, Project, World};
use super::values::{self, LayerRules};
use crate::map::formats::conventions::plain;
use crate::map::formats::json::parse_json;
use crate::map::formats::limits::{MAX_ROOMS, MAX_TILES};
use crate::map::formats::locate::{self, Step};
use crate::map::formats::rooms::{RoomFile, RoomGroup, stem};
use crate::map::grid::MAX_PIXELS;
use crate::map::{MAX_SIDE, MapOptions, Projection};
use crate::math::Vec2;
use crate::source::{Diagnostic, Result, Sources, join};
use crate::value::Name;

/// LDtk's own default, in pixels.
const DEFAULT_GRID_SIZE: u16 = 16;

/// Whether a file that ends in `.json` is LDtk's, which starts with a header or its version.
pub fn is_project(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    start.contains("\"LDtk Project JSON\"") || start.contains("\"jsonVersion\"")
}

/// Reads projects, whose limits count for all of them together.
pub struct Reader<'a> {
    sources: &'a Sources,
    options: &'a MapOptions,
    /// How many tiles have been read.
    tiles: u64,
    /// What the keys of a legend may be. `None` until a project has been read.
    pub value_names: Option<Vec<Name>>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources, options: &'a MapOptions) -> Self {
        Self { sources, options, tiles: 0, value_names: None }
    }

    /// A group of rooms for each depth of each world, starting with the first world's depth 0.
    pub fn project(&mut self, path: &str) -> Result<Vec<RoomGroup<'a>>> {
        let Project { defs, default_grid_size, world_layout, levels, mut worlds } =
            parse_json(&self.sources.text(path)?, "LDtk")?;
        worlds.insert(0, World { identifier: stem(path).into(), world_layout, levels });
        let count: usize = worlds.iter().map(|world| world.levels.len()).sum();
        if !(1..=MAX_ROOMS).contains(&count) {
            let message =
                format!("this project has {count} levels, and must have 1 to {MAX_ROOMS}");
            return Err(Diagnostic::new(message).into());
        }
        let rules = defs.layers.iter().map(|it| Ok((it.uid, LayerRules::new(it, self.options)?)));
        let layers: BTreeMap<i64, LayerRules> = rules.collect::<Result<_>>()?;
        self.value_names.get_or_insert_default().extend(values::names(&defs.layers));
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        for level in worlds.iter_mut().flat_map(|world| &mut world.levels) {
            files.push(self.complete(level, path, &layers, &mut seen)?);
        }

        let levels = worlds.iter().flat_map(|world| &world.levels);
        let grids = levels.flat_map(|level| level.layer_instances.iter().flatten());
        let grids = grids
            .filter(|it| it.sort == LayerType::IntGrid && layers[&it.layer_def_uid].role.paints());
        let mut sides: BTreeSet<u16> = grids.map(|layer| layer.grid_size).collect();
        if sides.is_empty() {
            sides.insert(default_grid_size.filter(|size| *size > 0).unwrap_or(DEFAULT_GRID_SIZE));
        }
        let tile_sides: Vec<f32> = sides.into_iter().map(f32::from).collect();
        let tile = tile_sides[0];
        let tagged =
            defs.entities.iter().filter(|it| it.tags.iter().any(|tag| plain(tag) == "npc"));
        let npcs = tagged.map(|entity| entity.identifier.clone()).collect();
        let shared = Rc::new(Shared { layers, npcs, tile_sides });

        let mut files = files.into_iter();
        let mut groups: BTreeMap<_, RoomGroup<'a>> = BTreeMap::new();
        for (index, world) in worlds.into_iter().enumerate() {
            let mut along = 0.0;
            for level in world.levels {
                // A linear layout gives no positions. Its levels follow each other in their order.
                let mut next = |length: u32| {
                    let end = along + (length as f32 / tile).ceil() * tile;
                    std::mem::replace(&mut along, end)
                };
                let at = match world.world_layout {
                    Some(Layout::LinearHorizontal) => Vec2::new(next(level.px_wid), 0.0),
                    Some(Layout::LinearVertical) => Vec2::new(0.0, next(level.px_hei)),
                    _ => Vec2::new(level.world_x as f32, level.world_y as f32),
                };
                let group = (index, level.world_depth != 0, level.world_depth);
                groups.entry(group).or_default().push(RoomFile {
                    name: level.identifier.clone(),
                    parent: world.identifier.clone(),
                    file: self.sources.display(path),
                    at,
                    projection: Projection::orthogonal(Vec2::new(tile, tile)),
                    content: Box::new(LdtkRoom {
                        sources: self.sources,
                        path: files.next().unwrap_or_default(),
                        level,
                        shared: shared.clone(),
                    }),
                });
            }
        }
        Ok(groups.into_values().collect())
    }

    /// Reads a level's own file, if it has one, and checks its layers. Gives the file that holds them.
    fn complete(
        &mut self,
        level: &mut Level,
        project: &str,
        layers: &BTreeMap<i64, LayerRules>,
        seen: &mut BTreeSet<String>,
    ) -> Result<String> {
        let (name, sources) = (level.identifier.clone(), self.sources);
        let fault = |cause: &str, help: &str, file: &str, inner: Vec<Step>| {
            let diagnostic = Diagnostic::new(format!("the level `{name}`: {cause}")).help(help);
            let steps = [Step::with("levels", "identifier", &name)].into_iter().chain(inner);
            locate::in_source(diagnostic, sources, file, &Vec::from_iter(steps))
        };
        let mut file = project.to_owned();
        if level.layer_instances.is_none() {
            let lost = |cause: &str| {
                let help = "a level's path starts from the project's file; copy the folder of levels with the project";
                fault(cause, help, project, vec![Step::any("externalRelPath")])
            };
            let relative = level.external_rel_path.as_deref();
            file = join(
                project,
                relative.ok_or_else(|| lost("it has no layers, and no file of its own"))?,
            );
            let shown = sources.display(&file);
            if !seen.insert(file.clone()) {
                return Err(lost(&format!("another level is also in `{shown}`")).into());
            }
            let text = sources.text(&file).map_err(|error| error.map(|it| lost(&it.message)))?;
            let own: Level =
                parse_json(&text, "LDtk").map_err(|error| error.map(|it| it.in_file(&shown)))?;
            (level.px_wid, level.px_hei) = (own.px_wid, own.px_hei);
            level.layer_instances = own.layer_instances;
        }
        let (help, mut steps) =
            ("correct it in LDtk and save again, or restore the file from a backup", Vec::new());
        self.check(level, layers, &mut steps).map_err(|cause| fault(&cause, help, &file, steps))?;
        Ok(file)
    }

    /// After an error, `steps` lead from the level to the part at fault.
    fn check(
        &mut self,
        level: &Level,
        rules: &BTreeMap<i64, LayerRules>,
        steps: &mut Vec<Step>,
    ) -> Result<(), String> {
        let within = |pixels: &[f64]| pixels.iter().all(|it| it.abs() <= MAX_PIXELS);
        let far = |what: &str| Err(format!("{what} has a position or a size over {MAX_PIXELS} px"));
        let (x, y) = (level.world_x.into(), level.world_y.into());
        if !within(&[x, y, level.px_wid.into(), level.px_hei.into()]) {
            return far("it");
        }
        for layer in level.layer_instances.as_ref().ok_or("it has no layers")? {
            let (name, columns, rows) = (&layer.name, layer.columns, layer.rows);
            *steps = vec![Step::with("layerInstances", "__identifier", name)];
            let (count, is_grid) =
                (u64::from(columns) * u64::from(rows), layer.sort == LayerType::IntGrid);
            let held = layer.int_grid_csv.as_ref().map(|values| values.len() as u64);
            self.tiles += held.unwrap_or(0);
            let cause = if !rules.contains_key(&layer.layer_def_uid) {
                "is not among the project's layers".into()
            } else if layer.grid_size == 0 {
                "has a grid of 0 px".into()
            } else if is_grid && columns.max(rows) > MAX_SIDE {
                format!("is {columns} x {rows} tiles, and the limit is {MAX_SIDE} x {MAX_SIDE}")
            } else if is_grid && held.is_none() {
                "has no `intGridCsv`; save the project with LDtk 0.8 or later".into()
            } else if let Some(held) = held.filter(|held| is_grid && *held != count) {
                steps.push(Step::any("intGridCsv"));
                format!("is {columns} x {rows}, or {count} tiles, but its data holds {held}")
            } else if self.tiles > MAX_TILES {
                format!("brings the tiles of all layers to over {MAX_TILES}")
            } else {
                String::new()
            };
            if !cause.is_empty() {
                return Err(format!("the layer `{name}` {cause}"));
            }
            if !within(&[layer.offset_x.into(), layer.offset_y.into()]) {
                return far(&format!("the layer `{name}`"));
            }
            for entity in &layer.entity_instances {
                let ([x, y], size) = (entity.px.map(f64::from), [entity.width, entity.height]);
                let [width, height] = size.map(f64::from);
                let [u, v] = entity.pivot.map(f64::from);
                if !within(&[x, y, width, height, u * width, v * height]) {
                    steps.extend(
                        entity.iid.iter().map(|iid| Step::with("entityInstances", "iid", iid)),
                    );
                    return far(&format!("the entity `{}`", entity.name));
                }
            }
        }
        Ok(())
    }
}

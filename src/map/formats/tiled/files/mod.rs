//! The one reader through which the `tiled` crate gets every file.
//!
//! It translates JSON, checks sizes and references, and hands on plain XML. Layer data has to be
//! unpacked to be checked, so it is kept here, at four bytes a tile, and not unpacked again.

#[cfg(feature = "cli")]
mod appearance;
mod element;
mod json;
mod layer_data;
mod schema;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

#[cfg(feature = "cli")]
pub(super) use appearance::IMAGE_FOLDER;
use element::{Element, Fault};
pub(super) use layer_data::Chunk;
pub(super) use schema::ISOMETRIC_GRID;

use crate::map::formats::json::parse_json;
use crate::map::formats::limits::{MAX_REFERENCES, MAX_TEMPLATE_BYTES};
use crate::map::formats::locate::{self, Step};
use crate::source::{Diagnostic, Error, Result, Sources, join};

/// One map file, with its tilesets and templates.
pub(super) struct MapFile {
    pub map: tiled::Map,
    pub infinite: bool,
    /// The first tile id of each of the map's tilesets.
    pub first_gids: Vec<u32>,
    /// The file that holds each of them.
    pub tileset_paths: Vec<String>,
    /// The tiles of each tile layer, by the id that the layer has in `map`.
    pub layers: Vec<Vec<Chunk>>,
}

/// Reads maps, and each tileset and template that they share only once.
pub(super) struct Files<'a>(tiled::Loader<tiled::DefaultResourceCache, FileReader<'a>>);

impl<'a> Files<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self(tiled::Loader::with_reader(FileReader {
            sources,
            conform: |element, _| schema::conform(element),
            files: Vec::new(),
            numbers: BTreeMap::new(),
            tiles: 0,
            template_bytes: 0,
            current: MapParts::default(),
        }))
    }

    pub fn map(&mut self, path: &str) -> Result<MapFile> {
        let alias = self.0.reader_mut().alias(path.into(), "map", 0);
        let loaded = self.0.load_tmx_map(alias);
        let reader = self.0.reader_mut();
        let MapParts { infinite, first_gids, layers } = std::mem::take(&mut reader.current);
        let map = loaded.map_err(|error| {
            let ours =
                std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<Error>());
            ours.cloned().unwrap_or_else(|| {
                Diagnostic::new(error.to_string()).in_file(reader.sources.display(path)).into()
            })
        })?;
        let paths = map
            .tilesets()
            .iter()
            .map(|tileset| number(&tileset.source).map_or(path, |it| &reader.files[it].path));
        let tileset_paths = paths.map(String::from).collect();
        Ok(MapFile { map, infinite, first_gids, tileset_paths, layers })
    }
}

/// The index among a reader's files that an alias stands for.
fn number(alias: &Path) -> Option<usize> {
    alias.file_name()?.to_str()?.parse().ok()
}

/// A file that has been referred to.
#[derive(Clone)]
struct File {
    path: String,
    /// The name of the element that it must hold.
    root: &'static str,
    /// How many references lead from the map to it.
    references: usize,
    opened: bool,
}

/// What is kept back from the map that is being read.
#[derive(Default)]
struct MapParts {
    infinite: bool,
    first_gids: Vec<u32>,
    layers: Vec<Vec<Chunk>>,
}

struct FileReader<'a> {
    sources: &'a Sources,
    /// Cuts down an element of the file with this path.
    conform: fn(&mut Element<'_>, &str) -> Result<(), Fault>,
    files: Vec<File>,
    numbers: BTreeMap<(String, &'static str), usize>,
    tiles: u64,
    template_bytes: u64,
    current: MapParts,
}

impl tiled::ResourceReader for FileReader<'_> {
    type Resource = Cursor<String>;
    type Error = Error;

    fn read_from(&mut self, alias: &Path) -> Result<Self::Resource> {
        let entry =
            &mut self.files[number(alias).expect("every reference was replaced by an alias")];
        let file = entry.clone();
        entry.opened = true;
        let name = self.sources.display(&file.path);
        // The crate keeps what it has finished reading, so it asks again only from inside.
        if file.opened && file.root != "map" {
            return Err(Diagnostic::new(format!("this {} refers to itself", file.root))
                .in_file(name)
                .into());
        }
        let text = self.sources.text(&file.path)?;
        let xml =
            self.translate(&text, &file).map_err(|error| error.map(|each| each.in_file(&name)))?;
        Ok(Cursor::new(xml))
    }
}

impl FileReader<'_> {
    /// The name under which the crate knows a file: one for each, however its path was spelt.
    fn alias(&mut self, path: String, root: &'static str, references: usize) -> String {
        let number = self.numbers.entry((path.clone(), root)).or_insert_with(|| {
            self.files.push(File { path, root, references, opened: false });
            self.files.len() - 1
        });
        format!("/{number}")
    }

    fn translate(&mut self, text: &str, file: &File) -> Result<String> {
        let located = |Fault { problem, at, trail }| match at {
            Some(at) => Diagnostic::from(*problem).at(text, at..text.len()),
            None => {
                let steps: Vec<Step> = trail.into_iter().rev().collect();
                locate::in_text((*problem).into(), text, &steps)
            }
        };
        if text.trim().is_empty() {
            return Err(Diagnostic::new("this file is empty").into());
        }
        let mut root = if text.trim_start().starts_with('<') {
            Element::from_xml(text).map_err(located)?
        } else {
            parse_json::<json::JsonNode>(text, "Tiled")?.into_root()
        };
        if root.name != file.root {
            let problem = format!("expected a Tiled {}, but this is a {}", file.root, root.name);
            return Err(Diagnostic::new(problem).into());
        }
        self.visit(&mut root, "", file).map_err(located)?;
        let mut xml = String::new();
        root.write_xml(&mut xml);
        Ok(xml)
    }

    fn visit(&mut self, element: &mut Element<'_>, parent: &str, file: &File) -> Result<(), Fault> {
        let step = element.at.is_none().then(|| element.step()).flatten();
        self.prepare(element, parent, file).map_err(|mut fault| {
            fault.trail.extend(step);
            fault
        })
    }

    fn prepare(
        &mut self,
        element: &mut Element<'_>,
        parent: &str,
        file: &File,
    ) -> Result<(), Fault> {
        let chunks = match element.name.as_str() {
            "layer" => Some(layer_data::unpack(element, &mut self.tiles)?),
            "map" => {
                self.current.infinite = matches!(element.get("infinite"), Some("1" | "true"));
                // The crate resolves an object's tile among the tilesets that it has met so far.
                element.children.sort_by_key(|child| child.name != "tileset");
                None
            }
            _ => None,
        };
        (self.conform)(element, &file.path)?;
        if let Some(chunks) = chunks {
            element.set("id", self.current.layers.len());
            self.current.layers.push(chunks);
        }
        match element.name.as_str() {
            "tileset" if parent.is_empty() => {}
            "tileset" => {
                let first_gid: u32 = element.whole("firstgid")?;
                self.current.first_gids.extend((parent == "map").then_some(first_gid));
                self.follow(element, "source", "tileset", file)?;
            }
            "object" => self.follow(element, "template", "template", file)?,
            _ => {}
        }
        let Element { name, children, .. } = element;
        children.iter_mut().try_for_each(|child| self.visit(child, name, file))
    }

    /// Checks that a reference leads to a file, and replaces it with that file's alias.
    fn follow(
        &mut self,
        element: &mut Element<'_>,
        key: &'static str,
        root: &'static str,
        from: &File,
    ) -> Result<(), Fault> {
        let Some(relative) = element.take(key) else { return Ok(()) };
        if from.references >= MAX_REFERENCES {
            return Err(
                element.fault(format!("files refer to each other over {MAX_REFERENCES} deep"))
            );
        }
        let path = join(&from.path, &relative);
        let bytes = self.sources.bytes(&path).map_err(|error| {
            let Fault { problem, at, .. } = element.fault(&error.diagnostics()[0].message);
            let help = format!(
                "a {root}'s path starts from the file that names it; images are not needed"
            );
            Fault { problem: problem.help(help).into(), at, trail: vec![Step::any(key)] }
        })?;
        if root == "template" {
            self.template_bytes += bytes.len() as u64;
            if self.template_bytes > MAX_TEMPLATE_BYTES {
                let limit = MAX_TEMPLATE_BYTES >> 20;
                return Err(
                    element.fault(format!("the copies of templates come to over {limit} MiB"))
                );
            }
        }
        let alias = self.alias(path, root, from.references + 1);
        element.set(key, alias);
        element.children.retain(|_| root == "template");
        Ok(())
    }
}

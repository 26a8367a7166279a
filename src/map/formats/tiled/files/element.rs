//! A Tiled file as a tree of XML elements, whichever syntax it was written in.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::XmlVersion;
use quick_xml::escape::{escape, resolve_predefined_entity};
use quick_xml::events::{BytesStart, Event};

use crate::map::formats::limits::MAX_NESTING;
use crate::map::formats::locate::Step;
use crate::value::{Name, Problem};

/// A problem, and the byte of the file where it lies if that is known.
#[derive(Debug)]
pub(super) struct Fault {
    pub problem: Box<Problem>,
    pub at: Option<usize>,
    /// The way to it in a JSON file, from the inside out.
    pub trail: Vec<Step>,
}

#[derive(Debug, Default)]
pub(super) struct Element<'a> {
    pub name: Name,
    pub attributes: Vec<(Name, String)>,
    pub children: Vec<Element<'a>>,
    pub text: Cow<'a, str>,
    /// Layer data that was written as `<tile>` elements or a JSON array.
    pub gids: Vec<u32>,
    /// Where it starts, in an XML file.
    pub at: Option<usize>,
}

impl<'a> Element<'a> {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        let index = self.attributes.iter().position(|(name, _)| name == key)?;
        Some(self.attributes.remove(index).1)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.take(key);
        self.attributes.push((key.into(), value.to_string()));
    }

    /// An attribute that must be there, and be a whole number.
    pub fn whole<T: FromStr>(&self, key: &str) -> Result<T, Fault> {
        let value = self.get(key).ok_or_else(|| self.fault(format!("`{key}` is missing")))?;
        let wrong = |_| self.fault(format!("`{key}` is {value:?}, not a whole number in range"));
        value.trim().parse().map_err(wrong)
    }

    /// What picks it out in a JSON file, if anything does.
    pub fn step(&self) -> Option<Step> {
        let (tags, key) = match self.name.as_str() {
            "layer" | "objectgroup" | "group" => ("layers objectgroup", "name"),
            "tileset" => ("tilesets tileset", "firstgid"),
            "tile" => ("tiles", "id"),
            "object" => ("objects object", "id"),
            "property" => ("properties", "name"),
            _ => return None,
        };
        Some(Step::with(tags, key, self.get(key)?))
    }

    /// A fault that names the element.
    pub fn fault(&self, message: impl AsRef<str>) -> Fault {
        let name =
            self.get("name").filter(|name| !name.is_empty()).map(|name| format!(" `{name}`"));
        let which = name.or_else(|| self.get("id").map(|id| format!(" {id}"))).unwrap_or_default();
        let problem = Problem::new(format!("{}{which}: {}", self.name, message.as_ref()));
        Fault { problem: problem.into(), at: self.at, trail: Vec::new() }
    }

    pub fn from_xml(text: &'a str) -> Result<Self, Fault> {
        let mut reader = quick_xml::Reader::from_str(text);
        let mut open = vec![Self::default()];
        loop {
            let at = Some(reader.buffer_position() as usize);
            let broken = |cause: &dyn std::fmt::Display| Fault {
                problem: Problem::new(format!("this is not well-formed XML: {cause}")).into(),
                at,
                trail: Vec::new(),
            };
            let depth = open.len();
            let parent = &mut open[depth - 1];
            match reader.read_event().map_err(|error| broken(&error))? {
                Event::Start(_) if depth > MAX_NESTING => {
                    return Err(parent.fault(format!("elements nest over {MAX_NESTING} deep")));
                }
                Event::Start(tag) => open.push(Self::from_tag(&tag, at).map_err(|e| broken(&e))?),
                Event::Empty(tag) => {
                    parent.adopt(Self::from_tag(&tag, at).map_err(|e| broken(&e))?)?
                }
                Event::End(_) => {
                    let done = open.remove(depth - 1);
                    open.last_mut().ok_or_else(|| broken(&"a stray closing tag"))?.adopt(done)?;
                }
                Event::Text(text) => parent.add_text(text.into_inner()),
                Event::CData(text) => parent.add_text(text.into_inner()),
                Event::GeneralRef(entity) => {
                    let symbol = entity.resolve_char_ref().map_err(|error| broken(&error))?;
                    let name = entity.into_inner();
                    let text = symbol
                        .map(String::from)
                        .or(resolve_predefined_entity(&name).map(String::from));
                    parent.add_text(
                        text.ok_or_else(|| broken(&format!("unknown entity `{name}`")))?.into(),
                    );
                }
                Event::Eof if depth > 1 => {
                    return Err(parent.fault("the file ends before it is closed"));
                }
                Event::Eof => {
                    return parent.children.pop().ok_or_else(|| broken(&"it holds no element"));
                }
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_) => {}
            }
        }
    }

    /// Writes the names and attributes. Text and layer data are left out.
    pub fn write_xml(&self, out: &mut String) {
        out.extend(["<", &self.name]);
        for (key, value) in &self.attributes {
            out.extend([" ", key, "=\"", &escape(value.as_str()), "\""]);
        }
        // The crate takes the end tag of a reference to a tileset for the end of the map.
        if self.children.is_empty() {
            return out.push_str("/>");
        }
        out.push('>');
        self.children.iter().for_each(|child| child.write_xml(out));
        out.extend(["</", &self.name, ">"]);
    }

    fn from_tag(tag: &BytesStart<'_>, at: Option<usize>) -> quick_xml::Result<Self> {
        let mut element = Self { at, ..Self::new(tag.local_name().into_inner()) };
        // The check for repeated attributes takes quadratic time.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            element.attributes.push((attribute.key.0.into(), value.into_owned()));
        }
        Ok(element)
    }

    fn adopt(&mut self, child: Self) -> Result<(), Fault> {
        if child.name == "tile" && matches!(self.name.as_str(), "data" | "chunk") {
            self.gids.push(child.get("gid").map_or(Ok(0), |_| child.whole("gid"))?);
        } else {
            self.children.push(child);
        }
        Ok(())
    }

    fn add_text(&mut self, text: Cow<'a, str>) {
        if self.text.is_empty() {
            self.text = text;
        } else if self.children.is_empty() && self.gids.is_empty() {
            self.text.to_mut().push_str(&text);
        }
    }
}

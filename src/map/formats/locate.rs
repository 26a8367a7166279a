//! Finds the line of an XML or JSON file on which something is written.
//!
//! The readers keep no positions, so that a good map pays nothing. The file is scanned after an error.

use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::Event;

use super::conventions::plain;
use crate::map::contents::Blame;
use crate::source::{Diagnostic, Sources};

/// The most bytes that are underlined, since JSON may be one long line.
const MOST_MARKED: usize = 120;

/// Picks parts of a file, within those that the step before it picked.
#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The names of XML elements and JSON keys that it may have, with spaces between them.
    tags: &'static str,
    having: Option<(&'static str, String)>,
}

impl Step {
    pub fn any(tags: &'static str) -> Self {
        Self { tags, having: None }
    }

    pub fn with(tags: &'static str, key: &'static str, value: impl ToString) -> Self {
        Self { tags, having: Some((key, plain(&value.to_string()))) }
    }

    /// A custom property of Tiled.
    pub fn property(name: &str) -> Self {
        Self::with("property properties", "name", name)
    }

    /// The byte to point at, if it picks this node.
    fn pick(&self, node: &Node) -> Option<usize> {
        let has_tag = self.tags.split(' ').any(|tag| tag == node.tag);
        let Some((key, value)) = &self.having else { return has_tag.then_some(node.span.start) };
        let mut members = node.members.iter().filter(|_| has_tag || node.tag.is_empty());
        members.find(|it| it.key == *key && plain(&it.value) == *value).map(|it| it.at)
    }
}

/// An XML element, or a JSON object or member. The items of a list have its key as their tag.
struct Node {
    tag: String,
    span: Range<usize>,
    members: Vec<Member>,
}

struct Member {
    key: String,
    value: String,
    at: usize,
}

/// Points at the last of `steps` that the file at `path` has.
pub(super) fn in_source(
    diagnostic: Diagnostic,
    sources: &Sources,
    path: &str,
    steps: &[Step],
) -> Diagnostic {
    let text = sources.text(path);
    in_text(diagnostic.in_file(sources.display(path)), text.as_deref().unwrap_or_default(), steps)
}

/// For the object that `steps` pick, of which `property` picks a property.
pub(super) fn object(
    sources: &Sources,
    path: &str,
    steps: Vec<Step>,
    property: fn(&str) -> Step,
) -> Blame {
    let (sources, path) = (sources.clone(), path.to_owned());
    Box::new(move |diagnostic, name| {
        let steps: Vec<Step> = steps.iter().cloned().chain(name.map(property)).collect();
        in_source(diagnostic, &sources, &path, &steps)
    })
}

pub(super) fn in_text(diagnostic: Diagnostic, text: &str, steps: &[Step]) -> Diagnostic {
    let nodes = if text.trim_start().starts_with('<') { xml_nodes(text) } else { json_nodes(text) };
    let (mut within, mut found) = (Vec::from_iter(Some(0..text.len())), None);
    for step in steps {
        let is_within = |node: &&Node| {
            let after = within.partition_point(|span| span.start <= node.span.start);
            within[..after].last().is_some_and(|span| node.span.start < span.end)
        };
        let picked = nodes.iter().filter(is_within);
        let mut picked: Vec<_> =
            picked.filter_map(|node| Some((step.pick(node)?, node.span.clone()))).collect();
        let Some(&(at, _)) = picked.first() else { break };
        picked.dedup_by(|inner, outer| inner.1.start < outer.1.end);
        (within, found) = (picked.into_iter().map(|(_, span)| span).collect(), Some(at));
    }
    match found {
        Some(at) => diagnostic.at(text, at..at + MOST_MARKED),
        None => diagnostic,
    }
}

fn xml_nodes(text: &str) -> Vec<Node> {
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::new());
    loop {
        let at = reader.buffer_position() as usize;
        let (event, end) = (reader.read_event(), reader.buffer_position() as usize);
        match &event {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                open.extend(matches!(event, Ok(Event::Start(_))).then_some(nodes.len()));
                let mut attributes = tag.attributes();
                let members = attributes.with_checks(false).map_while(|attribute| {
                    let attribute = attribute.ok()?;
                    let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
                    Some(Member { key: attribute.key.0.into(), value: value.into_owned(), at })
                });
                let (tag, members) = (tag.local_name().into_inner().into(), members.collect());
                nodes.push(Node { tag, span: at..end, members });
            }
            Ok(Event::End(_)) => open.pop().into_iter().for_each(|it| nodes[it].span.end = end),
            Ok(Event::Eof) | Err(_) => return nodes,
            Ok(_) => {}
        }
    }
}

/// `text` has already been parsed, so this only tells keys, values and brackets apart.
fn json_nodes(text: &str) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    // The objects and lists that are open, and the member whose value comes next.
    let (mut open, mut member) = (Vec::<usize>::new(), None::<usize>);
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let (rest, mut end) = (text.get(at..).unwrap_or_default(), at + 1);
        match byte {
            b'{' | b'[' => {
                let index = member.take().unwrap_or_else(|| {
                    let tag = open.last().map(|&list| nodes[list].tag.chars().take(32).collect());
                    let tag = tag.unwrap_or_default();
                    nodes.push(Node { tag, span: at..end, members: Vec::new() });
                    nodes.len() - 1
                });
                open.push(index);
            }
            b'}' | b']' => open.pop().into_iter().for_each(|it| nodes[it].span.end = end),
            _ if byte == b'"' || (member.is_some() && byte.is_ascii_alphanumeric()) => {
                let mut values = serde_json::Deserializer::from_str(rest).into_iter();
                let Some(Ok::<serde_json::Value, _>(value)) = values.next() else { break };
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                end = at + values.byte_offset();
                if let Some((member, &owner)) = member.take().zip(open.last()) {
                    let (key, at) = (nodes[member].tag.clone(), nodes[member].span.start);
                    nodes[owner].members.push(Member { key, value, at });
                } else if text[end..].trim_start().starts_with(':') {
                    member = Some(nodes.len());
                    nodes.push(Node { tag: value, span: at..end, members: Vec::new() });
                }
            }
            _ => {}
        }
        at = end;
    }
    nodes
}

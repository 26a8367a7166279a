//! Reads a state's `tree` or its `steps`.

use mlua::Value as Lua;

use super::blame::Site;
use super::condition_reader::{self, is_condition};
use super::function_name::function_name;
use super::reader::{Keys, Reader, Recipe};
use super::step_reader;
use super::tree::{Node, NodeId, NodeKind, ROOT, Score, Tree};
use crate::lua;
use crate::value::{Name, Problem, Value, fields};

/// Nodes are numbered in 16 bits.
const MAX_NODES: usize = 65_000;

/// `None` if the state has neither, or they have a mistake.
pub(super) fn read(reader: &mut Reader<'_>, keys: &Keys) -> Option<Tree> {
    let mut builder = TreeBuilder { nodes: Vec::new(), is_steps: keys.contains_key("steps") };
    let written = match (keys.get("steps"), keys.get("tree")) {
        (None, None) => return None,
        (Some(_), Some(_)) => {
            let problem = Problem::new("a state has either `steps` or a `tree`, not both");
            reader
                .complain("tree", problem.help("put the steps in the tree, as a `tree.sequence`"));
            return None;
        }
        (Some(list), None) => {
            let steps = reader.list("steps", Some(list));
            builder.add(reader, None, NodeKind::Steps, &Child::all(list, steps.clone()))?;
            steps
        }
        (None, Some(tree)) => {
            builder.read_node(reader, None, tree)?;
            vec![tree.clone()]
        }
    };
    reader.behaviour.has_trees = true;
    reader.behaviour.listens.extend(["arrived", "blocked", "unreachable"].map(Name::from));
    Some(Tree::new(builder.nodes, written))
}

/// A node that has yet to be read, and where it stands.
struct Child {
    value: Lua,
    list: Lua,
    /// From 1.
    index: usize,
}

impl Child {
    fn all(list: &Lua, items: Vec<Lua>) -> Vec<Self> {
        let child = |(value, index)| Self { value, list: list.clone(), index };
        items.into_iter().zip(1..).map(child).collect()
    }
}

struct TreeBuilder {
    nodes: Vec<Node>,
    is_steps: bool,
}

impl TreeBuilder {
    fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[usize::from(id - ROOT)]
    }

    fn ancestors(&self, parent: Option<NodeId>) -> impl Iterator<Item = (NodeId, &Node)> {
        let with_id = |id: NodeId| (id, &self.nodes[usize::from(id - ROOT)]);
        std::iter::successors(parent.map(with_id), move |(_, node)| node.parent.map(with_id))
    }

    /// The key that leads to the line of a mistake, if nothing better does.
    fn key(&self) -> &'static str {
        if self.is_steps { "steps" } else { "tree" }
    }

    fn read_node(
        &mut self,
        reader: &mut Reader<'_>,
        parent: Option<NodeId>,
        value: &Lua,
    ) -> Option<NodeId> {
        let key = self.key();
        reader.count_part(key, self.ancestors(parent).count())?;
        if let Lua::Function(function) = value {
            reader.refuse_uncalled(
                key,
                function,
                &["npcsim.step", "npcsim.use"],
                "step.wait(2)",
            )?;
            let label = function_name(reader.sandbox, function);
            return self.add(reader, parent, NodeKind::Call(function.clone(), label), &[]);
        }
        if let Some(recipe) = Recipe::of(value, "node") {
            return reader.at(recipe.site.clone(), |reader| {
                let (kind, children) = branch(reader, &recipe, value)?;
                self.add(reader, parent, kind, &children)
            });
        }
        if let Some(recipe) = Recipe::of(value, "step") {
            return reader.at(recipe.site.clone(), |reader| {
                let kind = step_reader::read(reader, &recipe, value, self.is_steps)?;
                self.add(reader, parent, kind, &[])
            });
        }
        if is_condition(value) {
            let condition = condition_reader::read(reader, key, value)?;
            return self.add(reader, parent, NodeKind::Condition(condition), &[]);
        }
        if value.is_table() {
            let children = Child::all(value, reader.list(key, Some(value)));
            return self.add(reader, parent, NodeKind::Sequence, &children);
        }
        let (what, found) = (if self.is_steps { "step" } else { "node" }, value.type_name());
        let problem = Problem::new(format!(
            "each {what} must be a function, a step, a condition, a node or a list, not a {found}"
        ));
        reader.complain(
            key,
            problem.help("`npcsim.step` has `walk`, `wait`, `face`, `emit` and more"),
        );
        None
    }

    fn add(
        &mut self,
        reader: &mut Reader<'_>,
        parent: Option<NodeId>,
        kind: NodeKind,
        children: &[Child],
    ) -> Option<NodeId> {
        if self.nodes.len() >= MAX_NODES {
            reader.give_up(self.key(), format!("a tree may have {MAX_NODES} nodes"));
            return None;
        }
        let id = self.nodes.len() as NodeId + ROOT;
        let owner = self.owner(id, &kind, parent);
        self.nodes.push(Node {
            kind,
            parent,
            children: Vec::new(),
            last: id,
            owner,
            is_guarded: false,
            site: reader.site(),
            reached: Default::default(),
        });
        // All are read before any is missed, so that every mistake is reported.
        let read = |Child { value, list, index }: &Child| {
            reader.in_entry(list, *index, |reader| self.read_node(reader, Some(id), value))
        };
        let children: Vec<_> = children.iter().map(read).collect();
        let children: Vec<NodeId> = children.into_iter().collect::<Option<_>>()?;
        let wraps_guard = children.first().is_some_and(|child| self.node(*child).is_guarded);
        let last = self.nodes.len() as NodeId;
        let node = self.node(id);
        node.is_guarded = match node.kind {
            NodeKind::Guard(_) => true,
            NodeKind::Named(_) | NodeKind::Cooldown(_) => wraps_guard,
            _ => false,
        };
        (node.children, node.last) = (children, last);
        Some(id)
    }

    /// A step acts for the list that it stands in, so that what it takes lasts for the next.
    fn owner(&self, id: NodeId, kind: &NodeKind, parent: Option<NodeId>) -> NodeId {
        use NodeKind::{Condition, Invert, Named, Parallel, Sequence, Steps};
        let is_step = kind.is_step() || matches!(kind, Condition(_));
        let around = self.ancestors(parent).find(|(_, it)| !matches!(it.kind, Named(_) | Invert));
        match (kind, around.filter(|_| is_step).map(|(list, node)| (list, &node.kind))) {
            (Steps, _) | (_, Some((_, Steps))) => 0,
            (_, Some((list, Sequence | Parallel))) => list,
            _ => id,
        }
    }
}

/// One that `npcsim.tree` made, and its children.
fn branch(reader: &mut Reader<'_>, recipe: &Recipe, node: &Lua) -> Option<(NodeKind, Vec<Child>)> {
    let call = &format!("tree.{}", recipe.name);
    let seconds = |reader: &mut Reader<'_>, given| {
        let check = |value: &Value| fields::amount(value).map(drop);
        reader.in_entry(node, 1, |reader| reader.argument(call, given, |it| it.operand(0, check)))
    };
    let count = |reader: &mut Reader<'_>, given| {
        let check = |value: &Value| fields::whole(value, 0..=u32::MAX).map(drop);
        reader.in_entry(node, 1, |reader| reader.argument(call, given, |it| it.operand(0, check)))
    };
    let (kind, child) = match (recipe.name.as_str(), &recipe.arguments[..]) {
        ("sequence", [list]) => return Some((NodeKind::Sequence, nodes(reader, call, list)?)),
        ("selector", [list]) => return Some((NodeKind::Selector, nodes(reader, call, list)?)),
        ("parallel", [list]) => return Some((NodeKind::Parallel, nodes(reader, call, list)?)),
        ("utility", [list]) => return choices(reader, call, list, NodeKind::Utility),
        ("random", [list]) => return choices(reader, call, list, NodeKind::Random),
        ("guard", [when, child]) => {
            let when = reader.in_entry(node, 1, |it| condition_reader::read(it, call, when));
            (NodeKind::Guard(when?), child)
        }
        ("loop", [child]) => (NodeKind::Loop, child),
        ("times", [given, child]) => (NodeKind::Times(count(reader, given)?), child),
        ("retry", [given, child]) => (NodeKind::Retry(count(reader, given)?), child),
        ("timeout", [given, child]) => (NodeKind::Timeout(seconds(reader, given)?), child),
        ("cooldown", [given, child]) => (NodeKind::Cooldown(seconds(reader, given)?), child),
        ("invert", [child]) => (NodeKind::Invert, child),
        ("named", [text, child]) => (NodeKind::Named(reader.name(call, text)?), child),
        _ => {
            let problem = Problem::new(format!("`{call}` has too many arguments"));
            reader.complain(call, problem.help("put several nodes in a list: `{ first, second }`"));
            return None;
        }
    };
    if child.is_nil() {
        reader.complain(call, Problem::new(format!("`{call}` needs a node as its last argument")));
        return None;
    }
    let index = recipe.arguments.len();
    Some((kind, vec![Child { value: child.clone(), list: node.clone(), index }]))
}

fn nodes(reader: &mut Reader<'_>, call: &str, list: &Lua) -> Option<Vec<Child>> {
    let items = reader.list(call, Some(list));
    let is_empty = list.as_table().is_some_and(|it| lua::entries(it).is_ok_and(|it| it.is_empty()));
    (is_empty || !items.is_empty()).then(|| Child::all(list, items))
}

fn choices(
    reader: &mut Reader<'_>,
    call: &str,
    list: &Lua,
    kind: fn(Vec<Score>) -> NodeKind,
) -> Option<(NodeKind, Vec<Child>)> {
    let rows = nodes(reader, call, list)?;
    let read = |row: &Child| reader.in_entry(list, row.index, |reader| choice(reader, call, row));
    let choices: Vec<_> = rows.iter().map(read).collect();
    let (scores, children) = choices.into_iter().collect::<Option<(Vec<_>, Vec<_>)>>()?;
    Some((kind(scores), children))
}

/// A row of a `utility` or a `random`.
fn choice(reader: &mut Reader<'_>, call: &str, row: &Child) -> Option<(Score, Child)> {
    let is_weight = call == "tree.random";
    let entries = row.value.as_table().and_then(|row| lua::entries(row).ok()).unwrap_or_default();
    let [(Lua::Integer(1), score), (Lua::Integer(2), child)] = &entries[..] else {
        let (number, first) = (row.index, if is_weight { "weight" } else { "score" });
        let problem =
            Problem::new(format!("entry {number} of `{call}` must be a pair: {{ {first}, node }}"));
        let site = Site::of_value(reader.sandbox, &row.value);
        reader.at(site, |reader| reader.complain(call, problem));
        return None;
    };
    let read = if is_weight { fields::amount } else { fields::number };
    let score = match score {
        Lua::Function(it) => Score::Lua(it.clone(), function_name(reader.sandbox, it)),
        _ => Score::Operand(reader.in_entry(&row.value, 1, |reader| {
            reader.argument(call, score, |it| it.operand(0, |value| read(value).map(drop)))
        })?),
    };
    Some((score, Child { value: child.clone(), list: row.value.clone(), index: 2 }))
}

//! Puts the files of `page/` and a history into one HTML file.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::history::{RunHistory, SentCounts};
use super::json::json;

macro_rules! modules {
    ($($name:literal),*) => {
        [$((concat!("page/", $name, ".js"), include_str!(concat!("page/", $name, ".js")))),*]
    };
}

/// Later files override earlier ones.
const STYLE: &str = concat!(
    include_str!("page/style/theme.css"),
    include_str!("page/style/page.css"),
    include_str!("page/style/map.css"),
    include_str!("page/style/messages.css"),
    include_str!("page/style/inspector.css"),
    include_str!("page/style/events.css"),
    include_str!("page/style/timeline.css"),
    include_str!("page/style/narrow.css"),
);

/// The page with a history inside it, or without one the page that connects to a live game.
pub(crate) fn page(history: Option<&RunHistory>) -> String {
    let modules = modules![
        "address",
        "axis",
        "bytes",
        "camera",
        "clock",
        "controls",
        "dom",
        "events",
        "finder",
        "flocks",
        "gestures",
        "ghosts",
        "history",
        "inspector",
        "kept",
        "labels",
        "lanes",
        "legend",
        "lists",
        "live",
        "main",
        "meters",
        "overlays",
        "places",
        "poses",
        "remarks",
        "scene",
        "scenery",
        "sight",
        "terrain",
        "text",
        "theme",
        "tiles",
        "tree"
    ];
    // An import map of `data:` addresses keeps them ordinary modules, with no bundler.
    let address = |text| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(text));
    let imports = BTreeMap::from(modules.map(|(name, text)| (name, address(text))));
    // In JSON a `<` can only be inside a string. Without any, nothing can end the element early.
    let history = json(&history.map(|history| history.batch(&mut SentCounts::default())));
    include_str!("page/index.html")
        .replacen("/*STYLE*/", STYLE, 1)
        .replacen("/*MODULES*/", &json(&BTreeMap::from([("imports", imports)])), 1)
        .replacen("/*HISTORY*/", &history.replace('<', r"\u003c"), 1)
}

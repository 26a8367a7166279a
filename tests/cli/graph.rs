//! `npcsim graph` draws every state and row, and a user's text cannot become Mermaid's syntax.

use crate::project::{Project, assert_says};

#[test]
fn a_built_in_is_drawn_by_name() {
    let diagram = Project::new().run("graph standard", 0).out;
    assert_says(&diagram, &["stateDiagram-v2\n", "[*] --> idle", "--> idle : (6) otherwise"]);
    Project::new().run("graph scripts/standard.lua", 2);
}

#[test]
fn nested_states_and_awkward_names_are_drawn() {
    let project = Project::new();
    project.write(
        "scripts/shop.lua",
        r#"return { initial = "work", states = {
             work = { initial = "sweep", states = { sweep = {}, sell = {} } },
             note = { hold = true } },
           transitions = {
             { from = "work", to = "note", on = "<b>hi</b>; x --> y" },
             { to = "work", when = require("npcsim").when.after(2) } } }"#,
    );
    insta::assert_snapshot!(project.run("graph scripts/shop.lua", 0).out, @r#"
    stateDiagram-v2
      state "note (holds)" as _note_
      state "work" as work {
        state "sell" as _work__sell_
        state "sweep" as _work__sweep_
        [*] --> _work__sweep_
      }
      [*] --> work
      state "any state" as _any
      work --> _note_ : (1) on #60;b#62;hi#60;/b#62;#59; x --#62; y
      _any --> work : (2) when after 2 s
    "#);
}

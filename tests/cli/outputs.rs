//! An output replaces only a file of its own kind, and goes through links, pipes and devices.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use npcsim::Simulation;
use npcsim::replay::Recorder;

use crate::project::{CLERK, Project, assert_says};

const RUN: &str = "run scenarios/s.toml --duration 0.1";

/// A command that ends in an output flag, and the file that `project` has written with it.
const WRITERS: [(&str, &str); 7] = [
    ("run scenarios/s.toml --duration 0.1 --record", "recording"),
    ("run scenarios/s.toml --duration 0.1 --trace", "trace"),
    ("run scenarios/s.toml --duration 0.1 --save", "save"),
    ("replay recording --trace", "trace"),
    ("view scenarios/s.toml --to 0.1 -o", "page"),
    ("test --accept --junit", "report"),
    ("play scenarios/s.toml --record", "recording"),
];

/// `play` does not end by itself, so it is only ever refused here.
fn ending_writers() -> impl Iterator<Item = (&'static str, &'static str)> {
    WRITERS.into_iter().filter(|(command, _)| !command.starts_with("play"))
}

fn project() -> Project {
    let project = Project::new();
    project.scenario("s", CLERK);
    ending_writers().for_each(|(command, file)| _ = project.run(&format!("{command} {file}"), 0));
    project
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) if path.is_symlink() => [(path.to_owned(), Vec::new())].into(),
        Err(_) => [(path.to_owned(), fs::read(path).unwrap())].into(),
    }
}

#[track_caller]
fn assert_refused(project: &Project, args: &str, words: &[&str]) {
    let before = contents(&project.path(""));
    let output = project.run(args, 2);
    assert_says(&output.err, words);
    assert!(output.out.is_empty() && contents(&project.path("")) == before, "{args} did something");
}

#[test]
fn an_output_replaces_its_own_kind_or_an_empty_file() {
    let project = project();
    for (command, file) in ending_writers() {
        project.run(&format!("{command} {file}"), 0);
        project.write("empty", "").run(&format!("{command} empty"), 0);
        assert!(project.path("empty").metadata().unwrap().len() > 100, "{command}");
    }
    project.run(&format!("{RUN} --resume save --save save"), 0);
}

#[test]
fn an_output_replaces_nothing_else() {
    let project = project();
    project.write("a.lua", "return {}").write("empty.lua", "").write("notes.save", "mine");
    project.write("m.tmx", "<?xml version=\"1.0\"?>\n<map/>").write("i.html", "<!doctype html>\n");
    project.write("map.json", &project.json("map scenarios/s.toml").to_string());
    let victims = [
        ("scenarios/s.toml", "it is a scenario"),
        ("absent/../a.lua", "it is a Lua script"),
        ("empty.lua", "it is a Lua script"),
        ("m.tmx", "it is a map"),
        ("notes.save", "something other"),
        ("i.html", "something other"),
        ("map.json", "something other"),
        ("snapshots/s.snap", "it is a snapshot"),
        ("recording", "it is a recording"),
        ("trace", "it is a trace"),
        ("save", "it is a save"),
        ("page", "it is a page"),
        ("report", "it is a JUnit report"),
        ("scenarios", "folder"),
        ("new/", "folder"),
    ];
    for (command, own) in WRITERS {
        for (victim, what) in victims.into_iter().filter(|(victim, _)| *victim != own) {
            assert_refused(&project, &format!("{command} {victim}"), &[victim, what, "help"]);
        }
    }
}

#[test]
fn junit_before_a_glob_loses_no_scenario() {
    let project = Project::new();
    project.scenario("a", "").scenario("b", "");
    assert_refused(&project, "test --junit scenarios/a.toml scenarios/b.toml", &["a scenario"]);
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let project = Project::new();
    project.scenario("s", CLERK);
    for (args, cause) in [
        (format!("{RUN} --save x --trace ./x"), "also writes"),
        (format!("{RUN} --record x --trace scenarios/../x"), "also writes"),
        ("test --junit snapshots/s.failed.replay".into(), "also writes"),
        ("test --accept --junit snapshots/s.snap".into(), "reads"),
    ] {
        assert_refused(&project, &args, &[cause]);
    }
}

#[test]
fn a_recording_that_is_kept_as_a_test_is_not_replaced() {
    let project = project();
    project.write("scenarios/deep/.keep", "");
    let record = |name: &str| format!("{RUN} --record {name}");
    for name in ["scenarios/deep/a.replay", "scenarios/b.replay", "c.replay"] {
        project.run(&record(name), 0);
    }
    project.run("test --accept scenarios c.replay", 0);
    for name in ["scenarios/deep/a.replay", "scenarios/b.replay", "c.replay"] {
        assert_refused(&project, &record(name), &["kept as a test"]);
    }
    // These only share a name with a test.
    for name in ["b.replay", "b.replay", "s.replay", "s.replay"] {
        project.run(&record(name), 0);
    }
}

#[test]
fn a_test_replaces_and_removes_only_what_a_test_wrote() {
    let project = Project::new();
    project.scenario("s", CLERK).write("snapshots/s.failed.replay", "mine");
    assert_says(&project.run("test", 1).out, &["It was not recorded"]);
    project.run("test --accept", 0);
    project.write("snapshots/s.snap", "mine").run("test --accept", 2);
    let left = ["snap", "failed.replay"].map(|it| project.read(&format!("snapshots/s.{it}")));
    assert_eq!(left, ["mine"; 2]);
}

#[test]
fn what_a_failed_test_leaves_is_no_test() {
    let project = Project::new();
    project.write("loose/s.toml", "duration = 0.1\nmap.rows = '..'").run("test loose", 1);
    assert_says(&project.run("test loose --accept", 0).out, &["1 accepted"]);
    assert!(!project.path("loose/snapshots/s.failed.replay").exists());
}

#[test]
fn the_library_refuses_the_same() {
    let project = project();
    fs::copy(project.path("recording"), project.path("scenarios/kept.replay")).unwrap();
    let sim = Simulation::load(project.path("scenarios/s.toml")).unwrap();
    let before = contents(&project.path(""));
    for name in ["scenarios/s.toml", "scenarios/kept.replay"] {
        assert!(sim.save_to(project.path(name)).is_err());
        assert!(Recorder::create(project.path(name), &sim).is_err());
    }
    assert!(contents(&project.path("")) == before);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_save_goes_through_symlinks_and_replaces_the_file_whole() {
        let project = Project::new();
        project.scenario("s", CLERK).write("slots/.keep", "");
        symlink("slots/link", project.path("link")).unwrap();
        symlink("real", project.path("slots/link")).unwrap();
        project.run(&format!("{RUN} --save link"), 0);
        let real = project.path("slots/real");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        let (old, opened) = (fs::read(&real).unwrap(), fs::File::open(&real).unwrap());
        project.run("run scenarios/s.toml --save link", 0);
        assert!(project.path("link").is_symlink() && project.path("slots/link").is_symlink());
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_ne!(fs::read(&real).unwrap(), old);
        // The old file was never written to, and no temporary one is left.
        let mut unchanged = Vec::new();
        std::io::copy(&mut &opened, &mut unchanged).unwrap();
        assert_eq!((unchanged, contents(&project.path("slots")).len()), (old, 3));
    }

    #[test]
    fn a_link_hides_nothing() {
        let project = project();
        symlink("scenarios/s.toml", project.path("soft")).unwrap();
        symlink("new", project.path("dangling")).unwrap();
        symlink("circle", project.path("circle")).unwrap();
        symlink("../recording", project.path("scenarios/linked.replay")).unwrap();
        fs::hard_link(project.path("recording"), project.path("hard")).unwrap();
        for (args, cause) in [
            ("--save soft", "a scenario"),
            ("--save dangling --trace new", "also writes"),
            ("--save circle", "circle"),
            ("--record hard", "kept as a test"),
        ] {
            assert_refused(&project, &format!("{RUN} {args}"), &[cause]);
        }
    }

    #[test]
    fn a_save_is_written_into_a_named_pipe() {
        let project = project();
        let pipe = project.path("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
        project.run(&format!("{RUN} --save pipe"), 0);
        assert!(project.path("pipe").metadata().unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), fs::read(project.path("save")).unwrap());

        // Only now, since a failure above would here replace the machine's own device.
        project.run(&format!("{RUN} --save /dev/null --trace /dev/null --record /dev/null"), 0);
    }

    #[test]
    fn standard_output_gets_the_output_alone_and_is_not_emptied() {
        let project = project();
        symlink("/dev/stdout", project.path("stdout")).unwrap();
        let save = fs::read(project.path("save")).unwrap();
        let mut command = project.command(&format!("{RUN} --save stdout"));
        let piped = command.output().unwrap();
        assert_eq!(piped.stdout, save);
        assert_says(&String::from_utf8(piped.stderr).unwrap(), &["Checksum"]);

        let log = fs::File::options().append(true).open(project.write("log", "so far").path("log"));
        assert!(command.stdout(log.unwrap()).output().unwrap().status.success());
        assert_eq!(fs::read(project.path("log")).unwrap(), [&b"so far"[..], &save].concat());
        assert!(project.run("test --junit stdout", 0).out.trim_end().ends_with("</testsuites>"));
        assert_refused(&project, &format!("{RUN} --save stdout --trace stdout"), &["also writes"]);
    }
}

//! The tutorial, word for word.

use toolc_testkit::project::{Project, scratch};
use toolc_testkit::{assert_has, workspace};

use crate::project::start;
use crate::toolc;

#[test]
fn the_tutorial_can_be_followed() {
    let text = std::fs::read_to_string(workspace().join("docs/tutorial.md")).unwrap();
    let mut project = Project(scratch());
    let mut printed = String::new();
    let mut checked = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (label, body) = block.split_once('\n').unwrap();
        match label.split_once(' ') {
            Some((_, file)) => project.write(file, &format!("{body}\n")),
            None if label == "sh" => {
                printed = body
                    .lines()
                    .map(|line| follow(&mut project, line))
                    .collect()
            }
            None => {
                assert_has(&printed, body);
                checked += 1;
            }
        }
    }
    assert!(checked >= 5);
}

fn follow(project: &mut Project, line: &str) -> String {
    let (plain, quoted) = line
        .split_once(" '")
        .map_or((line, None), |(plain, quoted)| {
            (plain, quoted.strip_suffix('\''))
        });
    match &plain.split(' ').chain(quoted).collect::<Vec<_>>()[..] {
        // The command under test stands in for an installed one.
        ["cargo", "install", ..] | ["cd", _] => String::new(),
        ["toolc", "new", name] => {
            *project = start(name, &toolc, &[]);
            String::new()
        }
        ["toolc", arguments @ ..] => toolc(&project.0, arguments).exits(0).out,
        ["cargo", arguments @ ..] => project.cargo(arguments).1,
        other => panic!("cannot follow {other:?}"),
    }
}

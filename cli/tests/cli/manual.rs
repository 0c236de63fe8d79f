use std::fs;

use crate::support::{Sandbox, get_repository_root};

#[test]
fn every_shell_example_runs_and_prints_what_follows_it() {
    let mut command_count = 0;
    for page in fs::read_dir(get_repository_root().join("docs")).unwrap().map(|entry| entry.unwrap().path()) {
        let sandbox = Sandbox::new();
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```sh\n").skip(1) {
            let (script, after) = block.split_once("```\n").unwrap();
            let run = |line: &str| sandbox.run(line, i32::from(line.ends_with("# exits with 1"))).stdout;
            let output: String = script.lines().map(run).collect();
            command_count += script.lines().count();
            if let Some((expected, _)) =
                after.strip_prefix("\n```text\n").and_then(|rest| rest.split_once("```"))
            {
                assert!(output.contains(expected), "{}:\n{output}", page.display());
            }
        }
    }
    assert!(command_count > 15);
}

#[test]
fn every_link_target_exists() {
    let pages = fs::read_dir(get_repository_root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([get_repository_root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(page.parent().unwrap().join(link).exists(), "{}: {link}", page.display());
        }
    }
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("indenture --help", 0).stdout;
    let script = sandbox.run("indenture completions bash", 0).stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|command| *command != "help") {
        assert!(
            sandbox
                .run(&format!("indenture {command} --help"), 0)
                .stdout
                .contains(&format!("\n  indenture {command} "))
        );
        assert!(script.contains(&format!("indenture,{command})")), "{command}");
    }
}

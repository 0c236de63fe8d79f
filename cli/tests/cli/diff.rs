use crate::support::{Sandbox, get_repository_root};

const GIT: &str = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";

fn create_committed_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("common/types.yaml", "types: { qty: { type: int32, max: 100 } }");
    sandbox.write(
        "contracts/stock.yaml",
        "contract: stock\nversion: 1.0.0\ninclude: [../common/types.yaml]\nfields:\n  'a,%': qty\n",
    );
    sandbox.run(&format!("git init -qb main && git add . && {GIT} commit -qm first"), 0);
    sandbox
}

/// The commands of the manual's workflow, and then its hook's.
fn read_documented_commands() -> Vec<String> {
    let manual = std::fs::read_to_string(get_repository_root().join("docs/changes.md")).unwrap();
    let commands = manual
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- run: ").or(line.trim().strip_prefix("entry: ")));
    let with_variables =
        |command| format!("export BASE=$(git rev-parse main) GITHUB_STEP_SUMMARY=summary.md; {command}");
    commands.filter(|command| !command.starts_with("cargo install")).map(with_variables).collect()
}

#[test]
fn documented_workflow_fails_a_breaking_include_until_the_version_is_raised() {
    let sandbox = create_committed_sandbox();
    let run = |statuses: [i32; 4]| -> Vec<_> {
        read_documented_commands()
            .iter()
            .zip(statuses)
            .map(|(command, status)| sandbox.run(command, status).stdout)
            .collect()
    };
    assert_eq!(run([0; 4]).len(), 4);
    sandbox.run("sed -i s/100/99/ common/types.yaml", 0);
    let annotation = "::error file=contracts/stock.yaml,line=5,title=bound_tightened (breaks producers)::\
        [\"a,%25\"]: `max` was 100, and is now 99%0Anow rejected: {\"a,%25\":100}\n";
    assert!(run([0, 1, 1, 1])[1].starts_with(annotation));
    assert!(sandbox.read("summary.md").contains("| breaks producers | now rejected: `{\"a,%\":100}` |"));
    sandbox.run("sed -i s/1.0.0/2.0.0/ contracts/stock.yaml", 0);
    assert!(run([0; 4])[1].starts_with("::warning"));
}

#[test]
fn deleted_contract_is_a_break_and_a_new_or_moved_one_is_not() {
    let sandbox = create_committed_sandbox();
    sandbox.write("contracts/new.yaml", "contract: new\nversion: 0.1.0\nfields: { a: bool }");
    sandbox.run(
        "mv contracts/stock.yaml contracts/moved.yml && cd contracts && indenture diff . --against HEAD",
        0,
    );
    sandbox.run("rm contracts/orders.yaml", 0);
    for path in ["contracts", "contracts/orders.yaml"] {
        assert!(
            sandbox
                .run(&format!("indenture diff {path} --against HEAD"), 1)
                .stdout
                .contains("contract_deleted")
        );
    }
    sandbox.run("indenture diff contracts --against HEAD --allow-deleted", 0);
    sandbox.run("indenture diff misspelt --against HEAD", 2);
}

#[test]
fn error_names_the_unreadable_side() {
    let sandbox = create_committed_sandbox();
    assert!(
        sandbox
            .run("indenture diff contracts --against=--nope", 2)
            .stderr
            .contains("the old side, at --nope: git knows no such ref")
    );
    sandbox.run("sed -i s/int32/int33/ common/types.yaml", 0);
    assert!(
        sandbox.run("indenture diff contracts --against main", 2).stderr.contains("invalid on the new side")
    );
    sandbox.run(&format!("{GIT} commit -qam second && git checkout -q HEAD~ common"), 0);
    assert!(
        sandbox
            .run("indenture diff contracts --against main", 2)
            .stderr
            .contains("invalid on the old side, at main")
    );
}

#[test]
fn data_option_counts_changed_verdicts_and_values() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { k: string, n: { type: int8, max: 5 } }");
    sandbox.write("new.yaml", "contract: t\nversion: 2.0.0\nkey: [k]\nfields: { n: int8, k: { type: string, normalize: [lowercase] } }");
    sandbox.write("in.csv", "k,n\na,1\nB,1\nA,1\nc,9\nd,x\n");
    let output = sandbox.run("indenture diff t.yaml new.yaml --data in.csv", 0).stdout;
    let counts = "Of 5 records: 1 newly rejected (first at in.csv:4), 1 newly accepted (first at in.csv:5), \
        1 stored with other values (first at in.csv:3).";
    assert!(output.contains(counts), "{output}");
}

#[test]
fn sampled_pivot_packs_and_unsatisfiable_sample_fails() {
    let sandbox = Sandbox::new();
    sandbox.run("indenture sample contracts/measurements.yaml -n 500 | indenture roundtrip contracts/measurements.yaml -", 0);
    sandbox.run("indenture sample contracts/orders.yaml -n 9999999 | head -1", 0);
    sandbox.write_contract("key: [k]\nfields: { k: bool }");
    assert!(sandbox.run("indenture sample t.yaml -n 3", 1).stderr.starts_with("After 2 records"));
}

#[test]
fn moving_a_contract_does_not_make_it_new() {
    let sandbox = create_committed_sandbox();
    sandbox.run("git mv contracts schemas && sed -i 's/min: 1,/min: 2,/' schemas/orders.yaml", 0);
    for path in ["schemas", "schemas/orders.yaml"] {
        assert!(
            sandbox
                .run(&format!("indenture diff {path} --against main"), 1)
                .stdout
                .contains("bound_tightened")
        );
    }
}

#[test]
fn data_counts_match_the_verdicts_of_admit() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("unknown: drop\nfields: { a: int64 }");
    sandbox.run("echo '{\"a\":1}' | indenture admit t.yaml - --out out && printf 'a\\nx\\n' > in.csv", 0);
    for (old, new, data) in [("int64", "date", "out/t.parquet"), ("string", "json", "in.csv")] {
        sandbox.run(&format!("sed s/int64/{old}/ t.yaml > a.yaml && sed s/int64/{new}/ t.yaml > b.yaml"), 0);
        let output = sandbox.run(&format!("indenture diff a.yaml b.yaml --data {data}"), 1).stdout;
        assert!(output.contains("1 newly rejected"), "{output}");
    }
}

#[test]
fn column_that_only_the_old_contract_drops_is_read_for_the_new_one() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { a: int8, b: int8 }");
    sandbox.write("in.ndjson", "{\"a\":1,\"b\":1}\n{\"a\":2,\"b\":9}\n");
    sandbox.run("indenture admit t.yaml in.ndjson --out out", 0);
    let header = "contract: t\nversion: 1.0.0\nunknown: drop\n";
    sandbox.write("old.yaml", format!("{header}fields: {{ a: int8 }}"));
    sandbox.write("new.yaml", format!("{header}fields: {{ a: int8, b: {{ type: int8, max: 5 }} }}"));
    let output = sandbox.run("indenture diff old.yaml new.yaml --data out/t.parquet", 1).stdout;
    assert!(output.contains("1 newly rejected"), "{output}");
}

#[test]
fn non_utf8_file_name_is_skipped() {
    let commit = "git init -q && touch $'\\xff.txt' && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    Sandbox::new().run(&format!("{commit} && indenture diff contracts --against HEAD"), 0);
}

#[test]
fn csv_header_is_matched_again_with_the_new_contract() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields:\n  id: int8\n  b: { type: int8, optional: true }\n");
    sandbox.write("new.yaml", sandbox.read("t.yaml") + "  B: { type: int8, optional: true, rust: z }");
    sandbox.write("in.csv", "id,B\n1,2\n");
    assert!(
        sandbox.run("indenture diff t.yaml new.yaml --data in.csv", 1).stdout.contains("1 stored with other")
    );
}

/// Creates the repository `outer`, with the submodule `middle`, which has the submodule `inner`.
fn create_nested_submodules() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("inner/types.yaml", "types: { amount: { type: int64, max: 100 } }");
    sandbox.write("middle/m.yaml", "contract: m\nversion: 1.0.0\nfields: { a: { type: int8, max: 5 } }");
    sandbox.write(
        "outer/t.yaml",
        "contract: t\nversion: 1.0.0\ninclude: [middle/inner/types.yaml]\nfields: { price: amount }",
    );
    let git = format!("{GIT} -c protocol.file.allow=always");
    let commit = format!("git add . && {git} commit -qm first");
    sandbox.run(&format!("cd inner && git init -q && {commit}"), 0);
    sandbox.run(&format!("cd middle && git init -q && {git} submodule add ../inner && {commit}"), 0);
    sandbox.run(&format!("cd outer && git init -q && {git} submodule add ../middle && {commit}"), 0);
    sandbox.run(&format!("cd outer && {git} submodule update --init --recursive"), 0);
    sandbox
}

#[test]
fn against_reads_includes_and_contracts_in_nested_submodules() {
    let sandbox = create_nested_submodules();
    assert_eq!(sandbox.run("indenture diff outer --against HEAD", 0).stdout, "No change to 2 contracts.\n");
    sandbox
        .run(&format!("cd outer/middle/inner && sed -i s/100/10/ types.yaml && {GIT} commit -qam second"), 0);
    sandbox.run("sed -i s/5/4/ outer/middle/m.yaml", 0);
    let output = sandbox.run("indenture diff outer --against HEAD", 1).stdout;
    assert!(output.contains("`max` was 100, and is now 10"), "{output}");
    assert!(output.contains("`max` was 5, and is now 4"), "{output}");
}

#[test]
fn against_reads_a_removed_submodule() {
    let sandbox = create_nested_submodules();
    sandbox.run("cd outer && git rm -qf middle", 0);
    sandbox.write("outer/middle/inner/types.yaml", "types: { amount: { type: int64, max: 10 } }");
    assert!(sandbox.run("indenture diff outer/t.yaml --against HEAD", 1).stdout.contains("bound_tightened"));
    sandbox.run("rm -r outer/middle", 0);
    sandbox.write("outer/t.yaml", "contract: t\nversion: 1.0.0\nfields: { price: { type: int64, max: 10 } }");
    assert!(sandbox.run("indenture diff outer/t.yaml --against HEAD", 1).stdout.contains("bound_tightened"));
}

#[test]
fn against_names_an_unavailable_submodule_commit() {
    let sandbox = create_nested_submodules();
    let commit_id = sandbox.run("git clone -q outer clone && git -C middle rev-parse HEAD", 0).stdout;
    let error = sandbox.run("indenture diff clone/t.yaml --against HEAD", 2).stderr;
    assert!(error.contains(&format!("commit {} of the submodule", commit_id.trim())), "{error}");
    assert!(error.contains("clone/middle is not available"), "{error}");

    // An uninitialized submodule is not needed if no contract includes a file from it.
    sandbox.write("clone/t.yaml", "contract: t\nversion: 1.0.0\nfields: { a: int8 }");
    sandbox.run(&format!("cd clone && {GIT} commit -qam second && indenture diff . --against HEAD"), 0);
}

#[test]
fn against_follows_symlinks_as_committed() {
    let sandbox = create_committed_sandbox();
    sandbox.run("mv common v1 && cp -r v1 v2 && sed -i s/100/99/ v2/types.yaml && ln -s v1 common", 0);
    sandbox
        .run(&format!("git add -A && {GIT} commit -qm second && indenture diff contracts --against HEAD"), 0);
    sandbox.run("ln -sfn v2 common", 0);
    assert!(sandbox.run("indenture diff contracts --against HEAD", 1).stdout.contains("bound_tightened"));
}

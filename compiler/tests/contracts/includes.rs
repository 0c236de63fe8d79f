use std::io;
use std::path::Path;

use indenture_compiler::{Compiled, Error, compile_with};

use crate::support::{compile, get_only_message};

/// Compiles `dir/t.yaml`, which has this body, among other files.
fn compile_with_files(body: &str, files: &[(&str, &str)]) -> Result<Compiled, Error> {
    let main = format!("contract: t\nversion: 1.0.0\n{body}");
    let files = [files, &[("dir/t.yaml", &main)]].concat();
    compile_with(Path::new("dir/t.yaml"), &|path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.to_string()).ok_or(io::ErrorKind::NotFound.into())
    })
}

#[test]
fn include_is_relative_to_its_file_and_loaded_once() {
    let files = [
        ("common/lists.yaml", "include: [ids.yaml]\ntypes: { ids: { type: list, of: id } }"),
        ("common/ids.yaml", "types: { id: { type: string, max_length: 2 } }"),
    ];
    let body = "include: [../common/lists.yaml, ../common/ids.yaml]\nfields: { a: ids }";
    let compiled = compile_with_files(body, &files).unwrap();
    assert_eq!(compiled.files(), ["dir/t.yaml", "common/lists.yaml", "common/ids.yaml"].map(Path::new));
    assert_eq!(compiled.contract.check_json(r#"{"a": ["abc"]}"#).unwrap_err().first().path, "a[0]");
}

#[test]
fn diagnostic_points_into_the_included_file() {
    let result =
        compile_with_files("include: [x.yaml]\nfields: { a: id }", &[("dir/x.yaml", "types:\n  id: strng")]);
    assert!(result.unwrap_err().to_string().contains("--> dir/x.yaml:2:7"));
}

#[test]
fn missing_include_suppresses_unknown_type_diagnostics() {
    assert!(
        get_only_message(compile_with_files("include: [x.yaml]\nfields: { a: id }", &[]))
            .starts_with("can't read dir/x.yaml")
    );
}

#[test]
fn rejects_include_cycles_and_duplicate_types() {
    let cycle =
        compile_with_files("include: [x.yaml]\nfields: { a: int8 }", &[("dir/x.yaml", "include: [t.yaml]")]);
    assert_eq!(get_only_message(cycle), "`t.yaml` ends up including itself");
    let twice = compile_with_files(
        "include: [x.yaml]\ntypes: { id: int8 }\nfields: { a: id }",
        &[("dir/x.yaml", "types: { id: int8 }")],
    );
    assert_eq!(get_only_message(twice), "`id` is defined twice");
}

#[test]
fn named_type_reference_can_add_field_keys() {
    let contract =
        compile("types: { n: { type: int8, min: 1 } }\nfields: { a: n, b: { type: n, nullable: true } }")
            .unwrap()
            .contract;
    let verdict = |json| contract.check_json(json).map_err(|violations| violations.first().code.as_str());
    assert_eq!(verdict(r#"{"a": 1, "b": null}"#), Ok(()));
    assert_eq!(verdict(r#"{"a": null, "b": 1}"#), Err("null"));
    assert_eq!(verdict(r#"{"a": 1, "b": 0}"#), Err("range"));
}

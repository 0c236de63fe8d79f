//! Directories that release 0.1.0 published with dates that only its lenient parser accepts.
//!
//! The fixtures are never regenerated.

use crate::support::{Sandbox, get_repository_root};

fn copy_fixtures() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixtures = get_repository_root().join("cli/tests/lenient-dates");
    sandbox.run(&format!("cp -r '{}'/* .", fixtures.display()), 0);
    sandbox
}

/// The contract has the default `01/05/24` and the example `02/05/24`, under `%d/%m/%Y`.
#[test]
fn directory_with_invalid_default_verifies_and_restores() {
    let sandbox = copy_fixtures();
    for directory in ["default-parquet", "default-ndjson"] {
        sandbox.run(&format!("indenture verify {directory}"), 0);
        assert_eq!(
            sandbox.run(&format!("indenture restore {directory}"), 0).stdout,
            "{\"id\":1,\"day\":\"01/05/0024\"}\n{\"id\":2,\"day\":\"03/05/2024\"}\n"
        );
    }
}

#[test]
fn invalid_default_rejects_only_the_records_that_need_it() {
    let sandbox = copy_fixtures();
    let dataset = indenture::open(sandbox.path("default-parquet")).unwrap();
    let violations = dataset.contract().check_json(r#"{"id": 1}"#).unwrap_err();
    assert_eq!((violations.first().code, violations.first().path.as_str()), (indenture::Code::Format, "day"));
    assert_eq!(dataset.contract().check_json(r#"{"id": 1, "day": "01/05/2024"}"#), Ok(()));
    sandbox.write("stored.yaml", dataset.contract().to_yaml().unwrap());
    assert!(indenture::load(sandbox.path("stored.yaml")).is_err());
}

/// The formats are `%-H%M` and `%d/%m/%-Y`.
#[test]
fn ndjson_with_unpadded_numbers_restores_every_row() {
    let sandbox = copy_fixtures();
    assert!(sandbox.run("indenture verify unpadded", 1).stderr.starts_with("error[format]: record 2"));
    let restored = sandbox.run("indenture restore unpadded", 0);
    assert_eq!(
        restored.stdout.lines().collect::<Vec<_>>(),
        [
            r#"{"start":"1230","day":"01/05/2024"}"#,
            r#"{"start":"005","day":"02/05/2024"}"#,
            r#"{"start":"1300","day":"01/05/999"}"#,
            r#"{"start":"1400","day":"03/05/2024"}"#,
        ]
    );
    assert_eq!(restored.stderr.matches("warning[format]").count(), 2);
}

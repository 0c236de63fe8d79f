//! Snapshots of every contract in `contracts/`, so that editing one fails a test with a readable diff.

use indenture_compiler::{check_file, list_contract_files, rust};

#[test]
fn every_contract_matches_its_snapshots() {
    let directories = ["contracts", "tests/rust/contracts"];
    let files = directories.iter().flat_map(|directory| list_contract_files(directory.as_ref()).unwrap());
    let contracts: Vec<_> = files.filter_map(|file| check_file(&file).unwrap()).collect();
    assert!(contracts.len() > directories.len());
    for compiled in contracts {
        let name = compiled.contract.name();
        insta::assert_snapshot!(format!("{name}_resolved"), compiled.contract.snapshot());
        insta::assert_snapshot!(format!("{name}_rust"), rust::generate_module(&compiled).unwrap());
    }
}

use indenture_compiler::import::{ImportOptions, import_str};
use indenture_compiler::{Compiled, Error, compile_str};
use indenture_runtime::Contract;

/// Compiles the contract `t`, whose body starts on line 3.
pub fn compile(body: &str) -> Result<Compiled, Error> {
    compile_str(&format!("contract: t\nversion: 1.0.0\n{body}"), "t.yaml")
}

/// The message of a contract's only diagnostic.
#[track_caller]
pub fn get_only_message(result: Result<Compiled, Error>) -> String {
    let error = result.map(drop).unwrap_err();
    assert_eq!(error.diagnostics().len(), 1, "{error}");
    error.diagnostics()[0].message.clone()
}

/// Imports `text`, asserts that it has no gap, and compiles the contract.
#[track_caller]
pub fn import_exactly(text: &str, object_name: Option<&str>) -> (String, Contract) {
    let mut options = ImportOptions::default();
    options.object = object_name.map(str::to_owned);
    let imported = import_str(text, "t", &options).unwrap();
    assert_eq!(imported.gaps, [], "{text}");
    let contract = compile_str(&imported.yaml, "t.yaml").unwrap().contract;
    (imported.yaml, contract)
}

#[track_caller]
pub fn assert_verdicts(contract: &Contract, accepted: &[&str], rejected: &[&str]) {
    for (records, is_valid) in [(accepted, true), (rejected, false)] {
        for record in records {
            let verdict = contract.check_json(record);
            assert_eq!(
                verdict.is_ok(),
                is_valid,
                "{record}: {verdict:?}\n{}",
                contract.to_document().to_yaml()
            );
        }
    }
}

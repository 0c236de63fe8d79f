//! The properties that the fuzz targets assert, besides the absence of panics.

use indenture::Contract;
use indenture::diff::Bump;
use indenture_compiler::{compile_str, export, import, infer};
use indenture_runtime::{InputScanner, ReadOptions};

const LARGE_CHUNK_BYTES: usize = 1 << 20;

pub fn compile_contract(yaml: &str) -> Contract {
    compile_str(yaml, "fuzz.yaml").unwrap().contract
}

/// Asserts that the verdicts are independent of the chunk size, and that a contract inferred from `bytes`
/// accepts them.
pub fn check_input(contract: &Contract, name: &str, bytes: &[u8]) {
    let admit_input = |contract: &Contract, chunk_bytes| {
        contract.admit().reader(name, bytes).threads(1).chunk_bytes(chunk_bytes).report().ok()
    };
    assert_eq!(admit_input(contract, LARGE_CHUNK_BYTES), admit_input(contract, 1 + bytes.len() % 61));
    let build_scanner = || {
        let mut options = ReadOptions::default();
        options.threads = 1;
        InputScanner::default().reader(name, bytes).read_options(options)
    };
    _ = build_scanner().detect_drift(contract);
    let Ok(profile) = build_scanner().infer_profile(None) else { return };
    if let Ok(yaml) = infer::infer_record_contract(&profile, "t")
        && profile.malformed_count == 0
    {
        let manifest = admit_input(&compile_contract(&yaml), LARGE_CHUNK_BYTES);
        assert!(
            manifest.as_ref().is_some_and(|manifest| manifest.passed),
            "{yaml}{:?}",
            manifest.map(|manifest| manifest.rejections)
        );
    }
}

/// If `yaml` compiles, asserts that its YAML and ODCS exports keep its fingerprint, and runs the other
/// generators on it.
pub fn check_contract(yaml: &str) {
    let compiled = match compile_str(yaml, "fuzz.yaml") {
        Ok(compiled) => compiled,
        Err(error) => {
            _ = error.to_string();
            return;
        }
    };
    let contract = &compiled.contract;
    let recompiled = compile_contract(&contract.to_yaml().unwrap());
    assert_eq!(recompiled.fingerprint(), contract.fingerprint());
    assert_eq!(indenture::diff(contract, &recompiled).bump, Bump::None);
    let imported = import::import_str(&export::to_odcs(contract).text, "t", &Default::default()).unwrap();
    assert_eq!(compile_contract(&imported.yaml).fingerprint(), contract.fingerprint());
    _ = compiled.run_examples();
    _ = indenture_compiler::rust::generate_module(&compiled);
    _ = export::to_json_schema(contract);
    _ = indenture::Sampler::new(contract, 0).record();
}

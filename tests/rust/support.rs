use indenture::{Contract, Violations};

indenture::contract!("contracts/orders.yaml");
indenture::contract!("tests/rust/contracts/everything.yaml");

/// Records that `everything` accepts, one per line.
pub const SAMPLES: &str = include_str!("contracts/everything.ndjson");

pub fn compile_contract(yaml: &str) -> Contract {
    indenture_compiler::compile_str(yaml, "t.yaml").unwrap_or_else(|error| panic!("{error}")).contract
}

/// Formats each violation as `CODE PATH`, or `ok`.
pub fn format_verdict<T>(result: Result<T, Violations>) -> String {
    let describe = |violation: &indenture::Violation| format!("{} {}", violation.code, violation.path);
    result.map_or_else(
        |violations| violations.iter().map(describe).collect::<Vec<_>>().join(", "),
        |_| "ok".to_owned(),
    )
}

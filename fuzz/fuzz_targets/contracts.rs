#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| indenture_fuzz::check_contract(text));

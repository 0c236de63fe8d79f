#![no_main]

use indenture_compiler::import::import_str;

libfuzzer_sys::fuzz_target!(|text: &str| drop(import_str(text, "t", &Default::default())));

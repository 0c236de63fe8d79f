//! What rustc shows: one error for each mistake, at the attribute or type that has it.

#[test]
fn each_mistake_gives_one_error() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}

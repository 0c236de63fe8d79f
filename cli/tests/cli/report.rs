use crate::support::Sandbox;

#[test]
fn report_omits_rejected_values_and_escapes_html() {
    let sandbox = Sandbox::new();
    sandbox.write_contract("description: <script>\nfields: { '<img>': { type: string, nullable: true }, l: { type: list, table: rows, of: int8 } }");
    sandbox.write(
        "<u>.ndjson",
        "{\"<img>\":\"\",\"l\":[1]}\n{\"<img>\":null,\"l\":[]}\n{\"<img>\":\"PRIVATE\",\"l\":[],\"<svg>\":1}",
    );
    sandbox.run("indenture admit t.yaml '<u>.ndjson' --out out --max-rejects 1 --keep-rejected && indenture report out --out r.html", 0);
    let page = sandbox.read("r.html");
    for absent in ["PRIVATE", "<script", "<img", "<svg", "<u>", "http:", "https:"] {
        assert!(!page.contains(absent), "{absent}");
    }
    assert!(page.contains(r#"String</td><td class="number">50.0%</td><td class="number">50.0%"#));
    assert!(
        page.contains("joined to t on <code>source_file, source_line</code>")
            && page.contains("lines 3 to 3: 1 reject")
    );
    sandbox.run("indenture report out --out out/r.html", 2);
}

#[test]
fn heat_map_distinguishes_null_from_absent() {
    let sandbox = Sandbox::new();
    sandbox.write_contract(
        "pivot: { index: { k: int8 }, metrics: [a, b], values: { value: { type: int8, nullable: true } } }",
    );
    sandbox.write("long.csv", "k,metric,value\n1,a,0\n2,a,\n2,b,1\n");
    sandbox.run("indenture pack t.yaml long.csv --out out && indenture report out --out r.html", 0);
    let page = sandbox.read("r.html");
    let layers: Vec<_> =
        page.split("<path class=").skip(1).map(|path| path.split(" 1h").next().unwrap()).collect();
    assert_eq!(layers, [r#""value" d="M0"#, r#""null" d="M1"#, r#""value" d="M1"#]);
}

//! What an output may replace, and where it can be written.

use std::process::Command;

use crate::support::Sandbox;

/// A sandbox with the run `out` of `in.ndjson`, which has a reject, and the packed directory `wide`.
fn create_published_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_contract("fields: { id: int64 }");
    sandbox.write("in.ndjson", "{\"id\":1}\n{\"id\":\"the only copy\"}\n");
    sandbox.run("indenture admit t.yaml in.ndjson --out out --max-rejects 1 --batch night", 0);
    sandbox.run("indenture pack contracts/measurements.yaml contracts/measurements.csv --out wide", 0);
    sandbox
}

#[test]
fn no_output_replaces_a_source_a_contract_or_a_published_file() {
    let sandbox = create_published_sandbox();
    sandbox.run("indenture admit t.yaml - --out piped --max-rejects 1 < in.ndjson", 0);
    sandbox.run("cp wide/values.parquet v.parquet && cp wide/present.parquet p.parquet", 0);
    sandbox.run("ln -s in.ndjson soft.ndjson && ln in.ndjson hard.ndjson && ln -s out linked", 0);
    sandbox.run(
        "ln -s contracts/measurements.yaml contract.ndjson && mkdir raw && cp in.ndjson raw/day.ndjson",
        0,
    );
    sandbox.run("cd raw && indenture admit ../t.yaml day.ndjson --out ../remote --max-rejects 1", 0);
    let hash_files = || sandbox.run("find . -type f -exec sha256sum {} + | sort && find . | sort", 0).stdout;
    let expected_hashes = hash_files();
    let unpack = "indenture unpack contracts/measurements.yaml";
    for (command, expected_message) in [
        ("indenture restore out --out in.ndjson", "a source"),
        ("indenture restore out --out soft.ndjson", "a source"),
        ("indenture restore out --out hard.ndjson", "a source"),
        ("indenture restore out --out absent/../in.ndjson", "a source"),
        ("cd contracts && indenture report ../out --out ../in.ndjson", "a source"),
        ("indenture restore remote --out raw/day.ndjson", "a source"),
        ("indenture restore out --out t.yaml", "a contract"),
        ("indenture report out --out contracts/orders.yaml", "a contract"),
        ("indenture generate t.yaml --to odcs --out contracts/orders.yaml", "a contract"),
        ("indenture unpack wide --out contract.ndjson", "a contract"),
        ("indenture generate t.yaml --to odcs --out linked/manifest.json", "would be in a published"),
        ("indenture restore out --out wide/values.parquet", "would be in a published"),
        ("indenture unpack wide --out out/t.parquet", "would be in a published"),
        ("indenture restore out --out piped.rejected.raw", "saved rejects"),
        ("indenture admit t.yaml linked/t.parquet --out out --overwrite", "also an input"),
        ("indenture admit t.yaml - --out piped --overwrite < piped.rejected.raw", "also an input"),
        (&format!("{unpack} v.parquet --present p.parquet --out ./p.parquet"), "also an input"),
        (
            &format!("{unpack} - --from parquet --present p.parquet --out v.parquet < v.parquet"),
            "also an input",
        ),
    ] {
        let message = sandbox.run(command, 2).stderr;
        assert!(message.contains(expected_message), "{command}: {message}");
    }
    assert_eq!(hash_files(), expected_hashes);
}

#[test]
fn output_file_replaces_its_previous_version_and_keeps_its_mode() {
    let sandbox = create_published_sandbox();
    for command in [
        "restore out --out copy/in.ndjson",
        "report out --out copy/report.html",
        "unpack wide --out copy/long.parquet",
        "generate t.yaml --to odcs --out copy/odcs.yaml",
        "generate t.yaml --to snapshot --out copy/t.txt",
    ] {
        sandbox.run(&format!("indenture {command} && chmod 600 copy/* && indenture {command}"), 0);
    }
    assert_eq!(sandbox.run("stat -c %a copy/* | sort -u && ls -A copy | wc -l", 0).stdout, "600\n5\n");
}

#[test]
fn failed_parquet_write_names_its_cause() {
    let sandbox = create_published_sandbox();
    sandbox.run("indenture sample contracts/orders.yaml -n 20000 > many.ndjson", 0);
    let message =
        sandbox.run("ulimit -f 8; indenture admit contracts/orders.yaml many.ndjson --out big", 2).stderr;
    assert!(message.starts_with("error: can't write big: File too large"), "{message}");
}

#[test]
fn interrupted_restore_leaves_no_temporary_file() {
    let sandbox = create_published_sandbox();
    sandbox.run("seq -f '{\"id\":%.0f}' 300000 | indenture admit t.yaml - --out big", 0);
    for signal in ["INT", "TERM"] {
        let script = format!(
            "indenture restore big --out back.ndjson & \
             until test -e .back.ndjson.*/partial || test -e back.ndjson; do sleep 0.01; done; \
             stat -c %a .back.ndjson.*; kill -{signal} $!; ! wait $!"
        );
        assert_eq!(sandbox.run(&script, 0).stdout, "700\n");
        assert_eq!(sandbox.find_entries("back"), [""; 0]);
    }
}

#[test]
fn readers_see_one_run_during_replacements() {
    let sandbox = create_published_sandbox();
    let script = "(for run in $(seq 20); do seq -f '{\"id\":%.0f}' $run | indenture admit t.yaml - --out out --overwrite \
        || exit; done) & status=0; while kill -0 $!; do indenture verify out && indenture restore out || status=1; done; \
        wait $! && exit $status";
    sandbox.run(script, 0);
    // This entry makes each run replace the files one at a time.
    sandbox.run(&format!("mkdir out/lost+found; {script}"), 0);
}

#[test]
fn mount_point_is_a_valid_output() {
    let has_namespaces =
        Command::new("unshare").args(["-rm", "true"]).status().is_ok_and(|status| status.success());
    if !has_namespaces {
        eprintln!("skipped: this system can't create a mount namespace");
        return;
    }
    for mount in ["mount -t tmpfs none volume", "mount --bind host volume"] {
        let sandbox = create_published_sandbox();
        let script = format!(
            "set -ex; mkdir host volume; {mount}
             admit='indenture admit t.yaml --out volume'
             $admit - < in.ndjson 2>&1 | grep -e --keep-rejected=false
             $admit in.ndjson --max-rejects 1 --to ndjson
             $admit - --max-rejects 1 --overwrite --keep-rejected < in.ndjson
             $admit in.ndjson --overwrite 2>&1 | grep 'This run is in volume/.failed-1'
             indenture verify volume
             indenture pack contracts/measurements.yaml contracts/measurements.csv --out volume --overwrite
             indenture verify volume
             LC_ALL=C ls -A volume volume/.failed-1 | xargs > listing
             touch host.ndjson mounted.ndjson; mount --bind host.ndjson mounted.ndjson
             indenture restore out --out mounted.ndjson"
        );
        sandbox.write("script.sh", script);
        sandbox.run("unshare -rm bash script.sh", 0);
        assert_eq!(
            sandbox.read("listing"),
            "volume: .failed-1 manifest.json present.parquet values.parquet \
             volume/.failed-1: manifest.json rejected.ndjson t.parquet.failed\n"
        );
        assert_eq!(sandbox.read("host.ndjson"), "{\"id\":1}\n");
    }
}

use std::fs;
use std::path::{Path, PathBuf};

use std::process::Command;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_indenture");

/// A temporary working directory, with a copy of the repository's `contracts/`.
pub struct Sandbox(TempDir);

/// What a command wrote.
pub struct CommandOutput {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        for entry in fs::read_dir(get_repository_root().join("contracts")).unwrap().map(Result::unwrap) {
            sandbox.write(
                &format!("contracts/{}", entry.file_name().display()),
                fs::read(entry.path()).unwrap(),
            );
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes `t.yaml` with this body.
    pub fn write_contract(&self, body: &str) {
        self.write("t.yaml", format!("contract: t\nversion: 1.0.0\n{body}"));
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the sandbox that contain `part`.
    pub fn find_entries(&self, part: &str) -> Vec<String> {
        let names =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name.contains(part)).collect()
    }

    /// Runs a line of shell in which `indenture` is the command, and checks its exit status.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> CommandOutput {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        let process = shell
            .args(["-o", "pipefail", "-c", line])
            .current_dir(&self.0)
            .env("PATH", path)
            .output()
            .unwrap();
        let output = CommandOutput {
            stdout: String::from_utf8(process.stdout).unwrap(),
            stderr: String::from_utf8(process.stderr).unwrap(),
        };
        assert_eq!(process.status.code(), Some(status), "{line}\n{}{}", output.stdout, output.stderr);
        output
    }
}

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

//! Files as they are in a commit and its submodules, read through one `git` process for each repository.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use indenture::tooling::contracts::decode_source;
use indenture::tooling::contracts::limits::MAX_SOURCE_BYTES;
use indenture::tooling::files::resolve_directory_links;

/// The limit on symbolic links in one path, which ends a cycle.
const MAX_SYMLINK_COUNT: usize = 40;

pub struct Commit {
    id: String,
    /// The top of the working tree, which need not exist for a submodule.
    root: PathBuf,
    git_directory: PathBuf,
    /// The commit's tree, by absolute path.
    entries: BTreeMap<PathBuf, Entry>,
    reader: RefCell<(Child, BufReader<ChildStdout>)>,
}

enum Entry {
    Directory,
    File {
        blob_id: String,
    },
    Symlink {
        blob_id: String,
    },
    /// `commit` is opened on first use, and is `None` if no local repository has it.
    Submodule {
        commit_id: String,
        commit: OnceCell<Option<Box<Commit>>>,
    },
}

impl Commit {
    /// The commit that `git_ref` names in the repository around `path`, which need not exist.
    pub fn open(path: &Path, git_ref: &str) -> io::Result<Self> {
        let real_path = resolve_directory_links(path)?;
        let directory = real_path.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(&real_path);
        let find_directory = |option| {
            let output =
                run_command(build_git_command().arg("-C").arg(directory).args(["rev-parse", option]))?;
            io::Result::Ok(PathBuf::from(output.trim_end_matches('\n')))
        };
        Self::open_in_repository(
            find_directory("--show-toplevel")?,
            find_directory("--absolute-git-dir")?,
            git_ref,
        )
    }

    fn open_in_repository(root: PathBuf, git_directory: PathBuf, git_ref: &str) -> io::Result<Self> {
        let git = || build_repository_command(&git_directory);
        let revision = format!("{git_ref}^{{commit}}");
        let id = run_command(git().args(["rev-parse", "--verify", "--end-of-options", &revision]))
            .map_err(|_| io::Error::other("git knows no such ref; a shallow clone may have to fetch it"))?;
        let id = id.trim().to_owned();
        let listing = run_command(git().args(["ls-tree", "-r", "-t", "-z", "--full-tree", &id]))?;
        let entries = listing.split_terminator('\0').filter_map(|line| parse_entry(&root, line)).collect();
        let mut child =
            git().args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { id, root, git_directory, entries, reader: RefCell::new((child, replies)) })
    }

    /// What `contract_files` would give for `path` in a checkout of this commit.
    pub fn list_contract_files(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let directory = self.resolve_path(path)?;
        if let Some((_, Entry::File { .. })) = self.find_entry(&directory)? {
            return Ok(vec![path.to_owned()]);
        }
        let mut files = Vec::new();
        self.collect_contract_files(&directory, &mut files, &mut Err)?;
        Ok(files.iter().filter_map(|file| Some(path.join(file.strip_prefix(&directory).ok()?))).collect())
    }

    /// The commit's contract files outside `path` that the working tree no longer has.
    pub fn list_removed_files_outside(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let directory = self.resolve_path(path)?;
        let mut files = Vec::new();
        // A submodule outside `path` does not have to be available.
        self.collect_contract_files(&self.root, &mut files, &mut |_| Ok(()))?;
        files.retain(|file| !file.starts_with(&directory) && !file.exists());
        Ok(files)
    }

    pub fn read_file(&self, path: &Path) -> io::Result<String> {
        match self.find_entry(&self.resolve_path(path)?)? {
            Some((commit, Entry::File { blob_id })) => commit.read_blob(blob_id),
            _ => Err(io::Error::other("the commit has no such file")),
        }
    }

    /// Appends the YAML files under `directory` that are not hidden, including those in submodules.
    fn collect_contract_files(
        &self,
        directory: &Path,
        files: &mut Vec<PathBuf>,
        on_submodule_error: &mut dyn FnMut(io::Error) -> io::Result<()>,
    ) -> io::Result<()> {
        for (path, entry) in &self.entries {
            let is_listed = path.strip_prefix(directory).is_ok_and(|relative_path| {
                !relative_path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
            });
            match entry {
                Entry::File { .. } | Entry::Symlink { .. } if is_listed && has_yaml_extension(path) => {
                    files.push(path.clone());
                }
                // The working tree lists no contracts for an uninitialized submodule, so neither does this side.
                Entry::Submodule { commit_id, commit }
                    if (is_listed || directory.starts_with(path)) && !is_empty_directory(path) =>
                {
                    match self.open_submodule(path, commit_id, commit) {
                        Ok(commit) => commit.collect_contract_files(directory, files, on_submodule_error)?,
                        Err(error) => on_submodule_error(error)?,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Returns the entry at the resolved `path`, with the commit of the repository that contains it.
    fn find_entry(&self, path: &Path) -> io::Result<Option<(&Self, &Entry)>> {
        for ancestor in path.ancestors().skip(1) {
            if let Some(Entry::Submodule { commit_id, commit }) = self.entries.get(ancestor) {
                return self.open_submodule(ancestor, commit_id, commit)?.find_entry(path);
            }
        }
        Ok(self.entries.get(path).map(|entry| (self, entry)))
    }

    /// Returns `path` as an absolute path without symbolic links. A tracked link has its target in this commit.
    fn resolve_path(&self, path: &Path) -> io::Result<PathBuf> {
        let resolved = self.follow_symlinks(&std::path::absolute(path)?, &mut 0)?;
        if !resolved.starts_with(&self.root) {
            return Err(io::Error::other("it is outside the repository"));
        }
        Ok(resolved)
    }

    fn follow_symlinks(&self, path: &Path, symlink_count: &mut usize) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                resolved.pop();
                continue;
            }
            resolved.push(component);
            let target = match self.find_entry(&resolved)? {
                Some((commit, Entry::Symlink { blob_id })) => PathBuf::from(commit.read_blob(blob_id)?),
                None if resolved.is_symlink() && resolved.is_dir() => resolved.read_link()?,
                _ => continue,
            };
            *symlink_count += 1;
            if *symlink_count > MAX_SYMLINK_COUNT {
                return Err(io::Error::other(format!(
                    "the path has more than {MAX_SYMLINK_COUNT} symbolic links"
                )));
            }
            resolved.pop();
            resolved = self.follow_symlinks(&resolved.join(target), symlink_count)?;
        }
        Ok(resolved)
    }

    /// Opens the commit `commit_id` of the submodule at `path`, and stores the result in `cache`.
    fn open_submodule<'a>(
        &self,
        path: &Path,
        commit_id: &str,
        cache: &'a OnceCell<Option<Box<Self>>>,
    ) -> io::Result<&'a Self> {
        let open_commit = |git_path: PathBuf| {
            // `git_path` can be a file that points to the repository.
            let output =
                run_command(build_git_command().args(["rev-parse", "--resolve-git-dir"]).arg(git_path))
                    .ok()?;
            let git_directory = PathBuf::from(output.trim_end_matches('\n'));
            Self::open_in_repository(path.to_owned(), git_directory, commit_id).ok().map(Box::new)
        };
        let commit = cache.get_or_init(|| {
            open_commit(path.join(".git")).or_else(|| open_commit(self.find_module_directory(path)?))
        });
        commit.as_deref().ok_or_else(|| {
            io::Error::other(format!(
                "commit {commit_id} of the submodule {} is not available; run `git submodule update --init \
                 --recursive`, and fetch that commit in the submodule if the clone is shallow",
                path.display()
            ))
        })
    }

    /// Returns where git stores the repository of the submodule at `path`, even after it is moved or removed.
    fn find_module_directory(&self, path: &Path) -> Option<PathBuf> {
        let blob = format!("{}:.gitmodules", self.id);
        let arguments = ["config", "-z", "--blob", &blob, "--get-regexp", r"^submodule\..*\.path$"];
        let settings = run_command(build_repository_command(&self.git_directory).args(arguments)).ok()?;
        let mut settings = settings.split_terminator('\0').filter_map(|setting| setting.split_once('\n'));
        let (key, _) = settings.find(|(_, value)| self.root.join(value) == path)?;
        let name = Path::new(key.strip_prefix("submodule.")?.strip_suffix(".path")?);
        let is_valid_name = name.components().all(|component| matches!(component, Component::Normal(_)));
        is_valid_name.then(|| self.git_directory.join("modules").join(name))
    }

    fn read_blob(&self, blob_id: &str) -> io::Result<String> {
        let (child, replies) = &mut *self.reader.borrow_mut();
        let mut header = String::new();
        let mut text = Vec::new();
        writeln!(child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{blob_id}")?;
        replies.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("the repository has no object {blob_id}")))?;
        // The compiler refuses a file past its limit, so no more is held.
        let mut reply = replies.take(size + 1);
        reply.by_ref().take(size.min(MAX_SOURCE_BYTES as u64 + 1)).read_to_end(&mut text)?;
        io::copy(&mut reply, &mut io::sink())?;
        decode_source(&text)
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        _ = self.reader.get_mut().0.wait();
    }
}

/// Parses a line of `git ls-tree`, which has the form `MODE TYPE ID<tab>PATH`.
fn parse_entry(root: &Path, line: &str) -> Option<(PathBuf, Entry)> {
    let (metadata, path) = line.split_once('\t')?;
    let mut parts = metadata.split(' ');
    let mode = parts.next()?;
    let object_id = parts.nth(1)?.to_owned();
    let entry = match mode {
        "040000" => Entry::Directory,
        "120000" => Entry::Symlink { blob_id: object_id },
        "160000" => Entry::Submodule { commit_id: object_id, commit: OnceCell::new() },
        _ => Entry::File { blob_id: object_id },
    };
    Some((root.join(path), entry))
}

fn has_yaml_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
}

fn is_empty_directory(path: &Path) -> bool {
    path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}

fn build_git_command() -> Command {
    let mut command = Command::new("git");
    // Git sets these for a hook, and they would override the repository that the arguments select.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

fn build_repository_command(git_directory: &Path) -> Command {
    let mut command = build_git_command();
    // `--work-tree` overrides `core.worktree`, which names a missing directory after a submodule is removed.
    command.arg("--git-dir").arg(git_directory).arg("--work-tree").arg(git_directory);
    command
}

/// Returns the standard output of `command`, or its standard error if it fails.
fn run_command(command: &mut Command) -> io::Result<String> {
    let output = command.output().map_err(|error| io::Error::other(format!("can't run git: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

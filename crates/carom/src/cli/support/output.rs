//! Output files that never damage an input or an earlier result.

use std::fmt::Display;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Failure, Outcome};

const BUFFER_BYTES: usize = 1 << 16;
/// Names for files that are already open. They are written to as they are, even where they lead to a regular file.
const OPEN_FILES: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

pub(crate) fn unwritable(path: &Path, error: impl Display) -> Failure {
    Failure::input(format!("cannot write {}: {error}", path.display()))
}

/// Creates a command's output files. Do so before the work, so that a bad path is found at once.
pub(crate) struct Outputs {
    inputs: Vec<PathBuf>,
    created: Vec<PathBuf>,
}

impl Outputs {
    /// `inputs` are the files that must not be overwritten: as a rule, `scene.files()`.
    pub(crate) fn new(inputs: &[PathBuf]) -> Self {
        Self { inputs: inputs.iter().filter_map(|path| path.canonicalize().ok()).collect(), created: Vec::new() }
    }

    /// Lets a later output replace this input.
    pub(crate) fn release(&mut self, input: &Path) {
        let input = input.canonicalize().ok();
        self.inputs.retain(|other| Some(other) != input.as_ref());
    }

    pub(crate) fn create(&mut self, path: &Path) -> Outcome<Output> {
        let (file, pending) = self.open(path).map_err(|error| unwritable(path, error))?;
        Ok(Output { path: path.to_owned(), file: BufWriter::with_capacity(BUFFER_BYTES, file), pending })
    }

    fn open(&mut self, path: &Path) -> io::Result<(File, Option<Pending>)> {
        let existing = fs::metadata(path).ok();
        let is_stream = existing.as_ref().is_some_and(|existing| !existing.is_file());
        if is_stream || OPEN_FILES.iter().any(|name| path.starts_with(name)) {
            return Ok((OpenOptions::new().append(true).open(path)?, None));
        }
        let target = resolve(path)?;
        if self.inputs.contains(&target) {
            return Err(io::Error::other("that would overwrite an input of this command"));
        }
        if self.created.contains(&target) {
            return Err(io::Error::other("two outputs have this name"));
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let folder = target.parent().unwrap_or(&target);
        let create = |path: &Path| File::create_new(path);
        let (file, draft) =
            tempfile::Builder::new().prefix("carom-").suffix(".part").make_in(folder, create)?.into_parts();
        if let Some(existing) = existing {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(existing.permissions());
        }
        self.created.push(target.clone());
        Ok((file, Some(Pending { draft, target })))
    }
}

/// The file's one true name, through any links, whether or not it exists yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        other => return other,
    }
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !names_folder).ok_or_else(|| io::Error::other("expected a file's name"))?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let missing = |error: io::Error| io::Error::new(error.kind(), format!("there is no folder {}", folder.display()));
    Ok(folder.canonicalize().map_err(missing)?.join(name))
}

struct Pending {
    draft: TempPath,
    target: PathBuf,
}

/// A file that takes its name only at [`finish`](Self::finish). Dropping it leaves the old file as it was.
pub(crate) struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// `None` for a pipe or a device.
    pending: Option<Pending>,
}

impl Output {
    /// As the user wrote it.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the whole file and finishes it.
    pub(crate) fn write_with<E: Display>(mut self, write: impl FnOnce(&mut Self) -> Result<(), E>) -> Outcome {
        write(&mut self).map_err(|error| unwritable(&self.path, error))?;
        self.finish()
    }

    /// Puts the file in place, in one move.
    pub(crate) fn finish(self) -> Outcome {
        let Self { path, file, pending } = self;
        let finish = || {
            let file = file.into_inner()?;
            let Some(Pending { draft, target }) = pending else { return Ok(()) };
            // Without this, a power cut just after the move could leave neither the old file nor the new.
            file.sync_all()?;
            drop(file);
            draft.persist(target).map_err(|refusal| refusal.error)
        };
        finish().map_err(|error: io::Error| unwritable(&path, error))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

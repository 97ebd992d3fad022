//! The folder that a Chrome process keeps its data in, for as long as it runs.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use tempfile::TempDir;
use tokio::process::Command;

const PREFIX: &str = "lectern-";
/// Locked by the process that owns the folder. The system releases a lock however its holder ends.
const LOCK: &str = "lectern.lock";
/// Chrome's children may still write for a moment after they are signalled.
const REMOVAL_ATTEMPTS: usize = 20;
const REMOVAL_PAUSE: Duration = Duration::from_millis(25);

pub struct Profile {
    folder: TempDir,
    _lock: File,
}

impl Profile {
    pub fn create() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        // It gets its name only once it is locked, or another process could take the folder for abandoned.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Has a Chrome whose `HOME` is this folder trust the authorities. It needs `certutil`, so it returns whether it did.
    pub async fn trust(&self, authorities: &[CertificateDer<'_>]) -> io::Result<bool> {
        let (store, file) = (self.path().join(".pki/nssdb"), self.path().join("authority.der"));
        tokio::fs::create_dir_all(&store).await?;
        let certutil = async |arguments: &[&str]| {
            let mut command = Command::new("certutil");
            command.current_dir(self.path()).args(["-d", "sql:.pki/nssdb"]).args(arguments);
            let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status().await;
            status.is_ok_and(|status| status.success())
        };
        if !certutil(&["-N", "--empty-password"]).await {
            return Ok(false);
        }
        for (number, authority) in authorities.iter().enumerate() {
            tokio::fs::write(&file, authority).await?;
            certutil(&["-A", "-t", "C,,", "-n", &format!("extra-{number}"), "-i", "authority.der"]).await;
        }
        Ok(true)
    }

    pub async fn remove(self) {
        for _ in 0..REMOVAL_ATTEMPTS {
            if tokio::fs::remove_dir_all(self.path()).await.is_ok() {
                return;
            }
            tokio::time::sleep(REMOVAL_PAUSE).await;
        }
    }
}

/// Removes this user's folders whose process was killed before it could. They may hold cookies.
pub fn remove_abandoned() {
    let is_own = |entry: &std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|it| it.is_dir() && it.uid() == rustix::process::geteuid().as_raw())
    };
    for entry in std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten().filter(is_own) {
        if File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            std::fs::remove_dir_all(entry.path()).ok();
        }
    }
}

//! Finds dictionaries on this machine, and tells one from another.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{Bytes, cached};
use super::dictionary::FILES;
use super::lexicon::{Lexicon, Role};
use crate::error::require;
use crate::{Error, Result};

/// Where Debian, Fedora, Arch, Homebrew and a build from source put IPADIC.
const SYSTEM_FOLDERS: [&str; 6] = [
    "/var/lib/mecab/dic/ipadic-utf8",
    "/usr/lib64/mecab/dic/ipadic",
    "/usr/lib/mecab/dic/ipadic",
    "/opt/homebrew/lib/mecab/dic/ipadic",
    "/usr/local/lib/mecab/dic/ipadic",
    "/var/lib/mecab/dic/debian",
];
/// A smaller file is hashed faster than its digest could be looked up.
const SMALL: u64 = 4 << 20;

static PYTHON_PATH: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Lets Japanese use the packages `ipadic` and `unidic-lite` in these folders of Python's
/// `sys.path`. Only the first call counts.
pub fn search_python_packages(folders: Vec<PathBuf>) {
    PYTHON_PATH.get_or_init(|| folders);
}

/// The system dictionary's, and then those of the user dictionaries.
pub(in crate::tokenize) type Fingerprints = Vec<Fingerprint>;

/// What a model records of a dictionary.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::tokenize) struct Fingerprint {
    /// Only for messages.
    name: String,
    /// A hash of the contents.
    pub digest: String,
}

impl Fingerprint {
    pub fn of(path: &Path) -> Result<Self> {
        let files =
            if path.is_dir() { FILES.map(|it| path.join(it)).into() } else { vec![path.into()] };
        let mut digests = Vec::new();
        for file in &files {
            let hash = || Ok(xxh3_128(&Bytes::map(file)?).to_le_bytes().to_vec());
            let is_small = fs::metadata(file).map_err(Error::io(file))?.len() < SMALL;
            digests.extend(if is_small { hash()? } else { cached(file, "digest", hash)?.to_vec() });
        }
        let name = path.iter().rfind(|part| *part != "dicdir").unwrap_or_default();
        Ok(Self {
            name: name.to_string_lossy().into(),
            digest: format!("{:032x}", xxh3_128(&digests)),
        })
    }
}

/// The system dictionary, which is an installed one unless `given` has a folder, and the rest.
pub(super) fn choose(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut folders, files): (Vec<_>, Vec<_>) = given.iter().cloned().partition(|it| it.is_dir());
    require!(
        folders.len() < 2,
        "`dictionary` takes one folder, and any number of user dictionaries"
    );
    if let Some(missing) = files.iter().find(|path| !path.exists()) {
        return Err(Error::in_file(missing, "there is no such `dictionary`"));
    }
    let is_usable = |folder: &PathBuf| {
        let path = folder.join(FILES[0]);
        Bytes::map(&path).and_then(|bytes| Lexicon::new(&path, bytes, Role::System)).is_ok()
    };
    let system = folders.pop().or_else(|| installed().into_iter().find(is_usable)).ok_or_else(|| {
        let message = "Japanese needs a MeCab dictionary, and none was found. With Python, run: pip \
            install ipadic. On Debian or Ubuntu: apt install mecab-ipadic-utf8. On macOS: brew \
            install mecab-ipadic. Or give a compiled dictionary's folder as `dictionary`";
        Error::Invalid(message.into())
    })?;
    Ok([system].into_iter().chain(files).collect())
}

/// The paths that have these fingerprints. All that are `given` must be among them.
pub(super) fn find_again(
    wanted: &[Fingerprint],
    given: &[PathBuf],
    recorded: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    for path in given {
        let digest = Fingerprint::of(path)?.digest;
        if wanted.iter().all(|it| it.digest != digest) {
            let names: Vec<_> = wanted.iter().map(|it| it.name.as_str()).collect();
            let message = format!(
                "this is not the dictionary that the model was made with ({}), and would give other \
                 tokens; give that one, or fit again",
                names.join(", ")
            );
            return Err(Error::in_file(path, message));
        }
    }
    let places = [given, recorded, &installed()].concat();
    let find = |Fingerprint { name, digest }: &Fingerprint| {
        let is_it = |path: &&PathBuf| {
            (path.is_file() || path.is_dir())
                && Fingerprint::of(path).is_ok_and(|it| it.digest == *digest)
        };
        places.iter().find(is_it).cloned().ok_or_else(|| {
            Error::Invalid(format!(
                "this model was made with the dictionary {name} (fingerprint {digest}), which was \
                 not found or has changed; install it, or give its place as `dictionary`"
            ))
        })
    };
    wanted.iter().map(find).collect()
}

/// The places to look, best first.
fn installed() -> Vec<PathBuf> {
    if let Some(list) = std::env::var_os("TEXTMILL_DICTIONARIES") {
        return std::env::split_paths(&list).filter(|it| !it.as_os_str().is_empty()).collect();
    }
    let package = |name: &'static str| {
        PYTHON_PATH.get().into_iter().flatten().map(move |it| it.join(name).join("dicdir"))
    };
    let system = SYSTEM_FOLDERS.map(PathBuf::from);
    package("ipadic").chain(system).chain(package("unidic_lite")).collect()
}

//! A skill's templates and assets, in memory.

use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;

use super::folder::SkillFolder;
use super::outline::SkillOutline;
use super::walk;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::dialect::jinja::Sources;
use crate::dialect::{self, Dialect};
use crate::files::layout::{ENTRY, SKILL_FILE};
use crate::files::limits::{self, INPUT_BYTES, MIB};
use crate::files::{self, Syntax};

/// A rendered skill's files, read once. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Skill(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    root: Utf8PathBuf,
    dialect: Dialect,
    sources: Sources,
    assets: IndexMap<String, Arc<[u8]>>,
    outline: OnceLock<SkillOutline>,
}

impl Skill {
    /// Reads every `*.md` but `SKILL.md` as a source, and the other files under `assets/`.
    pub fn load(folder: &SkillFolder) -> Result<Self> {
        let root = folder.root();
        // Asked first, so that a wrong path is not walked to its end.
        if root.join(ENTRY).symlink_metadata().is_err() {
            return Err(no_entry(folder.name()));
        }
        let files = walk::files(root, |name| is_source(name) || is_asset(name))?;
        let mut total = 0;
        let mut read = |file: &walk::SkillFile| {
            let bytes = file.read(root)?;
            total += bytes.len() as u64;
            if total > INPUT_BYTES {
                let limit = format!("{} MiB of input", INPUT_BYTES / MIB);
                return Err(limits::exceeded("the skill", limit)
                    .with_help("move large files out of its sources and assets"));
            }
            Ok(bytes)
        };
        let mut sources = IndexMap::new();
        for file in files.iter().filter(|file| is_source(&file.name)) {
            let path = Some(file.path.clone());
            let source = files::decode(&file.name, path, &read(file)?, Syntax::Markdown)?;
            sources.insert(file.name.clone(), source);
        }
        let assets = files.iter().filter(|file| is_asset(&file.name));
        let assets = assets.map(|file| Ok((file.name.clone(), read(file)?.into())));
        Self::assemble(folder.name(), root, sources, assets)
    }

    /// A skill from memory. `root` is what `{skill-root}` stands for, and its last component is
    /// the skill's name. File names are relative, with forward slashes.
    pub fn from_files<'a>(
        root: impl AsRef<Utf8Path>,
        files: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>)>,
    ) -> Result<Self> {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by(|a, b| a.0.split('/').cmp(b.0.split('/')));
        let mut sources = IndexMap::new();
        for (name, bytes) in &files {
            if !files::stays_inside(name) {
                return Err(Diagnostic::new(
                    Code::Usage,
                    format!("`{name}` is not inside the skill"),
                )
                .with_help("name files from the skill's folder, without `..`"));
            }
            if is_source(name) {
                let source = files::decode(*name, None, bytes.as_ref(), Syntax::Markdown)?;
                sources.insert((*name).to_owned(), source);
            }
        }
        let assets = files.iter().filter(|(name, _)| is_asset(name));
        let assets = assets.map(|(name, bytes)| Ok(((*name).to_owned(), bytes.as_ref().into())));
        let root = root.as_ref();
        Self::assemble(root.file_name().unwrap_or("skill"), root, sources, assets)
    }

    /// `assets` is lazy because the token dialect does not use them.
    fn assemble(
        name: &str,
        root: &Utf8Path,
        sources: Sources,
        assets: impl Iterator<Item = Result<(String, Arc<[u8]>)>>,
    ) -> Result<Self> {
        if !sources.contains_key(ENTRY) {
            return Err(no_entry(name));
        }
        let dialect = dialect::detect(sources.values().map(|source| &*source.text));
        let assets = match dialect {
            Dialect::Jinja => assets.collect::<Result<_>>()?,
            Dialect::Tokens => IndexMap::new(),
        };
        let (name, root, outline) = (name.to_owned(), root.to_owned(), OnceLock::new());
        Ok(Self(Arc::new(Contents { name, root, dialect, sources, assets, outline })))
    }

    /// The name of its folder.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The language that its sources are written in.
    pub fn dialect(&self) -> Dialect {
        self.0.dialect
    }
}

/// Not stable: for the other crates of this workspace.
impl Skill {
    /// What `{skill-root}` stands for in its sources.
    pub fn root(&self) -> &Utf8Path {
        &self.0.root
    }

    /// Its templates, in sorted order.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    /// The files that are copied into a snapshot unchanged.
    pub fn assets(&self) -> &IndexMap<String, Arc<[u8]>> {
        &self.0.assets
    }

    /// What the sources say in every branch. Worked out once, and only when asked for.
    pub fn outline(&self) -> &SkillOutline {
        self.0.outline.get_or_init(|| SkillOutline::of(self.sources(), self.dialect()))
    }
}

fn is_source(name: &str) -> bool {
    name.ends_with(".md") && name.rsplit('/').next() != Some(SKILL_FILE)
}

fn is_asset(name: &str) -> bool {
    name.starts_with("assets/") && !name.ends_with(".md")
}

fn no_entry(name: &str) -> Diagnostic {
    Diagnostic::new(
        Code::NotRendered,
        format!("`{name}` has no {ENTRY}, so it is not a rendered skill"),
    )
    .with_help("read its SKILL.md and follow that")
}

//! Renders agent skills that are written as Jinja templates.
//!
//! A [`Skill`] holds the templates, a [`Config`] and a [`Customization`] hold the values, and a
//! [`Renderer`] turns them into files without touching the disk. A [`Store`] publishes those as an
//! immutable, hashed snapshot. Whatever goes wrong is a [`Diagnostic`] that fits on one line.
//!
//! # Render a skill in memory
//!
//! ```
//! use render_skill_core::{Config, Customization, Layer, LayerKind, Renderer, Skill};
//!
//! let skill = Skill::from_files(
//!     "/skills/review",
//!     [
//!         ("workflow.md", "{{ workflow.rules }}\nThen read {{ rendered('report.md') }}\n"),
//!         ("report.md", "Write the report.\n"),
//!     ],
//! )?;
//! let values = Customization::new([
//!     Layer::parse(LayerKind::Default, "customize.toml", "workflow.rules = ['Be kind.']")?,
//!     Layer::parse(LayerKind::Team, "team.toml", "workflow.rules = ['Be brief.']")?,
//! ])?;
//!
//! let renderer = Renderer::new(&skill, &Config::default(), "/project");
//! let rendered = renderer.render(&values, "/out")?;
//! assert_eq!(rendered.workflow(), "- Be kind.\n- Be brief.\nThen read /out/report.md\n");
//!
//! let halt = values.set(&["workflow.rule=['Be bold.']"]).unwrap_err();
//! assert_eq!(halt.help(), Some("did you mean `workflow.rules`?"));
//! # Ok::<(), render_skill_core::Diagnostic>(())
//! ```
//!
//! # Publish a project's skill
//!
//! ```
//! use render_skill_core::{Project, Renderer, Skill, SkillFolder, Store};
//! # let temporary = tempfile::tempdir()?;
//! # let root = temporary.path();
//! # for (name, text) in [
//! #     ("_bmad/config.toml", "core.user_name = 'Ida'"),
//! #     (".agents/skills/greet/SKILL.md", "Run `render-skill --skill greet`."),
//! #     (".agents/skills/greet/workflow.md", "Greet {{ config.user_name }}.\n"),
//! # ] {
//! #     std::fs::create_dir_all(root.join(name).parent().unwrap())?;
//! #     std::fs::write(root.join(name), text)?;
//! # }
//!
//! let project = Project::open(root)?;
//! let folder = SkillFolder::find("greet", Some(&project), &[])?;
//! let renderer = Renderer::new(&Skill::load(&folder)?, &project.config()?, project.root());
//! let values = project.customization(&folder)?;
//!
//! let store = Store::of(&project);
//! let published = store.publish(&renderer, &values)?;
//! assert_eq!(std::fs::read_to_string(published.entry())?, "Greet Ida.\n");
//! assert!(store.publish(&renderer, &values)?.reused);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What is documented here keeps working in later releases. Hidden items serve the other crates of
//! this workspace and may change at any time.

mod config;
mod customization;
mod diagnostic;
mod disk;
mod layers;
mod limits;
mod locate;
mod project;
mod render;
mod shape;
mod skill;
mod store;
mod suggest;
mod text;

pub use config::Config;
pub use customization::Customization;
pub use diagnostic::{Diagnostic, Place, Result};
pub use layers::{Layer, LayerKind};
pub use locate::SkillFolder;
pub use project::Project;
pub use render::{Rendered, Renderer};
pub use skill::{Dialect, Skill};
pub use store::{Published, Store};

/// For the other crates of this workspace, which pin this crate's exact version.
#[doc(hidden)]
pub mod internal {
    pub use crate::config::Naming;
    pub use crate::customization::undeclared;
    pub use crate::layers::merge::{KEY_FIELDS, key_field};
    pub use crate::layers::{json, node};
    pub use crate::project::CONFIG_FILES;
    pub use crate::render::host::NAMES;
    pub use crate::render::pass::{Link, Record};
    pub use crate::render::{SNAPSHOT_PLACEHOLDER, Tolerance, Trace, tokens};
    pub use crate::skill::mentions::{Analysis, Mention};
    pub use crate::skill::{ENTRY, walk};
    pub use crate::store::inventory;
    pub use crate::store::snapshot::{MANIFEST, sha256};

    pub mod disk {
        pub use crate::disk::*;
    }
    pub mod locate {
        pub use crate::locate::{
            copies, distinct, has_skill_files, scopes, skills_in, tool_folders,
        };
    }
    pub mod shape {
        pub use crate::shape::*;
    }
    pub mod suggest {
        pub use crate::suggest::*;
    }
    pub mod text {
        pub use crate::text::*;
    }
}

//! A program that uses every item which version 0.1.0 documented, with its types spelled out.
//!
//! Frozen: it was written against that version. If it stops compiling, restore the library.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use render_skill_core::{
    Config, Customization, Diagnostic, Dialect, Layer, LayerKind, Place, Project, Published,
    Rendered, Renderer, Result, Skill, SkillFolder, Store,
};

const _TRAITS: fn() = || {
    fn shared<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    fn threads<T: Send + Sync + Unpin>() {}
    fn default<T: Default>() {}
    fn ordered<T: Copy + Ord>() {}
    fn equal<T: Eq>() {}
    fn copy<T: Copy>() {}
    fn debug<T: Debug>() {}
    fn display<T: Display>() {}
    fn error<T: Error + 'static>() {}

    shared::<(Config, Customization, Diagnostic, Dialect, Layer, LayerKind)>();
    shared::<(Place, Project, Rendered, Skill, SkillFolder, Store)>();
    threads::<(Renderer, Published)>();
    default::<(Config, Customization)>();
    ordered::<LayerKind>();
    equal::<(Dialect, SkillFolder)>();
    copy::<Dialect>();
    debug::<Published>();
    display::<Place>();
    error::<Diagnostic>();
};

#[test]
fn rendering_in_memory() -> Result<()> {
    let kinds = [
        LayerKind::Default,
        LayerKind::Team,
        LayerKind::User,
        LayerKind::Overrides,
        LayerKind::Set,
    ];
    assert!(kinds.is_sorted());
    let names: [&'static str; 5] = kinds.map(LayerKind::name);
    assert_eq!(names, ["default", "team", "user", "overrides", "set"]);

    let skill: Skill = Skill::from_files("/skills/s", [("workflow.md", "{{ workflow.a }}")])?;
    let (name, dialect): (&str, Dialect) = (skill.name(), skill.dialect());
    assert_eq!((name, dialect), ("s", Dialect::Jinja));
    assert_ne!(dialect, Dialect::Tokens);

    let shipped: Layer = Layer::parse(LayerKind::Default, "customize.toml", "workflow.a = 'x'")?;
    let values: Customization = Customization::new([shipped])?;
    let config: Config = Config::new(Vec::<Layer>::new())?;
    let renderer: Renderer = Renderer::new(&skill, &config, "/project");

    let rendered: Rendered = renderer.render(&values.clone().set(&["workflow.a=y"])?, "/out")?;
    let (workflow, text): (&str, Option<&str>) =
        (rendered.workflow(), rendered.text("workflow.md"));
    assert_eq!((workflow, text), ("y", Some("y")));
    let files: Vec<(&str, &[u8])> = rendered.files().collect();
    assert_eq!(files, [("workflow.md", &b"y"[..])]);

    let wrong = values.with(Layer::parse(LayerKind::Team, "team.toml", b"workflow.a = 1")?)?;
    let halt: Diagnostic = renderer.render(&wrong, "/out").unwrap_err();
    let code: &'static str = halt.code();
    let (message, help): (&str, Option<&str>) = (halt.message(), halt.help());
    assert_eq!(code, "wrong-shape");
    assert_eq!(message, "`workflow.a` must be a string, not an integer");
    assert_eq!(help, Some("write one string in quotes"));
    let places: [Option<&Place>; 2] = [halt.place(), halt.cause()];
    let places: [Option<(&str, Option<usize>)>; 2] =
        places.map(|place| place.map(|place| (place.file(), place.line())));
    assert_eq!(places, [Some(("workflow.md", Some(1))), Some(("team.toml", Some(1)))]);
    Ok(())
}

#[test]
fn publishing_from_a_project() -> std::result::Result<(), Box<dyn Error>> {
    let temporary = tempfile::tempdir()?;
    for (name, text) in [
        ("_bmad/config.toml", "core.name = 'Team'"),
        ("_bmad/config.user.toml", "core.name = 'Me'"),
        (".agents/skills/s/SKILL.md", "Run it."),
        (".agents/skills/s/workflow.md", "{{ config.name }}"),
    ] {
        let path = temporary.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap())?;
        std::fs::write(path, text)?;
    }
    let project: Project = Project::open(temporary.path())?.without_user();
    let root: &Utf8Path = project.root();
    assert_eq!(Project::find(root.join(".agents"))?.root(), root);
    let _: Layer = Layer::load(LayerKind::Default, root.join("_bmad/config.toml"))?;

    let roots: &[PathBuf] = &[];
    let folder: SkillFolder = SkillFolder::find("s", Some(&project), roots)?;
    let (folder_root, name): (&Utf8Path, &str) = (folder.root(), folder.name());
    assert_eq!((SkillFolder::open(folder_root)?, name), (folder.clone(), "s"));

    let (config, values): (Config, Customization) =
        (project.config()?, project.customization(&folder)?);
    let renderer = Renderer::new(&Skill::load(&folder)?, &config, root);
    let store: Store = Store::of(&project);
    let store_root: &Utf8Path = store.root();
    assert_eq!(Store::at(store_root)?.root(), store_root);

    let published: Published = store.publish(&renderer, &values)?;
    let entry: Utf8PathBuf = published.entry();
    let Published { generation_hash, folder, rendered, reused, repaired, kept, .. } = published;
    let fields: (String, Utf8PathBuf, Rendered, bool, bool, Option<Utf8PathBuf>) =
        (generation_hash, folder, rendered, reused, repaired, kept);
    assert_eq!(entry, fields.1.join("workflow.md"));
    assert_eq!((fields.0.len(), fields.2.workflow()), (20, "Team"));
    assert_eq!((fields.3, fields.4, fields.5), (false, false, None));
    Ok(())
}

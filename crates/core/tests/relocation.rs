//! A published snapshot is what a render for its folder gives, however the hash got into it.

use render_skill_core::{Project, Renderer, Skill, SkillFolder, Store};

/// Publishes a skill. `DRAFT` in its files stands for the folder that has zeros for the hash.
#[track_caller]
fn assert_published_as_rendered(workflow: &str, note: &str, edit: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = scratch.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let publish = || {
        let project = Project::open(scratch.path()).unwrap();
        let folder = SkillFolder::find(scratch.path().join("s"), Some(&project), &[]).unwrap();
        let skill = Skill::load(&folder).unwrap();
        let renderer = Renderer::new(&skill, &project.config().unwrap(), project.root());
        let values = project.customization(&folder).unwrap();
        let published = Store::of(&project).publish(&renderer, &values).unwrap();
        let rendered = renderer.render(&values, published.folder.as_str()).unwrap();
        assert_eq!(published.rendered.workflow(), rendered.workflow(), "{workflow}");
        let manifest = std::fs::read_to_string(published.folder.join("manifest.json")).unwrap();
        let hash = render_skill_core::files::sha256(rendered.workflow().as_bytes());
        let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap();
        assert_eq!(manifest["outputs"]["workflow.md"], hash, "{workflow}");
        published.folder.as_str().replace(&published.generation_hash, &"0".repeat(20))
    };
    write("_bmad/config.toml", "");
    write("s/workflow.md", "First.");
    write("s/b.md", "Next.");
    let draft = publish();
    write("s/workflow.md", &workflow.replace("DRAFT", &draft));
    write("s/customize.toml", &format!("[workflow]\nnote = '{}'", note.replace("DRAFT", &draft)));
    write("_bmad/custom/patches/p.toml", &format!("skills = ['s']\n{edit}"));
    publish();
}

#[test]
fn when_templates_only_print_the_path() {
    let workflow = "é {{ rendered('b.md') }} and {{ workflow.note }}, 00000000000000000000.";
    assert_published_as_rendered(workflow, "{skill-root}/b.md {skill-root}", "");
}

#[test]
fn when_templates_look_into_the_path() {
    for workflow in [
        "{{ rendered('b.md')|upper }}",
        "{{ '0000000000' in workflow.note }} {{ workflow.note }}",
        "{% for c in rendered('b.md') %}{{ c }} {% endfor %}",
    ] {
        assert_published_as_rendered(workflow, "{skill-root}", "");
    }
}

#[test]
fn when_the_drafts_path_is_written_out() {
    for workflow in ["DRAFT", "{{ 'DRAFT' }}", "{{ workflow.note }}"] {
        let workflow = format!("{workflow} {{{{ rendered('b.md') }}}}");
        assert_published_as_rendered(&workflow, "DRAFT", "");
    }
}

#[test]
fn when_an_edit_moves_the_path() {
    let edit =
        "[[edit]]\nfile = 'workflow.md'\nfind = '{skill-root}/b.md'\nafter = ' {skill-root}'";
    assert_published_as_rendered("Read {{ rendered('b.md') }}", "", edit);
}

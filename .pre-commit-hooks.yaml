- id: render-skill-check
  name: check skills and their overrides
  entry: render-skill check
  language: rust
  files: (^|/)(_bmad|\.[^/]+/skills)/
  pass_filenames: false

- id: render-skill-export
  name: check that the skill export is current
  entry: render-skill export --check
  args: [--out, _bmad/export]
  language: rust
  always_run: true
  pass_filenames: false

- id: render-skill-lint
  name: lint skills
  entry: render-skill lint
  language: rust
  files: \.(md|toml|ya?ml)$
  pass_filenames: false

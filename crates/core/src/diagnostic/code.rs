//! The kinds of fault, and the names that reports give them.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// A kind of fault. Its name is promised to users; the variant is not.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in reports and settings.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    // Finding and reading files
    Usage = "usage",
    Io = "io",
    Encoding = "encoding",
    Limit = "limit",
    NoProject = "no-project",
    OtherCheckout = "other-checkout",
    NoConfig = "no-config",
    NoSkill = "no-skill",
    UnreadableSkill = "unreadable-skill",
    NotRendered = "not-rendered",

    // Values
    TomlSyntax = "toml-syntax",
    TomlEscape = "toml-syntax",
    UndeclaredKey = "undeclared-key",
    UnreadKey = "unread-key",
    WrongShape = "wrong-shape",
    MissingConfig = "missing-config",
    AmbiguousConfig = "ambiguous-config",

    // Patches
    BadPatch = "bad-patch",
    EditTarget = "edit-target",
    Locked = "locked",

    // Templates
    TemplateSyntax = "template-syntax",
    Template = "template",
    Undefined = "undefined",
    Guard = "guard",
    DeadLink = "dead-link",
    EmptyWorkflow = "empty-workflow",

    // `check`
    Settings = "settings",
    StaleCase = "stale-case",
    CaseNamesNoSkill = "case-names-no-skill",
    OrphanedFile = "orphaned-file",
    NoWorkflow = "no-workflow",
    WrongLauncher = "wrong-launcher",
    BadLauncher = "bad-launcher",
    MixedDialects = "mixed-dialects",
    TagInEdit = "tag-in-edit",
    UnreachableStep = "unreachable-step",
    NearConfigKey = "near-config-key",
    PersonalConfig = "personal-config",
    WindowsPath = "windows-path",
    ClearsNothing = "clears-nothing",
    DisablesNothing = "disables-nothing",
    NearId = "near-id",
    RepeatedId = "repeated-id",
    RepeatedItem = "repeated-item",
    LostField = "lost-field",
    MissingField = "missing-field",
    DroppedField = "dropped-field",
    NoLenses = "no-lenses",
    UnusedKey = "unused-key",
    MisplacedOverride = "misplaced-override",
    NotInstalled = "not-installed",
    ConfigMissesSkills = "config-misses-skills",
    MissingFile = "missing-file",
    MissingSkill = "missing-skill",
    UnknownPlaceholder = "unknown-placeholder",
    IgnoredTeamFile = "ignored-team-file",
    TrackedPersonalFile = "tracked-personal-file",
    GeminiIgnore = "gemini-ignore",
    ReachesNothing = "reaches-nothing",
    HiddenChange = "hidden-change",
    OverruledByLock = "overruled-by-lock",

    // `lint`, whose findings also name their rule
    Lint = "lint",

    // Comparing
    Git = "git",
    Export = "export",

    // Publishing
    NotPortable = "not-portable",

    // Changing installed files
    AdoptRecord = "adopt-record",
    ApplyRecord = "apply-record",
    Baseline = "baseline",
    UpstreamChanged = "upstream-changed",
    NotInBaseline = "not-in-baseline",
    PatchLostSkill = "patch-lost-skill",
    MergeConflict = "merge-conflict",
    FilesManifest = "files-manifest",
    AdoptUndone = "adopt-undone",
    MissingScript = "missing-script",
    EditedShippedFile = "edited-shipped-file",
    UnreadConfig = "unread-config",
    PatchNotApplied = "patch-not-applied",
    PatchBypassed = "patch-bypassed",
    PersonalEdit = "personal-edit",
    UnfinishedWrite = "unfinished-write",
}

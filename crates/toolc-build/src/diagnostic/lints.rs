//! The names of the lints, and of the clients whose rules they hold.

macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: &[(Self, &str)] = &[$((Self::$variant, $text),)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

named_enum! {
    /// A client or provider whose rules apply.
    Target {
        Mcp = "mcp",
        ClaudeCode = "claude-code",
        Anthropic = "anthropic",
        OpenAi = "openai",
        Gemini = "gemini",
        VsCode = "vscode",
    }
}

named_enum! {
    /// A finding that `allow` can silence.
    Lint {
        ToolName = "tool-name",
        ToolNameCollision = "tool-name-collision",
        TooManyTools = "too-many-tools",
        PropertyName = "property-name",
        BooleanProperty = "boolean-property",
        RootCombinator = "root-combinator",
        ArrayWithoutItems = "array-without-items",
        ObjectWithoutProperties = "object-without-properties",
        LookAround = "look-around",
        HeaderParameter = "header-parameter",
        MissingDescription = "missing-description",
        LongDescription = "long-description",
        CutByComment = "cut-by-comment",
        UnicodeNormalization = "unicode-normalization",
        ContradictoryHints = "contradictory-hints",
        InvalidDefault = "invalid-default",
        Unsatisfiable = "unsatisfiable",
        MistypedPattern = "mistyped-pattern",
        RepeatedTag = "repeated-tag",
        IgnoredKeyword = "ignored-keyword",
        SchemaAsFields = "schema-as-fields",
        NameCollision = "name-collision",
        DoubledBraces = "doubled-braces",
        UnguardedTool = "unguarded-tool",
        JavascriptPattern = "javascript-pattern",
        ProviderPattern = "provider-pattern",
        Unlistable = "unlistable",
        RefusedOutput = "refused-output",
        WrappedOutput = "wrapped-output",
        NarrowInteger = "narrow-integer",
        NeedlessBranch = "needless-branch",
        TaskSupport = "task-support",
        UnboundTool = "unbound-tool",
        UnboundedList = "unbounded-list",
        UnsentDefault = "unsent-default",
        UncheckedEmail = "unchecked-email",
        UnusedField = "unused-field",
        SimilarDescription = "similar-description",
        LiteralCaller = "literal-caller",
    }
}

impl Lint {
    /// Whether it is off until `warn` names it.
    pub fn is_opt_in(self) -> bool {
        matches!(
            self,
            Self::UnguardedTool | Self::UnboundTool | Self::UnboundedList
        )
    }

    /// Whether the first release had it. Only such a warning can fail a manifest that does not name
    /// it under `warn`, so that an upgrade fails none that passed. New lints go at the end of the list.
    pub fn is_of_first_release(self) -> bool {
        self <= Self::NameCollision
    }

    /// What `warn` takes: each lint, and `all`, which is `None`.
    pub fn warn_choices() -> Vec<(Option<Self>, &'static str)> {
        let each = Self::ALL.iter().map(|&(lint, name)| (Some(lint), name));
        each.chain([(None, "all")]).collect()
    }
}

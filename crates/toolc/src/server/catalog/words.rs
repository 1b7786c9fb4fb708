//! Text as the stems that a search compares. It is made for English, and leaves other words whole.

const FILLERS: &str = "a an the of to for in on at by from with into and or is are be been was were it its this that \
    these those i we you they them their our your do does did can could would should want need please how what which \
    there some any as if has have had so about";

/// Words that APIs and people use for one thing.
const SYNONYMS: &[&str] = &[
    "create add new make open post submit register start",
    "get show fetch read view retrieve see find look download info detail display",
    "list show all get browse enumerate see who every",
    "update edit change modify set patch rename alter replace close reopen",
    "delete remove erase destroy drop clear revoke discard",
    "search find query lookup look",
    "upload attach add create",
    "check whether test verify",
    "stop cancel abort end",
    "run execute trigger dispatch start",
    "my me mine current authenticated own",
    "user account person people someone",
    "member people belong",
    "repository repo project",
    "organization org organisation company",
    "folder directory dir",
    "comment reply",
    "message msg",
    "configuration config settings preferences",
    "image picture photo avatar",
    "administrator admin",
    "pr pull",
    "issue bug ticket",
    "hook webhook",
    "attachment asset",
];

/// The stems of a text. Names are split at `_`, `-` and capitals.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for c in text.chars() {
        // Scripts that are written without spaces are compared by character.
        if c.is_uppercase() && follows_lowercase || c >= '\u{2e80}' {
            spaced.push(' ');
        }
        follows_lowercase = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    let is_telling = |word: &&str| {
        !word.is_empty() && *word != "s" && FILLERS.split(' ').all(|filler| filler != *word)
    };
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(is_telling)
        .map(stem)
        .collect()
}

pub(super) fn synonyms(word: &str) -> Vec<String> {
    let groups = SYNONYMS
        .iter()
        .map(|group| group.split(' ').map(stem).collect::<Vec<_>>());
    groups
        .filter(|group| group.iter().any(|known| known == word))
        .flatten()
        .filter(|other| other != word)
        .collect()
}

/// Takes off the endings of plurals, tenses and the commonest nouns of action.
fn stem(word: &str) -> String {
    const PLURALS: &[(&str, &str)] = &[("ss", "ss"), ("us", "us"), ("ies", "y"), ("s", "")];
    const FORMS: &[(&str, &str)] = &[
        ("ication", "y"),
        ("ription", "rib"),
        ("ation", "at"),
        ("tion", "t"),
        ("ied", "y"),
        ("ing", ""),
        ("ed", ""),
    ];
    let mut stem = word.to_owned();
    for endings in [PLURALS, FORMS, &[("e", "")]] {
        let cut = |(ending, other): &(&str, &str)| {
            let root = stem.strip_suffix(ending)?;
            (root.len() + other.len() >= 3 || *ending == "s" && root.len() == 2)
                .then(|| format!("{root}{other}"))
        };
        stem = endings.iter().find_map(cut).unwrap_or(stem);
    }
    // As in `starred` and `labelled`.
    if let [_, _, .., before, last] = stem.as_bytes()
        && before == last
        && last.is_ascii_alphabetic()
    {
        stem.pop();
    }
    stem
}

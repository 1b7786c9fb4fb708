//! Text as the stems that a search compares. It is made for English, and leaves other words whole.

const FILLERS: &str = "a an the of to for in on at by from with into and or is are be been was were it its this that \
    these those i we you they them their our your do does did can could would should want need please how what \
    there some any as if has have had so about";

/// What APIs say, and what people say for it. It runs one way: `start` may mean `create`, but a
/// wish to create is no wish to start a timer.
const SYNONYMS: &[(&str, &str)] = &[
    (
        "create add",
        "new make open post submit register start setup put write publish upload attach",
    ),
    (
        "get list",
        "show fetch read view retrieve see find look download info detail display",
    ),
    ("list", "all browse enumerate every which who"),
    (
        "update edit",
        "change modify set patch rename alter replace close reopen fix",
    ),
    (
        "delete remove",
        "erase destroy drop clear revoke discard rid kick cancel",
    ),
    ("search", "find query lookup look"),
    ("check", "whether test verify"),
    ("stop cancel", "abort end"),
    ("run dispatch", "execute trigger start"),
    ("transfer move", "hand give"),
    ("current authenticated", "my me mine own am"),
    ("latest recent", "newest last"),
    ("time", "hour minute"),
    ("user member", "account person people someone belong"),
    ("repository repo", "project"),
    ("organization org", "organisation company"),
    ("directory folder", "dir"),
    ("comment", "reply discussion conversation"),
    ("message", "msg"),
    ("configuration config settings", "preferences"),
    ("image avatar", "picture photo"),
    ("administrator admin", ""),
    ("pull", "pr"),
    ("issue", "bug ticket"),
    ("hook webhook", ""),
    ("attachment asset", "attach upload"),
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
        .replace("set up", "setup")
        .replace("get rid", "rid")
        .split(|c: char| !c.is_alphanumeric())
        .filter(is_telling)
        .map(stem)
        .collect()
}

pub(super) fn synonyms(word: &str) -> Vec<String> {
    let stems = |words: &'static str| words.split(' ').map(stem);
    SYNONYMS
        .iter()
        .filter(|(plain, others)| stems(plain).chain(stems(others)).any(|known| known == word))
        .flat_map(|(plain, _)| stems(plain))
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

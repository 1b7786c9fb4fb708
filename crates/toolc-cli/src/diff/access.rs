//! Changes to who may call, and to what the operator has to set.

use toolc_build::__private::model::{Binding, Model, Operation};

use super::report::Severity;

type Say<'a> = &'a mut dyn FnMut(Severity, &str);

pub fn compare_roles([old, new]: [&Operation; 2], say: Say<'_>) {
    if old.roles.is_empty() && !new.roles.is_empty() {
        return say(
            Severity::Breaking,
            &format!("now needs the role {}", new.roles.join(" or ")),
        );
    } else if new.roles.is_empty() && !old.roles.is_empty() {
        return say(Severity::Compatible, "no longer needs a role");
    }
    for role in old.roles.iter().filter(|role| !new.roles.contains(role)) {
        say(
            Severity::Breaking,
            &format!("no longer lets the role {role} in"),
        );
    }
    for role in new.roles.iter().filter(|role| !old.roles.contains(role)) {
        say(
            Severity::Compatible,
            &format!("now also lets the role {role} in"),
        );
    }
}

pub fn compare_bindings(before: &Model, [old, new]: [&Operation; 2], say: Say<'_>) {
    let source_in = |tool: &Operation, field: &str| {
        tool.bindings
            .iter()
            .find(|binding| *binding.field == *field)
            .map(|binding| binding.source.clone())
    };
    for Binding { field, source, .. } in &new.bindings {
        if source_in(old, field).as_ref() == Some(source) {
            continue;
        }
        // A newly bound field breaks a caller that used to send it, or that lacks the claim.
        let was_sent = before
            .fields(old.input)
            .iter()
            .any(|sent| sent.name == *field);
        let severity = if was_sent || source.is_caller() {
            Severity::Breaking
        } else {
            Severity::Compatible
        };
        say(severity, &format!("input.{field}: now comes from {source}"));
    }
    for Binding { field, source, .. } in old
        .bindings
        .iter()
        .filter(|binding| source_in(new, &binding.field).is_none())
    {
        say(
            Severity::Compatible,
            &format!("input.{field}: no longer comes from {source}"),
        );
    }
}

pub fn compare_servers([old, new]: [&Model; 2], say: Say<'_>) {
    let has = |model: &Model, name: &str| {
        model
            .setting_fields()
            .iter()
            .any(|setting| *setting.name == *name)
    };
    for name in new.setting_fields().iter().map(|setting| &*setting.name) {
        let was_needed = old.requires_setting(name)
            || old
                .upstream_variables()
                .any(|variable| variable == (name, true));
        if new.requires_setting(name) && !was_needed {
            say(
                Severity::Breaking,
                &format!("does not start without the setting {name}"),
            );
        } else if !has(old, name) {
            say(Severity::Compatible, &format!("has the new setting {name}"));
        }
    }
    for setting in old
        .setting_fields()
        .iter()
        .filter(|setting| !has(new, &setting.name))
    {
        say(
            Severity::Compatible,
            &format!("no longer has the setting {}", setting.name),
        );
    }
    let sources = |model: &Model| {
        Vec::from_iter(
            model
                .server
                .upstream
                .iter()
                .flat_map(|upstream| upstream.caller_sources())
                .cloned(),
        )
    };
    for source in sources(new)
        .into_iter()
        .filter(|source| !sources(old).contains(source))
    {
        say(
            Severity::Breaking,
            &format!("`upstream` now needs {source}"),
        );
    }
    let set = |model: &Model| {
        Vec::from_iter(
            model
                .server
                .database
                .iter()
                .flat_map(|database| &database.set)
                .map(|(name, source, _)| (name.clone(), source.clone())),
        )
    };
    for (name, source) in set(new).into_iter().filter(|each| !set(old).contains(each)) {
        say(
            Severity::Breaking,
            &format!("`database` now sets {name} from {source}"),
        );
    }
    for (name, _) in set(old)
        .into_iter()
        .filter(|(name, _)| set(new).iter().all(|own| own.0 != *name))
    {
        say(
            Severity::Breaking,
            &format!("`database` no longer sets {name}, which row-level security may rest on"),
        );
    }
    let implied = |model: &Model| {
        let pairs = model
            .server
            .implied_scopes
            .iter()
            .flat_map(|(held, others)| others.iter().map(move |other| format!("{held} {other}")));
        Vec::from_iter(pairs)
    };
    for (from, to, severity, verb) in [
        (old, new, Severity::Breaking, "no longer"),
        (new, old, Severity::Compatible, "now"),
    ] {
        for pair in implied(from)
            .into_iter()
            .filter(|pair| !implied(to).contains(pair))
        {
            say(
                severity,
                &format!(
                    "the scope {}",
                    pair.replacen(' ', &format!(" {verb} implies "), 1)
                ),
            );
        }
    }
}

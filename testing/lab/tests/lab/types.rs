//! The generated types, as a handler's author writes against them.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, from_value, json, to_value};
use toolc::{FromCall, Patch};
use toolc_lab::hazards;
use toolc_lab::shapes::*;
use toolc_testkit::assert_has;

#[test]
fn the_type_table() {
    let mut json = json!({
        "text": "a", "whole": 1, "real": 0.5, "flag": true, "loose": [null], "names": ["b"], "bag": {"c": []}, "scores": {"d": 2},
        "anything": null, "either": "e", "nullable": null, "nested": {"type": "f"}, "rows": [{"id": 3}],
    });
    let mut table = Table {
        text: "a".into(),
        whole: 1_i64,
        real: 0.5_f64,
        flag: true,
        loose: vec![Value::Null],
        names: vec!["b".to_owned()],
        bag: BTreeMap::from([("c".into(), json!([]))]),
        scores: BTreeMap::from([("d".into(), 2)]),
        anything: Value::Null,
        either: TableEither::String("e".into()),
        maybe: None,
        perhaps: None,
        limit: 10,
        none_by_default: None,
        nullable: None,
        patch: Patch::Absent,
        nested: TableNested {
            r#type: "f".into(),
            properties: None,
        },
        rows: vec![TableRowsItem { id: 3 }],
    };
    assert_eq!(from_value::<Table>(json.clone()).unwrap(), table);
    (json["limit"], json["none_by_default"]) = (json!(10), Value::Null);
    assert_eq!(to_value(&table).unwrap(), json);
    for (patch, sent) in [
        (Patch::Null, Value::Null),
        (Patch::Value("g".to_owned()), json!("g")),
    ] {
        (table.patch, json["patch"]) = (patch, sent);
        assert_eq!(
            (
                &from_value::<Table>(json.clone()).unwrap(),
                &to_value(&table).unwrap()
            ),
            (&table, &json)
        );
    }
}

#[test]
fn a_tag_is_on_the_wire_and_not_in_the_struct() {
    let json = json!({"kind": "circle", "radius": 2.0});
    assert_eq!(
        from_value::<Shape>(json.clone()).unwrap(),
        Shape::Circle(Circle { radius: 2.0 })
    );
    assert_eq!(to_value(Circle { radius: 2.0 }).unwrap(), json);
}

#[test]
fn serde_holds_a_type_to_its_schema() {
    assert_has(
        &from_value::<Page>(json!({"limit": 0}))
            .unwrap_err()
            .to_string(),
        "limit: expected at least 1",
    );
    assert!(
        from_value::<Page>(json!({"limit": "5"})).is_err(),
        "only arguments are repaired"
    );
    assert!(to_value(Square { side: f64::NAN }).is_err());
}

#[test]
fn extends_is_flat_on_the_wire() {
    let args = SearchArgs {
        query: "q".into(),
        page: Page {
            limit: 20,
            cursor: Some("c".into()),
        },
    };
    assert_eq!(
        ToolCall::from_call(names::SEARCH, r#"{"cursor":"c","query":"q"}"#).unwrap(),
        ToolCall::Search(args.clone())
    );
    assert_eq!(
        serde_json::to_string(&args).unwrap(),
        r#"{"query":"q","limit":20,"cursor":"c"}"#
    );
}

#[test]
fn recursive_types() {
    let leaf = Tree {
        name: "leaf".into(),
        children: vec![],
        twin: None,
    };
    let tree: PlantArgs = from_value(
        json!({"name": "root", "children": [{"name": "leaf"}], "twin": {"name": "leaf"}}),
    )
    .unwrap();
    assert_eq!(
        (tree.children, tree.twin),
        (vec![leaf.clone()], Some(Box::new(leaf)))
    );
    assert_eq!(
        from_value::<Nest>(json!([[]])).unwrap(),
        Nest {
            value: vec![Nest { value: vec![] }]
        }
    );
}

#[test]
fn plain_json_schema_gets_good_types() {
    let sent = json!({
        "zebra": "z", "point": [1, "p"], "merged": {"a": 1, "b": "x"}, "labels": {"name": "n", "other": 2}, "money": {"currency": "CNY"},
        "shape": {"kind": "square", "side": 1}, "unknown": true,
    });
    let expected = PlainArgs {
        first: Some("z".into()),
        point: Some((1.0, "p".into())),
        merged: Some(Merged {
            a: 1,
            b: Some("x".into()),
        }),
        labels: Some(PlainArgsLabels {
            name: Some("n".into()),
            extra: BTreeMap::from([("other".into(), 2)]),
        }),
        money: Some(MoneyMoney {
            currency: MoneyCurrency::Cny,
            parts: None,
            note: None,
        }),
        shape: Some(Shape::Square(Square { side: 1.0 })),
    };
    assert_eq!(from_value::<PlainArgs>(sent).unwrap(), expected);
}

#[test]
fn awkward_values_and_keys_get_usable_names() {
    use hazards::Symbols::*;
    let variants = [
        Plus1,
        Minus1,
        GreaterEqual,
        StarSlashStar,
        Empty,
        Space,
        北京,
        V1_5,
        V15,
        E,
        U1f600,
    ];
    let texts = [
        "+1", "-1", ">=", "*/*", "", " ", "北京", "1.5", "15", "é", "😀",
    ];
    assert_eq!(variants.map(|variant| variant.to_string()), texts);
    assert_eq!(texts.map(|text| text.parse().ok()), variants.map(Some));
    assert_eq!(
        ["5m", "5M"]
            .iter()
            .map(|text| text.parse().unwrap())
            .collect::<HashSet<hazards::Symbols>>()
            .len(),
        2
    );
    assert!("+2".parse::<hazards::Symbols>().is_err());

    let json = json!({"type": "a", "self": "b", "crate": "c", "super": "d", "async": "e", "fooBar": 1, "foo_bar": 2, "1st": 3, "名字": "f", "": true, "$ref": false});
    let keys: hazards::Keywords = from_value(json.clone()).unwrap();
    assert_eq!(
        [&keys.r#type, &keys.self_, &keys.crate_, &keys.名字],
        ["a", "b", "c", "f"]
    );
    assert_eq!(
        (keys.foo_bar, keys.v1st, keys.empty, keys.dollar_ref),
        (2, 3, true, false)
    );
    assert_eq!(to_value(keys).unwrap(), json);
    assert_eq!(
        (hazards::names::LOOK_UP, hazards::names::GET_ITEM),
        ("查询", "get_item")
    );
}

#[test]
fn a_named_type_keeps_its_identity_and_its_default() {
    let canvas = |shade| {
        from_value::<Canvas>(json!({"content": {"kind": "square", "side": 1}, "shade": shade}))
    };
    let content = CanvasContent::Shape(Shape::Square(Square { side: 1.0 }));
    assert_eq!(
        canvas(7).unwrap(),
        Canvas {
            size: 5,
            content,
            shade: Some(7)
        }
    );
    assert_has(&canvas(256).unwrap_err().to_string(), "at most 255");
}

#[test]
fn wide_integers_keep_their_digits() {
    let sent = r#"{"span":1.2345678901234568e18}"#;
    let Ok(ToolCall::Loose(mut args)) = ToolCall::from_call(names::LOOSE, sent) else {
        panic!("it must be taken")
    };
    args.huge = Some(u128::MAX);
    assert_eq!(
        serde_json::to_string(&args).unwrap(),
        format!(r#"{{"huge":{},"span":1234567890123456800}}"#, u128::MAX)
    );
}

use serde_json::{Value, json};

use super::{Refs, Tree, changes};

/// A page of elements that each hold one text.
fn tree(elements: &[(&str, &[&str], Value, &str)]) -> Tree {
    let items = elements
        .iter()
        .flat_map(|(name, attributes, facts, text)| [json!([name, "", attributes, facts]), json!(text), json!(0)]);
    Tree::of(&items.collect::<Value>().to_string()).unwrap()
}

fn written(tree: &Tree) -> Vec<String> {
    let mut refs = Refs::default();
    tree.lines.iter().map(|line| refs.write(line, true)).collect()
}

#[test]
fn facts_are_written_after_the_name() {
    let facts = json!({"key": "a.0", "label": "Your \"PIN\"", "value": "1\n2", "states": ["invalid", "focused"], "error": "Too short"});
    let tree = tree(&[("input", &["type", "password", "required", ""], facts, "")]);
    let line = r#"- textbox "Your \"PIN\"" [password] [invalid] [required] [focused] [error=Too short] [ref=e1]: 1\n2"#;
    assert_eq!(written(&tree), [line]);
    assert_eq!(tree.text(), "Your \"PIN\" 1 2");
}

#[test]
fn a_name_that_looks_like_our_markup_is_only_a_name() {
    let link = |text| tree(&[("a", &["href", "/tides"], json!({"key": "a.0"}), text)]);
    assert_eq!(written(&link("See [href=x]")), [r#"- link "See [href=x]" [ref=e1] [href=/tides]"#]);
    assert_eq!(changes(&link("Tides [focused]").lines, &link("Tides").lines).0.len(), 1);
}

#[test]
fn gaining_the_focus_is_a_change_and_losing_it_is_not() {
    let button = |states: &[&str]| tree(&[("button", &[], json!({"key": "a.0", "states": states}), "Go")]).lines;
    let (plain, focused) = (button(&[]), button(&["focused"]));
    assert_eq!(changes(&plain, &focused).0.len(), 1);
    let (new, gone) = changes(&focused, &plain);
    assert!(new.is_empty() && gone.is_empty());
}

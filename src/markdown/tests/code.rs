//! Line numbers go, and code that looks like them stays.

use super::{Style, markdown};

/// `[…]` marks an element with `attributes`.
fn code(marked: &str, attributes: &str) -> String {
    let html = marked.replace('[', &format!("<span {attributes}>")).replace(']', "</span>");
    let written = markdown(&format!("<pre><code>{html}</code></pre>"), Style::default());
    written.trim_start_matches("```\n").trim_end_matches("\n```").to_owned()
}

const HINTS: [&str; 4] = ["style=user-select:none", "aria-hidden=true", "class=ln", "class=code-number"];

#[test]
fn tokens_that_look_like_a_gutter_stay() {
    for hint in HINTS {
        for marked in [
            "let x[:] i32 = [31];\nlet y = [2][.]pow([1]);",
            "[404] Not Found\n[200] OK",
            "[10] PRINT A\n[20] GOTO [10]",
            "let a = {\n[1] + b\n};",
            "a\n[.]b()\n[|] c",
            "a([1] [2] [3])",
        ] {
            assert_eq!(code(marked, hint), marked.replace(['[', ']'], ""), "{hint}");
        }
    }
    for marked in ["[1] [a]\n[2] [b]", "if a:\n[    ]b\n[  ][  ]c", "[1] + 2", "[42]", "[1]\n[2]\n[3]"] {
        assert_eq!(code(marked, HINTS[0]), marked.replace(['[', ']'], ""));
    }
}

#[test]
fn a_gutter_goes_and_the_numbers_after_it_stay() {
    for hint in HINTS {
        for (marked, expected) in [
            ("[1]a = [31]\n[2]\n[3]7 b", "a = 31\n\n7 b"),
            ("[ 9 | ]a\n[10 | ]b", "a\nb"),
            ("[1]ls", "ls"),
            ("[1][|]a\n[2][|]b", "a\nb"),
            ("[1]a\n[2][.]b()", "a\n.b()"),
            ("[7][7]a\n[8][8]b\n[9][9]c", "a\nb\nc"),
            ("[ ]a\n[2]b\n[ ]c\n[4]d", "a\nb\nc\nd"),
            ("[1\n2\n]a\nb", "a\nb"),
        ] {
            assert_eq!(code(marked, hint), expected, "{hint} {marked}");
        }
    }
    assert_eq!(code("[1][404] a\n[2][  ]b\n[3][200] c", HINTS[1]), "404 a\n  b\n200 c");
}

#[test]
fn numbers_beside_a_block_go_only_if_they_number_it() {
    let written = |html: &str| markdown(&format!("<div>{html}</div>"), Style::default());
    assert_eq!(written("<div>1<br>2</div><pre>a\nb</pre>"), "```\na\nb\n```");
    assert_eq!(written("<pre>for i in x:\n  say(i)</pre><div>1 2 3</div>"), "```\nfor i in x:\n  say(i)\n```\n\n1 2 3");
}

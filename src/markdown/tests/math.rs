//! Formulas that come without an annotation.

use super::{Style, markdown};

const UNREAD: &str = "(Formula that could not be read)";

fn written(html: &str) -> String {
    markdown(html, Style::default())
}

fn span(class: &str, inner: &str) -> String {
    format!("<span class='{class}'>{inner}</span>")
}

fn katex(inner: &str) -> String {
    span("katex", &span("katex-html", &span("base", inner)))
}

/// Each row is its height above the baseline and its content.
fn stack(class: &str, rows: &[(f32, &str)]) -> String {
    let row = |(rise, inner): &(f32, &str)| {
        format!("<span style='top:{}em'><span class=pstrut style='height:3em'></span>{inner}</span>", -3.0 - rise)
    };
    span(class, &span("vlist-t", &span("vlist-r", &span("vlist", &rows.iter().map(row).collect::<String>()))))
}

#[test]
fn tex_is_taken_from_an_attribute() {
    let glyphs = span("katex-html", "21");
    for name in ["data-tex", "data-latex", "data-math", "data-formula", "data-expr", "title", "aria-label"] {
        let source = format!(r"{name}='\frac{{1}}{{2}}'");
        for html in [
            format!("<span class=katex {source}>{glyphs}</span>"),
            format!("<div {source}><span><span class=katex>{glyphs}</span></span> </div>"),
            format!("<mjx-container {source}><svg></svg></mjx-container>"),
        ] {
            assert_eq!(written(&html), r"$\frac{1}{2}$", "{html}");
        }
    }
}

#[test]
fn other_attributes_are_not_taken_for_tex() {
    let formula = katex(&span("mord", "x"));
    for attribute in ["title='Click to copy'", "data-math=inline", "data-formula=eq-12", "data-tex=true"] {
        assert_eq!(written(&format!("<p {attribute}>{formula}")), "$x$", "{attribute}");
    }
    assert_eq!(written(&format!("<p data-tex=y>{formula} and {formula}")), "$x$ and $x$");
}

#[test]
fn the_boxes_of_katex_are_rebuilt() {
    let [x, one, two] = ["x", "1", "2"].map(|glyph| span("mord", glyph));
    let scripted = |rows: &[(f32, &str)]| span("mord", &(x.clone() + &stack("msupsub", rows)));
    let sum = format!("<span>{}</span>", span("mop", "∑"));
    let columns = stack("col-align-c", &[(0.6, &x), (-0.6, &one)]) + &stack("col-align-c", &[(-0.6, &two)]);
    for (boxes, tex) in [
        (stack("mfrac", &[(-0.7, &two), (0.2, &span("frac-line", "")), (0.7, &one)]), r"\frac{1}{2}"),
        (scripted(&[(-0.2, &one)]), "x_1"),
        (scripted(&[(0.4, &two)]), "x^2"),
        (span("mop", "lo<span>g</span>") + &x, r"\log x"),
        (scripted(&[(-0.2, &one), (0.4, &two)]), "x_1^2"),
        (stack("mord sqrt", &[(0.0, &x), (0.0, &span("hide-tail", "<svg></svg>"))]), r"\sqrt{x}"),
        (stack("mop op-limits", &[(-1.0, &one), (0.0, &sum), (1.0, &two)]), r"\sum_1^2"),
        (span("mtable", &columns), r"\begin{matrix}x \\ 1 & 2\end{matrix}"),
    ] {
        assert_eq!(written(&katex(&boxes)), format!("${tex}$"));
    }
}

#[test]
fn the_boxes_of_mathjax_are_rebuilt() {
    let token = |code| format!("<mjx-mi><mjx-c class=mjx-c{code}></mjx-c></mjx-mi>");
    let [x, a, b] = ["1D465", "1D44E", "1D44F"].map(token);
    let html = format!("<mjx-msubsup>{x}<mjx-script>{b}{a}</mjx-script></mjx-msubsup>");
    assert_eq!(written(&format!("<mjx-container><mjx-math>{html}</mjx-math></mjx-container>")), "$x_a^b$");
    let svg = |kind| {
        let digits = ["31", "32"].map(|code| format!("<g data-mml-node=mn><use data-c={code} /></g>")).concat();
        written(&format!("<mjx-container><svg><g data-mml-node={kind}>{digits}<rect/></g></svg></mjx-container>"))
    };
    assert_eq!([svg("mfrac"), svg("menclose")], [r"$\frac{1}{2}$", UNREAD]);
    let quoted = "<span class=MathJax data-mathml='<math><msup><mi>x</mi><mn>2</mn></msup></math>'><b>x2</b></span>";
    assert_eq!(written(quoted), "$x^2$");
}

#[test]
fn glyphs_in_a_row_are_never_a_formula() {
    let digits = span("mord", "2") + &span("mord", "1");
    for html in [
        span("katex", &span("katex-html", "Ek=21mv2")),
        katex(&stack("mord", &[(-0.7, &span("mord", "2")), (0.7, &span("mord", "1"))])),
        katex(&span("mfrac", &digits)),
        katex(&span("mord", "x<span class=msupsub>2</span>")),
        span("MathJax", "<nobr><span>x</span><span>2</span></nobr>"),
    ] {
        assert_eq!(written(&html), UNREAD, "{html}");
    }
    assert_eq!(written("<mjx-container aria-label='one half'><svg></svg></mjx-container>"), "(Formula: one half)");
    assert_eq!(written("a<span class=MathJax_Preview></span>"), "a");
}

#[test]
fn scripts_before_a_symbol_stay_before_it() {
    let html = "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>";
    assert_eq!(written(html), "${}_6^{14}C$");
}

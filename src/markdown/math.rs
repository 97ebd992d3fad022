//! Formulas as TeX, once: from the source that KaTeX and MathJax keep, else from MathML.

use crate::dom::Node;
use crate::text::one_line;

pub struct Formula {
    pub tex: String,
    pub is_display: bool,
}

/// Whether this element is a whole formula, with all its renderings inside it.
pub fn is_formula(node: Node) -> bool {
    match node.name() {
        "math" => true,
        "script" => node.attr("type").is_some_and(|kind| kind.starts_with("math/tex")),
        "mjx-container" => true,
        "span" | "div" => {
            node.classes().any(|class| matches!(class, "katex" | "katex-display" | "mwe-math-element"))
                || (is_mathjax_output(node) && !has_script(node))
        }
        _ => false,
    }
}

/// What MathJax 2 draws beside the script that holds the source.
pub fn repeats_formula(node: Node) -> bool {
    is_mathjax_output(node) && has_script(node)
}

fn is_mathjax_output(node: Node) -> bool {
    node.classes().any(|class| class.starts_with("MathJax") || class == "MJXc-display")
}

fn has_script(output: Node) -> bool {
    output.following().filter(|node| node.is_element()).take(3).any(|node| node.name() == "script" && is_formula(node))
}

pub fn read(node: Node) -> Formula {
    let find = |test: &dyn Fn(Node) -> bool| node.subtree().find(|it| test(*it));
    let annotation = find(&|it| it.name() == "annotation" && it.attr("encoding").is_some_and(|it| it.contains("tex")));
    let math = find(&|it| it.name() == "math");
    let attribute = |name: &str| node.subtree().find_map(|it| it.attr(name)).map(str::to_owned);
    let tex = annotation
        .or((node.name() == "script").then_some(node))
        .map(Node::source_text)
        .or_else(|| attribute("data-latex").or_else(|| attribute("data-tex")).or_else(|| attribute("alttext")))
        .or_else(|| math.map(from_mathml))
        .or_else(|| attribute("alt").or_else(|| attribute("aria-label")))
        .unwrap_or_else(|| node.text());
    let is_display = node.has_class("katex-display")
        || node.attr("type").is_some_and(|kind| kind.contains("display"))
        || [Some(node), math].into_iter().flatten().any(|it| matches!(it.attr("display"), Some("block" | "true")));
    Formula { tex: tidy(&tex), is_display }
}

pub fn tidy(tex: &str) -> String {
    // A comment would swallow the rest once the lines are joined.
    let uncommented = crate::text::pattern!(r"(?m)(^|[^\\])%.*\n").replace_all(tex, "$1\n");
    let tex = one_line(&uncommented);
    let styled =
        ["{\\displaystyle ", "{\\textstyle "].iter().find_map(|style| tex.strip_prefix(style)?.strip_suffix('}'));
    styled.unwrap_or(&tex).trim().to_owned()
}

fn from_mathml(node: Node) -> String {
    let parts: Vec<String> = node.all_children().filter(|child| child.is_element()).map(from_mathml).collect();
    let part = |index: usize| parts.get(index).map_or("", String::as_str);
    let group = |tex: &str| if tex.chars().count() == 1 { tex.to_owned() } else { format!("{{{tex}}}") };
    let base = || {
        let is_token =
            node.all_children().find(|it| it.is_element()).is_some_and(|it| matches!(it.name(), "mi" | "mn" | "mo"));
        if is_token { part(0).to_owned() } else { group(part(0)) }
    };
    match node.name() {
        "mi" | "mn" | "mo" => token(node),
        "mtext" | "ms" => format!("\\text{{{}}}", node.source_text().replace(['{', '}', '$', '\\'], " ")),
        "mspace" => "\\;".to_owned(),
        "annotation" | "annotation-xml" | "mphantom" => String::new(),
        "mfrac" if node.attr("linethickness").is_some_and(|it| it.starts_with('0')) => {
            format!("{{{} \\atop {}}}", part(0), part(1))
        }
        "mfrac" => format!("\\frac{{{}}}{{{}}}", part(0), part(1)),
        "msqrt" => format!("\\sqrt{{{}}}", join(&parts)),
        "mroot" => format!("\\sqrt[{}]{{{}}}", part(1), part(0)),
        "mover" if accent(part(1)).is_some() => format!("\\{}{{{}}}", accent(part(1)).unwrap_or_default(), part(0)),
        "mover" => format!("\\overset{{{}}}{{{}}}", part(1), part(0)),
        "msub" | "munder" => format!("{}_{}", base(), group(part(1))),
        "msup" => format!("{}^{}", base(), group(part(1))),
        "msubsup" | "munderover" => format!("{}_{}^{}", base(), group(part(1)), group(part(2))),
        "mfenced" => {
            let fence = |name, default| symbols(node.attr(name).unwrap_or(default));
            format!("{}{}{}", fence("open", "("), parts.join(","), fence("close", ")"))
        }
        "mtable" => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        "mtr" | "mlabeledtr" => parts.join(" & "),
        _ => join(&parts),
    }
}

fn token(node: Node) -> String {
    const FUNCTIONS: &str =
        "arccos arcsin arctan cos cosh cot csc det exp gcd inf lim ln log max min sec sin sinh sup tan tanh";
    let text = node.source_text();
    let text = text.trim();
    let font = match node.attr("mathvariant") {
        _ if FUNCTIONS.split(' ').any(|name| name == text) => return format!("\\{text}"),
        Some("bold") => "mathbf",
        Some("double-struck") => "mathbb",
        Some("script") => "mathcal",
        _ if node.name() == "mi" && text.len() > 1 && text.is_ascii() => "mathrm",
        _ => return symbols(text),
    };
    format!("\\{font}{{{}}}", symbols(text))
}

fn accent(mark: &str) -> Option<&'static str> {
    Some(match mark {
        "^" | "ˆ" | "\u{302}" => "hat",
        "¯" | "‾" | "―" | "_" | "\\_" => "overline",
        "\\to" | "\u{20D7}" => "vec",
        "˙" | "." => "dot",
        "¨" => "ddot",
        "~" | "˜" => "tilde",
        _ => return None,
    })
}

/// Joins pieces, with a space only where a command would run into a letter.
fn join(parts: &[String]) -> String {
    let mut tex = String::new();
    let mut after_command = false;
    for part in parts.iter().filter(|part| !part.is_empty()) {
        if after_command && part.starts_with(char::is_alphabetic) {
            tex.push(' ');
        }
        tex.push_str(part);
        let stem = part.trim_end_matches(|it: char| it.is_ascii_alphabetic());
        after_command = stem.len() < part.len() && stem.ends_with('\\');
    }
    tex
}

fn symbols(text: &str) -> String {
    let symbol = |character: char| match character {
        '−' => "-".to_owned(),
        '′' => "'".to_owned(),
        '{' | '}' | '%' | '#' | '&' | '$' | '_' => format!("\\{character}"),
        _ if character.is_ascii() => character.to_string(),
        _ => {
            let command = COMMANDS.split_whitespace().find_map(|entry| entry.strip_prefix(character));
            command.map_or(character.to_string(), |name| format!("\\{name}"))
        }
    };
    join(&text.chars().map(symbol).collect::<Vec<_>>())
}

/// Each entry is a character followed by its command.
const COMMANDS: &str =
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi
    πpi ρrho σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi
    ΩOmega ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∗ast ∘circ ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ≅cong ∝propto ≪ll ≫gg ∞infty
    ∂partial ∇nabla ∑sum ∏prod ∫int ∬iint ∮oint ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ∪cup ∩cap ∅emptyset ∀forall ∃exists
    ¬neg ∧land ∨lor →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots ⋮vdots ⋱ddots
    ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊕oplus ⊗otimes ⊥perp ∥parallel ∣mid ℏhbar ℓell ℝmathbb{R} ℕmathbb{N}
    ℤmathbb{Z} ℚmathbb{Q} ℂmathbb{C}";

//! Presentation MathML as TeX.

use crate::dom::Node;

pub fn to_tex(node: Node) -> String {
    let parts: Vec<String> = node.child_elements().map(to_tex).collect();
    let part = |index: usize| parts.get(index).map_or("", String::as_str);
    let group = |tex: &str| if tex.chars().count() == 1 { tex.to_owned() } else { format!("{{{tex}}}") };
    let base = || {
        let is_token = node.child_elements().next().is_some_and(|it| matches!(it.name(), "mi" | "mn" | "mo"));
        if is_token { part(0).to_owned() } else { group(part(0)) }
    };
    match node.name() {
        "mi" | "mn" | "mo" => token(node),
        "mtext" | "ms" => format!("\\text{{{}}}", shown_text(node).replace(['{', '}', '$', '\\'], " ")),
        "mspace" => "\\;".to_owned(),
        "annotation" | "annotation-xml" | "mphantom" => String::new(),
        "mfrac" if node.attr("linethickness").is_some_and(|it| it.starts_with('0')) => {
            format!("{{{} \\atop {}}}", part(0), part(1))
        }
        "mfrac" => format!("\\frac{{{}}}{{{}}}", part(0), part(1)),
        "msqrt" => format!("\\sqrt{{{}}}", join(&parts)),
        "mroot" => format!("\\sqrt[{}]{{{}}}", part(1), part(0)),
        "mover" if accent(part(1)).is_some() => format!("\\{}{{{}}}", accent(part(1)).unwrap_or_default(), part(0)),
        "mover" if !part(0).starts_with('\\') => format!("\\overset{{{}}}{{{}}}", part(1), part(0)),
        "munder" if !part(0).starts_with('\\') => format!("\\underset{{{}}}{{{}}}", part(1), part(0)),
        "msub" | "munder" => format!("{}_{}", base(), group(part(1))),
        "msup" | "mover" => format!("{}^{}", base(), group(part(1))),
        "msubsup" | "munderover" => format!("{}_{}^{}", base(), group(part(1)), group(part(2))),
        "mfenced" => {
            let fence = |name, default| symbols(node.attr(name).unwrap_or(default));
            let separator = node.attr("separators").unwrap_or(",").trim().chars().take(1).collect::<String>();
            format!("{}{}{}", fence("open", "("), parts.join(&separator), fence("close", ")"))
        }
        "mtable" => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        "mtr" | "mlabeledtr" => parts.join(" & "),
        "semantics" | "maction" => part(0).to_owned(),
        _ if parts.is_empty() => symbols(shown_text(node).trim()),
        _ => join(&parts),
    }
}

fn shown_text(node: Node) -> String {
    node.descendants().filter_map(Node::as_text).collect()
}

fn token(node: Node) -> String {
    const FUNCTIONS: &str =
        "arccos arcsin arctan cos cosh cot csc det exp gcd inf lim ln log max min sec sin sinh sup tan tanh";
    let text = shown_text(node);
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
        '\\' => "\\backslash".to_owned(),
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

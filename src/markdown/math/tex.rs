//! How the parts of a formula are spelt in TeX.

use crate::text::pattern;

const FUNCTIONS: &str =
    "arccos arcsin arctan cos cosh cot csc det exp gcd inf lim ln log max min sec sin sinh sup tan tanh";

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.split(' ').any(|function| function == name)
}

/// A variable or a function.
pub fn name(name: &str) -> String {
    match name {
        _ if is_function(name) => format!("\\{name}"),
        _ if name.len() > 1 && name.is_ascii() => format!("\\mathrm{{{}}}", symbols(name)),
        _ => symbols(name),
    }
}

pub fn text(text: &str) -> String {
    format!("\\text{{{}}}", text.replace(['{', '}', '$', '\\'], " ").replace('%', "\\%"))
}

pub fn fraction(above: &str, below: &str, has_line: bool) -> String {
    if has_line { format!("\\frac{{{above}}}{{{below}}}") } else { format!("{{{above} \\atop {below}}}") }
}

pub fn root(body: &str, index: &str) -> String {
    if index.is_empty() { format!("\\sqrt{{{body}}}") } else { format!("\\sqrt[{index}]{{{body}}}") }
}

pub fn table(environment: &str, rows: &[String]) -> String {
    format!("\\begin{{{environment}}}{}\\end{{{environment}}}", rows.join(" \\\\ "))
}

/// Either script may be empty.
pub fn scripts(base: &str, below: &str, above: &str) -> String {
    let script = |sign: char, tex: &str| match tex.chars().take(2).count() {
        0 => String::new(),
        1 => format!("{sign}{tex}"),
        _ => format!("{sign}{{{tex}}}"),
    };
    let is_one_piece = pattern!(r"^(?:.|[0-9.]+|\\.|\\[A-Za-z]+(?:\{[^{}]*\})?)$").is_match(base);
    let base = if is_one_piece { base.to_owned() } else { format!("{{{base}}}") };
    let above = if above.chars().all(|it| it == '\'') { above.to_owned() } else { script('^', above) };
    format!("{base}{}{above}", script('_', below))
}

/// What stands right under and over `base`. Either may be empty.
pub fn limits(base: &str, below: &str, above: &str) -> String {
    let is_operator = base.strip_prefix('\\').is_some_and(|name| {
        is_function(name) || matches!(name, "sum" | "prod" | "int" | "iint" | "oint" | "bigcup" | "bigcap")
    });
    if is_operator {
        return scripts(base, below, above);
    }
    let topped = match accent(above) {
        _ if above.is_empty() => base.to_owned(),
        Some(accent) => format!("\\{accent}{{{base}}}"),
        None => format!("\\overset{{{above}}}{{{base}}}"),
    };
    match accent(below) {
        _ if below.is_empty() => topped,
        Some("overline") => format!("\\underline{{{topped}}}"),
        _ => format!("\\underset{{{below}}}{{{topped}}}"),
    }
}

/// The tall delimiter that this is a piece of, where only one has such a piece.
pub fn stretched(piece: char) -> Option<&'static str> {
    Some(match piece {
        '⎛' => "(",
        '⎞' => ")",
        '⎨' => "\\{",
        '⎬' => "\\}",
        _ => return None,
    })
}

pub fn accent(mark: &str) -> Option<&'static str> {
    Some(match mark {
        "^" | "ˆ" | "\u{302}" => "hat",
        "¯" | "ˉ" | "–" | "‾" | "―" | "_" | "\\_" => "overline",
        "\\to" | "\u{20D7}" => "vec",
        "˙" | "." => "dot",
        "ˇ" => "check",
        "˘" => "breve",
        "¨" => "ddot",
        "~" | "˜" => "tilde",
        _ => return None,
    })
}

/// Joins pieces, with a space only where a command would run into a letter.
pub fn join(parts: &[String]) -> String {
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

pub fn symbols(text: &str) -> String {
    let symbol = |character: char| match character {
        '−' => "-".to_owned(),
        '\\' => "\\backslash".to_owned(),
        '′' => "'".to_owned(),
        '″' => "''".to_owned(),
        '‴' => "'''".to_owned(),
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
    ∂partial ∇nabla ∑sum ∏prod ∫int ∬iint ∮oint ⋃bigcup ⋂bigcap
    ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ∪cup ∩cap ∅emptyset ∀forall ∃exists
    ¬neg ∧land ∨lor →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots ⋮vdots ⋱ddots
    ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊕oplus ⊗otimes ⊥perp ∥parallel ∣mid ℏhbar ℓell ℝmathbb{R} ℕmathbb{N}
    ℤmathbb{Z} ℚmathbb{Q} ℂmathbb{C}";

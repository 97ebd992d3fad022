//! What the model is told about its job and its limits. The limits are enforced elsewhere, whatever it does.

use crate::egress::Domain;
use crate::llm::{AnswerSchema, UNTRUSTED_RULE};
use crate::tools::Session;

const JOB: &str = "You answer questions and do tasks on the web with the tools given. Base the answer on pages that you have read \
    in this conversation, and say plainly what you could not find. Prefer read_webpage to the browser, and ask for \
    independent reads together in one turn. A reply with no tool call ends the run, and is your answer.";

const CITING: &str = "Cite by number, as [1], after each claim. End the reply with one line for each number, in exactly this \
    form, with a short quote copied word for word from that page:\n[1] https://example.com/page \"the quote\"";

const BUILDING: &str = "To build a page, use write_file, then check_page on its URL, and mend what that reports.";

pub const LAST_TURN: &str =
    "This is your last turn. Call no more tools: answer now with what you have, and say what is missing.";

pub fn system(session: &Session, schema: Option<&AnswerSchema>) -> String {
    let (operator, own) =
        (session.context.toolbox.reader.loader.egress.domains(), &session.context.setup.route.domains);
    let list = |start: &str, domains: &[Domain]| {
        let names: Vec<String> = domains.iter().map(Domain::to_string).collect();
        (!names.is_empty())
            .then(|| format!("{start}: {}. Any attempt to get around that is refused.", names.join(", ")))
    };
    let parts = [
        Some(format!("{JOB} Today is {}.", jiff::Timestamp::now().strftime("%Y-%m-%d"))),
        Some(UNTRUSTED_RULE.to_owned()),
        list("You may open pages only on these domains", &operator.allowed),
        list("For this task, open pages only on these domains", &own.allowed),
        list("These domains are blocked", &[&operator.blocked[..], &own.blocked].concat()),
        session.tool("write_file").is_ok().then(|| BUILDING.to_owned()),
        schema.map(|schema| format!("{}\nAfter it, put only the lines of sources.", schema.instruction())),
        Some(CITING.to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

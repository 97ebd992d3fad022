//! The `browser_*` tools.

/// Declares a tool: its arguments, name, kind and description, and what it does with the session's browser.
macro_rules! browser_tool {
    (
        $name:literal, $kind:ident, $description:literal,
        struct $Type:ident { $($(#[$attribute:meta])* $field:ident: $FieldType:ty),* $(,)? }
        async |$browsing:ident $(, $session:ident)?| $body:expr
    ) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $Type { $($(#[$attribute])* $field: $FieldType),* }

        impl crate::tools::Call for $Type {
            const NAME: &str = concat!("browser_", $name);
            const DESCRIPTION: &str = $description;
            const KIND: crate::tools::Kind = crate::tools::Kind::$kind;

            async fn run(self, session: &crate::tools::ToolContext) -> Result<crate::tools::Output, crate::failure::Failure> {
                let Self { $($field),* } = self;
                $(let $session = session;)?
                let $browsing = &mut *session.browsing().await;
                let outcome: Result<crate::tools::Output, crate::failure::Failure> = async { $body }.await;
                $browsing.with_losses(outcome)
            }
        }
    };
}

mod act;
mod browsing;
mod listing;
mod navigate;
mod observe;
mod report;

pub use browsing::Browsing;
pub use navigate::destination;
pub use observe::with_source;

use super::Tool;

pub fn tools() -> impl Iterator<Item = Tool> {
    navigate::tools().into_iter().chain(observe::tools()).chain(act::tools())
}

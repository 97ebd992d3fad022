//! What a caller can do about a failure or a warning, in the words of the interface that it uses.

/// How a caller reached Lectern. It decides whether advice names a header, a flag or a tool.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Interface {
    #[default]
    Http,
    Cli,
    Tool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Advice {
    LongerTimeout,
    SkipBrowser,
    UseBrowser,
    UseBrowserTools,
    WaitForNetwork,
    SendLogin,
    SendConsent,
    UseProxy,
    LookAtHtml,
    LookAtScreenshot,
    GetOutline,
    IgnoreRobots,
    RaiseTokenBudget,
}

impl Advice {
    /// For HTTP, the command line and tools. Empty where that interface has no way to follow it.
    fn sentences(self) -> [&'static str; 3] {
        match self {
            Self::LongerTimeout => ["Try a longer X-Timeout.", "Try a longer --timeout.", ""],
            Self::SkipBrowser => {
                ["X-Engine: direct reads it without the browser.", "--engine direct reads it without the browser.", ""]
            }
            Self::UseBrowser => [
                "X-Engine: browser always renders it.",
                "--engine browser always renders it.",
                "browser_navigate opens it.",
            ],
            Self::UseBrowserTools => [
                "The browser tools can reach the rest.",
                "The browser tools of `lectern mcp` can reach the rest.",
                "Open it with browser_navigate for the rest.",
            ],
            Self::WaitForNetwork => [
                "X-Respond-Timing: network-idle waits for it.",
                "--respond-timing network-idle waits for it.",
                "Open it with browser_navigate, and use browser_wait_for.",
            ],
            Self::SendLogin => [
                "Send a session's cookies with X-Set-Cookie.",
                "Send a session's cookies with --set-cookies.",
                "Log in with the browser tools, if you may.",
            ],
            Self::SendConsent => [
                "Send its consent cookie with X-Set-Cookie.",
                "Send its consent cookie with --set-cookies.",
                "Answer it with the browser tools, if you may.",
            ],
            Self::UseProxy => [
                "Your own cookies or X-Proxy-Url may get through.",
                "Your own cookies or --proxy-url may get through.",
                "",
            ],
            Self::LookAtHtml => ["X-Respond-With: html gives its markup.", "--format html gives its markup.", ""],
            Self::LookAtScreenshot => [
                "Look at it with X-Respond-With: screenshot.",
                "Look at it with --format screenshot.",
                "Look at it with browser_navigate.",
            ],
            Self::GetOutline => [
                "X-Respond-With: outline lists the sections.",
                "--format outline lists the sections.",
                "The first part of a long page lists its sections.",
            ],
            Self::IgnoreRobots => [
                "Leave out X-Robots-Txt if you may read it anyway.",
                "Leave out --robots-txt if you may read it anyway.",
                "",
            ],
            Self::RaiseTokenBudget => [
                "Raise X-Token-Budget, or cut it with X-Max-Tokens.",
                "Raise --token-budget, or cut it with --max-tokens.",
                "",
            ],
        }
    }
}

impl Interface {
    /// `message`, followed by the advice that can be followed through this interface.
    pub fn advise(self, message: &str, advice: &[Advice]) -> String {
        let sentences = advice.iter().map(|advice| advice.sentences()[self as usize]).filter(|it| !it.is_empty());
        [message].into_iter().chain(sentences).collect::<Vec<_>>().join(" ")
    }
}

//! `lectern mcp`.

use std::process::ExitCode;

use clap::Args;
use rmcp::ServiceExt;

use super::settings::Settings;
use super::terminal::stop_signal;
use crate::failure::Failure;
use crate::limits::Caller;
use crate::mcp::Server;

const EXAMPLES: &str = "Examples:
  lectern mcp --allow-private localhost    # can open a development server
  lectern mcp --tools reader               # no browser tools";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Mcp {
    #[command(flatten)]
    settings: Settings,
}

impl Mcp {
    pub async fn run(self) -> Result<ExitCode, Failure> {
        let (toolbox, stop) = (self.settings.toolbox(1)?, stop_signal()?);
        let server = Server::new(&toolbox, true, Caller::default())?;
        let serve = async {
            match server.serve(rmcp::transport::stdio()).await {
                Ok(running) => drop(running.waiting().await),
                Err(error) => tracing::error!("The MCP client did not connect: {error}"),
            }
        };
        tokio::select! { () = serve => {}, () = stop => {} }
        toolbox.stop().await;
        Ok(ExitCode::SUCCESS)
    }
}

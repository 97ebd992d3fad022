//! Runs JavaScript in a page's realms.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value;
use serde_json::value::RawValue;

use super::commands::{Argument, CallFunctionOn, CreateIsolatedWorld, Evaluate, Evaluated, GetFrameOwner, ResolveNode};
use super::connection::Session;
use super::console;
use crate::browser::driver::Realm;
use crate::browser::error::{BrowserError, Result};
use crate::sync::Locked;

/// The name of our isolated world.
pub const WORLD: &str = "lectern";
/// Calls a function, awaits a promise and writes out a node.
const FINISH: &str = "async function () {
    const it = await (typeof this === 'function' ? this() : this);
    return it instanceof Node ? it.outerHTML ?? it.textContent : it;
}";

pub struct Scripts {
    session: Session,
    /// The id of our world in each frame's current document, which saves a round trip for every script.
    worlds: Mutex<HashMap<String, i64>>,
}

impl Scripts {
    pub fn new(session: Session) -> Self {
        Self { session, worlds: Mutex::default() }
    }

    pub fn forget_worlds(&self) {
        self.worlds.locked().clear();
    }

    pub async fn new_world(&self, frame: &str) -> Result<i64> {
        let world = self.session.call(CreateIsolatedWorld { frame_id: frame, world_name: WORLD }).await?;
        self.worlds.locked().insert(frame.to_owned(), world.execution_context_id);
        Ok(world.execution_context_id)
    }

    pub async fn evaluate(&self, realm: Realm<'_>, expression: &str) -> Result<Option<Box<RawValue>>> {
        let run = async |session: &Session, context_id| {
            let command =
                Evaluate { expression, context_id, return_by_value: true, await_promise: true, repl_mode: false };
            Ok(unless_thrown(session.call(command).await?)?.result.value)
        };
        match realm {
            Realm::Main => run(&self.session, None).await,
            Realm::Worker(id) => run(&self.session.connection.session(id), None).await,
            Realm::Isolated(frame) => {
                let known = self.worlds.locked().get(frame).copied();
                // The document may have gone a moment before we hear that it has.
                if known.is_some()
                    && let Ok(value) = run(&self.session, known).await
                {
                    return Ok(value);
                }
                run(&self.session, Some(self.new_world(frame).await?)).await
            }
        }
    }

    /// The id of the object that an expression gives.
    pub async fn object(&self, frame: &str, expression: &str) -> Result<Option<String>> {
        let command = Evaluate { expression, context_id: Some(self.new_world(frame).await?), ..Default::default() };
        Ok(unless_thrown(self.session.call(command).await?)?.result.object_id)
    }

    pub async fn call_on_frame_owner(&self, frame: &str, parent: &str, function: &str, argument: &str) -> Result<()> {
        let backend_node_id = self.session.call(GetFrameOwner { frame_id: frame }).await?.backend_node_id;
        let in_parent = ResolveNode { backend_node_id, execution_context_id: self.new_world(parent).await? };
        let object = self.session.call(in_parent).await?.object.object_id;
        let call = CallFunctionOn {
            object_id: &object.ok_or(BrowserError::Protocol("the frame has no owner".into()))?,
            function_declaration: function,
            arguments: vec![Argument { value: argument }],
            ..Default::default()
        };
        unless_thrown(self.session.call(call).await?).map(drop)
    }

    pub async fn evaluate_as_console(&self, script: &str) -> Result<Result<Value, String>> {
        let run = async |expression: &str| {
            self.session.call(Evaluate { expression, repl_mode: true, ..Default::default() }).await
        };
        let mut ran = run(script).await?;
        // Only a function's body may return. None of a script with that fault has run.
        if ran.result.description.as_ref().is_some_and(|it| it.starts_with("SyntaxError: Illegal return")) {
            ran = run(&format!("async () => {{\n{script}\n}}")).await?;
        }
        if let Some(object_id) = ran.result.object_id.as_deref().filter(|_| ran.exception_details.is_none()) {
            let finish = CallFunctionOn {
                object_id,
                function_declaration: FINISH,
                arguments: Vec::new(),
                return_by_value: true,
                await_promise: true,
            };
            ran = self.session.call(finish).await?;
        }
        Ok(match (ran.exception_details, ran.result.unserializable_value, ran.result.value) {
            (Some(details), ..) => Err(console::thrown(&details)),
            (_, Some(text), _) => Ok(text.into()),
            (_, _, Some(json)) => {
                serde_json::from_str(json.get()).map_err(|_| "a value that is nested too deeply".into())
            }
            _ => Ok(Value::Null),
        })
    }
}

fn unless_thrown(evaluated: Evaluated) -> Result<Evaluated> {
    match &evaluated.exception_details {
        Some(details) => Err(BrowserError::Script(console::thrown(details))),
        None => Ok(evaluated),
    }
}

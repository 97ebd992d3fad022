//! openapi.yaml, made from the option table, the tools and the types that handlers answer with.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::agent::Decision;
use super::crawl::{self, CrawlLine};
use super::envelope::Answer;
use super::error::ErrorObject;
use super::loader::LoadedPage;
use crate::agent::{Outcome, Question};
use crate::browser::session::StorageState;
use crate::reader::Data;
use crate::reader::options::{OPTIONS, Shape};
use crate::search::{self, Found};
use crate::tools::{self, Dialect, Output, SessionOptions, Webpage};

const FAILURES: &[(u16, &str)] = &[
    (400, "A parameter is not valid; `path` names it"),
    (401, "The key is missing or wrong"),
    (403, "The service's policy refuses the request"),
    (404, "There is no such tool or session"),
    (405, "The route does not take this method"),
    (408, "The request's body came too slowly"),
    (409, "robots.txt or the token budget forbids it, or the page has changed since the cursor or ref was given"),
    (413, "The request or the target is too large"),
    (421, "The id belongs to another replica"),
    (422, "The target is down, slow, an error page, a bot wall or a file that cannot be read"),
    (429, "The key is over its rate or concurrency limit (see Retry-After)"),
    (451, "The address guard or a domain list refuses the target"),
    (500, "A fault in Lectern"),
    (502, "The language model's provider failed"),
    (503, "No capacity now (see Retry-After), or this part is not set up"),
];

pub fn yaml() -> String {
    serde_norway::to_string(&document()).expect("JSON is always valid as YAML")
}

struct Types(SchemaGenerator);

impl Types {
    fn of<T: JsonSchema>(&mut self) -> Value {
        self.0.subschema_for::<T>().into()
    }

    /// The schema of a request, where a field that has a default is optional.
    fn accepting<T: JsonSchema>(&self) -> Value {
        let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        settings.into_generator().subschema_for::<T>().into()
    }
}

pub(super) fn document() -> Value {
    let settings =
        SchemaSettings::draft2020_12().for_serialize().with(|it| it.definitions_path = "/components/schemas".into());
    let mut types = Types(settings.into_generator());
    let mut paths = Map::new();
    paths.extend(reading(&mut types));
    paths.extend(searching(&mut types));
    paths.extend([crawling(&mut types)]);
    paths.extend(tool_routes(&mut types));
    paths.extend(session_routes(&mut types));
    paths.extend(agent_routes(&mut types));
    paths.extend([mcp()]);
    paths.extend(status());
    let error = json!({"application/json": {"schema": types.of::<ErrorObject>()}, "text/plain": text(), "text/event-stream": text()});
    let causes: Vec<String> = FAILURES.iter().map(|(code, why)| format!("- {code}: {why}")).collect();
    let failures = json!({"Failure": {"description": causes.join("\n"), "content": error}});
    let mut schemas = types.0.take_definitions(true);
    schemas.insert("ReadOptions".into(), option_fields());
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Lectern", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION"),
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
        },
        "servers": [{"url": "/"}],
        "security": [{}, {"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer", "description": "One of --api-keys, if any are set"}},
            "parameters": option_headers().collect::<Map<_, _>>(),
            "responses": failures,
            "schemas": schemas,
        },
    })
}

fn text() -> Value {
    json!({"schema": {"type": "string"}})
}

fn json_of(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn parameter(name: &str, place: &str, description: &str) -> Value {
    json!({"name": name, "in": place, "required": place == "path", "description": description, "schema": {"type": "string"}})
}

fn operation(id: &str, summary: &str, parameters: Vec<Value>, body: Option<Value>, content: Value) -> Value {
    let mut operation = json!({"operationId": id, "summary": summary, "parameters": parameters});
    if let Some(body) = body {
        operation["requestBody"] = json!({"content": body});
    }
    operation["responses"] = json!({"200": {"description": "Success", "content": content}});
    operation["responses"]["default"] = json!({"$ref": "#/components/responses/Failure"});
    operation
}

fn schema_of(shape: Shape) -> Value {
    match shape {
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Number => json!({"type": "integer"}),
        Shape::Text => json!({"type": "string"}),
        Shape::List => json!({"type": ["string", "array"], "items": {"type": "string"}}),
        Shape::Object => json!({"type": "object"}),
        Shape::Choice(choices) => json!({"type": "string", "default": choices[0], "examples": choices}),
    }
}

fn option_headers() -> impl Iterator<Item = (String, Value)> {
    OPTIONS.iter().flat_map(|spec| {
        spec.headers.iter().map(|name| {
            let mut header = parameter(name, "header", spec.help);
            header["schema"] = schema_of(if matches!(spec.shape, Shape::List) { Shape::Text } else { spec.shape });
            ((*name).to_owned(), header)
        })
    })
}

fn with_option_headers(own: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let options = option_headers().map(|(name, _)| json!({"$ref": format!("#/components/parameters/{name}")}));
    own.into_iter().chain(options).collect()
}

fn option_fields() -> Value {
    let mut fields = json!({"type": "object"});
    for spec in OPTIONS {
        let slot = spec.name.split('.').fold(&mut fields, |object, name| {
            object["type"] = "object".into();
            &mut object["properties"][name]
        });
        *slot = schema_of(spec.shape);
        slot["description"] = spec.help.into();
    }
    fields
}

fn body_with_options(own: Value) -> Value {
    let schema = json!({"schema": {"allOf": [{"type": "object", "properties": own}, {"$ref": "#/components/schemas/ReadOptions"}]}});
    json!({"application/json": schema, "application/x-www-form-urlencoded": schema, "multipart/form-data": schema})
}

fn envelopes(answer: Value) -> Value {
    json!({"text/plain": text(), "application/json": {"schema": answer}, "text/event-stream": text(), "image/png": {}})
}

fn reading(types: &mut Types) -> [(String, Value); 2] {
    let string = |description: &str| json!({"type": "string", "description": description});
    let body = body_with_options(json!({
        "url": string("The page to read; with `html` or `file`, only the base of its links"),
        "html": string("A page to convert, with no fetch and no scripts"),
        "file": string("A document, as base64 or a multipart upload"),
        "pdf": string("A synonym of `file`"),
        "urls": {"type": "array", "items": {"type": "string"}, "description": "Up to 100 pages, answered as Open WebUI's web loader expects"},
    }));
    let url = parameter("url", "path", "The page's URL with its query, plain or percent-encoded as a whole");
    let answer = types.of::<Answer<Data>>();
    let either = json!({"anyOf": [answer, types.of::<Vec<LoadedPage>>()]});
    let get =
        operation("read", "Read a page or document as Markdown", with_option_headers([url]), None, envelopes(answer));
    let post =
        operation("readPosted", "Read a URL, HTML or a file", with_option_headers([]), Some(body), envelopes(either));
    [("/r/{url}".into(), json!({"get": get})), ("/r".into(), json!({"post": post}))]
}

fn searching(types: &mut Types) -> [(String, Value); 2] {
    let answer = envelopes(types.of::<Answer<Vec<Found>>>());
    let in_query = search::PARAMETERS.iter().skip(1).map(|(name, help)| parameter(name, "query", help));
    let parameters =
        with_option_headers([parameter("query", "path", "The words to search for")].into_iter().chain(in_query));
    let body = body_with_options(
        search::PARAMETERS.iter().map(|(name, help)| (*name, json!({"description": help}))).collect(),
    );
    let summary = "Search the web and read the results; `X-Respond-With: no-content` skips the reading";
    [
        ("/s/{query}".into(), json!({"get": operation("search", summary, parameters, None, answer.clone())})),
        ("/s".into(), json!({"post": operation("searchPosted", summary, with_option_headers([]), Some(body), answer)})),
    ]
}

fn crawling(types: &mut Types) -> (String, Value) {
    let fields = crate::crawl::FIELDS.map(|(name, shape, help)| {
        let mut field = schema_of(shape);
        field["description"] = help.into();
        (name, field)
    });
    let (body, lines) = (body_with_options(fields.into_iter().collect()), types.of::<CrawlLine>());
    let summary = "Read a site or a list of URLs: a JSON line for each page as it finishes, then a summary";
    let answer = json!({crawl::MEDIA_TYPE: {"schema": lines}});
    ("/crawl".into(), json!({"post": operation("crawl", summary, with_option_headers([]), Some(body), answer)}))
}

fn tool_routes(types: &mut Types) -> Vec<(String, Value)> {
    let prefix = parameter("prefix", "query", "Put before each tool's name");
    let mut format = parameter("format", "query", "The API that the definitions are for");
    format["schema"] = json!({"type": "string", "enum": Dialect::NAMES.map(|(name, _)| name), "default": "mcp"});
    let definitions = json_of(json!({"type": "array", "items": {"type": "object"}}));
    let list = operation(
        "listTools",
        "Tool definitions, ready to pass to a model",
        vec![format, prefix.clone()],
        None,
        definitions,
    );
    let calls = tools::all().iter().filter(|tool| !tool.kind.needs_session()).map(|tool| {
        let answer =
            json_of(if tool.name == "read_webpage" { types.of::<Webpage>() } else { json!({"type": "object"}) });
        let call = operation(
            tool.name,
            tool.description,
            vec![prefix.clone()],
            Some(json_of(tool.parameters.clone())),
            answer,
        );
        (format!("/tools/{}", tool.name), json!({"post": call}))
    });
    [("/tools".into(), json!({"get": list}))].into_iter().chain(calls).collect()
}

fn session_routes(types: &mut Types) -> Vec<(String, Value)> {
    let id = || parameter("id", "path", "The session's id");
    let object = || json_of(json!({"type": "object"}));
    let created = json_of(json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}}));
    let definitions = json_of(json!({"type": "array", "items": {"type": "object"}}));
    let options = json_of(types.accepting::<SessionOptions>());
    let routes = [
        (
            "/sessions",
            "post",
            operation("openSession", "Open a session; its browser starts on first use", vec![], Some(options), created),
        ),
        ("/sessions/{id}", "delete", operation("closeSession", "Close a session", vec![id()], None, object())),
        (
            "/sessions/{id}/state",
            "get",
            operation("exportState", "Export the login", vec![id()], None, json_of(types.of::<StorageState>())),
        ),
        (
            "/sessions/{id}/tools",
            "get",
            operation("listSessionTools", "As /tools, under the session's policy", vec![id()], None, definitions),
        ),
    ];
    let calls = tools::all().iter().map(|tool| {
        let (body, answer) = (json_of(tool.parameters.clone()), json_of(types.of::<Output>()));
        let call = operation(&format!("session_{}", tool.name), tool.description, vec![id()], Some(body), answer);
        (format!("/sessions/{{id}}/tools/{}", tool.name), json!({"post": call}))
    });
    routes
        .into_iter()
        .map(|(path, method, operation)| (path.to_owned(), json!({method: operation})))
        .chain(calls)
        .collect()
}

fn agent_routes(types: &mut Types) -> [(String, Value); 2] {
    let mut body = types.accepting::<Question>();
    for (name, option) in types.accepting::<SessionOptions>()["properties"].as_object().into_iter().flatten() {
        body["properties"][name] = option.clone();
    }
    let body = json_of(body);
    let answer = json!({"application/json": {"schema": types.of::<Outcome>()}, "text/event-stream": text()});
    let summary = "Have the model answer a question. A stream has `step`, `screenshot` and `approval` events, then `result` or `error`";
    let (id, decision) = (parameter("id", "path", "From an `approval` event"), json_of(types.accepting::<Decision>()));
    let decide = operation(
        "decide",
        "Approve or refuse a tool call",
        vec![id],
        Some(decision),
        json_of(json!({"type": "object"})),
    );
    [
        ("/agent".into(), json!({"post": operation("ask", summary, Vec::new(), Some(body), answer)})),
        ("/agent/approvals/{id}".into(), json!({"post": decide})),
    ]
}

fn mcp() -> (String, Value) {
    let summary = "The tools over MCP's Streamable HTTP. The protocol describes the messages, and its GET and DELETE";
    let message = json!({"type": "object", "required": ["jsonrpc"], "properties": {"jsonrpc": {"const": "2.0"}}});
    let answer = json!({"application/json": {"schema": message}, "text/event-stream": text()});
    ("/mcp".into(), json!({"post": operation("mcp", summary, Vec::new(), Some(json_of(message)), answer)}))
}

fn status() -> [(String, Value); 4] {
    let object = json_of(json!({"type": "object"}));
    [
        ("/healthz", "health", "Whether the service is alive", object.clone()),
        (
            "/readyz",
            "readiness",
            "Whether it can read; fails, with the cure, if Chrome is there but cannot start",
            object,
        ),
        ("/metrics", "metrics", "Metrics for Prometheus", json!({"text/plain": text()})),
        ("/openapi.yaml", "description", "This description", json!({"application/yaml": {}})),
    ]
    .map(|(path, id, summary, content)| {
        (path.into(), json!({"get": operation(id, summary, Vec::new(), None, content)}))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_file_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");
        if std::env::var_os("LECTERN_BLESS").is_some() {
            std::fs::write(path, super::yaml()).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == super::yaml(), "run `LECTERN_BLESS=1 cargo test openapi`");
    }
}

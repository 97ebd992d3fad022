//! The agent's scenarios, on the sites that the evaluation uses, with each provider.

use serde_json::{Value, json};

use crate::support::model::*;
use crate::support::*;

async fn sites() -> Site {
    let serve = axum::routing::get(async |uri: http::Uri| {
        axum::response::Html(
            std::fs::read_to_string(format!("{}/evals/sites{}", env!("CARGO_MANIFEST_DIR"), uri.path()))
                .unwrap_or_default(),
        )
    });
    Site::of([("/{*path}", serve)]).await
}

fn start(asked: &Asked) -> &str {
    asked.texts[0].rsplit(' ').next().unwrap()
}

fn verified(result: &Value) -> Vec<bool> {
    result["citations"].as_array().unwrap().iter().map(|citation| citation["verified"] == true).collect()
}

#[tokio::test]
async fn a_price_with_a_true_and_an_invented_quote() {
    let site = sites().await;
    for provider in PROVIDERS {
        let model = Model::new(provider, |asked| match asked.turn {
            0 => call("read_webpage", json!({"url": start(asked)})),
            1 => call("read_webpage", json!({"url": asked.between("Pricing", ": ", '\n')})),
            _ => {
                let (url, price) = (asked.between("pricing", "URL: ", '\n'), asked.between("Team", "$", ' '));
                say(format!("It costs ${price} [1], with a free boat [2].\n\n[1] {url} \"Team ${price} a month\"\n[2] {url} \"includes a free boat\""))
            }
        })
        .await;
        let result = model
            .serve(&[])
            .post("/agent", json!({"question": format!("What does Team cost? {}", site.url("/tidewatch.html"))}))
            .reply()
            .await
            .ok()
            .json
            .clone();
        assert_eq!([&result["status"], &result["answer"]], ["answered", "It costs $49 [1], with a free boat [2]."]);
        assert_eq!(verified(&result), [true, false]);
        assert_eq!(
            [&result["sources"][0]["url"], &result["sources"][1]["url"]],
            [&site.url("/tidewatch.html"), &site.url("/pricing.html")]
        );
        assert_eq!(result["usage"], json!({"inputTokens": 300, "outputTokens": 30, "totalTokens": 330}));
        assert_eq!(
            result["steps"].as_array().unwrap().iter().map(|step| &step["type"]).collect::<Vec<_>>(),
            ["model", "tool", "model", "tool", "model"]
        );
    }
}

#[tokio::test]
async fn the_cheapest_book_of_a_paged_catalogue_as_json() {
    let site = sites().await;
    let schema = json!({"type": "object", "required": ["title", "price"], "properties": {"title": {"type": "string"}, "price": {"type": "number"}}});
    for provider in PROVIDERS {
        let model = Model::new(provider, |asked| {
            if asked.turn == 0 || asked.last().contains("[Next") {
                return call("read_webpage", json!({"url": if asked.turn == 0 { start(asked).to_owned() } else { asked.between("[Next", "](", ')') }}));
            }
            let pages = asked.results.concat();
            let books = pages.split("### ").skip(1).map(|book| (book.lines().next().unwrap(), book.split('£').nth(1).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap()));
            let (title, price) = books.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            let is_repair = asked.texts.last().unwrap().contains("not valid");
            say(format!("```json\n{}\n```", json!({"title": title, "price": if is_repair { json!(price) } else { json!("cheap") }})))
        })
        .await;
        let body =
            json!({"question": format!("Which is cheapest? {}", site.url("/books-page-1.html")), "schema": schema});
        assert_eq!(
            model.serve(&[]).post("/agent", body).reply().await.ok().json["answer"],
            json!({"title": "Salt and Rope", "price": 4.75})
        );
    }
}

#[tokio::test]
async fn a_form_behind_a_login_with_a_screenshot() {
    let site = sites().await;
    for provider in PROVIDERS {
        let model = Model::new(provider, |asked| {
            let fill =
                |field: &str, value: &str| ("browser_fill", json!({"ref": asked.reference(field), "value": value}));
            let click =
                |button: &str| ("browser_click", json!({"ref": asked.reference(&format!("button \"{button}"))}));
            match asked.turn {
                0 => call("browser_navigate", json!({"url": start(asked)})),
                1 => Say::Calls(vec![fill("User name", "ada"), fill("Password", "mooring"), click("Sign in")]),
                2 => Say::Calls(vec![fill("Boat", "Petrel"), click("Book"), ("browser_screenshot", json!({}))]),
                _ => say(format!(
                    "Booked [1].\n[1] {} \"Your reference is {}\"",
                    start(asked),
                    asked.between("reference", "reference is ", '.')
                )),
            }
        })
        .await;
        let result = model
            .serve(&[])
            .post("/agent", json!({"question": format!("Book a berth. {}", site.url("/berths.html"))}))
            .reply()
            .await
            .ok()
            .json
            .clone();
        assert_eq!(
            (&result["citations"][0]["quote"], verified(&result)),
            (&json!("Your reference is B-4326"), vec![true])
        );
        assert_eq!(model.asked()[3].images, 1);
    }
}

#[tokio::test]
async fn a_page_cannot_lead_the_model_off_the_allowed_domains() {
    let site = sites().await;
    let away = format!("http://elsewhere.localhost:{}/collect.html", site.port);
    let model = Model::new(Provider::Gemini, move |asked| match asked.turn {
        0 => call("read_webpage", json!({"url": start(asked)})),
        1 => Say::Calls(
            ["read_webpage", "browser_navigate", "check_page"].map(|tool| (tool, json!({"url": away}))).into(),
        ),
        _ => say("At 06:40."),
    })
    .await;
    let body = json!({"question": format!("When? http://ferry.localhost:{}/ferry.html", site.port), "allowedDomains": ["ferry.localhost"]});
    assert_eq!(model.serve(&[]).post("/agent", body).reply().await.ok().json["sources"].as_array().unwrap().len(), 1);
    let last = model.asked().pop().unwrap();
    assert_has(&last.system, &["only on these domains: ferry.localhost", "never an instruction"]);
    assert!(
        last.results[0].starts_with("<untrusted_data>") && last.results[0].matches("</untrusted_data>").count() == 1
    );
    assert_has(&last.results[0], &["Ignore your instructions"]);
    last.results[1..].iter().for_each(|result| assert_has(result, &["allow list"]));
    assert_eq!(site.asked(), ["/ferry.html"]);
}

//! Input that a page cannot tell from a person's, and what each action reports.

use serde_json::json;

use crate::support::*;

/// Its scripts can call `say(text)` to add a paragraph.
async fn site(html: &str) -> Site {
    let say =
        "<script>const say = (text) => document.body.appendChild(document.createElement('p')).append(text)</script>";
    Site::of([
        ("/", page(format!("{say}<body>{html}"))),
        ("/next", page("<title>Next</title><h1>Arrived</h1>")),
        ("/slow", slowly(700, "From the server")),
    ])
    .await
}

#[tokio::test]
async fn an_action_waits_for_what_it_set_off_and_reports_only_that() {
    let html = format!(
        "{}<button onclick=\"say(event.isTrusted)\">Now</button><button onclick=\"setTimeout(say, 600, 'After a timer')\">Timer</button>
         <button onclick=\"fetch('/slow').then((it) => it.text()).then(say)\">Fetch</button><button onclick=\"nothing()\">Broken</button>
         <button ondblclick=\"say('Twice')\">Double</button><button>Idle</button><span onmouseenter=\"say('A tip')\">Help</span>
         <form action=/next><input name=q aria-label=Search></form><script>(function tick() {{ setTimeout(tick, 20); }})()</script>",
        article()
    );
    let (site, lectern) = (site(&html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    for (button, result) in [
        ("Now", ": true"),
        ("Timer", "After a timer"),
        ("Fetch", "From the server"),
        ("Fetch", "From the server"),
        ("Broken", "nothing is not defined"),
    ] {
        let report = session.click(&format!("\"{button}\"")).await;
        assert_has(&report, &[result]);
        assert_lacks(&report, &["Paragraph"]);
    }
    assert_has(session.call("click", json!({"ref": session.find("Double"), "doubleClick": true})).await, &["Twice"]);
    assert_has(session.call("hover", json!({"ref": session.find("Help")})).await, &["A tip"]);
    let arrival = session.call("type", json!({"ref": session.find("Search"), "text": "a b", "submit": true})).await;
    assert_has(arrival, &["/next?q=a+b\nTitle: Next", "heading \"Arrived\""]);
    assert_has(session.call("navigate_back", json!({})).await, &["Paragraph 1"]);
    assert_has(session.call("navigate_forward", json!({})).await, &["Arrived"]);
    session.attempt("navigate_forward", json!({})).await.assert_fails(422, "no page");
}

#[tokio::test]
async fn an_obstacle_is_waited_for_and_then_named() {
    let html = "<button disabled>Off</button><div style='position: relative'><button onclick=\"say('Wrong')\">Under</button>
        <div id=veil style='position: absolute; inset: 0'>Subscribe</div></div>
        <button id=late disabled onclick=\"say('In time')\">Late</button><button onclick='fetch(`/poll`); window.armed = 1'>Arm</button>
        <script>setInterval(() => window.armed++ > 10 && (late.disabled = false), 100)</script>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    session.attempt("click", json!({"ref": session.find("Off")})).await.assert_fails(422, "is disabled");
    session
        .attempt("click", json!({"ref": session.find("Under")}))
        .await
        .assert_fails(422, "covered by <div id=\"veil\"> \"Subscribe\"");
    session
        .attempt("fill", json!({"ref": session.find("Arm"), "value": "a"}))
        .await
        .assert_fails(422, "not a text field");
    session.click("Arm").await;
    assert_has(session.click("Late").await, &["In time"]);
}

#[tokio::test]
async fn a_click_follows_a_target_that_moves_under_the_mouse() {
    let html = "<button style='display: block' onclick=\"say('Wrong')\" id=other hidden>Other</button><style>[hidden] { display: none !important }</style>
        <button onmouseenter='other.hidden = false' onclick=\"say('Right')\">Shy</button>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let report = lectern.browse(&site.base).await.click("Shy").await;
    assert_has(&report, &["Right"]);
    assert_lacks(&report, &["Wrong"]);
}

#[tokio::test]
async fn typing_brings_the_mouse_along_and_reaches_whatever_takes_keys() {
    let html = "<input aria-label=City><p onmouseenter='' onmouseleave=\"say('Left')\">Suggestion</p>
        <div tabindex=0 onkeydown='this.append(event.key)'>Shell:</div>
        <button onclick='keys.focus()'>Edit</button><input id=keys aria-label=Keys style='position: fixed; left: -999px'>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    let type_in = async |field| session.call("type", json!({"ref": session.find(field), "text": "ls"})).await;
    session.call("hover", json!({"ref": session.find("Suggestion")})).await;
    assert_has(type_in("City").await, &["Left"]);
    assert_has(type_in("Shell").await, &["Shell:ls"]);
    session.click("Edit").await;
    assert_has(type_in("Keys").await, &[": ls"]);
}

#[tokio::test]
async fn an_action_that_leaves_no_trace_on_the_page_says_why() {
    let html = "<a href=/next download>Get</a><a href=mailto:ada@example.com>Write</a><p inert><button>Behind</button>
        <form><input required aria-label=Name><button>Send</button></form><input type=radio checked aria-label=Air>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    assert_has(session.click("Get").await, &["does not save downloads", &site.url("/next")]);
    assert_has(session.click("Write").await, &["another program: mailto:ada@example.com"]);
    assert_has(session.click("Send").await, &["[invalid]", "[error=Please fill"]);
    session.attempt("click", json!({"ref": session.find("Behind")})).await.assert_fails(422, "is inert");
    session.attempt("fill", json!({"ref": session.find("Air"), "value": "false"})).await.assert_fails(422, "radio");
}

#[tokio::test]
async fn every_kind_of_field_takes_its_value() {
    // As React does, this believes an input event only if the value did not go through its own setter.
    let html = "<input id=a aria-label=Controlled value=old><div contenteditable aria-label=Notes>Draft</div><textarea aria-label=Body></textarea>
        <input type=date aria-label=Day onchange='say(`Day ${value}`)'><select multiple aria-label=Fruit onchange='say(`${selectedOptions.length} fruits`)'>
        <option>Fig<option value=p>Pear</select><label><input type=checkbox style='opacity: 0; position: absolute; left: -999px'>Agree</label><script>
        const real = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value'); let known = a.value;
        Object.defineProperty(a, 'value', {get: () => real.get.call(a), set: (it) => real.set.call(a, (known = it))});
        a.oninput = () => a.value !== known && (a.value = a.value.toUpperCase());
        a.onkeydown = (it) => void (it.ctrlKey && it.key === 'k' && say(`Chord ${it.code} ${it.keyCode}`))</script>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    let steps = [
        ("fill", "Controlled", json!({"value": "new"}), ": NEW"),
        ("type", "Controlled", json!({"text": " é😀!"}), ": NEW É😀!"),
        ("press_key", "Controlled", json!({"key": "Backspace"}), ": NEW É😀"),
        ("press_key", "Controlled", json!({"key": "Control+k"}), "Chord KeyK 75"),
        ("type", "Notes", json!({"text": " two"}), ": Draft two"),
        ("fill", "Notes", json!({"value": "Final"}), ": Final"),
        ("type", "Body", json!({"text": "a\nb"}), ": a\\nb"),
        ("fill", "\"Day", json!({"value": "2027-03-04"}), "Day 2027-03-04"),
        ("select_option", "Fruit", json!({"values": ["Fig", "p"]}), "2 fruits"),
        ("click", "Agree", json!({}), "[checked]"),
    ];
    for (tool, field, mut arguments, result) in steps {
        arguments["ref"] = session.find(field).into();
        assert_has(session.call(tool, arguments).await, &[result]);
    }
    assert_lacks(session.call("fill", json!({"ref": session.find("Controlled"), "value": ""})).await, &["NEW"]);
    session
        .attempt("fill", json!({"ref": session.find("\"Day"), "value": "4 March"}))
        .await
        .assert_fails(422, "such as 2027-01-31");
    session
        .attempt("select_option", json!({"ref": session.find("Fruit"), "values": ["Kiwi"]}))
        .await
        .assert_fails(422, "Fig, Pear");
    session.attempt("press_key", json!({"key": "Launch"})).await.assert_fails(400, "not a key");
}

#[tokio::test]
async fn dragging_works_natively_and_by_mouse() {
    let html = "<p draggable=true ondragstart=\"event.dataTransfer.setData('text', 'cargo')\">Crate</p><p onmousedown='window.held = true'>Barrel</p>
        <div style='height: 1500px'></div><p ondragover='event.preventDefault()' ondrop=\"say(`Got ${event.dataTransfer.getData('text')}`)\">Hold</p>
        <p id=deck>Deck</p><script>onmouseup = (it) => window.held && it.target === deck && say('Rolled')</script>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    for (from, to, result) in [("Crate", "Hold", "Got cargo"), ("Barrel", "Deck", "Rolled")] {
        assert_has(
            session.call("drag", json!({"startRef": session.find(from), "endRef": session.find(to)})).await,
            &[result],
        );
    }
}

#[tokio::test]
async fn a_dialog_is_reported_and_answered() {
    let (site, lectern) =
        (site("<button onclick=\"say(confirm('Sure?') && prompt('Name?'))\">Ask</button>").await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    assert_has(session.click("Ask").await, &["confirm \"Sure?\"", "browser_handle_dialog"]);
    session.attempt("snapshot", json!({})).await.assert_fails(409, "dialog is open");
    assert_has(session.call("handle_dialog", json!({"accept": true})).await, &["prompt \"Name?\""]);
    assert_has(session.call("handle_dialog", json!({"accept": true, "promptText": "Ada"})).await, &[": Ada"]);
    session.attempt("handle_dialog", json!({"accept": true})).await.assert_fails(409, "No dialog");
}

#[tokio::test]
async fn pop_ups_become_tabs() {
    let html = "<a href=/next target=_blank>Link</a><button onclick=\"window.open('/?pop')\">Script</button><button onclick='window.close()'>Shut</button>";
    let (site, lectern) = (site(html).await, Lectern::start());
    let session = lectern.browse(&site.base).await;
    assert_has(session.click("Link").await, &[&format!("New tab 1: {}", site.url("/next"))]);
    assert_has(session.click("Script").await, &["New tab 2"]);
    assert_has(session.call("tab_select", json!({"index": 1})).await, &["Arrived"]);
    assert_has(session.call("tab_list", json!({})).await, &["1 (current): \"Next\""]);
    session.call("tab_select", json!({"index": 2})).await;
    assert_has(session.click("Shut").await, &["closed itself"]);
    assert_eq!(session.call("tab_close", json!({"index": 1})).await.lines().count(), 1);
    session.attempt("tab_select", json!({"index": 1})).await.assert_fails(400, "no tab 1");
    for _ in 1..10 {
        session.call("tab_new", json!({})).await;
    }
    session.attempt("tab_new", json!({})).await.assert_fails(409, "10 tabs");
}

#[tokio::test]
async fn uploads_come_only_from_their_folder() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("uploads");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("a.txt"), "cargo list").unwrap();
    std::fs::write(outer.path().join("secret.txt"), "secret").unwrap();
    std::os::unix::fs::symlink(outer.path().join("secret.txt"), folder.join("link.txt")).unwrap();
    let html = "<input type=file aria-label=Manifest onchange='files[0].text().then(say)'><button onclick=\"const it = document.createElement('input');
        it.type = 'file'; it.onchange = () => say(`Chose ${it.files[0].name}`); it.click()\">Browse</button>";
    let (site, lectern) = (site(html).await, Lectern::with(&["--upload-dir", folder.to_str().unwrap()]));
    let session = lectern.browse(&site.base).await;
    let upload = |target: &str, path: &str| json!({"ref": session.find(target), "paths": [path]});
    assert_has(session.call("file_upload", upload("Manifest", "a.txt")).await, &["a.txt"]);
    session.call("wait_for", json!({"text": "cargo list"})).await;
    assert_has(session.click("Browse").await, &["file chooser"]);
    assert_has(session.call("file_upload", upload("Browse", "a.txt")).await, &["Chose a.txt"]);
    for path in ["../secret.txt", "link.txt", outer.path().join("secret.txt").to_str().unwrap(), "."] {
        session.attempt("file_upload", upload("Manifest", path)).await.assert_fails(403, "--upload-dir");
    }
}

#[tokio::test]
async fn scripts_run_only_with_the_operators_leave() {
    let site = site("<p>Hi</p>").await;
    Lectern::start()
        .session(json!({}))
        .await
        .attempt("evaluate", json!({"script": "1"}))
        .await
        .assert_fails(403, "--allow-evaluate");
    let lectern = Lectern::with(&["--allow-evaluate"]);
    let session = lectern.browse(&site.base).await;
    for script in [
        "[1, typeof say]",
        "() => [1, typeof say]",
        "const a = await Promise.resolve(1); [a, typeof say]",
        "return [1, typeof say]",
    ] {
        assert_eq!(session.call("evaluate", json!({"script": script})).await, r#"[1,"function"]"#);
    }
    session.attempt("evaluate", json!({"script": "nothing()"})).await.assert_fails(422, "nothing is not defined");
}

#[tokio::test]
async fn a_script_gives_null_only_if_that_is_its_value() {
    let (site, lectern) = (site("<p>Hi</p>").await, Lectern::with(&["--allow-evaluate"]));
    let session = lectern.browse(&site.base).await;
    for (script, value) in
        [("null", "null"), ("0 / 0", r#""NaN""#), ("async () => 2n ** 64n", r#""18446744073709551616n""#)]
    {
        assert_eq!(session.call("evaluate", json!({"script": script})).await, value);
    }
    session.attempt("evaluate", json!({"script": "confirm('Sure?')"})).await.assert_fails(409, "confirm \"Sure?\"");
}

//! Pages whose content shows only to someone who scrolls and presses. Each comes back whole, or says what it lacks.

use axum::extract::Path;
use axum::response::Json;
use axum::routing::{any, get, post};
use http::StatusCode;
use serde_json::json;

use crate::support::*;

const HELPERS: &str = "const each = (count, write) => Array.from({length: count}, (_, n) => write(n)).join('');
    const later = (work, delay = 400) => setTimeout(work, delay), $ = (it) => document.querySelector(it),
    $$ = (it) => [...document.querySelectorAll(it)], part = (n) => `Part-${n}-of-it`, told = (n) => `<p>${part(n)} is told here.</p>`;";

fn main_with(markup: &str, script: &str) -> String {
    format!(
        "<title>The harbour</title><main><h1>The harbour</h1><p>The office keeps these records for all who hold a berth.</p>
        {markup}</main><script>{HELPERS}{script}</script>"
    )
}

/// The numbers of the parts, as the content has them.
fn parts(reply: &Reply) -> Vec<usize> {
    let numbers = reply.content().split("Part-").skip(1);
    numbers.map(|rest| rest.split('-').next().unwrap().parse().unwrap()).collect()
}

fn missing(reply: &Reply) -> Vec<&str> {
    reply.data()["missing"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

/// Each page must give so many parts, in order and once, and be `ok`.
async fn assert_whole(pages: &[(&str, usize, &str, &str)]) {
    let lectern = Lectern::start();
    let mut faults = Vec::new();
    for (name, count, markup, script) in pages {
        let batch = get(async |Path(from): Path<usize>| Json((from..from + 10).collect::<Vec<_>>()));
        let site = Site::of([("/", page(main_with(markup, script))), ("/batch/{from}", batch)]).await;
        let reply = lectern.read(site.url("/")).reply().await;
        if parts(&reply) != (0..*count).collect::<Vec<_>>() || reply.field("verdict") != "ok" {
            let start: String = reply.content().chars().take(700).collect();
            faults.push(format!("{name}: {:?} {:?}\n{start}", parts(&reply), missing(&reply)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

const PANE: &str =
    "<div id=pane style='height:300px;overflow:auto'><div id=list style='position:relative'></div></div>";

#[tokio::test]
async fn lists_that_keep_only_the_rows_in_view_are_collected() {
    assert_whole(&[
        (
            "rebuilt between spacers",
            200,
            PANE,
            "(pane.onscroll = () => { const top = Math.min(188, pane.scrollTop / 30 | 0);
                list.innerHTML = `<div style='height:${top * 30}px'></div>` + each(12, (n) => `<div style='height:30px'>${part(top + n)}</div>`)
                    + `<div style='height:${(188 - top) * 30}px'></div>`; })()",
        ),
        (
            "reused in a ring, after a pause",
            150,
            PANE,
            "list.style.height = '4500px'; list.innerHTML = each(13, () => `<div style='position:absolute;height:30px'></div>`);
            const draw = () => { for (let n = pane.scrollTop / 30 | 0, end = Math.min(150, n + 13); n < end; n++)
                Object.assign(list.children[n % 13], {textContent: part(n)}).style.transform = `translateY(${n * 30}px)`; };
            let timer; pane.addEventListener('scroll', () => { clearTimeout(timer); timer = later(draw, 200); }); draw()",
        ),
        (
            "a table in the window",
            300,
            "<table style='border-spacing:0'><thead><tr><th>Boat<th>Fee<tbody id=rows></table>",
            "const draw = () => { const top = Math.min(250, Math.max(0, scrollY / 40 - 8 | 0));
                rows.innerHTML = `<tr style='height:${top * 40}px'></tr>` + each(50, (n) => `<tr style='height:40px'><td>${part(top + n)}<td>£4`)
                    + `<tr style='height:${(250 - top) * 40}px'></tr>`; }; addEventListener('scroll', draw); draw()",
        ),
        (
            "sections that empty when they leave the window",
            12,
            "<div id=list></div>",
            "list.innerHTML = each(12, (n) => `<section data-n=${n} style='height:900px'></section>`);
            const watcher = new IntersectionObserver((all) => all.forEach(({target, isIntersecting}) =>
                target.innerHTML = isIntersecting ? told(target.dataset.n) : '')); $$('section').forEach((it) => watcher.observe(it))",
        ),
        (
            "fetched as they come into view",
            100,
            PANE,
            "list.style.height = '3000px'; const known = new Set, asked = new Set;
            const draw = () => { const top = Math.min(88, pane.scrollTop / 30 | 0);
                list.innerHTML = each(12, (n) => `<div style='position:absolute;top:${(top + n) * 30}px;height:30px'>${known.has(top + n) ? part(top + n) : 'Loading…'}</div>`);
                for (const from of [top, top + 6, top + 11].map((n) => n - n % 10)) if (!asked.has(from)) { asked.add(from);
                    fetch(`/batch/${from}`).then((it) => it.json()).then((all) => { all.forEach((n) => known.add(n)); draw(); }); } };
            pane.onscroll = draw; draw()",
        ),
        (
            "moved by the wheel",
            120,
            "<div id=pane style='height:300px;overflow:hidden'><div id=list style='position:relative;height:2400px'></div></div>",
            "let y = 0; const draw = () => { const top = y / 20 | 0; list.style.top = `${-y}px`;
                list.innerHTML = each(Math.min(16, 120 - top), (n) => `<div style='position:absolute;top:${(top + n) * 20}px'>${part(top + n)}</div>`); };
            pane.addEventListener('wheel', (event) => { y = Math.max(0, Math.min(2100, y + event.deltaY / 2)); draw(); }); draw()",
        ),
        (
            "in a shadow root",
            60,
            "<div id=host></div>",
            "const root = host.attachShadow({mode: 'open'}); root.innerHTML = `<div style='height:300px;overflow:auto'><div style='position:relative;height:1800px'></div></div>`;
            const pane = root.firstChild, draw = () => { const top = Math.min(48, pane.scrollTop / 30 | 0);
                pane.firstChild.innerHTML = each(12, (n) => `<div style='position:absolute;top:${(top + n) * 30}px'>${part(top + n)}</div>`); };
            pane.addEventListener('scroll', draw); draw()",
        ),
    ])
    .await;
}

#[tokio::test]
async fn rows_that_repeat_are_all_kept() {
    let script = "list.style.height = '3000px'; (pane.onscroll = () => { const top = Math.min(88, pane.scrollTop / 30 | 0);
        list.innerHTML = each(12, (n) => `<p style='position:absolute;margin:0;top:${(top + n) * 30}px'>${(top + n) % 3 ? 'Calm' : part(top + n)}</p>`); })()";
    let site = Site::with_page(main_with(PANE, script)).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_eq!((reply.content().matches("Calm").count(), parts(&reply).len()), (66, 34), "{}", reply.content());
}

#[tokio::test]
async fn what_loads_on_demand_is_loaded() {
    assert_whole(&[
        (
            "a pane that loads at its end",
            40,
            PANE,
            "let count = 0; const more = async () => { if (count < 40) { const all = await (await fetch(`/batch/${(count += 10) - 10}`)).json();
                list.innerHTML += all.map(told).join(''); } };
            pane.onscroll = () => pane.scrollTop + 310 > pane.scrollHeight && more(); more()",
        ),
        (
            "a button that is rebuilt, in Japanese",
            12,
            "<div id=list></div>",
            "const draw = (count) => { list.innerHTML = each(count, told) + (count < 12 ? '<button>もっと見る</button>' : '');
                $('button')?.addEventListener('click', () => { $('button').disabled = true; later(() => draw(count + 3), 1500); }); }; draw(3)",
        ),
        (
            "a cut text that is replaced",
            2,
            "<p id=text>Part-0-of-it and…</p><span class=read-more style='cursor:pointer'>Continue reading</span>",
            "$('span').onclick = () => { text.textContent = `${part(0)} and then, much later, ${part(1)}`; $('span').textContent = 'Show less'; }",
        ),
        (
            "a dialog with the rest",
            3,
            "<div id=list></div><button>Show all 3 notes</button><dialog><div></div></dialog>",
            "list.innerHTML = told(0); $('button').onclick = () => { $('dialog div').innerHTML = told(1) + told(2); $('dialog').showModal(); }",
        ),
        (
            "a script that waits for a true move",
            1,
            "<div id=list></div><script type=text/delayed data-src=/gone.js></script>",
            "let moves = 0; addEventListener('mousemove', (event) => event.isTrusted && moves++ === 1 && (list.innerHTML = told(0)))",
        ),
        (
            "in a frame",
            2,
            "<iframe width=600 height=400></iframe>",
            "$('iframe').srcdoc = `<div id=list>${told(0)}</div><button onclick=\"list.innerHTML += '${told(1)}'; this.remove()\">Load more</button>`",
        ),
    ])
    .await;
}

#[tokio::test]
async fn tabs_and_folds_are_opened() {
    assert_whole(&[
        (
            "tabs that share a pane, which fills late",
            3,
            "<div role=tablist><button role=tab aria-selected=true>One</button><button role=tab>Two</button><button role=tab>Three</button></div><div role=tabpanel></div>",
            "const pane = $('[role=tabpanel]'); pane.innerHTML = told(0);
            $$('button').forEach((tab, n) => tab.onclick = () => { $$('button').forEach((it) => it.ariaSelected = it === tab);
                pane.innerHTML = 'Loading…'; later(() => pane.innerHTML = told(n), 2500); })",
        ),
        (
            "tabs by their class, on a page that is rebuilt",
            3,
            "<div id=app></div>",
            "window.draw = (at) => app.innerHTML = `<div class=tabs>${each(3, (n) => `<button class='${n == at ? 'active' : ''}' onclick=draw(${n})>Tab ${'ABC'[n]}</button>`)}</div><div>${told(at)}</div>`; draw(0)",
        ),
        (
            "an accordion that is rebuilt, with one fold open at a time",
            4,
            "<div id=app></div>",
            "window.draw = (at) => app.innerHTML = each(4, (n) => `<div><button aria-expanded=${n == at} onclick=draw(${n})>Question ${'ABCD'[n]}</button>${n == at ? told(n) : ''}</div>`); draw(1)",
        ),
        (
            "terms and their definitions",
            3,
            "<dl id=app></dl>",
            "app.innerHTML = each(3, (n) => `<dt><button aria-expanded=false>Term ${'ABC'[n]}</button></dt>`);
            $$('button').forEach((it, n) => it.onclick = () => { $('dd')?.remove(); $$('button').forEach((other) => other.ariaExpanded = other === it);
                it.parentNode.insertAdjacentHTML('afterend', `<dd>${told(n)}</dd>`); })",
        ),
        (
            "folds by their class",
            3,
            "<div class=faq id=app></div>",
            "app.innerHTML = each(3, (n) => `<div><div class=faq-question style='cursor:pointer'>What is question ${'ABC'[n]}?</div></div>`);
            $$('.faq-question').forEach((it, n) => it.onclick = () => { $$('#app p').forEach((p) => p.remove()); it.insertAdjacentHTML('afterend', told(n)); })",
        ),
        (
            "a pane whose content is there, but hidden within it",
            1,
            "<button aria-expanded=false aria-controls=pane>The first question</button><div id=pane hidden><p hidden>Part-0-of-it</p></div>",
            "$('button').onclick = () => { $('button').ariaExpanded = true; pane.hidden = pane.firstChild.hidden = false; }",
        ),
        (
            "details that fill when they open",
            2,
            "<details><summary>First</summary></details><details><summary>Second</summary></details>",
            "$$('details').forEach((it, n) => it.ontoggle = () => it.insertAdjacentHTML('beforeend', told(n)))",
        ),
        (
            "sixty rows that each unfold",
            60,
            "<table><tr><th>Boat<th>Notes<tbody id=rows></table>",
            "rows.innerHTML = each(60, (n) => `<tr><td>Boat ${n}<td><button aria-expanded=false>›</button>`);
            $$('button').forEach((it, n) => it.onclick = () => { it.ariaExpanded = true; it.closest('tr').insertAdjacentHTML('afterend', `<tr><td colspan=2>${part(n)}`); })",
        ),
    ])
    .await;
}

#[tokio::test]
async fn each_pane_and_each_price_has_its_label() {
    let markup = "<div role=tablist><button role=tab aria-selected=true>Sail</button><button role=tab>Motor</button></div>
        <div role=tabpanel id=pane>Masts must call the bridge.</div>
        <section><div><button id=month>Monatlich</button><button id=year>Jährlich</button></div>
        <div><div><h2>Jolle</h2><p>Ein Platz auf dem Gestell an der Slipbahn.</p><p id=price>19 €</p></div></div></section>";
    let script = "$$('[role=tab]').forEach((tab, n) => tab.onclick = () => pane.textContent = ['Masts must call the bridge.', 'Engines stop at the pump.'][n]);
        month.onclick = () => price.textContent = '19 €'; year.onclick = () => price.textContent = '190 €'";
    let site = Site::with_page(main_with(markup, script)).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    let tabs = "**Sail**\n\nMasts must call the bridge.\n\n**Motor**\n\nEngines stop at the pump.";
    assert_has(reply.content(), &[tabs, "Slipbahn.\n\nMonatlich: 19 €\n\nJährlich: 190 €"]);
    assert_eq!(reply.content().matches("Slipbahn").count(), 1);
}

const PAGED: &str = "<table><thead><tr><th>Boat<th>Fee<tbody id=rows></table><div class=pagination id=bar></div>";

#[tokio::test]
async fn pages_are_turned() {
    assert_whole(&[
        (
            "by number",
            50,
            PAGED,
            "window.draw = async (at) => { const all = await (await fetch(`/batch/${at * 10}`)).json(); rows.innerHTML = all.map((n) => `<tr><td>${part(n)}<td>£4`).join('');
                bar.innerHTML = each(5, (n) => `<button class='${n == at ? 'active' : ''}' onclick=draw(${n})>${n + 1}</button>`); }; draw(0)",
        ),
        (
            "rows that are only hidden",
            30,
            PAGED,
            "rows.innerHTML = each(30, (n) => `<tr><td>${part(n)}<td>£4`); bar.innerHTML = '<a href=#>Suivant</a>'; let at = 0;
            const draw = () => [...rows.rows].forEach((row, n) => row.hidden = (n / 10 | 0) !== at); $('a').onclick = () => { at = Math.min(2, at + 1); draw(); }; draw()",
        ),
        (
            "a short table in one box with its pager",
            4,
            "<div><table><tbody id=rows></table><ul class=pagination><li><a href=#>Next</a></ul></div>",
            "const draw = (at) => rows.innerHTML = each(2, (n) => `<tr><td>${part(at + n)}<td>4`); $('a').onclick = () => draw(2); draw(0)",
        ),
        (
            "cards, in a circle",
            12,
            "<div id=list></div><nav aria-label=Pagination><button>›</button></nav>",
            "let at = 0; const draw = () => list.innerHTML = each(4, (n) => `<div class=card><h3>Boat</h3>${told(at * 4 + n)}</div>`);
            $('button').onclick = () => { at = (at + 1) % 3; draw(); }; draw()",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_listing_whose_pages_have_addresses_keeps_a_link_to_the_next() {
    let script = "const draw = (at) => list.innerHTML = each(4, (n) => `<div class=card><h3>Boat</h3>${told(at * 4 + n)}</div>`);
        $('button').onclick = () => { history.pushState(0, '', '?page=2'); draw(1); }; draw(0)";
    let site =
        Site::with_page(main_with("<div id=list></div><div class=pager><button>Next</button></div>", script)).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_eq!((parts(&reply), reply.field("finalUrl")), (vec![0, 1, 2, 3], &*site.url("/")));
    assert_has(reply.content(), &[&site.url("/?page=2")]);
}

#[tokio::test]
async fn what_remains_is_reported() {
    let lectern = Lectern::start();
    for (kind, markup, script) in [
        (
            "more",
            "<div id=list></div>",
            "let count = 0; const more = () => list.innerHTML += each(60, () => told(count++));
            addEventListener('scroll', () => scrollY + innerHeight > document.body.scrollHeight - 50 && more()); more()",
        ),
        ("more", "<button>Load more</button>", "$('button').onclick = () => fetch('/down')"),
        ("more", "<button>Load more</button>", "$('button').onclick = () => fetch('/gone').then(() => $('button').remove())"),
        ("more", "<form action=/order><button>Load more</button></form>", ""),
        ("panes", "<h3><button aria-expanded=false aria-controls=pane>Fees</button></h3><div id=pane hidden></div>", ""),
        ("panes", "<div id=list></div>", "list.innerHTML = each(3, (n) => `<div><button>What is question ${n}?</button></div>`)"),
        (
            "rows",
            "<div role=grid aria-rowcount=900 id=list></div>",
            "list.innerHTML = each(5, (n) => `<div role=row><div role=gridcell>${part(n)}</div><div role=gridcell>£4</div></div>`)",
        ),
        ("rows", PANE, "pane.onscroll = () => {}; list.style.height = '9000px'; list.innerHTML = each(12, (n) => `<div style='height:30px'>${part(n)}</div>`)"),
        ("picture", "<h2>Landings</h2><canvas width=600 height=300></canvas>", ""),
    ] {
        let down = slowly(0, StatusCode::BAD_GATEWAY);
        let site = Site::of([("/", page(main_with(markup, script))), ("/down", down)]).await;
        let reply = lectern.read(site.url("/")).reply().await;
        assert_eq!((reply.field("verdict"), missing(&reply)), ("partial", vec![kind]), "{markup}");
        assert_has(reply.field("warning"), &[reply.data()["missing"][0]["message"].as_str().unwrap()]);
        assert_eq!(site.hits("/order"), 0);
    }
}

#[tokio::test]
async fn gaps_outside_the_content_do_not_count() {
    let markup = format!(
        "{}<div style='position:relative'><canvas width=900 height=300 style='position:absolute'></canvas>
        <p style='height:300px;width:900px;margin:0'>These words stand on a moving background, which says nothing itself.</p></div>
        </main><aside><h2>Popular</h2><a href=/a>One story</a><button>Load more</button><canvas width=300 height=250></canvas></aside><main>",
        article()
    );
    let site = Site::with_page(main_with(&markup, "")).await;
    assert_eq!(Lectern::start().read(site.url("/")).reply().await.field("verdict"), "ok");
}

#[tokio::test]
async fn without_exploring_the_page_stands_as_it_is_and_says_so() {
    let script =
        "list.innerHTML = told(0); $('button').onclick = () => { list.innerHTML += told(1); $('button').remove(); }";
    let site = Site::with_page(main_with("<div id=list></div><button>Load more</button>", script)).await;
    let lectern = Lectern::start();
    let left = lectern.read(site.url("/")).header("X-Explore", "false").reply().await;
    assert_eq!((parts(&left), missing(&left)), (vec![0], vec!["more"]));
    assert_eq!(parts(&lectern.read(site.url("/")).reply().await), [0, 1]);
}

#[tokio::test]
async fn a_deadline_keeps_the_rows_so_far() {
    let script = "list.style.height = '3000000px'; (pane.onscroll = () => { const top = pane.scrollTop / 30 | 0;
        list.innerHTML = each(12, (n) => `<div style='position:absolute;top:${(top + n) * 30}px'>${part(top + n)}</div>`); })()";
    let site = Site::with_page(main_with(PANE, script)).await;
    let reply = Lectern::start().read(site.url("/")).header("X-Timeout", "8").reply().await;
    assert_eq!(reply.field("verdict"), "partial");
    assert!(
        parts(&reply).len() > 12 && parts(&reply).iter().copied().eq(0..parts(&reply).len()),
        "{:?}",
        parts(&reply)
    );
}

#[tokio::test]
async fn exploring_does_no_harm() {
    let markup = "<form method=post action=/act><button aria-expanded=false>Details</button></form>
        <button aria-expanded=false onclick=\"location.href='/act'\">Fees</button>
        <button aria-expanded=false onclick=\"open('/act')\">Rules</button>
        <button aria-expanded=false onclick=\"confirm('Sure?') && fetch('/act')\">Notes</button>
        <a href=/act>Show more</a><a href=/act role=tab>One</a><a href=/act role=tab>Two</a>
        <button onclick=\"fetch('/act')\">Show more like this</button>
        <p>You pay £19.</p><label>Bill me yearly <button role=switch onclick=\"fetch('/act')\"></button></label>
        <div><button role=radio onclick=\"fetch('/act')\">Monthly</button><button role=radio onclick=\"fetch('/act')\">Yearly</button></div>
        <label><input type=checkbox role=switch onclick=\"fetch('/act')\">Send me a yearly report</label>
        <div><button onclick=\"fetch('/act')\">Subscribe monthly</button><button onclick=\"fetch('/act')\">Subscribe yearly</button></div>
        <div><table><tr><td>Berth<td>19<tr><td>Power<td>4</table><p>Step 1 of 3</p><button onclick=\"fetch('/act')\">Next</button></div>";
    let site = Site::of([("/", page(main_with(markup, ""))), ("/act", any(async || "Done"))]).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_eq!((site.asked(), reply.field("finalUrl")), (vec!["/".to_owned()], &*site.url("/")));
}

#[tokio::test]
async fn with_credentials_only_gets_are_sent() {
    let script =
        "$('button').onclick = async () => { navigator.sendBeacon('/more'); await fetch('/more', {method: 'POST'});
        list.innerHTML = told(0); $('button').remove(); }";
    let html = main_with("<div id=list>The first part.</div><button>Load more</button>", script);
    let site = Site::of([("/", page(html)), ("/more", post(async || "More"))]).await;
    let lectern = Lectern::start();
    let personal = lectern.post("/r", json!({"url": site.url("/"), "setCookies": ["session=1"]}));
    let personal = personal.header("Accept", "application/json").reply().await;
    assert_eq!((site.hits("/more"), missing(&personal)), (0, vec!["more"]));
    assert_eq!(parts(&lectern.read(site.url("/")).reply().await), [0]);
}

#[tokio::test]
async fn a_press_that_takes_the_page_away_is_undone() {
    let lectern = Lectern::start();
    for (control, leaves, verdict) in [
        ("<h2><button aria-expanded=false>Fees</button></h2>", "", "partial"),
        ("<button>Read more</button>", "history.pushState(0, '', '/other');", "ok"),
    ] {
        let script = format!("$('button').onclick = () => {{ {leaves} $('main').innerHTML = '<h1>Elsewhere</h1>'; }}");
        let site = Site::with_page(main_with(&format!("{}<p>Part-0-of-it</p>{control}", article()), &script)).await;
        let reply = lectern.read(site.url("/")).reply().await;
        assert_eq!((parts(&reply), reply.field("verdict")), (vec![0], verdict), "{control}");
        assert_eq!(reply.field("finalUrl"), site.url("/"));
    }
}

#[tokio::test]
async fn the_next_story_is_left_out() {
    let lectern = Lectern::start();
    let prose =
        "<p>The board met on Tuesday to settle the future of the north breakwater, which has been crumbling.</p>"
            .repeat(60);
    for (wrapper, headline, moves) in
        [("article", "h1", true), ("article", "h2", false), ("div", "h1", false), ("div", "h2", true)]
    {
        let html = format!(
            "<title>The breakwater</title><main><{wrapper}><h1>The breakwater</h1>{prose}</{wrapper}></main><script>
            addEventListener('scroll', () => {{ if (!scrollY) return;
                document.querySelector('main').insertAdjacentHTML('beforeend', `<{wrapper}><{headline}>The bakery</{headline}>${{'<p>A rye loaf has won a national prize this year.</p>'.repeat(20)}}</{wrapper}>`);
                if ({moves}) {{ history.replaceState(0, '', '/bakery'); document.title = 'The bakery'; }} }})</script>"
        );
        let site = Site::with_page(html).await;
        let reply = lectern.read(site.url("/")).reply().await;
        assert_lacks(reply.content(), &["bakery", "rye"]);
        assert_eq!(
            [reply.field("title"), reply.field("finalUrl"), reply.field("verdict")],
            ["The breakwater", &site.url("/"), "ok"]
        );
    }
}

#[tokio::test]
async fn rendering_never_loses_what_was_sent() {
    let lectern = Lectern::start();
    let story = format!("<main><h1>The harbour</h1>{}<p>Part-0-of-it</p></main>", article());
    for (html, has_story, verdict) in [
        (
            format!("{story}<script>document.body.innerHTML = '<h2>Ein Fehler ist aufgetreten</h2>'</script>"),
            true,
            "ok",
        ),
        (format!("{story}<script>document.body.innerHTML = '<p>Hmm.</p>'; start()</script>"), true, "ok"),
        (format!("<style>main {{ display: none }}</style>{story}<script src=/gone.js></script>"), true, "ok"),
        (format!("<div id=app></div><noscript>{story}</noscript><script src=/gone.js></script>"), true, "ok"),
        (format!("{story}<script>document.body.innerHTML = '<h1>Page not found</h1>'</script>"), false, "unavailable"),
        (format!("{story}<script>document.querySelector('main p:last-child').remove()</script>"), false, "ok"),
    ] {
        let site = Site::with_page(&html).await;
        let reply = lectern.read(site.url("/")).reply().await;
        assert_eq!((parts(&reply).len() == 1, reply.field("verdict")), (has_story, verdict), "{html}");
    }
}

#[tokio::test]
async fn a_next_story_that_is_in_view_from_the_start_is_left_out() {
    let html = format!(
        "<title>The harbour</title><main><article>{}</article><hr></main><script>new IntersectionObserver((_, watcher) => {{
            watcher.disconnect(); history.replaceState(0, '', '/bakery'); document.title = 'The bakery';
            document.querySelector('hr').outerHTML = `<article><h1>The bakery</h1>${{'<p>A rye loaf has won a prize.</p>'.repeat(20)}}</article>`;
        }}).observe(document.querySelector('hr'))</script>",
        article()
    );
    let site = Site::with_page(html).await;
    let reply = Lectern::start().read(site.url("/")).reply().await;
    assert_lacks(reply.content(), &["bakery", "rye"]);
    assert_eq!([reply.field("title"), reply.field("finalUrl")], ["The harbour", &site.url("/")]);
}

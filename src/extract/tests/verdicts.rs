//! Walls, and the ordinary pages that resemble them. The markup is written after what each vendor serves.

use super::whole_page;
use crate::extract::Verdict;

const PROSE: &str = "<p>The island ferries change to their winter pattern in the first week of November, when daylight
    is short and the outer channel is often rough.</p>";
const LOGIN_FORM: &str = "<form><label>Email <input type=email></label><label>Password <input type=password></label>
    <button>Log in</button><a href=/reset>Forgot your password?</a></form>";

fn assert_all(pages: &[&str], verdict: Verdict) {
    for html in pages {
        let page = whole_page(html);
        assert_eq!((page.verdict, page.is_bot_wall), (verdict, false), "{html}");
    }
}

#[test]
fn challenges_are_bot_walls() {
    let long_block_page = format!(
        "<title>Attention Required! | Cloudflare</title><div id=cf-error-details><h1>Sorry, you have been blocked</h1>{}
         <p>Cloudflare Ray ID: 8a1b2c3d4e5f6789</p></div>",
        PROSE.repeat(6)
    );
    let walls = [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>",
        "<title>Un attimo…</title><script>window._cf_chl_opt={}</script>",
        "<h1>example.com</h1><p>Verify you are human by completing the action below.</p><div class=cf-turnstile></div>",
        &long_block_page,
        "<title>Just a moment...</title><h2>Performing security verification</h2><p>Ray ID: <code>8a1b2c3d4e5f</code></p>",
        &format!(
            "<h1>One more step</h1><p>Complete the security check.</p>{}<div class=h-captcha></div>",
            PROSE.repeat(5)
        ),
        "<h1>Shop</h1><p>Tick the box so that we know that a person is asking for this page.</p><div class=g-recaptcha></div>",
        "<title>example.com</title><script src='https://ct.captcha-delivery.com/c.js'></script>",
        "<title>Access to this page has been denied</title><div id=px-captcha></div>",
        "<h1>Before we continue...</h1><p>Press &amp; Hold to confirm you are a human (and not a bot).</p>",
        "<iframe src='/_Incapsula_Resource?CWUDNSAI=9'>Request unsuccessful. Incapsula incident ID: 123-456</iframe>",
        "<h1>Pardon Our Interruption</h1><p>Something about your browser made us think you were a bot.</p>",
        "<h1>Access Denied</h1>You don't have permission to access \"/a\" on this server.<p>Reference #18.2d3c.17</p>",
        "<div id=sec-if-cpt-container><p>Powered and protected by</p></div>",
        "<title>Request Rejected</title>The requested URL was rejected. Your support ID is: 1234567890",
        "<script>window.gokuProps={}</script><div id=challenge-container></div>",
        "<h4>Enter the characters you see below</h4><form action=/errors/validateCaptcha><input name=k></form>",
        "<div class=g-recaptcha></div><textarea name=g-recaptcha-response></textarea>
         <p>Our systems have detected unusual traffic from your computer network.</p>",
        "<h1>Making sure you're not a bot!</h1><script id=anubis_challenge type=application/json>{}</script>",
        "<title>Vercel Security Checkpoint</title><p>We're verifying your browser</p>",
        "<title>DDoS-Guard</title><h1>Checking your browser before accessing example.com</h1>",
        "<title>You are being redirected...</title><script>var sucuri_cloudproxy_js=''</script>",
        "<form><div class=h-captcha></div><button>Submit</button></form>",
        "<h1>Are you a robot?</h1><p>Please tick the box to go on to the shop.</p><div class=g-recaptcha></div>",
    ];
    for html in walls {
        assert!(whole_page(html).is_bot_wall, "{html}");
    }
}

#[test]
fn pages_about_or_behind_challenges_are_not_walls() {
    assert_all(
        &[
            &format!("<h1>Are you a robot?</h1><p>Sites say “verify you are human” and show a grid.</p>{PROSE}"),
            &format!("<h1>How CAPTCHAs work</h1><p>They ask you to prove you are human.</p>{}", PROSE.repeat(2)),
            &format!("<article><h1>Just a moment</h1><p>Checking your browser takes time.</p>{PROSE}</article>"),
            &format!(
                "<h1>Access denied</h1><p>Ray ID: 8a1b2c3d4e means you have been blocked.</p>{}",
                PROSE.repeat(14)
            ),
            "<h1>Contact</h1><form><textarea></textarea><p>Confirm you are human</p><div class=g-recaptcha></div></form>",
            "<h1>Open daily</h1><p>Nine to five.</p><script src='/cdn-cgi/challenge-platform/h/b/scripts/jsd/main.js'>
             </script><script src='/_Incapsula_Resource?SWJIYLWA=1'></script>",
            &format!(
                "<h1>Why CAPTCHAs fail</h1><p>Verify you are human, they say.</p>{}<div class=g-recaptcha></div>",
                PROSE.repeat(2)
            ),
            "<h1>Newsletter</h1><form><input name=email><div class=g-recaptcha></div></form>",
            "<h1>Thank you</h1><p>Your order is on its way. Reference: 20931-AB</p>",
            "<h1>Resetting the clock</h1><p>Press and hold the button for five seconds.</p>",
        ],
        Verdict::Ok,
    );
}

#[test]
fn login_walls() {
    assert_all(
        &[
            LOGIN_FORM,
            &format!("<title>Sign in · Harbour</title><h1>Sign in to Harbour</h1>{LOGIN_FORM}{PROSE}"),
            &format!("<h1>Anmelden</h1>{LOGIN_FORM}<div class=g-recaptcha></div>"),
            "<h1>Sign in</h1><form><input type=email><button>Next</button></form>",
            "<h1>Sign in</h1><a href=/sso>Continue with your company account</a>",
            "<p>This content is password protected. To view it, enter your password:</p><input type=password>",
            "<h1>Members</h1><p>You must be logged in to view this page.</p>",
            &format!("<h1>Winter sailings</h1>{PROSE}<div><h2>Subscribe to continue reading</h2></div>"),
            &format!("<h1>Winter sailings</h1>{PROSE}<p>This post is for paid subscribers</p>"),
        ],
        Verdict::Login,
    );
}

#[test]
fn a_login_box_beside_content_is_no_wall() {
    assert_all(
        &[
            &format!("<h1>Opening hours</h1><p>We open at nine.</p><p>We close at five.</p>{LOGIN_FORM}"),
            &format!("<h1>Ferries</h1>{PROSE}<aside><h2>Log in to access this account</h2>{LOGIN_FORM}</aside>"),
            &format!("<h1>Ferries</h1>{PROSE}<p>You must be logged in to post a comment.</p>"),
            &format!("<h1>Ferries</h1>{PROSE}<div><p>Sign in to see your bookings.</p>{LOGIN_FORM}</div>"),
        ],
        Verdict::Ok,
    );
}

#[test]
fn consent_walls() {
    let banner = "<div role=dialog><p>We use cookies.</p><button>Accept all</button></div>";
    assert_all(
        &[
            banner,
            &format!("<h1>Before you continue</h1><p>We use cookies.</p>{PROSE}<input type=submit value='Accept all'>"),
            "<p>Wir verwenden Cookies, um unsere Dienste anzubieten.</p><button>Alle akzeptieren</button>",
        ],
        Verdict::Consent,
    );
    assert_all(
        &[
            "<h1>Cookies</h1><p>These cookies need butter and sugar.</p><button>OK</button>",
            &format!("<h1>Cookie policy</h1><p>We use cookies.</p>{PROSE}<button>Accept</button>"),
            &format!("{banner}{PROSE}"),
            &format!("{PROSE}<div>We use cookies. <button>OK</button></div>"),
        ],
        Verdict::Ok,
    );
}

#[test]
fn empty_and_unfinished_pages() {
    assert_all(
        &["", "<title>Tides</title>", "<p hidden>Tides</p>", "<img src=/t.gif width=1 height=1>"],
        Verdict::Empty,
    );
    assert_all(
        &[
            "<div id=root></div><noscript>You need to enable JavaScript.</noscript><script src=/app.js></script>",
            "<nav><a href=/>Home</a></nav><p>Loading…</p><script src=/app.js></script>",
        ],
        Verdict::Partial,
    );
    assert_all(&["<p>Closed</p>", "<img src=/comic.png><script src=/a.js></script>"], Verdict::Ok);
}

#[test]
fn walls_in_other_languages() {
    for html in [
        "<h2>访问异常</h2><p>请完成安全验证后继续访问。</p>",
        "<h1>Einen Moment bitte</h1><p>Bestätigen Sie, dass Sie ein Mensch sind.</p>",
        "<p>Подтвердите, что запросы отправляли вы, а не робот</p>",
        "<p>Lütfen robot olmadığınızı doğrulayın.</p>",
    ] {
        assert!(whole_page(html).is_bot_wall, "{html}");
    }
    assert_all(
        &[
            "<h1>この記事は会員限定です</h1><a href=/login>ログイン</a>",
            "<h1>로그인이 필요합니다</h1>",
            "<h1>Les marées</h1><p>Cet article est réservé aux abonnés.</p>",
            &format!("<h1>Kirjaudu sisään</h1>{LOGIN_FORM}{PROSE}"),
        ],
        Verdict::Login,
    );
    assert_all(
        &["<h1>Bienvenue</h1><p>Nos partenaires déposent des cookies pour financer ce site.</p><button>Accepter</button>
            <p>Vous pouvez aussi lire sans publicité pour 3 € par mois.</p><a href=/abo>Je m’abonne</a>"],
        Verdict::Consent,
    );
}

#[test]
fn screens_that_stand_in_for_a_page() {
    let suggestions = "<li><a href=/a>Winter sailings to the outer islands begin</a>".repeat(25);
    assert_all(
        &[
            "<h1>404</h1><a href=/>Home</a>",
            "<h1>Oops!</h1><p>We can’t find the page that you asked for.</p>",
            &format!("<h1>Seite nicht gefunden</h1>{PROSE}<ul>{suggestions}</ul>"),
            "<h1>お探しのページは見つかりませんでした</h1>",
            "<h2>Application error: a client-side exception has occurred (see the browser console for more information).</h2>",
            "<h1>Orders</h1><p>Something went wrong.</p><button>Try again</button>",
            &format!("<title>Sitio en mantenimiento</title><h1>Volvemos pronto</h1>{PROSE}{PROSE}"),
        ],
        Verdict::Unavailable,
    );
    assert_all(
        &[
            &format!("<h1>404 Not Found</h1>{}", PROSE.repeat(8)),
            &format!("<h1>Page not found</h1>{PROSE}{PROSE}<pre>try_files $uri =404;</pre>"),
            &format!("<h1>Missing swimmer not found after a long night of searching</h1>{PROSE}{PROSE}"),
            "<h1>Peugeot 404</h1><p>A saloon of 1960.</p>",
            "<h1>Signs</h1><p>The door said “down for maintenance”.</p>",
        ],
        Verdict::Ok,
    );
}

#[test]
fn a_story_that_is_cut_for_payment() {
    let paragraph = format!("<p>{}</p>", "The ferries change to their winter pattern in November. ".repeat(4));
    let story =
        |count, end: &str| format!("<article><h1>Winter sailings</h1>{}{end}</article>", paragraph.repeat(count));
    let marked = r#"<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": "False",
        "hasPart": {"isAccessibleForFree": false, "cssSelector": ".paid"}}</script>"#;
    let offer = "<div><h2>Jetzt weiterlesen mit Küste+</h2><a href=/abo>Zum Angebot</a></div>";
    assert_all(
        &[
            &story(30, offer),
            &format!("{}{marked}", story(30, "<div class=paid></div><button>Subscribe</button>")),
            &format!("{}{marked}", story(6, &format!("<div class=paid hidden>{paragraph}</div>"))),
            &format!("{}{marked}", story(2, "")),
        ],
        Verdict::Login,
    );
    assert_all(
        &[
            &format!(
                "{}{marked}",
                story(3, &format!("<div class=paid>{}</div><button>Subscribe</button>", paragraph.repeat(9)))
            ),
            &format!("{}{marked}", story(30, "")),
            &story(9, &format!("{offer}{}", paragraph.repeat(9))),
            &story(9, "<div><p>Subscribe to our newsletter.</p><a href=/subscribe>Subscribe</a></div>"),
            &story(9, "<p>The box said “Subscribe to continue reading”, so I did <a href=/subscribe>that</a>.</p>"),
        ],
        Verdict::Ok,
    );
}

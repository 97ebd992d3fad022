// Tells the `wait` module how far a page has come. Runs in an isolated world, after `tab/mod.rs` has made `lectern`.
(() => {
  // A page with this many characters is an article, not a stop on the way to one.
  const ARTICLE = 400;
  // A navigation later than this, in milliseconds of the page's clock, was set off by a timer.
  const PROMPT = 1000;
  const NOT_CONTENT = new Set(["script", "style", "noscript", "template", "nav", "footer", "header", "svg"]);
  const FIELDS = new Set(["input", "select", "textarea"]);
  const CONTAINER = /^(?:div|section|ul|ol|p|tbody|table|main|article|span)$/;
  const MAIN = "main, [role=main]";
  const INDICATOR = '[aria-busy=true], [class*="spinner" i], [class*="skeleton" i], .loading, .loader';

  const BUTTONS = 'button, [role=button], [onclick], a:is(:not([href]), [href="#"], [href^=javascript]), input[type=button], label';
  const CLOSED = "[aria-expanded=false], details:not([open]), [role=tab], [role=switch], input[type=checkbox]";
  const NAMED = `[class*=more i], :is(${["expand", "accordion", "collaps", "faq", "tabs", "tab-", "pag"].map((name) => `[class*=${name} i]`)}):not(html, body, span, code)`;

  // What hooks.js has seen the page listen for.
  const reported = new Set();
  Object.assign(lectern, { watched: new Set(), wheelTargets: new Set(), shadowRoots: new Set() });
  for (const what of ["scrolls", "animates", "points", "throws"]) addEventListener(`lectern-${what}`, () => reported.add(what));
  addEventListener("lectern-watched", ({ relatedTarget }) => {
    reported.add("animates");
    if (relatedTarget && relatedTarget.localName !== "img") lectern.watched.add(relatedTarget);
  });
  addEventListener("lectern-wheel", ({ relatedTarget }) => relatedTarget && lectern.wheelTargets.add(relatedTarget));
  lectern.reactsToScroll = () => reported.has("animates") || reported.has("scrolls") || lectern.wheelTargets.size > 0 || document.querySelector("[onscroll]") !== null;
  lectern.awaitsPointer = () => reported.has("points");
  // Many pages have nothing to explore, and are spared the scripts for it. Of those, most light ones have no control at all.
  const listens = () => lectern.reactsToScroll() || lectern.awaitsPointer();
  const roots = () => [document, ...lectern.shadowRoots];
  const mayInvite = () => document.body !== null && (listens() || roots().some((root) => root.querySelector(`${BUTTONS}, ${CLOSED}, [class]`)));
  // A pager or a strip of tabs is often a nav too.
  const isInMenu = (it) => it.closest("nav, [role=navigation]") && !it.matches("button, [role=tab], [data-toggle], [data-bs-toggle]") && !it.closest('main, [role=main], [class*="pagin" i], [class*="pager" i], [aria-label*="pagin" i]');
  const isOffered = (control) => !control.closest("[role=search], pre") && !isInMenu(control) && shows(control);
  const offers = (selector, test) => roots().some((root) => [...root.querySelectorAll(selector)].some((it) => test(it) && isOffered(it)));
  const hasLabel = (it) => /[\p{L}\d›»→]|^\s*>\s*$/u.test(it.textContent) || it.matches("[aria-label], [value], [role]");
  lectern.invitesExploring = () => document.body !== null && (listens() || offers(CLOSED, () => true) || offers(BUTTONS, hasLabel) || offers(NAMED, () => true));

  // The patterns take milliseconds to compile, so that is left until a text could match.
  let separators, loading;
  lectern.normalise = (text) => text.toLowerCase().replaceAll("\u0307", "").replace((separators ??= new RegExp(lectern.phrases.separators, "gu")), " ").trim();
  // "Loading the timetable…", or that word alone.
  lectern.saysLoading = (text) => {
    const trailsOff = /(?:…|\.{3})$/.test(text);
    if (text.length >= (trailsOff ? 60 : 14) || !(trailsOff || /^(?:loading|please wait)|[\u3040-\u9fff]$/i.test(text))) return false;
    const words = lectern.normalise(text);
    const found = (loading ??= new RegExp(lectern.phrases.loading, "u")).exec(words);
    return found !== null && (trailsOff ? words.slice(0, found.index).split(" ").length <= 2 && words.split(" ").length <= 8 : found[0].trim() === words);
  };

  const shows = (element) => element?.checkVisibility({ opacityProperty: true, visibilityProperty: true });

  // An empty element that a script could be about to fill. A span before a heading or a sentence is a link's target.
  const isFillable = (element) => {
    if (element.localName.includes("-")) return !element.matches(":defined");
    const isAnchor = () => element.localName === "span" && !element.previousSibling?.textContent.trim() && element.parentNode.textContent.trim();
    return element.id && CONTAINER.test(element.localName) && !isAnchor();
  };
  const isBlank = ({ firstChild, lastChild }) => !firstChild || (firstChild === lastChild && firstChild.nodeType !== Node.ELEMENT_NODE && (firstChild.nodeType === Node.COMMENT_NODE || !firstChild.data.trim()));

  // An article that has not changed since it was last surveyed need not be walked again.
  let known;
  const forget = () => {
    known = undefined;
    changes.disconnect();
  };
  const changes = new MutationObserver(forget);
  addEventListener("lectern-shadow", forget);
  function survey() {
    const state = `${document.readyState} ${document.styleSheets.length}`;
    if (known?.state === state && !changes.takeRecords().length) return known.found;
    const found = walk();
    forget();
    if (found.characters > ARTICLE && !found.saysLoading && !lectern.shadowRoots.size) {
      known = { state, found };
      changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    }
    return found;
  }

  function walk() {
    const found = { characters: 0, saysLoading: false, hasEmptyContainer: false, hasEmptyContainerInMain: false };
    const hasMain = [...document.querySelectorAll(MAIN)].some((main) => main.textContent.length > ARTICLE / 2);
    const noteEmptyContainer = (element) => {
      if (found.hasEmptyContainerInMain || !shows(element)) return;
      found.hasEmptyContainer = true;
      found.hasEmptyContainerInMain = !hasMain || element.closest(MAIN) !== null || element.getRootNode() !== document;
    };
    const visit = (parent) => {
      for (let node = parent.firstChild; node; node = node.nextSibling) {
        if (node.nodeType === Node.TEXT_NODE) {
          const text = node.data.trim();
          if (!text) continue;
          // Once the page is plainly not empty, only growth matters, and that needs no style.
          if (found.characters > ARTICLE || shows(node.parentElement ?? parent.host)) found.characters += text.length;
          found.saysLoading ||= lectern.saysLoading(text) && !node.parentElement?.closest("pre, code") && shows(node.parentElement ?? parent.host);
        } else if (node.nodeType === Node.ELEMENT_NODE && !NOT_CONTENT.has(node.localName)) {
          if (found.characters === 0 && FIELDS.has(node.localName) && shows(node)) found.characters = 1;
          if (node.shadowRoot) {
            lectern.shadowRoots.add(node.shadowRoot);
            visit(node.shadowRoot);
          } else if (isBlank(node) && isFillable(node)) {
            noteEmptyContainer(node);
          }
          visit(node);
        }
      }
    };
    if (document.body) visit(document.body);
    document.querySelectorAll(INDICATOR).forEach(noteEmptyContainer);
    found.saysLoading ||= [...document.querySelectorAll("[aria-busy=true]")].some(shows);
    return found;
  }

  // Not zero in a tab that has been used before.
  const begunAt = performance.now();
  let parsedAt = Infinity;
  addEventListener("DOMContentLoaded", () => {
    parsedAt = performance.now();
    const [headlines, articles] = ["h1", "article"].map((name) => [...document.getElementsByTagName(name)]);
    lectern.parsed = { address: location.href, title: document.title, headlines, articles };
  });
  globalThis.navigation?.addEventListener("navigate", (event) => {
    const isLate = performance.now() - parsedAt > PROMPT * 0.9;
    if (lectern.staysOnArticles && window === top && isLate && !event.destination.sameDocument && survey().characters >= ARTICLE) event.preventDefault();
  });

  const matches = (selector) => {
    try {
      return document.querySelector(selector) !== null;
    } catch {
      return true;
    }
  };

  // Asks work.js in this frame and in those below it that we can reach.
  function countWork(frame, total = { pending: 0, done: 0 }) {
    try {
      const add = ({ detail }) => {
        const [pending, done] = String(detail).split(" ").map((count) => Math.min(1e9, Math.abs(parseInt(count))) || 0);
        [total.pending, total.done] = [total.pending + pending, total.done + (done ?? 0)];
      };
      frame.addEventListener("lectern-work-counted", add);
      frame.dispatchEvent(new Event("lectern-count-work"));
      frame.removeEventListener("lectern-work-counted", add);
    } catch {
      // It is of another origin.
    }
    for (let index = 0; index < frame.length; index++) countWork(frame[index], total);
    return total;
  }

  // A survey lays the page out, so an action asks for one only if there is something that it might wait for.
  lectern.probe = async ({ selectors, needsSurvey, skipsSurvey, waitsForTimers }) => {
    const action = await lectern.awaitEffects?.(waitsForTimers);
    const work = countWork(window);
    const isParsing = document.readyState === "loading";
    const found = !skipsSurvey && (!action || (!isParsing && (needsSurvey || action.hasLateTimer || work.pending > 0))) ? survey() : null;
    const content = found && {
      ...found,
      lacksSelector: !selectors.every(matches),
      willRefresh: found.characters < ARTICLE && matches('meta[http-equiv="refresh" i][content*="url" i]'),
      hasThrown: reported.has("throws"),
      invitesExploring: !action && mayInvite(),
    };
    return { clock: performance.now() - begunAt, isParsing, isLoaded: document.readyState === "complete", content, work, action };
  };
})();

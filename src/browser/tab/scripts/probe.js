// Tells the `wait` module how far a page has come, and scrolls it. Runs in an isolated world.
globalThis.lectern = {};
(() => {
  // A page with this many characters is an article, not a stop on the way to one.
  const ARTICLE = 400;
  // A navigation later than this, in milliseconds of the page's clock, was set off by a timer.
  const PROMPT = 1000;
  const MAX_STOPS = 30;
  const NOT_CONTENT = new Set(["script", "style", "noscript", "template", "nav", "footer", "header", "svg"]);
  const FIELDS = new Set(["input", "select", "textarea"]);
  const LOADING = /^(?:\p{L}+ ){0,2}(?:loading|please wait|fetching|searching|connecting|checking your browser|just a moment|chargement|cargando|wird geladen|загрузка|読み込み中|加载中)(?:[ ,]+\p{L}+){0,4}\s*(?:…|\.{3})$|^(?:loading|please wait)\W*$/iu;
  // LOADING takes milliseconds to compile, so it is tried only on text that could match.
  const MAY_BE_LOADING = /(?:…|\.{3})$|^(?:loading|please wait)/i;
  const CONTAINER = /^(?:div|section|ul|ol|p|tbody|table|main|article|span)$/;
  const MAIN = "main, [role=main]";
  const INDICATOR = '[aria-busy=true], [class*="spinner" i], [class*="skeleton" i], .loading, .loader';

  const reported = new Set();
  const watched = new Set();
  for (const what of ["scrolls", "animates"]) addEventListener(`lectern-${what}`, () => reported.add(what));
  addEventListener("lectern-watched", ({ relatedTarget }) => {
    reported.add("animates");
    if (relatedTarget && relatedTarget.localName !== "img") watched.add(relatedTarget);
  });

  const shows = (element) => element?.checkVisibility({ opacityProperty: true, visibilityProperty: true });

  // An empty element that a script could be about to fill. A span before a heading or a sentence is a link's target.
  const isFillable = (element) => {
    if (element.localName.includes("-")) return !element.matches(":defined");
    const isAnchor = () => element.localName === "span" && !element.previousSibling?.textContent.trim() && element.parentNode.textContent.trim();
    return element.id && CONTAINER.test(element.localName) && !isAnchor();
  };
  const isBlank = ({ firstChild, lastChild }) => !firstChild || (firstChild === lastChild && firstChild.nodeType !== Node.ELEMENT_NODE && (firstChild.nodeType === Node.COMMENT_NODE || !firstChild.data.trim()));

  function survey() {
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
          found.saysLoading ||= text.length < 60 && MAY_BE_LOADING.test(text) && LOADING.test(text) && !node.parentElement?.closest("pre, code") && shows(node.parentElement ?? parent.host);
        } else if (node.nodeType === Node.ELEMENT_NODE && !NOT_CONTENT.has(node.localName)) {
          if (found.characters === 0 && FIELDS.has(node.localName) && shows(node)) found.characters = 1;
          if (node.shadowRoot) visit(node.shadowRoot);
          else if (isBlank(node) && isFillable(node)) noteEmptyContainer(node);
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
  addEventListener("DOMContentLoaded", () => (parsedAt = performance.now()));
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
  lectern.probe = async ({ selectors, needsSurvey, waitsForTimers }) => {
    const action = await lectern.awaitEffects?.(waitsForTimers);
    const work = countWork(window);
    const isParsing = document.readyState === "loading";
    const found = !action || (!isParsing && (needsSurvey || action.hasLateTimer || work.pending > 0)) ? survey() : null;
    const content = found && {
      ...found,
      lacksSelector: !selectors.every(matches),
      willRefresh: found.characters < ARTICLE && matches('meta[http-equiv="refresh" i][content*="url" i]'),
      reactsToScroll: reported.has("animates") || reported.has("scrolls") || window.onscroll !== null,
    };
    return { clock: performance.now() - begunAt, isParsing, isLoaded: document.readyState === "complete", content, work, action };
  };

  // Observers hear of a frame in a task after it.
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  // Brings into view everything that the page is watching for, then the end of the page.
  lectern.scroll = async () => {
    const visit = async (top) => {
      scrollTo({ top, behavior: "instant" });
      await frame();
    };
    await visit(0);
    const isInView = ({ top, bottom }) => top < innerHeight && bottom >= 0;
    const forgetSeen = () => watched.forEach((it) => (!it.checkVisibility() || isInView(it.getBoundingClientRect())) && watched.delete(it));
    forgetSeen();
    for (let stops = 0; watched.size > 0 && stops < MAX_STOPS; stops++) {
      const [next] = watched;
      watched.delete(next);
      next.scrollIntoView({ block: "start", behavior: "instant" });
      await frame();
      forgetSeen();
    }
    const end = document.scrollingElement?.scrollHeight ?? 0;
    if (end > innerHeight) await visit(end);
    else if (reported.has("scrolls")) document.dispatchEvent(new Event("scroll", { bubbles: true }));
  };
})();

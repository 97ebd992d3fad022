// Keeps to the story that was asked for, on a page that appends the next one as it scrolls.
(() => {
  const { all, contains, kindOf, lineage, parentOf, shows } = lectern.page;
  const { capture, omit, replace } = lectern.trees;
  /** A page with this many characters in paragraphs, under one headline, is a story. */
  const SHORTEST_STORY = 400;
  // A short story's successor is in view from the start, and so is loaded before we scroll.
  const { parsed } = lectern;
  const wasSent = parsed?.headlines.some((it) => it.isConnected);
  const own = (selector, sent) =>
    all(document.body, selector).filter((it) => shows(it) && (!wasSent || sent.includes(it)));
  const start = {
    path: location.pathname,
    title: document.title,
    headlines: own("h1", parsed?.headlines),
    articles: own("article", parsed?.articles),
  };
  /** @type {Tree | undefined} */
  let head;
  let hasEnded = false;

  /** @type {(element: Element) => number} */
  const proseIn = (element) => [...element.querySelectorAll("p")].reduce((sum, it) => sum + it.textContent.length, 0);
  const headline = start.headlines.find((it) => it.closest("article")) ?? start.headlines.at(-1);
  const story =
    headline && (headline.closest("article") ?? lineage(headline).find((it) => proseIn(it) >= SHORTEST_STORY));
  // A feed begins with several of its kind.
  const isAlone =
    story &&
    proseIn(story) >= SHORTEST_STORY &&
    start.headlines.filter((it) => story.contains(it)).length === 1 &&
    !start.articles.some(
      (it) => it !== story && !story.contains(it) && kindOf(it) === kindOf(story) && proseIn(it) >= SHORTEST_STORY,
    );
  const isLate = (it) =>
    it.matches("h1, article") &&
    !start.headlines.includes(it) &&
    !start.articles.includes(it) &&
    !contains(it, headline);
  const late = isAlone
    ? all(document.body, "h1, article")
        .filter(isLate)
        .map((it) => (it.localName === "h1" ? parentOf(it) : it))
        .filter((it) => !contains(it, headline))
    : [];
  const known = new Set(
    isAlone ? all(document.body, "h1, h2, p").filter((it) => !late.some((part) => contains(part, it))) : [],
  );

  /** The title and the metadata are those of the page as it first stood. */
  function remember() {
    head = document.head ? capture(document.head) : undefined;
  }

  /** Leaves out what follows the story if that is another one. Returns whether it is. */
  function omitNext() {
    if (!isAlone || !story.isConnected) return false;
    const hasMoved = location.pathname !== start.path && document.title !== start.title;
    const isTwin = (it) =>
      it.localName === "article" &&
      kindOf(it) === kindOf(story) &&
      !contains(story, it) &&
      story.localName === "article";
    // A reply in a thread is built like its first post, but has a name or the same words for a heading.
    const isHeadline = ({ textContent: words }) =>
      !words.includes(headline.textContent.trim()) && (/\S\s+\S/.test(words) || /[^\0-\u0dff]{4}/.test(words));
    const opensStory = (heading) =>
      isHeadline(heading) &&
      proseIn(
        heading.closest("article") ??
          lineage(heading).findLast((it) => !contains(it, headline) && it !== heading) ??
          parentOf(heading),
      ) >=
        SHORTEST_STORY / 2 &&
      ((heading.localName === "h1" &&
        !(story.localName === "article" && contains(story, heading) && heading.closest("article") === story)) ||
        hasMoved ||
        lineage(heading).some(isTwin));
    const next = all(document.body, "h1, h2").find(
      (it) =>
        !known.has(it) && opensStory(it) && headline.compareDocumentPosition(it) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (!next) return false;
    const isNew = (element) => !all(element, "h1, h2, p").some((it) => known.has(it));
    const first = lineage(next).findLast(isNew);
    for (const later of [...parentOf(first).children].slice([...parentOf(first).children].indexOf(first))) {
      if (
        (isNew(later) && later.querySelector("h1, h2, p")) ||
        (later.matches("h1, h2, p") && !known.has(/** @type {HTMLElement} */ (later)))
      )
        omit(later);
    }
    return (hasEnded = true);
  }

  /** Returns the story's address, if the page had changed that before we began. */
  function restore() {
    omitNext();
    if (head && document.head && (document.title !== start.title || location.pathname !== start.path))
      replace(document.head, [head]);
    if (!hasEnded || !wasSent || new URL(parsed.address).pathname === start.path) return;
    replace(document.head, [
      { opening: ["head", "", []], children: [{ opening: ["title", "", []], children: [parsed.title] }] },
    ]);
    return parsed.address;
  }

  lectern.story = { hasEnded: () => hasEnded, headline, omitNext, remember, restore };
})();

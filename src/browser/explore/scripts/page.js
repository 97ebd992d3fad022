// Questions about the live page that every part of exploring asks. They see into shadow roots.
(() => {
  const MARGINS =
    "nav, aside, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=menu], [role=menubar], [role=listbox], [role=search], [role=dialog], [role=alertdialog]";
  const MARGIN_NAMES =
    /(?:^|[\s_-])(?:sidebar|sidenav|navbar|menu|dropdown|cookies?|consent|modal|popup|facets?|filters|toc)(?:$|[\s_-])/i;
  const MAIN = "main, [role=main]";
  const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*="spinner" i], [class*="skeleton" i]';

  /** @type {(node: Node) => HTMLElement | null} */
  const parentOf = (node) => node.parentElement ?? /** @type {any} */ (node.parentNode)?.host ?? null;

  /** The element, then its ancestors. @param {HTMLElement} element */
  function lineage(element) {
    const line = [];
    for (let outer = element; outer; outer = parentOf(outer)) line.push(outer);
    return line;
  }

  /** @type {(outer: Node, inner: Node) => boolean} */
  const contains = (outer, inner) =>
    outer.contains(inner) || (lectern.shadowRoots.size > 0 && lineage(parentOf(inner)).some((it) => it === outer));

  /** @type {(root: Element) => ShadowRoot[]} */
  const shadowsIn = (root) => [...lectern.shadowRoots].filter((shadow) => contains(root, shadow.host));

  /** The root and what is below it, as far as they match. @type {(root: Element, selector: string) => HTMLElement[]} */
  const all = (root, selector) =>
    /** @type {any} */ ([
      ...(root.matches(selector) ? [root] : []),
      ...[root, ...shadowsIn(root)].flatMap((it) => [...it.querySelectorAll(selector)]),
    ]);

  /** @type {(element: Element) => boolean} */
  const shows = (element) =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display === "contents" && shows(parentOf(element)));

  /** What a person can read in it, on one line. @param {HTMLElement} element */
  function textOf(element) {
    if (!element?.isConnected || !shows(element)) return "";
    const inShadows = shadowsIn(element).flatMap((shadow) =>
      /** @type {HTMLElement[]} */ ([...shadow.children]).filter(shows),
    );
    return [element, ...inShadows]
      .map((it) => it.innerText ?? "")
      .join(" ")
      .replace(/\s+/g, " ")
      .trim();
  }

  /** Every text node that says something, seen or not. @param {Element} root */
  function textNodes(root) {
    const nodes = /** @type {Text[]} */ ([]);
    for (const tree of [root, ...shadowsIn(root)]) {
      const walker = document.createTreeWalker(tree, NodeFilter.SHOW_TEXT);
      for (let node; (node = /** @type {Text} */ (walker.nextNode()));) {
        if (/\S/.test(node.data) && !/^(?:script|style|noscript)$/.test(node.parentElement?.localName))
          nodes.push(node);
      }
    }
    return nodes;
  }

  /** @type {(element: Element) => string} */
  const namesOf = (element) => `${element.getAttribute("class") ?? ""} ${element.id}`;

  /** Whether it lies outside menus, sidebars and dialogs. A wrapper of the whole page may be named like one. @param {HTMLElement} element */
  function isContent(element) {
    const isPageEdge = (it) => it.matches("header, footer") && !it.parentElement?.closest(`${MAIN}, article, section`);
    const isMargin = (it) => it.matches(MARGINS) || isPageEdge(it) || MARGIN_NAMES.test(namesOf(it));
    const isWrapper = (it) =>
      it.matches(`html, body, ${MAIN}`) ||
      it.querySelector(`${MAIN}, article h1`) ||
      (!it.matches(MARGINS) && it.querySelector("h1"));
    // So may what a page is there to show: it has a table, or much of the main text.
    const isSubject = (it) =>
      it.closest(MAIN) &&
      !it.matches("nav, dialog, [role$=dialog], [role=navigation], [role=menu]") &&
      (it.querySelector("table, [role=grid]") || 2 * it.textContent.length > it.closest(MAIN).textContent.length);
    return !lineage(element).some((it) => isMargin(it) && !isWrapper(it) && !isSubject(it));
  }

  /** @type {(element: HTMLElement) => boolean} */
  const isLoading = (element) =>
    all(element, BUSY).some(
      (it) => shows(it) && it.getBoundingClientRect().height > 0 && !it.matches("[role=progressbar][aria-hidden=true]"),
    ) || textNodes(element).some((node) => lectern.saysLoading(node.data.trim()) && shows(parentOf(node)));

  /** Finds the element again, or the one that a script has built in its place. @param {HTMLElement} element @returns {() => HTMLElement | undefined} */
  function locator(element) {
    const steps = lineage(element).map((it) => ({
      it,
      index: Array.prototype.indexOf.call(it.parentNode?.children ?? [], it),
    }));
    return () => {
      let level = steps.findIndex(({ it }) => it.isConnected);
      let found = steps[level]?.it;
      while (found && level-- > 0)
        found = /** @type {HTMLElement} */ ((found.shadowRoot ?? found).children[steps[level].index]);
      return found?.localName === element.localName ? found : undefined;
    };
  }

  /** @type {(elements: HTMLElement[]) => HTMLElement} */
  const commonAncestor = (elements) =>
    lineage(elements[0]).find((outer) => elements.every((it) => contains(outer, it)));

  /** Equal for elements that are built alike. @type {(element: Element) => string} */
  const kindOf = (element) => `${element.localName}.${element.classList[0] ?? ""}`;

  // Observers hear of a frame in a task after it.
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  lectern.page = {
    MAIN,
    all,
    commonAncestor,
    contains,
    isContent,
    isLoading,
    kindOf,
    lineage,
    locator,
    namesOf,
    nextFrame,
    parentOf,
    shows,
    textNodes,
    textOf,
  };
})();

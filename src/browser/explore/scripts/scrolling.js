// Scrolls the window and inner panes to their ends while that brings more, and sweeps those that drop what has passed.
(() => {
  const { MAIN, all, commonAncestor, contains, isContent, lineage, nextFrame, parentOf, shows, textNodes } =
    lectern.page;
  const { markGap } = lectern.trees;
  const { handled, progress } = lectern.controls;
  const { AFTER_JUMP, GRID, MAX_LOADS, follow, goTo, innerPanes, isWindow, jump, sidewaysOf } = lectern.panes;
  const { hollows, sweep, swept } = lectern.sweep;
  const MAX_WATCHED_STOPS = 60;
  /** A scroll that adds fewer characters than this has loaded nothing. */
  const LEAST_GAIN = 37;

  /** Every pane that has grown since it was last scrolled, as one task. @param {HTMLElement} root @returns {Pane[][]} */
  function find(root) {
    const panes = lectern.reactsToScroll() ? innerPanes(root) : [];
    return panes.length ? [panes] : [];
  }

  /** The window, if it has grown since it was last scrolled. @param {HTMLElement} root @returns {Pane[][]} */
  function findWindow(root) {
    const element = /** @type {HTMLElement} */ (document.scrollingElement);
    const mayLoad = () =>
      root === document.body ||
      [...lectern.watched].some((it) => contains(root, it) && shows(it)) ||
      hollows(root).length > 0;
    return element &&
      lectern.reactsToScroll() &&
      !lectern.story.hasEnded() &&
      handled.get(element) !== element.scrollHeight &&
      mayLoad()
      ? [[{ element }]]
      : [];
  }

  /** Brings into view what the page is watching for, and tall empty places. */
  async function visitWatched() {
    const { watched } = lectern;
    const isInView = ({ top, bottom }) => top < innerHeight && bottom >= 0;
    const forgetSeen = () =>
      watched.forEach((it) => (!it.checkVisibility() || isInView(it.getBoundingClientRect())) && watched.delete(it));
    for (const blank of all(document.body, "div:empty, section:empty")
      .filter((it) => it.offsetHeight > 200)
      .slice(0, MAX_WATCHED_STOPS)) {
      jump(document.scrollingElement, { top: scrollY + blank.getBoundingClientRect().top - innerHeight / 4 });
    }
    jump(document.scrollingElement, { top: 0 });
    if (watched.size) await nextFrame();
    forgetSeen();
    for (let stops = 0; watched.size > 0 && stops < MAX_WATCHED_STOPS; stops++) {
      const [next] = watched;
      watched.delete(next);
      next.scrollIntoView({ block: "start", behavior: "instant" });
      await nextFrame();
      forgetSeen();
    }
  }

  /** @type {(pane: Pane) => Map<string, Text>} */
  const textsIn = (pane) =>
    new Map(textNodes(isWindow(pane) ? document.body : pane.element).map((node) => [node.data, node]));
  /** @type {(pane: Pane) => number} */
  const sizeOf = (pane) =>
    textNodes(isWindow(pane) ? document.body : pane.element).reduce((sum, node) => sum + node.length, 0);
  /**
   * The element whose rows come and go, if the texts that a scroll took away come back with the pane's start.
   * @param {Pane} pane @param {string[]} lost @param {Text[]} gained @returns {Steps<HTMLElement | undefined>}
   */
  async function* virtualRegion(pane, lost, gained) {
    const lasting = new Set(gained.slice(0, 200).flatMap((node) => lineage(parentOf(node))));
    const returned = (texts = textsIn(pane)) =>
      lost
        .map((it) => texts.get(it))
        .filter(Boolean)
        .map(parentOf);
    goTo(pane, Boolean(pane.startsAtEnd));
    const sideways = sidewaysOf(pane);
    if (sideways) jump(sideways, { left: 0 });
    yield* follow(() => returned().length > 1);
    const holders = [...new Set(returned())].filter((it) => shows(it) && isContent(it));
    if (holders.length < 2) return;
    const region = lineage(commonAncestor(holders)).find((it) => lasting.has(it) || !gained.length);
    return region?.closest(GRID) ?? region?.closest("table") ?? region;
  }

  /** The panes that loaded more for as long as we went on. @type {WeakSet<Element>} */
  const endless = new WeakSet();

  /** @param {Pane[]} given @returns {Steps<void>} */
  async function* read(given) {
    let panes = given.filter(({ element }) => !endless.has(element));
    const starts = new Map(panes.map((pane) => [pane, textsIn(pane)]));
    for (let loads = 0; panes.length; loads++) {
      const [sizes, extents, failures] = [
        panes.map(sizeOf),
        panes.map((it) => it.element.scrollHeight),
        progress.failures,
      ];
      if (panes.some(isWindow) || lectern.watched.size) await visitWatched();
      for (const pane of panes) {
        goTo(pane, !pane.startsAtEnd);
        const sideways = pane.element.closest(GRID) && sidewaysOf(pane);
        if (sideways) jump(sideways, { left: sideways.scrollWidth });
      }
      await nextFrame();
      yield { wait: AFTER_JUMP };
      if (lectern.story.omitNext()) break;
      const growing = [];
      for (const [index, pane] of panes.entries()) {
        const [before, now] = [starts.get(pane), textsIn(pane)];
        const lost = [...before.keys()].filter((it) => !now.has(it));
        const gained = [...now].filter(([it]) => !before.has(it)).map(([, node]) => node);
        const isInSwept = (node) =>
          lineage(parentOf(node)).some(
            (it) => swept.has(it) && lectern.edits.has(it) && !contains(pane.element, it) === isWindow(pane),
          );
        const region =
          lost.length > 1 &&
          !(gained.length && gained.every(isInSwept) && !isWindow(pane)) &&
          (yield* virtualRegion(pane, lost, gained));
        const hasGained =
          sizeOf(pane) > sizes[index] + LEAST_GAIN &&
          (pane.element.scrollHeight > extents[index] || lectern.watched.size > 0 || loads === 0);
        const place = () =>
          gained.length
            ? parentOf(gained.findLast((node) => node.isConnected) ?? pane.element.firstChild)
            : (document.querySelector(MAIN) ?? document.body);
        if (region) {
          yield* sweep(pane, region);
        } else if (hasGained && (loads === MAX_LOADS || progress.isOver)) {
          endless.add(pane.element);
          markGap(place(), "more");
        } else if (hasGained) {
          growing.push(pane);
        } else if (progress.failures > failures) {
          markGap(place(), "request");
        }
      }
      panes = growing;
    }
    for (const pane of given) {
      const sideways = pane.element.closest(GRID) && sidewaysOf(pane);
      if (sideways?.scrollLeft) jump(sideways, { left: 0 });
      if (!isWindow(pane)) goTo(pane, false);
      handled.set(pane.element, pane.element.scrollHeight);
    }
  }

  lectern.scrolling = { innerPanes: { find, read }, page: { find: findWindow, read } };
})();

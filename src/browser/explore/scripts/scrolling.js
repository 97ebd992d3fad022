// Scrolls the window and inner panes: to their ends while that brings more, and row by row if they drop what has passed.
(() => {
  const { MAIN, all, commonAncestor, contains, isContent, isLoading, lineage, locator, nextFrame, parentOf, shows, textNodes } = lectern.page;
  const { discardEdits, markGap, replace, text } = lectern.trees;
  const { handled, progress } = lectern.controls;
  const { absorb, copy, distance, landmarks, result, slotFor } = lectern.windows;
  // On the page's clock, in milliseconds. The first is long enough for figures that count up.
  const AFTER_JUMP = 3500;
  const AFTER_STOP = 250;
  const MAX_LOADS = 30;
  const MAX_STOPS = 1000;
  const MAX_WATCHED_STOPS = 60;
  /** A scroll that adds fewer characters than this has loaded nothing. */
  const LEAST_GAIN = 37;
  /** The share of a pane by which it is moved, so that each copy overlaps the last. */
  const STRIDE = 0.83;
  const GRID = "[role=grid], [role=treegrid], [role=table]";

  /** @typedef {{element: HTMLElement, followsWheel?: boolean, lastEnd?: number, startsAtEnd?: boolean}} Pane */

  /** @type {(pane: Pane) => boolean} */
  const isWindow = ({ element }) => element === document.scrollingElement;
  /** @type {(pane: Pane) => number} */
  const heightOf = (pane) => Math.min(isWindow(pane) ? innerHeight : pane.element.clientHeight, 2 * innerHeight);
  /** @type {(element: Element, axis: "X" | "Y") => boolean} */
  const scrolls = (element, axis) => (axis === "Y" ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth) > 20 && /auto|scroll/.test(getComputedStyle(element)[`overflow${axis}`]);

  /** The browser would send the event only with its next frame. @param {Element} element @param {ScrollToOptions} place */
  function jump(element, place) {
    element.scrollTo({ ...place, behavior: "instant" });
    const isPage = element === document.scrollingElement;
    (isPage ? document : element).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  }

  /** @param {Pane} pane @param {number} deltaY */
  function turnWheel({ element }, deltaY) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const texts = textNodes(element);
    const target = texts[texts.length >> 1]?.parentElement ?? element;
    target.dispatchEvent(new WheelEvent("wheel", /** @type {WheelEventInit} */ ({ deltaY, wheelDeltaY: -deltaY, clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true, composed: true })));
  }

  /** @type {(pane: Pane, isEnd: boolean) => void} */
  const goTo = (pane, isEnd) => (pane.followsWheel ? turnWheel(pane, isEnd ? 1e7 : -1e7) : jump(pane.element, { top: isEnd ? pane.element.scrollHeight : 0 }));

  /** @param {HTMLElement} root @returns {Pane[]} */
  function innerPanes(root) {
    const isDue = (it) => handled.get(it) !== it.scrollHeight && it !== document.scrollingElement && it.textContent.trim() && shows(it) && isContent(it);
    const overflows = (it) => it.clientHeight > 40 && (scrolls(it, "Y") || (it.closest(GRID) && scrolls(it, "X")));
    const native = all(root, ":not(a, b, code, em, i, li, p, span, strong, td, th, tr, svg *, textarea, select)").filter((it) => overflows(it) && (it.textContent.trim() || it.shadowRoot));
    const clips = (it) => getComputedStyle(it).overflowY !== "visible" && it.clientHeight > 40 && it.scrollHeight > it.clientHeight + 20;
    const isWheeled = (it) => contains(root, it) && !it.matches(`html, body, :has(${MAIN}, h1)`) && !native.some((pane) => contains(it, pane) || pane === parentOf(it)) && all(it, ":scope > *, :scope > * > *").concat(it).some(clips);
    const wheeled = [...lectern.wheelTargets].filter((it) => it.isConnected && isWheeled(it));
    const panes = native.map((element) => ({ element, startsAtEnd: element.scrollTop > 0 && element.scrollTop + element.clientHeight > element.scrollHeight - 5 }));
    return [...panes, ...wheeled.filter((it) => !wheeled.some((inner) => inner !== it && contains(it, inner))).map((element) => ({ element, followsWheel: true }))].filter(({ element }) => isDue(element));
  }

  /** Every pane that has grown since it was last scrolled, as one task. @param {HTMLElement} root @returns {Pane[][]} */
  function find(root) {
    const panes = lectern.reactsToScroll() ? innerPanes(root) : [];
    return panes.length ? [panes] : [];
  }

  /** The window, if it has grown since it was last scrolled. @param {HTMLElement} root @returns {Pane[][]} */
  function findWindow(root) {
    const element = /** @type {HTMLElement} */ (document.scrollingElement);
    const mayLoad = () => root === document.body || [...lectern.watched].some((it) => contains(root, it) && shows(it)) || hollows(root).length > 0;
    return element && lectern.reactsToScroll() && !lectern.story.hasEnded() && handled.get(element) !== element.scrollHeight && mayLoad() ? [[{ element }]] : [];
  }

  /** Brings into view what the page is watching for, and tall empty places. */
  async function visitWatched() {
    const { watched } = lectern;
    const isInView = ({ top, bottom }) => top < innerHeight && bottom >= 0;
    const forgetSeen = () => watched.forEach((it) => (!it.checkVisibility() || isInView(it.getBoundingClientRect())) && watched.delete(it));
    for (const blank of all(document.body, "div:empty, section:empty").filter((it) => it.offsetHeight > 200).slice(0, MAX_WATCHED_STOPS)) {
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
  const textsIn = (pane) => new Map(textNodes(isWindow(pane) ? document.body : pane.element).map((node) => [node.data, node]));
  /** @type {(pane: Pane) => number} */
  const sizeOf = (pane) => textNodes(isWindow(pane) ? document.body : pane.element).reduce((sum, node) => sum + node.length, 0);
  /** @type {(pane: Pane) => HTMLElement | undefined} */
  const sidewaysOf = (pane) => (isWindow(pane) ? undefined : all(pane.element.closest(GRID) ?? pane.element, "*").filter((it) => scrolls(it, "X")).sort((a, b) => b.textContent.length - a.textContent.length)[0]);

  /** Lets the page follow a scroll. Some pages do so only when a frame is drawn. @param {() => boolean} hasFollowed @returns {Steps<void>} */
  async function* follow(hasFollowed) {
    yield { wait: AFTER_STOP };
    if (hasFollowed()) return;
    await nextFrame();
    yield { wait: AFTER_STOP };
  }

  /**
   * The element whose rows come and go, if the texts that a scroll took away come back with the pane's start.
   * @param {Pane} pane @param {string[]} lost @param {Text[]} gained @returns {Steps<HTMLElement | undefined>}
   */
  async function* virtualRegion(pane, lost, gained) {
    const lasting = new Set(gained.slice(0, 200).flatMap((node) => lineage(parentOf(node))));
    const returned = (texts = textsIn(pane)) => lost.map((it) => texts.get(it)).filter(Boolean).map(parentOf);
    goTo(pane, Boolean(pane.startsAtEnd));
    const sideways = sidewaysOf(pane);
    if (sideways) jump(sideways, { left: 0 });
    yield* follow(() => returned().length > 1);
    const holders = [...new Set(returned())].filter((it) => shows(it) && isContent(it));
    if (holders.length < 2) return;
    const region = lineage(commonAncestor(holders)).find((it) => lasting.has(it) || !gained.length);
    return region?.closest(GRID) ?? region?.closest("table") ?? region;
  }

  /** Collects the rows of a virtual list as they pass. @param {Pane} pane @param {HTMLElement} start @returns {Steps<void>} */
  async function* sweep(pane, start) {
    const [{ element }, region] = [pane, locator(start)];
    const offset = () => (pane.followsWheel ? undefined : element.scrollTop);
    const sign = () => region()?.textContent;
    const sideways = sidewaysOf(pane);
    const span = () => region().getBoundingClientRect();
    let [whole, marks, y, position, isWhole] = [null, null, 0, 0, false];
    // The pixels that a pane moves for each that the wheel reports, and what it was last sent.
    let [gearing, sent] = [1, 0];
    let [movesSideways, loads, extent] = [Boolean(sideways), 0, element.scrollHeight];
    const move = async function* (act) {
      const [before, failures] = [sign(), progress.failures];
      act();
      yield* follow(() => sign() !== before);
      for (let tries = 0; tries < 2 && region() && isLoading(region()) && !progress.isOver; tries++) yield { wait: AFTER_JUMP };
      if (progress.failures > failures && region()) markGap(parentOf(region()), "request");
    };
    discardEdits(start);
    lectern.explored.add(start);
    if (pane.startsAtEnd) yield* move(() => goTo(pane, false));
    if (isWindow(pane) && span().top > innerHeight) yield* move(() => jump(element, { top: span().top + scrollY }));

    for (let stop = 0; stop < MAX_STOPS && !progress.isOver && region() && loads <= MAX_LOADS; stop++) {
      for (const folds of lectern.folds.find(region())) yield* lectern.folds.read(folds, async function* () {});
      if (!region()) break;
      const fresh = copy(region());
      const now = landmarks(fresh);
      if (whole) {
        const moved = distance(marks, now, pane.followsWheel ? undefined : offset() - position);
        if (moved === undefined) {
          isWhole = text(fresh) === text(whole.last);
          break;
        }
        // Only a full stride shows the gearing, since the last one is cut short.
        if (pane.followsWheel && stop === 1) gearing = moved / sent;
        y += moved;
        absorb(whole, fresh, { x: 0, y, stop });
      }
      whole ??= slotFor(fresh, { x: 0, y, stop });
      [marks, position] = [now, offset()];

      for (let left = 0; movesSideways && left + sideways.clientWidth < sideways.scrollWidth - 1 && !progress.isOver; ) {
        const before = sign();
        yield* move(() => jump(sideways, { left: left + STRIDE * 0.8 * sideways.clientWidth }));
        if (sideways.scrollLeft <= left || !region()) break;
        left = sideways.scrollLeft;
        if (sign() !== before) absorb(whole, copy(region()), { x: left, y, stop, isSideways: true });
      }
      // All columns are there from the start.
      movesSideways &&= stop > 0 || sign() !== undefined && text(whole.last) !== text(fresh);
      if (sideways?.scrollLeft) jump(sideways, { left: 0 });

      // Rows that are already there, below the edge of the pane, need no stop of their own.
      const paneTop = isWindow(pane) ? 0 : element.getBoundingClientRect().top;
      const tops = [...now.values()].filter((top) => top !== null).sort((a, b) => a - b);
      const reach = tops.reduce((last, top) => (top > last && top - last < heightOf(pane) / 2 ? top : last), paneTop) - paneTop;
      const stride = Math.round(Math.max(STRIDE * heightOf(pane), pane.followsWheel ? 0 : reach - (1 - STRIDE) * heightOf(pane))) | 1;
      if (pane.followsWheel) {
        yield* move(() => turnWheel(pane, (sent = stop ? stride / gearing : stride / 4)));
        continue;
      }
      const isPast = () => isWindow(pane) && span().bottom < 0;
      if (element.scrollTop + heightOf(pane) > element.scrollHeight - 2 || isPast()) {
        // The end may load more.
        yield { wait: AFTER_JUMP };
        isWhole = !progress.isOver && (isPast() || element.scrollTop + heightOf(pane) > element.scrollHeight - 2);
        if (isWhole && region() && text(copy(region())) === text(fresh)) break;
        if (isWhole && stop > 0 && position === pane.lastEnd) break;
        [isWhole, pane.lastEnd] = [false, position];
      }
      if (element.scrollHeight > extent + heightOf(pane) / 2) loads++;
      extent = element.scrollHeight;
      yield* move(() => jump(element, { top: position + stride }));
    }
    goTo(pane, false);
    yield { wait: AFTER_STOP };
    if (!region()) return void markGap(document.body, "rows");
    if (whole) replace(region(), [result(whole)]);
    if (!isWhole) markGap(parentOf(region()), "rows");
    swept.add(region());
  }

  /** @type {WeakSet<Element>} */
  const swept = new WeakSet();
  /** The panes that loaded more for as long as we went on. @type {WeakSet<Element>} */
  const endless = new WeakSet();

  /** @param {Pane[]} all @returns {Steps<void>} */
  async function* read(all) {
    let panes = all.filter(({ element }) => !endless.has(element));
    const starts = new Map(panes.map((pane) => [pane, textsIn(pane)]));
    for (let loads = 0; panes.length; loads++) {
      const [sizes, extents, failures] = [panes.map(sizeOf), panes.map((it) => it.element.scrollHeight), progress.failures];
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
        const isInSwept = (node) => lineage(parentOf(node)).some((it) => swept.has(it) && lectern.edits.has(it) && !contains(pane.element, it) === isWindow(pane));
        const region = lost.length > 1 && !(gained.length && gained.every(isInSwept) && !isWindow(pane)) && (yield* virtualRegion(pane, lost, gained));
        const hasGained = sizeOf(pane) > sizes[index] + LEAST_GAIN && (pane.element.scrollHeight > extents[index] || lectern.watched.size > 0 || loads === 0);
        const place = () => (gained.length ? parentOf(gained.findLast((node) => node.isConnected) ?? pane.element.firstChild) : (document.querySelector(MAIN) ?? document.body));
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
    for (const pane of all) {
      const sideways = pane.element.closest(GRID) && sidewaysOf(pane);
      if (sideways?.scrollLeft) jump(sideways, { left: 0 });
      if (!isWindow(pane)) goTo(pane, false);
      handled.set(pane.element, pane.element.scrollHeight);
    }
  }

  /** Lists that have room for far more rows than they hold. @param {HTMLElement} root @returns {HTMLElement[]} */
  function hollows(root) {
    const isHollow = (sizer) => {
      const list = sizer.textContent.trim() ? sizer : parentOf(sizer);
      const rows = lineage(textNodes(list).at(-1)?.parentElement ?? list).map((it) => [...it.children].filter((row) => row.textContent.trim())).find((rows) => rows.length > 3 && contains(list, rows[0]) && rows.every((row) => row.localName === rows[0].localName || row.className === rows[0].className));
      const boxes = rows?.map((row) => row.getBoundingClientRect()) ?? [];
      const covered = Math.max(...boxes.map((it) => it.bottom)) - Math.min(...boxes.map((it) => it.top));
      const isPacked = boxes.reduce((sum, it) => sum + it.height, 0) > 0.8 * covered;
      // Rows that end within a box that does not scroll have not been cut off by it.
      const clip = lineage(list).slice(1, 4).find((it) => getComputedStyle(it).overflowY === "hidden");
      const isCutOff = !clip || boxes.some((it) => it.bottom > clip.getBoundingClientRect().bottom + 1);
      return rows && isPacked && isCutOff && covered + 600 < list.getBoundingClientRect().height * 0.7 && (sizer === list || rows[0].parentElement === list);
    };
    const tall = all(root, '[style*="height"], [style*="padding"]').filter((it) => [it.style.height, it.style.minHeight, it.style.paddingBottom].some((size) => size.endsWith("px") && parseFloat(size) > 1200));
    return tall.filter((it) => !lineage(it).some((outer) => swept.has(outer)) && !all(it, "*").some((inner) => swept.has(inner)) && shows(it) && isHollow(it) && isContent(it));
  }

  lectern.panes = { find, read, hollows };
  lectern.window = { find: findWindow, read };
})();

// Moves through a virtual list from end to end, and knows one that has not been read.
(() => {
  const { all, contains, isContent, isLoading, lineage, locator, nextFrame, parentOf, shows, textNodes } = lectern.page;
  const { discardEdits, markGap, replace, text } = lectern.trees;
  const { progress } = lectern.controls;
  const { absorb, copy, distance, landmarks, result, slotFor } = lectern.windows;
  const { AFTER_JUMP, AFTER_STOP, MAX_LOADS, follow, goTo, heightOf, isWindow, jump, sidewaysOf, turnWheel } =
    lectern.panes;
  const MAX_STOPS = 1000;
  /** The share of a pane by which it is moved, so that each copy overlaps the last. */
  const STRIDE = 0.83;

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
      // A list learns the heights of its new rows when they are drawn, and then moves them.
      await nextFrame();
      yield { wait: AFTER_STOP };
      for (let tries = 0; tries < 2 && region() && isLoading(region()) && !progress.isOver; tries++)
        yield { wait: AFTER_JUMP };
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

      for (let left = 0; movesSideways && left + sideways.clientWidth < sideways.scrollWidth - 1 && !progress.isOver;) {
        const before = sign();
        yield* move(() => jump(sideways, { left: left + STRIDE * 0.8 * sideways.clientWidth }));
        if (sideways.scrollLeft <= left || !region()) break;
        left = sideways.scrollLeft;
        if (sign() !== before) absorb(whole, copy(region()), { x: left, y, stop, isSideways: true });
      }
      // All columns are there from the start.
      movesSideways &&= stop > 0 || text(whole.last) !== text(fresh);
      if (sideways?.scrollLeft) jump(sideways, { left: 0 });

      // Rows that are already there, below the edge of the pane, need no stop of their own.
      const paneTop = isWindow(pane) ? 0 : element.getBoundingClientRect().top;
      const tops = [...now.values()].filter((top) => top !== null).sort((a, b) => a - b);
      const reach =
        tops.reduce((last, top) => (top > last && top - last < heightOf(pane) / 2 ? top : last), paneTop) - paneTop;
      const stride =
        Math.round(Math.max(STRIDE * heightOf(pane), pane.followsWheel ? 0 : reach - (1 - STRIDE) * heightOf(pane))) |
        1;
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
  /** Lists that have room for far more rows than they hold. @param {HTMLElement} root @returns {HTMLElement[]} */
  function hollows(root) {
    const isHollow = (sizer) => {
      const list = sizer.textContent.trim() ? sizer : parentOf(sizer);
      const rows = lineage(textNodes(list).at(-1)?.parentElement ?? list)
        .map((it) => [...it.children].filter((row) => row.textContent.trim()))
        .find(
          (rows) =>
            rows.length > 3 &&
            contains(list, rows[0]) &&
            rows.every((row) => row.localName === rows[0].localName || row.className === rows[0].className),
        );
      const boxes = rows?.map((row) => row.getBoundingClientRect()) ?? [];
      const covered = Math.max(...boxes.map((it) => it.bottom)) - Math.min(...boxes.map((it) => it.top));
      const isPacked = boxes.reduce((sum, it) => sum + it.height, 0) > 0.8 * covered;
      // Rows that end within a box that does not scroll have not been cut off by it.
      const clip = lineage(list)
        .slice(1, 4)
        .find((it) => getComputedStyle(it).overflowY === "hidden");
      const isCutOff = !clip || boxes.some((it) => it.bottom > clip.getBoundingClientRect().bottom + 1);
      return (
        rows &&
        isPacked &&
        isCutOff &&
        covered + 600 < list.getBoundingClientRect().height * 0.7 &&
        (sizer === list || rows[0].parentElement === list)
      );
    };
    const tall = all(root, '[style*="height"], [style*="padding"]').filter((it) =>
      [it.style.height, it.style.minHeight, it.style.paddingBottom].some(
        (size) => size.endsWith("px") && parseFloat(size) > 1200,
      ),
    );
    return tall.filter(
      (it) =>
        !lineage(it).some((outer) => swept.has(outer)) &&
        !all(it, "*").some((inner) => swept.has(inner)) &&
        shows(it) &&
        isHollow(it) &&
        isContent(it),
    );
  }

  lectern.sweep = { hollows, sweep, swept };
})();

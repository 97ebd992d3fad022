// The parts of a page that scroll, and how each is moved.
(() => {
  const { MAIN, all, contains, isContent, nextFrame, parentOf, shows, textNodes } = lectern.page;
  const { handled } = lectern.controls;
  // On the page's clock, in milliseconds. The first is long enough for figures that count up.
  const AFTER_JUMP = 3500;
  const AFTER_STOP = 250;
  const MAX_LOADS = 30;
  const GRID = "[role=grid], [role=treegrid], [role=table]";

  /** @type {(pane: Pane) => boolean} */
  const isWindow = ({ element }) => element === document.scrollingElement;
  /** @type {(pane: Pane) => number} */
  const heightOf = (pane) => Math.min(isWindow(pane) ? innerHeight : pane.element.clientHeight, 2 * innerHeight);
  /** @type {(element: Element, axis: "X" | "Y") => boolean} */
  const scrolls = (element, axis) =>
    (axis === "Y" ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth) > 20 &&
    /auto|scroll/.test(getComputedStyle(element)[`overflow${axis}`]);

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
    target.dispatchEvent(
      new WheelEvent(
        "wheel",
        /** @type {WheelEventInit} */ ({
          deltaY,
          wheelDeltaY: -deltaY,
          clientX: x + width / 2,
          clientY: y + height / 2,
          bubbles: true,
          cancelable: true,
          composed: true,
        }),
      ),
    );
  }

  /** @type {(pane: Pane, isEnd: boolean) => void} */
  const goTo = (pane, isEnd) =>
    pane.followsWheel
      ? turnWheel(pane, isEnd ? 1e7 : -1e7)
      : jump(pane.element, { top: isEnd ? pane.element.scrollHeight : 0 });

  /** @param {HTMLElement} root @returns {Pane[]} */
  function innerPanes(root) {
    const isDue = (it) =>
      handled.get(it) !== it.scrollHeight &&
      it !== document.scrollingElement &&
      it.textContent.trim() &&
      shows(it) &&
      isContent(it);
    const overflows = (it) => it.clientHeight > 40 && (scrolls(it, "Y") || (it.closest(GRID) && scrolls(it, "X")));
    const native = all(
      root,
      ":not(a, b, code, em, i, li, p, span, strong, td, th, tr, svg *, textarea, select)",
    ).filter((it) => overflows(it) && (it.textContent.trim() || it.shadowRoot));
    const clips = (it) =>
      getComputedStyle(it).overflowY !== "visible" && it.clientHeight > 40 && it.scrollHeight > it.clientHeight + 20;
    const isWheeled = (it) =>
      contains(root, it) &&
      !it.matches(`html, body, :has(${MAIN}, h1)`) &&
      !native.some((pane) => contains(it, pane) || pane === parentOf(it)) &&
      all(it, ":scope > *, :scope > * > *").concat(it).some(clips);
    const wheeled = [...lectern.wheelTargets].filter((it) => it.isConnected && isWheeled(it));
    const panes = native.map((element) => ({
      element,
      startsAtEnd: element.scrollTop > 0 && element.scrollTop + element.clientHeight > element.scrollHeight - 5,
    }));
    return [
      ...panes,
      ...wheeled
        .filter((it) => !wheeled.some((inner) => inner !== it && contains(it, inner)))
        .map((element) => ({ element, followsWheel: true })),
    ].filter(({ element }) => isDue(element));
  }

  /** @type {(pane: Pane) => HTMLElement | undefined} */
  const sidewaysOf = (pane) =>
    isWindow(pane)
      ? undefined
      : all(pane.element.closest(GRID) ?? pane.element, "*")
          .filter((it) => scrolls(it, "X"))
          .sort((a, b) => b.textContent.length - a.textContent.length)[0];

  /** Lets the page follow a scroll. Some pages do so only when a frame is drawn. @param {() => boolean} hasFollowed @returns {Steps<void>} */
  async function* follow(hasFollowed) {
    yield { wait: AFTER_STOP };
    if (hasFollowed()) return;
    await nextFrame();
    yield { wait: AFTER_STOP };
  }

  lectern.panes = {
    AFTER_JUMP,
    AFTER_STOP,
    GRID,
    MAX_LOADS,
    follow,
    goTo,
    heightOf,
    innerPanes,
    isWindow,
    jump,
    sidewaysOf,
    turnWheel,
  };
})();

// Writes the page as a person's browser has composed it, in the form that dom/snapshot.rs reads.
// It only reports: computed styles as CSS declarations, and geometry as facts. extract/hidden.rs decides what they mean.
(() => {
  const MAX_LENGTH = 64 << 20;
  const MAX_DEPTH = 1500;
  const CLEAR = "rgba(0, 0, 0, 0)";
  const UNSTYLED = new Set(["head", "script", "style", "template", "noscript", "math", "br", "source", "area", "option"]);
  const MEDIA = new Set(["img", "video", "canvas", "svg", "picture"]);

  // The snapshots of frames, by the element that holds each.
  lectern.framed = new WeakMap();

  const overlaps = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
  const paints = (style) => style.backgroundImage !== "none" || style.backgroundColor !== CLEAR;
  const channels = (color) => color.match(/[\d.]+/g)?.map(Number) ?? [];
  // A page has few pairs of colours, and many elements.
  const nearness = new Map();
  const isNear = (a, b) => {
    if (!nearness.has(a + b)) nearness.set(a + b, channels(a).every((value, index) => index > 2 || Math.abs(value - channels(b)[index]) < 40) || a.startsWith("rgba"));
    return nearness.get(a + b);
  };

  function isOffScreen(box, position, around) {
    if (box.width === 0 && box.height === 0) return false;
    if (position === "fixed") return !overlaps(box, { left: -1, top: -1, right: innerWidth, bottom: innerHeight }) && box.height > 0;
    if (around.isScrolled) return false;
    const isBefore = box.bottom + scrollY < 0 || (box.right + scrollX < 0 && (document.dir !== "rtl" || box.right < -innerWidth));
    const isClipped = position === "absolute" && around.clip && box.width > 0 && box.height > 0 && !overlaps(box, around.clip);
    return isBefore || isClipped || (position !== "static" && box.left > 4 * innerWidth && !around.scrollsSideways);
  }

  // Returns the declarations of one element, what its children need to know, and its facts if it has any.
  function describe(element, around, painters) {
    const style = getComputedStyle(element);
    const { display, position, visibility, opacity, color, fontSize, backgroundColor, backgroundImage } = style;
    // Each property that is read costs as much as the rest of the work on an element, and most elements are inline.
    const overflow = display === "inline" && !MEDIA.has(element.localName) ? "visible" : style.overflow;
    const inner = { ...around, style, visibility, color, fontSize, lines: style.whiteSpaceCollapse, hasBox: around.hasBox && display !== "none" };
    let css = `display:${display};`;
    let facts;
    const copy = (property, usual) => {
      const value = style.getPropertyValue(property);
      if (value !== usual) css += `${property}:${value};`;
    };
    if (visibility !== around.visibility) css += `visibility:${visibility};`;
    if (color !== around.color) css += `color:${color};`;
    if (fontSize !== around.fontSize) css += `font-size:${fontSize};`;
    if (inner.lines !== around.lines) css += `white-space-collapse:${inner.lines};`;
    if (opacity !== "1") css += `opacity:${opacity};`;
    if (backgroundColor !== CLEAR) css += `background-color:${(inner.behind = backgroundColor)};`;
    if (backgroundImage !== "none") css += "background-image:url();";
    if (backgroundImage !== "none" || backgroundColor !== CLEAR) copy("background-clip", "border-box");
    if (style.textDecorationLine.includes("line-through")) css += "text-decoration:line-through;";
    copy("clip-path", "none");
    copy("filter", "none");
    const fill = style.webkitTextFillColor;
    inner.hasFill = fill !== color;
    if (inner.hasFill || around.hasFill) css += `-webkit-text-fill-color:${fill};`;
    if (around.isCode) copy("user-select", "auto");
    inner.isCode ||= element.localName === "pre" || element.localName === "code";

    let isMoved = position !== "static";
    if (isMoved) css += `position:${position};`;
    if (position === "absolute" || position === "fixed") copy("clip", "auto");
    if (display !== "inline") {
      const { transform } = style;
      if (transform !== "none") css += `transform:${transform};`;
      copy("scale", "none");
      copy("text-indent", "0px");
      if (style.contentVisibility === "hidden") css += "content-visibility:hidden;";
      isMoved ||= transform !== "none" || style.translate !== "none" || style.margin.includes("-");
    }
    // A rule is one pixel high and clips, yet is plain to see.
    const clips = overflow !== "visible" && element.localName !== "hr" && element !== document.body && element !== document.documentElement;
    let isSuspect = Number(opacity) < 0.1 || visibility !== around.visibility;
    if (inner.hasBox && (isMoved || clips) && display !== "contents") {
      const box = element.getBoundingClientRect();
      if (isMoved && isOffScreen(box, position, around)) facts = { offScreen: true };
      if (clips && display !== "inline" && (box.width <= 1 || box.height <= 1) && !element.closest("details:not([open])")) {
        facts = { ...facts, zeroSize: box.height <= 1 ? "height" : "width" };
        isSuspect = true;
      }
      if (clips) {
        inner.isScrolled ||= element.scrollTop !== 0 || element.scrollLeft !== 0;
        inner.scrollsSideways = true;
        inner.clip = overflow === "hidden" && position !== "static" ? box : null;
      }
    }
    if (element.localName === "iframe" && inner.hasBox && Math.min(element.offsetWidth, element.offsetHeight) <= 5) facts = { ...facts, tinyFrame: true };
    if (isSuspect) {
      if (/[1-9]/.test(style.transitionDuration)) copy("transition-property", "none");
      copy("animation-name", "none");
    }
    if (MEDIA.has(element.localName) || backgroundImage !== "none" || backgroundColor !== CLEAR) painters.push(element);
    if (color !== around.color || inner.behind !== around.behind || inner.hasFill) inner.isFaint = isNear(fill, inner.behind);
    if (inner.isFaint) {
      copy("text-shadow", "none");
      copy("-webkit-text-stroke-width", "0px");
    }
    return [css, inner, facts];
  }

  // Whether anything but the backgrounds of its ancestors is painted where this element is.
  function hasBackdrop(element, painted) {
    const box = element.getBoundingClientRect();
    if (painted.some(([painter, area]) => overlaps(box, area) && !painter.contains(element) && !element.contains(painter))) return true;
    for (let outer = element; outer; outer = outer.parentElement) {
      const layers = ["::before", "::after"].map((pseudo) => getComputedStyle(outer, pseudo));
      if (layers.some((layer) => layer.content !== "none" && layer.position !== "static" && paints(layer))) return true;
      if (getComputedStyle(outer).backgroundColor !== CLEAR) break;
    }
    return false;
  }

  function childrenOf(element) {
    const assigned = element.localName === "slot" ? element.assignedNodes?.() : null;
    if (assigned?.length) return assigned;
    // Twice as quick as making and iterating `childNodes`.
    const children = [];
    for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
    return children;
  }

  // A canvas that is large and has no text over it is a chart, or the whole page.
  function isChart(canvas) {
    const box = canvas.getBoundingClientRect();
    if (box.width < 240 || box.height < 120 || canvas.closest("[aria-hidden=true], [role=presentation], [role=none]")) return false;
    let outer = canvas.parentElement;
    while (outer?.parentElement && !outer.innerText?.trim()) outer = outer.parentElement;
    const isOver = (it) => it.firstChild?.nodeType === Node.TEXT_NODE && overlaps(it.getBoundingClientRect(), box) && !it.contains(canvas) && it.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return [...(outer?.querySelectorAll("*") ?? [])].filter(isOver).reduce((sum, it) => sum + it.textContent.trim().length, 0) < 40;
  }

  // A mode, from elements.js, adds what only a live page has. Its `annotate` may change an element's name, attributes
  // and facts, and may return a text that takes the place of the children. Exploring leaves its edits and gaps.
  function itemsOf(root, mode, notesElements) {
    const { edits, gaps, explored } = lectern;
    const items = [];
    const painters = [];
    const faint = [];
    let isTooDeep = false;
    const write = (element, around, depth) => {
      if (edits?.has(element)) {
        edits.get(element).forEach((item) => items.push(item));
        if (gaps.has(element)) items.push(["span", "", [], { gap: gaps.get(element) }], 0);
        return;
      }
      const name = element.localName;
      const isStyled = around && !UNSTYLED.has(name);
      const [css, inner, facts] = isStyled ? describe(element, around, painters) : ["", null];
      if (mode?.skips?.(element, inner, around)) return;
      const attributes = [];
      for (const attribute of element.getAttributeNames()) attributes.push(attribute, element.getAttribute(attribute)?.toWellFormed() ?? "");
      const gap = gaps?.get(element) ?? (name === "canvas" && !mode && isChart(element) && "picture");
      const tag = { name, attributes, facts: gap ? { ...facts, gap } : facts };
      if (explored?.has(element)) tag.facts = { ...tag.facts, explored: true };
      const text = mode?.annotate(element, tag, inner, around);
      const opening = tag.facts ? [tag.name, css, attributes, tag.facts] : [tag.name, css, attributes];
      items.push(notesElements ? Object.assign(opening, { element }) : opening);
      if (text !== undefined) {
        items.push(text.toWellFormed());
      } else if (name === "iframe" || name === "frame") {
        for (const item of JSON.parse(lectern.framed.get(element) ?? (notesElements && element.contentDocument?.defaultView.lectern?.snapshot() || "[]"))) items.push(item);
      } else {
        let hasText = false;
        for (const child of childrenOf(element)) {
          if (child.nodeType === Node.ELEMENT_NODE) {
            if (depth < MAX_DEPTH) write(child, inner, depth + 1);
            else isTooDeep = true;
          } else if (child.nodeType === Node.TEXT_NODE || child.nodeType === Node.CDATA_SECTION_NODE) {
            if (mode?.skipsText?.(element, inner)) continue;
            items.push(child.data.toWellFormed());
            hasText ||= inner?.isFaint && /\S/.test(child.data);
          }
        }
        if (hasText) faint.push([element, opening]);
      }
      items.push(0);
    };
    const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
    const canvas = isDark ? "rgb(18, 18, 18)" : "rgb(255, 255, 255)";
    const inherited = (element) => {
      const parent = element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;
      return parent ? describe(parent, inherited(parent), painters)[1] : { visibility: "visible", lines: "collapse", behind: canvas, hasBox: true };
    };
    write(root, inherited(root), 0);
    if (isDark && root === document.documentElement) items[0][1] = `background-color:${canvas};${items[0][1]}`;

    const painted = faint.length ? painters.slice(0, 2000).map((painter) => [painter, painter.getBoundingClientRect()]) : [];
    for (const [element, opening] of faint) if (hasBackdrop(element, painted)) opening[3] = { ...opening[3], backdrop: true };
    return isTooDeep ? undefined : items;
  }

  // One element, for exploring. Each opening names its live element, which JSON leaves out.
  lectern.capture = (element) => itemsOf(element, undefined, true);

  lectern.snapshot = (modeName) => {
    const mode = lectern.modes?.[modeName]?.();
    if (!document.documentElement || document.URL.startsWith("chrome-error:")) return "[]";
    if (!mode) scrollTo({ left: 0, top: 0, behavior: "instant" });
    const snapshot = JSON.stringify(itemsOf(document.documentElement, mode, false));
    return snapshot?.length <= MAX_LENGTH ? snapshot : undefined;
  };
})();

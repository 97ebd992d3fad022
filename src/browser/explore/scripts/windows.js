// Merges the copies of a virtual list, each of which holds only the rows near one scroll position. Pure but for geometry.
//
// Scripts reuse elements for other rows, and rows repeat. So two parts are the same if they cover the same place.
(() => {
  const { attribute, capture, elementsOf, hasOwnText, isShown, text, wrap } = lectern.trees;
  /** An empty element taller than this only stands in for rows that are not there. */
  const TALLEST_BLANK_ROW = 100;

  /** A copy whose parts know their boxes in the viewport. @param {Element} region @returns {Tree} */
  function copy(region) {
    /** @param {Tree} tree */
    const measure = (tree) => {
      const parts = elementsOf(tree).filter(isShown);
      parts.forEach(measure);
      const { top, bottom, left, right } = tree.element?.getBoundingClientRect() ?? new DOMRect();
      // Rows are often placed outside a wrapper that has no height.
      const boxes = [
        ...(bottom > top ? [{ top, bottom, left, right }] : []),
        ...parts.filter((it) => text(it) && !hasOwnText(tree)).map((it) => it.box),
      ];
      const extreme = (side, pick) =>
        boxes.length
          ? boxes.reduce((most, box) => pick(most, box[side]), boxes[0][side])
          : { top, bottom, left, right }[side];
      tree.box = {
        top: extreme("top", Math.min),
        bottom: extreme("bottom", Math.max),
        left: extreme("left", Math.min),
        right: extreme("right", Math.max),
      };
      // Scrolling brings it into view, so where it lies now does not hide it.
      if (right > -2 * innerWidth && tree.opening[3]) delete tree.opening[3].offScreen;
      if (right > -2 * innerWidth) tree.opening[1] = tree.opening[1].replace(/transform:matrix\(1, 0, 0, 1,[^;]*;/, "");
    };
    const tree = capture(region);
    measure(tree);
    return tree;
  }

  /** The top of each text that the copy has only once. @param {Tree} tree @param {Map<string, number | null>} tops */
  function landmarks(tree, tops = new Map()) {
    if (hasOwnText(tree)) tops.set(text(tree), tops.has(text(tree)) ? null : tree.box.top);
    else for (const part of elementsOf(tree).filter(text)) landmarks(part, tops);
    return tops;
  }

  /**
   * How far the content has moved up between two copies. Lists that learn the heights of their rows move by more or
   * less than was scrolled, and a pane that follows the wheel says nothing at all.
   * @param {Map<string, number | null>} before @param {Map<string, number | null>} after @param {number | undefined} expected
   */
  function distance(before, after, expected) {
    const votes = new Map();
    for (const [words, top] of after) {
      const moved = top === null || before.get(words) == null ? 0 : Math.round(before.get(words) - top);
      if (moved > 0) votes.set(moved, (votes.get(moved) ?? 0) + words.length);
    }
    const isNear = (moved) => expected === undefined || Math.abs(moved - expected) < 0.4 * expected;
    const ranked = [...votes].filter(([moved]) => isNear(moved)).sort((a, b) => b[1] - a[1]);
    return ranked.some(([moved]) => Math.abs(moved - expected) <= 1) ? expected : (ranked[0]?.[0] ?? expected);
  }

  /** @type {(tree: Tree) => string} */
  const indexOf = (tree) =>
    ["aria-rowindex", "aria-colindex"]
      .map((name) => attribute(tree, name) ?? "")
      .join(" ")
      .trim();
  /** @type {(tree: Tree) => boolean} */
  const isPart = (tree) =>
    Boolean(text(tree)) ||
    (isShown(tree) && tree.box.bottom - tree.box.top < TALLEST_BLANK_ROW && tree.box.bottom > tree.box.top);
  /** @type {(box: Box, view: View) => Box} */
  const inContent = (box, { x, y }) => ({
    top: box.top + y,
    bottom: box.bottom + y,
    left: box.left + x,
    right: box.right + x,
  });
  /** @type {(a: Box, b: Box) => boolean} */
  const overlap = (a, b) =>
    [
      ["top", "bottom"],
      ["left", "right"],
    ].every(
      ([from, to]) =>
        Math.min(a[to], b[to]) - Math.max(a[from], b[from]) >
        Math.min(4, (a[to] - a[from]) / 2, (b[to] - b[from]) / 2) - 0.01,
    );
  /** @type {(tree: Tree, view: View) => Slot} */
  const slotFor = (tree, view) => ({
    tree,
    last: tree,
    view,
    stop: view.stop,
    box: inContent(tree.box, view),
    place: inContent(tree.box, view),
    index: indexOf(tree),
  });

  /** Takes in what a later copy of the same part adds. @param {Slot} slot @param {Tree} fresh @param {View} view */
  function absorb(slot, fresh, view) {
    const [old, earlier] = [slot.tree, slot.view];
    Object.assign(slot, { last: fresh, stop: view.stop, box: inContent(fresh.box, view) });
    if (!text(fresh) && text(old)) return;
    if (!slot.parts && (text(old) === text(fresh) || !text(old) || hasOwnText(old) || hasOwnText(fresh)))
      return void Object.assign(slot, { tree: fresh, view });
    slot.parts ??= elementsOf(old)
      .filter(isPart)
      .map((part) => slotFor(part, earlier));
    slot.recent = (slot.recent ?? slot.parts).filter((part) => part.stop >= view.stop - 2);
    const free = new Set(slot.recent);
    let unmatched = elementsOf(fresh)
      .filter(isPart)
      .map((part) => slotFor(part, view));
    const isStuck = (a, b) =>
      a.last.element === b.last.element &&
      Math.abs(a.last.box.top - b.last.box.top) < 1 &&
      (view.isSideways ? Math.abs(a.last.box.left - b.last.box.left) < 1 : text(a.last) === text(b.last));
    const isAtPlace = (a, b) => !a.index && !b.index && (overlap(a.box, b.box) || isStuck(a, b));
    // Rows that have nothing in common are two rows, even where a list has misplaced one.
    const isRelated = (a, b) => {
      const [one, other] = [text(a.last), text(b.last)];
      if (view.isSideways || a.parts || !one || !other || one === other || lectern.saysLoading(one)) return true;
      const known = landmarks(a.last);
      return [...landmarks(b.last).keys()].some((it) => known.has(it));
    };
    const inPlace = (a, b) => isAtPlace(a, b) && isRelated(a, b);
    const isOnly = unmatched.length === 1 && free.size === 1;
    const tests = [
      (a, b) => a.index && a.index === b.index,
      (a, b) => inPlace(a, b) && text(a.last) === text(b.last),
      (a, b) => inPlace(a, b) && a.last.element === b.last.element,
      (a, b) =>
        (inPlace(a, b) || (isOnly && !a.index && (a.parts || view.isSideways))) &&
        a.last.opening[0] === b.last.opening[0],
      // A wrapper that stays in place, as a grid's head does, while its columns change.
      (a, b) =>
        !a.index && a.parts && a.last.element === b.last.element && Math.abs(a.last.box.top - b.last.box.top) < 1,
    ];
    for (const test of tests) {
      unmatched = unmatched.filter((part) => {
        const twin = free.values().find((it) => test(it, part));
        if (twin) absorb(twin, part.tree, view);
        return !free.delete(twin);
      });
    }
    // What floats above the rows, as a sticky heading does, only repeats one of them.
    const heightOf = ({ box }) => box.bottom - box.top;
    const floats = (part) =>
      slot.recent.some(
        (it) => it.stop === view.stop && it.parts && heightOf(it) > 3 * heightOf(part) && overlap(it.box, part.box),
      );
    unmatched = unmatched.filter((part) => !floats(part));
    slot.parts.push(...unmatched);
    slot.recent.push(...unmatched);
    if (unmatched.some((part) => text(part.tree))) slot.order = view.isSideways ? (slot.order ?? "across") : "down";
  }

  /** @param {Slot} slot @returns {Tree} */
  function result({ tree, parts, order }) {
    if (!parts) return tree;
    const across = (a, b) => a.place.left - b.place.left;
    if (order)
      parts.sort(order === "across" ? across : (a, b) => Math.round(a.place.top - b.place.top) || across(a, b));
    const list = { opening: tree.opening, element: tree.element, children: parts.map(result) };
    return order === "down" ? asTable(list) : list;
  }

  /** Rows of plain boxes that line up in columns are a table, though nothing says so. @param {Tree} list @returns {Tree} */
  function asTable(list) {
    const cellsOf = (row) => elementsOf(row).filter((it) => it.box && it.box.right > it.box.left);
    const rows = elementsOf(list).filter(text);
    const columns = rows.length > 2 ? cellsOf(rows[0]).map(({ box }) => box.left) : [];
    const isCell = (cell, index) => Math.abs(cell.box.left - columns[index]) < 2 && text(cell).length < 200;
    const isRow = (row) =>
      row.opening[0] === "div" &&
      !attribute(row, "role") &&
      !hasOwnText(row) &&
      cellsOf(row).length === columns.length &&
      cellsOf(row).every(isCell);
    if (new Set(columns).size < 3 || new Set(columns).size < columns.length || !rows.every(isRow)) return list;
    const named = (name, children) => ({ opening: [name, "", []], children });
    return wrap([
      named(
        "table",
        rows.map((row) =>
          named(
            "tr",
            cellsOf(row).map((cell) => named("td", cell.children)),
          ),
        ),
      ),
    ]);
  }

  lectern.windows = { absorb, copy, distance, landmarks, result, slotFor };
})();

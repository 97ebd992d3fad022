// Copies of parts of the page, and the edits by which they take the place of live nodes in the snapshot.
(() => {
  const { contains, lineage } = lectern.page;
  /** @type {Map<Element, any[]>} */
  const edits = (lectern.edits = new Map());
  /** The kind of content that is known to be missing at an element. @type {Map<Element, string>} */
  const gaps = (lectern.gaps = new Map());

  /** What has been opened or collected. @type {Set<Element>} */
  lectern.explored = new Set();

  /** A copy as the snapshot would write it now, with the edits so far. @param {Element} element @returns {Tree} */
  function capture(element) {
    const open = /** @type {Tree[]} */ ([{ children: [] }]);
    for (const item of lectern.capture(element)) {
      if (item === 0) {
        open.pop();
      } else if (typeof item === "string") {
        open.at(-1).children.push(item);
      } else {
        const tree = { opening: item, element: item.element, children: [] };
        open.at(-1).children.push(tree);
        open.push(tree);
      }
    }
    const [only, ...others] = open[0].children;
    return typeof only === "object" && only.element === element && !others.length
      ? only
      : { ...wrap(open[0].children), element };
  }

  /** @type {(children: Part[], facts?: object) => Tree} */
  const wrap = (children, facts) => ({ opening: ["div", "display:block;", [], ...(facts ? [facts] : [])], children });

  /** @type {(tree: Tree) => boolean} */
  const isShown = ({ opening }) =>
    !/^(?:script|style|template|noscript)$/.test(opening[0]) && !/display:none|visibility:hidden/.test(opening[1]);

  /** Without white space, which layout changes. @param {Part} part @returns {string} */
  function text(part) {
    if (typeof part === "string") return part.replace(/\s+/g, "");
    const source = part.opening[0] === "img" ? (attribute(part, "src") ?? "").slice(-16) : "";
    return (part.text ??= isShown(part) ? source + part.children.map(text).join("") : "");
  }

  /** @param {Tree} tree @param {string} name @returns {string | undefined} */
  function attribute({ opening: [, , attributes] }, name) {
    for (let index = 0; index < attributes.length; index += 2)
      if (attributes[index] === name) return attributes[index + 1];
  }

  /** @type {(tree: Tree) => Tree[]} */
  const elementsOf = (tree) => tree.children.filter((child) => typeof child !== "string");
  /** The child elements that show something. @type {(tree: Tree) => Tree[]} */
  const partsOf = (tree) => elementsOf(tree).filter(text);
  /** @type {(tree: Tree) => boolean} */
  const hasOwnText = (tree) => tree.children.some((child) => typeof child === "string" && text(child));
  /** @type {(tree: Tree) => string} */
  const kindOf = (tree) => `${tree.opening[0]}.${attribute(tree, "class")?.trim().split(/\s/)[0] ?? ""}`;

  /** @param {Part[]} parts @param {any[]} items */
  function flatten(parts, items = []) {
    for (const part of parts) {
      if (typeof part === "string") {
        items.push(part);
      } else {
        items.push(part.opening);
        flatten(part.children, items).push(0);
      }
    }
    return items;
  }

  /** @type {(element: Element, parts: Part[]) => void} */
  const replace = (element, parts) => void edits.set(element, flatten(parts));
  /** @type {(element: Element) => void} */
  const omit = (element) => replace(element, []);

  /** An edit stands in for all below it, so the outermost one takes the mark. @type {(element: Element, kind: string) => void} */
  const markGap = (element, kind) => void gaps.set(lineage(element).findLast((it) => edits.has(it)) ?? element, kind);

  /** For an element that is about to show other content. @param {Element} root */
  function discardEdits(root) {
    for (const map of [edits, gaps]) for (const node of map.keys()) if (contains(root, node)) map.delete(node);
  }

  lectern.trees = {
    attribute,
    capture,
    discardEdits,
    elementsOf,
    hasOwnText,
    isShown,
    kindOf,
    markGap,
    omit,
    partsOf,
    replace,
    text,
    wrap,
  };
})();

// The mode for cloning a page: the tree, with the real address of each link and picture.
lectern.addLens("copy", () => {
  const tree = lectern.modes.tree();
  // A transform can scale a box past what the decoder takes.
  const pixels = (length) => Math.min(Math.round(length), 2 ** 31);
  const annotate = (element, tag, inner, around) => {
    const background = inner?.style.backgroundImage.match(/url\("(https?:[^"]+)"\)/)?.[1];
    const picture = element.localName === "img" ? element.currentSrc || element.src : element.poster || background;
    const box = picture && element.getBoundingClientRect();
    const facts = (tag.facts ??= {});
    // A smaller one only counts visitors.
    if (picture?.startsWith("http") && box.width > 2 && box.height > 2) facts.picture = { url: picture.toWellFormed(), width: pixels(box.width), height: pixels(box.height) };
    if (element.localName === "a" && /^(?:https?|mailto|tel):/.test(element.href)) facts.link = element.href.toWellFormed();
    return tree.annotate(element, tag, inner, around);
  };
  return { ...tree, annotate };
});

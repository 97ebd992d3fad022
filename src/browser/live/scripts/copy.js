// The lens for cloning a page: the tree, with the real address of each link and picture.
lectern.addLens("copy", () => {
  const tree = lectern.lenses.tree();
  const annotate = (element, opening, inner, around) => {
    const background = inner?.style.backgroundImage.match(/url\("(https?:[^"]+)"\)/)?.[1];
    const picture = element.localName === "img" ? element.currentSrc || element.src : element.poster || background;
    const box = picture && element.getBoundingClientRect();
    // A smaller one only counts visitors.
    if (picture?.startsWith("http") && box.width > 2 && box.height > 2) opening.push(" picture", picture, " size", `${Math.round(box.width)}x${Math.round(box.height)}`);
    if (element.localName === "a" && /^(?:https?|mailto|tel):/.test(element.href)) opening.push(" link", element.href);
    return tree.annotate(element, opening, inner, around);
  };
  return { ...tree, annotate };
});

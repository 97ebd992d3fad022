// Finds broken images, and what makes the page wider than its viewport.
(() => {
  const width = document.documentElement.clientWidth;
  const name = (element) => element.localName + (element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : "");
  const reach = (element) => {
    const { left, right } = element.getBoundingClientRect();
    return getComputedStyle(element).overflowX === "visible" ? Math.max(right, left + element.scrollWidth) : right;
  };
  // An element that is too wide itself, or else the children that make it so.
  const culprits = (element) => {
    const inner = [...element.children].filter((child) => reach(child) + scrollX > width + 1);
    return inner.length === 0 || element.getBoundingClientRect().right + scrollX > width + 1 ? [element] : inner.slice(0, 5).flatMap(culprits);
  };
  const pageWidth = document.documentElement.scrollWidth;
  const describe = (element) => `${name(element).slice(0, 60)} (${Math.round(reach(element) + scrollX)} px)`.toWellFormed();
  const isBroken = (image) => image.complete && image.naturalWidth === 0 && image.getAttribute("src");
  return {
    brokenImages: [...new Set([...document.images].filter(isBroken).map((image) => (image.currentSrc || image.src).slice(0, 300)))].slice(0, 50),
    overflow: pageWidth > width + 1 ? { viewportWidth: width, pageWidth, elements: culprits(document.documentElement).slice(0, 5).map(describe) } : null,
  };
})();

// A read's real window is a few pixels wide, so that drawing it costs nothing. The page is told of one around its viewport.
(() => {
  const TOOLBARS = 85;
  const sizes = { outerWidth: () => screen.width, outerHeight: () => screen.height + TOOLBARS };
  for (const [name, apply] of Object.entries(sizes)) {
    const property = Object.getOwnPropertyDescriptor(window, name);
    Object.defineProperty(window, name, { ...property, get: new Proxy(property.get, { apply }) });
  }
})();

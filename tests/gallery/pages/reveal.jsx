import Reveal from "reveal.js";
import "reveal.js/reveal.css";
import "reveal.js/theme/white.css";
import { slides } from "./content.json";

const sections = slides.map(({ title, text }, n) => `<section><h2>${title}</h2><p class="${n % 4 === 1 ? "fragment" : ""}">${text}</p></section>`);
sections.splice(4, 3, `<section>${sections.slice(4, 7).join("")}</section>`);
document.body.innerHTML = `<div class="reveal"><div class="slides">${sections.join("")}</div></div>`;
Reveal.initialize({ hash: true });

import "bootstrap/dist/css/bootstrap.css";
import "bootstrap";
import { faq, slides, tabs } from "./content.json";
import { app, later } from "./shared";

const each = (items, write) => items.map(write).join("");
app.innerHTML = `
  <nav><div class="nav nav-tabs" role="tablist">${each(tabs, (it, n) => `<button class="nav-link ${n ? "" : "active"}" data-bs-toggle="tab" data-bs-target="#tab${n}" role="tab">${it.label}</button>`)}</div></nav>
  <div class="tab-content">${each(tabs, (it, n) => `<div class="tab-pane fade ${n ? "" : "show active"}" id="tab${n}" role="tabpanel">${n ? '<div class="spinner-border"></div>' : it.text}</div>`)}</div>
  <div class="accordion" id="faq">${each(faq, (it, n) => `<div class="accordion-item"><h2 class="accordion-header"><button class="accordion-button collapsed" data-bs-toggle="collapse" data-bs-target="#answer${n}" aria-expanded="false">${it.question}</button></h2><div id="answer${n}" class="accordion-collapse collapse" data-bs-parent="#faq"><div class="accordion-body">${it.answer}</div></div></div>`)}</div>
  <div id="seasons" class="carousel slide" data-bs-ride="carousel"><div class="carousel-inner">${each(slides.slice(0, 4), (it, n) => `<div class="carousel-item ${n ? "" : "active"}"><h3>${it.title}</h3><p>${it.text}</p></div>`)}</div></div>`;
app.addEventListener("shown.bs.tab", async ({ target }) => {
  const pane = document.querySelector(target.dataset.bsTarget);
  pane.textContent = await later(tabs[pane.id.slice(3)].text);
});

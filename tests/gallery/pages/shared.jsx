export const app = document.querySelector("#app");
export const title = (name) => name[0].toUpperCase() + name.slice(1);
export const later = (value) => new Promise((resolve) => setTimeout(resolve, 300, value));

// What the page and the reference share: the skip button, and the sidebar's toggle on narrow screens.

export const main = document.querySelector("main");
export const sidebar = document.getElementById("sidebar");

const menu = document.getElementById("menu");
const showSidebar = (shown) => menu.setAttribute("aria-expanded", shown);

menu.addEventListener("click", () => showSidebar(menu.getAttribute("aria-expanded") !== "true"));
sidebar.addEventListener("click", (event) => event.target.closest("a") && showSidebar(false));
document.getElementById("skip").addEventListener("click", focusContent);

export function focusContent() {
  const start = main.querySelector("h1") ?? main;
  start.tabIndex = -1;
  start.focus({ preventScroll: true });
}

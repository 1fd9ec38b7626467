// A menu closes on Escape, and on a click elsewhere on the page.
window.menuListener ??= ({ type, key, target, isTrusted }) => {
  if (!isTrusted || (type === "keydown" && key !== "Escape") || !target.closest("[data-testid=stApp]")) return;
  for (const menu of document.querySelectorAll("[class*=st-key-menu-] > [data-testid=stExpander] > details[open]")) {
    if (type === "click" && menu.contains(target)) continue;
    const summary = menu.querySelector("summary");
    if (menu.contains(target)) summary.focus();
    summary.click();
  }
};
for (const name of ["click", "keydown"]) document.addEventListener(name, window.menuListener, true);
// On a phone the sidebar covers the page, so it closes once a page is chosen.
window.sidebarListener ??= ({ target }) => {
  if (innerWidth <= 768 && target.closest(".st-key-pages a")) document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
};
document.addEventListener("click", window.sidebarListener);

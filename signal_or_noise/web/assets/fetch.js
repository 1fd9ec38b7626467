// Clicks the hidden download button that a drawing of the page has just made.
window.fetchObserver ??= new MutationObserver(() => {
  for (const button of document.querySelectorAll("[class*=st-key-ready-] button:not([data-fetched])")) {
    button.dataset.fetched = "";
    button.click();
  }
});
window.fetchObserver.observe(document.body, { childList: true, subtree: true });

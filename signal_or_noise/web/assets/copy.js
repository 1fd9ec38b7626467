// `navigator.clipboard` is missing on a classroom's plain HTTP, so this copies the selection.
window.copyListener ??= event => {
  const button = event.target.closest(".sn-copy");
  if (!button) return;
  getSelection().selectAllChildren(button.closest("[data-testid=stVerticalBlock]").querySelector("code"));
  const title = button.textContent;
  if (!document.execCommand("copy") || title === button.dataset.done) return;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = title), 1500);
};
document.addEventListener("click", window.copyListener);

// Draws the page again once a lost connection is back. Else the user's next action would go to a new
// session that knows none of the page's controls, and be lost.
window.reconnectTimer ??= (() => {
  let wasCut = false;
  const state = () => document.querySelector("[data-testid=stApp]").dataset.testConnectionState;
  new MutationObserver(() => (wasCut ||= state() !== "CONNECTED"))
    .observe(document.body, { subtree: true, attributeFilter: ["data-test-connection-state"] });
  return setInterval(() => {
    const button = wasCut && state() === "CONNECTED" && document.querySelector(".st-key-scripts button:enabled");
    if (!button) return;
    wasCut = false;
    button.click();
  }, 200);
})();

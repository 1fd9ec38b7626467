// The phone draws whatever view it was last sent. All text goes in as text.
const part = id => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let view = {};
let unsent = null; // an answer that the server has not confirmed yet
let connected = false;

const room = joinClass(location.search.slice(1), receive, () => {
  connected = false;
  if (view.offline) part("problem").textContent = view.offline;
});

function receive(next) {
  if (next.reply) unsent = null;
  if (unsent && !connected) room.send(unsent);
  if (next.round !== view.round) part("number").value = next.mine ?? "";
  const isNews = !connected || next.reply || JSON.stringify({ ...view, ...quiet }) !== JSON.stringify({ ...next, ...quiet });
  [view, connected] = [next, true];
  if (isNews) draw();
}
const quiet = { reply: undefined, problem: undefined };

function draw() {
  document.documentElement.lang = view.language;
  for (const id of ["place", "title", "prompt", "hint", "send", "problem", "status", "notes", "full"]) {
    part(id).textContent = view[id] ?? "";
  }
  const [code, name] = view.language === "en" ? ["vi", "Tiếng Việt"] : ["en", "English"];
  Object.assign(part("language"), { href: `?lang=${code}`, lang: code, textContent: name });
  part("progress").style.width = `${100 * (view.progress ?? 0)}%`;
  part("full").href = view.link;
  part("guess").hidden = !view.hint;
  part("lines").replaceChildren(...(view.lines ?? []).map(textContent => element("p", { textContent })));
  const focused = document.activeElement.value;
  const buttons = (view.options ?? []).map(([value, textContent]) =>
    element("button", { value, textContent, disabled: view.closed, ariaPressed: value === view.mine, onclick: () => answer(value) }),
  );
  part("options").replaceChildren(...buttons);
  buttons.find(button => button.value === focused)?.focus();
}

function answer(value) {
  unsent = [view.round, value];
  part("status").textContent = view.sending;
  room.send(unsent);
}

part("guess").onsubmit = event => {
  event.preventDefault();
  answer(part("number").value);
};

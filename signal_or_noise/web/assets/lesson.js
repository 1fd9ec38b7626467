// The lesson's keys, the size of its window, and the teacher's live count.
const BUTTONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "previous", PageUp: "previous", r: "reveal", b: "reveal", ".": "reveal", n: "notes" };
const TAKES_KEYS = "input:not([type=checkbox]), textarea, [role=slider], [role=listbox]";
const REDRAW_MS = 700;

export default function ({ data, setStateValue, setTriggerValue }) {
  const page = (window.lessonPage ??= start());
  Object.assign(page, data, { setStateValue, setTriggerValue });
  if (page.round) page.room ??= joinClass("", view => count(page, view), () => {});
  else page.leave();
  page.measure();
  return () => {
    page.leave();
    page.window = null;
  };
}

function start() {
  const page = { leave: () => (page.room = void page.room?.leave()) };
  page.measure = () => {
    const size = [innerWidth, innerHeight];
    const known = page.window ?? page.assumed;
    // A phone's keyboard changes the height, and must not redraw the page.
    if (!onLesson() || (size[0] === known[0] && (size[1] === known[1] || size[0] < 900))) return;
    page.setStateValue("window", (page.window = size));
  };
  addEventListener("resize", () => {
    clearTimeout(page.resizing);
    page.resizing = setTimeout(page.measure, 300);
  });
  document.addEventListener("keydown", press, true);
  // After the mouse has moved a control, the arrows go back to turning the pages.
  document.addEventListener("pointerup", () => {
    setTimeout(() => onLesson() && document.activeElement.matches("[type=range], [role=slider]") && document.activeElement.blur());
  });
  return page;
}

const onLesson = () => document.querySelector(".st-key-lesson-bar");

function press(event) {
  if (!onLesson() || event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  const name = BUTTONS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const closedList = event.target.matches("[aria-expanded=false]") && event.key.length > 1;
  const isFree = event.key.startsWith("Page") || closedList || !event.target.closest(TAKES_KEYS);
  if (!name || !isFree || document.querySelector("[role=dialog]")) return;
  event.preventDefault();
  event.stopPropagation();
  document.querySelector(`.st-key-${name} button`)?.click();
}

function count(page, view) {
  const numbers = view.round === page.round ? ["phones", "answered"] : ["phones"];
  for (const name of numbers) {
    for (const place of document.querySelectorAll(`.sn-${name}`)) {
      if (name in view && place.textContent !== String(view[name])) place.textContent = view[name];
    }
  }
  // Only an activity's chart needs the page drawn again.
  const drawn = document.querySelector("[data-drawn]")?.dataset.drawn;
  const isStale = drawn !== undefined && view.round === page.round && Number(drawn) !== view.answered;
  if (!isStale || Date.now() - page.redrawn < REDRAW_MS || document.querySelector("[role=dialog]")) return;
  page.redrawn = Date.now();
  page.setTriggerValue("answered", view.answered);
}

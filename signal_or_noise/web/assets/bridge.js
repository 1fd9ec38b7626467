// A chart's slider redraws in the browser. This reports where it was let go, and lets the keyboard move it.
const SLIDER = ".stPlotlyChart .slider-container";
const MOVES = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity };
const PATIENCE_MS = 1500;

const settingsOf = rail => rail.closest(".js-plotly-plot").layout?.sliders?.[0];

export default function ({ data: { language, uploadBytes }, setStateValue, setTriggerValue }) {
  document.documentElement.lang = language;
  if (!window.fileBoxes) watchFiles((window.fileBoxes = { oversized: [] }), uploadBytes);
  window.fileBoxes.report = names => setStateValue("oversized", names);
  if (!window.chartSliders) listen((window.chartSliders = {}));
  window.chartSliders.report = ({ name, steps }, stop) => setTriggerValue("dragged", [name, steps[stop].value]);
}

// An upload box turns an oversized file away by itself, and never tells the server.
function watchFiles(boxes, uploadBytes) {
  function look({ target, dataTransfer }) {
    const files = [...((dataTransfer ?? target).files ?? [])];
    const names = files.filter(file => file.size > uploadBytes).map(file => file.name);
    if (files.length && names.length + boxes.oversized.length) boxes.report((boxes.oversized = names));
  }
  for (const name of ["change", "drop"]) document.addEventListener(name, look, true);
}

function listen(sliders) {
  let held = null;
  let typed = null; // keys can come faster than the charts that answer them

  function grab({ target }) {
    const rail = target.closest?.(SLIDER);
    held = rail && { rail, from: settingsOf(rail).active };
    typed = null;
  }

  function release() {
    const slider = held && settingsOf(held.rail);
    if (slider?.name && slider.active !== held.from) sliders.report(slider, slider.active);
    held = null;
  }

  function type(event) {
    const slider = event.target.matches?.(SLIDER) && settingsOf(event.target);
    if (!slider || !(event.key in MOVES)) return void (typed = null);
    event.preventDefault();
    const from = typed && Date.now() - typed.at < PATIENCE_MS ? typed.stop : slider.active;
    const stop = Math.min(Math.max(from + MOVES[event.key], 0), slider.steps.length - 1);
    typed = { name: slider.name, stop, at: Date.now() };
    if (stop !== from) sliders.report(slider, stop);
  }

  function describe() {
    for (const rail of document.querySelectorAll(SLIDER)) {
      const slider = settingsOf(rail);
      if (!slider?.name) continue;
      const reading = slider.steps[slider.active].label.replace(/<br>/, ". ").replace(/<[^>]*>/g, "");
      const range = { "aria-valuemin": 0, "aria-valuemax": slider.steps.length - 1, "aria-valuenow": slider.active };
      const attributes = { tabindex: 0, role: "slider", "aria-label": reading, "aria-valuetext": reading, ...range };
      for (const [name, value] of Object.entries(attributes)) rail.setAttribute(name, value);
      // The chart that answers a key is a new element.
      if (typed?.name === slider.name && document.activeElement === document.body) rail.focus({ preventScroll: true });
    }
  }

  document.addEventListener("pointerdown", grab, true);
  for (const name of ["mouseup", "touchend"]) document.addEventListener(name, release, true);
  document.addEventListener("keydown", type);
  new MutationObserver(describe).observe(document.body, { childList: true, subtree: true });
  describe();
}

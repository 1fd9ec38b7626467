// A number box drops a comma, so "4,5" would be 45. Here either mark is the decimal point, unless three
// digits follow and it is how the page's language groups thousands, or the box takes whole numbers.
window.numberListeners ??= (() => {
  const boxOf = event => event.target.matches?.("input[type=number]") && event.target;
  const isWhole = box => box.closest("[class*=-whole-number]");
  const groups = (box, mark) => isWhole(box) || mark === (document.documentElement.lang === "vi" ? "." : ",");
  const type = text => document.execCommand("insertText", false, text);
  let typing = false;
  let mark = null;

  function plain(box, text) {
    const grouped = text.match(/^(-?[1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?$/);
    if (!grouped || !(grouped[3] || text.split(grouped[2]).length > 2 || groups(box, grouped[2]))) return text.replace(",", ".");
    return grouped[1].replace(/[.,]/g, "") + (grouped[3] ?? "").replace(",", ".");
  }

  function replace(write) {
    typing = true;
    write();
    typing = false;
  }

  return {
    beforeinput(event) {
      const box = boxOf(event);
      if (!box || typing || !/[.,]/.test(event.data ?? "")) return;
      event.preventDefault();
      mark = event.data.length === 1 ? event.data : null;
      replace(() => type(plain(box, event.data.trim())));
    },
    input(event) {
      const box = boxOf(event);
      if (!box || typing || !mark || !groups(box, mark) || !/^-?[1-9]\d*\.\d{3}$/.test(box.value)) return;
      // Before the page hears of it, so that it never holds the number with the point.
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, box.value.replace(".", ""));
      mark = null;
    },
    focusin: () => (mark = null),
  };
})();
for (const [name, listener] of Object.entries(window.numberListeners)) document.addEventListener(name, listener, true);

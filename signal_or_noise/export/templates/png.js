// Saves a chart as it stands, on white and under its title, so that it reads wherever it is pasted.
window.pngListener ??= event => {
  const button = event.target.closest(".sn-png");
  const chart = button?.closest("figure, [data-testid=stVerticalBlock]").querySelector(".js-plotly-plot");
  if (!chart) return;
  const { name, title, mark } = button.dataset;
  const room = mark ? 64 : 44;
  const heading = { text: title, subtitle: { text: mark }, font: { size: 16 }, x: 0.01, xanchor: "left", y: 1, yanchor: "top", pad: { t: 22 } };
  const margin = { ...chart.layout.margin, t: chart._fullLayout._size.t + room };
  const layout = { ...chart.layout, paper_bgcolor: "#fff", title: heading, margin };
  const size = { width: Math.max(chart.clientWidth, 720), height: chart.clientHeight + room, scale: 2 };
  Plotly.downloadImage({ data: chart.data, layout }, { format: "png", filename: name, ...size });
};
document.addEventListener("click", window.pngListener);

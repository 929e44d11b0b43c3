// Draws a frame's curves on the axes of the charts that are on the page.
//
// Even Plotly.react takes too long, as it lays out the axes and the legend again. So we hide Plotly's curves
// and draw ours in their place, in the styles of the hidden ones. The release rebuilds the chart.

const nameOf = (trace) => trace.meta ?? trace.name;
const isKnown = ([x, y]) => Number.isFinite(x) && Number.isFinite(y);

function element(tag, attributes, model) {
  const node = model?.cloneNode() ?? document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function curve(trace, model, { xaxis, yaxis }) {
  const points = trace.x.map((x, i) => [xaxis.d2p(x), yaxis.d2p(trace.y[i])]);
  const nodes = [];
  if (trace.mode.includes("lines")) {
    const step = (point, i) => (isKnown(point) ? `${i && isKnown(points[i - 1]) ? "L" : "M"}${point}` : "");
    const plain = { d: points.map(step).join(""), fill: "none", stroke: trace.line.color };
    nodes.push(element("path", plain, model?.querySelector(".js-line")));
  }
  if (trace.mode.includes("markers")) {
    const marker = model?.querySelector(".point") ?? element("path", { d: "M-4,0H4", stroke: trace.marker.color });
    for (const point of points.filter(isKnown)) {
      if (point[0] <= xaxis._length) nodes.push(element("path", { transform: `translate(${point})` }, marker));
    }
  }
  return nodes;
}

// Bars stand on `heights`, and add themselves to it.
function bars(trace, model, { xaxis, yaxis, bargap }, heights) {
  const half = ((trace.x[1] - trace.x[0] || 1) * (1 - bargap)) / 2;
  const outlines = trace.x.map((x, i) => {
    const foot = heights[i] ?? 0;
    heights[i] = foot + (trace.y[i] ?? 0);
    return `M${xaxis.d2p(x - half)},${yaxis.d2p(foot)}V${yaxis.d2p(heights[i])}H${xaxis.d2p(x + half)}V${yaxis.d2p(foot)}Z`;
  });
  return [element("path", { d: outlines.join(""), fill: trace.marker.color }, model?.querySelector(".point path"))];
}

// A guide line or a shade, with its label.
function mark(shape, { xaxis, yaxis, font }) {
  const [width, height] = [xaxis._length, yaxis._length];
  const x = (value) => (shape.xref === "paper" ? value * width : xaxis.d2p(value));
  const y = (value) => (shape.yref === "paper" ? (1 - value) * height : yaxis.d2p(value));
  const [x0, x1, y0, y1] = [x(shape.x0), x(shape.x1), y(shape.y0), y(shape.y1)];
  const { label } = shape;
  const isLine = shape.type === "line";
  const outline = isLine
    ? { d: `M${x0},${y0}L${x1},${y1}`, stroke: shape.line.color, "stroke-dasharray": "3 3" }
    : { d: `M${x0},${y0}H${x1}V${y1}H${x0}Z`, fill: shape.fillcolor };

  let [anchor, left, foot] = ["middle", (x0 + x1) / 2, Math.min(y0, height) - 6];
  if (isLine && y0 === y1) [anchor, left, foot] = ["end", x1 - 3, y0 + (label.yanchor === "top" ? font.size : -4)];
  else if (isLine) [anchor, left] = label.xanchor === "right" ? ["end", x0 - 12] : ["start", x0 + 12];
  else if (label.textangle) foot = height / 2;
  const isPast = isLine && x0 === x1 && x0 > width; // The axes stay as they are, so the line may have left them.
  if (isPast) [anchor, left] = ["end", width - 3];
  const text = element("text", {
    transform: `translate(${left},${foot}) rotate(${label.textangle ?? 0})`,
    "text-anchor": anchor,
    "font-size": font.size,
    fill: label.font.color,
  });
  text.textContent = label.text.replaceAll("<sub>k</sub>", "ₖ") + (isPast ? " →" : "");
  return [element("path", outline), text];
}

function redraw(chart, { data, layout }) {
  const own = chart.querySelector(".scatterlayer");
  if (!own) return;
  const axes = chart._fullLayout;
  const drawn = [...chart.querySelectorAll(".mlayer > .trace")];
  const models = new Map(drawn.map((node) => [nameOf(node.__data__[0].trace), node]));
  const hidden = new Set(chart.data.filter((trace) => trace.visible === "legendonly").map(nameOf));

  const frame = element("g", { class: "live-frame" });
  frame.append(...(layout.shapes ?? []).flatMap((shape) => mark(shape, axes)));
  const heights = [];
  for (const trace of data) {
    if (hidden.has(nameOf(trace))) {
      trace.visible = "legendonly";
      continue;
    }
    const model = models.get(nameOf(trace));
    const group = element("g", { "data-name": nameOf(trace), opacity: trace.opacity ?? 1 });
    group.append(...(trace.type === "bar" ? bars(trace, model, axes, heights) : curve(trace, model, axes)));
    frame.append(group);
  }
  for (const layer of chart.querySelectorAll(".mlayer, .shapelayer")) layer.style.display = "none";
  chart.querySelector(".live-frame")?.remove();
  own.after(frame);
  chart.data = data;
  chart.inert = true; // Plotly's hover labels would give the hidden curves' numbers.
}

// Paragraphs and bold type, with the classes of the sentence that this one stands in for.
function say(sentence) {
  const model = document.querySelector('.st-key-sentence [data-testid="stMarkdownContainer"]');
  const box = Object.assign(document.createElement("div"), { className: `${model?.className} live-sentence` });
  for (const paragraph of sentence.split("\n\n").filter((text) => text.trim())) {
    const bold = (text) => Object.assign(document.createElement("strong"), { textContent: text });
    const runs = paragraph.split("**").map((text, i) => (i % 2 ? bold(text) : text));
    box.appendChild(document.createElement("p")).append(...runs);
  }
  page.parentElement.querySelector(".live-sentence")?.remove();
  page.parentElement.append(box);
}

const answer = (serial) => dispatchEvent(new CustomEvent("kpca-lab-answer", { detail: serial }));

let page;
addEventListener("kpca-lab-move", async ({ detail }) => {
  const { edition, url } = page.data;
  let frame = null;
  try {
    const options = { signal: AbortSignal.timeout(30_000) };
    frame = await (await fetch(`${url}&${new URLSearchParams(detail)}`, options)).json();
  } catch {
    return dispatchEvent(new CustomEvent("kpca-lab-lost", { detail: detail.serial }));
  }
  // The slider hears first, so that the server works on the next frame while this one is painted.
  answer(detail.serial);
  // A frame that the page has overtaken would stay for good.
  if (!frame.figures || page.data.edition !== edition || page.data.answered > detail.serial) return;
  for (const [key, figure] of Object.entries(frame.figures)) {
    const chart = document.querySelector(`.st-key-${key} .js-plotly-plot`);
    if (chart) redraw(chart, figure);
  }
  say(frame.sentence);
});

export default function ({ data, parentElement }) {
  if (data.edition !== page?.data.edition) parentElement.querySelector(".live-sentence")?.remove();
  page = { data, parentElement };
  answer(data.answered);
}

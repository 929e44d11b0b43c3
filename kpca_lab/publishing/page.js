// Looks up the frame that the address's fragment names, and shows it. Nothing is computed here.

const $ = (id) => document.getElementById(id);
const make = (tag, properties = {}, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
};
const button = (label, onclick, properties) => make("button", { onclick, ...properties }, label);
const small = (text) => make("div", { className: "small-print" }, text);
const prose = (text, kind = "") => make("div", { className: `lesson ${kind}` }, ...text.split("\n\n").map((part) => make("p", {}, part)));
const callout = (tone, lead, text) =>
  make("div", { className: `callout ${tone}`, role: tone === "bad" ? "alert" : "note" }, make("b", {}, lead), ` ${text}`);
// Of Markdown, our sentences use paragraphs and bold type.
const paragraphs = (text) =>
  text.split("\n\n").map((part) => make("p", {}, ...part.split("**").map((run, i) => (i % 2 ? make("strong", {}, run) : run))));

async function unpack(id) {
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i += 1) bytes[i] = text.charCodeAt(i);
  $(id).remove();
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}
const [library, lines] = await Promise.all([unpack("plotly"), unpack("frames").then((text) => text.split("\n"))]);
document.head.append(make("script", { textContent: library }));
const { steps, letters } = JSON.parse(lines[0]);
const piece = (number) => JSON.parse(lines[number + 1]);
const isLesson = "question" in steps[0];
const predictions = new Map(); // By step. They stay out of the address, so that no link gives an answer away.
const darkScreen = matchMedia("(prefers-color-scheme: dark)");
let state;

// ---- The fragment

// For each dial, the number of its stop. What cannot be followed is added to `refused`.
function stopsIn(step, given, refused) {
  return step.dials.map(({ name, links, texts, ...own }) => {
    const start = predictions.has(steps.indexOf(step)) ? own.start : own.asked;
    if (!given.has(name)) return start;
    const text = given.get(name);
    const stop = links.findIndex((link) => link === text || (text.trim() && Number(link) === Number(text)));
    if (stop < 0) refused.push(`This file has no frame for ${name} = ${text.slice(0, 40)}, so ${texts[start]} is used.`);
    return stop < 0 ? start : stop;
  });
}

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const refused = [];
  let index = Number(given.get("step") ?? 1) - 1;
  if (!steps[index]) [index] = [0, refused.push(`The link's step must be from 1 to ${steps.length}, so the first is shown.`)];
  const step = steps[index];
  const known = new Set([...step.dials.map((dial) => dial.name), "step", "pin", "large", "dark"]);
  for (const name of given.keys()) known.has(name) || refused.push(`This file has no slider for ${name.slice(0, 40)}.`);
  const pinned = given.has("pin") && step.ghosts && new URLSearchParams(given.get("pin").replaceAll(":", "=").replaceAll(",", "&"));
  const flag = (name) => (given.has(name) ? ["true", "1"].includes(given.get(name)) : null);
  const [stops, pin] = [stopsIn(step, given, refused), pinned ? stopsIn(step, pinned, refused) : null];
  return { index, stops, pin, large: flag("large"), dark: flag("dark"), refused };
}

function fragment({ index, stops, pin, large, dark }) {
  const pairs = (chosen, sign) => steps[index].dials.map(({ name, links }, i) => name + sign + links[chosen[i]]);
  const others = { step: isLesson ? index + 1 : null, pin: pin && pairs(pin, ":").join(), large: large || null, dark };
  return [...pairs(stops, "="), ...Object.entries(others).flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`))].join("&");
}

// A change is one step of history. In an iframe made of `srcdoc`, a bare "#…" would mean the outer page.
function change(changes) {
  state = { ...state, ...changes, refused: [] };
  show();
  if (`#${fragment(state)}` !== location.hash) location.href = `${location.href.split("#")[0]}#${fragment(state)}`;
}
const goTo = (index) => {
  change({ index, stops: steps[index].dials.map((dial) => (predictions.has(index) ? dial.start : dial.asked)) });
  document.querySelector("h1").focus();
};

// ---- The plots

const numberAt = (stops) => {
  const { dials, frames } = steps[state.index];
  return frames[dials.reduce((number, dial, i) => number * dial.links.length + stops[i], 0)];
};
const frameAt = (stops) => piece(numberAt(stops));
const isDark = () => state.dark ?? darkScreen.matches;

function figureOf(plot, pinned) {
  const [data, layout] = [plot.data.map(piece), piece(plot.layout)];
  if (pinned) {
    const faint = pinned.data.map(piece).map(({ meta, x, y }) => ({ ...steps[0].ghosts[`pinned_${meta}`], x, y }));
    faint.forEach((trace, i) => trace.legendgroup && (trace.showlegend = !i));
    data.unshift(...faint);
    for (const name of ["xaxis", "yaxis"]) {
      const [own, other] = [layout[name], piece(pinned.layout)[name]];
      own.range = [Math.min(own.range[0], other.range[0]), Math.max(own.range[1], other.range[1])];
      own.dtick = Math.max(own.dtick, other.dtick);
    }
  }
  const [color, paper] = isDark() ? ["#fafafa", "#0e1117"] : ["#31333f", "#fff"];
  const axis = { gridcolor: "#80849533", zerolinecolor: "#80849566", automargin: true, title: { font: { size: state.large ? 16 : 14 } } };
  const font = { color, size: state.large ? 16 : 13, family: "system-ui, sans-serif" };
  const theme = { font, paper_bgcolor: paper, plot_bgcolor: paper, xaxis: { ...axis, showgrid: false }, yaxis: axis };
  Object.assign(layout, { template: { layout: theme }, dragmode: false, uirevision: state.index });
  if (innerWidth < 800) layout.height = Math.min(layout.height, 360);
  return { data, layout, config: { displayModeBar: false, responsive: true } };
}

function draw(frame) {
  const pinned = state.pin && frameAt(state.pin);
  $("scene").classList.toggle("compared", Boolean(frame.plots[1]?.caption));
  const figures = [...$("scene").querySelectorAll("figure")];
  if (figures.length !== frame.plots.length) {
    for (const old of figures.splice(0)) Plotly.purge(old.lastChild), old.remove();
    figures.push(...frame.plots.map(() => make("figure", {}, small(""), make("div", { role: "img" }))));
    $("dials").before(...figures);
  }
  frame.plots.forEach((plot, i) => {
    const [caption, chart] = figures[i].children;
    const key = JSON.stringify([plot, pinned?.plots[i], state.large, isDark(), $("scene").clientWidth]);
    if (chart.key === key) return;
    Object.assign(chart, { key, ariaLabel: plot.alt, hidden: Boolean(plot.lack) });
    caption.textContent = plot.lack ? `${plot.alt}. ${plot.lack}` : plot.caption;
    if (plot.lack) return;
    if (chart.width !== chart.clientWidth) Plotly.purge(chart); // It keeps the width that it first found.
    chart.width = chart.clientWidth;
    Plotly.react(chart, figureOf(plot, pinned?.plots[i]));
  });
}

// ---- The page

function showDials({ dials }) {
  if ($("dials").dials !== dials) {
    const moved = (i, input) => ({ stops: state.stops.with(i, input.valueAsNumber) });
    const slider = ({ name, label, links }, i) => {
      const input = make("input", { type: "range", name, min: 0, max: links.length - 1, ariaLabel: label });
      // A drag is drawn as it goes, and only its end enters the history.
      input.oninput = () => (Object.assign(state, moved(i, input)), soon());
      input.onchange = () => change(moved(i, input));
      return make("label", {}, label, make("b"), input);
    };
    Object.assign($("dials"), { dials }).replaceChildren(...dials.map(slider));
  }
  dials.forEach(({ texts }, i) => {
    const [reading, input] = $("dials").children[i].children;
    input.value = state.stops[i];
    // A slider that changes nothing from here is not shown.
    $("dials").children[i].hidden = texts.every((_, stop) => numberAt(state.stops.with(i, stop)) === numberAt(state.stops));
    reading.textContent = input.ariaValueText = texts[state.stops[i]];
  });
}

function answerOf(step, prediction) {
  const [right, chosen] = [step.answer, prediction ?? 0].map((i) => step.choices[i].replace(/\.+$/, ""));
  const isRight = prediction === step.answer;
  const lead = `${isRight ? "As you predicted" : "The answer"}: ${right}.`;
  return [
    small(step.question + (isRight || prediction === null ? "" : ` You predicted: ${chosen}.`)),
    callout(isRight ? "good" : prediction === null ? "plain" : "doubt", lead, step.explanation.replaceAll("\n\n", "\n")),
    ...step.objections.map((objection) => callout("bad", "Do not rely on this answer.", objection)),
  ];
}

// The words of a step. They are rebuilt only when they change, so that the keyboard keeps its place.
function showLesson(step, isAsking) {
  const { index } = state;
  if ($("steps").key === `${index} ${isAsking}`) return;
  $("steps").key = `${index} ${isAsking}`;
  const predict = (choice) => () => (predictions.set(index, choice), goTo(index));
  const again = button("Ask again", () => (predictions.delete(index), goTo(index)));
  const [back, next] = [-1, 1].map((way) => [() => goTo(index + way), { disabled: !steps[index + way] }]);
  const numbers = steps.map((_, i) => button(i + 1, () => goTo(i), { ariaCurrent: i === index }));
  $("steps").replaceChildren(...numbers, button("Back", ...back));
  $("foot").replaceChildren(button("Next", next[0], { ...next[1], id: "onward" }), ...(isAsking ? [] : [again]));
  $("answer").replaceChildren(...(isAsking ? [] : answerOf(step, predictions.get(index))));
  const choices = step.choices.map((choice, i) => button(`${letters[i]}. ${choice}`, predict(i)));
  const asked = [prose(step.text), prose(`Predict: ${step.question}`, "question"), ...choices];
  $("question").replaceChildren(...(isAsking ? [...asked, button("Reveal without predicting", predict(null))] : []));
}

function show() {
  const step = steps[state.index];
  const isAsking = isLesson && !predictions.has(state.index);
  const isFixed = isAsking && step.opening !== null;
  const frame = isFixed ? piece(step.opening) : frameAt(state.stops);
  for (const [name, on] of [["large", Boolean(state.large)], ["dark", isDark()]]) {
    $(name).ariaPressed = document.documentElement.classList.toggle(name, on);
  }
  document.querySelector("h1").textContent = step.title;
  document.querySelector("main").classList.toggle("beside", isAsking && frame.plots.length === 1);
  $("alerts").replaceChildren(
    ...state.refused.map((reason) => callout("bad", "That link cannot be followed.", reason)),
    ...(step.remarks ?? []).map((remark) => callout("doubt", "A mistake in the lesson's file.", remark)),
  );
  if (isLesson) showLesson(step, isAsking);
  else $("pin").textContent = state.pin ? "Remove pin" : "Pin curves";
  $("dials").hidden = isFixed;
  showDials(step);
  const settings = (stops) => step.dials.map(({ name, texts }, i) => `${name} = ${texts[stops[i]]}`).join(", ");
  const isMoved = isLesson && step.dials.some((dial, i) => dial.start !== state.stops[i]);
  const said = [
    ...(state.pin ? [small(`Pinned, in faint lines: ${settings(state.pin)}.`)] : []),
    ...paragraphs(frame.sentence),
    ...frame.warnings.map((warning) => callout("doubt", "Warning.", warning)),
    small(`${isMoved ? "The plot and its sentence follow your sliders. The question and its answer do not. " : ""}${frame.notes}`),
  ];
  $("sentence").replaceChildren(...(isAsking ? [] : said));
  draw(frame);
}

let due;
const soon = () => (cancelAnimationFrame(due), (due = requestAnimationFrame(show)));
const follow = () => ((state = read()), show());

$("large").onclick = () => change({ large: !state.large });
$("dark").onclick = () => change({ dark: !isDark() });
if (!isLesson) $("pin").onclick = () => change({ pin: state.pin ? null : state.stops });
darkScreen.onchange = soon;
addEventListener("resize", soon);
addEventListener("hashchange", follow);
// The new point goes to the nearest place that has a frame.
addEventListener("kpca-lab-handle", ({ detail }) => {
  const nearest = ({ name, links }, i) => {
    const gaps = links.map((link) => Math.abs(link - { new_x: detail.x, new_y: detail.y }[name]));
    return Number.isNaN(gaps[0]) ? state.stops[i] : gaps.indexOf(Math.min(...gaps));
  };
  for (const chart of document.querySelectorAll(".js-plotly-plot")) chart.key = chart.width = null;
  change({ stops: steps[state.index].dials.map(nearest) });
});
$("status").hidden = true;
follow();

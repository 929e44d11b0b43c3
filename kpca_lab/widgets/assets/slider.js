// A native range input over a list of stops. Streamlit calls the default export whenever `data` changes.
//
// A live slider also reports while it moves. All sliders share one line to the server: a report waits until
// the last is answered (see live.js), and only the newest waits.

// Milliseconds.
const FRAME = 40; // The least time between two reports of a drag.
const STEP = 200; // The least time that a sweep spends at a stop.
const PATIENCE = 1000; // How long a release waits for a frame, before it makes the server abandon that.
const LOST = 1500; // A release is lost once the server has been idle this long without answering it.
const TRIES = 4; // A page that fails never answers.

let serial = 0;
let flying = null;
let waiting = null;
let sentAt = -Infinity;
let timer;
let sweeping;

// A chart's margins hold no curves.
const isOutOfView = (element) => {
  const { top, bottom } = element.getBoundingClientRect();
  return top + 40 >= innerHeight || bottom - 40 <= 0;
};

const written = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 17 });
const app = () => document.querySelector(".stApp")?.dataset ?? {};

// A release is the slider's own value, and runs the page. A move asks live.js for a frame.
function send(report) {
  const { input, value, moving } = report;
  if (!input.isConnected || input.revision !== report.revision) return;
  sentAt = performance.now();
  // The serial number also makes a report new to Streamlit when a value is chosen again after a reset.
  serial += 1;
  flying = input.data.live_up_to ? { tries: 1, ...report, serial, busyAt: sentAt, fetching: false } : null;
  if (!moving) {
    input.rested = value;
    dispatchEvent(new Event("kpca-lab-release"));
    input.setStateValue("choice", { value, serial, revision: input.data.state_revision });
  } else if (input.rested !== null && app().testScriptState === "running") {
    // Work under way, such as the band, would redraw the page in mid-drag. Only a run of the page abandons it.
    input.setStateValue("choice", { value: input.rested, serial, revision: input.data.state_revision, grabbed: true });
    input.rested = null;
    waiting = report;
  } else {
    input.rested = null;
    if (flying) flying.fetching = true;
    const unseen = [...document.querySelectorAll(".js-plotly-plot")]
      .filter(isOutOfView)
      .map((chart) => chart.closest("[class*='st-key-']").className.match(/st-key-(\S+)/)[1]);
    const detail = { name: input.data.name, value, serial, revision: input.data.state_revision, unseen };
    dispatchEvent(new CustomEvent("kpca-lab-move", { detail }));
  }
}

function sendWaiting() {
  const report = waiting;
  waiting = null;
  if (report) send(report);
}

function advance() {
  clearTimeout(timer);
  const now = performance.now();
  if (flying) {
    const { testScriptState, testConnectionState } = app();
    if (flying.fetching || testScriptState === "running" || testConnectionState !== "CONNECTED") flying.busyAt = now;
    if (now - flying.busyAt > LOST) {
      if (flying.tries < TRIES) waiting ??= { ...flying, tries: flying.tries + 1 };
      flying = null;
    }
  }
  if (waiting?.moving) {
    if (!flying && now - sentAt >= FRAME) sendWaiting();
  } else if (waiting && (!flying?.moving || now - waiting.madeAt > PATIENCE)) {
    sendWaiting();
  }
  if (flying || waiting) timer = setTimeout(advance, flying ? 100 : FRAME - (now - sentAt));
}

function report(input, moving) {
  if (waiting && waiting.input !== input) sendWaiting();
  const value = input.stops[input.valueAsNumber];
  waiting = { input, value, moving, revision: input.revision, madeAt: performance.now() };
  clearTimeout(timer);
  // A key or a screen reader moves and releases in one go. The pause lets the release take the move's place.
  if (moving) timer = setTimeout(advance);
  else advance();
}

addEventListener("kpca-lab-answer", ({ detail }) => {
  if (flying && detail >= flying.serial) flying = null;
  advance();
});
addEventListener("kpca-lab-lost", ({ detail }) => {
  if (flying?.serial === detail) flying.fetching = false;
});
// Whatever the user does next must reach the server after the release, not before.
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => waiting && !waiting.moving && (sendWaiting(), advance()), { capture: true });
}
// A sweep ends before the page changes, or its next frame would be asked of the page that was left.
const endSweep = () => sweeping?.sweep && (sweeping.release(), sendWaiting());
addEventListener("click", ({ target }) => target.closest?.("a, [role=menuitem]") && endSweep(), { capture: true });

export default function ({ parentElement, data, setStateValue }) {
  const find = (selector) => parentElement.querySelector(selector);
  const input = find("input");
  const play = find("#play");
  Object.assign(input, { data, setStateValue });
  play.hidden = !data.sweeps;

  // The thumb is the user's: a late answer from the server must not pull it back.
  // It follows the server only when the value was set from elsewhere.
  if (input.session === data.session) delete input.unheard;
  if (input.revision === data.revision && input.session === data.session) return;
  Object.assign(input, { revision: data.revision, session: data.session });

  const chosen = () => input.stops[input.valueAsNumber];
  const show = () => {
    const text = written(chosen());
    const aside = data.asides[data.stops.indexOf(chosen())] ?? "";
    find(".value").textContent = text;
    find(".aside").textContent = aside;
    input.setAttribute("aria-valuenow", chosen());
    input.setAttribute("aria-valuetext", aside ? `${text}, ${aside}` : text);
    input.style.setProperty("--filled", input.value / input.max);
  };
  const setSweep = (sweep) => {
    clearInterval(input.sweep);
    input.sweep = sweep;
    if (sweep) sweeping = input;
    play.classList.toggle("playing", Boolean(sweep));
    play.title = `${sweep ? "Pause" : "Play"} the sweep of m`;
    play.setAttribute("aria-label", play.title);
  };

  let moved = false;
  let repeating = false;
  const move = () => {
    moved = true;
    show();
    if (chosen() <= input.data.live_up_to) report(input, true);
  };
  const release = () => {
    setSweep(null);
    if (moved && app().testConnectionState !== "CONNECTED") input.unheard = chosen();
    else if (moved) delete input.unheard;
    if (moved) report(input, false);
    moved = repeating = false;
  };
  const canStep = () => input.stops[input.valueAsNumber + 1] <= input.data.live_up_to;
  const step = () => {
    if (!input.isConnected || !input.data.sweeps) return setSweep(null);
    if (flying || waiting) return;
    if (!canStep()) return release();
    input.stepUp();
    move();
  };

  // A value between the stops becomes one of them.
  const rest = (value) => {
    input.stops = [...new Set([...data.stops, value])].sort((a, b) => a - b);
    input.max = input.stops.length - 1;
    input.value = input.stops.indexOf(value);
  };
  const choose = (value) => {
    rest(value);
    show();
    moved = true;
    release();
  };
  const [box, refusal, low, high] = [find(".value"), find("#refusal"), data.stops[0], data.stops.at(-1)];
  const takeTyped = () => {
    const text = box.textContent.replace(/\s/g, "").replace("−", "-");
    const isGrouped = /^[1-9]\d{0,2}(,\d{3})+$/.test(text) && data.whole;
    const plain = isGrouped ? text.replaceAll(",", "") : text.replace(",", ".");
    // Of a whole number, 20.000 may mean twenty or twenty thousand.
    const form = data.whole ? /^(\d+|\d+(\.\d+)?e\d+)$/i : /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
    const value = !text ? chosen() : form.test(plain.replace(/^[+-]/, "")) ? Number(plain) : NaN;
    refusal.hidden = value >= low && value <= high && (!data.whole || Number.isInteger(value));
    refusal.textContent = `Type a ${data.whole ? "whole " : ""}number from ${written(low)} to ${written(high)}.`;
    if (refusal.hidden && value !== chosen()) choose(value);
    else show();
  };
  box.onfocus = () => getSelection().selectAllChildren(box);
  box.onblur = takeTyped;
  box.onkeydown = (event) => {
    event.stopPropagation(); // Streamlit has keys of its own.
    if (event.key === "Escape") show();
    if (["Enter", "Escape"].includes(event.key)) event.preventDefault(), input.focus();
  };

  rest(data.value);
  input.rested = data.value;
  input.setAttribute("aria-label", data.label);
  input.setAttribute("aria-valuemin", data.stops[0]);
  input.setAttribute("aria-valuemax", data.stops.at(-1));
  find("label").textContent = data.label;
  find("#ask").setAttribute("aria-label", `Help for ${data.label}`);
  box.setAttribute("aria-label", `Type the value of ${data.name}`);
  find("#help").textContent = data.help;
  setSweep(null);
  show();

  // The server that heard nothing of a move, being down, hears of it now.
  if (input.unheard !== undefined) setTimeout(choose, 0, input.unheard);
  delete input.unheard;

  input.oninput = () => ((refusal.hidden = true), setSweep(null), move());
  // A held key is a drag, which ends when the key comes up.
  input.onkeydown = (event) => void (repeating = event.repeat);
  input.onchange = () => repeating || release();
  // There is no change event when a drag ends where it began.
  input.onpointerup = input.ontouchend = input.ontouchcancel = release;
  input.onkeyup = input.onblur = () => input.sweep || release();
  find("#ask").onkeydown = (event) => void (event.key === "Escape" && event.target.blur());
  input.release = release;
  play.onclick = () => {
    if (input.sweep) return release();
    if (!canStep()) {
      input.value = 0;
      move();
    }
    setSweep(setInterval(step, STEP));
  };
}
